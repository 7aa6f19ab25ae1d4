package panel

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// pointsInARow of a scale fit a phone.
const pointsInARow = 7

// Form is the player's answer to the question that a study is asking. The zero value is ready.
type Form struct {
	id, chosen string
	sent       bool
}

// Rows are the question, under its title. A choice is sent only by a second button, so that a double click cannot answer the next question too.
func (f *Form) Rows(q *pb.Question, answer func(question, text string)) (rows []Row) {
	if f.id != q.GetId() {
		*f = Form{id: q.GetId()}
	}
	send := func(text string) {
		if f.id == q.GetId() && !f.sent {
			f.sent = true
			answer(f.id, text)
		}
	}
	for paragraph := range strings.SplitSeq(q.GetText(), "\n\n") {
		rows = append(rows, Words(strings.Join(strings.Fields(paragraph), " ")))
	}
	choices := q.GetChoices()
	switch {
	case f.sent:
		return append(rows, Line{Text: "Saving your answer…", Colour: palette.Muted})
	case q.GetTyped():
		return append(rows, Field{Label: "Your answer", Limit: client.MaxAnswer, Done: "Next", Set: send})
	case len(choices) == 1:
		return append(rows, Buttons{List: []Button{{ID: "Next", Label: choices[0], Look: Primary, Press: func() { send(choices[0]) }}}})
	}
	var buttons []Button
	for _, choice := range choices {
		b := Button{ID: "answer/" + choice, Label: choice, Press: func() { f.chosen = choice }}
		if choice == f.chosen {
			b.Look = Primary
		}
		buttons = append(buttons, b)
	}
	each := 1
	if q.GetScale() && len(choices) > 0 {
		if each = pointsInARow; q.GetLow() != "" {
			rows = append(rows, Words(fmt.Sprintf("%s: %s. %s: %s.", choices[0], q.GetLow(), choices[len(choices)-1], q.GetHigh())))
		}
	}
	for some := range slices.Chunk(buttons, each) {
		rows = append(rows, Buttons{List: some})
	}
	if slices.Contains(choices, f.chosen) {
		rows = append(rows, Buttons{Label: "Your answer: " + f.chosen, List: []Button{{ID: "Next", Label: "Next", Look: Primary, Press: func() { send(f.chosen) }}}})
	}
	return rows
}
