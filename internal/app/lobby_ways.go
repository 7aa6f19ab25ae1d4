package app

import (
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
)

// way is a way into a room. Each is also the id of its button.
type way string

const (
	joinWay   way = "Join"
	recentWay way = "recent"
	hostWay   way = "Host"
	tryWay    way = "Try it"
)

// lead is what this person most likely came for: their invite, or else the room that they were last in, or else Try it.
func (l *lobby) lead() way {
	switch rooms := l.recent.rooms; {
	case l.hasInvite():
		return joinWay
	case len(rooms) > 0 && rooms[0].Visited.After(l.recent.hosted):
		return recentWay
	case !l.recent.hosted.IsZero():
		return hostWay
	}
	return tryWay
}

// lastHosted is when the user's own room was last saved, or zero if they have none.
func lastHosted(dir string) time.Time {
	if info, err := os.Stat(filepath.Join(dir, hostedFolder)); dir != "" && err == nil {
		return info.ModTime()
	}
	return time.Time{}
}

// drawWays has the invite's field, then the lead as the one large button, and then the other ways.
func (l *lobby) drawWays(in *ui.Rect, gap float32) {
	c, lead := l.ui, l.lead()
	c.Text(in.Row(16, 6), "WHERE TO", ui.Caption)
	field := in.Row(40, 10)
	join := field
	if lead != joinWay {
		join = field.CutRight(96)
		field.CutRight(8)
	}
	before := l.invite.Text()
	entered := c.Field("invite", field, &l.invite, "Paste a link or an invite")
	if l.invite.Text() != before {
		l.problem = ""
	}
	if lead == joinWay {
		join = in.Row(52, 5)
	}
	look := func(w way) ui.Look {
		if w == lead {
			return ui.Primary
		}
		return ui.Plain
	}
	if c.Button(join, string(joinWay), look(joinWay)) || entered {
		l.join()
	}

	tried, hosted := l.worlds.cards[l.cardOf(l.app.settings.World)], l.worlds.cards[l.cardOf(l.worldToHost())]
	try := func(r ui.Rect) {
		if c.Button(r, string(tryWay), look(tryWay)) {
			l.try()
		}
	}
	host := func(r ui.Rect) {
		options := r.CutRight(96)
		if r.CutRight(8); c.NamedButton(string(hostWay), r, "Host "+hosted.inSentence(), look(hostWay)) {
			l.host()
		}
		if c.Button(options, "Options…", ui.Plain) {
			l.openHostForm()
		}
	}
	about := func(words string) { c.Text(in.Row(18, gap), words, ui.Small.Centred()) }
	switch lead {
	case joinWay:
		if row := in.Row(30, gap-12); l.survey.invite != "" {
			c.Toggle(row, "Only watch, and take no seat", &l.observe)
		}
	case recentWay:
		room := l.recent.rooms[0]
		if c.NamedButton(string(recentWay), in.Row(52, 5), "Back to "+roomTitle(room, "the"), ui.Primary) {
			l.app.rejoin(room)
		}
		about(aboutRoom(room) + " · " + daysAgo(room.Visited, c.In.Now))
	case hostWay:
		host(in.Row(52, 5))
		about("Your own room, as you left it " + daysAgo(l.recent.hosted, c.In.Now) + ".")
	case tryWay:
		try(in.Row(52, 5))
		about("Eight sites and their bots, in " + tried.inSentence() + ", on this computer.")
	}
	if lead != hostWay {
		host(in.Row(40, 8))
	}
	if lead != tryWay {
		try(in.Row(40, 8))
	}
}

func (l *lobby) hasInvite() bool { return strings.TrimSpace(l.invite.Text()) != "" }

// join takes the invite in the field, or else the one on the clipboard, so that a gamepad can join too.
func (l *lobby) join() {
	if !l.hasInvite() {
		text, err := l.ui.Clipboard.Read()
		text = strings.TrimSpace(text)
		// Any other web address on the clipboard must not be dialled.
		isLink := strings.HasPrefix(text, "http") && strings.Contains(text, "/key=")
		if err != nil || !strings.HasPrefix(text, "tandem") && !isLink {
			l.problem = "Paste an invite first. Whoever is in the room finds it under Invite."
			l.ui.Focus("invite")
			return
		}
		l.invite.SetText(text)
	}
	l.joinChosen(strings.TrimSpace(l.invite.Text()))
}
