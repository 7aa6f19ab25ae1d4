package app

import (
	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
)

// lines are all that the top of the window says: what the lab has changed, what is wrong, and what has just happened.
func (h *hud) lines() (lines []panel.Line) {
	shown := h.pages.Room
	if h.kind == replayed {
		shown.Status = &client.Status{Connected: true, Problem: h.replay.Playback().Problem}
	}
	say := func(when bool, text string, colour ui.Colour) {
		if when && text != "" {
			lines = append(lines, panel.Line{Text: text, Colour: colour})
		}
	}
	damage := h.lab.links.damage()
	h.notices.Local = h.kind == tried && shown.Banner() == "" && damage == ""
	say(true, damage, palette.Lab)
	say(true, h.lab.study.trialWords(), palette.Lab)
	lines = append(lines, h.notices.All(h.now, shown)...)
	say(h.app.entering != nil, h.app.doing, palette.Blue)
	return lines
}

func (h *hud) drawNotices(area ui.Rect) {
	c, style := h.ui, ui.Strong
	for _, n := range h.lines() {
		const left, right = 34, 16
		w := min(area.W-left-right, 600, c.Width(n.Text, style)+1)
		box := area.Row(c.Height(n.Text, w, style)+18, 6)
		box = ui.Around(box.Centre(), w+left+right, box.H)
		c.Box(box, 12, palette.Glass)
		c.Border(box, 12, 1, palette.Fade(n.Colour, 0.5))
		c.Disc(box.CutLeft(left).Centre().Add(ui.Pt(2, 0)), 5, n.Colour)
		box.CutRight(right)
		box.CutTop(9)
		c.Paragraph(&box, n.Text, style)
	}
}
