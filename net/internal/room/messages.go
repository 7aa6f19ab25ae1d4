package room

import (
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
	r.failover.adopt(message.GetTerm())
	current := message.GetTerm().GetEpoch() == r.term.GetEpoch()
	switch body := message.GetBody().(type) {
	case *rpb.Envelope_Stream:
		r.fanout.streams.takeStream(body.Stream)
	case *rpb.Envelope_Submit:
		r.failover.takeSubmit(body.Submit)
	case *rpb.Envelope_Missing:
		tick := body.Missing.GetFromTick()
		if a := r.failover.arbiter; a != nil && tick <= r.log.last.GetTick() && r.log.at(tick) == nil {
			// A member that asks for too much has its history replaced.
			a.takeResync(from, &rpb.Resync{WorldDigest: r.log.spec.GetWorldDigest()})
		}
		r.log.resend(from, tick)
	case *rpb.Envelope_Poll:
		r.failover.answerPoll(from, body.Poll)
	case *rpb.Envelope_Standing:
		r.failover.takeStanding(from, body.Standing)
	default:
		switch {
		case !current && message.GetEntry() != nil:
			r.failover.takeMissingEntry(message.GetEntry())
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
		r.failover.hear("")
		r.log.takeEntry(body.Entry)
	case *rpb.Envelope_Prefix:
		r.log.takePrefix(body.Prefix)
	case *rpb.Envelope_Answer:
		r.failover.hear(body.Answer.GetStalled())
		r.log.takeAnswer(body.Answer)
		if body.Answer.GetEchoUs() != 0 && !r.log.timeKnown() {
			r.attendance.changed()
		}
		r.fanout.refuseFull(body.Answer.GetFull())
	case *rpb.Envelope_Checkpoint:
		r.log.takeCheckpoint(body.Checkpoint)
		r.fanout.serveAll()
		r.fanout.flush()
	case *rpb.Envelope_Check:
		r.fanout.takeCheck(body.Check)
	case *rpb.Envelope_Places:
		r.fanout.streams.hub.Place(body.Places)
	case *rpb.Envelope_Views:
		r.fanout.takeViews(body.Views)
	case *rpb.Envelope_Heir:
		r.failover.handover.successor, r.failover.handover.successorUntil = body.Heir.GetSite(), r.now+successorFor
	default:
		return false
	}
	return true
}

func (r *Room) fromMember(message *rpb.Envelope) {
	switch body := message.GetBody().(type) {
	case *rpb.Envelope_Attendance:
		if r.failover.arbiter != nil {
			r.failover.arbiter.takeAttendance(message.GetFrom(), body.Attendance)
		}
	case *rpb.Envelope_Resync:
		if r.failover.arbiter != nil {
			r.failover.arbiter.takeResync(message.GetFrom(), body.Resync)
		}
	case *rpb.Envelope_Nominate:
		r.failover.bid()
	case *rpb.Envelope_Handover:
		r.failover.takeHandover(message.GetFrom(), body.Handover)
	case *rpb.Envelope_Entry:
		r.failover.takeMissingEntry(body.Entry)
	}
}
