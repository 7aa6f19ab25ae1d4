package gallery

import (
	"bytes"
	"context"
	"image"
	"image/color"
	"maps"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A surface's longest side has inkPixels, in tiles of tileSide.
	inkPixels, tileSide = 2048, 512
	// batchIDs is how many strokes' IDs share a batch in the air.
	batchIDs = 64
)

// painting is finished strokes, in pieces that are remade only when their own strokes change. Nobody may modify one.
type painting struct {
	strokes []view.Stroke
	pieces  map[image.Point]piece
	// model is nil if there is nothing to see.
	model *view.Model
	bytes int64
}

// piece is a tile or a batch of tubes. A tile that no ink has touched has neither pixels nor a model.
type piece struct {
	strokes []view.Stroke
	pixels  *image.NRGBA
	model   *view.Model
}

// with returns the painting of other strokes.
func (old *painting) with(ctx context.Context, strokes []view.Stroke, p paper) *painting {
	next, b := &painting{strokes: strokes, pieces: map[image.Point]piece{}}, newBrush(p.half, inkPixels)
	shares := map[image.Point][]view.Stroke{}
	for i, s := range strokes {
		if i%64 == 0 {
			pause(ctx)
		}
		places := image.Rect(0, 0, 1, 1).Add(image.Pt(int(s.ID/batchIDs), 0))
		if !p.air {
			reach := b.reach(s)
			places = image.Rectangle{reach.Min.Div(tileSide), reach.Max.Add(image.Pt(tileSide-1, tileSide-1)).Div(tileSide)}
		}
		for y := places.Min.Y; y < places.Max.Y; y++ {
			for x := places.Min.X; x < places.Max.X; x++ {
				shares[image.Pt(x, y)] = append(shares[image.Pt(x, y)], s)
			}
		}
	}
	var models []*view.Model
	for _, at := range slices.SortedFunc(maps.Keys(shares), func(a, b image.Point) int { return (a.Y-b.Y)*inkPixels + a.X - b.X }) {
		made, share := old.pieces[at], shares[at]
		switch {
		case slices.EqualFunc(made.strokes, share, same):
		case p.air:
			made = piece{strokes: share, model: batchModel(ctx, share)}
		default:
			made = made.repainted(ctx, b, at, share, p.white)
		}
		if next.pieces[at] = made; made.model != nil {
			models = append(models, made.model)
		}
		if made.pixels != nil {
			next.bytes += int64(len(made.pixels.Pix) / 4 * pixelBytes)
		}
	}
	if len(models) > 0 {
		next.model = group(models)
	}
	return next
}

// repainted returns a tile with other strokes. Those that come after all that it has are painted over a copy.
func (old piece) repainted(ctx context.Context, b *brush, at image.Point, strokes []view.Stroke, white bool) piece {
	pause(ctx)
	bounds := image.Rect(0, 0, tileSide, tileSide).Add(at.Mul(tileSide)).Intersect(b.bounds)
	pixels, todo, inked := image.NewNRGBA(bounds), strokes, false
	if n := len(old.strokes); old.pixels != nil && n < len(strokes) && slices.EqualFunc(old.strokes, strokes[:n], same) {
		copy(pixels.Pix, old.pixels.Pix)
		todo, inked = strokes[n:], true
	} else if white {
		fill(pixels, boardColour)
	}
	if inked = b.paint(ctx, pixels, todo) || inked; !inked {
		return piece{strokes: strokes}
	}
	if old.pixels != nil && bytes.Equal(pixels.Pix, old.pixels.Pix) {
		return piece{strokes, old.pixels, old.model}
	}
	pixels.Rect = bounds.Sub(bounds.Min)
	picture := &view.Picture{Width: bounds.Dx(), Height: bounds.Dy(), Pixels: pixels}
	return piece{strokes, pixels, rectangle(picture, !white, b.point(bounds.Min.X, bounds.Max.Y), b.point(bounds.Max.X, bounds.Min.Y))}
}

func fill(pixels *image.NRGBA, c color.NRGBA) {
	for n := copy(pixels.Pix, []byte{c.R, c.G, c.B, c.A}); n < len(pixels.Pix); n *= 2 {
		copy(pixels.Pix[n:], pixels.Pix[:n])
	}
}

// group returns a model that only holds others.
func group(models []*view.Model) *view.Model {
	var middle mgl32.Vec3
	for _, m := range models {
		middle = middle.Add(m.Centre)
	}
	all := &view.Model{Finer: models, Centre: middle.Mul(1 / float32(len(models)))}
	for _, m := range models {
		all.Radius = max(all.Radius, m.Centre.Sub(all.Centre).Len()+m.Radius)
	}
	return all
}
