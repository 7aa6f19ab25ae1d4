package headset

import (
	"cmp"
	"fmt"
	"image"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	newsLife = 5 * time.Second
	// noticeLines fit on the notice.
	noticeLines = 3
)

// cards are the parts of the sheet that hold the two small cards, or are empty.
// One rides on the wrist, and says what to do next. The other floats ahead with news.
type cards struct{ wrist, notice image.Rectangle }

type news struct {
	text  string
	until time.Time
}

// notice queues an event that may be worth a sentence. In a flood, some go unmentioned.
func (h *Headset) notice(e view.Event) {
	if e.Kind == view.Felt || e.Kind == view.Sounded || e.Kind == view.Possession {
		return
	}
	select {
	case h.notices <- e:
		h.hurry()
	default:
	}
}

// sentence words an event for a player, or returns nothing.
func sentence(e view.Event, v *view.View, me view.PlayerID) string {
	name := func(id view.PlayerID) string {
		if id == me {
			return "You"
		}
		if p := v.Player(id); p != nil {
			return p.Name
		}
		return "Someone"
	}
	switch {
	case e.Kind == view.Joined && e.Player != me:
		return e.Text + " joined"
	case e.Kind == view.Departed:
		return e.Text + " left"
	case e.Kind == view.Rumbled:
		return name(e.Player) + " sent a rumble"
	case e.Kind == view.Lost && e.Player == me:
		return name(e.Other) + " got there first"
	case e.Kind == view.Told && (e.Player == 0 || e.Player == me):
		return e.Text
	case e.Kind == view.Tagged && e.Player == me:
		return "You tagged " + name(e.Other)
	case e.Kind == view.Tagged && e.Other == me:
		return name(e.Player) + " tagged you"
	case e.Kind == view.Said:
		return name(e.Player) + ": " + e.Text
	case e.Kind == view.Completed:
		return "Done: " + e.Text
	}
	return ""
}

func (p *painter) menuHint() string {
	return buttonNames(p.now.layout)[p.now.choices.offHand()][0] + " opens the panel"
}

func (p *painter) paintNotice(now time.Time, worn bool) image.Rectangle {
	if worn && !p.greeted {
		p.news = append(p.news, news{fmt.Sprintf("Welcome. %s, with help for the controls.", p.menuHint()), now.Add(2 * newsLife)})
		p.greeted = true
	}
	if standing := p.now.standing(); !slices.Equal(standing, p.standing) {
		for _, text := range standing {
			if !slices.Contains(p.standing, text) {
				p.news = append(p.news, news{text, now.Add(newsLife)})
			}
		}
		p.standing = standing
	}
	for range len(p.notices) {
		if text := sentence(<-p.notices, &p.now.view, p.now.me); text != "" {
			p.news = append(slices.DeleteFunc(p.news, func(n news) bool { return n.text == text }), news{text, now.Add(newsLife)})
		}
	}
	p.news = slices.DeleteFunc(p.news[max(len(p.news)-noticeLines, 0):], func(n news) bool { return now.After(n.until) })

	look, room := style{size: 32, colour: ink, align: alignMiddle}, noticeArea.Dx()-64
	lines := p.wrap(p.now.trouble(), look, room, noticeLines)
	if len(lines) > 0 {
		look = look.in(warning)
	} else {
		for _, n := range slices.Backward(p.news) {
			if more := p.wrap(n.text, look, room, noticeLines); len(lines)+len(more) <= noticeLines {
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
	p.box(used.Inset(4), 24, glass)
	r := used.Inset(20)
	for _, line := range lines {
		p.text(cutTop(&r, look.leading()), line, look)
	}
	p.send()
	return used
}

func (p *painter) paintWrist() image.Rectangle {
	board, look := &p.now.view.Board, style{size: 40, colour: ink}
	var step string
	if i := slices.IndexFunc(board.Rows, func(r view.Row) bool { return r.Mark == view.Current }); i >= 0 {
		step = board.Rows[i].Text
	}
	lines := p.wrap(step, look.in(warning), wristArea.Dx()-56, 2)
	used := wristArea
	foot, standing := style{size: 34, colour: muted}, p.now.standing()
	used.Max.Y = used.Min.Y + (2+len(lines))*look.leading() + len(standing)*foot.leading() + 48
	p.begin(wristArea)
	p.box(used.Inset(4), 30, glass)
	r := used.Inset(24)

	head := cutTop(&r, look.leading())
	p.text(cutRight(&head, p.width(timer(board), look)+gap), timer(board), look.in(accent).righted())
	p.text(head, cmp.Or(board.Title, p.now.title), style{size: 42, bold: true, colour: ink})
	for _, line := range lines {
		p.text(cutTop(&r, look.leading()), line, look.in(warning))
	}
	for _, line := range standing {
		p.text(cutTop(&r, foot.leading()), line, foot.in(alert))
	}
	p.text(r, p.menuHint(), foot)
	switch state := p.now.voice; {
	case p.config.Voice == nil:
	case state.Speaking:
		p.text(r, "Speaking", foot.in(accent).righted())
	case state.Mode == voice.Muted:
		p.text(r, "Muted", foot.righted())
	case state.Problem != "":
		p.text(r, "See Voice", foot.in(warning).righted())
	case state.Mode == voice.PushToTalk && p.talkButton() == "":
		p.text(r, "No button to talk", foot.in(warning).righted())
	case state.Mode == voice.PushToTalk:
		p.text(r, "Hold "+p.talkButton()+" to talk", foot.righted())
	default:
		p.text(r, "Microphone on", foot.in(accent).righted())
	}
	p.send()
	return used
}
