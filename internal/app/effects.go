package app

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	flashTime = 450 * time.Millisecond
	// A haptic of the world's that is this long and strong is an alarm or a hit, and flashes too.
	jolt, joltAmplitude = 150 * time.Millisecond, 0.7
)

type flash struct {
	began    time.Time
	colour   ui.Colour
	strength float32
}

type effects struct {
	list  panel.Effects
	flash flash
	// felt is when the player last got a haptic from the world. The crosshair shows it.
	felt time.Time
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

// addEffects adds the effects, and the arc of a teleport, to the view.
func (p *play) addEffects() {
	p.view.Instances = append(p.view.Instances, p.effects.list.Shapes(p.now, &p.view)...)
	for _, point := range p.state.Arc {
		p.view.Instances = append(p.view.Instances, view.Instance{
			Pose: view.Pose{Position: p.me.Position.Add(point), Rotation: upright}, Scale: mgl32.Vec3{0.03, 0.03, 0.03},
			Colour: p.me.Colour, Mesh: view.MeshSphere, Finish: view.Glowing,
		})
	}
}

func (h *hud) drawFlash() {
	f := h.play.effects.flash
	if t := progress(h.now, f.began, flashTime); t < 1 {
		h.ui.Vignette(h.ui.Bounds.H/8, palette.Fade(f.colour, 0.6*f.strength*(1-t)))
	}
}
