package app

import (
	"fmt"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/vr/headset"
	"github.com/tandem-vr/tandem/net/client"
)

const (
	noticeTime = 5 * time.Second
	maxNotices = 3
	// A path or a machine is called slow only after it has been so for lasting.
	lasting = 2 * time.Second
)

var labColour = ui.RGB(0xC79BFF)

type notice struct {
	at     time.Time
	text   string
	colour ui.Colour
}

type notices struct {
	recent []notice
	// fitAt and keptUpAt are when the path last fitted the delay, and the machine last kept up.
	fitAt, keptUpAt time.Time
	behind          bool
	delay           time.Duration
	// local: the whole path is emulated as usual on this computer, so only the computer can make it slow.
	local bool
}

func (n *notices) add(at time.Time, text string, colour ui.Colour) {
	n.recent = slices.DeleteFunc(n.recent, func(old notice) bool { return old.text == text })
	n.recent = append(n.recent[max(0, len(n.recent)+1-maxNotices):], notice{at, text, colour})
}

// current is what is wrong now, followed by what has just happened.
func (n *notices) current(now time.Time, s *client.Status, paused bool) []notice {
	if !headset.Misfit(s) || n.fitAt.IsZero() {
		n.fitAt = now
	}
	if s.Following && n.behind {
		n.add(now, "This computer could not keep up with the world, so the relay now simulates it for you.", ui.Warn)
	}
	if n.behind = s.Behind; !s.Behind || n.keptUpAt.IsZero() {
		n.keptUpAt = now
	}
	// The delay moves smoothly, so only a good step away from the last one told of is news.
	if s.SetDelay > 0 && !s.Pinned && s.Delay > max(n.delay, s.SetDelay)*5/4 {
		n.delay = s.Delay
		n.add(now, "The room raised its delay, to fit everyone's path.", ui.Warn)
	}
	n.delay = min(n.delay, s.Delay)

	var list []notice
	say := func(colour ui.Colour, text string) { list = append(list, notice{now, text, colour}) }
	switch {
	case s.HostLeft:
		say(ui.Warn, "The host has left. You will rejoin when they are back.")
	case !s.Connected:
		say(ui.Bad, "The connection is lost. Trying to get it back… "+s.Problem)
	case s.Problem != "":
		say(ui.Bad, s.Problem)
	case now.Sub(n.fitAt) >= lasting && n.local:
		say(ui.Warn, "This computer is too busy to run all eight sites on time, so things reach you late.")
	case now.Sub(n.fitAt) >= lasting:
		say(ui.Warn, fmt.Sprintf("Your path needs %.0f ms, but the room's delay is %.0f ms, so things reach you late.", millis(s.NeededDelay), millis(s.Delay)))
	}
	if now.Sub(n.keptUpAt) >= lasting {
		say(ui.Warn, "This computer cannot keep up with the world, so you see it late. Fewer balls would help.")
	}
	if words := headset.Knocking(s); words != "" {
		say(ui.Blue, words+" See Players in the menu.")
	}
	if paused {
		say(ui.Blue, "The world is paused.")
	}
	n.recent = slices.DeleteFunc(n.recent, func(old notice) bool { return now.Sub(old.at) > noticeTime })
	return append(list, n.recent...)
}

func (r *room) drawNotices(area ui.Rect) {
	c, style := r.ui, ui.Strong
	status := r.status
	if r.replay != nil {
		status = client.Status{Connected: true, Problem: r.replay.Playback().Problem}
	}
	r.notices.local = r.continent != nil && headset.Banner(&status) == "" && slices.Equal(r.continent.Current().Links(), continent.Links())
	var list []notice
	if hidden := r.hidden(); hidden.GetHideNotices() {
		status.NeededDelay, status.SetDelay = 0, 0
	} else if words := headset.Banner(&status); words != "" && !hidden.GetHideMetrics() {
		list = append(list, notice{text: words, colour: labColour})
	}
	if words := r.study.trialWords(); words != "" {
		list = append(list, notice{text: words, colour: labColour})
	}
	list = append(list, r.notices.current(r.now, &status, r.view.Paused)...)
	if r.app.entering != nil {
		list = append(list, notice{text: r.app.doing, colour: ui.Blue})
	}
	for _, n := range list {
		const left, right = 34, 16
		w := min(area.W-left-right, 600, c.Width(n.text, style)+1)
		box := area.Row(c.Height(n.text, w, style)+18, 6)
		box = ui.Around(box.Centre(), w+left+right, box.H)
		c.Box(box, 12, ui.Glass)
		c.Border(box, 12, 1, ui.Fade(n.colour, 0.5))
		c.Disc(box.CutLeft(left).Centre().Add(ui.Pt(2, 0)), 5, n.colour)
		box.CutRight(right)
		box.CutTop(9)
		c.Paragraph(&box, n.text, style)
	}
}
