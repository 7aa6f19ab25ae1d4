package client

import (
	"cmp"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	rumbleLength = 120 * time.Millisecond
	// catchingUp is how long after a snapshot old frames may still be coming.
	catchingUp = 500 * time.Millisecond
)

// order takes a frame from the order lane. Room time is known only if timed.
func (r *receiver) order(frame *pb.Frame, now int64, timed bool) {
	if r.loadedAt.IsZero() {
		return
	}
	epoch, _ := r.log.Last()
	continues := r.log.Add(frame)
	for continues {
		if frame, continues = r.log.Next(); frame == nil {
			break
		}
		r.frame(frame, now, timed, frame.GetEpoch() != epoch)
		epoch = frame.GetEpoch()
	}
	if !continues {
		r.reload("the room went on from an earlier frame than this player's last", false)
	} else if from, missing := r.log.Missing(now); missing {
		r.via.send(&pb.ClientMessage{Body: &pb.ClientMessage_Fetch{Fetch: &pb.Fetch{FromTick: from}}})
	}
}

// frame handles the next frame in order.
func (r *receiver) frame(f *pb.Frame, now int64, timed, newArbiter bool) {
	// Frames come twice after a reload, and their events must not.
	last := &r.presented[f.GetTick()%uint64(len(r.presented))]
	fresh := *last != fingerprint(f)
	*last = fingerprint(f)
	step := timedFrame{Frame: f, fresh: fresh, held: r.held, arrived: now}
	r.delay = int64(f.GetDelayUs())
	r.account(step, timed && fresh, newArbiter)
	simulating := r.mode == pb.Simulation_SIMULATION_UNSPECIFIED
	for _, in := range f.GetInputs() {
		if in.GetInput().GetLeave() != nil {
			r.tracks.forget(view.PlayerID(in.GetPlayer()))
		}
		isRumble := in.GetInput().GetRumble() != nil
		if !fresh || isRumble && r.cued {
			continue
		}
		r.markInput(machine.Received, in, step.late(in))
		if isRumble {
			r.rumble(in, f.GetTick(), step.due(in.GetStampUs()), step.late(in))
		} else if !simulating {
			r.applied(step, in)
		}
	}
	r.queue(work{frame: step})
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

// account notes the player's own inputs as seen, and counts what is late.
func (r *receiver) account(f timedFrame, live, newArbiter bool) {
	live = live && time.Since(r.loadedAt) > catchingUp
	r.mu.Lock()
	defer r.mu.Unlock()
	r.status.Delay = clock.Duration(r.delay)
	if live && !f.held {
		r.report.add(f.arrived-f.GetStartUs(), r.delay)
	}
	for _, in := range f.GetInputs() {
		if live && f.late(in) {
			r.status.Late++
		}
		if in.GetPlayer() != r.me.Load() {
			continue
		}
		if made, news := r.outbox.Seen(in.GetSequence(), f.arrived); news && live {
			r.status.InputRoundTrip = clock.Duration(f.arrived - made)
		}
	}
	if r.lab.turns != nil {
		r.lab.turns.Frame(f.Frame, r.me.Load(), f.arrived)
	}
	if newArbiter {
		r.outbox.Resend()
	}
	r.sendInputs(f.arrived)
}

// cue presents a rumble that the relay has held.
func (r *receiver) cue(in *pb.OrderedInput, now int64) {
	r.markInput(machine.Received, in, in.GetLate())
	_, tick := r.log.Last()
	r.rumble(in, tick+1, min(now, in.GetStampUs()+r.delay+longestHold/2), in.GetLate())
}

// rumble does not wait for the simulation, so that a slow step cannot make it late.
func (c *Client) rumble(in *pb.OrderedInput, tick uint64, due int64, late bool) {
	c.present(due, view.Event{
		Kind: view.Rumbled, Tick: tick, Stamp: in.GetStampUs(), Player: view.PlayerID(in.GetPlayer()),
		Side: view.Left, Amplitude: 1, Duration: rumbleLength,
	}, func() { c.markInput(machine.Applied, in, late) })
}

// applied notes when an input takes effect.
func (c *Client) applied(f timedFrame, in *pb.OrderedInput) {
	if in.GetSequence() != 0 {
		c.hold(f.due(in.GetStampUs()), func() {
			c.markInput(machine.Applied, in, f.late(in))
			c.handled(view.PlayerID(in.GetPlayer()), cmp.Or(in.GetMadeUs(), in.GetStampUs()), f.late(in))
		})
	}
}

// timedFrame is a frame and how it came.
type timedFrame struct {
	*pb.Frame
	fresh, held bool
	arrived     int64
}

// due returns when something stamped in the frame is to be presented.
func (f timedFrame) due(stamp int64) int64 {
	due := stamp + int64(f.GetDelayUs())
	if f.held {
		// One that is very late keeps its age, so that it can be known for stale.
		return min(f.arrived, due+longestHold/2)
	}
	return due
}

func (f timedFrame) late(in *pb.OrderedInput) bool {
	return in.GetLate() || !f.held && f.arrived > f.due(in.GetStampUs())
}
