package app

import (
	"cmp"
	"context"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/app/usmap"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/scene"
)

const maxRoomName, maxKey = 32, 64

// drawSites shows where an invite's relays are: on the map if they all are, and otherwise as a list.
func (l *lobby) drawSites(card ui.Rect) {
	c, s := l.ui, &l.survey
	c.Panel(card, palette.Surface)
	in := card.Inset(20, 14)
	head, sites, room := in.Row(44, 0), s.found.sites, s.chosenRoom()
	if len(sites) < 2 {
		l.drawPreview(card.Inset(28, 24), room)
		return
	}
	c.Text(head.CutTop(24), "Where will you join?", ui.Heading)
	words := "No site answers a ping."
	if sites[0].Err == nil {
		words = fmt.Sprintf("%s is the nearest, with a ping of %s.", city(sites[0].Name), panel.Ms(sites[0].Ping))
	}
	c.Text(head, words, ui.Small)

	chosen, own := cmp.Or(s.chosenSite(), sites[0].Name), palette.RGB(l.app.settings.Colour)
	pins := make([]pin, len(sites))
	for i, site := range sites {
		pins[i] = pin{site: site.Name, note: panel.Ms(site.Ping), who: whoIsAt(room.Players, site.Name), chosen: site.Name == chosen}
		if site.Err != nil {
			pins[i].note = "no answer"
		}
	}
	// The sites come nearest first, an order that changes with each ping. Sorting by name keeps the buttons still.
	slices.SortFunc(pins, func(a, b pin) int { return cmp.Compare(a.site, b.site) })
	if slices.ContainsFunc(pins, func(p pin) bool { return usmap.Cities[p.site].Name == "" }) {
		in.CutTop(10)
		c.Scroll("sites", in, func(in *ui.Rect) { l.listSites(in, pins) })
		return
	}
	frame := l.country.drawLand(c, in.Inset(20, 0))
	for _, p := range pins {
		if p.site != chosen {
			c.Line(1.4, palette.Fade(palette.Accent, 0.6), linkCurve(frame, emulate.Link{A: chosen, B: p.site})...)
		}
	}
	for _, p := range pins {
		if drawPin(c, frame, p, own) {
			s.site = p.site
		}
	}
}

// drawPreview says what a room is and who is in it, where there is no site to choose.
func (l *lobby) drawPreview(in ui.Rect, room client.Room) {
	c, world := l.ui, worldCard{name: ownWorld, title: room.World}
	if i := slices.IndexFunc(l.worlds.cards, func(w worldCard) bool { return w.name == room.World && w.name != ownWorld }); i >= 0 {
		world = l.worlds.cards[i]
	}
	head := in.Row(84, 16)
	drawEmblem(c, world.name, head.CutLeft(96).Centre().Sub(ui.Pt(8, 0)), 36)
	c.Text(head.Row(38, 2), world.title, ui.Title.Sized(28))
	c.Paragraph(&head, world.summary, ui.Small.Sized(14))
	who := "Nobody is here yet."
	if room.Taken > 0 {
		who = panel.Count(room.Taken, "player") + " here now"
	}
	if len(room.Observers) > 0 {
		who += " · " + panel.Count(len(room.Observers), "observer")
	}
	c.Text(in.Row(24, 6), who, ui.Heading)
	c.Scroll("who", in, func(in *ui.Rect) {
		for three := range slices.Chunk(room.Players, 3) {
			row := in.CutTop(28)
			for i, p := range three {
				cell := row.Column(i, 3, 8)
				c.Disc(cell.CutLeft(20).Centre().Sub(ui.Pt(4, 0)), 5, p.Colour)
				c.Text(cell, p.Name, ui.Body)
			}
		}
	})
}

func (l *lobby) listSites(in *ui.Rect, pins []pin) {
	c := l.ui
	for _, p := range pins {
		row := in.Row(44, 6)
		if touch, _ := c.Key("site/"+p.site, row, ui.Plain); touch.Clicked {
			l.survey.site = p.site
		}
		if p.chosen {
			c.Border(row, 9, 2, palette.Accent)
		}
		row = row.Inset(16, 0)
		c.Text(row.CutRight(90), p.note, ui.Body.Righted())
		c.Text(row.CutLeft(row.W/2), city(p.site), ui.Strong)
		c.Text(row, p.who, ui.Small)
	}
}

func whoIsAt(players []client.Player, site string) string {
	var names []string
	for _, p := range players {
		if p.Site == site {
			names = append(names, p.Name)
		}
	}
	if words := strings.Join(names, ", "); len(words) <= 16 {
		return words
	}
	return panel.Count(len(names), "player")
}

