package video

import (
	"encoding/binary"
	"image"
	"slices"
)

const (
	// bandRows is the height of the tiles that are judged to be text or photograph. It is that of a JPEG's blocks.
	bandRows = 16
	// maxRegion bounds a patch, in pixels, so that none takes long to decode.
	maxRegion = 256 << 10
	// textGap is how far apart, in pixels, new parts of a line of text may lie and still share a patch.
	textGap = 3 * columnWidth
	// softStep is the most by which neighbours differ in a photograph's smooth parts. Text has steps of 0, or large ones.
	softStep = 6
)

// region is a rectangle that is to become a patch.
type region struct {
	image.Rectangle
	photo bool
	// needed is how many of its pixels are in bands' new parts.
	needed int
}

// regions covers the cells that have no patch. Photographs come first, so that text wins where two overlap.
func (g *grid) regions(frame *image.RGBA) []region {
	var photos, texts []region
	for top := 0; top < g.size.Y; top += bandRows {
		spans := g.spans(frame, top)
		for _, span := range spans {
			if span.photo {
				photos = join(photos, span, nil)
			}
		}
		for _, span := range spans {
			if !span.photo {
				texts = join(texts, span, photos)
			}
		}
	}
	return append(photos, texts...)
}

// join adds a span to one of the regions above it, or else as its own. No region grows over those that it is to avoid.
func join(regions []region, span region, avoid []region) []region {
	span.needed = area(span.Size())
	for i, above := range regions {
		both := above.Union(span.Rectangle)
		if span.extends(above) && !slices.ContainsFunc(avoid, func(r region) bool { return r.Overlaps(both) }) {
			regions[i].Rectangle, regions[i].needed = both, above.needed+span.needed
			return regions
		}
	}
	return append(regions, span)
}

// extends says whether the two are better as one. A larger patch compresses better, but sends again what lies between.
func (r region) extends(above region) bool {
	if r.Min.Y-above.Max.Y > bandRows || r.Min.X >= above.Max.X || above.Min.X >= r.Max.X {
		return false
	}
	both, needed := area(r.Union(above.Rectangle).Size()), r.needed+above.needed
	if r.photo {
		return both <= maxRegion && both <= needed+needed/8
	}
	return both <= maxRegion && both <= 2*needed
}

// spans returns one band's new parts, from left to right.
func (g *grid) spans(frame *image.RGBA, top int) (spans []region) {
	for x, column := range g.columns {
		var tile image.Rectangle
		for y := top; y < min(top+bandRows, g.size.Y); y++ {
			if column[y].from == 0 {
				tile = tile.Union(image.Rect(x*columnWidth, y, min((x+1)*columnWidth, g.size.X), y+1))
			}
		}
		if tile.Empty() {
			continue
		}
		photo, gap := isPhoto(frame, image.Rect(tile.Min.X, top, tile.Max.X, min(top+bandRows, g.size.Y))), textGap
		if photo {
			gap = 0
		}
		if last := len(spans) - 1; last >= 0 && spans[last].photo == photo && tile.Min.X-spans[last].Max.X <= gap {
			spans[last].Rectangle = spans[last].Union(tile)
		} else {
			spans = append(spans, region{Rectangle: tile, photo: photo})
		}
	}
	return spans
}

// isPhoto looks at every third row of a tile.
func isPhoto(frame *image.RGBA, tile image.Rectangle) bool {
	var steps, soft, all int
	for y := tile.Min.Y; y < tile.Max.Y; y += 3 {
		for row := rowOf(frame, tile.Min.X, tile.Max.X, y); len(row) >= 8; row = row[4:] {
			pair := binary.LittleEndian.Uint64(row)
			if all++; uint32(pair)<<8 == uint32(pair>>32)<<8 {
				continue
			}
			if steps++; apart(row[1], row[5]) <= softStep {
				soft++
			}
		}
	}
	return 10*steps > 9*all || 5*soft > all && 2*soft > steps
}
