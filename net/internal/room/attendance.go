package room

import (
	"encoding/binary"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// attendSoon spaces attendance when it has changed, or room time is not yet known.
	attendSoon = 10_000
	// A goodbye or a command is repeated for at least minRepeat, and then
	// until the roster shows it or maxRepeat has passed.
	minRepeat = 500_000
	maxRepeat = 15_000_000
	// maxCommands bounds those that are being repeated.
	maxCommands = 256
)

// attendance is what a member tells the arbiter about its clients, until the roster shows it.
type attendance struct {
	*env
	log *replication

	attendAt, attendedAt int64
	leaving              []goodbye
	commands             []command
	lastCommand          int64
	// requested are conditions that a host here asked for at requestedAt.
	requested   *pb.Conditions
	requestedAt int64
}

type goodbye struct {
	token []byte
	since int64
}

type command struct {
	*rpb.Command
	since int64
}

func (a *attendance) changed() {
	a.attendAt = min(a.attendAt, max(a.now, a.attendedAt+attendSoon))
}

func (a *attendance) report(guests []*Guest) {
	a.attendedAt, a.attendAt = a.now, a.now+beatEvery
	if !a.log.timeKnown() && a.now-a.log.heardAt < beatEvery {
		a.attendAt = a.now + attendSoon
	}
	a.leaving = slices.DeleteFunc(a.leaving, func(g goodbye) bool {
		return a.repeatedEnough(g.since, func() bool { return a.log.roster.byToken[string(g.token)] == nil })
	})
	a.commands = slices.DeleteFunc(a.commands, func(c command) bool {
		return a.repeatedEnough(c.since, func() bool { return slices.Contains(a.log.roster.commands, c.GetId()) })
	})
	message := &rpb.Attendance{SentUs: a.now, Fit: a.log.synced() && a.log.timeKnown() && !a.draining, Conditions: a.requestedConditions()}
	path := a.log.pathToArbiter()
	for _, g := range guests {
		claim := g.claim(path)
		claim.TakesPrefixes = g.takesPrefixes(a.Counts)
		message.Claims = append(message.Claims, claim)
	}
	for _, g := range a.leaving {
		message.Leaving = append(message.Leaving, g.token)
	}
	for _, c := range a.commands {
		message.Commands = append(message.Commands, c.Command)
	}
	a.sendToArbiter(&rpb.Envelope{Body: &rpb.Envelope_Attendance{Attendance: message}})
}

func (a *attendance) repeatedEnough(since int64, done func() bool) bool {
	return a.now-since > maxRepeat || a.now-since > minRepeat && a.log.synced() && done()
}

func (a *attendance) moderate(m *pb.Moderate) {
	// Starting from the clock keeps this run's ids apart from an earlier run's.
	a.lastCommand = max(a.lastCommand+1, a.log.time())
	id := binary.BigEndian.Uint64(hash(fmt.Appendf(nil, "%s %d %d", a.Site, a.now, a.lastCommand)))
	a.commands = appendBounded(a.commands, command{&rpb.Command{Player: m.GetPlayer(), Action: m.GetAction(), Id: id}, a.now}, maxCommands)
	a.changed()
}

// requestedConditions returns what a host here has asked for, until the room has it.
func (a *attendance) requestedConditions() *pb.Conditions {
	if a.requested != nil && (a.now-a.requestedAt > maxRepeat || proto.Equal(a.requested, a.log.conditions())) {
		a.requested = nil
	}
	return a.requested
}

func (a *attendance) request(conditions *pb.Conditions) {
	a.requested, a.requestedAt = conditions, a.now
	a.changed()
}

func (a *attendance) arrived(token []byte) {
	a.leaving = slices.DeleteFunc(a.leaving, func(bye goodbye) bool { return slices.Equal(bye.token, token) })
	a.changed()
}

func (a *attendance) left(token []byte) { a.leaving = append(a.leaving, goodbye{token, a.now}) }

func (a *attendance) dueNow() { a.attendAt = a.now }

// pending says whether the arbiter has yet to hear something, even if no client is here.
func (a *attendance) pending() bool { return len(a.leaving)+len(a.commands) > 0 }
