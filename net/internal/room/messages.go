package room

import (
	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/tally"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

// Receive takes a message from another relay.
func (r *Room) Receive(now int64, message *rpb.Envelope) {
	r.begin(now)
	r.receive(message)
	r.settle()
}

func (r *Room) receive(message *rpb.Envelope) {
	from := message.GetFrom()
	r.adopt(message.GetTerm())
	current := message.GetTerm().GetEpoch() == r.term.GetEpoch()
	switch body := message.GetBody().(type) {
	case *rpb.Envelope_Stream:
		r.takeStream(body.Stream)
	case *rpb.Envelope_Submit:
		r.takeSubmit(body.Submit)
	case *rpb.Envelope_Missing:
		r.resend(from, body.Missing.GetFromTick())
	case *rpb.Envelope_Poll:
		r.stand(from, body.Poll)
	case *rpb.Envelope_Standing:
		r.takeStanding(from, body.Standing)
	default:
		switch {
		case !current:
			r.Counts.Drop(tally.OldEpoch, 1)
			if message.GetAttendance() != nil || message.GetAnswer() != nil {
				r.send(from, new(rpb.Envelope))
			}
		case from == r.term.GetArbiter() && r.fromArbiter(message):
		default:
			r.fromMember(message)
		}
	}
}

// fromArbiter reports whether the message is one that only an arbiter sends.
func (r *Room) fromArbiter(message *rpb.Envelope) bool {
	switch body := message.GetBody().(type) {
	case *rpb.Envelope_Entry:
		r.hear("")
		r.takeEntry(body.Entry)
	case *rpb.Envelope_Answer:
		r.hear(body.Answer.GetStalled())
		r.takeAnswer(body.Answer)
	case *rpb.Envelope_Checkpoint:
		r.takeCheckpoint(body.Checkpoint)
	case *rpb.Envelope_Check:
		r.takeCheck(body.Check)
	case *rpb.Envelope_Places:
		r.hub.Place(body.Places)
	case *rpb.Envelope_Views:
		r.takeViews(body.Views)
	case *rpb.Envelope_Heir:
		r.heir, r.heirUntil = body.Heir.GetSite(), r.now+heirFor
	default:
		return false
	}
	return true
}

func (r *Room) fromMember(message *rpb.Envelope) {
	switch body := message.GetBody().(type) {
	case *rpb.Envelope_Attendance:
		if r.arbiter != nil {
			r.takeAttendance(message.GetFrom(), body.Attendance)
		}
	case *rpb.Envelope_Resync:
		if r.arbiter != nil {
			r.takeResync(message.GetFrom(), body.Resync)
		}
	case *rpb.Envelope_Nominate:
		r.succeed()
	case *rpb.Envelope_Handover:
		r.takeHandover(message.GetFrom(), body.Handover)
	case *rpb.Envelope_Entry:
		r.takeBequest(message.GetFrom(), body.Entry)
	}
}

func (r *Room) hear(stalled string) {
	r.heardAt, r.stalled, r.poll, r.Eager, r.handing = r.now, stalled, nil, false, nil
}

// adopt follows a term, if it is newer.
func (r *Room) adopt(term *rpb.Term) {
	if term.GetEpoch() <= r.term.GetEpoch() {
		return
	}
	offset, known := r.Time()-r.now, r.timeKnown()
	if r.arbiter != nil {
		r.Outlet.Simulate(Job{Stop: true})
	}
	r.Logger.Info("new term", "epoch", term.GetEpoch(), "arbiter", term.GetArbiter())
	r.term, r.arbiter, r.heardAt, r.poll = term, nil, r.now, nil
	r.heir, r.handing, r.bequest = "", nil, nil
	if term.GetArbiter() != r.Site {
		r.standby = nil
	}
	r.copying = copying{lost: r.lost}
	r.attendAt = r.now
	r.estimate = clock.Estimator{}
	// The successor carries room time on. Round trips a little longer than the real
	// ones start the estimate there, and let it slew to the new arbiter's clock.
	for known && !r.estimate.Settled() {
		path := r.pathToArbiter() + 1000
		r.estimate.Add(r.now-2*path, r.now-path+offset, r.now-path+offset, r.now)
	}
}

func (r *Room) send(to string, message *rpb.Envelope) {
	message.From, message.Room, message.Term = r.Site, r.ID, r.term
	if to == r.Site {
		r.local = append(r.local, message)
	} else {
		r.Outlet.Send(to, message)
	}
}

// sendToArbiter drops the message if there is none yet.
func (r *Room) sendToArbiter(message *rpb.Envelope) {
	if arbiter := r.term.GetArbiter(); arbiter != "" {
		r.send(arbiter, message)
	}
}

// announce sends to all relays, this one too.
func (r *Room) announce(message *rpb.Envelope) {
	r.send(Everyone, message)
	r.local = append(r.local, message)
}
