package experiment

import (
	"maps"
	"slices"
	"strconv"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/internal/format/table"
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

// trial gathers what happens under one condition.
type trial struct {
	number int
	Condition
	// tag marks the timings that belong to this trial.
	tag       uint32
	status    client.Status
	start     time.Time
	recording string

	outcome  string
	duration time.Duration
	// completion is by the world's own timer.
	completion float32

	mu      sync.Mutex
	players map[view.PlayerID]*participant
	steps   []view.Event
	// counting is true while steps count.
	counting bool
}

type participant struct {
	name, site string
	timings    *pb.Timings
	// dropouts are those that the host saw. A player who never comes back cannot report their own.
	dropouts uint32
	gone     bool
}

func (t *trial) listener() client.Listener {
	return client.Listener{
		Event: func(e view.Event) {
			t.mu.Lock()
			defer t.mu.Unlock()
			if e.Kind == view.Completed && t.counting && len(t.steps) < maxSteps {
				e.Holders = slices.Clone(e.Holders)
				t.steps = append(t.steps, e)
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
		if t.players[player.ID] == nil && !player.Away {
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

// achieved gives the mean delay in milliseconds and the late share, or nothing if nothing was measured.
func achieved(t *pb.Timings) (delay, late string) {
	if handled := float64(t.GetHandled()); handled > 0 {
		return decimal(float64(t.GetTotalDelayUs())/handled/1000, 1), decimal(float64(t.GetLate())/handled, 4)
	}
	return "", ""
}

// write adds the trial's rows to a session's sheets.
func (t *trial) write(s *Session) {
	t.mu.Lock()
	defer t.mu.Unlock()
	group, number, name := table.Text(s.group), strconv.Itoa(t.number), table.Text(t.Name)
	total := new(pb.Timings)
	for _, id := range slices.Sorted(maps.Keys(t.players)) {
		p := t.players[id]
		disconnects := max(p.dropouts, p.timings.GetDisconnects())
		total.Handled += p.timings.GetHandled()
		total.Late += p.timings.GetLate()
		total.TotalDelayUs += p.timings.GetTotalDelayUs()
		total.Disconnects += disconnects
		delay, late := achieved(p.timings)
		s.players.add(group, number, name, table.Text(p.name), table.Text(p.site), strconv.FormatUint(p.timings.GetHandled(), 10), delay, late, strconv.Itoa(int(disconnects)))
	}
	for _, step := range t.steps {
		doers := step.Holders
		if len(doers) == 0 {
			doers = []view.PlayerID{step.Player}
		}
		for _, id := range doers {
			var doer participant
			if p := t.players[id]; p != nil {
				doer = *p
			}
			s.steps.add(group, number, name, table.Text(step.Text), table.Text(doer.name), table.Text(doer.site), decimal(step.Duration.Seconds(), 2))
		}
	}
	var setDelay, completion string
	if holds(t.status.Model) {
		setDelay = decimal(float64(t.status.Delay.Microseconds())/1000, -1)
	}
	if t.outcome == completed {
		completion = decimal(float64(t.completion), 2)
	}
	delay, late := achieved(total)
	s.trials.add(group, strconv.Itoa(s.row), number, name, table.Text(t.status.Model), t.start.UTC().Format(time.RFC3339), setDelay,
		decimal(float64(t.Settings.GetLatencyUs())/1000, -1), decimal(float64(t.Settings.GetJitterUs())/1000, -1), decimal(float64(1000*t.Settings.GetLossPermille()+t.Settings.GetLossPpm())/1e4, -1),
		delay, late, t.outcome, completion, decimal(t.duration.Seconds(), 2), strconv.Itoa(len(t.players)), strconv.Itoa(int(total.GetDisconnects())), t.recording)
}
