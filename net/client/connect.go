package client

import (
	"cmp"
	"context"
	"math/rand/v2"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// giveUpAfter is how long the client tries to come back. Time asleep does not count.
	giveUpAfter = 10 * time.Minute
	// awaitHostFor replaces giveUpAfter in a room that runs in its host's app.
	awaitHostFor = 4 * time.Hour
	firstBackoff = 50 * time.Millisecond
	lastBackoff  = time.Second
)

// connector keeps a session connected to one of its room's relays.
type connector struct {
	driver     *driver
	options    Options
	invite     invite.Invite
	impairment netem.Impairment

	// These are guarded by the driver's lock. problem says why there is no connection.
	problem  string
	hostLeft bool
}

// run makes one connection after another, and returns why it gave up.
func (c *connector) run(ctx context.Context) error {
	addresses := slices.Clone(c.invite.Addresses)
	backoff, lostAt := firstBackoff, time.Now()
	for {
		l, failure := c.dial(ctx, addresses)
		if l != nil {
			failure = c.serve(ctx, l)
		}
		var welcome *pb.Welcome
		var welcomed bool
		patience := giveUpAfter
		c.driver.read(func(s *session.Session, now int64) {
			if welcome, welcomed = s.Status(now).Welcome, s.Disconnect(); welcome.GetPlayerHosted() {
				patience, failure = awaitHostFor, c.explainHostsAbsence(failure)
			}
			c.problem = failure.Sentence
		})
		if welcomed {
			if lostAt = time.Now(); lostAt.Sub(l.welcomedAt) > lastBackoff {
				backoff = firstBackoff
			}
			addresses = addAddresses(addresses, welcome.GetRelays())
		} else if l != nil {
			// The address that was lost stays first, being the player's choice, unless it fails again.
			addresses = append(slices.DeleteFunc(addresses, func(a string) bool { return a == l.address }), l.address)
		}
		if !failure.passing || welcome == nil || time.Since(lostAt) > patience {
			return failure
		}
		// At random, so that the players of a relay that died do not all come back at once.
		if !clock.Sleep(ctx, backoff/2+rand.N(backoff/2)) {
			return nil
		}
		backoff = min(2*backoff, lastBackoff)
	}
}

func addAddresses(addresses, heard []string) []string {
	for _, address := range heard {
		if len(addresses) < 2*invite.MaxAddresses && invite.ValidRelay(address) && !slices.Contains(addresses, address) {
			addresses = append(addresses, address)
		}
	}
	return addresses
}

// explainHostsAbsence replaces advice on ports, which would mislead a guest who has been in the room.
func (c *connector) explainHostsAbsence(failure *Error) *Error {
	c.hostLeft = c.hostLeft || failure.Reason == string(wire.HostLeft)
	switch {
	case !failure.passing:
	case c.hostLeft:
		return &Error{Reason: string(wire.HostLeft), Sentence: "The host has left.", passing: true}
	case failure.Reason == ReasonUnreachable:
		return &Error{Reason: ReasonUnreachable, Sentence: "The host's computer does not answer.", passing: true}
	}
	return failure
}

// serve runs one connection, and returns why it ended.
func (c *connector) serve(ctx context.Context, l *link) *Error {
	defer l.start(ctx)()
	c.driver.do(func(s *session.Session, now int64) {
		c.driver.link = l
		s.Connect(now)
	})
	defer l.channels.Wait()
	withdraw := func() {}
	for {
		message, size, failure := l.read()
		if failure != nil || message.GetWithdrawn() || message.GetOffer() != "" {
			withdraw()
		}
		if failure != nil {
			return failure
		}
		if c.receive(l, message, size); message.GetOffer() != "" && answerer(c.options.Machine) != nil {
			lasting, cancel := context.WithCancel(ctx)
			withdraw = cancel
			l.channels.Go(func() { c.carry(lasting, l, message.GetOffer()) })
		}
	}
}

// receive gives the session what has come by either transport.
func (c *connector) receive(l *link, received *pb.ServerMessage, size int) {
	arrived, timed := c.driver.clock.Now(), false
	l.receiving.Lock()
	defer l.receiving.Unlock()
	l.arrival = Arrival{Bytes: size, Frames: l.arrival.Frames[:0], Poses: l.arrival.Poses[:0]}
	c.driver.do(func(s *session.Session, now int64) {
		s.Receive(arrived, received, func(message *pb.ServerMessage) {
			switch {
			case message.GetWelcome() != nil:
				l.welcomedAt, c.hostLeft = time.Now(), false
			case message.GetWaiting():
				c.problem = "Waiting for the host to let you in."
			}
			if message.GetStatus() != nil {
				c.impair(s.Status(now).Room.GetConditions(), uint32(s.Me()))
			}
			if timed = c.options.Arrived != nil && c.driver.isReady; timed {
				l.arrival.add(message, s.Time(now), s.Status(now).Delay)
			}
		})
	})
	if timed {
		c.options.Arrived(l.arrival)
	}
}

// impair makes this player's connection as bad as the room's conditions say.
func (c *connector) impair(set *pb.Conditions, me uint32) {
	path := func(latency int64) netem.Profile {
		return netem.Profile{Delay: clock.Duration(latency), Jitter: clock.Duration(int64(set.GetJitterUs())), Loss: wire.Loss(set)}
	}
	added := wire.DelaysOf(set, me)
	c.impairment.Set(path(added.Up), path(added.Down), uint64(me))
}

func (a *Arrival) add(m *pb.ServerMessage, now, delay int64) {
	a.Delay = clock.Duration(delay)
	for _, frame := range m.GetFrames() {
		a.Frames = append(a.Frames, clock.Duration(order.Age(frame, now)))
	}
	for _, records := range m.GetPoses() {
		for ; len(records) >= pose.RecordSize; records = records[pose.RecordSize:] {
			a.Poses = append(a.Poses, clock.Duration(now-pose.Stamp(records[2:], now)))
		}
	}
}

// currentInvite has the room's present key.
func (c *connector) currentInvite() invite.Invite {
	current := c.invite
	c.driver.read(func(s *session.Session, now int64) { current.Key = cmp.Or(s.Status(now).Room.GetKey(), current.Key) })
	return current
}

// fetchStage gets the relay's stage if the session asks for it. It returns only when the client must end.
func (c *connector) fetchStage(ctx context.Context) error {
	var retry <-chan time.Time
	for c.driver.needStage.Wait(ctx, retry) {
		var address string
		c.driver.read(func(*session.Session, int64) { address = c.driver.link.address })
		switch stage, failure := (Lobby{c.options.Machine}).fetchStage(ctx, c.currentInvite(), address); {
		case failure == nil:
			c.driver.do(func(s *session.Session, _ int64) { s.SetStage(stage) })
		case failure.passing:
			retry = time.After(lastBackoff)
		default:
			return failure
		}
	}
	return nil
}
