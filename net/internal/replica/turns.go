package replica

import (
	"cmp"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// patience is how long a move waits for acknowledgements, in µs. They travel on
// the stream lane, and one may be lost.
const patience = 3_000_000

// Turns is the acknowledged form of the model total. A move is all the inputs
// that a player made since the last; it goes only when every other player has
// acknowledged that one. A player takes Act to act on what has come, before
// acknowledging it or moving.
type Turns struct {
	Act int64

	// acknowledged holds the latest tick from each player who takes turns.
	acknowledged map[uint32]uint64
	// The move that is out ends at sequence, and was ordered by tick: 0 until it is seen.
	out            bool
	sequence, tick uint64
	// movedAt is when it went, and freeAt when the next may: 0 until that is known.
	movedAt, freeAt int64
	// owed are acknowledgements to send, earliest first.
	owed []owed
}

type owed struct {
	tick uint64
	at   int64
}

// Frame takes the next frame.
func (t *Turns) Frame(frame *pb.Frame, me uint32, now int64) {
	// The first frame is acknowledged too, which tells the others to wait for this player.
	others := t.acknowledged == nil
	if others {
		t.acknowledged = map[uint32]uint64{}
	}
	for _, in := range frame.GetInputs() {
		switch player, input := in.GetPlayer(), in.GetInput(); {
		case player == me:
			if t.out && t.tick == 0 && in.GetSequence() >= t.sequence {
				t.tick = frame.GetTick()
			}
		case input.GetLeave() != nil || input.GetPresence().GetAway():
			delete(t.acknowledged, player)
		default:
			others = true
		}
	}
	if others && len(t.owed) < maxAhead {
		t.owed = append(t.owed, owed{frame.GetTick(), now + t.Act})
	}
	t.check(now)
}

// Acknowledged takes another player's acknowledgement.
func (t *Turns) Acknowledged(player uint32, tick uint64, now int64) {
	if t.acknowledged != nil {
		t.acknowledged[player] = tick
		t.check(now)
	}
}

func (t *Turns) check(now int64) {
	if t.tick == 0 || t.freeAt != 0 {
		return
	}
	for _, tick := range t.acknowledged {
		if tick < t.tick {
			return
		}
	}
	t.freeAt = now + t.Act
}

// Advance lets the next move out of the outbox if it is time. It returns a tick to
// acknowledge now, and when to call again even if nothing happens; either may be 0.
func (t *Turns) Advance(o *Outbox, now int64) (acknowledge uint64, next int64) {
	for len(t.owed) > 0 && t.owed[0].at <= now {
		acknowledge, t.owed = t.owed[0].tick, t.owed[1:]
	}
	freeAt := func() int64 { return cmp.Or(t.freeAt, t.movedAt+patience) }
	if !t.out || now >= freeAt() {
		t.sequence, t.tick, t.movedAt, t.freeAt = o.HoldBack(), 0, now, 0
		t.out = o.Waiting() > 0
	}
	if t.out {
		next = freeAt()
	}
	if len(t.owed) > 0 && (next == 0 || t.owed[0].at < next) {
		next = t.owed[0].at
	}
	return acknowledge, next
}
