package client

import (
	"errors"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const oneBall = "../relay/testdata/ball.toml"

// caller is a Join that may not have returned yet.
type caller struct {
	*testPlayer
	err    error
	waited atomic.Bool
	done   chan struct{}
}

// knock starts to join, and gives that a second.
func (r *testRoom) knock(invite string, options Options) *caller {
	c := &caller{testPlayer: &testPlayer{t: r.T, path: r.network.Path(func() time.Duration { return ms })}, done: make(chan struct{})}
	options.Waiting = func() { c.waited.Store(true) }
	go func() {
		defer close(c.done)
		options.Machine.Dialer = c.path.Dial
		c.Client, c.err = Join(r.Context(), invite, options)
	}()
	r.Cleanup(func() {
		if <-c.done; c.Client != nil {
			c.Close()
		}
	})
	wait(time.Second)
	return c
}

// want takes "in", "waiting" or the reason of a refusal.
func (c *caller) want(state string) *caller {
	c.t.Helper()
	got, err := "joining", error(nil)
	select {
	case <-c.done:
		if got, err = "in", c.err; err == nil {
			err = c.Err()
		}
	default:
		if c.waited.Load() {
			got = "waiting"
		}
	}
	if refusal, ok := errors.AsType[*Error](err); ok {
		got = refusal.Reason
	}
	if got != state {
		c.t.Fatalf("the client is %q (%v), not %q", got, err, state)
	}
	return c
}

func installed(name string) Options {
	return Options{Name: name, Installation: []byte(strings.Repeat(name, 16))}
}

// command waits for the effect of a host's call.
func (r *testRoom) command(err error) {
	r.Helper()
	if err != nil {
		r.Fatal(err)
	}
	wait(time.Second)
}

func (r *testRoom) restart() {
	r.relay.Close()
	r.start()
	wait(3 * time.Second)
}

func TestAnObserverIsListedAndCanBeRemoved(t *testing.T) {
	inRoom(t, relay.Config{}, func(r *testRoom) {
		host, guest := r.join(ms, Options{}), r.join(ms, Options{})
		options := installed("eve")
		options.Observer = true
		eve := r.knock(r.relay.Invite(), options).want("in")
		seen := guest.Status().Observers
		if len(seen) != 1 || seen[0].Name != "eve" {
			r.Fatalf("a guest sees %v", seen)
		}
		r.command(host.Moderate(seen[0].ID, pb.Moderation_MODERATION_KICK))
		eve.want("kicked")
		r.knock(r.relay.Invite(), options).want("kicked")
		r.knock(r.relay.Invite(), Options{Observer: true}).want("waiting")
		if s := guest.Status(); len(s.Observers)+len(s.Waiting) > 0 {
			r.Errorf("a guest sees %v and %v", s.Observers, s.Waiting)
		}
	})
}

func TestAKickOutlastsARejoinAndARestart(t *testing.T) {
	inRoom(t, relay.Config{Data: t.TempDir()}, func(r *testRoom) {
		host, invite := r.join(ms, Options{}), r.relay.Invite()
		eve, ben := r.knock(invite, installed("eve")).want("in"), r.knock(invite, installed("ben")).want("in")
		r.command(host.Moderate(eve.Me(), pb.Moderation_MODERATION_KICK))
		eve.want("kicked")
		ben.Close()
		for range 2 {
			watching := installed("eve")
			watching.Observer = true
			r.knock(invite, installed("eve")).want("kicked")
			r.knock(invite, watching).want("kicked")
			r.knock(invite, Options{Name: "not eve"}).want("waiting")
			r.knock(invite, installed("ben")).want("in").Close()
			r.restart()
		}
		if banned := host.Status().Banned; banned != 1 {
			r.Errorf("the host is told of %d bans", banned)
		}
		r.command(errors.Join(host.UnbanAll(), host.SetWaitingRoom(false)))
		r.knock(invite, installed("eve")).want("in")
	})
}

func TestAMuteCoversChatAndOutlastsARejoinAndARestart(t *testing.T) {
	for _, options := range []Options{installed("eve"), {Name: "eve"}} {
		inRoom(t, relay.Config{Data: t.TempDir()}, func(r *testRoom) {
			host := r.join(ms, Options{})
			eve := r.knock(r.relay.Invite(), options).want("in")
			r.command(host.Moderate(eve.Me(), pb.Moderation_MODERATION_MUTE))
			eve.Close()
			r.restart()
			if options.Installation != nil {
				options.Name = "somebody else"
			}
			eve = r.knock(r.relay.Invite(), options).want("in")
			if err := eve.Send(chat("hello")); !errors.Is(err, session.ErrMuted) {
				r.Errorf("chat while muted: %v", err)
			}
			r.command(host.Moderate(eve.Me(), pb.Moderation_MODERATION_UNMUTE))
			eve.Close()
			r.command(r.knock(r.relay.Invite(), options).want("in").Send(chat("thanks")))
			if said := host.heard(view.Said); len(said) != 1 || said[0].Text != "thanks" {
				r.Errorf("the host heard %v", said)
			}
		})
	}
}

func TestALockedRoomTakesBackOnlyThoseWhoWereInside(t *testing.T) {
	inRoom(t, relay.Config{Data: t.TempDir()}, func(r *testRoom) {
		host, invite := r.join(ms, Options{}), r.relay.Invite()
		ben := r.knock(invite, installed("ben")).want("in")
		r.command(host.SetLocked(true))
		ben.Close()
		r.restart()
		r.knock(invite, installed("eve")).want("locked")
		r.knock(invite, Options{Observer: true}).want("locked")
		r.knock(invite, installed("ben")).want("in")
		r.knock(r.relay.HostInvite(), installed("ana")).want("in")
		r.command(host.SetLocked(false))
		r.knock(invite, installed("eve")).want("in")
	})
}

func TestNewcomersWaitUntilTheHostDecides(t *testing.T) {
	inRoom(t, relay.Config{World: oneBall}, func(r *testRoom) {
		host, invite := r.join(ms, Options{}), r.relay.Invite()
		r.command(host.SetWaitingRoom(true))
		ben, eve, cat := r.knock(invite, installed("ben")), r.knock(invite, installed("eve")), r.knock(invite, Options{Name: "cat"})
		wait(40 * time.Second)
		waiting := host.Status().Waiting
		if ben.want("waiting"); len(waiting) != 3 || waiting[0].Name != "ben" || len(host.heard(view.Joined)) > 0 {
			r.Fatalf("the host sees %v waiting, and %v join", waiting, host.heard(view.Joined))
		}
		r.command(errors.Join(host.Moderate(waiting[0].ID, pb.Moderation_MODERATION_ADMIT), host.Moderate(waiting[1].ID, pb.Moderation_MODERATION_KICK)))
		ben.want("in")
		eve.want("kicked")
		cat.want("waiting")
		r.command(host.SetWaitingRoom(false))
		if cat.want("in"); len(host.Status().Waiting) > 0 {
			r.Errorf("%v still wait", host.Status().Waiting)
		}
	})
}

func TestANewInviteEndsTheOldOneAndDisturbsNobody(t *testing.T) {
	inRoom(t, relay.Config{Data: t.TempDir()}, func(r *testRoom) {
		host, guest := r.join(ms, Options{}), r.join(ms, Options{})
		old, oldHost := r.relay.Invite(), r.relay.HostInvite()
		r.command(host.NewInvite())
		fresh := GuestInvite(host.Invite())
		if s := guest.Status(); fresh == old || guest.Invite() != fresh || s.Reconnections > 0 || len(guest.resyncs) > 0 {
			r.Fatalf("%s became %s; the guest has %s and %+v", old, fresh, guest.Invite(), s)
		}
		for range 2 {
			r.knock(old, installed("eve")).want("wrong-key")
			r.knock(old, Options{Observer: true}).want("wrong-key")
			r.knock(fresh, installed("ben")).want("in")
			if again := r.knock(oldHost, installed("ana")).want("in"); GuestInvite(again.Invite()) != fresh || r.relay.Invite() != fresh {
				r.Errorf("the host's old invite leads to %s, and the relay gives %s", again.Invite(), r.relay.Invite())
			}
			r.restart()
		}
		if !guest.Status().Connected {
			r.Errorf("after a restart the guest has %+v", guest.Status())
		}
	})
}

func TestTheHostGetsASeatInAFullRoom(t *testing.T) {
	inRoom(t, relay.Config{MaxPlayers: 1}, func(r *testRoom) {
		eve := r.knock(r.relay.Invite(), installed("eve")).want("in")
		r.knock(r.relay.Invite(), installed("ben")).want("full")
		r.knock(r.relay.HostInvite(), installed("ana")).want("in")
		eve.want("in")
	})
}

func TestGuestsAreToldThatTheHostLeftAndRejoinWhenTheHostIsBack(t *testing.T) {
	inRoom(t, relay.Config{Data: t.TempDir(), PlayerHosted: true}, func(r *testRoom) {
		guest := r.knock(r.relay.Invite(), installed("ben")).want("in")
		me := guest.Me()
		r.relay.Close()
		wait(20 * time.Minute)
		if s := guest.want("in").Status(); !s.HostLeft || s.Problem != "The host has left." {
			r.Errorf("meanwhile: %+v", s)
		}
		r.start()
		wait(3 * time.Second)
		if s := guest.Status(); s.HostLeft || !s.Connected || guest.Me() != me {
			r.Errorf("afterwards player %d is %d, with %+v", me, guest.Me(), s)
		}
		guest.path.SetDown(true)
		if wait(3 * time.Second); guest.Status().Problem != "The host's computer does not answer." {
			r.Errorf("while cut off: %+v", guest.Status())
		}
	})
}

// takeBall returns the ball's id.
func (p *testPlayer) takeBall() view.ThingID {
	var v view.View
	p.View(&v)
	ball := v.Things[0]
	p.do(&pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{
		Hand: pb.Hand_HAND_RIGHT, Thing: uint32(ball.ID), SeenTick: v.Tick, Position: scene.Millis(ball.Position.Sub(v.Player(p.Me()).Position)),
	}}})
	wait(time.Second)
	return ball.ID
}

