//go:build !js

package typeface

import (
	"bytes"
	"image"
	"image/color"
	"image/png"
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"golang.org/x/image/draw"
	"golang.org/x/image/vector"
)

const (
	// A glyph is drawn at the nearest of so many places across a pixel.
	phases = 4
	// MaxSprites are remembered.
	MaxSprites = 4096
	// maxReach bounds a glyph's picture, in ems from its origin.
	maxReach = 12
)

// Sprite is the picture of a glyph, round its origin on the baseline. It is never changed.
type Sprite struct {
	image.Image
	// Coloured says that it is an emoji, and not a mask for the text's colour.
	Coloured bool
}

// Placed is a sprite, and where its origin lies from the line's.
type Placed struct {
	*Sprite
	At image.Point
}

type spriteKey struct {
	face  *font.Face
	id    font.GID
	size  float32
	phase int
}

// AppendSprites adds what draws a line.
func (f Face) AppendSprites(placed []Placed, text string) []Placed {
	s := shared
	l := s.layOut(text, f)
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, g := range l.glyphs {
		x := math.Round(float64(g.x*f.Size)*phases) / phases
		key := spriteKey{g.face, g.id, f.Size, int((x - math.Floor(x)) * phases)}
		sprite, known := s.sprites[key]
		if !known {
			if len(s.sprites) >= MaxSprites {
				clear(s.sprites)
			}
			sprite = key.render()
			s.sprites[key] = sprite
		}
		if sprite != nil {
			placed = append(placed, Placed{sprite, image.Pt(int(math.Floor(x)), -int(math.Round(float64(g.y*f.Size))))})
		}
	}
	return placed
}

func (f Face) paint(picture draw.Image, dot image.Point, text string, colour color.NRGBA) {
	ink, fade := image.NewUniform(colour), image.NewUniform(color.Alpha{colour.A})
	for _, p := range f.AppendSprites(nil, text) {
		source, mask, r := image.Image(ink), p.Image, p.Bounds()
		if p.Coloured {
			source, mask = p.Image, fade
		}
		draw.DrawMask(picture, r.Add(dot).Add(p.At), source, r.Min, mask, r.Min, draw.Over)
	}
}

// render returns nil for a glyph with no ink, or one that is too damaged to draw.
func (k spriteKey) render() *Sprite {
	defer func() { _ = recover() }()
	scale := k.size / float32(k.face.Upem())
	toPixels := mgl32.Translate2D(float32(k.phase)/phases, 0).Mul3(mgl32.Scale2D(scale, -scale))
	reach := image.Rectangle{}.Inset(-int(maxReach * k.size))
	if layers, ok := k.face.GlyphDataColor(k.id); ok {
		area := image.Rect(-int(k.size/4), -int(1.25*k.size), int(k.face.HorizontalAdvance(k.id)*scale+k.size/4), int(k.size/2)).Intersect(reach)
		if area.Empty() {
			return nil
		}
		p := layerPainter{face: k.face, area: area}
		return &Sprite{p.stack(p.paint(layers.Paint, toPixels)), true}
	}
	if bitmap, ok := k.face.GlyphDataBitmap(k.id); ok && bitmap.Format == font.PNG {
		large, err := png.Decode(bytes.NewReader(bitmap.Data))
		e, _ := k.face.GlyphExtents(k.id)
		pixels := func(units float32) int { return int(math.Round(float64(units * scale))) }
		area := image.Rect(0, 0, pixels(e.Width), pixels(-e.Height)).Add(image.Pt(pixels(e.XBearing), -pixels(e.YBearing))).Intersect(reach)
		if err != nil || area.Empty() {
			return nil
		}
		small := image.NewRGBA(area)
		draw.CatmullRom.Scale(small, area, large, large.Bounds(), draw.Src, nil)
		return &Sprite{small, true}
	}
	if mask := outline(k.face, k.id, toPixels, reach); !mask.Rect.Empty() {
		return &Sprite{Image: mask}
	}
	return nil
}

// outline fills a glyph's shape, as far as it lies within an area.
func outline(face *font.Face, id font.GID, toPixels mgl32.Mat3, within image.Rectangle) *image.Alpha {
	shape, _ := face.GlyphDataOutline(id)
	place := func(p font.SegmentPoint) mgl32.Vec3 { return toPixels.Mul3x1(mgl32.Vec3{p.X, p.Y, 1}) }
	var area image.Rectangle
	for _, s := range shape.Segments {
		for _, point := range s.ArgsSlice() {
			p := place(point)
			x, y := int(math.Floor(float64(p[0]))), int(math.Floor(float64(p[1])))
			area = area.Union(image.Rect(x, y, x+1, y+1))
		}
	}
	mask := image.NewAlpha(area.Intersect(within))
	if mask.Rect.Empty() {
		return mask
	}
	r, corner := vector.NewRasterizer(mask.Rect.Dx(), mask.Rect.Dy()), mgl32.Vec3{float32(mask.Rect.Min.X), float32(mask.Rect.Min.Y)}
	for _, s := range shape.Segments {
		a, b, c := place(s.Args[0]).Sub(corner), place(s.Args[1]).Sub(corner), place(s.Args[2]).Sub(corner)
		switch s.Op {
		case opentype.SegmentOpMoveTo:
			r.ClosePath()
			r.MoveTo(a[0], a[1])
		case opentype.SegmentOpLineTo:
			r.LineTo(a[0], a[1])
		case opentype.SegmentOpQuadTo:
			r.QuadTo(a[0], a[1], b[0], b[1])
		case opentype.SegmentOpCubeTo:
			r.CubeTo(a[0], a[1], b[0], b[1], c[0], c[1])
		}
	}
	r.ClosePath()
	r.Draw(mask, mask.Rect, image.Opaque, image.Point{})
	return mask
}
