package room

import (
	"bytes"
	"maps"
	"slices"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

func (r *Room) takeResync(from string, resync *rpb.Resync) {
	r.arbiter.askers[from] = !bytes.Equal(resync.GetWorldDigest(), r.Spec.GetWorldDigest())
	r.snapshot()
}

func (r *Room) snapshot() {
	if !r.arbiter.snapshotting {
		r.arbiter.snapshotting = true
		r.Outlet.Simulate(Job{Snapshot: true})
	}
}

// Simulated takes what the simulator made of a job.
func (r *Room) Simulated(now int64, result Result) {
	r.begin(now)
	defer r.settle()
	if r.arbiter == nil || result.Epoch != r.term.GetEpoch() {
		return
	}
	if result.Check != nil {
		r.announce(&rpb.Envelope{Body: &rpb.Envelope_Check{Check: result.Check}})
	}
	if result.Places != nil {
		r.announce(&rpb.Envelope{Body: &rpb.Envelope_Places{Places: result.Places}})
	}
	for _, site := range slices.Sorted(maps.Keys(result.Views)) {
		r.send(site, &rpb.Envelope{Body: &rpb.Envelope_Views{Views: result.Views[site]}})
	}
	if result.Checkpoint != nil {
		result.Checkpoint.Spec = r.Spec
		r.distribute(result.Checkpoint)
	}
}

func (r *Room) distribute(checkpoint *rpb.Checkpoint) {
	a, tick := r.arbiter, checkpoint.GetLast().GetTick()
	a.snapshotting = false
	r.rebase(checkpoint)
	if r.now >= a.saveAt && tick > a.savedTick {
		a.saveAt, a.savedTick = r.now+saveEvery, tick
		r.Outlet.Save(withWorld(checkpoint, r.World))
	}
	if r.now >= a.shareAt && tick > a.sharedTick {
		a.shareAt, a.sharedTick = r.now+shareEvery-beatEvery, tick
		r.send(Everyone, &rpb.Envelope{Body: &rpb.Envelope_Checkpoint{Checkpoint: checkpoint}})
	}
	for _, site := range slices.Sorted(maps.Keys(a.askers)) {
		sent := checkpoint
		if a.askers[site] {
			sent = withWorld(checkpoint, r.World)
		}
		r.send(site, &rpb.Envelope{Body: &rpb.Envelope_Checkpoint{Checkpoint: sent}})
	}
	clear(a.askers)
	if r.resting && a.savedTick < r.last.GetTick() {
		a.saveAt, a.shareAt = r.now, r.now
		r.snapshot()
	}
}

// MaySave takes the store's term, read just before a save. An arbiter that was
// succeeded, and whose successor has since lost its memory, learns of it only here.
func (r *Room) MaySave(now int64, stored *rpb.Term) bool {
	r.begin(now)
	defer r.settle()
	if a := r.arbiter; a != nil && stored.GetArbiter() != a.successor && stored.GetArbiter() != a.doubt {
		r.adopt(stored)
	}
	return r.arbiter != nil
}
