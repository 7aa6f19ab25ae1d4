// Package limit says how often one client may do each thing that costs the others
// something. Every rate is well above what a person or a bot of ours reaches.
// It has no clock: times are arguments, in microseconds.
package limit

import pb "github.com/tandem-vr/tandem/proto/tandem/v1"

// Rate is so much a second, and so much at once after a rest.
type Rate struct{ PerSecond, Burst float64 }

// The stream lane's rates, in messages.
var (
	Poses   = Rate{150, 150}
	Voices  = Rate{110, 110}
	Updates = Rate{200, 200}
)

// The rates of updates, in bytes. An owner of 64 moving things sends about 180 KB a second
// at the highest update rate. In the other models updates hold only timings and acknowledgements.
var (
	OwnedUpdateBytes = Rate{256 << 10, 128 << 10}
	OtherUpdateBytes = Rate{8 << 10, 16 << 10}
)

// The rates at which a client may ask for frames again, and for a snapshot.
var (
	Fetches = Rate{10, 10}
	Reloads = Rate{0.5, 3}
)

// FileRequests is the rate of a client's HTTP requests for files. A browser sends a file in 250 pieces a second.
var FileRequests = Rate{600, 2000}

// Bucket is a token bucket. Its zero value is full.
type Bucket struct {
	used float64
	at   int64
}

// Take spends an amount, or returns false if the rate does not allow that yet.
func (b *Bucket) Take(now int64, rate Rate, amount int) bool {
	b.used, b.at = max(0, min(b.used, rate.Burst)-float64(max(0, now-b.at))*rate.PerSecond/1e6), now
	if b.used+float64(amount) > rate.Burst {
		return false
	}
	b.used += float64(amount)
	return true
}

// Inputs paces one player's inputs by their kind. Its zero value is ready.
type Inputs struct{ rumbles, chat, notices, settings, ink, edits, adds, spotlights, deeds Bucket }

// Take counts an input, or returns false if there have been too many of its kind.
func (p *Inputs) Take(now int64, input *pb.Input) bool {
	switch input.GetAction().(type) {
	case nil, *pb.Input_Walk, *pb.Input_Hold, *pb.Input_Influence:
		// These come with every movement of a hand, and nobody is told of them.
		return true
	case *pb.Input_Rumble:
		// Each lasts 120 ms, so nine a second are already one without a break.
		return p.rumbles.Take(now, Rate{20, 20}, 1)
	case *pb.Input_Chat:
		return p.chat.Take(now, Rate{2, 20}, 1)
	case *pb.Input_Command, *pb.Input_Host, *pb.Input_Recording, *pb.Input_Consent, *pb.Input_Share:
		return p.notices.Take(now, Rate{2, 20}, 1)
	case *pb.Input_Spotlight:
		// Each puts a notice before everyone.
		return p.spotlights.Take(now, Rate{0.5, 5}, 1)
	case *pb.Input_Setting:
		// A slider sends ten a second.
		return p.settings.Take(now, Rate{15, 45}, 1)
	case *pb.Input_Draw, *pb.Input_Erase:
		// A pen sends 20 a second for as long as it writes, and a player has two hands.
		return p.ink.Take(now, Rate{60, 300}, 1)
	case *pb.Input_Edit, *pb.Input_Undo:
		// A slider, a wheel or a key that repeats sends these.
		return p.edits.Take(now, Rate{40, 120}, 1)
	case *pb.Input_Add:
		// The burst is for a folder of pictures.
		return p.adds.Take(now, Rate{5, 100}, 1)
	}
	// The burst is for what waited while a connection was down.
	return p.deeds.Take(now, Rate{40, 200}, 1)
}

const (
	unitBytes = 128
	// Updates are large by design, and enter no frame.
	updateUnitBytes = 4 << 10
)

// Cost prices one client's messages. Its zero value is ready.
type Cost struct{ sequence uint64 }

// Of returns a message's units: one, one more for each unitBytes, and one for each new input.
func (c *Cost) Of(message *pb.ClientMessage, size int) int {
	units := 1 + size/unitBytes
	if message.GetUpdate() != nil {
		units = 1 + size/updateUnitBytes
	}
	for _, in := range message.GetInputs().GetInputs() {
		if in.GetSequence() > c.sequence {
			c.sequence, units = in.GetSequence(), units+1
		}
	}
	return units
}
