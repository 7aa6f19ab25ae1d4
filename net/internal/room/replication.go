package room

import (
	"bytes"
	"cmp"
	"maps"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// maxGap is the most frames that are fetched, and not replaced by a checkpoint.
	maxGap = keptFrames - 100
	// maxResent bounds one answer to Missing.
	maxResent    = 200
	missingEvery = 100_000
	resyncEvery  = 700_000
)

// replication keeps this relay's copy of the order equal to the arbiter's, and knows what
// follows from it: room time, the conditions, and whether frames are coming.
type replication struct {
	*env
	history
	reader logReader
	spec   *rpb.Spec
	world  []byte

	// Room time is this relay's clock plus offset while it is leading, and otherwise an estimate.
	leading  bool
	offset   int64
	estimate clock.Estimator

	// A resting room has nobody in it, and seals no frames. stalled says why else none are coming.
	resting bool
	stalled string
	// heardAt is when the arbiter last spoke, and checkedAt when the history was last known to be complete.
	heardAt, checkedAt int64
	// answeredInvite is the room's invite as the arbiter last gave it.
	answeredInvite uint32

	// prefix is the longest that has come of the latest frame to have one.
	prefix *pb.Frame

	// lost means that the history is not the arbiter's, and only a checkpoint will mend it.
	lost bool
	// The rest starts afresh with each term. ahead are entries that came after a gap.
	ahead map[uint64]*rpb.Entry
	// sealed is the last tick that the arbiter is known to have.
	sealed uint64
	// saved is the last tick of this term that the store is known to have a checkpoint of.
	saved uint64
	// No Missing or Resync is sent before these times.
	missing, resync pause
}

// logReader is told how the copy changes. It is all that replication and the arbiter know of clients.
type logReader interface {
	// recorded follows each entry, and flushFrames each batch of them.
	recorded(*rpb.Entry)
	flushFrames()
	// sendPrefix is given each longer prefix of the frame after the last.
	sendPrefix(*pb.Frame)
	// restartGuests follows the replacement of the history, and dismissWelcomed precedes that of the world.
	restartGuests()
	dismissWelcomed()
}

// pause spaces out a request. Its zero value is over.
type pause struct {
	begun bool
	until int64
}

// pass reports whether the pause is over, and if so begins another.
func (p *pause) pass(now, length int64) bool {
	if p.begun && now < p.until {
		return false
	}
	p.begun, p.until = true, now+length
	return true
}

func (r *replication) synced() bool { return r.base != nil && !r.lost && r.world != nil }

func (r *replication) takeEntry(entry *rpb.Entry) {
	tick, last := entry.GetFrame().GetTick(), r.last
	if tick > r.sealed {
		r.sealed, r.resting = tick, entry.GetRest()
	}
	switch {
	case r.synced() && tick <= r.last.GetTick():
		r.lost = entry.GetFrame().GetEpoch() > r.last.GetEpoch()
	case r.synced() && order.Follows(r.last, entry.GetFrame()):
		r.record(entry)
	default:
		if r.ahead == nil || len(r.ahead) >= maxFrames {
			r.ahead = map[uint64]*rpb.Entry{}
		}
		r.ahead[tick] = entry
	}
	r.catchUp()
	r.reader.flushFrames()
	if prefix := r.nextPrefix(); prefix != nil && last != r.last {
		// It overtook the frame before it.
		r.reader.sendPrefix(prefix)
	}
}

func (r *replication) markRelayed(frame *pb.Frame) {
	for _, in := range frame.GetInputs() {
		if r.Probe != nil && in.GetSequence() != 0 {
			r.mark(machine.Relayed, machine.Kind(in.GetInput()), in.GetPlayer(), in.GetSequence())
		}
	}
}

func (r *replication) takePrefix(prefix *pb.Frame) {
	if cmp.Or(compare(prefix, r.prefix), cmp.Compare(len(prefix.GetInputs()), len(r.prefix.GetInputs()))) <= 0 {
		return
	}
	if r.prefix = prefix; r.nextPrefix() != nil {
		r.reader.sendPrefix(prefix)
	}
}

// nextPrefix returns what is known of the frame after the last, or nil.
func (r *replication) nextPrefix() *pb.Frame {
	if r.prefix == nil || !r.synced() || !order.Follows(r.last, r.prefix) {
		return nil
	}
	return r.prefix
}

// catchUp records what no longer waits behind a gap, and asks for the rest.
func (r *replication) catchUp() {
	for r.synced() && len(r.ahead) > 0 {
		entry := r.ahead[r.last.GetTick()+1]
		if entry == nil {
			break
		}
		delete(r.ahead, r.last.GetTick()+1)
		if r.lost = !order.Follows(r.last, entry.GetFrame()); !r.lost {
			r.record(entry)
		}
	}
	if r.synced() && r.sealed > r.last.GetTick()+maxGap {
		r.lost = true
	}
	switch {
	case r.leading || r.resting:
	case !r.synced() || r.backlog() > maxFrames/3:
		r.askForCheckpoint()
	case r.sealed > r.last.GetTick() && r.missing.pass(r.now, missingEvery):
		r.sendToArbiter(&rpb.Envelope{Body: &rpb.Envelope_Missing{Missing: &rpb.Missing{FromTick: r.last.GetTick() + 1}}})
	}
}

func (r *replication) askForCheckpoint() {
	if !r.resync.pass(r.now, resyncEvery) {
		return
	}
	resync := new(rpb.Resync)
	if r.world != nil {
		resync.WorldDigest = r.spec.GetWorldDigest()
	}
	r.sendToArbiter(&rpb.Envelope{Body: &rpb.Envelope_Resync{Resync: resync}})
}

