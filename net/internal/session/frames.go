package session

import (
	"cmp"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/replica"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"google.golang.org/protobuf/proto"
)

// catchingUp is how long after a snapshot old frames may still be coming.
const catchingUp = 500_000

// resentWithin is how many ticks a new arbiter takes, at most, to be sent the inputs that the last one had not sealed.
const resentWithin = 100

// frames puts the order lane in order, presents its rumbles, and measures how it comes.
type frames struct {
	link      *link
	presenter *presenter
	outbound  *outbound

	// holder is who keeps things until they are due, and delay the latest that the relay has named.
	holder model.Party
	delay  int64
	log    replica.Log
	// loaded is true once this connection has brought a snapshot, and loadedAt is when.
	loaded   bool
	loadedAt int64
	// presented holds a fingerprint of each recent frame, by tick.
	presented [1024]uint64
	// prefix is what has been handed on of the next frame. undone is the last that a snapshot replaced.
	prefix, undone *pb.Frame
	// gathered is what the next Report will say, or nil.
	gathered *pb.Report
}

// load continues from a snapshot.
func (f *frames) load(epoch, tick uint64) {
	f.loaded, f.loadedAt, f.prefix, f.undone = true, f.link.now, nil, cmp.Or(f.prefix, f.undone)
	f.log.Reset(epoch, tick)
}

// add takes a frame, and calls step with each that is now next in order.
func (f *frames) add(frame *pb.Frame, step func(timedFrame)) {
	if !f.loaded {
		return
	}
	epoch, _ := f.log.Last()
	continues := f.log.Add(frame)
	for continues {
		if frame, continues = f.log.Next(); frame == nil {
			break
		}
		if continues = begins(frame, f.prefix); !continues {
			// The arbiter was lost in mid-frame, and its successor never had the prefix. Only a snapshot can follow.
			f.loaded = false
			break
		}
		step(f.take(frame, frame.GetEpoch() != epoch))
		epoch = frame.GetEpoch()
	}
	if !continues {
		f.link.reload("the room went on from an earlier frame than this player's last", false)
	} else if from, missing := f.log.Missing(f.link.time()); missing {
		f.link.send(&pb.ClientMessage{Body: &pb.ClientMessage_Fetch{Fetch: &pb.Fetch{FromTick: from}}})
	}
}

// addPrefix takes the first inputs of the next frame, and calls step with them if some are new.
func (f *frames) addPrefix(prefix *pb.Frame, step func(timedFrame)) {
	epoch, tick := f.log.Last()
	if !f.loaded || !order.Follows(&pb.Frame{Epoch: epoch, Tick: tick}, prefix) || !begins(prefix, f.prefix) || len(prefix.GetInputs()) == len(f.prefix.GetInputs()) {
		return
	}
	timed := f.timed(prefix)
	timed.isPrefix, f.prefix = true, prefix
	f.present(timed)
	step(timed)
}

// begins says whether a frame's first inputs are those of a prefix, which may be nil.
func begins(frame, prefix *pb.Frame) bool {
	first := frame.GetInputs()[:min(len(frame.GetInputs()), len(prefix.GetInputs()))]
	return slices.EqualFunc(first, prefix.GetInputs(), func(a, b *pb.OrderedInput) bool { return proto.Equal(a, b) })
}

// own returns the player's delay, which the conditions can make longer than the room's.
func (f *frames) own(room uint32) int64 {
	if f.holder != model.Client {
		return int64(room)
	}
	return max(int64(room), f.link.delays.Delay)
}

func (f *frames) timed(frame *pb.Frame) timedFrame {
	timed := timedFrame{Frame: frame, delay: f.own(frame.GetDelayUs()), applied: len(f.prefix.GetInputs()), fresh: true, held: f.holder != model.Client, arrived: f.link.time()}
	if frame.GetTick()-f.undone.GetTick() <= resentWithin {
		timed.presented = f.undone.GetInputs()
	}
	return timed
}

func (f *frames) take(frame *pb.Frame, newArbiter bool) timedFrame {
	// Frames come twice after a reload, and their events must not.
	last, sum, timed := &f.presented[frame.GetTick()%uint64(len(f.presented))], fingerprint(frame), f.timed(frame)
	timed.fresh, *last, f.delay, f.prefix = *last != sum, sum, timed.delay, nil
	if f.isLive(timed) && !timed.held {
		f.gather(order.Age(frame, timed.arrived))
	}
	f.outbound.seen(timed, f.isLive(timed), newArbiter)
	f.present(timed)
	return timed
}

