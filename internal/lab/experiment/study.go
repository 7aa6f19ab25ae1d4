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

// answeredAll says whether every participant has answered some pages that follow so many trials.
func (s *Session) answeredAll(pages []page, done int) bool {
	for seat := range s.plan.Participants {
		if _, left := s.unanswered(pages, seat+1, done); left {
			return false
		}
	}
	return true
}

// Run takes the group through all that is left, and tells finished of each trial's end. In a study, each waits for the participants.
func (s *Session) Run(ctx context.Context, finished func(State)) error {
	for {
		done := s.State().Trial
		switch err := s.between(ctx, done); {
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

// between asks all that comes once so many trials are done. Questions on a trial are answered in its world, and the last page in the next one's.
func (s *Session) between(ctx context.Context, done int) error {
	pages, last, next := s.plan.pages(s.order, done), "", s.order[min(done, len(s.order)-1)].World
	if done > 0 {
		last = s.order[done-1].World
	}
	if ready := len(pages) - 1; last != next {
		if !s.answeredAll(pages[:ready], done) {
			if err := s.ask(ctx, last, pages[:ready], done); err != nil {
				return err
			}
		}
		pages = pages[ready:]
	}
	return s.ask(ctx, next, pages, done)
}

func (s *Session) ask(ctx context.Context, world string, pages []page, done int) error {
	if err := s.enter(ctx, world); err != nil {
		return err
	}
	return (&interview{Session: s, pages: pages, done: done}).run(ctx)
}

func (s *Session) enter(ctx context.Context, world string) error {
	s.acting.Lock()
	defer s.acting.Unlock()
	if s.closed {
		return errClosed
	}
	room, err := s.venue.enter(ctx, world, s.resting())
	if err == nil {
		s.room, s.world = room, world
	}
	return err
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