func (r *replication) record(entry *rpb.Entry) {
	r.extend(entry)
	delete(r.ahead, entry.GetFrame().GetTick())
	r.checkedAt = r.now
	r.markRelayed(entry.GetFrame())
	r.reader.recorded(entry)
}

// resend answers Missing.
func (r *replication) resend(to string, from uint64) {
	for tick := from; tick < from+maxResent && r.at(tick) != nil; tick++ {
		r.send(to, &rpb.Envelope{Body: &rpb.Envelope_Entry{Entry: r.at(tick).entry}})
	}
}

func (r *replication) takeCheckpoint(checkpoint *rpb.Checkpoint) {
	r.resync = pause{}
	switch sameWorld := r.world != nil && bytes.Equal(checkpoint.GetSpec().GetWorldDigest(), r.spec.GetWorldDigest()); {
	case r.synced() && checkpoint.GetLast().GetTick() <= r.last.GetTick():
		if r.rebase(checkpoint); sameWorld {
			r.spec = checkpoint.GetSpec()
		}
	case sameWorld:
		r.replace(checkpoint, checkpoint.GetSpec(), r.world)
	case len(checkpoint.GetWorld()) > 0:
		r.reader.dismissWelcomed()
		r.replace(checkpoint, checkpoint.GetSpec(), checkpoint.GetWorld())
	}
	r.catchUp()
}

// replace discards the history. Clients that were following it start again.
func (r *replication) replace(base *rpb.Checkpoint, spec *rpb.Spec, world []byte) {
	r.reset(base)
	r.spec, r.world, r.lost, r.checkedAt = spec, world, false, r.now
	maps.DeleteFunc(r.ahead, func(tick uint64, _ *rpb.Entry) bool { return tick <= r.last.GetTick() })
	r.reader.restartGuests()
}

func (r *replication) roomTime(now int64) int64 {
	if r.leading {
		return now + r.offset
	}
	return r.estimate.Remote(now)
}

func (r *replication) ownTime(roomTime int64) int64 {
	if roomTime == Never {
		return Never
	}
	return roomTime - r.time() + r.now
}

func (r *replication) timeKnown() bool { return r.leading || r.estimate.Settled() }

func (r *replication) pathToArbiter() int64 {
	if path := r.Outlet.Map().Path(r.Site, r.term.GetArbiter()); path != mesh.Unknown {
		return path
	}
	return r.estimate.RoundTrip() / 2
}

// time returns room time.
func (r *replication) time() int64 { return r.roomTime(r.now) }

// live says whether the copy is as fresh as the arbiter's, and frames are coming.
func (r *replication) live() bool {
	return r.timeKnown() && !r.resting && r.stalled == "" && r.last.GetEpoch() == r.term.GetEpoch() && r.last.GetTick() >= r.sealed
}

// startLeading makes this relay's copy the one that the others follow.
func (r *replication) startLeading(roomTime int64) {
	r.leading, r.offset, r.lost = true, roomTime-r.now, false
	r.ahead, r.sealed, r.missing, r.resync = nil, r.last.GetTick(), pause{}, pause{}
}

// followNewTerm forgets the last arbiter, whose successor carries room time on.
func (r *replication) followNewTerm() {
	offset, known := r.time()-r.now, r.timeKnown()
	r.leading, r.estimate, r.saved = false, clock.Estimator{}, 0
	r.ahead, r.sealed, r.missing, r.resync = nil, 0, pause{}, pause{}
	// Round trips a little longer than the real ones start the estimate at the
	// old room time, and let it slew to the new arbiter's clock.
	for known && !r.estimate.Settled() {
		path := r.pathToArbiter() + 1000
		r.estimate.Add(r.now-2*path, r.now-path+offset, r.now-path+offset, r.now)
	}
}

func (r *replication) takeAnswer(answer *rpb.Answer) {
	if r.answeredInvite = answer.GetInvite(); r.leading {
		return
	}
	if r.saved = max(r.saved, answer.GetSavedTick()); answer.GetEchoUs() != 0 {
		r.estimate.Add(answer.GetEchoUs(), answer.GetNowUs(), answer.GetNowUs(), r.now)
	}
	if answer.GetTick() >= r.sealed {
		r.sealed, r.resting = answer.GetTick(), answer.GetResting()
	}
	if r.synced() && r.sealed == r.last.GetTick() {
		r.checkedAt = r.now
	}
	r.catchUp()
}

// load takes the store's checkpoint, if that is ahead of the history.
func (r *replication) load(saved *rpb.Checkpoint) {
	if r.world == nil {
		r.world = saved.GetWorld()
	}
	if saved.GetLast() != nil && (r.base == nil || compare(saved.GetLast(), r.last) > 0) {
		r.replace(saved, r.spec, r.world)
	}
}

func (r *replication) stall(why string) {
	if why != r.stalled && why != "" {
		r.Logger.Warn("stalled", "why", why)
	}
	r.stalled = why
}

// occupiedSites lists where the roster has players present.
func (r *replication) occupiedSites() (sites []string) {
	if r.roster == nil {
		return nil
	}
	for _, seat := range r.roster.seats {
		if !seat.GetAway() && !slices.Contains(sites, seat.GetSite()) {
			sites = append(sites, seat.GetSite())
		}
	}
	return sites
}

func (r *replication) restore(checkpoint *rpb.Checkpoint) {
	r.reset(checkpoint)
	for _, entry := range checkpoint.GetEntries() {
		if order.Follows(r.last, entry.GetFrame()) {
			r.extend(entry)
		}
	}
	r.checkedAt = r.now - staleAfter
}
