package room

import (
	"cmp"

	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// conditions are nil until a host has set some.
func (r *replication) conditions() *pb.Conditions {
	if r.roster == nil {
		return nil
	}
	return r.roster.conditions
}

func (r *replication) model() model.Model {
	return model.Named(cmp.Or(r.conditions().GetModel(), r.spec.GetModel()))
}

func (r *replication) held() bool      { return r.model().Holds == model.Relay }
func (r *replication) onArrival() bool { return !r.model().Delayed() }

// restamps says whether an input's time is that of its arrival, and not its sender's.
func (r *replication) restamps() bool { return r.model().Stamps != model.Client }

// setDelay is 0 for auto.
func (r *replication) setDelay() (delay uint32, pinned bool) {
	if delay := r.conditions().GetDelayUs(); delay != 0 {
		return delay, true
	}
	return r.spec.GetDelayUs(), r.spec.GetPinned()
}

// newDelay carries on from the last frame's. With no delay, a frame is sealed as its tick ends.
func (r *replication) newDelay() *order.Delay {
	if r.onArrival() {
		return new(order.Delay)
	}
	delay, pinned := r.setDelay()
	return order.NewDelay(int64(delay), pinned, int64(r.last.GetDelayUs()))
}

// inviteNumber is known even at a relay that has no copy of a resting room.
func (r *replication) inviteNumber() uint32 {
	if r.roster == nil {
		return r.answeredInvite
	}
	return max(r.roster.access.invite, r.answeredInvite)
}
