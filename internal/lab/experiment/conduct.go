package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/internal/lab/condition"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	pollEvery = 50 * time.Millisecond
	// roomPatience bounds the wait for the room to take a condition or a reset.
	roomPatience = 20 * time.Second
	// lastTimings is how long the players' final timings are given to arrive.
	lastTimings = time.Second
)

func await(what string, done func() bool) error {
	for start := time.Now(); !done(); time.Sleep(pollEvery) {
		if time.Since(start) > roomPatience {
			return fmt.Errorf("the room did not %s within %v; check the connection, and try again", what, roomPatience)
		}
	}
	return nil
}

// begin starts a trial, and leaves it running.
func (s *Session) begin(number int) error {
	t := &trial{number: number, Trial: s.order[number-1], seatedOnly: s.plan.Participants > 0, tag: 1 + rand.Uint32N(math.MaxUint32), players: map[view.PlayerID]*participant{}, markers: make(chan marker, waitingMarkers)}
	if err := s.apply(t); err != nil {
		return errors.Join(err, s.rest())
	}
	stopRecording := func() error { return nil }
	if s.plan.Record {
		recorder, err := recording.Start(s.room, s.recordingPath(number))
		if err != nil {
			return errors.Join(err, s.rest())
		}
		t.recording, stopRecording = filepath.Base(recorder.Path()), recorder.Stop
	}
	stopListening := s.room.Listen(t.listener(s.room.Me()))
	if err := s.reset(t); err != nil {
		stopListening()
		return errors.Join(err, stopRecording(), s.rest())
	}
	s.change(func(state *State) {
		s.started = t.start
		state.Trial, state.Condition, state.Upcoming, state.Running, state.Outcome = number, t.Name, "", true, ""
		if number < len(s.order) {
			state.Upcoming = s.order[number].Name
		}
	})
	stop, stopped := make(chan string, 1), make(chan struct{})
	s.stop, s.stopped = stop, stopped
	go func() {
		defer close(stopped)
		t.outcome = s.watch(t, stop)
		// The world's timer counts whole ticks, so it can be a little ahead.
		t.duration = max(time.Since(t.start), time.Duration(float64(t.completion)*float64(time.Second)))
		if t.outcome == completed {
			// The last step's event may come just after its view.
			time.Sleep(2 * pollEvery)
		}
		t.count(false)
		for len(t.markers) > 0 {
			s.mark(t, <-t.markers)
		}
		end := markerAt("trial_ended", t.start.Add(t.duration))
		end.Outcome = t.outcome
		s.mark(t, end)
		// Clearing the trial's tag makes clients send their final timings. If that fails, their latest ones are used.
		_ = s.rest()
		time.Sleep(lastTimings + condition.Longest(t.Settings))
		stopListening()
		unrecorded := cmp.Or(stopRecording(), t.unmarked)
		t.write(s)
		_ = s.save() // State says why, and it is tried again.
		s.change(func(state *State) {
			if state.Running, state.Elapsed, state.Outcome = false, t.duration, t.outcome; unrecorded != nil && state.Problem == "" {
				state.Problem = unrecorded.Error()
			}
		})
	}()
	return nil
}

// apply sets a trial's condition, and waits until its delays have been reached before anything is counted.
func (s *Session) apply(t *trial) error {
	var v view.View
	s.room.View(&v)
	if s.seats = reseat(s.seats, &v); t.seatedOnly {
		s.seats = s.participants()
	}
	t.seats = slices.Clone(s.seats)
	settings, err := condition.Seated(t.Settings, t.seats)
	if err != nil {
		return fmt.Errorf("condition %q: %w", t.Name, err)
	}
	delay := max(settings.GetDelayUs(), condition.Of(settings, uint32(s.room.Me())).GetDelayUs())
	for _, tag := range []uint32{0, t.tag} {
		settings.Trial = tag
		if err := s.room.SetConditions(proto.CloneOf(settings)); err != nil {
			return err
		}
		if err := await("take the condition", func() bool {
			t.status = s.room.Status()
			// A condition that this model cannot carry out is refused below.
			return proto.Equal(t.status.Conditions, settings) && (delay == 0 || t.status.Delay.Microseconds() == int64(delay) || s.check(t.Condition, t.status.Model, 0) != nil)
		}); err != nil {
			return err
		}
		if tag == 0 {
			// Relays take a few round trips to learn that a path has become longer, and meanwhile move its stamps.
			time.Sleep(2 * condition.Longest(settings))
		}
	}
	return s.check(t.Condition, t.status.Model, t.status.Delay)
}

