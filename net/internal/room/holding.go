package room

import (
	"slices"

	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// cue is a rumble that is sent at its own due time, ahead of its frame.
type cue struct {
	due     int64
	encoded []byte
}

func (r *Room) holdCues(frame *pb.Frame) {
	if !r.held() || len(r.guests) == 0 {
		return
	}
	for _, in := range frame.GetInputs() {
		if in.GetInput().GetRumble() != nil {
			r.cues = append(r.cues, cue{in.GetStampUs() + int64(frame.GetDelayUs()), wire.Encode(&pb.ServerMessage{Cues: []*pb.OrderedInput{in}})})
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
func (r *Room) nextRelease() int64 {
	next := r.hub.Due()
	if len(r.cues) > 0 {
		next = min(next, r.cues[0].due)
	}
	if rec := r.at(r.released + 1); rec != nil && r.held() {
		next = min(next, heldUntil(rec.entry.GetFrame()))
	}
	return next
}

// release lets go of the cues and frames that are due, and returns the frames' size.
func (r *Room) release() (size int) {
	for len(r.cues) > 0 && r.cues[0].due <= r.Time() {
		for _, g := range r.guests {
			if g.next != 0 {
				g.link.Order(r.cues[0].encoded)
			}
		}
		r.cues = slices.Delete(r.cues, 0, 1)
	}
	if len(r.guests) == 0 || !r.timeKnown() {
		r.released = r.last.GetTick()
	}
	for ; r.released < r.last.GetTick(); r.released++ {
		if rec := r.at(r.released + 1); rec != nil {
			if r.held() && heldUntil(rec.entry.GetFrame()) > r.Time() {
				break
			}
			size += len(rec.frame())
		}
	}
	return size
}
