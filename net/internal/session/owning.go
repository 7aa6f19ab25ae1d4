package session

import (
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/owned"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// maxCatchUp is how far an owned world runs fast after a stall. It skips the rest.
const maxCatchUp = 250_000

// maxBlip is the longest gap in the frames, in ticks, through which a player keeps what they hold.
const maxBlip = 600

// owning is the world of the owned models. The ordered world goes on beneath it, for who
// is in the room and what the host does, so a room changes model with no rejoining.
type owning struct {
	*ticks
	link      *link
	presenter *presenter

	// conditions is nil unless the model is an owned one.
	conditions *pb.Conditions
	replica    *owned.Replica
	// tick is that of the last frame that the replica has had.
	tick uint64
	// stepAt is the room time of the replica's next step.
	stepAt int64
	// sequence counts the player's inputs that pass by the order lane. It starts
	// far above that lane's, so that no two inputs have the same.
	sequence uint64
	// position is where the player last was in the replica.
	position *pb.Millis
	// walk is the player's last, in any model.
	walk *pb.Input
}

func (o *owning) configure(row model.Model, conditions *pb.Conditions) {
	if o.conditions = nil; !row.Owned {
		return
	}
	o.conditions = new(pb.Conditions)
	proto.Merge(o.conditions, conditions)
	if o.conditions.Model = row.Name; o.replica != nil {
		o.replica.Configure(o.conditions)
	}
}

func (o *owning) stop() { o.replica, o.position = nil, nil }

// follow takes an ordered step. copied, unless nil, is the state after it, to start again from if need be.
func (o *owning) follow(frame *pb.Frame, copied *scene.State) {
	switch tick := frame.GetTick(); {
	case o.conditions == nil:
		o.stop()
	case copied != nil && (o.replica == nil || max(tick, o.tick)-min(tick, o.tick) >= maxBlip || !o.replica.Outlasts(copied)):
		o.replica, o.tick = owned.New(copied, view.PlayerID(o.link.me), o.conditions), tick
	case o.replica != nil && tick > o.tick:
		// A snapshot may be older than frames that the replica has had.
		o.tick = tick
		o.replica.Ordered(slices.DeleteFunc(slices.Clone(frame.GetInputs()), func(in *pb.OrderedInput) bool { return o.replica.Handles(in.GetInput()) }))
	}
}

func (o *owning) next() int64 {
	if o.replica == nil {
		return Never
	} else if o.stepAt-o.link.time() > maxCatchUp {
		return o.link.now
	}
	return o.link.when(o.stepAt)
}

func (o *owning) step() {
	now, into := o.link.time(), o.blank()
	if now-o.stepAt > maxCatchUp || o.stepAt-now > maxCatchUp {
		o.stepAt = now
	}
	events, update := o.replica.Step(o.stepAt)
	o.replica.View(&into.View)
	if me := into.Player(view.PlayerID(o.link.me)); me != nil {
		o.position = scene.Millis(me.Position)
	}
	o.link.sendUpdate(update)
	for _, event := range events {
		if event.Kind != view.Rumbled {
			o.presenter.present(o.stepAt, event, nil)
		}
	}
	// Owned models send no poses, so listeners get the replica's rigs instead, 50 times a second.
	for i := 0; into.Tick%2 == 0 && i < len(into.Players); i++ {
		if p := &into.Players[i]; p.Posed {
			o.link.outlet.Tell(Pose{p.ID, p.Rig})
		}
	}
	o.publish(into, now)
	o.stepAt += tickUs
}

// act applies an input at once, or returns false if it belongs on the order lane.
func (o *owning) act(input *pb.Input) bool {
	if input.GetWalk() != nil {
		o.walk = input
	}
	if o.replica == nil || !o.replica.Handles(input) {
		return false
	}
	o.sequence = max(o.sequence, 1<<27) + 1
	in := &pb.OrderedInput{Player: o.link.me, Sequence: o.sequence, StampUs: o.link.time(), Input: input}
	update := o.replica.Input(in)
	// A grab goes with the update of the step in which it acts.
	if len(update.GetInputs()) > 0 || input.GetGrab() != nil {
		o.presenter.markInput(machine.Made, in, false)
		o.present(in)
	}
	o.link.sendUpdate(update)
	return true
}

// receive returns false if there is no replica to take another player's update.
func (o *owning) receive(u *pb.Update) bool {
	if o.replica == nil {
		return false
	}
	o.replica.Receive(u, o.link.time())
	if len(u.GetInputs()) == 0 {
		o.presenter.handled("update", u.GetPlayer(), u.GetStampUs(), false)
	}
	for _, in := range u.GetInputs() {
		o.present(&pb.OrderedInput{Player: u.GetPlayer(), Sequence: in.GetSequence(), StampUs: u.GetStampUs(), MadeUs: in.GetStampUs(), Input: in.GetInput()})
	}
	return true
}

// present takes an input that has just been given to the replica. All but a rumble act in its next step.
func (o *owning) present(in *pb.OrderedInput) {
	o.presenter.markInput(machine.Received, in, false)
	if in.GetInput().GetRumble() != nil {
		o.presenter.rumble(in, 0, min(o.link.time(), in.GetStampUs()+longestHold), false)
	} else {
		o.presenter.appliedAt(o.stepAt, in, o.link.time(), false)
	}
}
