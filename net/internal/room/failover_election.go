package room

import (
	"cmp"
	"fmt"
	"maps"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/mesh"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// When the arbiter goes silent, each member polls the rest. If a majority has
// lost it too, the one among them with the highest (epoch, tick) bids for the
// next epoch in the store, which grants it to one bidder.
const (
	// electionTimeout is the silence after which a member polls. A route that loses a
	// packet twice stalls for 600 ms, which should not unseat an arbiter.
	electionTimeout = 800_000
	// trustFor is how recently a relay must have heard the arbiter to stand by it.
	trustFor = 500_000
	// pollFor is how long a poll waits, beyond the longest round trip, for relays that may be dead.
	pollFor   = 100_000
	pollEvery = 350_000
	// staleAfter is the age at which a history may be behind what the store holds.
	staleAfter = 15_000_000
)

const storeSentence = "The relays are choosing an arbiter, and waiting for their store."

type poll struct {
	round, endsAt int64
	standings     map[string]*rpb.Standing
}

// Bid asks the store to name Arbiter for the epoch after Known. It is lost if
// the store has a later epoch than Known.
type Bid struct {
	Known   uint64
	Arbiter string
	// Load, unless nil, asks the store for its checkpoint of this spec, with the world.
	Load *rpb.Spec
}

// Decision answers a Bid. After an error, the bid may or may not have been stored.
type Decision struct {
	Bid Bid
	Won bool
	// Term is the store's.
	Term *rpb.Term
	// Saved may hold a world and no last frame.
	Saved *rpb.Checkpoint
	Err   error
}

func (f *failover) watchArbiter() {
	silent := f.now-f.log.heardAt >= electionTimeout || f.term.GetEpoch() == 0
	if silent && f.poll == nil && !f.bidding && !f.draining && f.polls.pass(f.now, pollEvery) {
		f.startPoll()
	}
}

func (f *failover) startPoll() {
	wait := int64(pollFor)
	for _, path := range f.Outlet.Map().Site(f.Site).Paths {
		wait = max(wait, pollFor+2*min(path, electionTimeout/2))
	}
	f.poll = &poll{round: f.now, endsAt: f.now + wait, standings: map[string]*rpb.Standing{}}
	f.announce(&rpb.Envelope{Body: &rpb.Envelope_Poll{Poll: &rpb.Poll{Round: f.now}}})
}

func (f *failover) hasArbiter() bool {
	return f.arbiter != nil || f.active && f.term.GetArbiter() != f.Site && f.term.GetEpoch() > 0 && f.now-f.log.heardAt < trustFor
}

func (f *failover) answerPoll(to string, p *rpb.Poll) {
	standing := &rpb.Standing{Round: p.GetRound(), Epoch: f.log.last.GetEpoch(), Tick: f.log.last.GetTick(), Content: f.hasArbiter(), Draining: f.draining}
	f.send(to, &rpb.Envelope{Body: &rpb.Envelope_Standing{Standing: standing}})
}

func (f *failover) takeStanding(from string, standing *rpb.Standing) {
	if f.poll == nil || standing.GetRound() != f.poll.round {
		return
	}
	if from == f.term.GetArbiter() && standing.GetContent() {
		f.log.heardAt, f.poll = f.now, nil
		return
	}
	if f.poll.standings[from] = standing; len(f.poll.standings) >= f.Outlet.Map().Size {
		f.endPoll()
	}
}

func (f *failover) endPoll() {
	known, standings := f.Outlet.Map(), f.poll.standings
	f.poll = nil
	answered := len(standings)
	maps.DeleteFunc(standings, func(_ string, s *rpb.Standing) bool { return s.GetContent() || s.GetDraining() })
	switch {
	case answered < known.Majority():
		f.log.stall(minoritySentence(answered, known))
	case len(standings) < known.Majority():
		f.log.stall(fmt.Sprintf("This relay cannot reach the arbiter at %s.", f.term.GetArbiter()))
	default:
		f.log.stalled = "The relays are choosing an arbiter."
		occupied := slices.DeleteFunc(f.log.occupiedSites(), func(site string) bool { return standings[site] == nil })
		best := slices.MinFunc(slices.Collect(maps.Keys(standings)), func(a, b string) int {
			return cmp.Or(compare(lastOf(standings[b]), lastOf(standings[a])), cmp.Compare(known.Reach(a, occupied), known.Reach(b, occupied)), cmp.Compare(a, b))
		})
		f.send(best, &rpb.Envelope{Body: &rpb.Envelope_Nominate{Nominate: new(rpb.Nominate)}})
	}
}

func lastOf(s *rpb.Standing) *pb.Frame { return &pb.Frame{Epoch: s.GetEpoch(), Tick: s.GetTick()} }

func minoritySentence(reached int, known *mesh.Map) string {
	return fmt.Sprintf("This relay is cut off: it reaches %d of %d relays, and play needs a majority.", reached, known.Size)
}

// bid asks the store to make this relay the next arbiter.
func (f *failover) bid() {
	if f.hasArbiter() || f.bidding || f.draining {
		return
	}
	bid := Bid{Known: max(f.term.GetEpoch(), f.led), Arbiter: f.Site}
	if f.log.base == nil || f.log.world == nil || f.now-f.log.checkedAt >= staleAfter || f.log.last.GetEpoch() < f.term.GetEpoch() {
		bid.Load = f.log.spec
	}
	f.bidding = true
	f.Outlet.Bid(bid)
}

func (f *failover) decided(d Decision) {
	f.bidding = false
	switch {
	case d.Bid.Arbiter != f.Site:
		f.successorDecided(d)
	case d.Err != nil:
		f.Logger.Debug("bid failed", "error", d.Err)
		if !f.hasArbiter() {
			f.log.stalled = storeSentence
		}
	case d.Term.GetEpoch() < f.term.GetEpoch():
	case d.Won:
		f.adopt(d.Term)
		f.log.load(d.Saved)
		f.Counts.Successions.Add(1)
		f.lead()
	default:
		f.adopt(d.Term)
		if d.Term.GetArbiter() == f.Site {
			// The store names an earlier run of this relay, or a bid whose answer was lost.
			f.bid()
		}
	}
}
