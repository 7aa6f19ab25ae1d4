package experiment

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"time"
	"unicode"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/format/recording"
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
	t := &trial{number: number, Condition: s.order[number-1], tag: 1 + rand.Uint32N(math.MaxUint32), players: map[view.PlayerID]*participant{}}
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
	stopListening := s.room.Listen(t.listener())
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
		t.duration = time.Since(t.start)
		if t.outcome == completed {
			// The last step's event may come just after its view.
			time.Sleep(2 * pollEvery)
		}
		t.count(false)
		// Clearing the trial's tag makes clients send their final timings. If that fails, their latest ones are used.
		_ = s.rest()
		time.Sleep(lastTimings)
		stopListening()
		unrecorded := stopRecording()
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

// apply sets a trial's condition, and waits until its delay has been reached before anything is counted.
func (s *Session) apply(t *trial) error {
	settings := proto.CloneOf(t.Settings)
	for _, tag := range []uint32{0, t.tag} {
		settings.Trial = tag
		if err := s.room.SetConditions(proto.CloneOf(settings)); err != nil {
			return err
		}
		if err := await("take the condition", func() bool {
			t.status = s.room.Status()
			return proto.Equal(t.status.Conditions, settings) && (settings.GetDelayUs() == 0 || t.status.Delay.Microseconds() == int64(settings.GetDelayUs()) || !holds(t.status.Model))
		}); err != nil {
			return err
		}
	}
	return s.check(t.Condition, t.status.Model)
}

// check refuses a condition that this room would not carry out in full. roomModel applies if the condition names no model.
func (s *Session) check(c Condition, roomModel string) error {
	var v view.View
	s.room.View(&v)
	if err := c.check(cmp.Or(c.Settings.GetModel(), roomModel), v.Regions); err != nil {
		return fmt.Errorf("condition %q: %w", c.Name, err)
	}
	return nil
}

// holds reports whether a model holds things back by the room's delay.
func holds(name string) bool { return model.Named(name).Delayed() }

func (s *Session) reset(t *trial) error {
	t.start = time.Now()
	for _, action := range []pb.HostAction{pb.HostAction_HOST_ACTION_RESUME, pb.HostAction_HOST_ACTION_RESET} {
		if err := s.room.Send(&pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: action}}}); err != nil {
			return err
		}
	}
	var v view.View
	err := await("reset its world", func() bool {
		s.room.View(&v)
		return !v.Board.Done && float64(v.Board.Seconds) <= time.Since(t.start).Seconds()
	})
	t.see(&v)
	t.count(true)
	return err
}

// watch returns how a trial ended.
func (s *Session) watch(t *trial, stop <-chan string) string {
	ticker, limit := time.NewTicker(pollEvery), time.After(s.plan.TimeLimit)
	defer ticker.Stop()
	for v := new(view.View); ; {
		select {
		case <-ticker.C:
			s.room.View(v)
			if t.see(v); v.Board.Done {
				t.completion = v.Board.Seconds
				return completed
			}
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
