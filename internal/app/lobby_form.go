package app

import (
	"cmp"
	"context"
	"errors"
	"net"
	"net/netip"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/relay"
)

// hostSite is the name of the site that Host runs, and hostedFolder is where it keeps its room.
const hostSite, hostedFolder = "Home", "hosted"

// The choices for a new room, the usual one first. A delay of 0 is auto.
var (
	roomDelaysMs = []int{65, 0, 25, 40, 100, 150, 250}
	roomSizes    = []int{32, 64, 128, 256, 2, 4, 8, 16}
)

func roomDelay(milliseconds int) time.Duration {
	return cmp.Or(time.Duration(milliseconds)*time.Millisecond, relay.AutoDelay)
}

// roomForm describes a room to host, or to make on a relay.
type roomForm struct {
	port, address, name, key ui.Editor
	// These are for a room on a relay. Host's are among the settings.
	delayMs, size int
	// world is Host's, until it starts.
	world   string
	open    bool
	problem string
}

func (l *lobby) openHostForm() {
	f := &l.form
	f.port.Limit, f.address.Limit, f.problem, f.world = 5, 255, "", l.worldToHost()
	f.port.Reset(strconv.Itoa(l.app.settings.Port))
	f.address.Reset(l.app.settings.Address)
	l.openDialogue("Host a room", 560, 460, "Start hosting", l.drawHostForm)
}

// drawRoomChoices draws what any new room needs.
func (l *lobby) drawRoomChoices(in *ui.Rect, world *string, delayMs, size *int) {
	c := l.ui
	var worlds []string
	for _, card := range l.worlds.cards {
		if card.name != ownWorld {
			worlds = append(worlds, card.title)
		} else if l.app.settings.WorldFile != "" {
			worlds = append(worlds, card.summary)
		}
	}
	if chosen := l.cardOf(*world); c.Stepper("world", labelled(c, in, "World"), worlds, &chosen) {
		*world = l.worlds.cards[chosen].name
	}
	ui.Pick(c, "delay", labelled(c, in, "Delay"), roomDelaysMs, func(milliseconds int) string {
		if milliseconds == 0 {
			return "Auto: as low as everyone's path allows"
		}
		return panel.Ms(roomDelay(milliseconds))
	}, delayMs)
	ui.Pick(c, "size", labelled(c, in, "Size"), roomSizes, func(n int) string { return "Up to " + panel.Count(n, "player") }, size)
}

func (l *lobby) drawHostForm(in ui.Rect) (done bool) {
	c, f, s := l.ui, &l.form, &l.app.settings
	l.drawRoomChoices(&in, &f.world, &s.DelayMs, &s.Size)
	entered := c.Field("port", labelled(c, &in, "Port"), &f.port, "0 for any free one")
	entered = c.Field("address", labelled(c, &in, "Public address"), &f.address, "Only if you forward the port") || entered
	c.Toggle(in.Row(34, 8), "Let in only this computer", &s.Local)
	callout(c, &in, f.problem, palette.Bad)
	if row := in.CutBottom(40); c.Button(row.CutRight(170), "Start hosting", ui.Primary) || entered {
		port, err := strconv.ParseUint(strings.TrimSpace(f.port.Text()), 10, 16)
		if err != nil {
			f.problem = "The port must be a number from 0 to 65535."
			return false
		}
		s.Port, s.Address, s.HostWorld, done = int(port), strings.TrimSpace(f.address.Text()), f.world, true
		l.worlds.picked = false
		l.host()
	}
	return done
}

// host runs the user's own room. Its folder keeps the keys, so the invite lasts as long as the address and port do.
func (l *lobby) host() {
	l.app.settings.HostWorld = l.worldToHost()
	a, s, player := l.app, l.app.settings, l.app.player()
	config := relay.Config{Site: hostSite, PlayerHosted: true, World: l.nameOrFile(s.HostWorld), Delay: roomDelay(s.DelayMs), MaxPlayers: s.Size}
	if a.dir != "" {
		config.Data = filepath.Join(a.dir, hostedFolder)
	}
	if a.buildPage != nil && a.buildingPage == nil {
		a.buildingPage = start(a.ctx, func(context.Context) (bool, error) { return true, a.buildPage() })
	}
	host := ""
	if s.Local {
		host = "127.0.0.1"
	} else if s.Address != "" {
		config.Advertise = []string{s.Address}
	}
	a.enter("Starting a relay on this computer…", func(ctx context.Context, session *session) error {
		on := func(port int) error {
			config.Listen = net.JoinHostPort(host, strconv.Itoa(port))
			return session.host(ctx, config, player)
		}
		err := on(cmp.Or(s.Port, s.LastPort))
		if s.Port == 0 && errors.Is(err, relay.ErrPortInUse) {
			err = on(0)
		}
		if errors.Is(err, relay.ErrDataInUse) {
			return errors.New("another Tandem window on this computer is already hosting your room. Join it with the invite in that window's menu, or stop hosting there first")
		}
		return err
	})
}

func portOf(r *relay.Relay) int {
	address, _ := netip.ParseAddrPort(r.Address())
	return int(address.Port())
}
