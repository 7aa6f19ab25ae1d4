package session

import (
	"github.com/tandem-vr/tandem/net/internal/replica"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// outbound gets the player's inputs into the room's order.
type outbound struct {
	link   *link
	outbox replica.Outbox
	// turns is nil unless moves are acknowledged. turnAt is the room time at which it is next looked at, or 0.
	turns  *replica.Turns
	turnAt int64
	// roundTrip is from making the last input to seeing it in a frame.
	roundTrip int64
}

// flush sends what is due. What finds the queue full is sent again later.
func (o *outbound) flush() {
	if o.turnAt = 0; !o.link.online() {
		return
	}
	now := o.link.time()
	if o.turns != nil {
		tick, next := o.turns.Advance(&o.outbox, now)
		if tick != 0 {
			o.link.sendUpdate(&pb.Update{AcknowledgedTick: tick})
		}
		// Further off than this, the next frame will ask again.
		if next-now < longestHold/2 {
			o.turnAt = next
		}
	}
	if due := o.outbox.Due(now); len(due) > 0 {
		o.link.send(&pb.ClientMessage{Body: &pb.ClientMessage_Inputs{Inputs: &pb.Inputs{Inputs: due}}})
	}
}

func (o *outbound) next() int64 {
	if o.turnAt == 0 {
		return Never
	}
	return o.link.when(o.turnAt)
}

// seen notes the player's own inputs in a frame.
func (o *outbound) seen(f timedFrame, live, newArbiter bool) {
	for _, in := range f.GetInputs() {
		if in.GetPlayer() != o.link.me {
			continue
		}
		if made, news := o.outbox.Seen(in.GetSequence(), f.arrived); news && live {
			o.roundTrip = f.arrived - made
		}
	}
	if o.turns != nil {
		o.turns.Frame(f.Frame, o.link.me, f.arrived)
	}
	if newArbiter {
		o.outbox.Resend()
	}
	o.flush()
}

func (o *outbound) takeTurns(wanted bool, act int64) {
	if !wanted {
		o.turns = nil
		o.outbox.Free()
		return
	}
	if o.turns == nil {
		o.turns = new(replica.Turns)
	}
	o.turns.Act = act
}

func (o *outbound) acknowledged(player uint32, tick uint64) {
	if o.turns != nil {
		o.turns.Acknowledged(player, tick, o.link.time())
		o.flush()
	}
}
