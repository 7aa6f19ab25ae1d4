// Package headset joins a headset to a player. Its [Presenter] passes controls to the
// pilot and haptics back, and makes all that a headset shows beyond the world
// itself (panel, name tags, pointers), so that every route gets the same.
// A [Headset] is a presenter behind the app's bridge socket. A guest's page has one of its own.
//
// Nothing here needs a window.
package headset

import (
	"context"
	"image"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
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

// Options are all optional. Their functions are called on the presenter's own
// goroutines, and must neither block nor call the presenter.
type Options struct {
	// Keep stores the player's choices between runs.
	Keep func(choices []byte)
	// Sites lists the locations on offer, and Choose asks to be moved to one.
	Sites  func() []string
	Choose func(site string)
	// Voice, which its owner enters into each room, is worked from the panel and the controllers.
	Voice *voice.Voice
	// Chooser, unless nil, is offered on the panel. Its owner has it follow each room.
	Chooser *panel.Chooser
	// Pause is called now and then while painting. Where goroutines share one thread, it lets the others run.
	Pause func()
}

// Display is what shows a presenter's work: the bridges, or the page of a guest. No method may block.
type Display interface {
	// Watching says whether sights are being drawn.
	Watching() bool
	// Haptic is due now. EarlyHaptic was given the same one, with the wait until then.
	Haptic(*pb.Haptic)
	EarlyHaptic(*pb.Haptic, time.Duration)
	// Paint replaces a part of the sheet, and must not keep the picture.
	Paint(*image.RGBA)
}

// Presenter is a headset apart from how it is connected. It outlives any change of room.
// Its methods may be called from any goroutine.
type Presenter struct {
	config   Options
	display  Display
	composer composer
	ctx      context.Context
	stop     context.CancelFunc
	work     sync.WaitGroup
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
	gallery       *gallery.Gallery
	stopListening func()
	// invitation is the last to look at something, or nil.
	invitation atomic.Pointer[panel.Invitation]
	// The presenter's lock guards the tools, and the item that they were last aimed at.
	tools *tools.Kit
	aimed view.ThingID
	// chat belongs to the painter.
	chat panel.Chat
}

// NewPresenter returns one that is in no room. kept is what Options.Keep was last given, if anything.
func NewPresenter(config Options, display Display, kept []byte) *Presenter {
	h := &Presenter{
		config: config, display: display, choices: decodeChoices(kept),
		repaint: make(chan struct{}, 1), notices: make(chan view.Event, 16),
	}
	h.beacons.Store(new(panel.Effects))
	h.composer.Presenter = h
	paint := &painter{Presenter: h, canvas: canvas{pause: config.Pause}, saved: h.choices}
	h.ctx, h.stop = context.WithCancel(context.Background())
	h.work.Go(func() { paint.run(h.ctx) })
	return h
}

// Enter gives the headset a player, in place of any before.
func (h *Presenter) Enter(room Room, p *pilot.Pilot, g *gallery.Gallery) {
	h.Leave()
	v := &visit{room: room, pilot: p, gallery: g}
	v.tools = tools.New(room.Stage(), g, func(input *pb.Input) bool { return h.report(room.Send(input)) })
	p.SetItems(g)
	v.stopListening = room.Listen(client.Listener{
		Event: func(e view.Event) {
			if haptic := hapticFor(room.Me(), e); haptic != nil {
				h.display.Haptic(haptic)
			}
			h.notice(e)
			if e.Kind == view.Spotlit {
				v.invitation.Store(&panel.Invitation{Event: e, Began: time.Now()})
			}
			if e.Kind == view.Rumbled {
				h.beacons.Store(new(h.beacons.Load().With(panel.Effect{Began: time.Now(), Player: e.Player})))
			}
		},
		Early: func(e view.Event, due int64) {
			if haptic := hapticFor(room.Me(), e); haptic != nil {
				h.display.EarlyHaptic(haptic, time.Duration(due-room.Now())*time.Microsecond)
			}
		},
	})
	h.mu.Lock()
	defer h.mu.Unlock()
	h.visit, h.panel.areas = v, nil
	p.SetOptions(h.choices.options())
}

// Leave lets go of the player. Bridges stay connected.
func (h *Presenter) Leave() {
	h.mu.Lock()
	v := h.visit
	h.rest()
	h.visit = nil
	h.mu.Unlock()
	if v != nil {
		v.stopListening()
	}
}

// Sight returns what to draw now. It is false outside a room. One goroutine may call it, and the view is good until its next call.
func (h *Presenter) Sight(now time.Time) (sight.Moment, bool) {
	visit := h.currentVisit()
	if visit == nil {
		return sight.Moment{}, false
	}
	return h.composer.sight(visit, now), true
}

// Close leaves, and stops painting.
func (h *Presenter) Close() {
	h.Leave()
	h.stop()
	h.work.Wait()
}

// currentVisit also lets go of the buttons of a headset that has stopped sending input.
func (h *Presenter) currentVisit() *visit {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.visit != nil && h.buttons != (buttons{}) && !h.visit.pilot.State().Headset {
		h.rest()
	}
	return h.visit
}
