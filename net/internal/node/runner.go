package node

import (
	"bytes"
	"context"
	"log/slog"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// runner gives one room.Room its lock, its timer and its outlet.
type runner struct {
	node    *Node
	listing *rpb.Listing
	keys    invite.Keys
	files   *files.Room
	video   *Video
	// config starts the room again after it has been unloaded.
	config  room.Config
	logger  *slog.Logger
	sealing atomic.Bool
	// entered is when somebody last came in, in seconds since 1970.
	entered atomic.Int64
	// These are the number of the room's invite in the directory, and in this relay's last save.
	listedInvite, savedInvite atomic.Uint32
	// world is the last that was decoded.
	world atomic.Pointer[scene.World]
	// loadedSize is the room's when it was last loaded, so that one that cannot fit is not loaded again and again.
	loadedSize atomic.Int64

	ctx     context.Context
	stop    context.CancelFunc
	running sync.WaitGroup
	saves   chan *rpb.Checkpoint
	saving  atomic.Int32
	// archives has no buffer, so one that is made while another is being stored is dropped.
	archives chan *room.Archive
	// savedWorld is the digest of the world that was last stored. Only the saving goroutine uses it.
	savedWorld []byte
	// unsaved is why the last save failed, or nil.
	unsaved atomic.Pointer[error]

	jobsMu  sync.Mutex
	jobs    []room.Job
	jobNews clock.Signal
	// followers are those of the latest frame. A simulator that is behind serves them, so that a new one does not wait for it.
	followers atomic.Pointer[[]room.Follower]

	mu    sync.Mutex
	room  *room.Room
	timer *clock.Timer
	// armed is when the timer will fire.
	armed int64
	// unlisten is set while this relay takes the room's stream lane.
	unlisten func()
	stopped  bool
}

// startRoom runs a room. world is nil if this relay does not have it yet.
func (n *Node) startRoom(listing *rpb.Listing, world *scene.World) *runner {
	r := &runner{
		node: n, listing: listing, logger: n.config.Logger.With("room", listing.GetSpec().GetName()),
		saves: make(chan *rpb.Checkpoint, 1), jobNews: make(clock.Signal, 1), timer: clock.NewTimer(), armed: room.Never,
	}
	r.ctx, r.stop = context.WithCancel(n.ctx)
	r.files, r.archives = n.files.Room(r.ctx, listing.GetId()), make(chan *room.Archive)
	r.video = r.newVideo()
	config := room.Config{
		Site: n.config.Self.Name, ID: listing.GetId(), Spec: listing.GetSpec(), Eager: world != nil,
		Outlet: r, Counts: n.config.Counts, Logger: r.logger, Probe: n.config.Probe,
	}
	if world != nil {
		r.world.Store(world)
		config.World = world.Bytes()
	}
	r.keys = invite.Keys{First: listing.GetKey(), Host: listing.GetHostKey()}
	if listing.GetId() == wire.MainRoom {
		config.Founder, r.keys = n.config.FirstArbiter, invite.Keys{First: n.config.Self.Key, Host: n.config.Self.HostKey}
	}
	config.Keys, config.PlayerHosted = r.keys, n.config.PlayerHosted
	r.config = config
	config.Kept = r.loadLocally()
	r.mu.Lock()
	r.room = room.New(n.clock.Now(), config)
	r.unlock()
	r.running.Go(r.keepTime)
	r.running.Go(r.simulate)
	r.running.Go(r.save)
	r.running.Go(r.archive)
	if n.config.Overlay != nil {
		r.running.Go(func() { r.video.keepTime(r.ctx, n.clock) })
	}
	return r
}

// unlock ends each use of the room, and acts on what that changed.
func (r *runner) unlock() {
	defer r.mu.Unlock()
	if r.stopped {
		return
	}
	if next := r.room.Next(); next < r.armed {
		r.armed = next
		r.timer.Reset(clock.Duration(next - r.node.clock.Now()))
	}
	r.video.follow(r.room.Feeds())
	if sealing := r.room.Sealing(); sealing != r.sealing.Load() {
		r.sealing.Store(sealing)
	}
	switch overlay := r.node.config.Overlay; {
	case overlay != nil && r.room.Occupied() && r.unlisten == nil:
		r.unlisten = overlay.Listen(r.listing.GetId())
	case !r.room.Occupied() && r.unlisten != nil:
		r.unlisten()
		r.unlisten = nil
	}
}

func (r *runner) keepTime() {
	for r.timer.Wait(r.ctx) {
		r.mu.Lock()
		r.armed = room.Never
		r.room.Advance(r.node.clock.Now())
		r.unlock()
	}
}

func (r *runner) receive(message *rpb.Envelope) {
	now := r.node.clock.Now()
	if message.GetVideo() != nil {
		r.video.receive(now, message)
		return
	}
	r.mu.Lock()
	defer r.unlock()
	if !r.stopped {
		r.room.Receive(now, message)
	}
}

func (r *runner) summary() room.Summary {
	r.mu.Lock()
	defer r.mu.Unlock()
	s := r.room.Summary()
	if listed := r.listedInvite.Load(); listed > s.Invite {
		s.Invite, s.InviteKey = listed, r.keys.Key(listed)
	}
	return s
}

// Send implements room.Outlet.
func (r *runner) Send(to string, message *rpb.Envelope) {
	if overlay := r.node.config.Overlay; overlay != nil {
		overlay.Send(to, message, r.node.Map())
	}
}

// Map implements room.Outlet.
func (r *runner) Map() *mesh.Map { return r.node.Map() }

// Simulate implements room.Outlet. The room stops sealing before the queue grows long.
func (r *runner) Simulate(job room.Job) {
	r.jobsMu.Lock()
	if job.Load != nil || job.Stop {
		r.jobs = nil
	}
	if r.jobs = append(r.jobs, job); job.Entry != nil {
		r.followers.Store(&job.Followers)
	}
	r.jobsMu.Unlock()
	r.jobNews.Raise()
}

func (r *runner) simulate() {
	simulator := room.Simulator{Decode: r.decodeWorld}
	turn, gauge := turn{of: r.node.processors}, gauge{runner: r}
	var jobs []room.Job
	for r.jobNews.Wait(r.ctx, nil) {
		r.jobsMu.Lock()
		jobs, r.jobs = r.jobs, jobs[:0]
		r.jobsMu.Unlock()
		for i, fits := 0, true; i < len(jobs) && fits && r.ctx.Err() == nil; i++ {
			turn.do(r.ctx, func() { fits = r.do(jobs[i], &simulator, &gauge) })
		}
		clear(jobs)
		turn.end()
	}
}

// do carries out a job. It returns false if the room has outgrown the relay's memory, and been unloaded.
func (r *runner) do(job room.Job, simulator *room.Simulator, gauge *gauge) bool {
	if job.Entry != nil {
		job.Followers = *r.followers.Load()
	}
	began := time.Now()
	result, err := simulator.Do(job)
	switch {
	case err != nil:
		r.logger.Error("cannot simulate", "error", err)
	case !gauge.after(job, result, simulator.State(), time.Since(began)):
		*simulator = room.Simulator{Decode: r.decodeWorld}
		runtime.GC()
		return false
	case !result.Empty():
		r.mu.Lock()
		r.room.Simulated(r.node.clock.Now(), result)
		r.unlock()
	}
	if result.Archive != nil {
		select {
		case r.archives <- result.Archive:
		default:
		}
	}
	return true
}

func (r *runner) decodeWorld(data []byte) (*scene.World, error) {
	if world := r.world.Load(); world != nil && bytes.Equal(world.Bytes(), data) {
		return world, nil
	}
	world, err := scene.DecodeWorld(data)
	if err == nil {
		r.world.Store(world)
	}
	return world, err
}

// close drains the room, stops it, and keeps what this relay has of it.
func (r *runner) close() error {
	r.mu.Lock()
	resting := r.room.Summary().Resting
	r.room.Drain(r.node.clock.Now())
	r.unlock()
	began, least := time.Now(), linger
	if resting || r.node.config.Overlay == nil {
		least = 0
	}
	for time.Since(began) < drainWithin && (!r.drained() || time.Since(began) < least) {
		time.Sleep(scene.Tick)
	}
	r.halt()
	return r.saveLocally()
}

func (r *runner) drained() bool {
	r.mu.Lock()
	defer r.mu.Unlock()
	return r.room.Drained() && r.saving.Load() == 0
}

func (r *runner) halt() {
	r.mu.Lock()
	r.stopped = true
	r.timer.Close()
	if r.unlisten != nil {
		r.unlisten()
	}
	r.mu.Unlock()
	r.stop()
	r.running.Wait()
	r.node.memory.hold(r, 0)
}

// seat is an edge.Seat.
type seat struct {
	*runner
	guest *room.Guest
}

func (r *runner) admit(hello *pb.Hello, host bool, link room.Link) (edge.Seat, *wire.Refusal) {
	r.mu.Lock()
	defer r.unlock()
	if r.stopped {
		return nil, wire.Stopping
	}
	r.entered.Store(time.Now().Unix())
	r.node.useNews.Raise()
	return seat{r, r.room.Admit(r.node.clock.Now(), hello, host, link)}, nil
}

func (s seat) Handle(arrival int64, message *pb.ClientMessage) int {
	s.mu.Lock()
	defer s.unlock()
	return s.room.Handle(arrival, s.guest, message)
}

func (s seat) RoundTrip(length int64) {
	s.mu.Lock()
	s.room.RoundTrip(s.node.clock.Now(), s.guest, length)
	s.mu.Unlock()
}

func (s seat) Drop() {
	s.mu.Lock()
	s.room.Drop(s.node.clock.Now(), s.guest)
	s.unlock()
}
