package wire

import (
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestLooksAreSentAndThoseOfOtherReleasesCanBeDrawn(t *testing.T) {
	var c checker
	sent := view.Player{ID: 1, Appearance: view.Appearance{Skin: 1, Hair: 2, HairColour: 3, Glasses: 4, Clothes: 5}, Reaction: view.Heart, HandRaised: true}
	if got := c.player(encodePlayer(&sent)); got.Appearance != sent.Appearance || got.Reaction != view.Heart || !got.HandRaised {
		t.Errorf("got %+v", got)
	}
	if a, b := c.player(&pb.Player{Id: 1}), c.player(&pb.Player{Id: 2}); a.Appearance == b.Appearance {
		t.Errorf("two players of the first release both look like %+v", a.Appearance)
	}
	later := c.player(&pb.Player{Appearance: []byte{9, 0, 0, 0, 0, 0, 3}, Reaction: 99})
	if later.Appearance != (view.Appearance{Skin: 1}) || later.Reaction != view.NoReaction || c.err != nil {
		t.Errorf("a player of a later release is %+v: %v", later, c.err)
	}
}
