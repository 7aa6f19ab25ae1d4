package app

import (
	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
)

// questionnaire is the page that a study puts before a participant, for as long as it asks them something.
type questionnaire struct {
	*visit
	play *play
	form panel.Form
	// typed is the answer so far to the question with this id.
	id    string
	typed ui.Editor
}

// follow opens and closes the page. Nothing else does.
func (p *questionnaire) follow() {
	if p.status.Question != nil {
		p.play.page = questionPage
	} else if p.play.page == questionPage {
		p.play.page, p.play.pointing = noPage, false
		p.ui.Focus("")
	}
}

func (p *questionnaire) draw() {
	c, q := p.ui, p.status.Question
	if q == nil {
		return
	} else if q.GetId() != p.id {
		p.id, p.typed = q.GetId(), ui.Editor{Limit: client.MaxAnswer}
		c.Focus("")
	}
	c.Box(c.Bounds, 0, palette.Fade(palette.Backdrop, 0.6))
	card := ui.Around(c.Bounds.Centre(), min(600, c.Bounds.W-24), min(480, c.Bounds.H-24))
	c.Panel(card, palette.Surface)
	inside := card.Inset(24, 20)
	c.Text(inside.Row(32, 12), q.GetTitle(), ui.Title)
	if foot := inside.CutBottom(30); c.Button(foot.CutLeft(130), "Leave the study", ui.Quiet) {
		p.app.exit(toLobby)
	}
	c.Scroll("question/"+p.id, inside, func(in *ui.Rect) {
		for _, row := range p.form.Rows(q, p.client.Answer) {
			field, typed := row.(panel.Field)
			if !typed {
				p.drawRows(in, row)
				continue
			}
			entered := c.Field(field.Label, in.Row(36, 12), &p.typed, field.Label)
			if c.Focus(field.Label); c.Button(in.Row(36, 12), field.Done, ui.Primary) || entered {
				field.Set(p.typed.Text())
			}
		}
	})
}
