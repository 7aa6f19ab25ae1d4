package client

import (
	"slices"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// A player is told when their view has been more than staleView behind for staleFor, in µs.
const staleView, staleFor = 1_000_000, 3_000_000

// Status is how a client and its room are doing.
type Status struct {
	Connected bool
	// Problem is a sentence on why the connection is down or the room stands still.
	Problem              string
	Site, Arbiter, Model string
	// Conditions are what the host has set, or nil. They must not be changed.
	Conditions *pb.Conditions
	// Host is true if this player has the host's rights.
	Host bool
	// PlayerHosted is true if the relay runs in the host's app, and stops with it. HostLeft
	// is true from then until the host is back, when the client rejoins by itself.
	PlayerHosted, HostLeft bool
	// A Locked room refuses newcomers. In one with a WaitingRoom, they wait until the host lets them in.
	Locked, WaitingRoom bool
	// Observers hear the room without a seat. Waiting, which only a host is told, ask
	// to be let in. Neither slice may be changed.
	Observers, Waiting []Visitor
	// Banned counts, for a host, those who were kicked and may not come back.
	Banned int
	// Following is true if the arbiter simulates for this client.
	Following bool
	// Behind is true while this machine cannot step the world as fast as it runs.
	// If that lasts, the client becomes a follower.
	Behind bool

	// Delay is the room's now, and SetDelay the one that it was given: 0 for auto.
	Delay, SetDelay time.Duration
	Pinned          bool
	// NeededDelay is what this player's path needs. If it is more than Delay, they run late.
	NeededDelay time.Duration

	// Ping is the last round trip to the relay.
	Ping time.Duration
	// InputRoundTrip is from making the last input to seeing it in a frame.
	InputRoundTrip time.Duration
	// Processing is the time that a tick takes to step and view.
	Processing time.Duration
	// ClockError bounds the error in room time.
	ClockError time.Duration

	// Late counts the inputs and poses that missed their frame or came after they were due.
	Late uint64
	// Dropped counts the poses, voice and events that found a queue full.
	Dropped uint64
	// Divergences counts hashes that differed from the arbiter's.
	Divergences   uint64
	Reconnections uint64

	// Players ascend by ID.
	Players []PlayerStatus
}

// PlayerStatus is how one player's doings reach this client.
type PlayerStatus struct {
	ID view.PlayerID
	// Receive is from their stamp to arrival here, and Handle to being handed to the app.
	Receive, Handle time.Duration
	// Muted is the host's doing, and covers voice and chat.
	Muted bool
}

// Status returns the client's status now.
func (c *Client) Status() Status {
	c.mu.Lock()
	status, muted := c.status, c.muted
	c.mu.Unlock()
	status.Behind = status.Behind && !status.Following
	switch {
	case status.Problem != "" || status.Behind || c.options.Simulation == pb.Simulation_SIMULATION_NONE:
	case c.clock.local.Now()-c.freshAt.Load() > staleFor:
		status.Problem = "The relay cannot simulate this world as fast as it runs, so you see it late."
	case status.Following && model.Named(status.Model).Owned && !c.followed.isArena():
		status.Problem = "In this room's model each player simulates, which this one cannot, so the others seem to stand still."
	}
	status.Ping, status.ClockError = c.clock.quality()
	players, following := c.followed.roster()
	if !following {
		players = c.views.players()
	}
	status.Players = c.tracks.delays(players)
	for i := range status.Players {
		status.Players[i].Muted = slices.Contains(muted, uint32(status.Players[i].ID))
	}
	return status
}

// shown notes a new view, made for a room time.
func (c *Client) shown(due int64) {
	if c.Now()-due < staleView {
		c.freshAt.Store(c.clock.local.Now())
	}
}

func (c *Client) note(change func(*Status)) {
	c.mu.Lock()
	defer c.mu.Unlock()
	change(&c.status)
}

func (c *Client) takeStatus(room *pb.RoomStatus) {
	c.mu.Lock()
	defer c.mu.Unlock()
	s := &c.status
	if s.Problem != "" {
		c.freshAt.Store(c.clock.local.Now())
	}
	s.Model, s.Arbiter, s.Pinned, s.Problem = room.GetModel(), room.GetArbiter(), room.GetPinned(), room.GetStalled()
	s.Delay = clock.Duration(int64(room.GetDelayUs()))
	s.SetDelay = clock.Duration(int64(room.GetSetDelayUs()))
	s.NeededDelay = clock.Duration(int64(room.GetNeededDelayUs()))
	c.muted, c.hasStatus = room.GetMuted(), true
	c.takeAccess(room)
	c.takeConditions(room.GetConditions())
	c.progress.raise()
}

// report gathers what the next Report will say.
type report struct {
	oldest       int64
	frames, late uint32
}

func (r *report) add(age, delay int64) {
	r.oldest = max(r.oldest, age)
	r.frames++
	if age > delay {
		r.late++
	}
}

func (r *report) take() *pb.Report {
	message := &pb.Report{FrameAgeUs: uint32(min(r.oldest, longestHold)), Frames: r.frames, LateFrames: r.late}
	*r = report{}
	return message
}
