package app

import (
	"context"
	"net"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/net/relay"
)

// hostSite is the name of the site that Host runs.
const hostSite = "Home"

var (
	roomDelays = []time.Duration{65 * time.Millisecond, relay.AutoDelay, 25 * time.Millisecond, 40 * time.Millisecond, 100 * time.Millisecond, 150 * time.Millisecond, 250 * time.Millisecond}
	roomSizes  = []int{32, 64, 128, 256, 2, 4, 8, 16}
)

// roomForm describes a room to host, or to make on a relay.
type roomForm struct {
	port, address, name, key ui.Editor
	// delay and size index roomDelays and roomSizes.
	delay, size int
	// local keeps a hosted room on loopback.
	// open lets anyone into a room on a relay.
	local, open bool
	problem     string
}

func (l *lobby) openHostForm() {
	f := &l.form
	f.port.Limit, f.address.Limit, f.problem = 5, 255, ""
	f.port.Reset(strconv.Itoa(l.app.settings.Port))
	l.dialogue = l.drawHostForm
	l.ui.Focus("Start hosting")
}

// drawRoomChoices draws what any new room needs.
func (l *lobby) drawRoomChoices(in *ui.Rect) {
	c, f := l.ui, &l.form
	var worlds, delays, sizes []string
	for _, card := range l.worlds.cards {
		if card.name != ownWorld {
			worlds = append(worlds, card.title)
		} else if l.app.settings.WorldFile != "" {
			worlds = append(worlds, card.summary)
		}
	}
	for _, delay := range roomDelays {
		if delay == relay.AutoDelay {
			delays = append(delays, "Auto: as low as everyone's path allows")
		} else {
			delays = append(delays, ms(delay))
		}
	}
	for _, size := range roomSizes {
		sizes = append(sizes, "Up to "+count(size, "player"))
	}
	if chosen := l.chosenWorld(); c.Stepper("world", labelled(c, in, "World"), worlds, &chosen) {
		l.app.settings.World = l.worlds.cards[chosen].name
	}
	c.Stepper("delay", labelled(c, in, "Delay"), delays, &f.delay)
	c.Stepper("size", labelled(c, in, "Size"), sizes, &f.size)
}

func (l *lobby) drawHostForm() {
	c, f := l.ui, &l.form
	in, closed := c.Dialogue("Host a room", 560, 460)
	l.drawRoomChoices(&in)
	entered := c.Field("port", labelled(c, &in, "Port"), &f.port, "0 for any free one")
	entered = c.Field("address", labelled(c, &in, "Public address"), &f.address, "Only if you forward the port") || entered
	c.Toggle(in.Row(34, 8), "Let in only this computer", &f.local)
	if f.problem != "" {
		callout(c, &in, f.problem, ui.Bad)
	}
	if row := in.CutBottom(40); c.Button(row.CutRight(170), "Start hosting", ui.Primary) || entered {
		port, err := strconv.ParseUint(strings.TrimSpace(f.port.Text()), 10, 16)
		if err != nil {
			f.problem = "The port must be a number from 0 to 65535."
			return
		}
		l.app.settings.Port, closed = int(port), true
		l.host()
	}
	if closed {
		l.dialogue = nil
	}
}

func (l *lobby) host() {
	a, f := l.app, &l.form
	port, player := strconv.Itoa(a.settings.Port), a.player()
	config := relay.Config{Site: hostSite, Listen: ":" + port, World: l.world(), Delay: roomDelays[f.delay], MaxPlayers: roomSizes[f.size]}
	if address := strings.TrimSpace(f.address.Text()); f.local {
		config.Listen = net.JoinHostPort("127.0.0.1", port)
	} else if address != "" {
		config.Advertise = []string{address}
	}
	a.enter("Starting a relay on this computer…", func(ctx context.Context, s *session) error { return s.host(ctx, config, player) })
}