func (f *frames) isLive(timed timedFrame) bool {
	return timed.fresh && f.link.settled() && f.link.now-f.loadedAt > catchingUp
}

func (f *frames) present(timed timedFrame) {
	for _, in := range timed.GetInputs()[timed.applied:] {
		if f.isLive(timed) && timed.late(in) {
			f.link.counts.Late++
		}
		isRumble := in.GetInput().GetRumble() != nil
		if !timed.isNew(in) || isRumble && f.holder == model.Relay {
			continue
		}
		if f.presenter.markInput(machine.Received, in, timed.late(in)); isRumble {
			f.presenter.rumble(in, timed.GetTick(), timed.due(in.GetStampUs()), timed.late(in))
		}
	}
}

// fingerprint tells apart two frames of one tick, as after a rewind or in a room that was started afresh.
func fingerprint(f *pb.Frame) uint64 {
	const prime = 1099511628211
	sum := (f.GetEpoch()*prime+f.GetTick())*prime + uint64(f.GetStartUs())
	for _, in := range f.GetInputs() {
		sum = sum*prime + uint64(in.GetStampUs())
	}
	return sum
}

// cue presents a rumble that the relay has held.
func (f *frames) cue(in *pb.OrderedInput) {
	f.presenter.markInput(machine.Received, in, in.GetLate())
	_, tick := f.log.Last()
	f.presenter.rumble(in, tick+1, min(f.link.time(), in.GetStampUs()+f.delay+longestHold/2), in.GetLate())
}

func (f *frames) gather(age int64) {
	if f.gathered == nil {
		f.gathered = new(pb.Report)
	}
	f.gathered.FrameAgeUs = max(f.gathered.GetFrameAgeUs(), uint32(min(max(age, 0), longestHold)))
	if f.gathered.Frames++; age > f.delay {
		f.gathered.LateFrames++
	}
}

func (f *frames) report() {
	if f.gathered != nil && f.link.send(&pb.ClientMessage{Body: &pb.ClientMessage_Report{Report: f.gathered}}) {
		f.gathered = nil
	}
}

// timedFrame is a frame, or a prefix of one, and how it came. Its times are room time.
type timedFrame struct {
	*pb.Frame
	// fresh is false for one that has come before. held is true if things are due as they come.
	fresh, held    bool
	arrived, delay int64
	// applied counts its first inputs that earlier prefixes brought. presented are those of a prefix that a reload undid.
	applied   int
	presented []*pb.OrderedInput
	isPrefix  bool
}

// isNew is false for an input that has been presented: in a frame that came twice, or in a prefix before a reload.
func (f timedFrame) isNew(in *pb.OrderedInput) bool {
	return f.fresh && !slices.ContainsFunc(f.presented, func(was *pb.OrderedInput) bool {
		return was.GetPlayer() == in.GetPlayer() && was.GetSequence() == in.GetSequence()
	})
}

// isRepeat says whether an event is that of an input that was presented in a prefix before a reload.
func (f timedFrame) isRepeat(event view.Event) bool {
	return len(f.presented) > 0 && slices.ContainsFunc(f.GetInputs(), func(in *pb.OrderedInput) bool {
		return in.GetStampUs() == event.Stamp && view.PlayerID(in.GetPlayer()) == event.Player && !f.isNew(in)
	})
}

// shownAt returns when the motion of the frame's tick begins to be shown.
func (f timedFrame) shownAt() int64 { return f.due(f.GetStartUs()) + int64(f.GetLagUs()) }

// due returns when something stamped in the frame is to be presented.
func (f timedFrame) due(stamp int64) int64 {
	due := stamp + f.delay
	if f.held {
		// A very late frame is due in the past, so that the presenter drops its haptics and sounds as stale.
		return min(f.arrived, due+longestHold/2)
	}
	return due
}

func (f timedFrame) late(in *pb.OrderedInput) bool {
	return in.GetLate() || !f.held && f.arrived > f.due(in.GetStampUs())
}
