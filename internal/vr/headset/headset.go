// Package headset joins the bridge socket to a player. It passes controls to the
// pilot and haptics back, and makes all that a headset shows beyond the world
// itself (panel, name tags, pointers), so that every bridge gets the same.
//
// Nothing here needs a window.
package headset

import (
	"cmp"
	"context"
	"log/slog"
	"net"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/bridge"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// The addresses that a headset expects.
const (
	LocalAddress   = "127.0.0.1:7660"
	NetworkAddress = ":7661"
)

// Room is the part of a client that a headset needs.
type Room interface {
	pilot.Room
	Stage() *view.Stage
	Listen(client.Listener) (stop func())
	Status() client.Status
	Now() int64
}

// moderator is a Room whose host can mute, kick and let in others.
type moderator interface {
	Moderate(view.PlayerID, pb.Moderation) error
}

// Config is all optional. Its functions are called on the headset's own
// goroutines, and must neither block nor call the headset.
type Config struct {
	// Dir keeps the certificate and the player's choices between runs.
	Dir string
	// Sites lists the locations on offer, and Choose asks to be moved to one.
	Sites  func() []string
	Choose func(site string)
	// Voice, which its owner enters into each room, is lent to a bridge that asks for it.
	Voice  *voice.Voice
	Logger *slog.Logger
}

// Pairing is what to type into a headset's browser.
type Pairing = bridge.Pairing

// Status says whether a headset is there.
type Status struct {
	// Connected is true while any bridge is, and Driving while one works the controls.
	Connected, Driving bool
}

// Headset lives as long as the app, through any change of room. Its methods may be called from any goroutine.
type Headset struct {
	config Config
	server *bridge.Server
	stop   context.CancelFunc
	work   sync.WaitGroup
	// repaint wakes the painter early, and notices holds the events that it has yet to show.
	repaint chan struct{}
	notices chan view.Event
	// beacons go from the room's listener straight to the streamer, so that a slow painter cannot make one late.
	beacons atomic.Pointer[panel.Effects]

	mu      sync.Mutex
	visit   *visit
	choices choices
	panel   menu
	buttons buttons
	layout  pb.Layout
	cards   cards
	// hideGhosts is true while an experiment hides the ghost hands.
	hideGhosts bool
}

// visit is one stay in a room.
type visit struct {
	room          Room
	pilot         *pilot.Pilot
	stopListening func()
}

// New returns a headset that is not yet listening.
func New(config Config) *Headset {
	config.Logger = cmp.Or(config.Logger, slog.New(slog.DiscardHandler))
	h := &Headset{
		config: config, choices: loadChoices(config.Dir),
		repaint: make(chan struct{}, 1), notices: make(chan view.Event, 16),
	}
	h.beacons.Store(new(panel.Effects))
	h.server = bridge.New(bridge.Config{Input: h.input, Audio: h.hear, Page: newPage(), Logger: config.Logger})
	paint := &painter{Headset: h, saved: h.choices}
	var ctx context.Context
	ctx, h.stop = context.WithCancel(context.Background())
	h.work.Go(func() { (&viewStreamer{Headset: h}).run(ctx) })
	h.work.Go(func() { paint.run(ctx) })
	return h
}

// Listen opens the bridge socket on a loopback address, and returns its URL.
func (h *Headset) Listen(address string) (url string, err error) { return h.server.Listen(address) }

// Pair serves the page to the network, to whoever has the pairing's code.
func (h *Headset) Pair(address string) (Pairing, error) { return h.server.Pair(address, h.config.Dir) }

// Open is Listen on a loopback address, and Pair on any other.
func (h *Headset) Open(address string) (url string, pairing Pairing, err error) {
	if host, _, _ := net.SplitHostPort(address); host == "" || strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback() {
		url, err = h.Listen(address)
	} else {
		pairing, err = h.Pair(address)
	}
	return url, pairing, err
}

// Enter gives the headset a player, in place of any before.
func (h *Headset) Enter(room Room, p *pilot.Pilot) {
	h.Leave()
	v := &visit{room: room, pilot: p}
	v.stopListening = room.Listen(client.Listener{
		Event: func(e view.Event) {
			if haptic := hapticFor(room.Me(), e); haptic != nil {
				h.server.Haptic(haptic)
			}
			h.notice(e)
			if e.Kind == view.Rumbled {
				h.beacons.Store(new(h.beacons.Load().With(panel.Effect{Began: time.Now(), Player: e.Player})))
			}
		},
		Early: func(e view.Event, due int64) {
			if haptic := hapticFor(room.Me(), e); haptic != nil {
				h.server.EarlyHaptic(haptic, time.Duration(due-room.Now())*time.Microsecond)
			}
		},
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.visit = v
	p.SetOptions(h.choices.options())
}

// Leave lets go of the player. Bridges stay connected.
func (h *Headset) Leave() {
	h.mu.Lock()
	v := h.visit
	h.rest()
	h.visit = nil
	h.mu.Unlock()
	if v != nil {
		v.stopListening()
	}
}

// Status says whether a headset is there now.
func (h *Headset) Status() Status {
	h.mu.Lock()
	defer h.mu.Unlock()
	return Status{Connected: h.server.Status().Bridges > 0, Driving: h.visit != nil && h.visit.pilot.State().Headset}
}

// Close leaves, and ends every bridge's connection.
func (h *Headset) Close() error {
	h.Leave()
	h.stop()
	h.work.Wait()
	return h.server.Close()
}
