package room

import (
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// failover decides which relay is the arbiter: by an election when the arbiter falls
// silent, and by a handover when another site would be better.
type failover struct {
	*env
	log         *replication
	termChanged func()

	// arbiter is nil unless this relay is the term's, and has begun.
	arbiter *arbiter
	// led is the last epoch that this relay began.
	led uint64
	// eager finds an arbiter before anybody joins.
	eager bool

	poll    *poll
	polls   pause
	bidding bool

	move     move
	handover handover
}

func (f *failover) next() int64 {
	next := int64(Never)
	if f.poll != nil {
		next = f.poll.endsAt
	}
	if f.arbiter != nil {
		next = min(next, f.log.ownTime(f.arbiter.nextSeal()))
	}
	return next
}

func (f *failover) advance() {
	f.seal()
	if f.poll != nil && f.now >= f.poll.endsAt {
		f.endPoll()
	}
}

func (f *failover) seal() {
	if f.arbiter == nil || f.log.time() < f.arbiter.nextSeal() {
		return
	}
	if f.arbiter.seal(); f.log.resting {
		f.move = move{}
	}
	f.handOver()
}

func (f *failover) beat() {
	switch {
	case f.arbiter == nil:
		f.log.catchUp()
		f.repeatHandover()
		f.watchArbiter()
	case !f.log.resting:
		f.arbiter.beat()
		f.considerMoving()
	}
}

// discountStall follows a stall of this relay, which ends at now.
func (f *failover) discountStall(now int64) {
	f.log.heardAt, f.poll = now, nil
	if f.arbiter != nil {
		f.arbiter.members.discountStall(now - f.now)
	}
}

// hear notes that the arbiter has spoken.
func (f *failover) hear(stalled string) {
	f.log.heardAt, f.log.stalled, f.poll, f.eager, f.handover.outgoing = f.now, stalled, nil, false, nil
}

// adopt follows a term, if it is newer.
func (f *failover) adopt(term *rpb.Term) {
	if term.GetEpoch() <= f.term.GetEpoch() {
		return
	}
	if f.arbiter != nil {
		f.Outlet.Simulate(Job{Stop: true})
	}
	f.Logger.Info("new term", "epoch", term.GetEpoch(), "arbiter", term.GetArbiter())
	inputs := f.handover.inputs
	f.term, f.arbiter, f.log.heardAt, f.poll, f.move, f.handover = term, nil, f.now, nil, move{}, handover{}
	if term.GetArbiter() == f.Site {
		f.handover.inputs = inputs
	}
	f.log.followNewTerm()
	f.termChanged()
}

// lead begins this relay's term.
func (f *failover) lead() {
	f.arbiter, f.led, f.move = newArbiter(f.env, f.log), f.term.GetEpoch(), move{}
	f.termChanged()
	f.hear("")
	for _, submit := range f.handover.inputs {
		f.arbiter.takeSubmit(submit)
	}
	f.handover.inputs = nil
	f.arbiter.answer(Everyone, 0)
}

// submit sends a client's inputs to the arbiter, and to its successor if one has been named.
func (f *failover) submit(submit *rpb.Submit) {
	body := &rpb.Envelope_Submit{Submit: submit}
	f.sendToArbiter(&rpb.Envelope{Body: body})
	if h := &f.handover; h.successor != "" && f.now < h.successorUntil {
		f.send(h.successor, &rpb.Envelope{Body: body})
	}
}

// takeSubmit keeps inputs for later at a relay that is about to lead.
func (f *failover) takeSubmit(submit *rpb.Submit) {
	if h := &f.handover; f.arbiter != nil {
		f.arbiter.takeSubmit(submit)
	} else if h.successor == f.Site && f.now < h.successorUntil || f.term.GetArbiter() == f.Site {
		h.inputs = appendBounded(h.inputs, submit, maxCopiedInputs)
	}
}
