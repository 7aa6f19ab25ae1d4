package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// absentFor is how long a trial goes on without one of its participants.
	absentFor = 10 * time.Second
	// partingFor is how long the last page waits to be read.
	partingFor = time.Minute
)

var errClosed = errors.New("the host has finished this group")

// ParticipantIDs returns those of a group, by seat. Each joins with a link that has their id as its name.
func (p *Plan) ParticipantIDs(group string) (ids []string) {
	for seat := range p.Participants {
		ids = append(ids, fmt.Sprint(group, "-", seat+1))
	}
	return ids
}

// Participants returns the ids of this group's.
func (s *Session) Participants() []string { return s.plan.ParticipantIDs(s.group) }

// participants returns who is in each seat, or 0. Of two who opened one link, it is the later.
func (s *Session) participants() []view.PlayerID {
	var v view.View
	s.room.View(&v)
	ids := s.Participants()
	seats := make([]view.PlayerID, len(ids))
	for _, player := range v.Players {
		if i := slices.Index(ids, player.Name); i >= 0 && !player.Away {
			seats[i] = player.ID
		}
	}
	return seats
}

// finishedAll says whether a group that has done every trial has answered all that follows them too.
func (s *Session) finishedAll() bool {
	for seat := range s.plan.Participants {
		if _, left := s.unanswered(s.plan.pages(s.order, len(s.order)), seat+1, len(s.order)); left {
			return false
		}
	}
	return true
}

// Run takes the group through all that is left, and tells finished of each trial's end. In a study, each waits for the participants.
func (s *Session) Run(ctx context.Context, finished func(State)) error {
	for {
		done := s.State().Trial
		err := (&interview{Session: s, pages: s.plan.pages(s.order, done), done: done}).run(ctx)
		switch {
		case errors.Is(err, errRefused):
			s.part(ctx, "The study will not take place, since not everyone has agreed to it. Thank you for your time.")
			return err
		case err != nil:
			return err
		case done == len(s.order):
			s.part(ctx, "That was all. Thank you for taking part.")
			return nil
		}
		if err := s.Next(); err != nil {
			return err
		}
		if err := s.attend(ctx); err != nil {
			return err
		}
		state := s.State()
		if finished(state); state.Outcome == interrupted {
			s.change(func(state *State) { state.Trial, state.Upcoming = done, s.order[done].Name })
			for seat := range s.plan.Participants {
				delete(s.answered, answered{seat + 1, done, "ready"})
			}
		}
	}
}

// attend waits for the running trial's end, and interrupts it if a participant stays away.
func (s *Session) attend(ctx context.Context) error {
	seats, whole := s.participants(), time.Now()
	for s.State().Running {
		select {
		case <-time.After(pollEvery):
		case <-ctx.Done():
			return context.Cause(ctx)
		}
		if slices.Equal(seats, s.participants()) && !slices.Contains(seats, 0) {
			whole = time.Now()
		} else if time.Since(whole) > absentFor {
			s.acting.Lock()
			_ = s.end(interrupted) // State says what could not be saved.
			s.acting.Unlock()
		}
	}
	return nil
}

func (s *Session) part(ctx context.Context, words string) {
	ctx, cancel := context.WithTimeout(ctx, partingFor)
	defer cancel()
	last := page{Question: &pb.Question{Id: "end", Title: "Thank you", Text: words, Choices: []string{"Close"}}}
	// Nothing depends on its being read.
	_ = (&interview{Session: s, pages: []page{last}, done: -1, parting: true}).run(ctx)
}
