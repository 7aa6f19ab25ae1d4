package room

import (
	"bytes"

	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	// maxGap is the most frames that are fetched, and not replaced by a checkpoint.
	maxGap = keptFrames - 100
	// maxResent bounds one answer to Missing.
	maxResent    = 200
	missingEvery = 100_000
	resyncEvery  = 700_000
)

// copying keeps a member's history equal to the arbiter's. It starts afresh with each term.
type copying struct {
	// lost means that the history is not the arbiter's, and only a checkpoint will mend it.
	lost bool
	// ahead are entries that came after a gap.
	ahead map[uint64]*rpb.Entry
	// sealed is the last tick that the arbiter is known to have.
	sealed uint64
	// No Missing or Resync is sent before these times.
	missing, resync pause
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

func (r *Room) synced() bool { return r.base != nil && !r.lost && r.World != nil }

func (r *Room) takeEntry(entry *rpb.Entry) {
	tick := entry.GetFrame().GetTick()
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
	r.flushFrames()
}

// catchUp records what no longer waits behind a gap, and asks for the rest.
func (r *Room) catchUp() {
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
	case r.arbiter != nil || r.resting:
	case !r.synced() || r.backlog() > maxFrames/3:
		r.askForCheckpoint()
	case r.sealed > r.last.GetTick() && r.missing.pass(r.now, missingEvery):
		r.sendToArbiter(&rpb.Envelope{Body: &rpb.Envelope_Missing{Missing: &rpb.Missing{FromTick: r.last.GetTick() + 1}}})
	}
}

func (r *Room) askForCheckpoint() {
	if !r.resync.pass(r.now, resyncEvery) {
		return
	}
	resync := new(rpb.Resync)
	if r.World != nil {
		resync.WorldDigest = r.Spec.GetWorldDigest()
	}
	r.sendToArbiter(&rpb.Envelope{Body: &rpb.Envelope_Resync{Resync: resync}})
}

func (r *Room) record(entry *rpb.Entry) {
	r.extend(entry)
	delete(r.ahead, entry.GetFrame().GetTick())
	r.checkedAt = r.now
	if r.Probe != nil {
		for _, in := range entry.GetFrame().GetInputs() {
			if in.GetSequence() != 0 {
				r.mark(machine.Relayed, machine.Kind(in.GetInput()), in.GetPlayer(), in.GetSequence())
			}
		}
	}
	r.holdCues(entry.GetFrame())
	if changesRoster(entry) || r.unserved {
		r.serveAll()
	}
}

// resend answers Missing. A member that asks for too much has its history replaced.
func (r *Room) resend(to string, from uint64) {
	if r.arbiter != nil && from <= r.last.GetTick() && r.at(from) == nil {
		r.takeResync(to, &rpb.Resync{WorldDigest: r.Spec.GetWorldDigest()})
	}
	for tick := from; tick < from+maxResent && r.at(tick) != nil; tick++ {
		r.send(to, &rpb.Envelope{Body: &rpb.Envelope_Entry{Entry: r.at(tick).entry}})
	}
}

func (r *Room) takeCheckpoint(checkpoint *rpb.Checkpoint) {
	r.resync = pause{}
	switch sameWorld := r.World != nil && bytes.Equal(checkpoint.GetSpec().GetWorldDigest(), r.Spec.GetWorldDigest()); {
	case r.synced() && checkpoint.GetLast().GetTick() <= r.last.GetTick():
		if r.rebase(checkpoint); sameWorld {
			r.Spec = checkpoint.GetSpec()
		}
	case sameWorld:
		r.replace(checkpoint, checkpoint.GetSpec(), r.World)
	case len(checkpoint.GetWorld()) > 0:
		r.closeGuests(worldChanged, func(g *Guest) bool { return g.welcomed })
		r.replace(checkpoint, checkpoint.GetSpec(), checkpoint.GetWorld())
	}
	r.catchUp()
	r.serveAll()
	r.flush()
}

// replace discards the history. Clients that were following it start again.
func (r *Room) replace(base *rpb.Checkpoint, spec *rpb.Spec, world []byte) {
	r.reset(base)
	r.Spec, r.World, r.lost, r.checkedAt = spec, world, false, r.now
	for tick := range r.ahead {
		if tick <= r.last.GetTick() {
			delete(r.ahead, tick)
		}
	}
	r.restartGuests()
}
