package session

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxHeld covers 256 players at 120 poses a second and the longest delay, twice over.
	maxHeld = 16384
	// stale is how long after it was due a haptic or a sound is still played.
	stale        = 500_000
	rumbleLength = 120 * time.Millisecond
	// A player is told when their view has been more than staleView behind for staleFor.
	staleView, staleFor = 1_000_000, 3_000_000
)

// presenter holds things until they are due, and measures how they came. Its times are room time.
type presenter struct {
	link   *link
	probed bool
	// held is a priority queue. Things come nearly in order, so a sorted list beats a heap, and keeps ties in order.
	held []held
	// timings is nil outside a trial.
	timings *pb.Timings
	// freshAt is the driver's time at which the view was last up to date, or had a known reason not to be.
	freshAt int64
}

type held struct {
	due int64
	run func()
}

// hold has a function run when it is due, unless the queue is full.
func (p *presenter) hold(due int64, run func()) {
	if len(p.held) >= maxHeld {
		p.link.counts.Dropped++
		return
	}
	p.held = slices.Insert(p.held, sort.Search(len(p.held), func(i int) bool { return p.held[i].due > due }), held{due, run})
}

func (p *presenter) next() int64 {
	if len(p.held) == 0 {
		return Never
	}
	return p.link.when(p.held[0].due)
}

func (p *presenter) release() {
	for p.next() <= p.link.now {
		run := p.held[0].run
		p.held[0], p.held = held{}, p.held[1:]
		run()
	}
}

// present tells of an event when it is due, just after calling handed if that is not nil.
func (p *presenter) present(due int64, event view.Event, handed func()) {
	haptic := event.Kind == view.Rumbled || event.Kind == view.Felt
	if haptic && p.link.settled() && p.link.time()-due <= stale {
		p.link.outlet.Tell(Early{event, due})
	}
	p.hold(due, func() {
		if (haptic || event.Kind == view.Sounded) && p.link.time()-due > stale {
			return
		}
		if handed != nil {
			handed()
		}
		p.link.outlet.Tell(event)
	})
}

// rumble does not wait for the simulation, so that a slow step cannot make it late.
func (p *presenter) rumble(in *pb.OrderedInput, tick uint64, due int64, late bool) {
	p.present(due, view.Event{
		Kind: view.Rumbled, Tick: tick, Stamp: in.GetStampUs(), Player: view.PlayerID(in.GetPlayer()),
		Side: view.Left, Amplitude: 1, Duration: rumbleLength,
	}, func() { p.markInput(machine.Applied, in, late) })
}

// applied notes when an input takes effect, if anything is measuring that.
func (p *presenter) applied(f timedFrame, in *pb.OrderedInput) {
	if in.GetSequence() != 0 && (p.probed || p.timings != nil) {
		p.hold(f.due(in.GetStampUs()), func() {
			p.markInput(machine.Applied, in, f.late(in))
			p.handled(in.GetPlayer(), cmp.Or(in.GetMadeUs(), in.GetStampUs()), f.late(in))
		})
	}
}

// shown notes a new view, and the time for which it was made.
func (p *presenter) shown(due int64) {
	if p.link.time()-due < staleView {
		p.freshAt = p.link.now
	}
}

// handled counts another player's input or pose, at the moment that the app is handed it.
func (p *presenter) handled(sender uint32, stamp int64, late bool) {
	if t := p.timings; t != nil && sender != p.link.me {
		t.Handled++
		t.TotalDelayUs += uint64(max(p.link.time()-stamp, 0))
		if late {
			t.Late++
		}
	}
}

// setTrial ends the last trial's timings, and begins the next's unless that is 0.
func (p *presenter) setTrial(trial uint32) {
	if trial == p.timings.GetTrial() {
		return
	}
	p.reportTimings(false)
	if p.timings = nil; trial != 0 {
		p.timings = &pb.Timings{Trial: trial}
	}
}

func (p *presenter) reportTimings(toSelf bool) {
	if p.timings == nil {
		return
	}
	timings := proto.CloneOf(p.timings)
	if p.link.sendUpdate(&pb.Update{Timings: timings}); toSelf {
		p.link.outlet.Tell(Timings{view.PlayerID(p.link.me), timings})
	}
}

func (p *presenter) markInput(stage machine.Stage, in *pb.OrderedInput, late bool) {
	if p.probed && in.GetSequence() != 0 {
		p.link.outlet.Tell(machine.Mark{Stage: stage, Kind: machine.Kind(in.GetInput()), Sender: in.GetPlayer(), Sequence: in.GetSequence(), Late: late})
	}
}

func (p *presenter) markPose(stage machine.Stage, player view.PlayerID, sequence uint8, late bool) {
	if p.probed {
		p.link.outlet.Tell(machine.Mark{Stage: stage, Kind: "pose", Sender: uint32(player), Sequence: uint64(sequence), Late: late})
	}
}
