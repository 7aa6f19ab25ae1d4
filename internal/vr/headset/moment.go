package headset

import (
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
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
	case s.NeededDelay > s.Delay && !m.hidden().GetHideNotices():
		return "Your path does not fit the room's delay, so you run late."
	}
	return ""
}

// standing lists what the player must know of for as long as it lasts.
func (m *moment) standing() []string {
	lines := []string{m.recorders()}
	if !m.hidden().GetHideNotices() {
		lines = append(lines, Banner(&m.status))
	}
	return slices.DeleteFunc(lines, func(line string) bool { return line == "" })
}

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
	if s.Model != "" && s.Model != relay.Synchronous && s.Model != "peer" {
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
