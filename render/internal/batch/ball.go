package batch

import (
	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// ball appends the rectangle in which the shader will find a sphere.
func (b *Batch) ball(out *Triangles, in *view.Instance, centre *mgl32.Vec3) {
	radius, box := abs(in.Scale[0]), b.Whole()
	if centre[2] > radius+Near/2 {
		box.Left, box.Right = b.tangents(centre[0], centre[2], radius, b.Width)
		box.Top, box.Bottom = b.tangents(centre[1], centre[2], radius, b.Height)
	} else if centre.LenSqr() <= radius*radius {
		return
	}
	q := &in.Rotation
	unit := 511 / sqrt(q.V[0]*q.V[0]+q.V[1]*q.V[1]+q.V[2]*q.V[2]+q.W*q.W+1e-30)
	turn := func(high, low float32) float32 { return float32(int32(high*unit+511.5)<<10 | int32(low*unit+511.5)) }
	w := q.W
	if unit > 1e9 {
		w, unit = 1, 511
	}
	out.quad(box, &ebiten.Vertex{
		SrcX: turn(q.V[0], q.V[2]), SrcY: turn(q.V[1], w),
		ColorR: pair(in.Colour.R, in.Accent.R), ColorG: pair(in.Colour.G, in.Accent.G),
		ColorB: pair(in.Colour.B, in.Accent.B), ColorA: pair(in.Colour.A, uint8(in.Finish)),
		Custom0: in.Position[0] - b.Eye[0], Custom1: in.Position[1] - b.Eye[1], Custom2: in.Position[2] - b.Eye[2], Custom3: -radius,
	})
}

func pair(high, low uint8) float32 { return float32(int32(high)<<10 | int32(low)) }

// tangents returns where a circle begins and ends along an axis of the picture.
func (l *Lens) tangents(across, ahead, radius, size float32) (from, to float32) {
	spare := ahead*ahead - radius*radius
	k := l.Focal / spare
	middle, half := size/2+across*ahead*k, radius*sqrt(across*across+spare)*k
	return max(middle-half, 0), min(middle+half, size)
}

// shadow appends the rectangle in which the shader will find a shadow.
func (b *Batch) shadow(s *drawlist.Shadow) {
	centre, radius, at := s.Centre, s.Radius, b.ToView(s.Centre)
	var box Box
	if at[2] > 4*radius {
		// A small disc is nearly an ellipse, whose extents follow from how the ground's axes project.
		x, y := b.pixel(&at)
		u, v, k := at[0]/at[2], at[1]/at[2], radius*b.Focal/(at[2]-radius)
		ux, uz, vx, vz := b.Right[0]-u*b.Ahead[0], b.Right[2]-u*b.Ahead[2], b.Down[0]-v*b.Ahead[0], b.Down[2]-v*b.Ahead[2]
		w, h := k*sqrt(ux*ux+uz*uz), k*sqrt(vx*vx+vz*vz)
		box = Box{max(x-w, 0), max(y-h, 0), min(x+w, b.Width), min(y+h, b.Height)}
	} else {
		box = b.Bounds(centre, radius, radius)
	}
	if box.Empty() {
		return
	}
	b.Shadows.quad(box, &ebiten.Vertex{
		ColorA:  s.Strength,
		Custom0: centre[0], Custom1: centre[1], Custom2: centre[2], Custom3: radius,
	})
}
