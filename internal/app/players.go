package app

import (
	"fmt"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func (m *menu) drawPlayers(in *ui.Rect) {
	c := m.ui
	if m.status.Host && m.can.act {
		m.drawHostActions(in)
	}
	if m.moderates() {
		m.drawAccess(in)
	}
	if waiting := m.status.Waiting; len(waiting) > 0 {
		m.drawVisitors(in, fmt.Sprint(len(waiting), " waiting to be let in"), waiting, true)
		in.CutTop(12)
	}
	section(c, in, count(len(m.view.Players), "player"), "")
	for _, p := range m.panel().Players() {
		row := listRow(c, in)
		muted := m.panel().Muted(p.ID)
		if m.moderates() {
			if buttons := row.CutRight(170); p.ID != m.me.ID {
				m.drawModeration(buttons, p.ID, muted)
			}
		}
		if mark := row.CutRight(30); muted {
			c.Icon(ui.IconMuted, mark.Centre(), 14, palette.Bad)
		}
		c.Text(row.CutRight(130), city(p.Site), ui.Small.Sized(13))
		m.drawName(row.Inset(2, 0), &p, ui.Body)
	}
	if observers := m.status.Observers; len(observers) > 0 {
		in.CutTop(12)
		m.drawVisitors(in, count(len(observers), "observer")+", who can hear the room", observers, false)
	}
	if sites := m.siteNames(); len(sites) > 1 {
		in.CutTop(16)
		row := labelled(c, in, "Play from")
		if m.moveTo == "" {
			m.moveTo = m.status.Site
		}
		look, chosen, cities := ui.Plain, index(sites, m.moveTo), make([]string, len(sites))
		if m.moveTo == m.status.Site || m.app.entering != nil {
			look = ui.Disabled
		}
		for i, site := range sites {
			cities[i] = city(site)
		}
		button := row.CutRight(120)
		row.CutRight(8)
		c.Stepper("site", row, cities, &chosen)
		if m.moveTo = sites[chosen]; c.Button(button, "Move there", look) {
			m.app.move(m.moveTo)
			m.play.page = noPage
		}
	}
}

func (m *menu) drawHostActions(in *ui.Rect) {
	c := m.ui
	section(c, in, "You are the host", "")
	pause, pauseAction := "Pause", pb.HostAction_HOST_ACTION_PAUSE
	if m.view.Paused {
		pause, pauseAction = "Carry on", pb.HostAction_HOST_ACTION_RESUME
	}
	row := in.Row(36, 12)
	for i, b := range [...]struct {
		label  string
		action pb.HostAction
	}{{"Gather everyone", pb.HostAction_HOST_ACTION_GATHER}, {pause, pauseAction}, {"Reset the world", pb.HostAction_HOST_ACTION_RESET}} {
		if c.NamedButton(fmt.Sprint("host/", i), row.Column(i, 3, 8), b.label, ui.Plain) {
			m.send(&pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: b.action}}})
		}
	}
}

func listRow(c *ui.Context, in *ui.Rect) ui.Rect {
	row := in.CutTop(36)
	c.Box(ui.Rect{X: row.X, Y: row.Y, W: row.W, H: 1}, 0, palette.Rule)
	return row.Inset(0, 4)
}

// drawAccess has the host's say over newcomers.
func (m *menu) drawAccess(in *ui.Rect) {
	c := m.ui
	if locked := m.status.Locked; c.Toggle(in.Row(30, 0), "Lock the room", &locked) {
		m.report(m.client.SetLocked(locked))
	}
	if on := m.status.WaitingRoom; c.Toggle(in.Row(30, 10), "Newcomers wait to be let in", &on) {
		m.report(m.client.SetWaitingRoom(on))
	}
	if m.status.Banned > 0 {
		row := in.Row(30, 10)
		if c.Button(row.CutRight(170), "Allow them back", ui.Plain) {
			m.report(m.client.UnbanAll())
		}
		c.Text(row, fmt.Sprint(m.status.Banned, " kicked, who cannot come back"), ui.Small.Sized(13))
	}
}

func (m *menu) drawVisitors(in *ui.Rect, title string, visitors []client.Visitor, waiting bool) {
	c := m.ui
	section(c, in, title, "")
	for _, v := range visitors {
		row, name := listRow(c, in), panel.VisitorName(v)
		if m.moderates() {
			buttons := row.CutRight(170)
			if waiting && c.NamedButton(fmt.Sprint("admit/", v.ID), buttons.Column(0, 2, 6), "Let in", ui.Primary) {
				m.report(m.client.Moderate(v.ID, pb.Moderation_MODERATION_ADMIT))
			}
			m.drawKick(buttons.Column(1, 2, 6), v.ID)
		}
		if waiting && v.Observer {
			name += " (to watch)"
		}
		c.Text(row.Inset(2, 0), name, ui.Body)
	}
}

func (m *menu) drawModeration(row ui.Rect, player view.PlayerID, muted bool) {
	label, action := "Mute", pb.Moderation_MODERATION_MUTE
	if muted {
		label, action = "Unmute", pb.Moderation_MODERATION_UNMUTE
	}
	if m.ui.NamedButton(fmt.Sprint("mute/", player), row.Column(0, 2, 6), label, ui.Plain) {
		m.kicking = 0
		m.report(m.client.Moderate(player, action))
	}
	m.drawKick(row.Column(1, 2, 6), player)
}

// drawKick takes a second press on the same person, because the list shifts as people come and go.
func (m *menu) drawKick(button ui.Rect, id view.PlayerID) {
	label := "Kick"
	if m.kicking == id {
		label = "Sure?"
	}
	switch {
	case !m.ui.NamedButton(fmt.Sprint("kick/", id), button, label, ui.Danger):
	case m.kicking == id:
		m.kicking = 0
		m.report(m.client.Moderate(id, pb.Moderation_MODERATION_KICK))
	default:
		m.kicking = id
	}
}
