package app

import (
	"context"
	"fmt"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// tryLastHop stands for the way from a home to its city's relay.
	tryLastHop = 2 * time.Millisecond
	// overheadPixels is the width of the minimap's picture.
	overheadPixels = 384
)

// feed is what can be watched and heard: a room, or a recording of one.
type feed interface {
	voice.Room
	Stage() *view.Stage
}

// seat is a place in a live room, on a relay or among peers.
type seat interface {
	feed
	headset.Room
	Done() <-chan struct{}
	Err() error
}

// kind is how a session came about.
type kind uint8

const (
	joined kind = iota
	hosted
	tried
	amongPeers
	replayed
)

func (k kind) onRelay() bool { return k != amongPeers && k != replayed }

// abilities are what a session lets its user do. Screens offer only these.
type abilities struct {
	// act is to have a body, and send inputs. An observer and the viewer of a recording cannot.
	act, speak, listen bool
	// invite is true of any live room, and measure and record of one that is on relays.
	invite, measure, record bool
	// moderate also needs the host's rights. Try it does not offer it, because kicking one of its bots would stop them all.
	moderate       bool
	cutLinks, seek bool
	// addFiles needs a relay to store them.
	addFiles bool
}

func (s *session) abilities() abilities {
	act, onRelay := s.feed.Me() != 0, s.kind.onRelay()
	return abilities{
		act: act, speak: act && onRelay, listen: s.kind != amongPeers, invite: s.kind != replayed, measure: onRelay, record: onRelay,
		moderate: onRelay && s.kind != tried, cutLinks: s.kind == tried, seek: s.kind == replayed, addFiles: act && onRelay,
	}
}

// session is something to show in the room's screen, and whatever was started to have it.
type session struct {
	kind kind
	feed feed
	// A replay has no seat, and only a session on relays has a client.
	seat   seat
	client *client.Client
	replay *replay

	overhead *render.Overhead
	// ticket is the invite that was joined with, and invite the one to give to others.
	ticket, invite string
	// made: this player has just made the room, and will want to invite others.
	made bool
	// moved: this is the room to which the host has moved the player's last one.
	moved bool

	// continent and crowd are set by Try it, and relay by Host.
	continent *emulate.Continent
	crowd     *bots.Crowd
	relay     *relay.Relay

	// lasting outlives the app's own context, so that a player can say goodbye before their relay stops.
	lasting context.Context
	// What is the player's own is closed before the services are. Each list is closed from its end.
	own, services []func()
}

func openSession(ctx context.Context, open func(context.Context, *session) error) (*session, error) {
	lasting, stop := context.WithCancel(context.WithoutCancel(ctx))
	s := &session{lasting: lasting, services: []func(){stop}}
	keep := context.AfterFunc(ctx, stop)
	err := open(ctx, s)
	if err == nil {
		s.overhead = render.NewOverhead(s.feed.Stage(), overheadPixels)
	}
	if !keep() {
		err = ctx.Err()
	}
	if err != nil {
		s.close()
		return nil, err
	}
	return s, nil
}

func (s *session) close() {
	for _, closer := range slices.Backward(slices.Concat(s.services, s.own)) {
		closer()
	}
}

// quietly drops a closer's error, since nobody is left to tell.
func quietly(closer func() error) func() { return func() { _ = closer() } }

// inherit takes over what another session started, for a player who moves to another site or with their room.
// The relay of a room that has moved goes on, to send latecomers after it.
func (s *session) inherit(old *session) {
	if !s.moved {
		s.kind, s.continent, s.crowd, s.relay = old.kind, old.continent, old.crowd, old.relay
	}
	s.services, old.services = append(old.services, s.services...), nil
}

func (s *session) join(ctx context.Context, invite string, player client.Options, lastHop emulate.LastHop) (err error) {
	if s.client, err = client.Join(emulate.WithLastHop(ctx, lastHop), invite, player); err != nil {
		return err
	}
	s.own = append(s.own, quietly(s.client.Close))
	s.feed, s.seat, s.ticket, s.invite = s.client, s.client, invite, client.GuestInvite(invite)
	return nil
}

// try runs the continent on loopback, with a bot at each site.
func (s *session) try(ctx context.Context, world, site string, player client.Options) (err error) {
	if s.continent, err = emulate.Start(s.lasting, emulate.Config{World: world}); err != nil {
		return fmt.Errorf("the continent could not start: %w", err)
	}
	s.services = append(s.services, quietly(s.continent.Close))
	seats := bots.Spread(s.continent, len(continent.Sites()))
	if s.crowd, err = bots.Start(s.lasting, bots.Config{Seats: seats}); err != nil {
		return fmt.Errorf("the bots could not join: %w", err)
	}
	s.services = append(s.services, s.crowd.Close)
	s.kind, player.Machine = tried, s.continent.Nearby(s.crowd.Watch())
	return s.join(ctx, s.continent.Relay(site).HostInvite(), player, emulate.LastHop{Delay: tryLastHop})
}

// host runs one relay.
func (s *session) host(ctx context.Context, config relay.Config, player client.Options) (err error) {
	if s.relay, err = relay.Start(s.lasting, config); err != nil {
		return err
	}
	s.services = append(s.services, quietly(s.relay.Close))
	if err = s.relay.Ready(ctx); err != nil {
		return err
	}
	s.kind, s.made = hosted, true
	return s.join(ctx, s.relay.LocalInvite(), player, emulate.LastHop{})
}
