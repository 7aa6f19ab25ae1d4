package session

import (
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Answered is news for a host: a player's answer to a question of a study. It may come more than once.
type Answered struct {
	Player view.PlayerID
	Answer *pb.Answer
}

// Question returns what a study is asking this player, or nil.
func (s *Session) Question() *pb.Question {
	for _, q := range s.status.GetConditions().GetQuestions() {
		if slices.Contains(q.GetPlayers(), s.link.me) {
			return q
		}
	}
	return nil
}

// Answer sends an answer to the hosts, and again until another question shows that they have saved it.
func (s *Session) Answer(answer *pb.Answer) {
	s.answer = answer
	s.repeatAnswer()
}

func (s *Session) repeatAnswer() {
	switch q := s.Question(); {
	case q == nil || s.answer == nil:
	case q.GetId() != s.answer.GetQuestion():
		s.answer = nil
	default:
		if s.link.sendUpdate(&pb.Update{Answer: s.answer}); s.welcome.GetHost() {
			s.link.outlet.Tell(Answered{view.PlayerID(s.link.me), s.answer})
		}
	}
}
