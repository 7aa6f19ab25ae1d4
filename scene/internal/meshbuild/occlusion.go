package meshbuild

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// deepestShade is the share of its brightness that a wholly enclosed vertex loses.
	deepestShade = 0.38
	// occlusionWork bounds the distances measured for one stage. Past it, parts are left unshaded.
	occlusionWork = 6_000_000
)

// crowd is parts that shade each other, each taken as a box, cylinder or ellipsoid.
type crowd struct {
	blockers []blocker
	// reach is how far off a part still shades another, in metres.
	reach float32
	work  *int
}

type blocker struct {
	piece   *worldfile.Piece
	place   worldfile.Place
	inverse mgl32.Mat3
	centre  mgl32.Vec3
	half    mgl32.Vec3
	// thickness is the middle one of its three sides.
	thickness float32
}

func blockerOf(part *worldfile.Part) blocker {
	at := frameOf(part.Place)
	centre, half := part.Bounds()
	h := half.Scale(part.Scale).View()
	return blocker{part.Piece, part.Place, at.axes.Transpose(), at.apply(centre.View()), h, 2 * (h[0] + h[1] + h[2] - max(h[0], h[1], h[2]) - min(h[0], h[1], h[2]))}
}

func (b *builder) crowd(parts []worldfile.Part) *crowd {
	c := &crowd{work: &b.work}
	for i := range parts {
		part := &parts[i]
		box := blockerOf(part)
		c.reach = max(c.reach, min(0.2*(box.centre.Len()+box.half.Len()), 0.6))
		// These shapes are mostly empty space, or of unknown form.
		open := part.Shape == worldfile.Ring || part.Shape == worldfile.Tube || part.Shape == worldfile.Ramp ||
			part.Shape == worldfile.Prism || part.Shape == worldfile.Panel || part.Shape == worldfile.Imported
		if !open && part.Detail <= worldfile.NearOnly && part.Material().Alpha == 255 {
			c.blockers = append(c.blockers, box)
		}
	}
	return c
}

// round lists what is near enough to shade a part of so many vertices.
func (c *crowd) round(part *worldfile.Part, vertices int) (near []*blocker) {
	if len(c.blockers) == 0 || part.Finish == view.Glowing || *c.work > occlusionWork {
		return nil
	}
	own := blockerOf(part)
	for i := range c.blockers {
		other := &c.blockers[i]
		if other.distance(own.centre) < own.half.Len()+2*c.reach && (other.piece != own.piece || other.place != own.place) {
			near = append(near, other)
		}
	}
	if *c.work += len(c.blockers) + 2*vertices*len(near); *c.work > occlusionWork {
		return nil
	}
	return near
}

// distance is roughly how far outside the blocker a point is.
func (b *blocker) distance(point mgl32.Vec3) float32 {
	p := b.inverse.Mul3x1(point.Sub(b.centre))
	x, y, z := mgl32.Abs(p[0])-b.half[0], mgl32.Abs(p[1])-b.half[1], mgl32.Abs(p[2])-b.half[2]
	switch b.piece.Shape {
	case worldfile.Ball:
		return p.Len() * (1 - 1/max(mgl32.Vec3{p[0] / b.half[0], p[1] / b.half[1], p[2] / b.half[2]}.Len(), 1e-6))
	case worldfile.Cylinder, worldfile.Cone, worldfile.Lathe:
		radius := b.half[0]
		if b.piece.Shape != worldfile.Lathe {
			radius *= 1 + (float32(b.piece.Taper)-1)*mgl32.Clamp(0.5+p[1]/(2*b.half[1]), 0, 1)
		}
		x, z = mgl32.Vec2{p[0], p[2]}.Len()-radius, 0
	}
	// This is max(x, 0) for each, which in WebAssembly would be a call.
	return mgl32.Vec3{x + mgl32.Abs(x), y + mgl32.Abs(y), z + mgl32.Abs(z)}.Len() / 2
}

// openness is the share of its brightness that a vertex keeps. It probes two points out along the
// normal, and darkens the vertex as far as they are nearer to another part than to the vertex.
func openness(near []*blocker, position, inward, normal mgl32.Vec3, reach float32) float32 {
	if len(near) == 0 {
		return 1
	}
	// A corner buried in another part would darken the whole of a large face.
	position = position.Add(inward.Sub(position).Mul(0.2))
	var shade float32
	for _, out := range [...]float32{0.4 * reach, reach} {
		probe, room := position.Add(normal.Mul(out)), out
		for _, b := range near {
			// A thin thing hides little of the sky, however close it is.
			if distance := b.distance(probe); distance < room {
				room = min(room, max(distance, out-b.thickness, 0))
			}
		}
		shade += (1 - room/out) / 2
	}
	return 1 - deepestShade*shade
}
