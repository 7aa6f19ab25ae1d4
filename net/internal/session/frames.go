package session

import (
	"github.com/tandem-vr/tandem/net/internal/replica"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// catchingUp is how long after a snapshot old frames may still be coming.
const catchingUp = 500_000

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
	// gathered is what the next Report will say, or nil.
	gathered *pb.Report
}

// load continues from a snapshot.
func (f *frames) load(epoch, tick uint64) {
	f.loaded, f.loadedAt = true, f.link.now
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
		step(f.take(frame, frame.GetEpoch() != epoch))
		epoch = frame.GetEpoch()
	}
	if !continues {
		f.link.reload("the room went on from an earlier frame than this player's last", false)
	} else if from, missing := f.log.Missing(f.link.time()); missing {
		f.link.send(&pb.ClientMessage{Body: &pb.ClientMessage_Fetch{Fetch: &pb.Fetch{FromTick: from}}})
	}
}

func (f *frames) take(frame *pb.Frame, newArbiter bool) timedFrame {
	// Frames come twice after a reload, and their events must not.
	last, sum := &f.presented[frame.GetTick()%uint64(len(f.presented))], fingerprint(frame)
	timed := timedFrame{Frame: frame, fresh: *last != sum, held: f.holder != model.Client, arrived: f.link.time()}
	*last, f.delay = sum, int64(frame.GetDelayUs())
	live := timed.fresh && f.link.settled() && f.link.now-f.loadedAt > catchingUp
	if live && !timed.held {
		f.gather(timed.arrived - frame.GetStartUs())
	}
	f.outbound.seen(timed, live, newArbiter)
	for _, in := range frame.GetInputs() {
		if live && timed.late(in) {
			f.link.counts.Late++
		}
		isRumble := in.GetInput().GetRumble() != nil
		if !timed.fresh || isRumble && f.holder == model.Relay {
			continue
		}
		if f.presenter.markInput(machine.Received, in, timed.late(in)); isRumble {
			f.presenter.rumble(in, frame.GetTick(), timed.due(in.GetStampUs()), timed.late(in))
		}
	}
	return timed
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

// timedFrame is a frame and how it came. Its times are room time.
type timedFrame struct {
	*pb.Frame
	// fresh is false for one that has come before. held is true if things are due as they come.
	fresh, held bool
	arrived     int64
}

// due returns when something stamped in the frame is to be presented.
func (f timedFrame) due(stamp int64) int64 {
	due := stamp + int64(f.GetDelayUs())
	if f.held {
		// A very late frame is due in the past, so that the presenter drops its haptics and sounds as stale.
		return min(f.arrived, due+longestHold/2)
	}
	return due
}

func (f timedFrame) late(in *pb.OrderedInput) bool {
	return in.GetLate() || !f.held && f.arrived > f.due(in.GetStampUs())
}
