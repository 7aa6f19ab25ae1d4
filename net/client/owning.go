package client

import (
	"slices"
	"sync"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/owned"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// maxCatchUp is how far, in µs, an owned world runs fast after a stall. It skips the rest.
const maxCatchUp = 250_000

// maxBlip is the longest gap in the frames, in ticks, through which a player keeps what they hold.
const maxBlip = 600

// owning runs the owned models. The ordered world goes on beneath them, for who
// is in the room and what the host does, so a room changes model with no rejoining.
// Its lock may be taken with the client's held, but not the other way round.
type owning struct {
	wake signal

	mu sync.Mutex
	// conditions is nil unless the model is an owned one.
	conditions *pb.Conditions
	replica    *owned.Replica
	// tick is that of the last frame that the replica has had.
	tick uint64
	// sequence counts the player's inputs that pass by the order lane. It starts
	// far above that lane's, so that no two inputs have the same.
	sequence uint64
	// position is where the player last was in the replica.
	position *pb.Millis
	// walk is the player's last, in any model.
	walk *pb.Input
}

func (o *owning) configure(wanted bool, model string, conditions *pb.Conditions) {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.conditions = nil; !wanted {
		return
	}
	o.conditions = new(pb.Conditions)
	proto.Merge(o.conditions, conditions)
	if o.conditions.Model = model; o.replica != nil {
		o.replica.Configure(o.conditions)
	}
}

// with calls f on the replica, and returns false if there is none.
func (o *owning) with(f func(*owned.Replica)) bool {
	o.mu.Lock()
	defer o.mu.Unlock()
	if o.replica != nil {
		f(o.replica)
	}
	return o.replica != nil
}

// own follows each ordered step: it starts, feeds or ends the replica. It returns true
// if the step is the replica's to show.
func (s *stepper) own(frame *pb.Frame, reloaded bool) bool {
	o := &s.owning
	o.mu.Lock()
	was, position, walk := o.replica, o.position, o.walk
	switch {
	case o.conditions == nil:
		o.replica, o.position = nil, nil
	case was != nil && (!reloaded || max(frame.GetTick(), o.tick)-min(frame.GetTick(), o.tick) < maxBlip && was.Outlasts(s.state)):
		// A snapshot may be older than frames that the replica has had.
		if frame.GetTick() > o.tick {
			o.tick = frame.GetTick()
			was.Ordered(slices.DeleteFunc(slices.Clone(frame.GetInputs()), func(in *pb.OrderedInput) bool { return was.Handles(in.GetInput()) }))
		}
	default:
		if copied, err := scene.Restore(s.World(), s.state.Snapshot()); err == nil {
			o.replica, o.tick = owned.New(copied, s.Me(), o.conditions), frame.GetTick()
			o.wake.raise()
		}
	}
	is := o.replica
	o.mu.Unlock()
	if is != was && !s.options.Observer {
		s.carryOver(was == nil, position, walk)
	}
	return is != nil
}

// carryOver has the player go on from where they were, in the world that is now shown.
// An input that fails here only leaves them where the ordered world last had them.
func (c *Client) carryOver(leavingOrdered bool, position *pb.Millis, walk *pb.Input) {
	if leavingOrdered {
		_ = c.sendOrdered(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{}}})
		for _, hand := range []pb.Hand{pb.Hand_HAND_LEFT, pb.Hand_HAND_RIGHT} {
			_ = c.sendOrdered(&pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: hand}}})
		}
	}
	if position != nil {
		_ = c.Send(&pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: position}}})
	}
	if walk != nil {
		_ = c.Send(walk)
	}
}

// stepOwned steps the replica every tick, while there is one.
func (c *Client) stepOwned() {
	var spare *timedView
	var timer *clock.Timer
	for next := int64(0); c.ctx.Err() == nil; {
		if spare == nil {
			spare = new(timedView)
		}
		now := c.Now()
		if now-next > maxCatchUp || next-now > maxCatchUp {
			next = now
		}
		if !c.stepReplica(spare, next) {
			select {
			case <-c.owning.wake:
			case <-c.ctx.Done():
			}
			continue
		}
		spare.from, spare.until = now, now+tickUs
		spare = c.views.publish(spare)
		c.progress.raise()
		if timer == nil {
			timer = clock.NewTimer()
			defer timer.Close()
		}
		next += tickUs
		timer.Reset(clock.Duration(next - c.Now()))
		select {
		case <-timer.C:
		case <-c.ctx.Done():
		}
	}
}

func (c *Client) stepReplica(into *timedView, at int64) bool {
	var events []view.Event
	var update *pb.Update
	began := time.Now()
	if !c.owning.with(func(r *owned.Replica) {
		events, update = r.Step(at)
		r.View(&into.View)
		if me := into.Player(c.Me()); me != nil {
			c.owning.position = scene.Millis(me.Position)
		}
	}) {
		return false
	}
	c.mu.Lock()
	c.sendUpdate(update)
	c.status.Processing = clock.Duration(smooth(c.status.Processing.Microseconds(), time.Since(began).Microseconds()))
	c.mu.Unlock()
	for _, event := range events {
		if event.Kind != view.Rumbled {
			c.present(at, event, nil)
		}
	}
	// Here rigs come from the replica, so listeners are given every other tick's.
	for _, l := range c.listeners.all() {
		for i := 0; l.Pose != nil && into.Tick%2 == 0 && i < len(into.Players); i++ {
			if p := &into.Players[i]; p.Posed {
				l.Pose(p.ID, p.Rig)
			}
		}
	}
	return true
}

// sendOwned applies an input at once, or returns false if it belongs on the order lane.
func (c *Client) sendOwned(input *pb.Input) bool {
	if input.GetWalk() != nil {
		c.owning.mu.Lock()
		c.owning.walk = input
		c.owning.mu.Unlock()
	}
	in := &pb.OrderedInput{Player: c.me.Load(), StampUs: c.Now(), Input: input}
	var update *pb.Update
	c.owning.with(func(r *owned.Replica) {
		if r.Handles(input) {
			c.owning.sequence = max(c.owning.sequence, 1<<27) + 1
			in.Sequence = c.owning.sequence
			update = r.Input(in)
		}
	})
	if in.GetSequence() == 0 {
		return false
	}
	if len(update.GetInputs()) > 0 {
		c.markInput(machine.Made, in, false)
		c.applyOwned(in)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.sendUpdate(update)
	return true
}

func (r *receiver) receiveOwned(u *pb.Update, now int64) {
	if !r.owning.with(func(replica *owned.Replica) { replica.Receive(u, now) }) {
		return
	}
	player := view.PlayerID(u.GetPlayer())
	r.tracks.updated(player, now-u.GetStampUs())
	r.handled(player, u.GetStampUs(), false)
	for _, in := range u.GetInputs() {
		r.applyOwned(&pb.OrderedInput{Player: u.GetPlayer(), Sequence: in.GetSequence(), StampUs: u.GetStampUs(), Input: in.GetInput()})
	}
}

// applyOwned presents an input that has just been given to the replica.
func (c *Client) applyOwned(in *pb.OrderedInput) {
	c.markInput(machine.Received, in, false)
	if in.GetInput().GetRumble() != nil {
		c.rumble(in, 0, min(c.Now(), in.GetStampUs()+longestHold), false)
	} else {
		c.markInput(machine.Applied, in, false)
	}
}
