package headset

import (
	"slices"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/client"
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

func (m *moment) panel() panel.Room { return panel.Room{View: &m.view, Me: m.me, Status: &m.status} }

// standing lists what the player must know of for as long as it lasts.
func (m *moment) standing() []string {
	r := m.panel()
	return slices.DeleteFunc([]string{r.Recorders(), r.Banner(), r.Knocking()}, func(line string) bool { return line == "" })
}
