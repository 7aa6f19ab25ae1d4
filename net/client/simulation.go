package client

import (
	"errors"
	"fmt"
	"slices"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	tickUs = int64(scene.Tick / time.Microsecond)
	// maxBacklog is how many frames may wait to be stepped.
	maxBacklog = 600
	// hashEvery is the ticks between hashes.
	hashEvery = 100
	// While catching up, a view is made only this often, in µs.
	hurriedViewEvery = 100_000
	// behindAfter is how long frames have waited, in µs, on a machine that cannot keep up.
	behindAfter = 250_000
)

// simulation is the queue of work for the goroutine that steps the world.
type simulation struct {
	wake  signal
	mu    sync.Mutex
	queue []work
}

// work has one field set.
type work struct {
	frame    timedFrame
	snapshot *[]byte
	check    *pb.Check
}

// add returns false, and drops all that waits, if there is too much of it.
func (s *simulation) add(w work) bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) >= maxBacklog {
		s.queue = nil
		return false
	}
	if s.queue = append(s.queue, w); len(s.queue) == 1 {
		s.wake.raise()
	}
	return true
}

// take returns the next work and how much waits behind it, or else how long until there is some: 0 if that is not known.
func (s *simulation) take(room *roomClock) (next *work, backlog int, wait time.Duration) {
	s.mu.Lock()
	defer s.mu.Unlock()
	if len(s.queue) == 0 {
		return nil, 0, 0
	}
	w := s.queue[0]
	if f := w.frame; f.Frame != nil {
		wait, known := room.until(f.due(f.GetStartUs()) - tickUs)
		if !known {
			return nil, 0, 0
		}
		if wait > 0 {
			return nil, 0, wait
		}
	}
	s.queue[0] = work{}
	s.queue = s.queue[1:]
	return &w, len(s.queue), 0
}

// queue gives the simulation work, if this client has one. A reload would only fall behind again.
func (r *receiver) queue(w work) {
	if r.mode == pb.Simulation_SIMULATION_UNSPECIFIED && !r.simulation.add(w) {
		r.follow("this machine cannot step the world as fast as it runs")
	}
}

// follow has the client come back as a follower. It simulates nothing more of this connection.
func (r *receiver) follow(why string) {
	r.mu.Lock()
	r.mustFollow = why
	r.mu.Unlock()
	r.mode = pb.Simulation_SIMULATION_FOLLOW
	r.via.drop()
}

// stepper belongs to the goroutine that steps the world.
type stepper struct {
	*Client
	state *scene.State
	// hashes are this client's recent ones, by tick / hashEvery.
	hashes [8]struct{ epoch, tick, hash uint64 }
	// loadedTick is the last snapshot's. Hashes up to it are of a world that was replaced.
	loadedTick       uint64
	spare            *timedView
	viewedAt         int64
	joined, reloaded bool
	// told are the listeners that were given the last frame.
	told []*Listener
	// cost is the mean time of a tick, in µs.
	cost int64
}

func (c *Client) simulate() {
	s := stepper{Client: c}
	timer := clock.NewTimer()
	defer timer.Close()
	for c.ctx.Err() == nil {
		w, backlog, wait := c.simulation.take(&c.clock)
		switch {
		case w == nil:
			if wait > 0 {
				timer.Reset(wait)
			}
			select {
			case <-timer.C:
			case <-c.simulation.wake:
			case <-c.ctx.Done():
			}
		case w.snapshot != nil:
			s.restore(*w.snapshot)
		case w.check != nil:
			s.check(w.check)
		case s.state != nil:
			s.step(w.frame, backlog)
		}
	}
}

func (s *stepper) restore(snapshot []byte) {
	err := errors.New("it came before its world")
	if world := s.World(); world != nil {
		s.state, err = scene.Restore(world, snapshot)
	}
	if err != nil {
		s.end(protocolError("a snapshot", err))
		return
	}
	s.followed.stop()
	s.loadedTick = s.state.Tick()
	s.told, s.reloaded = nil, true
	s.viewedAt = s.Now()
}

func (s *stepper) step(f timedFrame, backlog int) {
	s.tell(f.Frame)
	began := time.Now()
	events := s.state.Step(f.GetInputs())
	start := f.due(f.GetStartUs())
	owned := s.own(f.Frame, s.reloaded)
	if owned {
		events = nil
	}
	if s.reloaded = false; f.fresh {
		s.announce(f, events, start+tickUs)
	}
	now := s.Now()
	if hurried := backlog > 1 && now-start > 2*tickUs; !owned && (!hurried || now-s.viewedAt > hurriedViewEvery || now < s.viewedAt) {
		s.publish(max(start, now-tickUs/2))
		s.viewedAt = now
	}
	if tick := s.state.Tick(); tick%hashEvery == 0 {
		s.hash(f, tick)
	}
	s.shown(start)
	s.cost = smooth(s.cost, time.Since(began).Microseconds())
	s.note(func(status *Status) {
		status.Processing = clock.Duration(s.cost)
		status.Behind = backlog > 1 && now-max(start, f.arrived) > behindAfter
	})
}

func (s *stepper) tell(frame *pb.Frame) {
	listeners := s.listeners.all()
	for _, l := range listeners {
		if l.Frame == nil {
			continue
		}
		var snapshot []byte
		if !slices.Contains(s.told, l) {
			snapshot = s.state.Snapshot()
		}
		l.Frame(frame, snapshot)
	}
	s.told = listeners
}

// announce holds a step's events: each for its input's due time, or else for the end of the tick.
func (s *stepper) announce(f timedFrame, events []view.Event, end int64) {
	for _, in := range f.GetInputs() {
		if in.GetInput().GetRumble() == nil {
			s.applied(f, in)
		}
	}
	for _, event := range events {
		switch {
		case event.Kind == view.Rumbled:
		case event.Stamp != 0:
			s.present(f.due(event.Stamp), event, nil)
		default:
			s.present(end, event, nil)
		}
	}
}

func (s *stepper) publish(from int64) {
	next := s.spare
	if next == nil {
		next = new(timedView)
	}
	s.state.View(&next.View)
	next.from, next.until = from, from+tickUs
	s.spare = s.views.publish(next)
	if !s.joined {
		s.joined = s.views.show(s.Me())
		s.progress.raise()
	}
}

func (s *stepper) hash(f timedFrame, tick uint64) {
	own := &s.hashes[tick/hashEvery%uint64(len(s.hashes))]
	was := *own
	if own.epoch, own.tick, own.hash = f.GetEpoch(), tick, s.state.Hash(); *own == was {
		return
	}
	for _, l := range s.listeners.all() {
		if l.Hash != nil {
			l.Hash(tick, own.hash)
		}
	}
}

// check compares hashes. A check follows its frame, through the same queue.
func (s *stepper) check(theirs *pb.Check) {
	own := s.hashes[theirs.GetTick()/hashEvery%uint64(len(s.hashes))]
	if own.tick <= s.loadedTick || own.tick != theirs.GetTick() || own.epoch != theirs.GetEpoch() || own.hash == theirs.GetHash() {
		return
	}
	s.note(func(status *Status) { status.Divergences++ })
	s.reload(fmt.Sprintf("the world differed from the arbiter's at tick %d", own.tick), true)
}
