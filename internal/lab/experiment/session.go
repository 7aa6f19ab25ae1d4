package experiment

import (
	"errors"
	"fmt"
	"io"
	"os"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const maxGroupLength = 40

// State is where a session has got to.
type State struct {
	// Trial is the number of the one that is running or last ran: 0 before the first.
	Trial, Trials int
	// Condition is that trial's, and Upcoming the next one's, or empty after the last.
	Condition, Upcoming string
	Order               []string
	Running             bool
	Elapsed             time.Duration
	// Outcome is how the last trial ended.
	Outcome string
	// Awaited says what a study's participants have yet to do before it goes on.
	Awaited string
	// Problem is a sentence on results that are not yet saved, or empty.
	Problem string
}

// Session takes one group through its trials. Its methods are safe to call at once.
type Session struct {
	// room is the host's client where the participants are, and world its name in the plan. Only Run changes them, while acting.
	room          *client.Client
	world         string
	venue         venue
	plan          *Plan
	group, folder string
	row           int
	order         []Trial
	echo          io.Writer

	// acting lets one of Next, End and Close run at a time.
	acting sync.Mutex
	// stop ends the running trial with an outcome, and stopped is closed when it has been written.
	stop    chan string
	stopped chan struct{}
	// The sheets belong to the running trial, or else to whoever is acting.
	trials, steps, players, answers *sheet
	// answered belongs to Run.
	answered map[answered]bool
	closed   bool
	// seats holds the player in each, or 0.
	seats []view.PlayerID

	mu      sync.Mutex
	state   State
	started time.Time
}

// Start begins a group's session, which adds to the files in a folder. A group that is already
// there goes on after its last trial.
func Start(room *client.Client, plan *Plan, group, folder string) (*Session, error) {
	group = strings.TrimSpace(group)
	if group == "" || utf8.RuneCountInString(group) > maxGroupLength || strings.ContainsFunc(group, unicode.IsControl) {
		return nil, fmt.Errorf("give the group an id of 1 to %d characters", maxGroupLength)
	}
	if ids := plan.ParticipantIDs(group); ids != nil && utf8.RuneCountInString(ids[0]) > settings.MaxName {
		return nil, fmt.Errorf("give the group an id of at most %d characters, since it is part of its participants' names", settings.MaxName-2)
	}
	status := room.Status()
	if !status.Host {
		return nil, errors.New("only the room's host can run an experiment")
	}
	worlds, err := plan.worlds(room.World())
	if err != nil {
		return nil, err
	}
	tour, err := newTour(room, worlds)
	if err != nil {
		return nil, err
	}
	s := &Session{room: room, venue: tour, plan: plan, group: group, folder: folder}
	for _, c := range plan.Conditions {
		// While other conditions override the room's own model, that is unknown. A condition that relies on it is checked when its trial begins.
		if c.Settings.GetModel() == "" && status.Conditions.GetModel() != "" {
			continue
		}
		if err := s.check(c, status.Model, 0); err != nil {
			return nil, err
		}
	}
	if err := os.MkdirAll(folder, 0o755); err != nil {
		return nil, fmt.Errorf("cannot make the folder for the results: %w", err)
	}
	var earlier, answers [][]string
	var failures [4]error
	s.trials, earlier, failures[0] = openSheet(folder, TrialsFile, trialColumns)
	s.steps, _, failures[1] = openSheet(folder, StepsFile, stepColumns)
	s.players, _, failures[2] = openSheet(folder, PlayersFile, playerColumns)
	if plan.Participants > 0 {
		s.answers, answers, failures[3] = openSheet(folder, AnswersFile, answerColumns)
	}
	if err := errors.Join(failures[:]...); err != nil {
		return nil, err
	}
	done := s.place(earlier)
	if s.readAnswers(answers); done > len(s.order) || done == len(s.order) && s.answeredAll(plan.pages(s.order, done), done) {
		return nil, fmt.Errorf("the group %q has done all of its trials in %s; give another id", group, s.trials.path)
	}
	s.state = State{Trial: done, Trials: len(s.order)}
	if done < len(s.order) {
		s.state.Upcoming = s.order[done].Name
	}
	for _, condition := range s.order {
		s.state.Order = append(s.state.Order, condition.Name)
	}
	return s, s.rest()
}

var groupNumber = regexp.MustCompile(`\d{1,9}$`)

// place picks the group's order, and returns how many trials it has done. A number that ends its id
// picks the order, so that sessions on different machines balance; otherwise it takes the next.
func (s *Session) place(earlier [][]string) (done int) {
	cell := func(row []string, column string) string { return row[slices.Index(trialColumns, column)] }
	groups := map[string]bool{}
	for _, row := range earlier {
		if groups[cell(row, "group")] = true; cell(row, "group") != table.Text(s.group) {
			continue
		}
		s.row, _ = strconv.Atoi(cell(row, "order"))
		if number, _ := strconv.Atoi(cell(row, "trial")); cell(row, "outcome") != interrupted {
			done = max(done, number)
		}
	}
	if s.row <= 0 {
		number, err := strconv.Atoi(groupNumber.FindString(s.group))
		if err != nil {
			number = len(groups) + 1
		}
		s.row = (number-1+s.plan.Orders())%s.plan.Orders() + 1
	}
	s.order = s.plan.Trials(s.row)
	return done
}

func (s *Session) rest() error { return s.room.SetConditions(s.resting()) }

// resting gives the room its own network back, but keeps hidden what the trials hide.
func (s *Session) resting() *pb.Conditions {
	first := s.order[0].Settings
	return &pb.Conditions{HideMetrics: first.GetHideMetrics(), HideNotices: first.GetHideNotices(), HideGhosts: first.GetHideGhosts()}
}

// State returns where the session has got to. It never waits.
func (s *Session) State() State {
	s.mu.Lock()
	defer s.mu.Unlock()
	state := s.state
	if state.Running {
		state.Elapsed = time.Since(s.started)
	}
	return state
}

func (s *Session) change(edit func(*State)) {
	s.mu.Lock()
	defer s.mu.Unlock()
	edit(&s.state)
}

// Next ends any running trial, applies the next condition and resets the world. The new trial
// ends by itself when its task is done, or at the time limit.
func (s *Session) Next() error {
	s.acting.Lock()
	defer s.acting.Unlock()
	// Results that could not be saved wait in memory, and State says so. The group need not wait.
	_ = s.end(ended)
	done := s.State().Trial
	if s.closed {
		return errClosed
	} else if done == len(s.order) {
		return errors.New("this group has done all of its trials")
	}
	return s.begin(done + 1)
}

// End ends the running trial, if there is one, and saves its results.
func (s *Session) End() error {
	s.acting.Lock()
	defer s.acting.Unlock()
	return s.end(ended)
}

// Close puts the room's conditions back as they were. A trial that is running is saved as
// interrupted, and the group will do it again.
func (s *Session) Close() error {
	s.acting.Lock()
	defer s.acting.Unlock()
	s.closed = true
	err := s.end(interrupted)
	s.venue.close()
	return err
}

func (s *Session) end(outcome string) error {
	if s.stop != nil {
		s.stop <- outcome
		<-s.stopped
		s.stop = nil
	}
	return s.save()
}

func (s *Session) save() error {
	// A trial's row goes last, since it is what marks the trial as done.
	err := errors.Join(s.steps.flush(), s.players.flush(), s.trials.flush())
	if s.answers != nil {
		err = errors.Join(err, s.answers.flush())
	}
	s.change(func(state *State) {
		if state.Problem = ""; err != nil {
			state.Problem = err.Error()
		}
	})
	return err
}
