// Package owned is the models eventual and predicted, with no I/O and no clock.
// docs/models.md explains them.
//
// Each player steps a world of their own, in which their inputs act at once. They
// own their avatar and some things, and tell the others where those are. All else
// is put where its owner last said, or is guessed to be. Who is in the room still
// comes from the order lane. Times are microseconds of room time.
package owned

import (
	"slices"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxCatchUp is the most lost time that is made up for with extra steps.
	maxCatchUp = second / 4
	// maxQueued bounds the inputs that wait for a step, and maxInputs those taken from one update.
	maxQueued, maxInputs = 4096, 16
	// resetSpreads is the longest that one reset takes to reach every player.
	resetSpreads = 3 * second / 2
)

// Replica is one player's world. It is not safe for concurrent use.
type Replica struct {
	state *scene.State
	// parts reads and sets the state's players and things.
	parts  ownership.State
	me     view.PlayerID
	policy policy
	// seen is the view after the last step, without rigs.
	seen view.View
	// ordered is true in an arena, whose balls have no owners: it steps with the frames.
	ordered bool

	// clock is the time of the last step, and began that of the first.
	started      bool
	clock, began int64
	nextBeat     int64
	// resetAt is the stamp of the input that last reset the world, or 0.
	resetAt int64

	queued []*pb.OrderedInput
	events []view.Event
	// grabs are own ones that go with the next update.
	grabs  []*pb.OrderedInput
	self   self
	others map[view.PlayerID]*other
	// things are by id, less one.
	things []thing
	// cursor is the last thing that an update looked at.
	cursor int
	// moving lists the player's own things that are in motion. contested lists the races that the player may have lost.
	moving    []*view.Thing
	contested []view.Event
}

// New takes over a state. An observer is the player 0, and sends nothing.
func New(own *scene.State, me view.PlayerID, c *pb.Conditions) *Replica {
	r := &Replica{state: own, parts: ownership.StateOf(own), me: me, policy: policyOf(c), self: newSelf(), others: map[view.PlayerID]*other{}}
	own.View(&r.seen)
	r.ordered = r.seen.Regions
	for id := view.ThingID(1); !r.ordered; id++ {
		if _, ok := r.parts.Motion(id); !ok {
			break
		}
		r.things = append(r.things, thing{id: id})
	}
	r.look()
	r.syncOthers()
	return r
}

// look offers only the world's own things. What people added has no owner, so it is seen and cannot be grabbed.
func (r *Replica) look() {
	if r.state.View(&r.seen); !r.ordered {
		r.seen.Things = slices.DeleteFunc(r.seen.Things, func(t view.Thing) bool { return int(t.ID) > len(r.things) })
	}
}

// Outlasts reports whether the replica should go on after a gap in the frames, which ended in this state.
// Only the replica knows what its player holds, so it is worth keeping if the gap changed nothing that shows.
func (r *Replica) Outlasts(ordered *scene.State) bool {
	var now view.View
	ordered.View(&now)
	holding := r.self.stance.Holds != [2]view.ThingID{} || r.self.stance.Rides != 0
	return holding && !r.ordered && now.Paused == r.seen.Paused && slices.EqualFunc(now.Players, r.seen.Players, func(a, b view.Player) bool {
		return a.ID == b.ID && (a.ID == r.me || r.others[a.ID] != nil && a.Away == r.others[a.ID].away)
	})
}

// Configure changes the model or its settings.
func (r *Replica) Configure(c *pb.Conditions) {
	if p := policyOf(c); p != r.policy {
		r.policy, r.nextBeat = p, 0
		r.tellAll()
		for _, o := range r.others {
			o.heardAt = r.clock
		}
		for i := range r.things {
			r.things[i].heardAt = r.clock
		}
	}
}

// Handles reports whether an input is for Input. All others go on the order lane.
func (r *Replica) Handles(input *pb.Input) bool {
	switch input.GetAction().(type) {
	case *pb.Input_Walk, *pb.Input_Grab, *pb.Input_Hold, *pb.Input_Release, *pb.Input_Teleport, *pb.Input_Travel, *pb.Input_Shoot:
		return !r.ordered
	}
	return input.GetRumble() != nil
}

// Input takes one of the player's own, which acts in the next step. It returns
// what must be sent at once, or nil. Whoever calls it presents rumbles.
func (r *Replica) Input(in *pb.OrderedInput) *pb.Update {
	input := in.GetInput()
	if input.GetRumble() == nil {
		r.queue(r.me, in.GetStampUs(), input)
	}
	if input.GetGrab() != nil && len(r.grabs) < maxInputs {
		r.grabs = append(r.grabs, in)
	}
	if input.GetRumble() == nil && input.GetShoot() == nil {
		return nil
	}
	return &pb.Update{Player: uint32(r.me), StampUs: in.GetStampUs(), ResetUs: r.recentReset(), Inputs: []*pb.OrderedInput{in}, Aim: r.aim(input.GetShoot())}
}

// queue adds an input to the next step. It has no sequence number: inputs come by two lanes, so theirs would be out of order.
func (r *Replica) queue(player view.PlayerID, stamp int64, input *pb.Input) {
	if len(r.queued) < maxQueued {
		r.queued = append(r.queued, &pb.OrderedInput{Player: uint32(player), StampUs: stamp, Input: input})
	}
}

