package app

import (
	"cmp"
	"context"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const twinName = "Echo"

// split shows the player's view beside another's, at one instant. No client can
// see into another machine, so the other is a bot that joins from this one, with
// a connection and a replica of its own.
type split struct {
	*visit
	play *play

	joining *task[*bots.Crowd]
	twin    *bots.Crowd
	site    string
	// eyes is 1 if the second pane is through the twin's eyes, and 0 if it shares the player's camera.
	eyes int

	twinView   view.View
	twinCamera drawlist.Camera
	comparison comparison
}

func (s *split) on() bool { return s.twin != nil }

func (s *split) isTwin(id view.PlayerID) bool { return s.on() && s.twin.Bots()[0].Client.Me() == id }

func (s *split) start() {
	s.stop()
	seat := bots.Seat{Invite: s.invite, Name: twinName, Colour: palette.Warn}
	if s.status.Host {
		// A host's twin must get past the lock and the waiting room.
		seat.Invite = s.ticket
	}
	if s.kind == tried {
		seat.Invite = s.continent.Invite(s.site)
		seat.LastHop.Delay, seat.Machine = tryLastHop, s.continent.Nearby(seat.Machine)
	}
	s.joining = start(s.app.ctx, func(ctx context.Context) (*bots.Crowd, error) {
		// The crowd outlives this task, unless the task is given up.
		lasting, stop := context.WithCancel(s.lasting)
		defer context.AfterFunc(ctx, stop)()
		return bots.Start(lasting, bots.Config{Seats: []bots.Seat{seat}})
	})
	// A player can see their own ghost only from outside.
	if s.play.Eye == desk.FirstPerson {
		s.play.Eye = desk.ThirdPerson
	}
}

func (s *split) stop() {
	joining, crowd := s.joining, s.twin
	if joining == nil && crowd == nil {
		return
	}
	s.joining, s.twin, s.comparison, s.play.halved = nil, nil, comparison{}, false
	s.app.later(func() {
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

// lookAtTwin reads the twin's view. Call it right after reading the player's, so that both are of one instant.
func (s *split) lookAtTwin() {
	var err error
	if s.joining.finished() {
		s.twin, err, s.joining = s.joining.result, s.joining.err, nil
	}
	if s.on() && closed(s.twin.Done()) {
		err = s.twin.Err()
		s.stop()
	}
	if s.pages.Hidden().GetHideMetrics() {
		s.stop()
	}
	if err != nil {
		s.notices.Add(s.now, "The split screen has no second player. "+panel.Sentence(err), palette.Bad)
	}
	if s.play.halved = s.on(); s.on() {
		s.twin.Bots()[0].Client.View(&s.twinView)
	}
}

// addAvatars adds the ghosts to both views, and avatars to the twin's.
func (s *split) addAvatars(options scene.AvatarOptions) {
	if !s.on() {
		return
	}
	twin := s.twin.Bots()[0].Client.Me()
	s.twinCamera, options.Ghost = s.play.Camera, nil
	if p := s.twinView.Player(twin); s.eyes == 1 && p != nil && p.Posed {
		s.twinCamera = drawlist.Camera{Pose: headOf(p)}
		options = scene.AvatarOptions{Me: twin, FirstPerson: true}
	}
	scene.AddAvatars(&s.twinView, s.stage, options)
	s.gallery.Show(&s.twinView, s.twinCamera.Position)
	s.comparison.addGhosts(s.stage, [2]*view.View{&s.view, &s.twinView}, [2]view.PlayerID{s.me.ID, twin}, [2]drawlist.Camera{s.play.Camera, s.twinCamera})
}

// inPane calls draw with the window's bounds, view and camera replaced by those of pane i.
func (s *split) inPane(i int, draw func()) {
	c, whole := s.ui, s.ui.Bounds
	swap := func() {
		if i == 1 {
			s.view, s.twinView, s.play.Camera, s.twinCamera = s.twinView, s.view, s.twinCamera, s.play.Camera
		}
	}
	swap()
	c.Bounds = s.play.pane(i)
	c.Clip(c.Bounds, draw)
	c.Bounds = whole
	swap()
}

func (s *split) drawPage(in *ui.Rect) {
	c := s.ui
	section(c, in, "Split screen", "A second player, "+twinName+", joins from this machine, and you see what you both see at the same instant. "+
		"Ghosts mark the true places: where each of you is in your own view, and where a ball is for whichever of you last held it.")
	on := s.on() || s.joining != nil
	changed := c.Toggle(in.Row(34, 10), "Show both views", &on)
	if s.kind == tried {
		s.site = cmp.Or(s.site, continent.Farthest(s.status.Site))
		changed = ui.Pick(c, "twin", labelled(c, in, twinName+" plays from"), continent.Sites(), city, &s.site) || changed
	}
	c.Segments("eyes", labelled(c, in, "Second camera"), []string{"The same as yours", twinName + "'s eyes"}, &s.eyes)
	switch {
	case changed && on:
		s.start()
	case changed:
		s.stop()
	}
}
