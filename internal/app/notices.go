package app

import (
	"slices"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
)

// lines are all that the top of the window says: the lab's doing, what is wrong, and what has just happened.
func (r *room) lines() (lines []panel.Line) {
	shown := r.panel()
	if r.replay != nil {
		shown.Status = &client.Status{Connected: true, Problem: r.replay.Playback().Problem}
	}
	say := func(when bool, text string, colour ui.Colour) {
		if when && text != "" {
			lines = append(lines, panel.Line{Text: text, Colour: colour})
		}
	}
	r.notices.Local = r.continent != nil && shown.Banner() == "" && slices.Equal(r.continent.Current().Links(), continent.Links())
	say(true, shown.Banner(), palette.Lab)
	say(true, r.study.trialWords(), palette.Lab)
	lines = append(lines, r.notices.Warnings(r.now, shown)...)
	say(len(r.status.Waiting) > 0, shown.Knocking()+" See Players in the menu.", palette.Blue)
	say(r.view.Paused, "The world is paused.", palette.Blue)
	lines = append(lines, r.notices.Recent(r.now)...)
	say(r.app.entering != nil, r.app.doing, palette.Blue)
	return lines
}

func (r *room) drawNotices(area ui.Rect) {
	c, style := r.ui, ui.Strong
	for _, n := range r.lines() {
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
