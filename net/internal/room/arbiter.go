package room

import (
	"bytes"
	"maps"
	"slices"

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
	// saveAddedWithin is how soon a save follows an Add. Its player has pinged by then, and so learns of that save.
	saveAddedWithin = 400_000
	// shareEvery bounds what a successor has to replay before it can seat joiners.
	shareEvery = 3 * saveEvery
	// maxUnsimulated is how many frames are sealed beyond the last checkpoint. They bound what a slow world
	// keeps in memory, and how long a setting that lightens it waits to be stepped.
	maxUnsimulated = 1500
	// checkpointVersion is that of the stored format.
	checkpointVersion = 1
)

const slowSentence = "The arbiter cannot simulate this world fast enough."

// arbiter seals a room's frames, for one term. It knows nothing of how terms begin and end.
type arbiter struct {
	*env
	log *replication

	sequencer *order.Sequencer
	delay     *order.Delay
	// need is the delay that the players need of whole frames, or 0. inParts means that they all take prefixes.
	need    int64
	inParts bool

	members             members
	occupiedAt, visitAt int64
	// unsettled means that the roster may not match the members' attendance.
	unsettled bool
	followers []Follower
	// archived, unless nil, is the input that goes in the next frame for an archive that has been stored.
	archived *pb.Input

	// resyncs want a checkpoint, with the world if true.
	resyncs               map[string]bool
	snapshotting          bool
	saveAt, shareAt       int64
	savedTick, sharedTick uint64
}

// newArbiter carries on from the log's last frame.
func newArbiter(e *env, log *replication) *arbiter {
	a := &arbiter{env: e, log: log, visitAt: e.now, members: members{bySite: map[string]*member{}}, resyncs: map[string]bool{}}
	epoch := a.term.GetEpoch()
	if a.log.base == nil {
		a.log.replace(&rpb.Checkpoint{Version: checkpointVersion, RulesVersion: scene.RulesVersion, Last: &pb.Frame{Epoch: epoch}}, a.log.spec, a.log.world)
	}
	delay := a.log.newDelay()
	// Stamps start well above 0, which stands for no stamp.
	roomTime := max(a.log.last.GetStartUs()+order.SealAge(delay.Value(), 0), order.MaxDelay*4)
	if a.log.estimate.Ready() {
		roomTime = max(a.log.last.GetStartUs(), a.log.estimate.Remote(a.now))
	}
	a.log.startLeading(roomTime)
	a.delay, a.sequencer = delay, order.NewSequencer(epoch, a.log.last, 0)
	a.savedTick, a.sharedTick = a.log.base.GetLast().GetTick(), a.log.last.GetTick()
	a.sequencer.Counts, a.sequencer.Lag = a.Counts, int64(a.log.last.GetLagUs())
	for player, seat := range a.log.roster.seats {
		a.sequencer.Seat(player, seat.GetSequence())
	}
	if prefix := a.log.nextPrefix(); prefix != nil {
		a.sequencer.Continue(prefix)
	}
	a.Logger.Info("arbitrating", "epoch", epoch, "tick", a.log.last.GetTick())

	a.Outlet.Simulate(Job{Epoch: epoch, Load: withWorld(a.log.base, a.log.world)})
	for _, entry := range a.log.sinceBase() {
		a.Outlet.Simulate(Job{Entry: entry})
	}
	a.log.resting = a.log.last.GetTick() == 0
	a.wake(a.now)
	// The last arbiter's save may be nearly due.
	a.saveAt = a.now + beatEvery
	return a
}

func (a *arbiter) wake(now int64) {
	a.members.graceUntil, a.occupiedAt, a.unsettled = now+attendsFor, now, true
	a.saveAt, a.shareAt = now+saveEvery, now+shareEvery
}

func (a *arbiter) takeAttendance(from string, attendance *rpb.Attendance) {
	// One that was overtaken is out of date. One that seems older still is from a relay that has started again.
	if last := a.members.bySite[from]; last != nil && last.GetSentUs() > attendance.GetSentUs() && last.GetSentUs()-attendance.GetSentUs() < attendsFor {
		return
	}
	a.members.bySite[from] = &member{Attendance: attendance, heardAt: a.now}
	a.unsettled = true
	if a.log.resting && len(attendance.GetClaims())+len(attendance.GetLeaving())+len(attendance.GetCommands()) > 0 {
		a.log.resting = false
		a.wake(a.now)
	}
	if a.log.stalled != "" {
		a.checkLease()
	}
	a.answer(from, attendance.GetSentUs())
}

