package client

import (
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/session"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// Listener hears what happens in a room. Any of its functions may be nil. They
// are called on the client's goroutines, and must not block.
type Listener struct {
	// Event is called at the instant at which an event is due.
	Event func(view.Event)
	// Early is called as soon as a haptic is known, with the room time at which
	// it is due. Event is called for it as well.
	Early func(event view.Event, due int64)
	// Hash is called with this client's own hash of each 100th tick.
	Hash func(tick, hash uint64)
	// Resync is called when the client replaces its world with a snapshot.
	Resync func(reason string)
	// Voice is called as each packet of another player's voice arrives, and as the player's own is sent.
	Voice func(VoicePacket)
	// Pose is called at the instant at which a pose is due.
	Pose func(view.PlayerID, view.Rig)
	// Timings is called about once a second for each player, this one too, during a trial.
	Timings func(view.PlayerID, *pb.Timings)
	// Answer is called, for a host, with each answer to a question in the room's conditions, and again each second while that is asked.
	Answer func(view.PlayerID, *pb.Answer)
	// Act is called for each player's input, this one's too, at the instant at which it takes effect here.
	// The owned models tell only of rumbles, grabs, shots and what is ordered in every model.
	Act func(Act)
	// Frame is called with each frame that this client steps, and must not change it.
	// The snapshot that it continues from is given with the first, and after each
	// reload; otherwise that is nil.
	Frame func(frame *pb.Frame, snapshot []byte)
}

// Act is an input that has just taken effect.
type Act struct {
	Player   view.PlayerID
	Sequence uint64
	// Kind is "haptic" for a rumble, or the name of any other input's action.
	Kind string
	// Made and Received are how long ago it was made, by room time, and reached this client.
	Made, Received time.Duration
	// Late means that it missed its frame, or came after it was due.
	Late bool
}

// VoicePacket is one Opus packet.
type VoicePacket struct {
	Player   view.PlayerID
	Sequence uint32
	// Due is when the speaker's avatar is seen as it was at the packet's first sample.
	Due  time.Time
	Opus []byte
}

// Listen adds a listener. A call that has begun may end after stop returns.
func (c *Client) Listen(l Listener) (stop func()) {
	c.driver.listeners.change(func(all []*Listener) []*Listener { return append(all, &l) })
	return func() {
		c.driver.listeners.change(func(all []*Listener) []*Listener {
			return slices.DeleteFunc(all, func(other *Listener) bool { return other == &l })
		})
	}
}

// listeners replaces its list on each change, so that calls are made with no lock held.
type listeners struct {
	mu   sync.Mutex
	list []*Listener
}

func (l *listeners) change(edit func([]*Listener) []*Listener) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.list = edit(slices.Clone(l.list))
}

func (l *listeners) all() []*Listener {
	l.mu.Lock()
	defer l.mu.Unlock()
	return l.list
}

func (l *listeners) wantActs() bool {
	return slices.ContainsFunc(l.all(), func(to *Listener) bool { return to.Act != nil })
}

// tell passes a session's news on.
func (l *listeners) tell(news any) {
	for _, to := range l.all() {
		switch n := news.(type) {
		case view.Event:
			if to.Event != nil {
				to.Event(n)
			}
		case session.Early:
			if to.Early != nil {
				to.Early(n.Event, n.Due)
			}
		case session.Hash:
			if to.Hash != nil {
				to.Hash(n.Tick, n.Hash)
			}
		case session.Resync:
			if to.Resync != nil {
				to.Resync(n.Reason)
			}
		case session.Voice:
			if to.Voice != nil {
				to.Voice(VoicePacket{n.Player, n.Packet.GetSequence(), time.Now().Add(clock.Duration(n.Wait)), n.Packet.GetOpus()})
			}
		case session.Pose:
			if to.Pose != nil {
				to.Pose(n.Player, n.Rig)
			}
		case session.Answered:
			if to.Answer != nil {
				to.Answer(n.Player, proto.CloneOf(n.Answer))
			}
		case session.Act:
			if to.Act != nil {
				to.Act(Act{n.Player, n.Sequence, n.Kind, clock.Duration(n.Made), clock.Duration(n.Received), n.Late})
			}
		case session.Timings:
			if to.Timings != nil {
				to.Timings(n.Player, proto.CloneOf(n.Timings))
			}
		}
	}
}

// frameFeed gives listeners each frame as it is stepped, and a snapshot with the first that each gets.
type frameFeed struct {
	// told had the last frame, and next will have this one. Those that are new get the snapshot from before its first input.
	told, next []*Listener
	snapshot   []byte
}

func (f *frameFeed) before(job session.Job, state *scene.State, all []*Listener) {
	if job.Frame == nil || state == nil {
		f.told = nil
		return
	}
	isNew := func(l *Listener) bool { return l.Frame != nil && !slices.Contains(f.told, l) }
	if job.First() {
		if f.next, f.snapshot = all, nil; slices.ContainsFunc(all, isNew) {
			f.snapshot = state.Snapshot()
		}
	}
	if job.Prefix {
		return
	}
	for _, to := range f.next {
		if isNew(to) {
			to.Frame(job.Frame, slices.Clone(f.snapshot))
		} else if to.Frame != nil {
			to.Frame(job.Frame, nil)
		}
	}
	f.told = f.next
}
