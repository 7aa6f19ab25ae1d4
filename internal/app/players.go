package app

import (
	"fmt"
	"slices"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func (r *room) drawPlayers(in *ui.Rect) {
	c := r.ui
	if r.status.Host && r.pilot != nil {
		r.drawHostActions(in)
	}
	section(c, in, count(len(r.view.Players), "player"), "")
	for _, p := range r.roster() {
		row := in.CutTop(36)
		c.Box(ui.Rect{X: row.X, Y: row.Y, W: row.W, H: 1}, 0, ui.Rule)
		row = row.Inset(0, 4)
		muted := slices.ContainsFunc(r.status.Players, func(s client.PlayerStatus) bool { return s.ID == p.ID && s.Muted })
		// The bots of Try it are one crowd, which ends if any of them is put out.
		if r.status.Host && r.crowd == nil {
			if buttons := row.CutRight(170); p.ID != r.me.ID {
				r.drawModeration(buttons, p.ID, muted)
			}
		}
		if mark := row.CutRight(30); muted {
			c.Icon(ui.IconMuted, mark.Centre(), 14, ui.Bad)
		}
		c.Text(row.CutRight(130), city(p.Site), ui.Small.Sized(13))
		r.drawName(row.Inset(2, 0), &p, ui.Body)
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
	row := in.Row(36, 20)
	for i, b := range [...]struct {
		label  string
		action pb.HostAction
	}{{"Gather everyone", pb.HostAction_HOST_ACTION_GATHER}, {pause, pauseAction}, {"Reset the world", pb.HostAction_HOST_ACTION_RESET}} {
		if c.NamedButton(fmt.Sprint("host/", i), row.Column(i, 3, 8), b.label, ui.Plain) {
			r.send(&pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: b.action}}})
		}
	}
}

func (r *room) drawModeration(row ui.Rect, player view.PlayerID, muted bool) {
	c, action := r.ui, pb.Moderation_MODERATION_UNSPECIFIED
	mute, muteAction := "Mute", pb.Moderation_MODERATION_MUTE
	if muted {
		mute, muteAction = "Unmute", pb.Moderation_MODERATION_UNMUTE
	}
	if c.NamedButton(fmt.Sprint("mute/", player), row.Column(0, 2, 6), mute, ui.Plain) {
		action = muteAction
	}
	// The list shifts as players come and go, so a kick takes a second press on the same player.
	kick := "Kick"
	if r.kicking == player {
		kick = "Sure?"
	}
	if c.NamedButton(fmt.Sprint("kick/", player), row.Column(1, 2, 6), kick, ui.Danger) {
		if r.kicking == player {
			action = pb.Moderation_MODERATION_KICK
		}
		r.kicking = player
	}
	if action == pb.Moderation_MODERATION_UNSPECIFIED {
		return
	}
	r.kicking = 0
	if err := r.client.Moderate(player, action); err != nil {
		r.notices.add(r.now, sentence(err), ui.Bad)
	}
}
