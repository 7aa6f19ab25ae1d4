package headset

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// moment is all that the panel and the cards are painted from.
type moment struct {
	view    view.View
	me      view.PlayerID
	title   string
	status  client.Status
	sites   []Site
	voice   voice.State
	choices choices
	layout  pb.Layout
	tab     string
	page    int
}

// hidden says what an experiment hides from this player. The host sees everything.
func (m *moment) hidden() *pb.Conditions {
	if m.status.Host {
		return nil
	}
	return m.status.Conditions
}

// trouble is what is wrong with the player's connection, if anything.
func (m *moment) trouble() string {
	switch s := m.status; {
	case s.Problem != "":
		return s.Problem
	case s.Behind:
		return "The computer cannot keep up with this world."
	case Misfit(&s) && !m.hidden().GetHideNotices():
		return "Your path does not fit the room's delay, so you run late."
	}
	return ""
}

// Misfit says whether a player's path needs more than the room's delay. A delay that adapts trails
// its need by about 2 ms, which is too little to mention.
func Misfit(s *client.Status) bool {
	return model.Named(s.Model).Delayed() && s.NeededDelay > s.Delay+2*time.Millisecond
}

// standing lists what the player must know of for as long as it lasts.
func (m *moment) standing() []string {
	lines := []string{m.recorders()}
	if words := Knocking(&m.status); words != "" {
		lines = append(lines, words+" See Players in the window.")
	}
	if !m.hidden().GetHideNotices() {
		lines = append(lines, Banner(&m.status))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

// Knocking tells a host who waits to be let in, or is empty.
func Knocking(s *client.Status) string {
	switch len(s.Waiting) {
	case 0:
		return ""
	case 1:
		return VisitorName(s.Waiting[0]) + " is waiting to be let in."
	}
	return fmt.Sprint(len(s.Waiting), " people are waiting to be let in.")
}

// VisitorName stands in for the name that an observer need not give.
func VisitorName(v client.Visitor) string { return cmp.Or(v.Name, "Someone") }

// recorders says who is recording the room, if anyone is.
func (m *moment) recorders() string {
	var names []string
	for _, p := range m.view.Players {
		if p.Recording {
			names = append(names, p.Name)
		}
	}
	if len(names) == 0 {
		return ""
	}
	return "Being recorded by " + strings.Join(names, ", ")
}

// Banner says how a room differs from the usual one, or is empty.
func Banner(s *client.Status) string {
	var parts []string
	if s.Model != "" && s.Model != model.Synchronous && s.Model != "peer" {
		parts = append(parts, "model "+s.Model)
	}
	c := s.Conditions
	for _, part := range [...]struct {
		words string
		value float64
	}{
		{"delay %g ms", float64(c.GetDelayUs()) / 1000}, {"%g ms added each way", float64(c.GetLatencyUs()) / 1000},
		{"%g ms of jitter", float64(c.GetJitterUs()) / 1000}, {"%g%% loss", float64(1000*c.GetLossPermille()+c.GetLossPpm()) / 1e4},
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
