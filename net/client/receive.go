package client

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/internal/replica"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// maxPartsBytes bounds a world or a snapshot.
const maxPartsBytes = 128 << 20

// receiver takes what relays send. It belongs to the goroutine that reads the socket.
type receiver struct {
	*Client
	welcomes int
	// presented holds a fingerprint of each recent frame, by tick.
	presented [1024]uint64
	// scratch is used by the goroutine that releases views.
	scratch view.View
	// worldSum names the world, once it has come.
	worldSum [sha256.Size]byte
	// fetching is true until the stage of a client that began as a follower has come.
	fetching atomic.Bool
	connection
}

// connection is what a receiver forgets with each link.
type connection struct {
	via        *link
	welcomed   bool
	welcomedAt time.Time
	relays     []string
	mode       pb.Simulation
	// held is true if things are due as they come, and cued if rumbles come apart from their frames.
	held, cued bool
	delay      int64
	parts      []byte
	log        replica.Log
	// loadedAt is when the last snapshot came, and zero before the first.
	loadedAt  time.Time
	momentDue int64
}

func (r *receiver) begin(l *link) { r.connection = connection{via: l} }

// take handles one batch, which arrived at the given local time.
func (r *receiver) take(m *pb.ServerMessage, arrived int64) error {
	if m.GetWelcome() != nil {
		r.welcome(m.GetWelcome())
	}
	if !r.welcomed && m.GetWaiting() {
		r.note(func(s *Status) { s.Problem = "Waiting for the host to let you in." })
		r.waiting.raise()
		return nil
	}
	if !r.welcomed {
		return protocolError("a message", errors.New("it came before the welcome"))
	}
	if m.GetPong() != nil {
		r.pong(m.GetPong(), arrived)
	}
	if status := m.GetStatus(); status != nil {
		row := model.Named(status.GetModel())
		r.held, r.cued, r.delay = row.Holds != model.Client, row.Holds == model.Relay, int64(status.GetDelayUs())
		r.takeStatus(status)
		// Nobody else moves an owner's body, so a client with no world comes back for one.
		if row.Owned && r.mode == pb.Simulation_SIMULATION_NONE {
			return &Error{Reason: "model", Sentence: "the room's model needs every player to simulate", passing: true}
		}
	}
	for _, part := range m.GetParts() {
		if err := r.part(part); err != nil {
			return err
		}
	}
	now, timed := r.Now(), r.clock.settled()
	for _, cue := range m.GetCues() {
		r.cue(cue, now)
	}
	for _, frame := range m.GetFrames() {
		r.order(frame, now, timed)
	}
	for _, check := range m.GetChecks() {
		r.queue(work{check: check})
	}
	for _, data := range m.GetViews() {
		if err := r.moment(data); err != nil {
			return err
		}
	}
	for _, update := range m.GetUpdates() {
		r.update(update, now)
	}
	if !timed {
		return nil
	}
	for _, records := range m.GetPoses() {
		r.poses(records, now)
	}
	for _, voice := range m.GetVoices() {
		r.voice(voice, now)
	}
	return nil
}

func (r *receiver) welcome(w *pb.Welcome) {
	r.welcomed, r.welcomedAt, r.mode = true, time.Now(), w.GetSimulation()
	r.relays = append(w.GetRelays(), r.via.address)
	r.clock.restart()
	r.freshAt.Store(r.clock.local.Now())
	r.mu.Lock()
	defer r.mu.Unlock()
	if r.me.Swap(w.GetPlayer()) != w.GetPlayer() {
		r.outbox = replica.Outbox{}
	}
	r.outbox.Resume(w.GetSequence())
	r.link = r.via
	s, wasFollowing := &r.status, r.status.Following
	s.Connected, s.Problem, s.Site, s.Host, s.PlayerHosted = true, "", w.GetSite(), w.GetHost(), w.GetPlayerHosted()
	s.Following, s.Reconnections = r.mode == pb.Simulation_SIMULATION_FOLLOW, uint64(r.welcomes)
	s.HostLeft = false
	if r.welcomes++; r.welcomes > 1 {
		reason := "the connection came back"
		if r.mustFollow != "" && !wasFollowing {
			reason = r.mustFollow + ", so the relay now simulates for it"
		}
		r.via.reloading.Store(&reason)
	}
	r.ping(r.via)
}

