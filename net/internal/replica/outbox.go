// Package replica is a client's end of the order lane, with no I/O and no clock:
// an Outbox gets each input into the room's order exactly once, and a Log hands
// on the room's frames in order. Times are microseconds of room time.
package replica

import (
	"errors"
	"slices"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// MaxWaiting is how many inputs may wait to be seen in a frame.
	MaxWaiting = 2048
	// MaxBatch is the most inputs that go in one message.
	MaxBatch = 64
	// inFlight is the most that are sent ahead of the last one seen.
	inFlight = 4 * MaxBatch
	// inFlightBytes bounds those too, so that a batch fits a message, and sending all again is no flood.
	inFlightBytes = 24 << 10
	// keep is how many inputs are kept after they were seen. It must cover the most that
	// a room can lose, which is 5 s when every relay is killed. Stamps are no guide: room time can jump.
	keep = 2048
	// resendAfter is how long without progress before all that is unseen goes again.
	resendAfter = 400_000
	// StaleRumble is the age past which nobody should feel a rumble.
	StaleRumble = 1_000_000
)

// ErrFull means that the room has taken no input for a long time.
var ErrFull = errors.New("too many inputs are waiting for the room")

// Outbox holds a player's recent inputs. The zero value is ready.
type Outbox struct {
	// inputs have consecutive sequences, ending at last.
	inputs           []*pb.OrderedInput
	last, seen, sent uint64
	// progress is when the first unseen input last went out, or one was seen.
	progress int64
	// If limited, inputs after limit are held back.
	limited bool
	limit   uint64
}

// Add queues an input, and returns its sequence.
func (o *Outbox) Add(input *pb.Input, stamp int64) (uint64, error) {
	if o.Waiting() >= MaxWaiting {
		return 0, ErrFull
	}
	o.add(input, stamp)
	return o.last, nil
}

func (o *Outbox) add(input *pb.Input, stamp int64) {
	o.last++
	o.inputs = append(o.inputs, &pb.OrderedInput{Sequence: o.last, StampUs: stamp, Input: input})
}

// Waiting counts the inputs not yet seen in a frame.
func (o *Outbox) Waiting() int { return int(o.last - o.seen) }

// Last is the sequence of the latest input.
func (o *Outbox) Last() uint64 { return o.last }

// before is the sequence before the oldest that is kept.
func (o *Outbox) before() uint64 { return o.last - uint64(len(o.inputs)) }

// Due returns the inputs to send now. Call it after Add and Seen, and a few times a second.
func (o *Outbox) Due(now int64) []*pb.OrderedInput {
	if now-o.progress >= resendAfter || now < o.progress-resendAfter {
		o.sent = o.seen
	}
	end := min(o.last, o.sent+MaxBatch, o.seen+inFlight)
	if o.limited {
		end = min(end, o.limit)
	}
	for sequence, size := o.seen, 0; sequence < end && o.sent < end; sequence++ {
		if size += proto.Size(o.inputs[sequence-o.before()]); size > inFlightBytes && sequence > o.seen {
			end = sequence
		}
	}
	if o.sent >= end {
		return nil
	}
	if o.sent == o.seen {
		o.progress = now
	}
	batch := o.inputs[o.sent-o.before() : end-o.before()]
	for i, in := range batch {
		if in.GetInput().GetRumble() != nil && now-in.GetStampUs() > StaleRumble {
			batch[i] = &pb.OrderedInput{Sequence: in.GetSequence(), StampUs: in.GetStampUs(), Input: &pb.Input{}}
		}
	}
	o.sent = end
	return slices.Clone(batch)
}

// Seen notes that a frame held the input of this sequence, and so all before it.
// If that is news, it returns the stamp that the input was made with.
func (o *Outbox) Seen(sequence uint64, now int64) (stamp int64, news bool) {
	if sequence <= o.seen || sequence > o.last {
		return 0, false
	}
	o.seen, o.sent, o.progress = sequence, max(o.sent, sequence), now
	at := int(sequence - o.before() - 1)
	stamp = o.inputs[at].GetStampUs()
	o.inputs = o.inputs[max(0, at-keep):]
	return stamp, true
}

// Resume takes the room's word, with a snapshot, that it has ordered all up to
// sequence. The rest goes again.
func (o *Outbox) Resume(sequence uint64) {
	switch {
	case sequence > o.last:
		o.inputs, o.last = nil, sequence
	case sequence < o.before():
		// The room lost more than was kept. What it never saw takes the next numbers.
		unseen := o.inputs[o.seen-o.before():]
		o.inputs, o.last = nil, sequence
		for _, in := range unseen {
			o.add(in.GetInput(), in.GetStampUs())
		}
	}
	o.seen, o.sent = sequence, sequence
}

// HoldBack lets all that has been added go, and keeps later inputs until it is
// called again. It returns the last sequence that may go.
func (o *Outbox) HoldBack() uint64 {
	o.limited, o.limit = true, o.last
	return o.limit
}

// Free undoes HoldBack.
func (o *Outbox) Free() { o.limited = false }

// Resend makes all that is unseen due at once, as a new arbiter needs.
func (o *Outbox) Resend() { o.sent = o.seen }
