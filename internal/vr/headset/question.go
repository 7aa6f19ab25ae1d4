package headset

import (
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel"
)

const questionTab = "Study"

// answerer is a Room in which a study can ask questions.
type answerer interface{ Answer(question, text string) }

// followQuestion opens the panel for each question of a study, and closes it after the last. The lock must be held.
func (p *painter) followQuestion() {
	id := p.now.status.Question.GetId()
	if id == p.asked {
		return
	}
	if p.asked = id; id == "" {
		p.closePanel()
		return
	}
	if p.panel.tab, p.panel.page, p.panel.keyboard = questionTab, 0, (keyboard{}); !p.panel.open {
		p.openPanel()
	}
}

// questionRows are nil unless a study is asking something.
func (p *painter) questionRows() []panel.Row {
	q := p.now.status.Question
	room, can := p.visit.room.(answerer)
	if q == nil || !can {
		return nil
	}
	return slices.Insert(p.form.Rows(q, room.Answer), 0, panel.Row(panel.Heading{Title: q.GetTitle()}))
}
