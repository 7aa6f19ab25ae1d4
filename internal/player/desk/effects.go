package desk

import (
	"image/color"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	flashTime, feltTime = 450 * time.Millisecond, 250 * time.Millisecond
	// A haptic of the world's that is this long and strong is an alarm or a hit, and flashes too.
	jolt, joltAmplitude = 150 * time.Millisecond, 0.7
)

// Effects show on a screen what a headset's wearer would feel.
type Effects struct {
	List panel.Effects
	// Colour is that of the last flash, which began at flashed.
	Colour   color.NRGBA
	strength float32
	// felt is when the player last got a haptic from the world.
	flashed, felt time.Time
}

// Feel shows an event, if it is a haptic or an invitation for this player.
func (p *Player) Feel(event view.Event) {
	e := &p.Effects
	switch {
	case event.Kind == view.Rumbled:
		player := panel.Room{View: p.View}.Player(event.Player)
		e.List = e.List.With(panel.Effect{Began: p.Now, Player: event.Player, At: player.Position, Colour: player.Colour})
		e.light(p.Now, player.Colour, 1)
	case event.Kind == view.Spotlit:
		p.spotlight = spotlight{Invitation: panel.Invitation{Event: event, Began: p.Now}}
	case panel.Feels(p.Me.ID, event):
		if e.felt = p.Now; event.Duration >= jolt && event.Amplitude >= joltAmplitude {
			e.light(p.Now, palette.White, 0.7)
		}
	}
}

// light lets one flash end before the next begins, so that no room can make the screen strobe.
func (e *Effects) light(now time.Time, colour color.NRGBA, strength float32) {
	if now.Sub(e.flashed) >= flashTime {
		e.flashed, e.Colour, e.strength = now, colour, strength
	}
}

// Flash is the colour of the screen's edges, which is clear between flashes.
func (p *Player) Flash() color.NRGBA {
	e := &p.Effects
	return palette.Fade(e.Colour, 0.6*e.strength*(1-progress(p.Now, e.flashed, flashTime)))
}

// Ripple is how far a ring has spread from the crosshair since the last haptic, up to 1 when it has gone.
func (p *Player) Ripple() float32 { return progress(p.Now, p.Effects.felt, feltTime) }

// progress is how far through a span of time now is, up to 1.
func progress(now, began time.Time, span time.Duration) float32 {
	return float32(min(now.Sub(began), span)) / float32(span)
}

// AddEffects adds the effects, the players' pointers, the tools and the arc of a teleport to a view that has its avatars.
func (p *Player) AddEffects() {
	p.clearTheWay()
	p.View.Instances = append(p.View.Instances, p.Tools.Pointers(p.View)...)
	if !p.State.Headset {
		p.View.Instances = append(p.View.Instances, p.Tools.Preview(p.View)...)
	}
	p.View.Instances = append(p.View.Instances, p.Effects.List.Shapes(p.Now, p.View)...)
	if !p.Facing() {
		p.View.Instances = append(p.View.Instances, p.spotlight.Ring(p.Now, p.View, p.Camera.Position)...)
	}
	for _, point := range p.State.Arc {
		p.View.Instances = append(p.View.Instances, view.Instance{
			Pose: view.Pose{Position: p.Me.Position.Add(point), Rotation: mgl32.QuatIdent()}, Scale: mgl32.Vec3{0.03, 0.03, 0.03},
			Colour: p.Me.Colour, Mesh: view.MeshSphere, Finish: view.Glowing,
		})
	}
}
