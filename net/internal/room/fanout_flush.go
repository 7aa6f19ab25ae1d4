package room

import (
	"slices"

	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// flushWithin is how long a write waits for a frame to share it.
	flushWithin = order.Tick + 2_000
	// Writes are most of a relay's work. With more clients than this in all its
	// rooms, it writes two frames at a time in those whose delay has room for that.
	crowd = 200
	// pairingMargin is kept in hand, beyond the tick that the first of a pair waits.
	pairingMargin = 5_000
)

func (f *fanout) next() int64 {
	return min(f.flushAt, f.linksAt, f.streams.publishAt, f.log.ownTime(f.nextRelease()))
}

func (f *fanout) advance() {
	if f.now >= f.streams.publishAt {
		f.streams.publish()
	}
	if f.now >= f.flushAt || f.log.time() >= f.nextRelease() {
		f.flush()
	}
	if f.now >= f.linksAt {
		f.advanceLinks()
	}
}

// choosePairing asks whether the slowest client would still be on time if its frames waited a tick. It uses each
// client's shortest measured path, because reported latencies include the load and the wait that pairing itself changes.
func (f *fanout) choosePairing() {
	f.pairing = f.Counts.Guests.Load() > crowd && f.log.synced() && !f.log.restamps()
	if !f.pairing {
		return
	}
	var longest int64
	for _, g := range f.guests {
		longest = max(longest, g.uplink.Path)
	}
	f.pairing = order.Needed(longest+f.log.pathToArbiter()+order.Tick+pairingMargin) <= int64(f.log.last.GetDelayUs())
}

// flushSoon lets a write wait to go with the next frame. In a model with no delay that wait would be seen, so it is cut short.
func (f *fanout) flushSoon() {
	wait := int64(flushWithin)
	switch {
	case f.log.onArrival():
		wait = min(wait, int64(len(f.guests)/fewGuests)*publishWithin/2)
	case f.pairing:
		wait += order.Tick
	}
	f.flushAt = min(f.flushAt, f.now+wait)
}

// flushFrames follows the arrival of frames.
func (f *fanout) flushFrames() {
	if f.pairing && f.log.last.GetTick() == f.released+1 {
		f.flushAt = min(f.flushAt, f.now+flushWithin)
		return
	}
	f.flush()
}

// flush makes the one write that each client gets in a tick.
func (f *fanout) flush() {
	f.flushAt, f.linksAt = Never, Never
	f.release()
	f.streams.hub.Flush(f.log.time())
	check := f.dueCheck()
	for _, g := range f.guests {
		if g.welcomed {
			if f.sendFrames(g); check != nil && g.next != 0 {
				g.down.order(check)
			}
			g.down.flush()
		}
	}
}

// takesPrefixes is false for a follower, whose views are made from whole frames, and at a relay that has no writes to spare.
func (g *Guest) takesPrefixes(counts *tally.Counts) bool {
	return g.hello.GetTakesPrefixes() && g.simulation != pb.Simulation_SIMULATION_FOLLOW && counts.Guests.Load() <= crowd
}

func (f *fanout) sendPrefix(prefix *pb.Frame) {
	f.log.markRelayed(prefix)
	encoded := wire.Encode(&pb.ServerMessage{Prefixes: []*pb.Frame{prefix}})
	for _, g := range f.guests {
		if g.next == prefix.GetTick() && g.hello.GetTakesPrefixes() {
			g.down.timely(encoded, f.spare(g, firstDue(prefix)))
			g.down.flush()
		}
	}
}

// cue is a rumble that is sent at its own due time, ahead of its frame.
type cue struct {
	due     int64
	encoded []byte
}

func (f *fanout) holdCues(frame *pb.Frame) {
	if !f.log.held() || len(f.guests) == 0 {
		return
	}
	for _, in := range frame.GetInputs() {
		if in.GetInput().GetRumble() != nil {
			f.cues = append(f.cues, cue{in.GetStampUs() + int64(frame.GetDelayUs()), wire.Encode(&pb.ServerMessage{Cues: []*pb.OrderedInput{in}})})
		}
	}
}

// heldUntil is when the last of a frame's inputs is due.
func heldUntil(frame *pb.Frame) int64 {
	stamp := frame.GetStartUs()
	if inputs := frame.GetInputs(); len(inputs) > 0 {
		stamp = inputs[len(inputs)-1].GetStampUs()
	}
	return stamp + int64(frame.GetDelayUs())
}

// nextRelease returns the room time at which something that is held falls due.
func (f *fanout) nextRelease() int64 {
	next := f.streams.hub.Due()
	if len(f.cues) > 0 {
		next = min(next, f.cues[0].due)
	}
	if rec := f.log.at(f.released + 1); rec != nil && f.log.held() {
		next = min(next, heldUntil(rec.entry.GetFrame()))
	}
	return next
}

// release lets go of the cues and frames that are due.
func (f *fanout) release() {
	for len(f.cues) > 0 && f.cues[0].due <= f.log.time() {
		for _, g := range f.guests {
			if g.next != 0 {
				g.down.timely(f.cues[0].encoded, 0)
			}
		}
		f.cues = slices.Delete(f.cues, 0, 1)
	}
	if len(f.guests) == 0 || !f.log.timeKnown() {
		f.released = f.log.last.GetTick()
	}
	for ; f.released < f.log.last.GetTick(); f.released++ {
		if rec := f.log.at(f.released + 1); rec != nil && f.log.held() && heldUntil(rec.entry.GetFrame()) > f.log.time() {
			break
		}
	}
}
