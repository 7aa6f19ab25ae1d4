package app

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
)

// recentRooms are those on relays that the user has been in, the latest first.
type recentRooms struct {
	dir   string
	rooms []settings.Room
	// hosted is when the user was last in the room that Host runs, if ever.
	hosted time.Time
	// forgetting is the host's invite whose Forget has been pressed once.
	forgetting string
}

// add puts a room first, in place of any entry for its invite or for an invite that it replaces.
func (r *recentRooms) add(room settings.Room, replaces string) (err error) {
	r.rooms, err = settings.EditRooms(r.dir, func(rooms []settings.Room) []settings.Room {
		same := func(old settings.Room) bool { return client.GuestInvite(old.Invite) == client.GuestInvite(room.Invite) }
		// A host who tries their guests' invite must not lose their own.
		if i := slices.IndexFunc(rooms, same); i >= 0 && rooms[i].Host && !room.Host {
			room.Invite, room.Host = rooms[i].Invite, true
		}
		rooms = slices.DeleteFunc(rooms, func(old settings.Room) bool { return same(old) || old.Invite == replaces })
		return slices.Insert(rooms, 0, room)
	})
	return err
}

func (r *recentRooms) forget(invite string) (err error) {
	r.rooms, err = settings.EditRooms(r.dir, func(rooms []settings.Room) []settings.Room {
		return slices.DeleteFunc(rooms, func(old settings.Room) bool { return old.Invite == invite })
	})
	return err
}

// drawRecent never shows an invite, since screens get shared.
func (l *lobby) drawRecent(card ui.Rect) {
	c, r := l.ui, &l.recent
	c.Panel(card, palette.Surface)
	in := card.Inset(16, 10)
	c.Text(in.Row(26, 2).Inset(4, 0), "Recent rooms", ui.Heading)
	c.Scroll("recent", in, func(in *ui.Rect) {
		for i, room := range r.rooms {
			row, label, look := in.Row(30, 2), "Forget", ui.Quiet
			if r.forgetting == room.Invite {
				label, look = "Sure?", ui.Danger
			}
			forget := row.CutRight(72)
			row.CutRight(4)
			touch, ink := c.Key(fmt.Sprint("recent/", i), row, ui.Plain)
			if touch.Clicked {
				l.app.rejoin(room)
			}
			row = row.Inset(12, 0)
			c.Text(row.CutRight(84), daysAgo(room.Visited, c.In.Now), ui.Small.Righted())
			c.Text(row.CutLeft(row.W*0.45), roomTitle(room, "The"), ui.Strong.In(ink))
			c.Text(row.Inset(6, 0), aboutRoom(room), ui.Small)
			switch {
			case !c.NamedButton(fmt.Sprint("forget/", i), forget, label, look):
			case room.Host && r.forgetting != room.Invite:
				r.forgetting = room.Invite
			default:
				l.failed(r.forget(room.Invite))
			}
		}
	})
}

func aboutRoom(room settings.Room) string {
	switch {
	case room.Host:
		return room.World + " · you are its host"
	case len(room.With) > 0:
		return room.World + " · with " + strings.Join(room.With, ", ")
	}
	return room.World
}

func roomTitle(room settings.Room, the string) string {
	if room.Name == "main" {
		return the + " room at " + city(room.Site)
	}
	return room.Name
}

func daysAgo(then, now time.Time) string {
	day := func(t time.Time) time.Time {
		y, m, d := t.In(now.Location()).Date()
		return time.Date(y, m, d, 0, 0, 0, 0, time.UTC)
	}
	switch days := int(day(now).Sub(day(then)).Hours() / 24); {
	case days <= 0:
		return "today"
	case days == 1:
		return "yesterday"
	default:
		return panel.Count(days, "day") + " ago"
	}
}
