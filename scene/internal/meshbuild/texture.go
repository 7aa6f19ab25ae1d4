package meshbuild

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/sheet"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// material returns the one that all meshes of a surface share, or nil for a plain surface.
func (b *builder) material(s worldfile.Surface) *view.Material {
	if s != (worldfile.Surface{}) && b.materials[s] == nil {
		m := &view.Material{Picture: b.fitted(s.File), Wrap: s.Wrap, Opacity: 255, Blend: s.Blend, Cutoff: s.Cutoff, TwoSided: s.TwoSided}
		if s.Pattern != nil {
			m.Picture = s.Pattern.Picture()
		}
		b.materials[s] = m
	}
	return b.materials[s]
}

// fitted reduces a picture that is too large to show, once. If that finds it damaged, its meshes are plain.
func (b *builder) fitted(p *view.Picture) *view.Picture {
	if p == nil || max(p.Width, p.Height) <= view.MaxPictureSide {
		return p
	}
	if _, tried := b.reduced[p]; !tried {
		b.reduced[p] = nil
		if s, err := sheet.Fit(p.File, view.MaxPictureSide, true); err == nil {
			b.reduced[p] = &view.Picture{Width: s.Width, Height: s.Height, File: s.Data}
		}
	}
	return b.reduced[p]
}

// projection lays a shape's texture on a face, from whichever side of the box round the shape that face looks to.
// The picture is upright on the sides, and on the top as seen from +z.
func projection(piece *worldfile.Piece, normal mgl32.Vec3) func(point mgl32.Vec3) mgl32.Vec2 {
	if piece.Surface.Texture == (worldfile.Texture{}) {
		return func(mgl32.Vec3) mgl32.Vec2 { return mgl32.Vec2{} }
	}
	sign := func(x float32) float32 { return mgl32.Clamp(x*1e9, -1, 1) }
	across, down := right.Mul(sign(normal[2])), up.Mul(-1)
	if x, y, z := mgl32.Abs(normal[0]), mgl32.Abs(normal[1]), mgl32.Abs(normal[2]); y > max(x, z) {
		across, down = right, back.Mul(sign(normal[1]))
	} else if x > z {
		across = back.Mul(-sign(normal[0]))
	}
	centre, half := piece.Bounds()
	size := mgl32.Vec2{2 * mgl32.Abs(half.View().Dot(across)), 2 * mgl32.Abs(half.View().Dot(down))}
	if p := piece.Surface.Pattern; p != nil && p.Grained && size[1] > size[0] {
		across, down = down, across
	}
	if piece.Tile[0] > 0 {
		size = mgl32.Vec2{float32(piece.Tile[0]), float32(piece.Tile[1])}
	}
	return func(point mgl32.Vec3) mgl32.Vec2 {
		point = point.Sub(centre.View())
		return mgl32.Vec2{0.5 + point.Dot(across)/max(size[0], 1e-3), 0.5 + point.Dot(down)/max(size[1], 1e-3)}
	}
}
