package room

import (
	"cmp"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// A relay tells three kinds of model apart: these two, and those of wire.OnArrival.
const (
	Synchronous = "synchronous"
	// RelayHeld is the baseline. Relays stamp on arrival and hold everything until
	// it is due, so each client's last hop adds to latency and to skew.
	RelayHeld = "relay-held"
)

// conditions are nil until a host has set some.
func (r *Room) conditions() *pb.Conditions {
	if r.roster == nil {
		return nil
	}
	return r.roster.conditions
}

func (r *Room) model() string   { return cmp.Or(r.conditions().GetModel(), r.Spec.GetModel()) }
func (r *Room) held() bool      { return r.model() == RelayHeld }
func (r *Room) onArrival() bool { return wire.OnArrival(r.model()) }

// restamps says whether an input's time is that of its arrival, and not its sender's.
func (r *Room) restamps() bool { return r.held() || r.onArrival() }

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
