package session

import (
	"cmp"
	"slices"
	"sort"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxHeld covers 256 players at 120 poses a second and a delay of half a second.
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
	// wantsActs may be nil.
	wantsActs func() bool
	// delay is the player's, as of the room's last status.
	delay int64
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
	if event.Kind == view.Felt {
		due = p.hapticDue(due, cmp.Or(event.Stamp, due-p.delay))
	}
	if haptic && p.link.settled() && p.overdue(due) <= stale {
		p.link.outlet.Tell(Early{event, due})
	}
	p.hold(due, func() {
		if (haptic || event.Kind == view.Sounded) && p.overdue(due) > stale {
			return
		}
		if handed != nil {
			handed()
		}
		p.link.outlet.Tell(event)
	})
}

// overdue leaves out the latency that the room's conditions add on purpose.
func (p *presenter) overdue(due int64) int64 { return p.link.time() - due - p.link.delays.Down }

// hapticDue holds a haptic for longer than its model does, if the room's conditions say so.
func (p *presenter) hapticDue(due, made int64) int64 {
	if set := p.link.delays.Haptic; set != wire.Unset {
		return max(due, min(made, p.link.time())+set)
	}
	return due
}

func madeAt(in *pb.OrderedInput) int64 { return cmp.Or(in.GetMadeUs(), in.GetStampUs()) }

// rumble does not wait for the simulation, so that a slow step cannot make it late.
func (p *presenter) rumble(in *pb.OrderedInput, tick uint64, due int64, late bool) {
	arrived := p.link.time()
	p.present(p.hapticDue(due, madeAt(in)), view.Event{
		Kind: view.Rumbled, Tick: tick, Stamp: in.GetStampUs(), Player: view.PlayerID(in.GetPlayer()),
		Side: view.Left, Amplitude: 1, Duration: rumbleLength,
	}, func() { p.took(in, arrived, late) })
}

// applied notes when an input of a frame takes effect.
func (p *presenter) applied(f timedFrame, in *pb.OrderedInput) {
	p.appliedAt(f.due(in.GetStampUs()), in, f.arrived, f.late(in))
}

// appliedAt notes that an input takes effect at due, if anything is measuring that.
func (p *presenter) appliedAt(due int64, in *pb.OrderedInput, arrived int64, late bool) {
	if in.GetSequence() != 0 && (p.probed || p.timings != nil || p.tellsActs()) {
		p.hold(due, func() { p.took(in, arrived, late) })
	}
}

func (p *presenter) tellsActs() bool { return p.wantsActs != nil && p.wantsActs() }

// took tells all that measure of an input that takes effect now.
func (p *presenter) took(in *pb.OrderedInput, arrived int64, late bool) {
	kind, now := "input", p.link.time()
	if in.GetInput().GetRumble() != nil {
		kind = "haptic"
	}
	p.markInput(machine.Applied, in, late)
	// Starting a trial and its recording is no part of it.
	if in.GetInput().GetHost() == nil && in.GetInput().GetRecording() == nil {
		p.handled(kind, in.GetPlayer(), madeAt(in), late)
	}
	if p.tellsActs() {
		p.link.outlet.Tell(Act{view.PlayerID(in.GetPlayer()), in.GetSequence(), machine.Kind(in.GetInput()), now - madeAt(in), now - arrived, late})
	}
}

// shown notes a new view, and the time for which it was made.
func (p *presenter) shown(due int64) {
	if p.overdue(due) < staleView {
		p.freshAt = p.link.now
	}
}

// handled counts an input, a pose or an update, at the moment that the app is handed it.
func (p *presenter) handled(kind string, sender uint32, stamp int64, late bool) {
	delay := max(p.link.time()-stamp, 0)
	p.tally(kind, sender, delay)
	if t := p.timings; t != nil && sender != p.link.me {
		t.Handled++
		t.TotalDelayUs += uint64(delay)
		if late {
			t.Late++
		}
	}
}

// tally counts one delay of a kind, with the player's own apart.
func (p *presenter) tally(kind string, sender uint32, delay int64) {
	if p.timings == nil {
		return
	} else if sender == p.link.me {
		kind = "own_" + kind
	}
	t := cmp.Or(p.timings.Kinds[kind], new(pb.Tally))
	p.timings.Kinds[kind], t.Count, t.TotalDelayUs = t, t.Count+1, t.TotalDelayUs+uint64(max(delay, 0))
}

// setTrial ends the last trial's timings, and begins the next's unless that is 0.
func (p *presenter) setTrial(trial uint32) {
	if trial == p.timings.GetTrial() {
		return
	}
	p.reportTimings()
	if p.timings = nil; trial != 0 {
		p.timings = &pb.Timings{Trial: trial, Kinds: map[string]*pb.Tally{}}
	}
}

func (p *presenter) reportTimings() {
	if p.timings == nil {
		return
	}
	timings := proto.CloneOf(p.timings)
	p.link.sendUpdate(&pb.Update{Timings: timings})
	p.link.outlet.Tell(Timings{view.PlayerID(p.link.me), timings})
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
