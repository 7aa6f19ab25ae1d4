package panel

import (
	"cmp"
	"fmt"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	"github.com/tandem-vr/tandem/scene/view"
)

// Describe words an event, or returns a line with no text. One that is urgent is a notice, and any other belongs with the chat.
func (r Room) Describe(e view.Event) (line Line, urgent bool) {
	player, mine := r.Player(e.Player), e.Player == r.Me
	player.Name, e.Text = typeface.Isolate(player.Name), typeface.Isolate(e.Text)
	switch {
	case e.Kind == view.Said:
		return Line{player.Name, e.Text, player.Colour}, false
	case e.Kind == view.Told && (e.Player == 0 || mine):
		return Line{Text: e.Text, Colour: palette.Blue}, true
	case e.Kind == view.Completed:
		return Line{Text: "Done: " + e.Text, Colour: palette.Accent}, true
	case e.Kind == view.Lost:
		return Line{Text: r.Verdict(e), Colour: r.Player(e.Other).Colour}, true
	case e.Kind == view.Added && !mine:
		return Line{Text: player.Name + " added " + r.added(e), Colour: player.Colour}, true
	case e.Kind == view.Spotlit:
		return r.describeInvitation(e), true
	case e.Kind == view.Joined && !mine:
		line.Text = e.Text + " joined"
	case e.Kind == view.Departed:
		line.Text = e.Text + " left"
	case e.Kind == view.Tagged && mine:
		line.Text = "You tagged " + r.Player(e.Other).Name
	case e.Kind == view.Tagged && e.Other == r.Me:
		line.Text = player.Name + " tagged you"
	}
	line.Colour = palette.Muted
	return line, false
}

func (r Room) added(e view.Event) string {
	if item := r.View.Item(e.Thing); item != nil && item.Kind == view.NoteItem {
		return "a note"
	}
	return cmp.Or(e.Text, "something")
}

// Verdict tells the two players in a race who won it.
func (r Room) Verdict(lost view.Event) string {
	switch r.Me {
	case lost.Player:
		return fmt.Sprintf("%s got there first, by %s.", r.whoAndWhere(lost.Other), Ms(lost.Duration))
	case lost.Other:
		return fmt.Sprintf("You beat %s to it, by %s.", r.whoAndWhere(lost.Player), Ms(lost.Duration))
	}
	return ""
}

func (r Room) whoAndWhere(id view.PlayerID) string {
	p := r.Player(id)
	return typeface.Isolate(p.Name) + " in " + r.siteName(p.Site)
}

// Feels says whether an event is a haptic for a player.
func Feels(me view.PlayerID, e view.Event) bool {
	return e.Kind == view.Rumbled || e.Kind == view.Felt && (e.Player == 0 || e.Player == me)
}
