// Package order decides a room's one order of inputs, and its delay. Nothing
// here has a clock, a socket or a goroutine: times are arguments, in microseconds.
package order

import (
	"cmp"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/tally"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// Tick is the span of stamps in one frame.
	Tick = 10_000
	// Part is the span that is sealed at a time when the delay is too short to wait for a whole tick.
	// The whole frame then comes Lag later than its first inputs are due.
	Part = Tick / 4
	Lag  = Tick - Part

	// maxWaiting bounds one player's inputs that are not yet in a frame. The rest are sent again.
	maxWaiting = 256
	// maxFrameBytes bounds a frame. What does not fit goes in the next, late.
	maxFrameBytes = 48 << 10
	// maxShare bounds one player's inputs in a frame, so that a burst crowds out nobody else's.
	maxShare = 32
	// overtakenFor is how long an input waits for one that it overtook. By then its player has sent both again.
	overtakenFor = 400_000
)

// Sequencer takes each player's inputs in sequence, and seals them into frames
// in order of (stamp, player, sequence).
type Sequencer struct {
	epoch, lastEpoch uint64
	// tick and start are those of the next frame.
	tick  uint64
	start int64
	// closed is how far past start its stamps are sealed, and sealed are the inputs up to there, of so many bytes.
	closed  int64
	sealed  []*pb.OrderedInput
	size    int
	waiting []*pb.OrderedInput
	players map[uint32]*progress
	// Lag is 0, or the constant for a frame that is sealed in parts. It may change only between frames.
	Lag int64
	// Counts is told of each input that is not taken as it is.
	Counts *tally.Counts
}

// progress is how far one player's inputs have got.
type progress struct {
	sequence uint64
	// stamp never falls, so that ordering by stamp keeps the sequence.
	stamp   int64
	waiting int
	share   int
	pace    limit.Inputs
	// ahead has the inputs that came after a gap, by sequence.
	ahead map[uint64]*pb.OrderedInput
}

// NewSequencer continues after the frame last, which is nil in a new room. Its
// first frame holds the stamps from start, or from the end of last if that is later.
func NewSequencer(epoch uint64, last *pb.Frame, start int64) *Sequencer {
	s := &Sequencer{epoch: epoch, lastEpoch: last.GetEpoch(), tick: last.GetTick() + 1, start: start, players: map[uint32]*progress{}, Counts: new(tally.Counts)}
	if last.GetTick() > 0 {
		s.SkipTo(last.GetStartUs() + Tick)
	}
	return s
}

// Seat admits a player whose last ordered input had that sequence.
func (s *Sequencer) Seat(player uint32, sequence uint64) {
	s.players[player] = &progress{sequence: sequence, stamp: s.start, ahead: map[uint64]*pb.OrderedInput{}}
}

// Unseat forgets a player, and their inputs that are not yet in a frame.
func (s *Sequencer) Unseat(player uint32) {
	delete(s.players, player)
	s.waiting = slices.DeleteFunc(s.waiting, func(in *pb.OrderedInput) bool { return in.GetPlayer() == player })
}

// Waiting says whether a player has inputs that are not yet in a frame.
func (s *Sequencer) Waiting(player uint32) bool {
	p := s.players[player]
	return p != nil && p.waiting > 0
}

// Empty says whether every input that was taken is in a frame.
func (s *Sequencer) Empty() bool { return len(s.waiting)+len(s.sealed) == 0 }

// Offer takes an input if it is its player's next, and then those that overtook it. It returns false if it did not take that one now.
func (s *Sequencer) Offer(in *pb.OrderedInput) bool {
	p := s.players[in.GetPlayer()]
	if p == nil || in.GetSequence() <= p.sequence || in.GetSequence()-p.sequence > maxWaiting {
		s.Counts.Drop(tally.InputRepeated, 1)
		return false
	}
	if in.GetSequence() > p.sequence+1 {
		p.ahead[in.GetSequence()] = in
		return false
	}
	taken := s.take(p, in)
	for more := taken; more && len(p.ahead) > 0; {
		delete(p.ahead, p.sequence)
		next := p.ahead[p.sequence+1]
		more = next != nil && s.start-next.GetStampUs() < overtakenFor && s.take(p, next)
	}
	return taken
}

// take leaves an input that comes too soon after others of its kind for its sender to send again, so
// it is late and not lost. A late rumble or spotlight is worth nothing, so that only uses up its number.
func (s *Sequencer) take(p *progress, in *pb.OrderedInput) bool {
	if p.waiting >= maxWaiting {
		s.Counts.Drop(tally.InputRepeated, 1)
		return false
	}
	input := in.GetInput()
	switch {
	case p.pace.Take(s.start, input):
	case input.GetRumble() != nil:
		s.Counts.Drop(tally.RumbleRate, 1)
		input = new(pb.Input)
	case input.GetSpotlight() != nil:
		s.Counts.Drop(tally.InputRate, 1)
		input = new(pb.Input)
	default:
		s.Counts.Drop(tally.InputRate, 1)
		return false
	}
	p.sequence++
	p.waiting++
	p.stamp = max(p.stamp, in.GetStampUs())
	s.waiting = append(s.waiting, &pb.OrderedInput{
		Player: in.GetPlayer(), Sequence: p.sequence, StampUs: p.stamp, Input: input,
		Late: in.GetStampUs() < s.start+s.closed, MadeUs: in.GetMadeUs(),
	})
	return true
}

