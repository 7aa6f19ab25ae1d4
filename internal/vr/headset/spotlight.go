package headset

import (
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/scene/view"
)

// spotlight points the way to what the player was invited to look at, until they have turned to it themselves.
func (s *composer) spotlight(visit *visit, now time.Time, head view.Pose) []view.Instance {
	i := visit.invitation.Load()
	if i == nil {
		return nil
	}
	if s.invitation.from != i {
		s.invitation = invitation{Invitation: *i, from: i}
	}
	shown := &s.invitation
	if !shown.found && shown.Open(now, visit.room.Me()) {
		if arrow := shown.Arrow(&s.view, head); arrow != nil {
			return arrow
		}
		shown.found, shown.Began = true, now
	}
	return shown.Ring(now, &s.view, head.Position)
}

// invitation is the composer's copy of one, and whether the player has found its place.
type invitation struct {
	panel.Invitation
	from  *panel.Invitation
	found bool
}

// spotlightRows let a host or the presenter show what lies behind the panel.
func (p *painter) spotlightRows() []panel.Row {
	if !p.pages.MayInvite() {
		return nil
	}
	visit := p.visit
	show := panel.Button{ID: tools.ShowEveryone, Label: tools.ShowEveryone, Press: func() {
		var v view.View
		if visit.room.View(&v); v.Player(visit.room.Me()) != nil {
			head := visit.pilot.State().Rig.Head
			visit.tools.Spotlight(&v, 0, raycast.Ray{From: v.Player(visit.room.Me()).Position.Add(head.Position), Along: head.Rotation.Rotate(forward)})
		}
		p.closePanel()
	}}
	return []panel.Row{panel.Buttons{Label: "What you are facing", List: []panel.Button{show}}}
}
