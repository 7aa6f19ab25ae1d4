package room

import (
	"cmp"
	"maps"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/mesh"
	"github.com/tandem-vr/tandem/net/internal/order"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// An arbiter moves without losing a frame or an input. It names an heir, to whom
// members copy their inputs from then on; wins the next epoch for the heir while
// it goes on sealing; and then says after which frame that epoch begins.
const (
	// moveGain is the least by which another site must shorten the worst path, and moveAfter for how long.
	moveGain  = 1_500
	moveAfter = 1_500_000
	// overlap lets every input that the heir has no copy of reach a frame.
	overlap = 2 * order.MaxDelay
	// heirFor is how long members copy inputs to an heir unless it is named again.
	heirFor = 5 * beatEvery
	// moveBackOff follows a bid that the store did not answer.
	moveBackOff = 2_000_000
	// maxStandby bounds an heir's copies.
	maxStandby = 8192
)

// moving is the arbiter's side of a move.
type moving struct {
	better      string
	betterSince int64
	// successor has been named since namedAt. won is its term, once the store agrees.
	successor string
	namedAt   int64
	won       *rpb.Term
	// doubt is the site of a bid that may have been stored, though no answer came.
	doubt string
}

// inheriting is everyone else's side.
type inheriting struct {
	heir      string
	heirUntil int64
	standby   []*rpb.Submit
	// bequest is a handover to this relay that waits for missing frames, from bequeather.
	bequest    *rpb.Handover
	bequeather string
	// handing is this relay's handover, repeated until the heir speaks.
	handing *rpb.Handover
}

func (r *Room) considerMoving() {
	a := r.arbiter
	if a.successor != "" {
		r.nameHeir()
		r.handOver()
		return
	}
	best := r.bestSite()
	if best != a.better {
		a.better, a.betterSince = best, r.now
	}
	if best == "" || r.stalled != "" || r.bidding || !r.draining && r.now-a.betterSince < moveAfter {
		return
	}
	a.successor, a.namedAt, a.shareAt = best, r.now, r.now
	r.nameHeir()
	r.snapshot()
	r.bidding = true
	r.Outlet.Bid(Bid{Known: r.term.GetEpoch(), Arbiter: best})
}

// bestSite returns a site that would make a better arbiter, or "".
func (r *Room) bestSite() string {
	a, known := r.arbiter, r.Outlet.Map()
	var occupied, candidates []string
	for _, site := range slices.Sorted(maps.Keys(a.members.bySite)) {
		if slices.ContainsFunc(a.members.bySite[site].GetClaims(), func(c *rpb.Claim) bool { return !c.GetObserver() }) {
			occupied = append(occupied, site)
		}
		if site != r.Site && a.members.bySite[site].GetFit() && !known.Site(site).Draining {
			candidates = append(candidates, site)
		}
	}
	if len(candidates) == 0 {
		return ""
	}
	best := slices.MinFunc(candidates, func(a, b string) int { return cmp.Compare(known.Reach(a, occupied), known.Reach(b, occupied)) })
	if own := known.Reach(r.Site, occupied); r.draining || own != mesh.Unknown && own-known.Reach(best, occupied) >= moveGain {
		return best
	}
	return ""
}

func (r *Room) nameHeir() {
	r.announce(&rpb.Envelope{Body: &rpb.Envelope_Heir{Heir: &rpb.Heir{Site: r.arbiter.successor}}})
}

func (r *Room) heirDecided(d Decision) {
	a := r.arbiter
	switch {
	case a == nil || a.successor != d.Bid.Arbiter:
	case d.Err != nil:
		r.Logger.Debug("bid failed", "error", d.Err)
		a.moving = moving{better: a.better, betterSince: r.now + moveBackOff, doubt: a.successor}
	case d.Won:
		a.won = d.Term
		r.handOver()
	case a.doubt == d.Term.GetArbiter() && r.stalled == "":
		a.doubt, r.bidding = "", true
		r.Outlet.Bid(Bid{Known: d.Term.GetEpoch(), Arbiter: a.successor})
	default:
		r.adopt(d.Term)
	}
}

func (r *Room) handOver() {
	a := r.arbiter
	if a.won == nil || r.now-a.namedAt < overlap {
		return
	}
	r.Counts.Handovers.Add(1)
	r.adopt(a.won)
	r.handing = &rpb.Handover{Epoch: r.last.GetEpoch(), Tick: r.last.GetTick()}
	r.repeatHandover()
}

func (r *Room) repeatHandover() {
	if r.now-r.heardAt > patience {
		r.handing = nil
	}
	if r.handing != nil {
		r.send(Everyone, &rpb.Envelope{Body: &rpb.Envelope_Handover{Handover: r.handing}})
	}
}

func (r *Room) keepForSuccession(submit *rpb.Submit) {
	if r.heir == r.Site && r.now < r.heirUntil || r.term.GetArbiter() == r.Site {
		r.standby = append(r.standby[max(0, len(r.standby)+1-maxStandby):], submit)
	}
}

func (r *Room) takeHandover(from string, handover *rpb.Handover) {
	if r.term.GetArbiter() != r.Site || r.led >= r.term.GetEpoch() || !r.synced() {
		return
	}
	r.bequest, r.bequeather = handover, from
	if !r.inherit() {
		r.send(from, &rpb.Envelope{Body: &rpb.Envelope_Missing{Missing: &rpb.Missing{FromTick: r.last.GetTick() + 1}}})
	}
}

// takeBequest takes a frame that this relay lacked when it was handed the room.
func (r *Room) takeBequest(from string, entry *rpb.Entry) {
	if r.bequest != nil && from == r.bequeather && order.Follows(r.last, entry.GetFrame()) {
		r.record(entry)
		r.inherit()
	}
}

func (r *Room) inherit() bool {
	if r.last.GetEpoch() != r.bequest.GetEpoch() || r.last.GetTick() != r.bequest.GetTick() {
		return false
	}
	r.bequest = nil
	r.lead()
	r.seal()
	return true
}

// Drain sends this relay's clients elsewhere, and starts handing the room over.
func (r *Room) Drain(now int64) {
	r.begin(now)
	defer r.settle()
	r.draining, r.Eager, r.beatAt = true, false, r.now
	if r.arbiter != nil {
		// A later release cannot replay frames, so the last checkpoint must be fresh.
		r.arbiter.saveAt = r.now
	}
	r.Dismiss(r.stopping())
}

// Drained says whether stopping this relay now would cost the room nothing.
func (r *Room) Drained() bool {
	a := r.arbiter
	if a == nil {
		return r.handing == nil
	}
	return r.resting || r.stalled != "" || a.successor == "" && r.bestSite() == "" && a.sequencer.Empty() && a.saveAt > r.now
}
