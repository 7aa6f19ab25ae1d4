package app

import (
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	effectTime = 1400 * time.Millisecond
	flashTime  = 450 * time.Millisecond
	// maxEffects bounds what a room full of players pressing the button can cost.
	maxEffects = 12
	// A haptic of the world's that is this long and strong is an alarm or a hit, and flashes too.
	jolt, joltAmplitude = 150 * time.Millisecond, 0.7
)

type effectKind uint8

const (
	beacon effectKind = iota
	destination
)

// effect is something that only this player's window adds to the world, for a moment.
type effect struct {
	kind   effectKind
	began  time.Time
	player view.PlayerID
	at     mgl32.Vec3
	colour ui.Colour
}

type flash struct {
	began    time.Time
	colour   ui.Colour
	strength float32
}

type effects struct {
	list  []effect
	flash flash
	// felt is when the world last gave a haptic. The crosshair shows it.
	felt time.Time
}

func (e *effects) add(one effect) {
	e.list = append(e.list[max(0, len(e.list)+1-maxEffects):], one)
}

func (e *effects) feel(now time.Time, event view.Event) {
	e.felt = now
	if event.Duration >= jolt && event.Amplitude >= joltAmplitude {
		e.light(flash{now, palette.White, 0.7})
	}
}

// light lets one flash end before the next begins, so that no room can make the window strobe.
func (e *effects) light(f flash) {
	if f.began.Sub(e.flash.began) >= flashTime {
		e.flash = f
	}
}

// progress is how far through a span of time now is, up to 1.
func progress(now, began time.Time, span time.Duration) float32 {
	return float32(min(now.Sub(began), span)) / float32(span)
}

// decorate adds the effects, and the arc of a teleport, to the view.
func (p *play) decorate() {
	add := func(mesh view.MeshID, at, scale mgl32.Vec3, colour ui.Colour) {
		p.view.Instances = append(p.view.Instances, view.Instance{
			Pose: view.Pose{Position: at, Rotation: mgl32.QuatIdent()}, Scale: scale, Colour: colour, Mesh: mesh, Finish: view.Glowing,
		})
	}
	ring := func(at mgl32.Vec3, radius float32, colour ui.Colour) {
		add(view.MeshRing, at.Add(up.Mul(0.04)), mgl32.Vec3{radius, 1, radius}, colour)
	}
	p.effects.list = slices.DeleteFunc(p.effects.list, func(e effect) bool { return p.now.Sub(e.began) >= effectTime })
	for _, e := range p.effects.list {
		t := progress(p.now, e.began, effectTime)
		colour := palette.Fade(e.colour, 0.95*(1-t*t))
		if e.kind == destination {
			ring(e.at, 0.7-0.3*t, colour)
			add(view.MeshDisc, e.at.Add(up.Mul(0.04)), mgl32.Vec3{0.12, 1, 0.12}, colour)
			continue
		}
		if player := p.view.Player(e.player); player != nil {
			e.at = player.Position
		}
		const height, clearOfHead = 14, 2.5
		width := 0.22 * (1 - t/2)
		add(view.MeshCylinder, e.at.Add(up.Mul(clearOfHead+height/2)), mgl32.Vec3{width, height / 2, width}, palette.Fade(colour, 0.8))
		ring(e.at, 0.6+7*t, colour)
		ring(e.at, 0.6+4*t, colour)
	}
	for _, point := range p.state.Arc {
		add(view.MeshSphere, p.me.Position.Add(point), mgl32.Vec3{0.03, 0.03, 0.03}, p.me.Colour)
	}
}

func (h *hud) drawFlash() {
	f := h.play.effects.flash
	if t := progress(h.now, f.began, flashTime); t < 1 {
		h.ui.Vignette(h.ui.Bounds.H/8, palette.Fade(f.colour, 0.6*f.strength*(1-t)))
	}
}
