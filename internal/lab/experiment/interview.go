package experiment

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// AnswersFile has a row for each page that each participant has answered.
const AnswersFile = "answers.csv"

var answerColumns = []string{"group", "trial", "condition", "participant", "seat", "question", "answer", "utc"}

const (
	// askAgainAfter is how long a room may take to show a question before it is sent again.
	askAgainAfter = time.Second
	// waitingAnswers bounds those that are not yet read. One that is dropped comes again.
	waitingAnswers = 64
)

var errRefused = errors.New("a participant did not consent, so no trial was run")

// answered names one participant's answer to one page, after so many trials.
type answered struct {
	seat, trial int
	page        string
}

// readAnswers notes which pages this group has answered already. Only an agreement counts as consent, and nobody is still ready.
func (s *Session) readAnswers(rows [][]string) {
	s.answered = map[answered]bool{}
	for _, row := range rows {
		cell := func(column string) string { return row[slices.Index(answerColumns, column)] }
		seat, _ := strconv.Atoi(cell("seat"))
		trial, _ := strconv.Atoi(cell("trial"))
		if page := cell("question"); cell("group") == table.Text(s.group) {
			s.answered[answered{seat, trial, page}] = page != "ready" && (page != "consent" || cell("answer") == agree)
		}
	}
}

// unanswered returns the first of some pages that a seat has yet to answer.
func (s *Session) unanswered(pages []page, seat, done int) (page, bool) {
	for _, p := range pages {
		if !s.answered[answered{seat, done, table.Text(p.GetId())}] {
			return p, true
		}
	}
	return page{}, false
}

// interview takes each participant, at their own pace, through the pages between two trials.
type interview struct {
	*Session
	pages []page
	// done is how many trials are.
	done int
	// parting pages are not saved, and nobody who has left is waited for.
	parting bool
	// reached is when a participant first came to each page.
	reached map[string]time.Time
	// shown is what the room was last told to show, at shownAt.
	shown   *pb.Conditions
	shownAt time.Time
}

// run returns once everyone has answered every page, and is in the room.
func (in *interview) run(ctx context.Context) error {
	type given struct {
		by view.PlayerID
		*pb.Answer
	}
	answers := make(chan given, waitingAnswers)
	defer in.room.Listen(client.Listener{Answer: func(by view.PlayerID, answer *pb.Answer) {
		select {
		case answers <- given{by, answer}:
		default:
		}
	}})()
	in.reached = map[string]time.Time{}
	for {
		seats := in.participants()
		questions, awaited := in.questions(seats)
		if in.change(func(state *State) { state.Awaited = strings.Join(awaited, "; ") }); awaited == nil {
			return nil
		}
		if err := in.show(questions); err != nil {
			return err
		}
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case <-time.After(pollEvery):
		case answer := <-answers:
			if err := in.take(1+slices.Index(seats, answer.by), answer.Answer); err != nil {
				return err
			}
		}
	}
}

// id tells a page from the same one after another trial.
func (in *interview) id(p page) string { return fmt.Sprint(in.done, "/", p.GetId()) }

// questions returns what each participant is to see now, and in words whom the group waits for.
func (in *interview) questions(seats []view.PlayerID) (questions []*pb.Question, awaited []string) {
	for i, player := range seats {
		p, left := in.unanswered(in.pages, i+1, in.done)
		q := &pb.Question{Id: "waiting", Title: "One moment", Text: "Waiting for the others."}
		switch {
		case player == 0 && !in.parting:
			awaited = append(awaited, in.Participants()[i]+" to join")
			continue
		case player == 0, !left && in.parting:
			continue
		case left:
			awaited, q = append(awaited, fmt.Sprintf("%s to answer %q", in.Participants()[i], p.GetId())), proto.CloneOf(p.Question)
			if q.Id = in.id(p); in.reached[q.GetId()].IsZero() {
				in.reached[q.GetId()] = time.Now()
			}
			if time.Since(in.reached[q.GetId()]) < p.wait {
				q.Choices, q.Text = nil, fmt.Sprintf("Take a break of at least %v. This page will then let you go on.", p.wait)
			}
		}
		q.Players = []uint32{uint32(player)}
		questions = append(questions, q)
	}
	return questions, awaited
}

func (in *interview) show(questions []*pb.Question) error {
	in.acting.Lock()
	defer in.acting.Unlock()
	if in.closed {
		return errClosed
	}
	want := in.resting()
	want.Questions = questions
	if !proto.Equal(want, in.shown) || time.Since(in.shownAt) > askAgainAfter && !proto.Equal(want, in.room.Status().Conditions) {
		in.shown, in.shownAt = want, time.Now()
		_ = in.room.SetConditions(proto.CloneOf(want)) // While the host has no connection, it is tried again.
	}
	return nil
}

// take saves an answer, unless it is to another page than the one that its participant is on.
func (in *interview) take(seat int, answer *pb.Answer) error {
	p, left := in.unanswered(in.pages, seat, in.done)
	text := answer.GetText()
	if seat == 0 || !left || answer.GetQuestion() != in.id(p) || !p.GetTyped() && !slices.Contains(p.GetChoices(), text) || time.Since(in.reached[in.id(p)]) < p.wait {
		return nil
	}
	if in.answered[answered{seat, in.done, table.Text(p.GetId())}] = true; in.parting {
		return nil
	}
	var name string
	if in.done > 0 {
		name = in.order[in.done-1].Name
	}
	// A point of a scale stays a number, though it may start with a minus.
	if !p.GetScale() {
		text = table.Text(text)
	}
	in.acting.Lock()
	defer in.acting.Unlock()
	in.answers.add(table.Text(in.group), strconv.Itoa(in.done), table.Text(name), table.Text(in.Participants()[seat-1]), strconv.Itoa(seat), table.Text(p.GetId()), text, utc(time.Now()))
	_ = in.save() // State says why, and it is tried again.
	if p.GetId() == "consent" && text != agree {
		return errRefused
	}
	return nil
}
