package room

import "github.com/tandem-vr/tandem/net/internal/order"

const (
	// flushWithin is how long a write waits for a frame to share it.
	flushWithin = order.Tick + 2_000
	// Writes are most of a relay's work. With more clients than this in all its
	// rooms, it writes two frames at a time in those whose delay has room for that.
	crowd = 200
	// pairingMargin is kept in hand, beyond the tick that the first of a pair waits.
	pairingMargin = 5_000
)

// flushing is the timing of writes to this relay's clients.
type flushing struct {
	flushAt int64
	pairing bool
}

// choosePairing goes by paths at their best. Legs grow with the very load that pairing relieves, and with its wait.
func (r *Room) choosePairing() {
	r.pairing = r.Counts.Guests.Load() > crowd && r.synced() && !r.restamps()
	if !r.pairing {
		return
	}
	var longest int64
	for _, g := range r.guests {
		longest = max(longest, g.uplink.Path())
	}
	r.pairing = order.Needed(longest+r.pathToArbiter()+order.Tick+pairingMargin) <= int64(r.last.GetDelayUs())
}

// flushSoon waits for the next frame, but in a model with no delay to hide that in.
func (r *Room) flushSoon() {
	wait := int64(flushWithin)
	switch {
	case r.onArrival():
		wait = min(wait, int64(len(r.guests)/fewGuests)*publishWithin/2)
	case r.pairing:
		wait += order.Tick
	}
	r.flushAt = min(r.flushAt, r.now+wait)
}

// flushFrames follows the arrival of frames.
func (r *Room) flushFrames() {
	if r.pairing && r.last.GetTick() == r.released+1 {
		r.flushAt = min(r.flushAt, r.now+flushWithin)
		return
	}
	r.flush()
}

// flush makes the one write that each client gets in a tick.
func (r *Room) flush() {
	r.flushAt = Never
	size := r.release()
	r.hub.Flush(r.Time(), size)
	check := r.dueCheck()
	for _, g := range r.guests {
		if g.welcomed {
			if r.sendFrames(g); check != nil && g.next != 0 {
				g.link.Order(check)
			}
			g.link.Flush()
		}
	}
}
