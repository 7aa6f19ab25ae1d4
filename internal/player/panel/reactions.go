package panel

import (
	"cmp"
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// reactions are named in their order, from the first.
var reactions = [...]string{"Thumbs up", "Clap", "Laugh", "Heart", "Puzzled"}

// React is the input that shows a reaction.
func React(r view.Reaction) *pb.Input {
	return &pb.Input{Action: &pb.Input_React{React: &pb.React{Reaction: uint32(r)}}}
}

// ToggleHand is the input that raises a player's hand, or lowers it if it is up.
func ToggleHand(p *view.Player) *pb.Input {
	return &pb.Input{Action: &pb.Input_RaiseHand{RaiseHand: &pb.RaiseHand{Up: !p.HandRaised}}}
}

// Reactions are the buttons that react and raise a hand. What is showing now stands out.
func (p Pages) Reactions() []Row {
	if p.Send == nil {
		return nil
	}
	me := p.Player(p.Me)
	all := []Button{p.sender("hand", "Raise hand", ToggleHand(&me))}
	if me.HandRaised {
		all[0].Label, all[0].Look = "Lower hand", Primary
	}
	for i, name := range reactions {
		all = append(all, p.sender("react/"+name, name, React(view.Reaction(i+1))))
	}
	if me.Reaction != view.NoReaction {
		all[me.Reaction].Look = Primary
	}
	return []Row{Buttons{List: all[:3]}, Buttons{List: all[3:]}}
}

// withHands makes the toolbar's People say that a hand is up, since a player cannot see their own.
func (r Room) withHands(people BarButton) BarButton {
	if slices.ContainsFunc(r.View.Players, func(p view.Player) bool { return p.HandRaised }) {
		people.Icon, people.Colour, people.Name = Bar[Hand].Icon, cmp.Or(people.Colour, palette.Warn), "People, a hand is up"
	}
	if r.Player(r.Me).HandRaised {
		people.Label, people.Name = "Hand up", "People, your hand is up"
	}
	return people
}
