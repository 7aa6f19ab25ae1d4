//go:build !js

package typeface

import (
	"cmp"
	"image"
	"image/color"
	"image/draw"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype/tables"
)

// maxPaints ends a glyph whose layers refer to each other in a circle.
const maxPaints = 2048

// layerPainter draws an emoji that is made of coloured shapes, from a COLR table: Windows has such a font, and so have some Linuxes.
// It leaves out variable paints, skews, sweeps and blends, which at most shade a picture.
type layerPainter struct {
	face   *font.Face
	area   image.Rectangle
	paints int
}

func (p *layerPainter) paint(table tables.PaintTable, m mgl32.Mat3) image.Image {
	if p.paints++; p.paints > maxPaints {
		return image.Transparent
	}
	about := func(inner tables.PaintTable, change mgl32.Mat3, x, y int16) image.Image {
		return p.paint(inner, m.Mul3(mgl32.Translate2D(float32(x), float32(y))).Mul3(change).Mul3(mgl32.Translate2D(-float32(x), -float32(y))))
	}
	scale := func(x, y tables.Fixed214) mgl32.Mat3 { return mgl32.Scale2D(fraction(x), fraction(y)) }
	var layers []image.Image
	switch t := table.(type) {
	case tables.PaintColrLayersResolved:
		for _, layer := range t {
			layers = append(layers, p.paint(tables.PaintGlyph{GlyphID: layer.GlyphID, Paint: tables.PaintSolid{PaletteIndex: layer.PaletteIndex, Alpha: 1 << 14}}, m))
		}
	case tables.PaintColrLayers:
		inner, _ := p.face.COLR.LayerList.Resolve(t)
		for _, layer := range inner {
			layers = append(layers, p.paint(layer, m))
		}
	case tables.PaintComposite:
		switch back := p.paint(t.BackdropPaint, m); t.CompositeMode {
		case tables.CompositeSrcIn:
			return p.masked(p.paint(t.SourcePaint, m), back)
		case tables.CompositeSrcOver:
			return p.stack(back, p.paint(t.SourcePaint, m))
		default:
			return back
		}
	case tables.PaintColrGlyph:
		inner, _ := p.face.COLR.Search(t.GlyphID)
		return p.paint(inner, m)
	case tables.PaintGlyph:
		return p.masked(p.paint(t.Paint, m), outline(p.face, font.GID(t.GlyphID), m, p.area))
	case tables.PaintSolid:
		return image.NewUniform(p.colour(t.PaletteIndex, t.Alpha))
	case tables.PaintLinearGradient:
		start, across := point(t.X0, t.Y0), point(t.Y2-t.Y0, t.X0-t.X2)
		return p.gradient(t.ColorLine, m, func(at mgl32.Vec2) float32 {
			return at.Sub(start).Dot(across) / point(t.X1, t.Y1).Sub(start).Dot(across)
		})
	case tables.PaintRadialGradient:
		// The two circles are taken to have one centre.
		return p.gradient(t.ColorLine, m, func(at mgl32.Vec2) float32 {
			return (at.Sub(point(t.X1, t.Y1)).Len() - float32(t.Radius0)) / (float32(t.Radius1) - float32(t.Radius0))
		})
	case tables.PaintTransform:
		a := t.Transform
		return about(t.Paint, mgl32.Mat3{a.Xx, a.Yx, 0, a.Xy, a.Yy, 0, a.Dx, a.Dy, 1}, 0, 0)
	case tables.PaintTranslate:
		return about(t.Paint, mgl32.Translate2D(float32(t.Dx), float32(t.Dy)), 0, 0)
	case tables.PaintScale:
		return about(t.Paint, scale(t.ScaleX, t.ScaleY), 0, 0)
	case tables.PaintScaleAroundCenter:
		return about(t.Paint, scale(t.ScaleX, t.ScaleY), t.CenterX, t.CenterY)
	case tables.PaintScaleUniform:
		return about(t.Paint, scale(t.Scale, t.Scale), 0, 0)
	case tables.PaintScaleUniformAroundCenter:
		return about(t.Paint, scale(t.Scale, t.Scale), t.CenterX, t.CenterY)
	case tables.PaintRotate:
		return about(t.Paint, mgl32.HomogRotate2D(math.Pi*fraction(t.Angle)), 0, 0)
	case tables.PaintRotateAroundCenter:
		return about(t.Paint, mgl32.HomogRotate2D(math.Pi*fraction(t.Angle)), t.CenterX, t.CenterY)
	}
	return p.stack(layers...)
}

func fraction(x tables.Fixed214) float32 { return float32(x) / (1 << 14) }
func point(x, y int16) mgl32.Vec2        { return mgl32.Vec2{float32(x), float32(y)} }

func (p *layerPainter) stack(layers ...image.Image) *image.RGBA {
	picture := image.NewRGBA(p.area)
	for _, layer := range layers {
		draw.Draw(picture, p.area, layer, p.area.Min, draw.Over)
	}
	return picture
}

func (p *layerPainter) masked(source, mask image.Image) image.Image {
	picture := image.NewRGBA(p.area.Intersect(mask.Bounds()))
	draw.DrawMask(picture, picture.Rect, source, picture.Rect.Min, mask, picture.Rect.Min, draw.Over)
	return picture
}

// colour is grey where the font asks for the text's own.
func (p *layerPainter) colour(index uint16, alpha tables.Fixed214) color.NRGBA {
	c := tables.ColorRecord{Red: 128, Green: 128, Blue: 128, Alpha: 255}
	if palettes := p.face.CPAL; len(palettes) > 0 && int(index) < len(palettes[0]) {
		c = palettes[0][index]
	}
	return color.NRGBA{c.Red, c.Green, c.Blue, uint8(float32(c.Alpha) * mgl32.Clamp(fraction(alpha), 0, 1))}
}

// gradient colours each pixel by how far along the line of colours its place in the font's units is.
func (p *layerPainter) gradient(line tables.ColorLine, toPixels mgl32.Mat3, along func(mgl32.Vec2) float32) image.Image {
	stops := slices.SortedStableFunc(slices.Values(line.ColorStops), func(a, b tables.ColorStop) int { return cmp.Compare(a.StopOffset, b.StopOffset) })
	picture, toUnits := image.NewNRGBA(p.area), toPixels.Inv()
	for y := p.area.Min.Y; y < p.area.Max.Y && len(stops) > 0; y++ {
		for x := p.area.Min.X; x < p.area.Max.X; x++ {
			t, i := along(toUnits.Mul3x1(mgl32.Vec3{float32(x) + 0.5, float32(y) + 0.5, 1}).Vec2()), 0
			for i < len(stops)-1 && fraction(stops[i].StopOffset) < t {
				i++
			}
			from, to := stops[max(i-1, 0)], stops[i]
			share := mgl32.Clamp((t-fraction(from.StopOffset))/max(fraction(to.StopOffset)-fraction(from.StopOffset), 1e-6), 0, 1)
			mix := func(a, b uint8) uint8 { return uint8(float32(a) + (float32(b)-float32(a))*share) }
			a, b := p.colour(from.PaletteIndex, from.Alpha), p.colour(to.PaletteIndex, to.Alpha)
			picture.SetNRGBA(x, y, color.NRGBA{mix(a.R, b.R), mix(a.G, b.G), mix(a.B, b.B), mix(a.A, b.A)})
		}
	}
	return picture
}