// Ordered takes the inputs of each frame, empty ones too.
func (r *Replica) Ordered(inputs []*pb.OrderedInput) {
	if r.ordered {
		r.note(r.state.Step(inputs))
		return
	}
	for _, in := range inputs {
		id, input := view.PlayerID(in.GetPlayer()), in.GetInput()
		if o := r.others[id]; o != nil && (input.GetPresence() != nil || input.GetJoin() != nil) {
			o.away, o.silent, o.heardAt = input.GetPresence().GetAway(), false, r.clock
		}
		// One of the player's own may have been on its way when the model changed.
		if id == r.me || !r.Handles(input) {
			r.queue(id, in.GetStampUs(), input)
		}
	}
}

func (r *Replica) note(events []view.Event) {
	events = slices.DeleteFunc(events, func(e view.Event) bool { return e.Kind == view.Rumbled })
	if len(r.events) < maxQueued {
		r.events = append(r.events, events...)
	}
}

// Receive takes another player's update, which may hold anything.
func (r *Replica) Receive(u *pb.Update, now int64) {
	id := view.PlayerID(u.GetPlayer())
	o := r.others[id]
	if o == nil {
		return
	}
	stamp := min(max(u.GetStampUs(), now-r.policy.silence()), now)
	if u.GetResetUs() < r.resetAt && stamp < r.resetAt+resetSpreads {
		return
	}
	for _, in := range u.GetInputs()[:min(len(u.GetInputs()), maxInputs)] {
		if shot := in.GetInput().GetShoot(); shot != nil && !r.ordered && scene.CheckInput(in.GetInput()) == nil {
			if here := r.shotHere(id, shot, u.GetAim()); scene.CheckInput(here) == nil {
				r.queue(id, stamp, here)
			}
		}
	}
	r.hear(id, o, u, stamp, now)
	for _, told := range u.GetThings() {
		r.receiveThing(id, told, stamp, now)
	}
}

// Step advances the world to now, and returns all that happened in it but
// rumbles, and the update to send or nil. Call it about every tick.
func (r *Replica) Step(now int64) ([]view.Event, *pb.Update) {
	if !r.started || now-r.clock > maxCatchUp || r.clock-now > maxCatchUp {
		r.resume(now - tick)
	}
	var update *pb.Update
	if r.clock+tick/2 <= now {
		for r.clock+tick/2 <= now {
			r.clock += tick
			r.step()
		}
		update = r.update()
	}
	events := r.events
	r.events = nil
	return events, update
}

// resume starts from a time that does not follow the last, as after a sleep.
func (r *Replica) resume(now int64) {
	r.started, r.clock, r.began, r.nextBeat = true, now, now, 0
	for _, o := range r.others {
		o.heardAt, o.stamp = now, 0
	}
	for i := range r.things {
		r.things[i].stamp, r.things[i].changedAt, r.things[i].heardAt = 0, 0, now
	}
	r.tellAll()
}

func (r *Replica) step() {
	if !r.ordered {
		r.timeOut()
		r.forgetAtReset()
		r.placeThings()
		r.placeOthers()
		r.note(r.state.Step(r.queued))
		r.queued = nil
	}
	r.look()
	r.syncOthers()
	r.reportLosses()
	if me := r.seen.Player(r.me); me != nil && !r.ordered {
		r.self.observe(r.parts.Stance(r.me), r.clock, r.policy)
		r.claimThings(me)
	}
	r.self.observeRig(r.clock)
}

func (r *Replica) recentReset() int64 {
	if r.clock < r.resetAt+resetSpreads {
		return r.resetAt
	}
	return 0
}

// forgetAtReset drops what others have told, if the next step resets the world. It would put things back as they were.
func (r *Replica) forgetAtReset() {
	before := r.resetAt
	for _, in := range r.queued {
		// Outside an arena, the only command is to start again.
		if in.GetInput().GetHost().GetAction() == pb.HostAction_HOST_ACTION_RESET || in.GetInput().GetCommand() != nil {
			r.resetAt = in.GetStampUs()
		}
	}
	if r.resetAt == before {
		return
	}
	for i := range r.things {
		r.things[i].interpolator, r.things[i].progress = interpolator{}, 0
	}
	for _, o := range r.others {
		o.stance, o.body = ownership.Stance{}, [3]interpolator{}
	}
	r.tellAll()
}

func (r *Replica) update() *pb.Update {
	if r.seen.Player(r.me) == nil {
		return nil
	}
	beat := !r.policy.predicts() && r.clock >= r.nextBeat
	if beat {
		if r.nextBeat += r.policy.period; r.nextBeat <= r.clock {
			r.nextBeat = r.clock + r.policy.period
		}
	}
	u := &pb.Update{
		Player: uint32(r.me), StampUs: r.clock, ResetUs: r.recentReset(),
		Avatar: r.self.avatar(r.clock, r.policy, beat), Rig: r.self.limbs(r.clock, r.policy, beat), Things: r.tellThings(beat),
	}
	u.Inputs, r.grabs = r.grabs, nil
	if u.Avatar == nil && u.Rig == nil && u.Things == nil && u.Inputs == nil {
		return nil
	}
	return u
}

// tellAll has the next update leave nothing out.
func (r *Replica) tellAll() {
	r.self.body.urgent, r.self.head.urgent = true, true
	for i := range r.things {
		if t := &r.things[i]; t.source != nil {
			t.source.urgent = true
		}
	}
}

// Pose takes the player's own head and hands.
func (r *Replica) Pose(rig view.Rig) { r.self.rig, r.self.posed, r.self.fresh = rig, true, true }

// View fills v with the world after the last step, rigs included.
func (r *Replica) View(v *view.View) {
	v.Set(&r.seen)
	for i := range v.Players {
		p := &v.Players[i]
		if o := r.others[p.ID]; o != nil {
			p.Rig, p.Posed = o.rig(r.clock)
		} else {
			p.Rig, p.Posed = r.self.rig, r.self.posed
		}
	}
}