func TestABlipKeepsWhatWasHeldAndALongAbsenceDoesNot(t *testing.T) {
	for _, name := range []string{model.Synchronous, model.RelayHeld, model.Total, model.Eventual, model.Predicted} {
		inRoom(t, relay.Config{World: oneBall, Model: name}, func(r *testRoom) {
			a, b := r.join(ms, Options{}), r.join(5*ms, Options{})
			wait(3 * time.Second)
			ball := b.takeBall()
			for _, gone := range []time.Duration{36 * ms, 3 * time.Second, 8 * time.Second} {
				b.path.SetDown(true)
				wait(gone)
				b.path.SetDown(false)
				wait(4 * time.Second)
				for _, p := range []*testPlayer{a, b} {
					if seen := p.sees(b); slices.Contains(seen.Holds[:], ball) != (gone < 6*time.Second) || seen.Away {
						r.Errorf("%s: after %v, player %d sees %v held; away: %v", name, gone, p.Me(), seen.Holds, seen.Away)
					}
				}
			}
		})
	}
}

func TestAfterACrashAPlayerIsThemselvesAndASecondAppIsAnother(t *testing.T) {
	inRoom(t, relay.Config{World: oneBall}, func(r *testRoom) {
		host := r.join(ms, Options{})
		ben := r.knock(r.relay.Invite(), installed("ben")).want("in")
		ben.takeBall()
		ben.do(walk(1000))
		wait(time.Second)
		ben.do(walk(0))
		r.command(host.SetLocked(true))
		before := host.sees(ben.testPlayer)
		ben.path.SetDown(true)
		again := r.knock(r.relay.Invite(), installed("ben")).want("in")
		r.command(again.Send(chat("back")))
		if after := host.sees(again.testPlayer); after.ID != before.ID || after.Position != before.Position || after.Away || after.Holds != [2]view.ThingID{} {
			r.Errorf("%+v came back as %+v", before, after)
		}
		second := r.knock(r.relay.Invite(), installed("ben")).want("in")
		var v view.View
		if host.View(&v); len(v.Players) != 3 || second.Me() == again.want("in").Me() || len(host.heard(view.Said)) != 1 {
			r.Errorf("there are %d players, two apps are %d and %d, and the host heard %v", len(v.Players), again.Me(), second.Me(), host.heard(view.Said))
		}
	})
}
