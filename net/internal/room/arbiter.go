package room

import (
	"github.com/tandem-vr/tandem/net/internal/order"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

const (
	// visitEvery spaces changes to the list of visitors, since each is sent to every client.
	visitEvery = 200_000
	// maxCatchUp is the most that an arbiter makes up for after a stall. Beyond it, stamps jump.
	maxCatchUp = 250_000
	// restAfter is how long an empty room goes on ticking.
	restAfter = 1_000_000
	// saveEvery, with the time that a save takes, bounds what a room loses when every relay is killed.
	saveEvery = 3_000_000
	// shareEvery bounds what a successor has to replay before it can seat joiners.
	shareEvery = 3 * saveEvery
	// maxUnsimulated is how many frames are sealed beyond the last checkpoint. They bound what a slow world
	// keeps in memory, and how long a setting that lightens it waits to be stepped.
	maxUnsimulated = 1500
	// checkpointVersion is that of the stored format.
	checkpointVersion = 1
)

const slowSentence = "The arbiter cannot simulate this world fast enough."

// arbiter is the state of the one relay that seals a room's frames.
type arbiter struct {
	// offset turns this relay's clock into room time.
	offset    int64
	sequencer *order.Sequencer
	delay     *order.Delay
	// need is the delay that the players need, or 0.
	need int64

	members             members
	occupiedAt, visitAt int64
	// unsettled means that the roster may not match the members' attendance.
	unsettled bool
	followers []Follower

	// askers want a checkpoint, with the world if true.
	askers                map[string]bool
	snapshotting          bool
	saveAt, shareAt       int64
	savedTick, sharedTick uint64

	moving
}

// lead begins this relay's term.
func (r *Room) lead() {
	epoch := r.term.GetEpoch()
	if r.base == nil {
		r.replace(&rpb.Checkpoint{Version: checkpointVersion, RulesVersion: scene.RulesVersion, Last: &pb.Frame{Epoch: epoch}}, r.Spec, r.World)
	}
	delay := r.newDelay()
	// Stamps start well above 0, which stands for no stamp.
	roomTime := max(r.last.GetStartUs()+order.SealAge(delay.Value()), order.MaxDelay*4)
	if r.estimate.Ready() {
		roomTime = max(r.last.GetStartUs(), r.estimate.Remote(r.now))
	}
	a := &arbiter{
		offset: roomTime - r.now, delay: delay, sequencer: order.NewSequencer(epoch, r.last, 0),
		visitAt: r.now, members: members{bySite: map[string]*member{}}, askers: map[string]bool{}, savedTick: r.base.GetLast().GetTick(), sharedTick: r.last.GetTick(),
	}
	a.sequencer.Counts = r.Counts
	for player, seat := range r.roster.seats {
		a.sequencer.Seat(player, seat.GetSequence())
	}
	r.arbiter, r.led, r.copying, r.attendAt = a, epoch, copying{sealed: r.last.GetTick()}, r.now
	r.Logger.Info("arbitrating", "epoch", epoch, "tick", r.last.GetTick())

	r.Outlet.Simulate(Job{Epoch: epoch, Load: withWorld(r.base, r.World)})
	for _, entry := range r.sinceBase() {
		r.Outlet.Simulate(Job{Entry: entry})
	}
	r.resting = r.last.GetTick() == 0
	a.wake(r.now)
	// The last arbiter's save may be nearly due.
	a.saveAt = r.now + beatEvery
	r.hear("")
	for _, submit := range r.standby {
		r.takeSubmit(submit)
	}
	r.standby = nil
	r.answer(Everyone, 0)
}

func (a *arbiter) wake(now int64) {
	a.members.graceUntil, a.occupiedAt, a.unsettled = now+attendsFor, now, true
	a.saveAt, a.shareAt = now+saveEvery, now+shareEvery
}

func (r *Room) takeAttendance(from string, attendance *rpb.Attendance) {
	a := r.arbiter
	a.members.bySite[from] = &member{Attendance: attendance, heardAt: r.now}
	a.unsettled = true
	if r.resting && len(attendance.GetClaims())+len(attendance.GetLeaving())+len(attendance.GetCommands()) > 0 {
		r.resting = false
		a.wake(r.now)
	}
	if r.stalled != "" {
		r.checkLease()
	}
	r.answer(from, attendance.GetSentUs())
}

func (r *Room) answer(to string, echo int64) {
	answer := &rpb.Answer{EchoUs: echo, NowUs: r.Time(), Stalled: r.stalled, Tick: r.last.GetTick(), Resting: r.resting, Invite: r.roster.access.invite}
	if m := r.arbiter.members.bySite[to]; m != nil {
		answer.Full, m.full = m.full, nil
	}
	r.send(to, &rpb.Envelope{Body: &rpb.Envelope_Answer{Answer: answer}})
}

func (r *Room) takeSubmit(submit *rpb.Submit) {
	if r.arbiter == nil {
		r.keepForSuccession(submit)
		return
	}
	seat := r.roster.byToken[string(submit.GetToken())]
	for _, in := range submit.GetInputs() {
		// A member whose clock is ahead must not hold its players' inputs back.
		offered := &pb.OrderedInput{Player: seat.GetPlayer(), Sequence: in.GetSequence(), StampUs: min(in.GetStampUs(), r.Time()), MadeUs: in.GetMadeUs(), Input: in.GetInput()}
		if seat.GetMuted() && in.GetInput().GetChat() != nil {
			offered.Input = new(pb.Input)
		}
		if r.onArrival() {
			offered.StampUs = r.Time()
		}
		r.arbiter.sequencer.Offer(offered)
	}
}

// nextSeal is in room time.
func (r *Room) nextSeal() int64 {
	if r.resting || r.stalled != "" {
		return Never
	}
	return r.arbiter.sequencer.SealAt(r.arbiter.delay.Value())
}

func (r *Room) seal() {
	a := r.arbiter
	if r.Time() < r.nextSeal() {
		return
	}
	if r.Time()-r.nextSeal() > maxCatchUp {
		a.sequencer.SkipTo(r.Time() - order.SealAge(a.delay.Value()))
	}
	for r.Time() >= r.nextSeal() {
		entry := new(rpb.Entry)
		if a.unsettled {
			r.seat(entry)
		}
		entry.Frame = a.sequencer.Seal(a.delay.Value())
		a.delay.Step(a.need)
		entry.Rest = r.now-a.occupiedAt > restAfter && r.now > a.members.graceUntil && a.sequencer.Empty() && len(r.occupiedSites()) == 0
		r.send(Everyone, &rpb.Envelope{Body: &rpb.Envelope_Entry{Entry: entry}})
		r.sealed, r.resting = entry.GetFrame().GetTick(), entry.GetRest()
		r.record(entry)
		if entry.GetConditions() != nil {
			a.delay = r.newDelay()
		}
		r.count(entry.GetFrame())
		r.Outlet.Simulate(Job{Entry: entry, Followers: a.followers})
	}
	r.flushFrames()
	if r.resting {
		a.saveAt, a.shareAt, a.moving = r.now, r.now, moving{}
		r.snapshot()
	}
	r.handOver()
}

// seat writes into the next entry whatever makes the roster match the members' attendance.
func (r *Room) seat(entry *rpb.Entry) {
	a := r.arbiter
	s := seating{
		roster: r.roster, members: &a.members, sequencer: a.sequencer, size: int(r.Spec.GetSize()),
		now: r.now, roomTime: r.Time(), mayVisit: r.now >= a.visitAt, entry: entry,
	}
	s.run()
	a.unsettled, a.need, a.followers = s.unsettled, order.Fit(s.needs), s.asked.followers
	if len(s.asked.claims) > 0 {
		a.occupiedAt = r.now
	}
	if entry.GetVisitors() != nil {
		a.visitAt = r.now + visitEvery
	}
	for _, site := range s.refused {
		r.answer(site, 0)
	}
}

func (r *Room) count(frame *pb.Frame) {
	r.Counts.Frames.Add(1)
	for _, in := range frame.GetInputs() {
		if in.GetLate() {
			r.Counts.Late.Add(1)
		}
	}
}

// preside is the arbiter's share of each beat.
func (r *Room) preside() {
	a := r.arbiter
	if r.resting {
		return
	}
	a.members.expire(r.now)
	a.unsettled = true
	r.checkLease()
	if r.stalled != "" {
		// This wakes members that missed the frames, and finds any that know a later term.
		r.answer(Everyone, 0)
	}
	if r.now >= a.saveAt && r.last.GetTick() > a.savedTick || len(a.askers) > 0 {
		r.snapshot()
	}
	r.considerMoving()
}

// checkLease stops the sealing while a successor could have been chosen.
func (r *Room) checkLease() {
	a, known := r.arbiter, r.Outlet.Map()
	reached := len(a.members.bySite)
	if a.members.bySite[r.Site] == nil {
		reached++
	}
	switch {
	case known.Size >= 3 && reached < known.Majority() && r.now > a.members.graceUntil:
		r.stall(minoritySentence(reached, known))
	case r.backlog() >= maxUnsimulated:
		r.stall(slowSentence)
	case r.stalled != "":
		r.stalled, a.members.graceUntil = "", r.now+attendsFor
	}
}
