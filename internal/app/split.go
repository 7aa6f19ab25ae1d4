package app

import (
	"context"
	"fmt"
	"slices"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const twinName = "Echo"

// split shows the player's view beside another's, at one instant. No client can
// see into another machine, so the other is a bot that joins from this one, with
// a connection and a replica of its own.
type split struct {
	joining *task[*bots.Crowd]
	crowd   *bots.Crowd
	site    string
	// eyes is 1 if the second pane is through the twin's eyes, and 0 if it shares the player's camera.
	eyes int

	view   view.View
	camera render.Camera
	truth  truth
}

func (s *split) on() bool { return s.crowd != nil }

func (s *split) isTwin(id view.PlayerID) bool { return s.on() && s.crowd.Bots()[0].Client.Me() == id }

func (r *room) startSplit() {
	r.stopSplit()
	seat := bots.Seat{Invite: r.invite, Name: twinName, Colour: palette.Warn}
	if r.status.Host {
		// A host's twin must get past the lock and the waiting room.
		seat.Invite = r.ticket
	}
	if r.continent != nil {
		seat.Invite = r.continent.Invite(r.split.site)
		seat.LastHop.Delay = tryLastHop
	}
	r.split.joining = start(r.app.ctx, func(ctx context.Context) (*bots.Crowd, error) {
		// The crowd outlives this task, unless the task is given up.
		lasting, stop := context.WithCancel(r.lasting)
		defer context.AfterFunc(ctx, stop)()
		return bots.Start(lasting, bots.Config{Seats: []bots.Seat{seat}})
	})
	// A player can see their own ghost only from outside.
	if r.eye.mode == firstPerson {
		r.eye.mode = thirdPerson
	}
}

func (r *room) stopSplit() {
	joining, crowd := r.split.joining, r.split.crowd
	if joining == nil && crowd == nil {
		return
	}
	r.split.joining, r.split.crowd, r.split.truth = nil, nil, truth{}
	r.app.later(func() {
		if joining != nil {
			joining.cancel()
			<-joining.done
			crowd = joining.result
		}
		if crowd != nil {
			crowd.Close()
		}
	})
}

// lookAtTwin follows the player's own look at once, so that both views are of one instant.
func (r *room) lookAtTwin() {
	s := &r.split
	var err error
	if s.joining.finished() {
		s.crowd, err, s.joining = s.joining.result, s.joining.err, nil
	}
	if s.on() && closed(s.crowd.Done()) {
		err = s.crowd.Err()
		r.stopSplit()
	}
	if r.panel().Hidden().GetHideMetrics() {
		r.stopSplit()
	}
	if err != nil {
		r.notices.Add(r.now, "The split screen has no second player. "+panel.Sentence(err), palette.Bad)
	}
	if s.on() {
		s.crowd.Bots()[0].Client.View(&s.view)
	}
}

// dressSplit adds the ghosts to both views, and avatars to the twin's.
func (r *room) dressSplit(options scene.AvatarOptions) {
	s := &r.split
	if !s.on() {
		return
	}
	twin := s.crowd.Bots()[0].Client.Me()
	s.camera, options.Ghost = r.camera, nil
	if p := s.view.Player(twin); s.eyes == 1 && p != nil && p.Posed {
		s.camera = render.Camera{Pose: pilot.Within(view.Pose{Position: p.Position, Rotation: upright}, p.Rig.Head)}
		options = scene.AvatarOptions{Me: twin, FirstPerson: true}
	}
	scene.AddAvatars(&s.view, options)
	s.truth.haunt([2]*view.View{&r.view, &s.view}, [2]view.PlayerID{r.me.ID, twin}, [2]render.Camera{r.camera, s.camera})
}

// pane is the part of the window that holds the player's own picture, if i is 0, or the twin's, if 1.
func (r *room) pane(i int) ui.Rect {
	whole := ui.Rect{W: float32(r.ui.In.Size.X) / r.ui.Scale, H: float32(r.ui.In.Size.Y) / r.ui.Scale}
	if !r.split.on() {
		return whole
	}
	// Panes of one size share the renderer's textures. The divider covers any odd pixel.
	half := float32(r.ui.In.Size.X/2) / r.ui.Scale
	return ui.Rect{X: float32(i) * (whole.W - half), W: half, H: whole.H}
}

// drawWorld draws the one picture, or the two.
func (r *room) drawWorld(screen *ebiten.Image) {
	if !r.split.on() {
		r.renderer.Draw(screen, &r.view, r.camera)
		return
	}
	left, right := screen.Bounds(), screen.Bounds()
	left.Max.X, right.Min.X = left.Dx()/2, right.Max.X-left.Dx()/2
	r.renderer.Draw(screen.SubImage(left).(*ebiten.Image), &r.view, r.camera)
	r.renderer.Draw(screen.SubImage(right).(*ebiten.Image), &r.split.view, r.split.camera)
}

// inPane makes a pane, with its view and camera, stand for the window while something is drawn.
func (r *room) inPane(i int, draw func()) {
	c, s, whole := r.ui, &r.split, r.ui.Bounds
	swap := func() {
		if i == 1 {
			r.view, s.view, r.camera, s.camera = s.view, r.view, s.camera, r.camera
		}
	}
	swap()
	c.Bounds = r.pane(i)
	c.Clip(c.Bounds, draw)
	c.Bounds = whole
	swap()
}

// drawSplit takes the place of the panels.
func (r *room) drawSplit() {
	c, twin := r.ui, r.split.crowd.Bots()[0]
	c.Box(ui.Around(c.Bounds.Centre(), 4, c.Bounds.H), 0, palette.Backdrop)
	for i, pane := range [...]struct {
		title, other string
		colour       ui.Colour
	}{
		{"What you see in " + city(r.status.Site), twin.Name + " is", r.me.Colour},
		{"What " + twin.Name + " sees in " + city(twin.Site), "You are", twin.Colour},
	} {
		r.inPane(i, func() {
			r.drawLabels()
			if r.page != noPage {
				return
			}
			if i == 0 {
				r.drawCrosshair()
			}
			words, ink := pane.other+" shown in the true place", palette.Accent
			if off := r.split.truth.off[i]; off >= ghostGap {
				words, ink = fmt.Sprintf("%s shown %.2f m from the true place (the ghost)", pane.other, off), palette.Warn
			}
			card := ui.Around(ui.Pt(c.Bounds.Centre().X, c.Bounds.Bottom()-margin-70), min(380, c.Bounds.W-2*margin), 56)
			c.Box(card, 12, palette.Glass)
			card = card.Inset(14, 7)
			c.Disc(card.CutLeft(22).Centre().Sub(ui.Pt(4, 0)), 6, pane.colour)
			c.Text(card.Row(22, 0), pane.title, ui.Strong)
			c.Text(card, words, ui.Small.In(ink))
		})
	}
	r.drawFlash()
	if r.page == noPage {
		area := c.Bounds.Inset(margin, margin)
		r.drawHints(area.CutBottom(32))
		left := ui.Rect{X: area.X, Y: area.Y, W: leftColumn, H: area.H}
		r.drawStatus(left.Row(32, 8))
		r.drawRecorders(&left)
		r.drawMicrophone(&left)
		// The panes' captions are there.
		area.CutBottom(72)
		r.drawChat(area.Inset(leftColumn, 0))
		r.drawNotices(area.Inset(leftColumn, 0))
	}
}

func (r *room) drawSplitPage(in *ui.Rect) {
	c, s := r.ui, &r.split
	section(c, in, "Split screen", "A second player, "+twinName+", joins from this machine, and you see what you both see at the same instant. "+
		"Ghosts mark the true places: where each of you is in your own view, and where a ball is for whichever of you last held it.")
	var sites []string
	if r.continent != nil {
		sites = r.siteNames()
	}
	if len(sites) > 0 && !slices.Contains(sites, s.site) {
		s.site = slices.MaxFunc(sites, func(a, b string) int {
			return int(r.continent.Topology().OneWay(r.status.Site, a) - r.continent.Topology().OneWay(r.status.Site, b))
		})
	}
	on := s.on() || s.joining != nil
	changed := c.Toggle(in.Row(34, 10), "Show both views", &on)
	if len(sites) > 0 {
		cities, chosen := make([]string, len(sites)), index(sites, s.site)
		for i, site := range sites {
			cities[i] = city(site)
		}
		if c.Stepper("twin", labelled(c, in, twinName+" plays from"), cities, &chosen) {
			s.site, changed = sites[chosen], true
		}
	}
	c.Segments("eyes", labelled(c, in, "Second camera"), []string{"The same as yours", twinName + "'s eyes"}, &s.eyes)
	switch {
	case changed && on:
		r.startSplit()
	case changed:
		r.stopSplit()
	}
}
