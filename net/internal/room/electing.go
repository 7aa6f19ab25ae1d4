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
	// patience is the silence after which a member polls. A route that loses a
	// packet twice stalls for 600 ms, which should not unseat an arbiter.
	patience = 800_000
	// contentFor is how recently a relay must have heard the arbiter to stand by it.
	contentFor = 500_000
	// pollFor is how long a poll waits, beyond the longest round trip, for relays that may be dead.
	pollFor   = 100_000
	pollEvery = 350_000
	// staleAfter is the age at which a history may be behind what the store holds.
	staleAfter = 15_000_000
)

const storeSentence = "The relays are choosing an arbiter, and waiting for their store."

type electing struct {
	poll    *poll
	polls   pause
	bidding bool
}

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

func (r *Room) watchArbiter() {
	silent := r.now-r.heardAt >= patience || r.term.GetEpoch() == 0
	if silent && r.poll == nil && !r.bidding && !r.draining && r.polls.pass(r.now, pollEvery) {
		r.startPoll()
	}
}

func (r *Room) startPoll() {
	wait := int64(pollFor)
	for _, path := range r.Outlet.Map().Site(r.Site).Paths {
		wait = max(wait, pollFor+2*min(path, patience/2))
	}
	r.poll = &poll{round: r.now, endsAt: r.now + wait, standings: map[string]*rpb.Standing{}}
	r.announce(&rpb.Envelope{Body: &rpb.Envelope_Poll{Poll: &rpb.Poll{Round: r.now}}})
}

func (r *Room) content() bool {
	return r.arbiter != nil || r.active && r.term.GetArbiter() != r.Site && r.term.GetEpoch() > 0 && r.now-r.heardAt < contentFor
}

func (r *Room) stand(to string, p *rpb.Poll) {
	standing := &rpb.Standing{Round: p.GetRound(), Epoch: r.last.GetEpoch(), Tick: r.last.GetTick(), Content: r.content(), Draining: r.draining}
	r.send(to, &rpb.Envelope{Body: &rpb.Envelope_Standing{Standing: standing}})
}

func (r *Room) takeStanding(from string, standing *rpb.Standing) {
	if r.poll == nil || standing.GetRound() != r.poll.round {
		return
	}
	if from == r.term.GetArbiter() && standing.GetContent() {
		r.heardAt, r.poll = r.now, nil
		return
	}
	if r.poll.standings[from] = standing; len(r.poll.standings) >= r.Outlet.Map().Size {
		r.endPoll()
	}
}

func (r *Room) endPoll() {
	known, standings := r.Outlet.Map(), r.poll.standings
	r.poll = nil
	answered := len(standings)
	maps.DeleteFunc(standings, func(_ string, s *rpb.Standing) bool { return s.GetContent() || s.GetDraining() })
	switch {
	case answered < known.Majority():
		r.stall(minoritySentence(answered, known))
	case len(standings) < known.Majority():
		r.stall(fmt.Sprintf("This relay cannot reach the arbiter at %s.", r.term.GetArbiter()))
	default:
		r.stalled = "The relays are choosing an arbiter."
		occupied := slices.DeleteFunc(r.occupiedSites(), func(site string) bool { return standings[site] == nil })
		best := slices.MinFunc(slices.Collect(maps.Keys(standings)), func(a, b string) int {
			return cmp.Or(compare(lastOf(standings[b]), lastOf(standings[a])), cmp.Compare(known.Reach(a, occupied), known.Reach(b, occupied)), cmp.Compare(a, b))
		})
		r.send(best, &rpb.Envelope{Body: &rpb.Envelope_Nominate{Nominate: new(rpb.Nominate)}})
	}
}

func lastOf(s *rpb.Standing) *pb.Frame { return &pb.Frame{Epoch: s.GetEpoch(), Tick: s.GetTick()} }

func minoritySentence(reached int, known *mesh.Map) string {
	return fmt.Sprintf("This relay is cut off: it reaches %d of %d relays, and play needs a majority.", reached, known.Size)
}

func (r *Room) stall(why string) {
	if why != r.stalled && why != "" {
		r.Logger.Warn("stalled", "why", why)
	}
	r.stalled = why
}

// occupiedSites lists where the roster has players present.
func (r *Room) occupiedSites() (sites []string) {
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

// succeed bids to be the next arbiter.
func (r *Room) succeed() {
	if r.content() || r.bidding || r.draining {
		return
	}
	bid := Bid{Known: max(r.term.GetEpoch(), r.led), Arbiter: r.Site}
	if r.base == nil || r.World == nil || r.now-r.checkedAt >= staleAfter || r.last.GetEpoch() < r.term.GetEpoch() {
		bid.Load = r.Spec
	}
	r.bidding = true
	r.Outlet.Bid(bid)
}

// Decided takes the store's answer to a bid.
func (r *Room) Decided(now int64, d Decision) {
	r.begin(now)
	defer r.settle()
	r.bidding = false
	switch {
	case d.Bid.Arbiter != r.Site:
		r.heirDecided(d)
	case d.Err != nil:
		r.Logger.Debug("bid failed", "error", d.Err)
		if !r.content() {
			r.stalled = storeSentence
		}
	case d.Term.GetEpoch() < r.term.GetEpoch():
	case d.Won:
		r.adopt(d.Term)
		r.load(d.Saved)
		r.Counts.Successions.Add(1)
		r.lead()
	default:
		r.adopt(d.Term)
		if d.Term.GetArbiter() == r.Site {
			// The store names an earlier run of this relay, or a bid whose answer was lost.
			r.succeed()
		}
	}
}

// load takes the store's checkpoint, if that is ahead of the history.
func (r *Room) load(saved *rpb.Checkpoint) {
	if r.World == nil {
		r.World = saved.GetWorld()
	}
	if saved.GetLast() != nil && (r.base == nil || compare(saved.GetLast(), r.last) > 0) {
		r.replace(saved, r.Spec, r.World)
	}
}
