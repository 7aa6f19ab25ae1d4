package room

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// conditions are nil until a host has set some.
func (r *Room) conditions() *pb.Conditions {
	if r.roster == nil {
		return nil
	}
	return r.roster.conditions
}

func (r *Room) model() model.Model {
	return model.Named(cmp.Or(r.conditions().GetModel(), r.Spec.GetModel()))
}

func (r *Room) held() bool      { return r.model().Holds == model.Relay }
func (r *Room) onArrival() bool { return !r.model().Delayed() }

// restamps says whether an input's time is that of its arrival, and not its sender's.
func (r *Room) restamps() bool { return r.model().Stamps != model.Client }

// setDelay is 0 for auto.
func (r *Room) setDelay() (delay uint32, pinned bool) {
	if delay := r.conditions().GetDelayUs(); delay != 0 {
		return delay, true
	}
	return r.Spec.GetDelayUs(), r.Spec.GetPinned()
}

// newDelay carries on from the last frame's. With no delay, a frame is sealed as its tick ends.
func (r *Room) newDelay() *order.Delay {
	if r.onArrival() {
		return new(order.Delay)
	}
	delay, pinned := r.setDelay()
	return order.NewDelay(int64(delay), pinned, int64(r.last.GetDelayUs()))
}

// wishedConditions returns what a host here has asked for, until the room has it.
func (r *Room) wishedConditions() *pb.Conditions {
	if r.wish != nil && (r.now-r.wishedAt > maxInsist || proto.Equal(r.wish, r.conditions())) {
		r.wish = nil
	}
	return r.wish
}
