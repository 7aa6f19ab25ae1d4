package node

import (
	"math"
	"runtime/debug"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// smallRoom is what any room may hold, in bytes. The park holds less than half of it.
	smallRoom = 1 << 20
	// largeRooms is what all rooms may hold beyond that: two arenas at their maxima, or a dozen with 5,000 balls.
	largeRooms = 64 << 20
	// openingAtOnce bounds the rooms that are being loaded, whose size is not known yet.
	openingAtOnce = 2
	// A room is measured again when it has simulated for measureEvery times as long as that took, or for measureWithin.
	measureEvery, measureWithin = 20, 200 * time.Millisecond
	// sweepEvery is how often large rooms that nobody is in are let go.
	sweepEvery = time.Second
)

var noMemory = wire.Refuse(wire.Full, "This relay has no memory left for so large a room. Try again when another is empty.")

// memory is the budget of the rooms that this relay simulates. The room "main" is its operator's choice, and is not counted.
type memory struct {
	opening *semaphore.Weighted

	mu   sync.Mutex
	free int64
	held map[*runner]int64
}

func newMemory() *memory {
	m := &memory{opening: semaphore.NewWeighted(openingAtOnce), free: largeRooms, held: map[*runner]int64{}}
	if limit := debug.SetMemoryLimit(-1); limit != math.MaxInt64 {
		m.free = max(m.free, limit/4)
	}
	return m
}

// hold notes a room's size, or returns false if that does not fit.
func (m *memory) hold(r *runner, size int64) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	excess := max(0, size-smallRoom)
	if excess > m.free+m.held[r] {
		return false
	}
	m.free += m.held[r] - excess
	if m.held[r] = excess; excess == 0 {
		delete(m.held, r)
	}
	return true
}

func (m *memory) holds(r *runner) bool {
	m.mu.Lock()
	defer m.mu.Unlock()
	return m.held[r] > 0
}

// roomSize counts the bytes three times: the room, its decoded world and a save under way may each have a copy.
func roomSize(state *scene.State, world, snapshot []byte) int64 {
	return sizeOf(state) + 3*int64(len(world)+len(snapshot))
}

// fit gives the room a size. If that does not fit, it sends the players away and returns false.
// The room then goes on from its last save, when somebody next enters.
func (r *runner) fit(size int64) bool {
	if r.listing.GetId() == wire.MainRoom || r.node.memory.hold(r, size) {
		return true
	}
	r.logger.Warn("closing the room for now, because other rooms hold the memory; GOMEMLIMIT allows more")
	r.node.config.Counts.Drop(tally.RoomMemory, 1)
	r.mu.Lock()
	defer r.unlock()
	r.room.Dismiss(noMemory)
	r.unload()
	return false
}

// unload leaves the room as it is when its relay has just started. It needs r.mu.
func (r *runner) unload() {
	r.room = room.New(r.node.clock.Now(), r.config)
	r.Simulate(room.Job{Stop: true})
	r.world.Store(nil)
	r.node.memory.hold(r, 0)
}

// gauge measures a simulator's state often enough to catch its growth, and seldom enough to cost little.
type gauge struct {
	*runner
	world, snapshot []byte
	credit          time.Duration
}

// after follows each job. It returns false if the room has been unloaded.
func (g *gauge) after(job room.Job, result room.Result, state *scene.State, took time.Duration) bool {
	switch g.credit -= took; {
	case state == nil:
		g.world, g.snapshot = nil, nil
		return true
	case job.Load != nil:
		g.world, g.snapshot = job.Load.GetWorld(), job.Load.GetState()
	case result.Checkpoint != nil:
		g.snapshot = result.Checkpoint.GetState()
	case g.credit >= 0:
		return true
	}
	began := time.Now()
	defer func() { g.credit = min(measureEvery*time.Since(began), measureWithin) }()
	return g.fit(roomSize(state, g.world, g.snapshot))
}

// sweep unloads each large room that is empty and wholly saved.
func (n *Node) sweep() {
	for clock.Sleep(n.ctx, sweepEvery) {
		for id, r := range n.rooms.Load().byID {
			r.mu.Lock()
			size, idle := r.room.Idle()
			saved := r.saving.Load() == 0 && r.unsaved.Load() == nil
			if id != wire.MainRoom && !r.stopped && idle && saved && (n.memory.holds(r) || size > smallRoom/4) {
				r.unload()
			}
			r.unlock()
		}
	}
}
