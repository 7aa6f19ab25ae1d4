package panel

import (
	"fmt"
	"image/color"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// NoticeTime is how long a notice shows.
	NoticeTime = 5 * time.Second
	maxNotices = 3
	// A path or a machine is called slow only after it has been so for lasting.
	lasting = 2 * time.Second
)

// Notices are what has just happened, and what is wrong. The zero value is ready.
type Notices struct {
	// Local means that the whole path is emulated on this computer, so only the computer can make it slow.
	Local bool

	recent []notice
	// fitAt and keptUpAt are when the path last fitted the delay, and the machine last kept up.
	fitAt, keptUpAt time.Time
	// delay is the last that the player was told of.
	delay     time.Duration
	behind    bool
	presenter view.PlayerID
}

type notice struct {
	Line
	at time.Time
}

// Add shows a notice for NoticeTime from at, in place of any that says the same. It ignores one with no text.
func (n *Notices) Add(at time.Time, text string, colour color.NRGBA) {
	if text != "" {
		n.recent = slices.DeleteFunc(n.recent, func(old notice) bool { return old.Text == text })
		n.recent = append(n.recent[max(0, len(n.recent)+1-maxNotices):], notice{Line{Text: text, Colour: colour}, at})
	}
}

// Recent returns the notices that still show, the oldest first.
func (n *Notices) Recent(now time.Time) (lines []Line) {
	for _, one := range n.recent {
		if now.Sub(one.at) <= NoticeTime {
			lines = append(lines, one.Line)
		}
	}
	return lines
}

// All is what the top of a flat screen says: what the lab has changed, what is wrong, and what has just happened.
func (n *Notices) All(now time.Time, r Room) []Line {
	lines := append([]Line{{Text: r.Banner(), Colour: palette.Lab}}, n.Warnings(now, r)...)
	if len(r.Status.Waiting) > 0 {
		lines = append(lines, Line{Text: r.Knocking() + " See People.", Colour: palette.Blue})
	}
	if r.View.Paused {
		lines = append(lines, Line{Text: "The world is paused.", Colour: palette.Blue})
	}
	return slices.DeleteFunc(append(lines, n.Recent(now)...), func(l Line) bool { return l.Text == "" })
}

// Warnings returns what is wrong now, the worst first. Call it for every picture, since it times how long that has lasted.
func (n *Notices) Warnings(now time.Time, r Room) (lines []Line) {
	n.watch(now, r)
	say := func(colour color.NRGBA, text string) { lines = append(lines, Line{Text: text, Colour: colour}) }
	switch s := r.Status; {
	case s.HostLeft:
		say(palette.Warn, "The host has left. You will rejoin when they are back.")
	case !s.Connected:
		say(palette.Bad, "The connection is lost. Trying to get it back… "+s.Problem)
	case s.Problem != "":
		say(palette.Bad, s.Problem)
	case now.Sub(n.fitAt) >= lasting && n.Local:
		say(palette.Warn, "This computer is too busy to run all eight sites on time, so things reach you late.")
	case now.Sub(n.fitAt) >= lasting && r.Meeting():
		say(palette.Warn, "Your connection is slow, so things reach you late.")
	case now.Sub(n.fitAt) >= lasting:
		say(palette.Warn, fmt.Sprintf("Your path needs %.0f ms, but the room's delay is %.0f ms, so things reach you late.", Millis(s.NeededDelay), Millis(s.Delay)))
	}
	if now.Sub(n.keptUpAt) >= lasting {
		say(palette.Warn, "This computer cannot keep up with the world, so you see it late. Fewer balls would help.")
	}
	return lines
}

func (n *Notices) watch(now time.Time, r Room) {
	n.watchPresenter(now, r)
	s := r.Status
	if !r.Late() || n.fitAt.IsZero() {
		n.fitAt = now
	}
	if s.Following && n.behind {
		n.Add(now, "This computer could not keep up with the world, so the relay now simulates it for you.", palette.Warn)
	}
	if n.behind = s.Behind; !s.Behind || n.keptUpAt.IsZero() {
		n.keptUpAt = now
	}
	// The delay moves smoothly, so only a good step away from the last one told of is news, and in a meeting not even that.
	if s.SetDelay > 0 && !s.Pinned && s.Delay > max(n.delay, s.SetDelay)*5/4 && !r.Hidden().GetHideNotices() && !r.Meeting() {
		n.delay = s.Delay
		n.Add(now, "The room raised its delay, to fit everyone's path.", palette.Warn)
	}
	n.delay = min(n.delay, s.Delay)
}
