package owned

import (
	"cmp"
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// listenFirst is how long a new replica waits to hear of owners before it adopts what has none.
	listenFirst = 3 * second / 2
	// keepFor is how long an owner keeps a thing from those who only bump it, so that it does not flap between two.
	keepFor = second / 2
	// A thing is about to be kicked within kickRange metres of the feet, and hit within hitGap of another.
	kickRange, hitGap = 0.42, 0.15
	// maxThings keeps an update well within a message. The rest go in the next.
	maxThings = 64
	// topNumber is the highest that a claim has. One made more than maxEarly ahead of the receiver's time is ignored.
	topNumber, maxEarly = math.MaxInt32, second
)

// claim is a player's right to a thing. The zero value is nobody's, and loses to all.
type claim struct {
	number uint32
	at     int64
	owner  view.PlayerID
}

func (c claim) compare(d claim) int {
	byTime := cmp.Compare(d.at, c.at)
	if c.number == topNumber {
		// No number can beat it, so a later claim does.
		byTime = -byTime
	}
	return cmp.Or(cmp.Compare(c.number, d.number), byTime, cmp.Compare(d.owner, c.owner))
}

// next returns a claim that beats c.
func (c claim) next(owner view.PlayerID, now int64) claim {
	if c.number == topNumber {
		return claim{topNumber, max(now, c.at+1), owner}
	}
	return claim{c.number + 1, now, owner}
}

type thing struct {
	id view.ThingID
	claim
	// changedAt is when it was last seen to change owner, and heardAt when that owner last told of it.
	changedAt, heardAt int64
	// While it is the player's own: what sends it, and whether it moved in the last step.
	source *source
	moving bool
	// While it is another's: what shows it, and when their last word on it was made.
	interpolator interpolator
	stamp        int64
	progress     float32
}

func (r *Replica) receiveThing(from view.PlayerID, told *pb.OwnedThing, stamp, now int64) {
	if told.GetThing() == 0 || uint64(told.GetThing()) > uint64(len(r.things)) || told.GetNumber() == 0 || told.GetNumber() > topNumber || told.GetClaimedUs() > now+maxEarly {
		return
	}
	t, theirs := &r.things[told.GetThing()-1], claim{told.GetNumber(), told.GetClaimedUs(), from}
	order := theirs.compare(t.claim)
	if order < 0 && r.lapsed(t) {
		order = 1
	}
	switch {
	case order < 0 && t.source != nil:
		t.source.stale = true
		return
	case order < 0, order == 0 && stamp < t.stamp:
		return
	case order > 0:
		if t.source != nil || !t.interpolator.known {
			r.giveUp(t, theirs, now)
		}
		t.claim, t.changedAt = theirs, now
	}
	t.stamp, t.heardAt, t.progress = stamp, now, float32(told.GetProgress())/1000
	t.interpolator.receive(told.GetTrack(), stamp, now, r.policy)
}

// lapsed reports whether another's claim has not been renewed for so long that it no longer counts.
// Otherwise one that only some players heard of would keep them apart for good.
func (r *Replica) lapsed(t *thing) bool {
	return t.source == nil && r.clock-t.heardAt > r.policy.silence()*int64(1+len(r.things)/maxThings)
}

// heldByAbsent reports whether a thing's owner has lost their connection so lately that they still hold it.
func (r *Replica) heldByAbsent(seen *view.Thing, t *thing) bool {
	return !r.others[t.owner].here() && slices.Contains(seen.Holders, t.owner)
}

// giveUp stops stepping a thing. If both players thought that they had won it, this one is told.
func (r *Replica) giveUp(t *thing, to claim, now int64) {
	seen, winner := r.seen.Thing(t.id), r.others[to.owner].stance
	if seen != nil && to.number == t.number && slices.Contains(seen.Holders, r.me) && (slices.Contains(winner.Holds[:], t.id) || winner.Rides == t.id) {
		r.contested = append(r.contested, view.Event{
			Kind: view.Lost, Player: r.me, Other: to.owner, Thing: t.id, Text: seen.Title,
			Duration: time.Duration(min(max(t.at-to.at, 0), second)) * time.Microsecond,
		})
	}
	motion, _ := r.parts.Motion(t.id)
	t.source = nil
	t.interpolator.place(motion.Pose, mgl32.Vec3{}, now)
}

// reportLosses tells of each contested thing that the last step took from the player's hand.
func (r *Replica) reportLosses() {
	for _, lost := range r.contested {
		if seen := r.seen.Thing(lost.Thing); seen != nil && !slices.Contains(seen.Holders, r.me) {
			lost.Tick = r.seen.Tick
			r.events = append(r.events, lost)
		}
	}
	r.contested = nil
}