func (l *lobby) drawRooms(card ui.Rect) {
	c, s := l.ui, &l.survey
	c.Panel(card, palette.Surface)
	in, chosen := card.Inset(16, 10), s.chosenRoom()
	head := in.Row(30, 4)
	if slices.ContainsFunc(s.found.rooms, func(r client.Room) bool { return r.Name == "main" }) && c.Button(head.CutRight(120), "New room…", ui.Plain) {
		l.openNewRoomForm()
	}
	c.Text(head.Inset(4, 0), panel.Count(len(s.found.rooms), "room"), ui.Heading)
	c.Scroll("rooms", in, func(in *ui.Rect) {
		for _, room := range s.found.rooms {
			row, look := in.Row(30, 2), ui.Quiet
			if room.Name == chosen.Name {
				look = ui.Plain
			}
			touch, ink := c.Key("room/"+room.Name, row, look)
			if touch.Clicked {
				s.room = room.Name
			}
			row = row.Inset(12, 0)
			if mark := row.CutRight(22); room.Locked {
				c.Icon(ui.IconLock, mark.Centre(), 14, palette.Warn)
			}
			c.Text(row.CutRight(130), fmt.Sprintf("%d of %d seats", room.Taken, room.Size), ui.Small)
			c.Text(row.CutRight(110), fmt.Sprintf("delay %.0f ms", panel.Millis(room.Delay)), ui.Small)
			c.Text(row.CutRight(110), room.World, ui.Small)
			c.Text(row, room.Name, ui.Strong.In(ink))
		}
	})
}

// joinChosen joins the room and site that are chosen, asking for a key if it takes one.
func (l *lobby) joinChosen(invite string) {
	room := l.survey.chosenRoom()
	switch {
	case l.survey.invite != invite || room.Name == "":
		l.app.join(invite, "")
	case room.Locked:
		l.form.key = ui.Editor{Limit: maxKey}
		l.openDialogue("The room "+room.Name+" is locked", 480, 196, "key", func(in ui.Rect) bool { return l.drawKeyForm(in, room) })
	default:
		l.app.join(room.Invite, l.survey.chosenSite())
	}
}

func (l *lobby) drawKeyForm(in ui.Rect, room client.Room) (done bool) {
	entered := l.ui.Field("key", in.Row(40, 0), &l.form.key, "Its key, from whoever made it")
	row := in.CutBottom(40)
	if done = l.ui.NamedButton("unlock", row.CutRight(120), "Join", ui.Primary) || entered; done {
		l.app.join(client.WithKey(room.Invite, strings.TrimSpace(l.form.key.Text())), l.survey.chosenSite())
	}
	return done
}

func (l *lobby) openNewRoomForm() {
	l.form.name.Limit, l.form.key.Limit = maxRoomName, maxKey
	l.problem, l.dialogue = "", l.drawNewRoomForm
	l.ui.Focus("room name")
}

// drawNewRoomForm stays open behind the attempt, so that a refusal loses nothing that was typed.
func (l *lobby) drawNewRoomForm() {
	c, f := l.ui, &l.form
	in, closed := c.Dialogue("A new room on this relay", 560, 480)
	entered := c.Field("room name", labelled(c, &in, "Name"), &f.name, "Such as team-room")
	l.drawRoomChoices(&in, &l.app.settings.World, &f.delayMs, &f.size)
	entered = c.Field("room key", labelled(c, &in, "Key"), &f.key, "Leave empty for a random one") || entered
	c.Toggle(in.Row(34, 8), "Let in anyone who can list the rooms", &f.open)
	callout(c, &in, l.problem, palette.Bad)
	if row := in.CutBottom(40); c.Button(row.CutRight(170), "Make the room", ui.Primary) || entered {
		l.makeRoom()
	}
	if closed {
		l.dialogue, l.problem = nil, ""
	}
}

func (l *lobby) makeRoom() {
	a, f := l.app, &l.form
	options := client.RoomOptions{
		Name: strings.TrimSpace(f.name.Text()), World: l.world(), Delay: roomDelay(f.delayMs), Size: f.size,
		Key: strings.TrimSpace(f.key.Text()), Open: f.open,
	}
	invite, site, player := l.survey.invite, l.survey.chosenSite(), a.player()
	a.enter("Making the room…", func(ctx context.Context, s *session) (err error) {
		if !slices.Contains(scene.Builtin(), options.World) {
			if options.Custom, err = scene.Load(options.World); err != nil {
				return err
			}
			options.World = ""
		}
		if invite, err = client.CreateRoom(ctx, invite, options); err != nil {
			return err
		}
		s.made = true
		return s.join(ctx, through(ctx, invite, site), player, a.options.LastHop)
	})
}
