package client

import (
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/replica"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// lab is a client's part in the room's conditions. It is guarded by the client's lock.
type lab struct {
	// turns is nil unless moves are acknowledged, and turnAt is when it is next looked at.
	turns  *replica.Turns
	turnAt int64
	// timings is nil outside a trial.
	timings *pb.Timings
}

// CheckConditions names the first of a room's conditions that is out of range.
func CheckConditions(conditions *pb.Conditions) error { return wire.CheckConditions(conditions) }

// SetConditions changes the room's model, delay and network for everyone. It
// needs the host's rights. They are in force once [Status] shows them.
func (c *Client) SetConditions(conditions *pb.Conditions) error {
	if err := wire.CheckConditions(conditions); err != nil {
		return err
	}
	if conditions == nil {
		conditions = new(pb.Conditions)
	}
	return c.asHost(&pb.ClientMessage{Body: &pb.ClientMessage_Conditions{Conditions: conditions}})
}

// takeConditions needs c.mu, and the model in c.status.
func (c *Client) takeConditions(next *pb.Conditions) {
	if wire.CheckConditions(next) != nil {
		next = nil
	}
	c.status.Conditions = next
	c.impairment.Set(clock.Duration(int64(next.GetLatencyUs())), clock.Duration(int64(next.GetJitterUs())), wire.Loss(next), uint64(c.Me()))

	if !model.Named(c.status.Model).Turns || !next.GetAcknowledged() || c.options.Observer {
		c.lab.turns = nil
		c.outbox.Free()
	} else {
		if c.lab.turns == nil {
			c.lab.turns = new(replica.Turns)
		}
		c.lab.turns.Act = int64(next.GetActUs())
	}

	if trial := next.GetTrial(); trial != c.lab.timings.GetTrial() {
		c.reportTimings()
		if c.lab.timings = nil; trial != 0 {
			c.lab.timings = &pb.Timings{Trial: trial}
		}
	}
	c.owning.configure(model.Named(c.status.Model).Owned, c.status.Model, next)
}

// takeTurn needs c.mu. It sends what is owed, and has itself called when more will be.
func (c *Client) takeTurn(now int64) {
	if c.lab.turns == nil {
		return
	}
	tick, next := c.lab.turns.Advance(&c.outbox, now)
	if tick != 0 {
		c.sendUpdate(&pb.Update{AcknowledgedTick: tick})
	}
	// Further off than this, the next frame will ask again.
	if soon := next != 0 && next-now < longestHold/2; soon && (c.lab.turnAt <= now || next < c.lab.turnAt) {
		c.lab.turnAt = next
		c.releases.add(next, func() {
			c.mu.Lock()
			defer c.mu.Unlock()
			c.sendInputs(c.Now())
		})
	}
}

// sendUpdate needs c.mu.
func (c *Client) sendUpdate(update *pb.Update) {
	if update == nil || c.link == nil || c.options.Observer {
		return
	}
	if update.GetStampUs() == 0 {
		update.StampUs = c.Now()
	}
	if !c.link.send(&pb.ClientMessage{Body: &pb.ClientMessage_Update{Update: update}}) {
		c.status.Dropped++
	}
}

// reportTimings needs c.mu.
func (c *Client) reportTimings() {
	if c.lab.timings != nil {
		c.sendUpdate(&pb.Update{Timings: c.lab.timings})
	}
}

// handled counts another player's input or pose, at the moment that the app is handed it.
func (c *Client) handled(sender view.PlayerID, stamp int64, late bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if t := c.lab.timings; t != nil && sender != c.Me() {
		t.Handled++
		t.TotalDelayUs += uint64(max(c.Now()-stamp, 0))
		if late {
			t.Late++
		}
	}
}

// update takes what another client has said to all.
func (r *receiver) update(u *pb.Update, now int64) {
	if u.GetTimings() != nil {
		r.tellTimings(view.PlayerID(u.GetPlayer()), u.GetTimings())
	}
	if tick := u.GetAcknowledgedTick(); tick != 0 {
		r.mu.Lock()
		if r.lab.turns != nil {
			r.lab.turns.Acknowledged(u.GetPlayer(), tick, now)
			r.sendInputs(now)
		}
		r.mu.Unlock()
	}
	if u.GetTimings() == nil && u.GetAcknowledgedTick() == 0 {
		r.receiveOwned(u, now)
	}
}

func (c *Client) tellTimings(player view.PlayerID, timings *pb.Timings) {
	for _, l := range c.listeners.all() {
		if l.Timings != nil {
			l.Timings(player, proto.CloneOf(timings))
		}
	}
}