func (r *receiver) pong(pong *pb.Pong, arrived int64) {
	wasSettled := r.clock.settled()
	r.clock.add(pong, arrived)
	if wasSettled {
		return
	}
	if !r.clock.settled() {
		r.ping(r.via)
	}
	r.simulation.wake.raise()
	r.releases.wake.raise()
	r.progress.raise()
}

func (r *receiver) part(p *pb.Part) error {
	if p.GetOffset() == 0 {
		r.parts = nil
	}
	total, end := int(p.GetTotal()), len(r.parts)+len(p.GetData())
	if int(p.GetOffset()) != len(r.parts) || total > maxPartsBytes || end > total {
		return protocolError("a world or snapshot", fmt.Errorf("bytes %d to %d of %d came after %d", p.GetOffset(), end, total, len(r.parts)))
	}
	if r.parts = append(r.parts, p.GetData()...); end < total {
		return nil
	}
	data := r.parts
	r.parts = nil
	switch p.GetKind() {
	case pb.PartKind_PART_KIND_WORLD:
		return r.takeWorld(data)
	case pb.PartKind_PART_KIND_SNAPSHOT:
		r.takeSnapshot(p, data)
	}
	return nil
}

// takeWorld keeps the world that it has if that is the same, since its stage is being drawn.
func (r *receiver) takeWorld(data []byte) error {
	sum, known := sha256.Sum256(data), r.worldSum != [sha256.Size]byte{}
	if known && sum != r.worldSum {
		return &Error{Reason: "world-changed", Sentence: "the room has been started again with another world; join it again"}
	}
	following := r.mode == pb.Simulation_SIMULATION_FOLLOW
	if r.World() == nil {
		world, err := scene.DecodeWorld(data)
		if err != nil && !following {
			r.follow("this version of Tandem cannot read the world")
			return nil
		}
		r.world.Store(world)
	}
	if r.worldSum = sum; following && !known {
		r.fetching.Store(true)
		c, address := r.Client, r.via.address
		c.workers.Go(func() { c.keepStage(address, &r.fetching) })
	}
	return nil
}

// keepStage gets the relay's stage, whose meshes are those that its views name, whatever its version.
func (c *Client) keepStage(address string, fetching *atomic.Bool) {
	for c.ctx.Err() == nil {
		in := c.invite
		c.mu.Lock()
		if in.Key = cmp.Or(c.newKey, in.Key); c.link != nil {
			address = c.link.address
		}
		c.mu.Unlock()
		stage, failure := Lobby{c.options.Machine}.fetchStage(c.ctx, in, address)
		if failure == nil {
			c.stage.Store(stage)
			fetching.Store(false)
			// The views so far could not be read, so they must begin again.
			c.reload("", false)
			return
		} else if !failure.passing {
			c.end(failure)
		}
		select {
		case <-time.After(lastBackoff):
		case <-c.ctx.Done():
		}
	}
}

func (r *receiver) takeSnapshot(p *pb.Part, data []byte) {
	reason := ""
	if asked := r.via.reloading.Swap(nil); asked != nil {
		reason = *asked
	} else if !r.loadedAt.IsZero() {
		reason = "the relay could not continue from this player's last frame"
	}
	r.log, r.loadedAt = replica.Log{}, time.Now()
	r.log.Reset(p.GetEpoch(), p.GetTick())
	r.mu.Lock()
	r.outbox.Resume(p.GetSequence())
	r.sendInputs(r.Now())
	r.mu.Unlock()
	r.queue(work{snapshot: &data})
	if reason == "" {
		return
	}
	for _, l := range r.listeners.all() {
		if l.Resync != nil {
			l.Resync(reason)
		}
	}
}
