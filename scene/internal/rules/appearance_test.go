package rules

import (
	"strings"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func TestANewcomerLooksUnlikeThoseWhoAreThere(t *testing.T) {
	g := play(t, "yard", 0)
	for id := range view.PlayerID(100) {
		g.relay(id+1, joining("Guest", 0))
	}
	g.run(1)
	seen, skins, hairs := map[view.Appearance]bool{}, map[uint8]bool{}, map[uint8]bool{}
	for i, p := range g.look().Players {
		if a := p.Appearance; seen[a] || i < 8 && (skins[a.Skin] || hairs[a.Hair]) {
			t.Errorf("player %d has %+v, which is too like another", p.ID, a)
		}
		seen[p.Appearance], skins[p.Appearance.Skin], hairs[p.Appearance.Hair] = true, true, true
	}
}

func TestAnAppearanceAndARaisedHandLastButAReactionEnds(t *testing.T) {
	g, chosen := play(t, "yard", 2), view.Appearance{Skin: 7, Hair: 12, HairColour: 9, Glasses: 4, Build: 3, Clothes: 6}
	g.hosts(ben, pb.HostAction_HOST_ACTION_PAUSE)
	g.send(ana, wire.EncodeAppearance(chosen))
	g.send(ana, &pb.Input{Action: &pb.Input_RaiseHand{RaiseHand: &pb.RaiseHand{Up: true}}})
	g.send(ana, &pb.Input{Action: &pb.Input_React{React: &pb.React{Reaction: uint32(view.Clap)}}})
	g.dropOut(ana)
	g.relay(ana, joining("Ana", 0))
	g.run(view.ReactionTicks)
	if p := g.look().Players; p[0].Appearance != chosen || !p[0].HandRaised || p[0].Reaction != view.Clap || p[1].HandRaised || p[1].Reaction != view.NoReaction {
		t.Errorf("got %+v", p)
	}
	g.run(1)
	if p := g.look().Players[0]; p.Appearance != chosen || !p.HandRaised || p.Reaction != view.NoReaction {
		t.Errorf("a tick later, got %+v", p)
	}
}

func TestAnUnknownOptionOrReactionIsRefusedByName(t *testing.T) {
	for want, input := range map[string]*pb.Input{
		"hair colour has the value 256": {Action: &pb.Input_Appearance{Appearance: &pb.Appearance{HairColour: 256}}},
		"a reaction has the value 6":    {Action: &pb.Input_React{React: &pb.React{Reaction: 6}}},
	} {
		if err := CheckInput(input); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
}
