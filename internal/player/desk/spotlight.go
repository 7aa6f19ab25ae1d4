package desk

import (
	"cmp"
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/scene/view"
)

// turnTime is how long the head takes to turn to what the player was invited to look at.
const turnTime = 400 * time.Millisecond

// spotlight is the last invitation to look.
type spotlight struct {
	panel.Invitation
	answered bool
	// turning is the seconds for which the head has still to turn.
	turning float32
}

func (p *Player) invited() bool { return !p.spotlight.answered && p.spotlight.Open(p.Now, p.Me.ID) }

// invite asks everyone to look at what this player has before them, holds or aims at.
func (p *Player) invite() {
	hand := p.State.Hands[view.Right]
	thing := cmp.Or(hand.Held, hand.Target)
	if item := cmp.Or(p.faced(), p.Tools.Subject(p.View)); item != nil {
		thing = item.ID
	}
	p.Tools.Spotlight(p.View, thing, p.aimRay())
}

// accept turns the player to it, and brings it before them if it is flat.
func (p *Player) accept() {
	s := &p.spotlight
	s.answered, s.turning, p.facing = true, float32(turnTime.Seconds()), 0
	if !p.Tools.Writing() {
		p.Tools.Close()
	}
	if item := p.View.Item(s.Thing); item != nil && (tools.Flat(item) || item.Kind == view.ScreenItem) {
		p.face(item.ID)
	} else {
		// Its ring shows again.
		s.Began = p.Now
	}
}

// followSpotlight acts on its keys, and turns the head until the player does. A headset's view is never turned.
func (p *Player) followSpotlight(in *Intent) {
	s := &p.spotlight
	switch {
	case p.State.Headset, in.Look.Add(in.Turn).Len() > 0.05:
		s.turning = 0
	case in.Pressed(ShowEveryone):
		p.invite()
	}
	if in.Pressed(Face) && p.invited() && !p.State.Headset {
		in.Buttons[Face] = Button{}
		p.accept()
	}
	if s.turning <= 0 {
		return
	}
	eye, way := p.Flying, mgl32.QuatIdent()
	if p.Pilot != nil {
		eye, way = p.Me.Position.Add(p.State.Rig.Head.Position), p.State.Space.Rotation.Conjugate()
	}
	to := way.Rotate(s.Place(p.View).Sub(eye))
	yaw := math.Atan2(float64(-to.X()), float64(-to.Z()))
	pitch := float32(math.Atan2(float64(to.Y()), math.Hypot(float64(to.X()), float64(to.Z()))))
	share := min(p.Elapsed/s.turning, 1)
	p.Body.Yaw += share * float32(math.Remainder(yaw-float64(p.Body.Yaw), 2*math.Pi))
	p.Body.Pitch += share * (pitch - p.Body.Pitch)
	s.turning -= p.Elapsed
}

// spotlightButtons answer an invitation, or let the presenter make one.
func (p *Player) spotlightButtons() []panel.BarButton {
	switch {
	case p.invited():
		return []panel.BarButton{
			{Button: panel.Button{ID: "spotlight/from", Label: panel.Room{View: p.View}.Player(p.spotlight.Player).Name + " invites you"}},
			{Button: panel.Button{ID: "spotlight/accept", Label: "Take a look", Look: panel.Primary, Press: p.accept}, Key: Face.Name(p.Gamepad), On: true},
			{Button: panel.Button{ID: "spotlight/decline", Label: "Not now", Press: func() { p.spotlight.answered = true }}},
		}
	case p.Me.Presenting && p.Pilot != nil:
		return []panel.BarButton{{Button: panel.Button{ID: "spotlight/invite", Label: tools.ShowEveryone, Press: p.invite}, Key: ShowEveryone.Name(p.Gamepad)}}
	}
	return nil
}
