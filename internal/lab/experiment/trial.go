package experiment

import (
	"cmp"
	"maps"
	"slices"
	"strconv"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/lab/condition"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// How a trial can end.
const (
	completed   = "completed"
	timedOut    = "timed out"
	ended       = "ended by host"
	interrupted = "interrupted"
)

// maxSteps bounds what one trial keeps, in a world whose task repeats.
const maxSteps = 10_000

// waitingMarkers is far more than can come while one is written.
const waitingMarkers = 256

// trial gathers what happens under one condition.
type trial struct {
	number int
	Trial
	// seatedOnly leaves out all but a study's participants, such as its host.
	seatedOnly bool
	// tag marks the timings that belong to this trial.
	tag       uint32
	status    client.Status
	start     time.Time
	recording string
	seats     []view.PlayerID
	markers   chan marker
	unmarked  error

	outcome  string
	duration time.Duration
	// completion is by the world's own timer.
	completion float32

	// resetAt is when the host was shown the reset.
	resetAt atomic.Pointer[time.Time]

	mu      sync.Mutex
	players map[view.PlayerID]*participant
	steps   []step
	// counting is true while steps count.
	counting bool
}

type step struct {
	view.Event
	at time.Time
}

type participant struct {
	name, site string
	timings    *pb.Timings
	// dropouts are those that the host saw. A player who never comes back cannot report their own.
	dropouts uint32
	gone     bool
}

// seat counts from 1. It is 0 for a player who came during the trial.
func (t *trial) seat(id view.PlayerID) int {
	if id == 0 {
		return 0
	}
	return 1 + slices.Index(t.seats, id)
}

func (t *trial) seatCell(id view.PlayerID) string {
	if t.seat(id) == 0 {
		return ""
	}
	return strconv.Itoa(t.seat(id))
}

func (t *trial) queue(m marker) {
	select {
	case t.markers <- m:
	default:
	}
}

func (t *trial) listener(host view.PlayerID) client.Listener {
	var commands atomic.Int32
	return client.Listener{
		Act: func(act client.Act) {
			// The host resumes the world, and then resets it.
			if act.Player == host && act.Kind == "host" && commands.Add(1) == 2 {
				now := time.Now()
				t.queue(markerAt("trial_started", now))
				t.resetAt.Store(&now)
			}
		},
		Event: func(e view.Event) {
			t.mu.Lock()
			defer t.mu.Unlock()
			if e.Kind == view.Completed && t.counting && len(t.steps) < maxSteps {
				if e.Holders = slices.Clone(e.Holders); len(e.Holders) == 0 {
					e.Holders = []view.PlayerID{e.Player}
				}
				m := markerAt("step", time.Now())
				m.Step, t.steps = e.Text, append(t.steps, step{e, time.Now()})
				for _, id := range e.Holders {
					if t.seat(id) != 0 {
						m.Seats = append(m.Seats, t.seat(id))
					}
				}
				t.queue(m)
			}
		},
		Timings: func(player view.PlayerID, timings *pb.Timings) {
			t.mu.Lock()
			defer t.mu.Unlock()
			if p := t.players[player]; p != nil && timings.GetTrial() == t.tag {
				p.timings = timings
			}
		},
	}
}

func (t *trial) count(steps bool) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.counting = steps
}

// see notes who is in the room, and who has dropped out.
func (t *trial) see(v *view.View) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, player := range v.Players {
		if t.players[player.ID] == nil && !player.Away && (!t.seatedOnly || t.seat(player.ID) != 0) {
			t.players[player.ID] = &participant{name: player.Name, site: player.Site}
		}
	}
	for id, p := range t.players {
		gone := v.Player(id) == nil || v.Player(id).Away
		if gone && !p.gone {
			p.dropouts++
		}
		p.gone = gone
	}
}

func decimal(x float64, places int) string { return strconv.FormatFloat(x, 'f', places, 64) }

// mean is in milliseconds, or empty if nothing was measured.
func mean(total, count uint64) string {
	if count == 0 {
		return ""
	}
	return decimal(float64(total)/float64(count)/1000, 1)
}

// achieved gives the mean delay and the late share. Nothing can be late in a model that has no delay.
func (t *trial) achieved(of *pb.Timings) (delay, late string) {
	if of.GetHandled() > 0 && holds(t.status.Model) {
		late = decimal(float64(of.GetLate())/float64(of.GetHandled()), 4)
	}
	return mean(of.GetTotalDelayUs(), of.GetHandled()), late
}

// byKind gives the cells of kindColumns, over some players' timings.
func byKind(timings ...*pb.Timings) (cells []string) {
	for _, kind := range kinds {
		var count, total uint64
		for _, t := range timings {
			count, total = count+t.GetKinds()[kind].GetCount(), total+t.GetKinds()[kind].GetTotalDelayUs()
		}
		cells = append(cells, mean(total, count), strconv.FormatUint(count, 10))
	}
	return cells
}

func millis(us uint32) string { return decimal(float64(us)/1000, -1) }

// write adds the trial's rows to a session's sheets.
func (t *trial) write(s *Session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	group, number, name := table.Text(s.group), strconv.Itoa(t.number), table.Text(t.Name)
	total := new(pb.Timings)
	var all []*pb.Timings
	for _, id := range slices.Sorted(maps.Keys(t.players)) {
		p := t.players[id]
		disconnects := max(p.dropouts, p.timings.GetDisconnects())
		total.Handled += p.timings.GetHandled()
		total.Late += p.timings.GetLate()
		total.TotalDelayUs += p.timings.GetTotalDelayUs()
		total.Disconnects += disconnects
		all = append(all, p.timings)
		delay, late := t.achieved(p.timings)
		set := condition.Of(t.Settings, uint32(t.seat(id)))
		s.players.add(append([]string{
			group, number, name, table.Text(p.name), table.Text(p.site), strconv.FormatUint(p.timings.GetHandled(), 10), delay, late, strconv.Itoa(int(disconnects)),
			t.seatCell(id), strconv.Itoa(int(id)), millis(set.GetUpUs()), millis(set.GetDownUs()),
		}, byKind(p.timings)...)...)
	}
	for _, step := range t.steps {
		for _, id := range step.Holders {
			doer := cmp.Or(t.players[id], new(participant))
			s.steps.add(group, number, name, table.Text(step.Text), table.Text(doer.name), table.Text(doer.site), decimal(step.Duration.Seconds(), 2), t.seatCell(id), utc(step.at))
		}
	}
	var setDelay, completion string
	delay, late := t.achieved(total)
	if holds(t.status.Model) {
		setDelay = millis(cmp.Or(t.Settings.GetDelayUs(), uint32(t.status.Delay.Microseconds())))
	}
	if t.outcome == completed {
		completion = decimal(float64(t.completion), 2)
	}
	s.trials.add(append([]string{
		group, strconv.Itoa(s.row), number, name, table.Text(t.status.Model), utc(t.start), setDelay,
		millis(t.Settings.GetLatencyUs()), millis(t.Settings.GetJitterUs()), decimal(float64(1000*t.Settings.GetLossPermille()+t.Settings.GetLossPpm())/1e4, -1),
		delay, late, t.outcome, completion, decimal(t.duration.Seconds(), 2), strconv.Itoa(len(t.players)), strconv.Itoa(int(total.GetDisconnects())), t.recording,
	}, append(byKind(all...), strconv.Itoa(t.Block), strconv.Itoa(t.Repetition), strconv.FormatUint(t.Seed, 10), table.Text(s.room.Stage().Title))...)...)
}
