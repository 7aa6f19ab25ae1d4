package room_test

import (
	"errors"
	"maps"
	"slices"
	"testing"

	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/stream"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func (p *player) names(presenter uint32) {
	p.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Moderate{Moderate: &pb.Moderate{Player: presenter, Action: pb.Moderation_MODERATION_PRESENT}}})
	p.run(second)
}

// heardBy counts those who hear a player now, the player included.
func (c *cluster) heardBy(speaker *player) (count int) {
	for _, p := range c.players {
		if c.now-p.heardAt[view.PlayerID(speaker.id)] < 200*ms {
			count++
		}
	}
	return count
}

func TestThePresenterAndTheHostAreHeardInACrowdOnEveryRelayAndAfterAFailover(t *testing.T) {
	c := playing(t)
	for i := range stream.MaxSpeakers + 1 {
		c.join(c.relays[i%2*2]).playing = false
	}
	c.run(second)
	host := c.join(c.relays[0])
	host.host = true
	c.run(2 * second)
	faintest := slices.MinFunc(c.players, func(a, b *player) int { return c.heardBy(a) - c.heardBy(b) })
	if c.heardBy(faintest) == len(c.players) {
		t.Fatal("the crowd is too small to leave anyone out")
	}
	check := func(when string) {
		t.Helper()
		if a, b := c.heardBy(faintest), c.heardBy(host); a != len(c.players) || b != len(c.players) || c.players[2].status.GetPresenter() != faintest.id {
			t.Fatalf("%s: %d hear the presenter and %d the host, of %d; status %v", when, a, b, len(c.players), c.players[2].status)
		}
	}
	host.names(faintest.id)
	host.names(999)
	check("at first")
	c.arbiter().crash()
	c.run(4 * second)
	check("after a failover")
	faintest.Send(&pb.ClientMessage{Body: &pb.ClientMessage_Goodbye{Goodbye: new(pb.Goodbye)}})
	if c.run(second); host.status.GetPresenter() != 0 {
		t.Errorf("a presenter who has left is still named in %v", host.status)
	}
}

func TestOnlyTheHostAndThePresenterInviteEveryoneToLookAndNotTooOften(t *testing.T) {
	c := playing(t)
	host, presenter, guest := c.join(c.relays[0]), c.players[2], c.players[1]
	host.host = true
	c.run(second)
	host.names(presenter.id)
	seen := map[view.PlayerID]int{}
	c.witness = func(p *player, e view.Event) {
		if p == c.players[0] && e.Kind == view.Spotlit {
			seen[e.Player]++
		}
	}
	look := &pb.Input{Action: &pb.Input_Spotlight{Spotlight: new(pb.Spotlight)}}
	if err := guest.session.Send(c.now, look); !errors.Is(err, session.ErrNotPresenter) {
		t.Errorf("a guest got %v", err)
	}
	// A guest who believes that they present is stopped by the arbiter.
	guest.session.Receive(c.now, &pb.ServerMessage{Status: &pb.RoomStatus{Model: guest.status.GetModel(), DelayUs: guest.status.GetDelayUs(), Presenter: guest.id}}, nil)
	for _, p := range append(slices.Repeat([]*player{presenter}, 20), host, guest) {
		if err := p.session.Send(c.now, look); err != nil {
			t.Fatal(err)
		}
		p.arm()
	}
	c.run(4 * second)
	if want := (map[view.PlayerID]int{view.PlayerID(presenter.id): 5, view.PlayerID(host.id): 1}); !maps.Equal(seen, want) {
		t.Errorf("invitations by player: %v, want %v", seen, want)
	}
	if host.names(0); presenter.session.Send(c.now, look) == nil {
		t.Error("a presenter who has been stood down may still invite")
	}
}
