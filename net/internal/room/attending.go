package room

import (
	"slices"

	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// attendSoon spaces attendance when it has changed, or room time is not yet known.
	attendSoon = 10_000
	// A goodbye or a moderation is repeated for at least minInsist, and then
	// until the roster shows it or maxInsist has passed.
	minInsist = 500_000
	maxInsist = 15_000_000
	// maxModerations bounds those that are being repeated.
	maxModerations = 256
)

// attending is what a member tells the arbiter about its clients.
type attending struct {
	attendAt, attendedAt int64
	leaving              []goodbye
	moderations          []moderation
	wish                 *pb.Conditions
	wishedAt             int64
	// checkedAt is when the history was last known to be complete.
	checkedAt int64
}

type goodbye struct {
	token []byte
	since int64
}

type moderation struct {
	*pb.Moderate
	since int64
}

func (r *Room) attendanceChanged() {
	r.attendAt = min(r.attendAt, max(r.now, r.attendedAt+attendSoon))
}

func (r *Room) attend() {
	r.attendedAt, r.attendAt = r.now, r.now+beatEvery
	if !r.timeKnown() && r.now-r.heardAt < beatEvery {
		r.attendAt = r.now + attendSoon
	}
	r.leaving = slices.DeleteFunc(r.leaving, func(g goodbye) bool {
		return r.insisted(g.since, func() bool { return r.roster.byToken[string(g.token)] == nil })
	})
	r.moderations = slices.DeleteFunc(r.moderations, func(m moderation) bool {
		return r.insisted(m.since, func() bool { return moderated(r.roster.seats[m.GetPlayer()], m.GetAction()) })
	})
	attendance := &rpb.Attendance{SentUs: r.now, Fit: r.synced() && r.timeKnown() && !r.draining, Conditions: r.wishedConditions()}
	path := r.pathToArbiter()
	for _, g := range r.guests {
		attendance.Claims = append(attendance.Claims, g.claim(path))
	}
	for _, g := range r.leaving {
		attendance.Leaving = append(attendance.Leaving, g.token)
	}
	for _, m := range r.moderations {
		attendance.Commands = append(attendance.Commands, &rpb.Command{Player: m.GetPlayer(), Action: m.GetAction()})
	}
	r.sendToArbiter(&rpb.Envelope{Body: &rpb.Envelope_Attendance{Attendance: attendance}})
}

func (r *Room) insisted(since int64, done func() bool) bool {
	return r.now-since > maxInsist || r.now-since > minInsist && r.synced() && done()
}

func moderated(seat *rpb.Seat, action pb.Moderation) bool {
	return seat == nil || action != pb.Moderation_MODERATION_KICK && seat.GetMuted() == (action == pb.Moderation_MODERATION_MUTE)
}

func (r *Room) moderate(m *pb.Moderate) {
	r.moderations = slices.DeleteFunc(r.moderations, func(old moderation) bool {
		return old.GetPlayer() == m.GetPlayer() && old.GetAction() != pb.Moderation_MODERATION_KICK
	})
	r.moderations = append(r.moderations[max(0, len(r.moderations)+1-maxModerations):], moderation{m, r.now})
	r.attendanceChanged()
}

func (r *Room) takeAnswer(answer *rpb.Answer) {
	if r.arbiter == nil {
		if answer.GetEchoUs() != 0 {
			r.estimate.Add(answer.GetEchoUs(), answer.GetNowUs(), answer.GetNowUs(), r.now)
			if !r.timeKnown() {
				r.attendanceChanged()
			}
		}
		if answer.GetTick() >= r.sealed {
			r.sealed, r.resting = answer.GetTick(), answer.GetResting()
		}
		if r.synced() && r.sealed == r.last.GetTick() {
			r.checkedAt = r.now
		}
		r.catchUp()
	}
	for _, token := range answer.GetFull() {
		if g := r.tokens[string(token)]; g != nil && !g.welcomed {
			r.close(g, wire.Refuse(wire.Full, fullSentence(r.Spec.GetSize())))
		}
	}
	if r.unserved {
		r.serveAll()
	}
}
