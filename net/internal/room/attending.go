package room

import (
	"encoding/binary"
	"fmt"
	"slices"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// attendSoon spaces attendance when it has changed, or room time is not yet known.
	attendSoon = 10_000
	// A goodbye or a command is repeated for at least minInsist, and then
	// until the roster shows it or maxInsist has passed.
	minInsist = 500_000
	maxInsist = 15_000_000
	// maxCommands bounds those that are being repeated.
	maxCommands = 256
)

// attending is what a member tells the arbiter about its clients.
type attending struct {
	attendAt, attendedAt int64
	leaving              []goodbye
	commands             []command
	lastCommand          int64
	wish                 *pb.Conditions
	wishedAt             int64
	// checkedAt is when the history was last known to be complete.
	checkedAt int64
	// answeredInvite is the room's invite as the arbiter last gave it.
	answeredInvite uint32
}

type goodbye struct {
	token []byte
	since int64
}

type command struct {
	*rpb.Command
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
	r.commands = slices.DeleteFunc(r.commands, func(c command) bool {
		return r.insisted(c.since, func() bool { return slices.Contains(r.roster.commands, c.GetId()) })
	})
	attendance := &rpb.Attendance{SentUs: r.now, Fit: r.synced() && r.timeKnown() && !r.draining, Conditions: r.wishedConditions()}
	path := r.pathToArbiter()
	for _, g := range r.guests {
		attendance.Claims = append(attendance.Claims, g.claim(path))
	}
	for _, g := range r.leaving {
		attendance.Leaving = append(attendance.Leaving, g.token)
	}
	for _, c := range r.commands {
		attendance.Commands = append(attendance.Commands, c.Command)
	}
	r.sendToArbiter(&rpb.Envelope{Body: &rpb.Envelope_Attendance{Attendance: attendance}})
}

func (r *Room) insisted(since int64, done func() bool) bool {
	return r.now-since > maxInsist || r.now-since > minInsist && r.synced() && done()
}

func (r *Room) moderate(m *pb.Moderate) {
	// Starting from the clock keeps this run's ids apart from an earlier run's.
	r.lastCommand = max(r.lastCommand+1, r.Time())
	id := binary.BigEndian.Uint64(hash(fmt.Appendf(nil, "%s %d %d", r.Site, r.now, r.lastCommand)))
	r.commands = appendBounded(r.commands, command{&rpb.Command{Player: m.GetPlayer(), Action: m.GetAction(), Id: id}, r.now}, maxCommands)
	r.attendanceChanged()
}

func (r *Room) takeAnswer(answer *rpb.Answer) {
	r.answeredInvite = answer.GetInvite()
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
			r.close(g, r.full(g))
		}
	}
	if r.unserved {
		r.serveAll()
	}
}
