package headset

import (
	"time"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/voice"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// pulled is the trigger's value at which it presses a button of the panel.
const pulled = 0.5

// buttons is the state of the buttons that work the panel and the microphone.
type buttons struct {
	menu, talk bool
	trigger    [2]bool
	// captured is true for a trigger that was pulled on the panel, until it is let go.
	captured [2]bool
	// using is true while the trigger works a tool, and used from its pull until the tool has had that.
	using, used bool
}

// Input takes what is meant for the panel and the microphone, and gives the pilot the rest.
func (h *Presenter) Input(in *pb.Controls) {
	h.mu.Lock()
	defer h.mu.Unlock()
	if h.visit == nil || in.Head == nil && in.Left == nil && in.Right == nil {
		h.rest()
		return
	}
	c := decodeControls(in)
	h.layout = in.Layout
	if in.Head != nil {
		h.panel.head = c.Head
	}
	off, main := &c.Hands[h.choices.offHand()], &c.Hands[1-h.choices.offHand()]
	// A bridge that draws nothing could not show the panel.
	if off.Primary && !h.buttons.menu && h.display.Watching() {
		h.togglePanel()
	}
	h.buttons.menu = off.Primary
	if off.Secondary {
		off.Shape = view.Wave
	}
	if c.Recentred {
		h.panel.place()
	}
	h.talk(main.Secondary)
	for side := range c.Hands {
		h.point(view.Side(side), &c.Hands[side])
	}
	h.takeTrigger(main)
	h.visit.pilot.Set(c)
}

func (h *Presenter) rest() {
	h.talk(false)
	h.buttons, h.panel.rays = buttons{}, [2]ray{}
	if h.visit != nil {
		h.visit.pilot.Rest()
	}
}

func (h *Presenter) talk(held bool) {
	v := h.config.Voice
	if v != nil && held != h.buttons.talk {
		if v.Push(held); held && v.State().Mode == voice.Muted {
			h.notice(view.Event{Kind: view.Told, Text: "You are muted. Unmute on the panel, or choose Push to talk under Voice."})
		}
	}
	h.buttons.talk = held
}

func (h *Presenter) point(side view.Side, hand *pilot.Hand) {
	r := &h.panel.rays[side]
	if *r = (ray{}); hand.Tracked {
		*r = h.panel.cast(hand.Aim)
	}
	b := &h.buttons
	down := hand.Trigger >= pulled || b.trigger[side] && hand.Trigger >= pulled/2
	if down && !b.trigger[side] && r.hits {
		b.captured[side] = true
		if area := h.panel.under(*r); area != nil {
			area.press()
			h.click(side)
			h.repaintSoon()
		}
	}
	b.trigger[side], b.captured[side] = down, b.captured[side] && down
	if b.captured[side] {
		hand.Trigger = 0
	}
}

// click is a haptic for this player alone, so it does not wait for the room's delay.
func (h *Presenter) click(side view.Side) {
	haptic := hapticFor(0, view.Event{Kind: view.Felt, Side: side, Amplitude: 0.3, Duration: 15 * time.Millisecond})
	h.display.Haptic(haptic)
	h.display.EarlyHaptic(haptic, 0)
}

func (h *Presenter) repaintSoon() {
	select {
	case h.repaint <- struct{}{}:
	default:
	}
}
