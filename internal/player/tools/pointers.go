package tools

import (
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxPointers bounds the rays that are cast for one picture.
	maxPointers = 8
	// A ray starts fingertip metres from its hand, and one that meets nothing is freeRay long.
	fingertip, freeRay = 0.12, 3
)

// Pointers returns a ray for each hand that points, and its spot on the surface that it meets.
// They need nothing but the hands' poses, so every player sees the same ones.
func (k *Kit) Pointers(v *view.View) (shapes []view.Instance) {
	rays := 0
	for i := range v.Players {
		p := &v.Players[i]
		for _, hand := range p.Rig.Hands {
			if !p.Posed || p.Away || !hand.Tracked || hand.Shape != view.Point || rays == maxPointers {
				continue
			}
			rays++
			ray := raycast.Ray{From: p.Position.Add(hand.Position), Along: hand.Rotation.Normalize().Rotate(forward)}
			hit, found := cast(k.stage, k.items, v, ray)
			if found {
				radius := 0.005 + 0.003*hit.Distance
				shapes = append(shapes, dot(hit.Position, radius, p.Colour), dot(hit.Position, 2*radius, palette.Fade(p.Colour, 0.3)))
			} else {
				hit.Distance = freeRay
			}
			if hit.Distance > fingertip {
				shapes = append(shapes, rod(ray.At(fingertip), ray.At(hit.Distance), 0.002, palette.Fade(p.Colour, 0.55)))
			}
		}
	}
	return shapes
}
