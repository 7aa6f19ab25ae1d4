package room

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/order"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// An arbiter moves without losing a frame or an input. It names a successor, to whom
// members copy their inputs from then on; wins the next epoch for the successor while
// it goes on sealing; and then says after which frame that epoch begins.
const (
	// moveGain is the least by which another site must shorten the worst path, and moveAfter for how long.
	moveGain  = 1_500
	moveAfter = 1_500_000
	// overlap lets every input that the successor has no copy of reach a frame.
	overlap = 2 * order.MaxDelay
	// successorFor is how long members copy inputs to a successor unless it is named again.
	successorFor = 5 * beatEvery
	// moveBackOff follows a bid that the store did not answer.
	moveBackOff = 2_000_000
	// maxCopiedInputs bounds a successor's copies.
	maxCopiedInputs = 8192
)

// move is the arbiter's side of a handover.
type move struct {
	// better has been the best site since betterSince.
	better      string
	betterSince int64
	// successor has been named since namedAt. won is its term, once the store agrees.
	successor string
	namedAt   int64
	won       *rpb.Term
	// unconfirmed is the site of a bid that may have been stored, though no answer came.
	unconfirmed string
}

// handover is a member's side. It starts afresh with each term.
type handover struct {
	// Inputs are copied to the successor until successorUntil. inputs are the copies that came here.
	successor      string
	successorUntil int64
	inputs         []*rpb.Submit
	// pending is the handover that began this term. The successor waits for the frames up to it.
	pending *rpb.Handover
	// outgoing is this relay's own, repeated until the successor speaks.
	outgoing *rpb.Handover
}

func (f *failover) considerMoving() {
	m := &f.move
	if m.successor != "" {
		f.nameSuccessor()
		f.handOver()
		return
	}
	best := f.bestSite()
	if best != m.better {
		m.better, m.betterSince = best, f.now
	}
	if best == "" || f.log.stalled != "" || f.bidding || !f.draining && f.now-m.betterSince < moveAfter {
		return
	}
	m.successor, m.namedAt, f.arbiter.shareAt = best, f.now, f.now
	f.nameSuccessor()
	f.arbiter.snapshot()
	f.bidding = true
	f.Outlet.Bid(Bid{Known: f.term.GetEpoch(), Arbiter: best})
}

// bestSite returns a site that would make a better arbiter, or "".
func (f *failover) bestSite() string {
	a, known := f.arbiter, f.Outlet.Map()
	var occupied, candidates []string
	for _, site := range slices.Sorted(maps.Keys(a.members.bySite)) {
		if slices.ContainsFunc(a.members.bySite[site].GetClaims(), func(c *rpb.Claim) bool { return !c.GetObserver() }) {
			occupied = append(occupied, site)
		}
		if site != f.Site && a.members.bySite[site].GetFit() && !known.Site(site).Draining {
			candidates = append(candidates, site)
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	best := slices.MinFunc(candidates, func(a, b string) int { return cmp.Compare(known.Reach(a, occupied), known.Reach(b, occupied)) })
	if own := known.Reach(f.Site, occupied); f.draining || own != mesh.Unknown && own-known.Reach(best, occupied) >= moveGain {
		return best
	}
	return ""
}

func (f *failover) nameSuccessor() {
	f.announce(&rpb.Envelope{Body: &rpb.Envelope_Heir{Heir: &rpb.Heir{Site: f.move.successor}}})
}

func (f *failover) successorDecided(d Decision) {
	m := &f.move
	switch {
	case f.arbiter == nil || m.successor != d.Bid.Arbiter:
	case d.Err != nil:
		f.Logger.Debug("bid failed", "error", d.Err)
		*m = move{better: m.better, betterSince: f.now + moveBackOff, unconfirmed: m.successor}
	case d.Won:
		m.won = d.Term
		f.handOver()
	case m.unconfirmed == d.Term.GetArbiter() && f.log.stalled == "":
		m.unconfirmed, f.bidding = "", true
		f.Outlet.Bid(Bid{Known: d.Term.GetEpoch(), Arbiter: m.successor})
	default:
		f.adopt(d.Term)
	}
}

func (f *failover) handOver() {
	m := &f.move
	if m.won == nil || f.now-m.namedAt < overlap || f.arbiter.sequencer.Begun() && f.log.stalled == "" {
		return
	}
	f.Counts.Handovers.Add(1)
	f.adopt(m.won)
	f.handover.outgoing = &rpb.Handover{Epoch: f.log.last.GetEpoch(), Tick: f.log.last.GetTick()}
	f.repeatHandover()
}

func (f *failover) repeatHandover() {
	if f.now-f.log.heardAt > electionTimeout {
		f.handover.outgoing = nil
	}
	if f.handover.outgoing != nil {
		f.send(Everyone, &rpb.Envelope{Body: &rpb.Envelope_Handover{Handover: f.handover.outgoing}})
	}
}

func (f *failover) takeHandover(from string, handover *rpb.Handover) {
	if f.led >= f.term.GetEpoch() || !f.log.synced() {
		return
	}
	f.handover.pending = handover
	if f.term.GetArbiter() == f.Site && !f.completeHandover() {
		f.send(from, &rpb.Envelope{Body: &rpb.Envelope_Missing{Missing: &rpb.Missing{FromTick: f.log.last.GetTick() + 1}}})
	}
}

// takeMissingEntry takes one of the last arbiter's frames that news of its handover overtook, or that this relay has asked it for.
func (f *failover) takeMissingEntry(entry *rpb.Entry) {
	pending, succeeds := f.handover.pending, f.term.GetArbiter() == f.Site && f.led < f.term.GetEpoch()
	if !f.log.synced() || !order.Follows(f.log.last, entry.GetFrame()) || !succeeds && entry.GetFrame().GetTick() > pending.GetTick() {
		return
	}
	if f.log.record(entry); !succeeds {
		f.log.catchUp()
	} else if pending != nil {
		f.completeHandover()
	}
	f.log.reader.flushFrames()
}

func (f *failover) completeHandover() bool {
	if f.log.last.GetEpoch() != f.handover.pending.GetEpoch() || f.log.last.GetTick() != f.handover.pending.GetTick() {
		return false
	}
	f.handover.pending = nil
	f.lead()
	f.seal()
	return true
}

func (f *failover) maySave(stored *rpb.Term) bool {
	if m := &f.move; f.arbiter != nil && stored.GetArbiter() != m.successor && stored.GetArbiter() != m.unconfirmed {
		f.adopt(stored)
	}
	return f.arbiter != nil
}

func (f *failover) drained() bool {
	if f.arbiter == nil {
		return f.handover.outgoing == nil
	}
	return f.log.resting || f.log.stalled != "" || f.move.successor == "" && f.bestSite() == "" && f.arbiter.sequencer.Empty() && f.arbiter.saveAt > f.now
}