// reseat keeps the seats of those who are still in the room, and gives newcomers the lowest that are free, in the order in which they joined.
func reseat(seats []view.PlayerID, v *view.View) []view.PlayerID {
	for i, id := range seats {
		if v.Player(id) == nil {
			seats[i] = 0
		}
	}
	for _, player := range v.Players {
		switch free := slices.Index(seats, 0); {
		case player.Away || slices.Contains(seats, player.ID):
		case free >= 0:
			seats[free] = player.ID
		default:
			seats = append(seats, player.ID)
		}
	}
	return seats
}

// check refuses a condition that this room would not carry out in full. The model and the delay apply if the condition names none.
func (s *Session) check(c Condition, roomModel string, delay time.Duration) error {
	var v view.View
	if c.World == s.world {
		s.room.View(&v)
	}
	if err := condition.Check(c.Settings, condition.Room{Model: roomModel, Delay: delay, Arena: v.Regions}); err != nil {
		return fmt.Errorf("condition %q: %w", c.Name, err)
	}
	return nil
}

// holds reports whether a model holds things back by the room's delay.
func holds(name string) bool { return model.Named(name).Delayed() }

// reset starts the trial's clock when the reset takes effect, so that a long delay takes nothing from its time limit.
func (s *Session) reset(t *trial) error {
	asked := time.Now()
	for _, command := range []*pb.Host{{Action: pb.HostAction_HOST_ACTION_RESUME}, {Action: pb.HostAction_HOST_ACTION_RESET, Seed: t.Seed, Parameters: t.Parameters}} {
		if err := s.room.Send(&pb.Input{Action: &pb.Input_Host{Host: command}}); err != nil {
			return err
		}
	}
	var v view.View
	err := await("reset its world", func() bool {
		s.room.View(&v)
		// A host who reloads just then is never shown the reset itself.
		shown := t.resetAt.Load() != nil || time.Since(asked) > lastTimings+condition.Longest(t.Settings)
		return shown && !v.Board.Done && float64(v.Board.Seconds) <= time.Since(asked).Seconds()
	})
	t.start = *cmp.Or(t.resetAt.Load(), &asked)
	t.see(&v)
	t.count(true)
	return err
}

// watch returns how a trial ended.
func (s *Session) watch(t *trial, stop <-chan string) string {
	ticker, limit := time.NewTicker(pollEvery), time.After(s.plan.TimeLimit-time.Since(t.start))
	defer ticker.Stop()
	// Starting again sets the world's timer back, but the tries before it took time too.
	// A failover can also set it back a little, so only a fall by half counts.
	var earlierTries, thisTry float32
	for v := new(view.View); ; {
		select {
		case <-ticker.C:
			if s.room.View(v); v.Board.Seconds < thisTry/2 {
				earlierTries += thisTry
			}
			thisTry = v.Board.Seconds
			if t.see(v); v.Board.Done {
				t.completion = earlierTries + thisTry
				return completed
			}
		case m := <-t.markers:
			s.mark(t, m)
		case <-limit:
			return timedOut
		case outcome := <-stop:
			return outcome
		}
	}
}

// recordingPath returns a name that no file has, and that is safe whatever the group's id.
func (s *Session) recordingPath(number int) string {
	group := strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return r
		}
		return '_'
	}, s.group)
	for attempt, suffix := 2, ""; ; attempt++ {
		path := filepath.Join(s.folder, fmt.Sprintf("%s-trial-%d%s%s", group, number, suffix, recording.Extension))
		if _, err := os.Lstat(path); err != nil {
			return path
		}
		suffix = fmt.Sprint("-", attempt)
	}
}
