package swarm

import (
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// settleTime is how long a newcomer has to hear how the others look.
const settleTime = time.Second

// looks is what a member's player has beside the fields of its view.
type looks struct {
	// settled is true once the appearance was chosen, by the player or for them.
	settled bool
	// reactedAt is a tick.
	reactedAt uint64
}

// changeLooks applies an input of a member's, if it is about them.
func (p *Peer) changeLooks(m *member, input *pb.Input) {
	switch action := input.GetAction().(type) {
	case *pb.Input_Appearance:
		m.Appearance, m.settled = wire.DecodeAppearance(action.Appearance), true
	case *pb.Input_React:
		m.Reaction, m.reactedAt = view.Reaction(action.React.GetReaction()), p.tick
	case *pb.Input_RaiseHand:
		m.HandRaised = action.RaiseHand.GetUp()
	}
}

// tellLooks is for a member who is new, or may have missed them.
func (p *Peer) tellLooks(m *member) {
	if out := m.to(); len(out.Inputs)+2 <= mostSmall {
		out.Inputs = append(out.Inputs, wire.EncodeAppearance(p.self.Appearance), &pb.Input{Action: &pb.Input_RaiseHand{RaiseHand: &pb.RaiseHand{Up: p.self.HandRaised}}})
	}
}

// stepLooks ends reactions, and makes a newcomer who has not chosen differ from the rest.
func (p *Peer) stepLooks() {
	for _, m := range p.members {
		if p.tick-m.reactedAt >= view.ReactionTicks {
			m.Reaction = view.NoReaction
		}
	}
	if p.self.settled || p.now < settleTime {
		return
	}
	var others []view.Appearance
	for _, m := range p.members {
		if m != p.self {
			others = append(others, m.Appearance)
		}
	}
	p.Input(wire.EncodeAppearance(view.Unlike(others, uint32(p.self.ID))))
}
