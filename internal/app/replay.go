package app

import (
	"context"
	"fmt"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

const skipTime = 5 * time.Second

var speeds = []float64{recording.SlowestSpeed, 0.25, 0.5, 1, 2, 4, 8, recording.FastestSpeed}

// replay is a recording that is being watched.
type replay struct {
	*recording.Player
	// eyes is the player through whom it is seen, or 0 for the free camera.
	eyes    view.PlayerID
	warning string
}

func (l *lobby) browseRecordings() {
	l.browse(l.app.recordings(), browser{
		title: "Watch a recording", words: "To make one, choose Record in a room's menu.", extensions: []string{recording.Extension},
		open: func(path string) error { l.app.watch(path); return nil },
	})
}

func (a *app) watch(path string) {
	a.enter("Opening the recording…", func(_ context.Context, s *session) error {
		file, err := recording.Open(path)
		if err != nil {
			return err
		}
		s.own = append(s.own, quietly(file.Close))
		player, err := recording.Play(file)
		if err != nil {
			return err
		}
		s.own = append(s.own, player.Close)
		s.kind, s.feed, s.replay = replayed, player, &replay{Player: player, eyes: file.Recorder, warning: file.Warning}
		return nil
	})
}

// steerReplay works the transport from the keys, whether or not the mouse is captured.
func (p *play) steerReplay(in *desk.Intent) {
	tape := p.replay
	if !p.can.seek || p.page != noPage {
		return
	}
	if tape.warning != "" {
		p.notices.Add(p.now, tape.warning, palette.Warn)
		tape.warning = ""
	}
	now := tape.Playback()
	p.ui.In.Take(ebiten.KeySpace)
	switch {
	case in.Pressed(desk.WalkThere):
		tape.SetPaused(!now.Paused)
	case in.Pressed(desk.Nearer):
		tape.Seek(now.At - skipTime)
	case in.Pressed(desk.Farther):
		tape.Seek(now.At + skipTime)
	case in.Pressed(desk.Camera):
		ids := p.eyesOnOffer()
		tape.eyes = ids[(index(ids, tape.eyes)+1)%len(ids)]
	}
}

// eyesOnOffer are the free camera, as 0, and every player.
func (p *play) eyesOnOffer() []view.PlayerID {
	ids := []view.PlayerID{0}
	for i := range p.view.Players {
		ids = append(ids, p.view.Players[i].ID)
	}
	return ids
}

// borrowEyes puts the camera in the chosen player's head, and says whether it did.
// Walking takes the camera away from them.
func (p *play) borrowEyes(in *desk.Intent) bool {
	if in.Walk.Len() > 0 {
		p.replay.eyes = 0
	}
	player := p.view.Player(p.replay.eyes)
	if player == nil {
		return false
	}
	p.Camera = drawlist.Camera{Pose: headOf(player)}
	// The free camera starts from over their shoulder, not from inside their head.
	p.Body.Yaw, p.Body.Pitch = pilot.Yaw(p.Camera.Rotation), desk.RestingPitch
	p.Flying = p.Camera.Position.Add(mgl32.QuatRotate(p.Body.Yaw, up).Rotate(mgl32.Vec3{0.5, 0.5, 1.8}))
	return true
}

// headOf is where a player's head is in the world.
func headOf(p *view.Player) view.Pose {
	if !p.Posed {
		return view.Pose{Position: p.Position.Add(up.Mul(pilot.EyeHeight)), Rotation: mgl32.QuatRotate(p.Heading, up)}
	}
	return view.Pose{Position: p.Position.Add(p.Rig.Head.Position), Rotation: p.Rig.Head.Rotation}
}

func (h *hud) replayHints() []desk.Hint {
	pointer := h.play.Hint(desk.Pointer, "Timeline")
	if h.play.pointing {
		pointer.Does = "Look about"
	}
	return []desk.Hint{
		{Key: h.play.Either("Space", "X"), Does: "Pause"}, {Key: desk.Nearer.Name(h.app.gamepad) + " " + desk.Farther.Name(h.app.gamepad), Does: "Back, on"},
		{Key: h.play.Either(desk.WalkKeys(), "Left stick"), Does: "Fly"}, h.play.Hint(desk.Camera, "Whose eyes"), pointer,
	}
}

func (h *hud) drawTimeline(bar ui.Rect) {
	c, p := h.ui, h.replay
	now := p.Playback()
	c.Panel(bar, palette.Glass)
	bar = bar.Inset(9, 9)

	button := bar.CutLeft(44)
	touch, ink := c.Key("pause", button, ui.Primary)
	if at := button.Centre(); now.Paused {
		c.Polygon(ink, at.Add(ui.Pt(-5, -8)), at.Add(ui.Pt(8, 0)), at.Add(ui.Pt(-5, 8)))
	} else {
		c.Box(ui.Around(at.Add(ui.Pt(-4, 0)), 4, 14), 1, ink)
		c.Box(ui.Around(at.Add(ui.Pt(4, 0)), 4, 14), 1, ink)
	}
	if touch.Clicked {
		p.SetPaused(!now.Paused)
	}

	eyes := bar.CutRight(176)
	bar.CutRight(8)
	speed := bar.CutRight(104)
	c.Text(bar.CutLeft(62), panel.Clock(now.At), ui.Strong.Sized(13).Centred())
	c.Text(bar.CutRight(62), panel.Clock(now.Length), ui.Small.Sized(13).Centred())
	if seconds := now.At.Seconds(); c.Slider("timeline", bar, &seconds, ui.Range{Max: now.Length.Seconds()}) {
		p.Seek(time.Duration(seconds * float64(time.Second)))
	}
	if ui.Pick(c, "speed", speed, speeds, func(s float64) string { return fmt.Sprintf("%g×", s) }, &now.Speed) {
		p.SetSpeed(now.Speed)
	}
	ui.Pick(c, "eyes", eyes, h.play.eyesOnOffer(), func(id view.PlayerID) string {
		if id == 0 {
			return "Free camera"
		}
		return h.pages.Player(id).Name + "'s eyes"
	}, &p.eyes)
}