func (a *arbiter) answer(to string, echo int64) {
	answer := &rpb.Answer{EchoUs: echo, NowUs: a.log.time(), Stalled: a.log.stalled, Tick: a.log.last.GetTick(), Resting: a.log.resting, Invite: a.log.roster.access.invite}
	answer.SavedTick = a.log.saved
	if m := a.members.bySite[to]; m != nil {
		answer.Full, m.full = m.full, nil
	}
	a.send(to, &rpb.Envelope{Body: &rpb.Envelope_Answer{Answer: answer}})
}

func (a *arbiter) takeSubmit(submit *rpb.Submit) {
	seat := a.log.roster.byToken[string(submit.GetToken())]
	for _, in := range submit.GetInputs() {
		// A member whose clock is ahead must not hold its players' inputs back.
		offered := &pb.OrderedInput{Player: seat.GetPlayer(), Sequence: in.GetSequence(), StampUs: min(in.GetStampUs(), a.log.time()), MadeUs: in.GetMadeUs(), Input: in.GetInput()}
		if !a.log.roster.permits(seat, in.GetInput()) {
			offered.Input = new(pb.Input)
		}
		if a.log.onArrival() {
			offered.StampUs = a.log.time()
		}
		a.sequencer.Offer(offered)
	}
}

// nextSeal is in room time.
func (a *arbiter) nextSeal() int64 {
	if a.log.resting || a.log.stalled != "" {
		return Never
	}
	return a.sequencer.SealAt(a.delay.Value())
}

// seal needs a frame, or a part of one, to be due.
func (a *arbiter) seal() {
	last := a.log.last
	for a.log.time() >= a.nextSeal() {
		if a.log.time()-a.nextSeal() > maxCatchUp {
			a.sequencer.SkipTo(a.log.time() - order.SealAge(a.delay.Value(), a.sequencer.Lag))
		}
		if a.sequencer.PartIsNext() {
			if prefix := a.sequencer.SealPart(a.delay.Value()); prefix != nil {
				a.announce(&rpb.Envelope{Body: &rpb.Envelope_Prefix{Prefix: prefix}})
			}
			continue
		}
		entry := new(rpb.Entry)
		if a.unsettled {
			a.seat(entry)
		}
		if a.archived != nil {
			a.sequencer.Insert(0, a.archived)
			a.archived = nil
		}
		entry.Frame = a.sequencer.Seal(a.delay.Value())
		entry.Rest = a.now-a.occupiedAt > restAfter && a.now > a.members.graceUntil && a.sequencer.Empty() && len(a.log.occupiedSites()) == 0
		a.send(Everyone, &rpb.Envelope{Body: &rpb.Envelope_Entry{Entry: entry}})
		a.log.sealed, a.log.resting = entry.GetFrame().GetTick(), entry.GetRest()
		a.log.record(entry)
		if entry.GetConditions() != nil {
			a.delay = a.log.newDelay()
		}
		a.adjustDelay()
		a.note(entry.GetFrame())
		a.Outlet.Simulate(Job{Entry: entry, Followers: a.followers})
	}
	if a.log.last != last {
		a.log.reader.flushFrames()
	}
	if a.log.resting {
		a.saveAt, a.shareAt = a.now, a.now
		a.snapshot()
	}
}

// adjustDelay comes between frames. In the models that stamp on arrival nothing is gained by parts.
func (a *arbiter) adjustDelay() {
	switch s := a.sequencer; {
	case !a.inParts || a.log.restamps():
		a.delay.Step(a.need)
		s.Lag = 0
	case a.need > 0:
		a.delay.Step(a.need - order.Lag)
		// Until every relay has attended, the farthest players' need may be unknown.
		if s.Lag == 0 || a.now > a.members.graceUntil {
			s.Lag = order.ChooseLag(s.Lag, a.delay.Value(), a.need)
		}
	}
}

