package headset

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	"github.com/tandem-vr/tandem/scene/view"
)

// noticeLines fit on the notice.
const noticeLines = 3

// cards are the parts of the sheet that hold the two small cards, or are empty.
// One rides on the wrist, and says what to do next. The other floats ahead with news.
type cards struct{ wrist, notice image.Rectangle }

// notice queues an event that may be worth a sentence. In a flood, some go unmentioned.
func (h *Presenter) notice(e view.Event) {
	if e.Kind == view.Felt || e.Kind == view.Sounded || e.Kind == view.Possession {
		return
	}
	select {
	case h.notices <- e:
		h.repaintSoon()
	default:
	}
}

// sentence words an event, or returns nothing. Chat and rumbles become notices too, since the panel may be closed and a beacon may be out of sight.
func sentence(e view.Event, r panel.Room) string {
	line, _ := r.Describe(e)
	switch {
	case e.Kind == view.Rumbled && e.Player == r.Me:
		return "You sent a rumble"
	case e.Kind == view.Rumbled:
		return r.Player(e.Player).Name + " sent a rumble"
	case line.Name != "":
		return line.Name + ": " + line.Text
	}
	return line.Text
}

// ongoing lists what the player must know of for as long as it lasts.
func (p *painter) ongoing() []string {
	return slices.DeleteFunc([]string{p.pages.Sharing(), p.pages.Recorders(), p.pages.Banner(), p.pages.Knocking()}, func(line string) bool { return line == "" })
}

func (p *painter) menuHint() string {
	return buttonNames(p.now.layout)[p.now.choices.offHand()][0] + " opens the panel"
}

func (p *painter) paintNotice(now time.Time, visit *visit) image.Rectangle {
	if visit.pilot.State().Headset && !p.greeted {
		p.news.Add(now.Add(panel.NoticeTime), fmt.Sprintf("Welcome. %s, with help for the controls.", p.menuHint()), palette.Ink)
		p.greeted = true
	}
	if ongoing := p.ongoing(); !slices.Equal(ongoing, p.announced) {
		for _, text := range ongoing {
			if !slices.Contains(p.announced, text) {
				p.news.Add(now, text, palette.Ink)
			}
		}
		p.announced = ongoing
	}
	for range len(p.notices) {
		e := <-p.notices
		if p.news.Add(now, sentence(e, p.pages.Room), palette.Ink); e.Kind == view.Said {
			line, _ := p.pages.Describe(e)
			visit.chat.Add(now, line)
		}
	}

	look, room := style{size: 32, colour: palette.Ink, align: typeface.Middle}, noticeArea.Dx()-64
	var lines []string
	if warnings := p.news.Warnings(now, p.pages.Room); len(warnings) > 0 {
		look = look.in(warnings[0].Colour)
		lines = p.wrap(warnings[0].Text, look, room, noticeLines)
	} else {
		for _, n := range slices.Backward(p.news.Recent(now)) {
			if more := p.wrap(n.Text, look, room, noticeLines); len(lines)+len(more) <= noticeLines {
				lines = append(more, lines...)
			}
		}
	}
	if len(lines) == 0 {
		return image.Rectangle{}
	}
	width := 0
	for _, line := range lines {
		width = max(width, min(p.width(line, look), room))
	}
	used := image.Rect(0, 0, width+64, len(lines)*look.leading()+40).Add(noticeArea.Min)
	p.begin(noticeArea)
	p.box(used.Inset(4), 24, palette.Glass)
	r := used.Inset(20)
	for _, line := range lines {
		p.text(cutTop(&r, look.leading()), line, look)
	}
	p.send()
	return used
}

func (p *painter) paintWrist() image.Rectangle {
	board, look := &p.now.view.Board, style{size: 40, colour: palette.Ink}
	var step string
	if i := slices.IndexFunc(board.Rows, func(r view.Row) bool { return r.Mark == view.Current }); i >= 0 {
		step = board.Rows[i].Text
	}
	if p.now.tool != "" {
		step = "Trigger: " + p.now.tool
	}
	lines := p.wrap(step, look.in(palette.Warn), wristArea.Dx()-56, 2)
	used := wristArea
	foot, ongoing := style{size: 34, colour: palette.Muted}, p.ongoing()
	used.Max.Y = used.Min.Y + (2+len(lines))*look.leading() + len(ongoing)*foot.leading() + 48
	p.begin(wristArea)
	p.box(used.Inset(4), 30, palette.Glass)
	r := used.Inset(24)

	head := cutTop(&r, look.leading())
	if timer := panel.Clock(time.Duration(board.Seconds) * time.Second); board.Timed {
		p.text(cutRight(&head, p.width(timer, look)+gap), timer, look.in(palette.Accent).righted())
	}
	p.text(head, cmp.Or(board.Title, p.now.title), style{size: 42, bold: true, colour: palette.Ink})
	for _, line := range lines {
		p.text(cutTop(&r, look.leading()), line, look.in(palette.Warn))
	}
	for _, line := range ongoing {
		p.text(cutTop(&r, foot.leading()), line, foot.in(palette.Bad))
	}
	p.text(r, p.menuHint(), foot)
	if p.config.Voice != nil {
		line := p.pages.Microphone(p.now.voice.Microphone(p.talkButton()))
		p.text(r, line.Text, foot.in(line.Colour).righted())
	}
	p.send()
	return used
}