// placeThings puts other players' things where they are taken to be.
func (r *Replica) placeThings() {
	for i := range r.things {
		t := &r.things[i]
		if t.source != nil || !t.interpolator.known {
			continue
		}
		motion, owner := ownership.Motion{Pose: t.interpolator.at(r.clock), Progress: t.progress}, t.owner
		motion.Position[1] = max(motion.Position[1], 0)
		motion.Velocity, motion.Spin = t.interpolator.velocity(r.clock, r.policy), t.interpolator.course.spin
		if !r.others[owner].here() {
			// It is stepped here until someone adopts it, from the last place that is certain.
			motion.Pose, motion.Velocity = t.interpolator.course.Pose, mgl32.Vec3{}
			owner, t.interpolator = 0, interpolator{}
		}
		r.parts.SetMotion(t.id, owner, motion)
	}
}

// claimThings takes what the player grabs or is about to bump, and notes where all of their own is.
func (r *Replica) claimThings(me *view.Player) {
	adopts := r.clock-r.began >= listenFirst && !me.Away && r.firstHere()
	walking, _ := r.self.body.traces[0].rates(tick, false)
	r.moving = r.moving[:0]
	for i := range r.seen.Things {
		if seen := &r.seen.Things[i]; r.things[seen.ID-1].source != nil && r.things[seen.ID-1].moving {
			r.moving = append(r.moving, seen)
		}
	}
	for i := range r.seen.Things {
		seen := &r.seen.Things[i]
		t := &r.things[seen.ID-1]
		free := len(seen.Holders) == 0 && r.clock-t.changedAt >= keepFor
		switch {
		case t.source != nil:
		case slices.Contains(seen.Holders, r.me) && !slices.Contains(seen.Holders, t.owner),
			adopts && !r.heldByAbsent(seen, t) && (!r.others[t.owner].here() || r.lapsed(t)),
			free && (kicks(me.Position, walking, seen) || r.hits(seen)):
			r.take(t)
		}
	}
	for i := range r.things {
		if t := &r.things[i]; t.source != nil {
			r.observe(t, slices.Contains(me.Holds[:], t.id) || me.Rides == t.id)
		}
	}
}

// firstHere reports whether this is the lowest player who is here, who adopts what has no owner.
func (r *Replica) firstHere() bool {
	for id, o := range r.others {
		if id < r.me && o.here() {
			return false
		}
	}
	return true
}

func kicks(feet, velocity mgl32.Vec3, t *view.Thing) bool {
	way := t.Position.Sub(feet)
	return way.Y() > -t.Radius && way.Y() < 1.4+t.Radius && way.Dot(velocity) > 0 && (mgl32.Vec2{way.X(), way.Z()}).Len() < t.Radius+kickRange
}

// hits reports whether one of the player's own things is about to hit a slower one.
func (r *Replica) hits(target *view.Thing) bool {
	for _, own := range r.moving {
		way := target.Position.Sub(own.Position)
		if own.Velocity.LenSqr() > target.Velocity.LenSqr() && way.Dot(own.Velocity) > 0 && way.Len() < own.Radius+target.Radius+hitGap {
			return true
		}
	}
	return false
}

func (r *Replica) take(t *thing) {
	motion, _ := r.parts.Motion(t.id)
	r.parts.SetMotion(t.id, 0, motion)
	*t = thing{id: t.id, claim: t.next(r.me, r.clock), changedAt: r.clock, source: newSource(tick, 0)}
	// Others must not see the claim before the hand that explains it.
	r.self.body.urgent = true
}

func (r *Replica) observe(t *thing, held bool) {
	motion, _ := r.parts.Motion(t.id)
	trace := &t.source.traces[0]
	moving := len(trace.samples) > 0 && trace.last().Pose != motion.Pose
	// Where it comes to rest is sent exactly.
	t.source.stale = t.source.stale || t.moving && !moving && !held || !moving && motion.Progress != t.progress
	t.source.urgent = t.source.urgent || motion.Progress == 1 && t.progress != 1
	t.moving, t.progress = moving, motion.Progress
	if trace.lever, trace.spin = 0, motion.Spin; held {
		trace.lever, trace.spin = rigLever, mgl32.Vec3{}
	}
	trace.add(r.clock, motion.Pose)
}

func (r *Replica) tellThings(beat bool) (told []*pb.OwnedThing) {
	for n := 0; n < len(r.things) && len(told) < maxThings; n++ {
		r.cursor = (r.cursor + 1) % len(r.things)
		t := &r.things[r.cursor]
		if t.source == nil {
			continue
		}
		if tracks := t.source.due(r.clock, r.policy, beat, false); tracks != nil {
			told = append(told, &pb.OwnedThing{
				Thing: uint32(t.id), Number: t.number, ClaimedUs: t.at, Track: tracks[0], Progress: uint32(scene.Thousandths(t.progress)),
			})
		}
	}
	return told
}
