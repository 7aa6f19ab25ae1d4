package client

import (
	"context"
	"math"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// driver runs a session: it has the lock, the clock, the timer and the simulator, and is the session's outlet.
type driver struct {
	clock     *clock.Clock
	probe     func(machine.Mark)
	listeners listeners
	jobs      chan session.Job
	// ready is closed once there is a view. The signals pass on the session's news of the same names.
	ready                      chan struct{}
	waiting, needStage, shared clock.Signal

	mu      sync.Mutex
	session *session.Session
	isReady bool
	link    *link
	timer   *clock.Timer
	// armed is when the timer will fire.
	armed int64
	// news waits for the lock to be released, since a listener may call the client.
	news []any
}

func newDriver(options Options, hello *pb.Hello) *driver {
	m := options.Machine
	d := &driver{
		clock: clock.New(m.ClockOffset, m.ClockDrift), probe: m.Probe, jobs: make(chan session.Job, 1),
		ready: make(chan struct{}), waiting: make(clock.Signal, 1), needStage: make(clock.Signal, 1), timer: clock.NewTimer(), armed: session.Never,
	}
	d.session = session.New(session.Config{Hello: hello, Outlet: d, Probed: m.Probe != nil, WantsActs: d.listeners.wantActs, StaysBlind: options.Arrived != nil})
	return d
}

// read is for a use of the session that changes nothing.
func (d *driver) read(use func(s *session.Session, now int64)) {
	d.mu.Lock()
	defer d.mu.Unlock()
	use(d.session, d.clock.Now())
}

// do uses the session, and then acts on what that changed.
func (d *driver) do(use func(s *session.Session, now int64)) {
	var news []any
	d.read(func(s *session.Session, now int64) {
		use(s, now)
		if next := s.Next(); next < d.armed {
			d.armed = next
			d.timer.Reset(clock.Duration(next - d.clock.Now()))
		}
		if !d.isReady && s.Ready() {
			d.isReady = true
			close(d.ready)
		}
		news, d.news = d.news, nil
	})
	for _, item := range news {
		if mark, ok := item.(machine.Mark); ok {
			d.probe(mark)
		} else {
			d.listeners.tell(item)
		}
	}
}

func (d *driver) keepTime(ctx context.Context) {
	defer d.read(func(*session.Session, int64) {
		d.armed = math.MinInt64
		d.timer.Close()
	})
	for d.timer.Wait(ctx) {
		d.do(func(s *session.Session, now int64) {
			d.armed = session.Never
			s.Advance(now)
		})
	}
}

func (d *driver) simulate(ctx context.Context) {
	var simulator session.Simulator
	var feed frameFeed
	for {
		select {
		case job := <-d.jobs:
			feed.before(job, simulator.State, d.listeners.all())
			began := time.Now()
			result := simulator.Do(job)
			took := time.Since(began).Microseconds()
			d.do(func(s *session.Session, now int64) { s.Simulated(now, result, took) })
		case <-ctx.Done():
			return
		}
	}
}

// Send implements session.Outlet.
func (d *driver) Send(message *pb.ClientMessage) bool { return d.link.send(message) }

// Stream implements session.Outlet.
func (d *driver) Stream(message *pb.ClientMessage) bool {
	return len(d.link.queue) < streamShare && d.link.send(message)
}

// HangUp implements session.Outlet.
func (d *driver) HangUp(why *session.Error) { d.link.hangUp(fromSession(why)) }

// Simulate implements session.Outlet.
func (d *driver) Simulate(job session.Job) { d.jobs <- job }

// Tell implements session.Outlet.
func (d *driver) Tell(news any) {
	switch news := news.(type) {
	case session.Waiting:
		d.waiting.Raise()
		return
	case session.Shared:
		d.shared.Raise()
		return
	case session.NeedStage:
		d.needStage.Raise()
		return
	case machine.Mark:
		// This mark must come before the relay's.
		if news.Stage == machine.Made {
			d.probe(news)
			return
		}
	}
	d.news = append(d.news, news)
}