// Insert puts an input that a relay made in the next frame, before all that are not yet sealed. Call Seal next.
func (s *Sequencer) Insert(player uint32, input *pb.Input) {
	s.waiting = append(s.waiting, &pb.OrderedInput{Player: player, StampUs: s.start + s.closed, Input: input})
}

// Continue takes over a prefix of the next frame from the last arbiter, since players have applied it. Call it once all are seated.
func (s *Sequencer) Continue(prefix *pb.Frame) {
	s.start, s.closed, s.Lag, s.sealed = prefix.GetStartUs(), Lag, Lag, slices.Clone(prefix.GetInputs())
	for _, in := range s.sealed {
		if p := s.players[in.GetPlayer()]; p != nil {
			p.sequence, p.stamp = in.GetSequence(), in.GetStampUs()
		}
	}
}

// Begun says whether some of the next frame's inputs have gone ahead of it.
func (s *Sequencer) Begun() bool { return len(s.sealed) > 0 }

// SkipTo moves the next frame on to start, after a pause in sealing. One that has begun keeps its time.
func (s *Sequencer) SkipTo(start int64) {
	if start > s.start && !s.Begun() {
		s.start, s.closed = start, 0
	}
}

// SealAt returns when the next part or frame is sealed.
func (s *Sequencer) SealAt(delay int64) int64 { return s.start + s.closed + SealAge(delay, s.Lag) }

// SealAge returns how long after its start a part is sealed, or with no lag a frame. Half of what
// the delay leaves is for inputs to reach the arbiter, and half for them to go on to players.
func SealAge(delay, lag int64) int64 { return Tick - lag + max(0, delay-Tick+lag)/2 }

// PartIsNext says whether SealPart is next due, and not Seal.
func (s *Sequencer) PartIsNext() bool { return s.closed < s.Lag }

// SealPart returns the next frame as far as it is sealed, or nil if this part adds nothing to it.
func (s *Sequencer) SealPart(delay int64) *pb.Frame {
	before := len(s.sealed)
	if s.close(s.closed + Part); len(s.sealed) == before {
		return nil
	}
	return s.frame(delay)
}

// Seal returns the next frame.
func (s *Sequencer) Seal(delay int64) *pb.Frame {
	s.close(Tick)
	frame := s.frame(delay)
	for _, in := range s.sealed {
		if p := s.players[in.GetPlayer()]; p != nil {
			p.share = 0
		}
	}
	s.lastEpoch, s.closed, s.sealed, s.size = s.epoch, 0, nil, 0
	s.tick++
	s.start += Tick
	return frame
}

func (s *Sequencer) frame(delay int64) *pb.Frame {
	frame := &pb.Frame{Epoch: s.epoch, Tick: s.tick, StartUs: s.start, DelayUs: uint32(delay), LagUs: uint32(s.Lag), Inputs: slices.Clip(s.sealed)}
	if s.lastEpoch != s.epoch {
		frame.PreviousEpoch = s.lastEpoch
	}
	return frame
}

// close makes final the order of the inputs stamped up to so far past the frame's start.
func (s *Sequencer) close(until int64) {
	for _, in := range s.waiting {
		if open := s.start + s.closed; in.GetStampUs() < open {
			in.StampUs, in.Late = open, in.GetSequence() != 0
		}
	}
	slices.SortStableFunc(s.waiting, func(a, b *pb.OrderedInput) int {
		return cmp.Or(cmp.Compare(a.GetStampUs(), b.GetStampUs()), cmp.Compare(a.GetPlayer(), b.GetPlayer()), cmp.Compare(a.GetSequence(), b.GetSequence()))
	})
	s.closed = until
	s.waiting = slices.DeleteFunc(s.waiting, func(in *pb.OrderedInput) bool {
		if in.GetSequence() != 0 {
			p := s.players[in.GetPlayer()]
			if in.GetStampUs() >= s.start+until || s.size >= maxFrameBytes || p.share >= maxShare {
				return false
			}
			s.size += proto.Size(in)
			p.waiting--
			p.share++
		}
		if in.GetMadeUs() == in.GetStampUs() {
			in.MadeUs = 0
		}
		s.sealed = append(s.sealed, in)
		return true
	})
}

// Follows says whether next is the frame after last. One arbiter seals each
// epoch, so two logs that share an (epoch, tick) share all before it.
func Follows(last, next *pb.Frame) bool {
	return next.GetTick() == last.GetTick()+1 && last.GetEpoch() == cmp.Or(next.GetPreviousEpoch(), next.GetEpoch())
}

// Age returns how much of its delay a frame has used up at a room time.
func Age(frame *pb.Frame, now int64) int64 { return now - frame.GetStartUs() - int64(frame.GetLagUs()) }
