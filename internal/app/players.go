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

func (r *room) drawPlayers(in *ui.Rect) {
	c := r.ui
	if r.status.Host && r.pilot != nil {
		r.drawHostActions(in)
	}
	if r.moderates() {
		r.drawAccess(in)
	}
	if waiting := r.status.Waiting; len(waiting) > 0 {
		r.drawVisitors(in, fmt.Sprint(len(waiting), " waiting to be let in"), waiting, true)
		in.CutTop(12)
	}
	section(c, in, count(len(r.view.Players), "player"), "")
	for _, p := range r.panel().Players() {
		row := listRow(c, in)
		muted := r.panel().Muted(p.ID)
		if r.moderates() {
			if buttons := row.CutRight(170); p.ID != r.me.ID {
				r.drawModeration(buttons, p.ID, muted)
			}
		}
		if mark := row.CutRight(30); muted {
			c.Icon(ui.IconMuted, mark.Centre(), 14, palette.Bad)
		}
		c.Text(row.CutRight(130), city(p.Site), ui.Small.Sized(13))
		r.drawName(row.Inset(2, 0), &p, ui.Body)
	}
	if observers := r.status.Observers; len(observers) > 0 {
		in.CutTop(12)
		r.drawVisitors(in, count(len(observers), "observer")+", who can hear the room", observers, false)
	}
	if sites := r.siteNames(); len(sites) > 1 {
		in.CutTop(16)
		row := labelled(c, in, "Play from")
		if r.moveTo == "" {
			r.moveTo = r.status.Site
		}
		look, chosen, cities := ui.Plain, index(sites, r.moveTo), make([]string, len(sites))
		if r.moveTo == r.status.Site || r.app.entering != nil {
			look = ui.Disabled
		}
		for i, site := range sites {
			cities[i] = city(site)
		}
		button := row.CutRight(120)
		row.CutRight(8)
		c.Stepper("site", row, cities, &chosen)
		if r.moveTo = sites[chosen]; c.Button(button, "Move there", look) {
			r.app.move(r.moveTo)
			r.page = noPage
		}
	}
}

func (r *room) drawHostActions(in *ui.Rect) {
	c := r.ui
	section(c, in, "You are the host", "")
	pause, pauseAction := "Pause", pb.HostAction_HOST_ACTION_PAUSE
	if r.view.Paused {
		pause, pauseAction = "Carry on", pb.HostAction_HOST_ACTION_RESUME
	}
	row := in.Row(36, 12)
	for i, b := range [...]struct {
		label  string
		action pb.HostAction
	}{{"Gather everyone", pb.HostAction_HOST_ACTION_GATHER}, {pause, pauseAction}, {"Reset the world", pb.HostAction_HOST_ACTION_RESET}} {
		if c.NamedButton(fmt.Sprint("host/", i), row.Column(i, 3, 8), b.label, ui.Plain) {
			r.send(&pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: b.action}}})
		}
	}
}

// moderates is false in Try it, whose bots are one crowd that ends if any of them is put out.
func (r *room) moderates() bool { return r.status.Host && r.crowd == nil }

func listRow(c *ui.Context, in *ui.Rect) ui.Rect {
	row := in.CutTop(36)
	c.Box(ui.Rect{X: row.X, Y: row.Y, W: row.W, H: 1}, 0, palette.Rule)
	return row.Inset(0, 4)
}

// drawAccess has the host's say over newcomers.
func (r *room) drawAccess(in *ui.Rect) {
	c := r.ui
	if locked := r.status.Locked; c.Toggle(in.Row(30, 0), "Lock the room", &locked) {
		r.report(r.client.SetLocked(locked))
	}
	if on := r.status.WaitingRoom; c.Toggle(in.Row(30, 10), "Newcomers wait to be let in", &on) {
		r.report(r.client.SetWaitingRoom(on))
	}
	if r.status.Banned > 0 {
		row := in.Row(30, 10)
		if c.Button(row.CutRight(170), "Allow them back", ui.Plain) {
			r.report(r.client.UnbanAll())
		}
		c.Text(row, fmt.Sprint(r.status.Banned, " kicked, who cannot come back"), ui.Small.Sized(13))
	}
}

func (r *room) drawVisitors(in *ui.Rect, title string, visitors []client.Visitor, waiting bool) {
	c := r.ui
	section(c, in, title, "")
	for _, v := range visitors {
		row, name := listRow(c, in), panel.VisitorName(v)
		if r.moderates() {
			buttons := row.CutRight(170)
			if waiting && c.NamedButton(fmt.Sprint("admit/", v.ID), buttons.Column(0, 2, 6), "Let in", ui.Primary) {
				r.report(r.client.Moderate(v.ID, pb.Moderation_MODERATION_ADMIT))
			}
			r.drawKick(buttons.Column(1, 2, 6), v.ID)
		}
		if waiting && v.Observer {
			name += " (to watch)"
		}
		c.Text(row.Inset(2, 0), name, ui.Body)
	}
}

func (r *room) drawModeration(row ui.Rect, player view.PlayerID, muted bool) {
	label, action := "Mute", pb.Moderation_MODERATION_MUTE
	if muted {
		label, action = "Unmute", pb.Moderation_MODERATION_UNMUTE
	}
	if r.ui.NamedButton(fmt.Sprint("mute/", player), row.Column(0, 2, 6), label, ui.Plain) {
		r.kicking = 0
		r.report(r.client.Moderate(player, action))
	}
	r.drawKick(row.Column(1, 2, 6), player)
}

// drawKick takes a second press on the same person, because the list shifts as people come and go.
func (r *room) drawKick(button ui.Rect, id view.PlayerID) {
	label := "Kick"
	if r.kicking == id {
		label = "Sure?"
	}
	switch {
	case !r.ui.NamedButton(fmt.Sprint("kick/", id), button, label, ui.Danger):
	case r.kicking == id:
		r.kicking = 0
		r.report(r.client.Moderate(id, pb.Moderation_MODERATION_KICK))
	default:
		r.kicking = id
	}
}
