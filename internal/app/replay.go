package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/render"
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
		title: "Watch a recording", words: "To make one, choose Record in a room's menu.", extension: recording.Extension,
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
		s.feed, s.replay = player, &replay{Player: player, eyes: file.Recorder, warning: file.Warning}
		return nil
	})
}

// steerReplay works the transport from the keys, whether or not the mouse is captured.
func (r *room) steerReplay(in *desk.Intent) {
	p := r.replay
	if p == nil || r.page != noPage {
		return
	}
	if p.warning != "" {
		r.notices.Add(r.now, p.warning, palette.Warn)
		p.warning = ""
	}
	now := p.Playback()
	r.ui.In.Take(ebiten.KeySpace)
	switch {
	case in.Pressed(desk.WalkThere):
		p.SetPaused(!now.Paused)
	case in.Pressed(desk.Nearer):
		p.Seek(now.At - skipTime)
	case in.Pressed(desk.Farther):
		p.Seek(now.At + skipTime)
	case in.Pressed(desk.Camera):
		ids, _ := r.eyesOnOffer()
		p.eyes = ids[(index(ids, p.eyes)+1)%len(ids)]
	}
}

func (r *room) eyesOnOffer() (ids []view.PlayerID, names []string) {
	ids, names = []view.PlayerID{0}, []string{"Free camera"}
	for i := range r.view.Players {
		ids, names = append(ids, r.view.Players[i].ID), append(names, r.view.Players[i].Name+"'s eyes")
	}
	return ids, names
}

// borrowEyes puts the camera in the chosen player's head, and says whether it did.
// Walking takes the camera away from them.
func (r *room) borrowEyes(in *desk.Intent) bool {
	if in.Walk.Len() > 0 {
		r.replay.eyes = 0
	}
	p := r.view.Player(r.replay.eyes)
	if p == nil {
		return false
	}
	r.camera = render.Camera{Pose: headOf(p)}
	// The free camera starts from over their shoulder, not from inside their head.
	r.body.Yaw, r.body.Pitch = pilot.Yaw(r.camera.Rotation), restingPitch
	r.eye.perch = r.camera.Position.Add(mgl32.QuatRotate(r.body.Yaw, up).Rotate(mgl32.Vec3{0.5, 0.5, 1.8}))
	r.eye.heard.Store(new(r.camera.Pose))
	return true
}

// headOf is where a player's head is in the world.
func headOf(p *view.Player) view.Pose {
	if !p.Posed {
		return view.Pose{Position: p.Position.Add(up.Mul(pilot.EyeHeight)), Rotation: mgl32.QuatRotate(p.Heading, up)}
	}
	return view.Pose{Position: p.Position.Add(p.Rig.Head.Position), Rotation: p.Rig.Head.Rotation}
}

func (r *room) replayHints() []hint {
	pointer := r.hint(desk.Pointer, "Timeline")
	if r.pointing {
		pointer.does = "Look about"
	}
	return []hint{
		{r.either("Space", "X"), "Pause"}, {desk.Nearer.Name(r.app.gamepad) + " " + desk.Farther.Name(r.app.gamepad), "Back, on"},
		{r.either(desk.WalkKeys(), "Left stick"), "Fly"}, r.hint(desk.Camera, "Whose eyes"), pointer,
	}
}

func (r *room) drawTimeline(bar ui.Rect) {
	c, p := r.ui, r.replay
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
	c.Text(bar.CutLeft(62), clock(now.At), ui.Strong.Sized(13).Centred())
	c.Text(bar.CutRight(62), clock(now.Length), ui.Small.Sized(13).Centred())
	if seconds := now.At.Seconds(); c.Slider("timeline", bar, &seconds, ui.Range{Max: now.Length.Seconds()}) {
		p.Seek(time.Duration(seconds * float64(time.Second)))
	}
	var labels []string
	for _, s := range speeds {
		labels = append(labels, fmt.Sprintf("%g×", s))
	}
	if chosen := slices.Index(speeds, now.Speed); c.Stepper("speed", speed, labels, &chosen) {
		p.SetSpeed(speeds[chosen])
	}
	ids, names := r.eyesOnOffer()
	if chosen := index(ids, p.eyes); c.Stepper("eyes", eyes, names, &chosen) {
		p.eyes = ids[chosen]
	}
}
