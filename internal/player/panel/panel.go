// Package panel decides what a player is told about a room: a view and a status go in, and rows, notices
// and actions come out. It has no pixels, so the window and the headset only paint what it gives them.
package panel

import (
	"cmp"
	"fmt"
	"image/color"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Room is a room as one player has it at one moment. An observer's Me is 0.
type Room struct {
	View   *view.View
	Me     view.PlayerID
	Status *client.Status
	// SiteName, unless nil, gives a site's name in full.
	SiteName func(site string) string
}

// Line is something to tell the player. Name is set if another player said it, and Colour is then theirs.
type Line struct {
	Name, Text string
	Colour     color.NRGBA
}

// Hidden is what an experiment keeps from this player. The host sees everything.
func (r Room) Hidden() *pb.Conditions {
	if r.Status.Host {
		return nil
	}
	return r.Status.Conditions
}

// Player finds a player, who may have just left.
func (r Room) Player(id view.PlayerID) view.Player {
	if p := r.View.Player(id); p != nil {
		return *p
	}
	return view.Player{Name: someone, Colour: palette.Muted}
}

// Players lists the players, this one first.
func (r Room) Players() []view.Player {
	players := slices.Clone(r.View.Players)
	if i := slices.IndexFunc(players, func(p view.Player) bool { return p.ID == r.Me }); i > 0 {
		me := players[i]
		copy(players[1:], players[:i])
		players[0] = me
	}
	return players
}

// Apart says whether the players are at more than one site. Only then is each one's site worth its room in a list.
func (r Room) Apart() bool {
	return slices.ContainsFunc(r.View.Players, func(p view.Player) bool { return p.Site != r.View.Players[0].Site })
}

func (r Room) siteName(site string) string {
	if r.SiteName == nil {
		return site
	}
	return r.SiteName(site)
}

// Muted says whether the host has muted a player.
func (r Room) Muted(id view.PlayerID) bool {
	return slices.ContainsFunc(r.Status.Players, func(p client.PlayerStatus) bool { return p.ID == id && p.Muted })
}

// Offer says what a grab of a thing would do or, if it would be refused, why.
func (r Room) Offer(thing *view.Thing) (text string, offered bool) {
	if text = cmp.Or(thing.Hint, "Grab"); thing.Title != "" {
		text += ": " + thing.Title
	}
	var holders []string
	for _, id := range thing.Holders {
		holders = append(holders, r.Player(id).Name)
	}
	with, away := strings.Join(holders, " and "), thing.Position.Sub(r.Player(r.Me).Position)
	switch away[1] = 0; {
	case holders == nil:
		return text, true
	case !thing.Full || slices.Contains(thing.Holders, r.Me) || away.Len() < thing.TakeWithin:
		return text + " (with " + with + ")", true
	case thing.TakeWithin > 0:
		return "Walk up to " + with + " to take: " + thing.Title, false
	}
	return thing.Title + " (with " + with + ")", false
}

const someone = "Someone"

// VisitorName stands in for the name that an observer need not give.
func VisitorName(v client.Visitor) string { return cmp.Or(v.Name, someone) }

// Knocking tells a host who waits to be let in, or is empty.
func (r Room) Knocking() string {
	switch waiting := r.Status.Waiting; len(waiting) {
	case 0:
		return ""
	case 1:
		return VisitorName(waiting[0]) + " is waiting to be let in."
	default:
		return fmt.Sprint(len(waiting), " people are waiting to be let in.")
	}
}

// Recorders says who is recording the room, or is empty. No experiment hides it.
func (r Room) Recorders() string {
	var names []string
	for i := range r.View.Players {
		if p := &r.View.Players[i]; p.Recording && p.ID == r.Me {
			names = append(names, "you")
		} else if p.Recording {
			names = append(names, p.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Being recorded by " + strings.Join(names, ", ")
}

// Banner says how the lab has made the room differ from the usual one, unless an experiment hides that.
func (r Room) Banner() string {
	if hidden := r.Hidden(); hidden.GetHideNotices() || hidden.GetHideMetrics() {
		return ""
	}
	var parts []string
	if name := r.Status.Model; name != "" && name != model.Synchronous && name != "peer" {
		parts = append(parts, "model "+name)
	}
	c := r.Status.Conditions
	for _, part := range [...]struct {
		words string
		value float64
	}{
		{"delay %g ms", float64(c.GetDelayUs()) / 1000}, {"%g ms added each way", float64(c.GetLatencyUs()) / 1000},
		{"%g ms of jitter", float64(c.GetJitterUs()) / 1000}, {"%g%% loss", float64(c.GetLossPermille()) / 10},
	} {
		if part.value > 0 {
			parts = append(parts, fmt.Sprintf(part.words, part.value))
		}
	}
	if len(parts) == 0 {
		return ""
	}
	return "Lab: " + strings.Join(parts, " · ")
}

// Late says whether the player's path needs more than the room's delay, unless an experiment hides that.
// A delay that adapts trails its need by about 2 ms, which is too little to mention.
func (r Room) Late() bool {
	s := r.Status
	return model.Named(s.Model).Delayed() && s.NeededDelay > s.Delay+2*time.Millisecond && !r.Hidden().GetHideNotices()
}

// Connection gives the delay and the ping, in the colour of how well the player is connected.
func (r Room) Connection() Line {
	s, line := r.Status, Line{Colour: palette.Accent}
	switch {
	case !s.Connected || s.Problem != "":
		line.Colour = palette.Bad
	case r.Late():
		line.Colour = palette.Warn
	}
	if r.Hidden().GetHideMetrics() {
		return line
	}
	if line.Text = fmt.Sprintf("ping %.0f ms", max(1, Millis(s.Ping))); model.Named(s.Model).Delayed() {
		line.Text = fmt.Sprintf("delay %.0f ms · %s", Millis(s.Delay), line.Text)
	}
	return line
}

// Totals compares the delay with the player's need, and counts what has gone wrong.
func (r Room) Totals() Line {
	s := r.Status
	return Line{Colour: palette.Muted, Text: fmt.Sprintf("The delay is %s, and your path needs %s. There have been %s and %s.", Ms(s.Delay), Ms(s.NeededDelay),
		Count(int(s.Divergences), "divergence"), Count(int(s.Reconnections), "reconnection"))}
}

// The modes of a microphone, numbered as package voice has them.
const (
	muted = iota
	pushToTalk
	open
)

// Microphone is what the panel needs to know of the player's voice.
type Microphone struct {
	Mode     int
	Level    float32
	Speaking bool
	Problem  string
	// The buttons are named, if the controls have them.
	TalkButton, MuteButton string
}

// Microphone says whether the player can be heard.
func (r Room) Microphone(m Microphone) Line {
	switch {
	case m.Mode == muted:
		return Line{Text: "Muted", Colour: palette.Muted}
	case r.Muted(r.Me):
		return Line{Text: "Muted by the host", Colour: palette.Bad}
	case m.Problem != "":
		return Line{Text: "See Voice", Colour: palette.Warn}
	case m.Speaking:
		return Line{Text: "Speaking", Colour: palette.Accent}
	case m.Mode == pushToTalk && m.TalkButton == "":
		return Line{Text: "No button to talk", Colour: palette.Warn}
	case m.Mode == pushToTalk:
		return Line{Text: "Hold " + m.TalkButton + " to talk", Colour: palette.Ink}
	}
	return Line{Text: "Microphone open", Colour: palette.Ink}
}
