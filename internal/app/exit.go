package app

import (
	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
)

// exit is a way out of a room.
type exit uint8

const (
	noExit exit = iota
	toLobby
	toDesktop
)

// exit leaves the room, but first asks a host whose leaving would stop it for others.
func (a *app) exit(to exit) {
	if a.room != nil && a.room.dependants() > 0 {
		a.asking = to
		a.ui.Focus("Stay")
		return
	}
	a.exiting = to
}

// dependants counts the others who are in a room that runs on this computer.
func (r *room) dependants() (n int) {
	if r.kind != hosted {
		return 0
	}
	n = len(r.status.Observers)
	for i := range r.view.Players {
		if p := &r.view.Players[i]; p.ID != r.me.ID && !p.Away && !r.split.isTwin(p.ID) {
			n++
		}
	}
	return n
}

func (a *app) drawExitQuestion() {
	c, others := &a.ui, "1 other person is"
	if n := a.room.dependants(); n != 1 {
		others = panel.Count(n, "other") + " are"
	}
	words := others + " here. The room runs on this computer, so it stops for everyone when you leave. " +
		"It is kept as it is, and the same invite works when you choose Host again."
	in, closed := c.Dialogue("Stop hosting?", 500, 230)
	c.Paragraph(&in, words, ui.Body)
	row := in.CutBottom(40)
	if c.Button(row.CutRight(110), "Stay", ui.Primary) || closed {
		a.asking = noExit
	}
	row.CutRight(8)
	label := [...]string{toLobby: "Stop hosting", toDesktop: "Stop and quit"}[a.asking]
	if c.NamedButton("stop", row.CutRight(150), label, ui.Danger) {
		a.asking, a.exiting = noExit, a.asking
	}
}

// followExit runs between frames, since a room cannot close while it is being drawn.
func (a *app) followExit() {
	to := a.exiting
	if a.exiting = noExit; to == noExit {
		return
	}
	a.abandon()
	a.leave()
	a.quit = to == toDesktop
}