// seat writes into the next entry whatever makes the roster match the members' attendance.
func (a *arbiter) seat(entry *rpb.Entry) {
	s := seating{
		roster: a.log.roster, members: &a.members, sequencer: a.sequencer, size: int(a.log.spec.GetSize()),
		now: a.now, roomTime: a.log.time(), mayVisit: a.now >= a.visitAt, entry: entry,
	}
	s.run()
	a.unsettled, a.need, a.inParts, a.followers = s.unsettled, order.Fit(s.needs), !s.needWhole, s.asked.followers
	if len(s.asked.claims) > 0 {
		a.occupiedAt = a.now
	}
	if entry.GetVisitors() != nil {
		a.visitAt = a.now + visitEvery
	}
	for _, site := range s.refused {
		a.answer(site, 0)
	}
}

// note counts a frame, and hurries the saving of what it adds.
func (a *arbiter) note(frame *pb.Frame) {
	a.Counts.Frames.Add(1)
	for _, in := range frame.GetInputs() {
		if in.GetLate() {
			a.Counts.Late.Add(1)
		}
		if in.GetInput().GetAdd() != nil {
			a.saveAt = min(a.saveAt, a.now+saveAddedWithin)
		}
	}
}

func (a *arbiter) beat() {
	a.members.expire(a.now)
	a.unsettled = true
	a.checkLease()
	if a.log.stalled != "" {
		// This wakes members that missed the frames, and finds any that know a later term.
		a.answer(Everyone, 0)
	}
	if a.now >= a.saveAt && a.log.last.GetTick() > a.savedTick || len(a.resyncs) > 0 {
		a.snapshot()
	}
}

// checkLease stops the sealing while a successor could have been chosen.
func (a *arbiter) checkLease() {
	known := a.Outlet.Map()
	reached := len(a.members.bySite)
	if a.members.bySite[a.Site] == nil {
		reached++
	}
	switch {
	case known.Size >= 3 && reached < known.Majority() && a.now > a.members.graceUntil:
		a.log.stall(minoritySentence(reached, known))
	case a.log.backlog() >= maxUnsimulated:
		a.log.stall(slowSentence)
	case a.log.stalled != "":
		a.log.stalled, a.members.graceUntil = "", a.now+attendsFor
	}
}

func (a *arbiter) takeResync(from string, resync *rpb.Resync) {
	a.resyncs[from] = !bytes.Equal(resync.GetWorldDigest(), a.log.spec.GetWorldDigest())
	a.snapshot()
}

func (a *arbiter) snapshot() {
	if !a.snapshotting {
		a.snapshotting = true
		a.Outlet.Simulate(Job{Snapshot: true})
	}
}

func (a *arbiter) distribute(checkpoint *rpb.Checkpoint) {
	tick := checkpoint.GetLast().GetTick()
	a.snapshotting = false
	a.log.rebase(checkpoint)
	if a.now >= a.saveAt && tick > a.savedTick {
		a.saveAt, a.savedTick = a.now+saveEvery, tick
		a.Outlet.Save(withWorld(checkpoint, a.log.world))
	}
	if a.now >= a.shareAt && tick > a.sharedTick {
		a.shareAt, a.sharedTick = a.now+shareEvery-beatEvery, tick
		a.send(Everyone, &rpb.Envelope{Body: &rpb.Envelope_Checkpoint{Checkpoint: checkpoint}})
	}
	for _, site := range slices.Sorted(maps.Keys(a.resyncs)) {
		sent := checkpoint
		if a.resyncs[site] {
			sent = withWorld(checkpoint, a.log.world)
		}
		a.send(site, &rpb.Envelope{Body: &rpb.Envelope_Checkpoint{Checkpoint: sent}})
	}
	clear(a.resyncs)
	if a.log.resting && a.savedTick < a.log.last.GetTick() {
		a.saveAt, a.shareAt = a.now, a.now
		a.snapshot()
	}
}

func (a *arbiter) simulated(result Result) {
	if result.Check != nil {
		a.announce(&rpb.Envelope{Body: &rpb.Envelope_Check{Check: result.Check}})
	}
	if result.Places != nil {
		a.announce(&rpb.Envelope{Body: &rpb.Envelope_Places{Places: result.Places}})
	}
	for _, site := range slices.Sorted(maps.Keys(result.Views)) {
		a.send(site, &rpb.Envelope{Body: &rpb.Envelope_Views{Views: result.Views[site]}})
	}
	if result.Checkpoint != nil {
		result.Checkpoint.Spec = a.log.spec
		a.distribute(result.Checkpoint)
	}
}
