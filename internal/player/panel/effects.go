package panel

import (
	"image/color"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	effectTime = 1400 * time.Millisecond
	// maxEffects bounds what a room full of players pressing the button can cost.
	maxEffects = 12
)

// Effect is something that only this player's screen adds to the world, for a moment:
// a beacon over a player who sent a rumble, or a ring where this player will walk to.
type Effect struct {
	Began       time.Time
	Destination bool
	Player      view.PlayerID
	// At and Colour follow Player, while they are in the view.
	At     mgl32.Vec3
	Colour color.NRGBA
}

// Effects are the latest ones.
type Effects []Effect

// With adds an effect. It changes none that a copy of the list has.
func (list Effects) With(e Effect) Effects { return append(list[max(0, len(list)+1-maxEffects):], e) }

// Shapes are those of the effects that still show.
func (list Effects) Shapes(now time.Time, v *view.View) (shapes []view.Instance) {
	for _, e := range list {
		t := float32(now.Sub(e.Began)) / float32(effectTime)
		if t >= 1 {
			continue
		}
		if player := v.Player(e.Player); player != nil {
			e.At, e.Colour = player.Position, player.Colour
		}
		add := func(mesh view.MeshID, middle, radius, halfHeight, opacity float32) {
			shapes = append(shapes, view.Instance{
				Pose: view.Pose{Position: e.At.Add(mgl32.Vec3{0, middle, 0}), Rotation: mgl32.QuatIdent()}, Scale: mgl32.Vec3{radius, halfHeight, radius},
				Colour: palette.Fade(e.Colour, opacity*0.95*(1-t*t)), Mesh: mesh, Finish: view.Glowing,
			})
		}
		// These are in metres.
		const overGround, height, clearOfHead = 0.04, 14, 2.5
		if e.Destination {
			add(view.MeshRing, overGround, 0.7-0.3*t, 1, 1)
			add(view.MeshDisc, overGround, 0.12, 1, 1)
		} else {
			add(view.MeshCylinder, clearOfHead+height/2, 0.22*(1-t/2), height/2, 0.8)
			add(view.MeshRing, overGround, 0.6+7*t, 1, 1)
			add(view.MeshRing, overGround, 0.6+4*t, 1, 1)
		}
	}
	return shapes
}
