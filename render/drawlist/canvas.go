package drawlist

import (
	"image"
	"image/draw"
	"math/bits"
	"sync"
)

const (
	// Changes are noted for squares of cellSide pixels.
	cellSide = 64
	// From this level on there are so few pixels that one patch for all changes is cheaper than several.
	smallLevel = 3
)

// Canvas is a [view.Moving] that one goroutine paints, while any number of renderers each take what they lack.
// The painter also makes the reductions, so a frame has only to upload.
type Canvas struct {
	mu     sync.Mutex
	levels []*image.RGBA
	// cells has, row by row, the version that last changed each.
	cells   []uint64
	across  int
	version uint64
	scratch []byte
}

// Levels counts a picture and its reductions, down to one pixel.
func Levels(size image.Point) int { return bits.Len(uint(max(size.X, size.Y))) }

func newLevels(size image.Point) (levels []*image.RGBA) {
	for range Levels(size) {
		levels, size = append(levels, image.NewRGBA(image.Rectangle{Max: size})), Halved(size)
	}
	return levels
}

// NewCanvas makes a black one.
func NewCanvas(size image.Point) *Canvas {
	c := &Canvas{levels: newLevels(size), across: (size.X + cellSide - 1) / cellSide, version: 1}
	c.cells = make([]uint64, c.across*((size.Y+cellSide-1)/cellSide))
	for _, level := range c.levels {
		for alpha := 3; alpha < len(level.Pix); alpha += 4 {
			level.Pix[alpha] = 255
		}
	}
	return c
}

// Size is in pixels.
func (c *Canvas) Size() image.Point { return c.levels[0].Rect.Size() }

// Paint copies some parts of an opaque picture to the same places. No renderer sees only a few of them.
func (c *Canvas) Paint(from *image.RGBA, parts ...image.Rectangle) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.version++
	for _, part := range parts {
		if part = part.Intersect(from.Rect).Intersect(c.levels[0].Rect); part.Empty() {
			continue
		}
		draw.Draw(c.levels[0], part, from, part.Min, draw.Src)
		for y := part.Min.Y / cellSide; y*cellSide < part.Max.Y; y++ {
			for x := part.Min.X / cellSide; x*cellSide < part.Max.X; x++ {
				c.cells[y*c.across+x] = c.version
			}
		}
		for level := 1; level < len(c.levels); level++ {
			if r := c.reduced(part, level); !r.Empty() {
				finer := c.levels[level-1].SubImage(image.Rectangle{r.Min.Mul(2), r.Max.Mul(2)})
				Reduce(c.levels[level].SubImage(r).(*image.RGBA), finer.(*image.RGBA))
			}
		}
	}
}

// reduced is what a part of the picture touches in a level.
func (c *Canvas) reduced(part image.Rectangle, level int) image.Rectangle {
	scale := 1 << level
	return image.Rectangle{part.Min.Div(scale), part.Max.Add(image.Pt(scale-1, scale-1)).Div(scale)}.Intersect(c.levels[level].Rect)
}

// Changes implements [view.Moving]. Rather than wait for the painter, it leaves a renderer that has a picture with that one.
func (c *Canvas) Changes(since uint64, patch func(level int, part *image.RGBA)) uint64 {
	if since == 0 {
		c.mu.Lock()
	} else if !c.mu.TryLock() {
		return since
	}
	defer c.mu.Unlock()
	if since == c.version {
		return since
	}
	parts, all := c.changed(since)
	for level := range c.levels {
		if level == smallLevel {
			parts = []image.Rectangle{all}
		}
		for _, part := range parts {
			if r := c.reduced(part, level); !r.Empty() {
				patch(level, c.gapless(c.levels[level], r))
			}
		}
	}
	return c.version
}

// changed covers the cells that are newer than a version with at most one rectangle for each row of them.
func (c *Canvas) changed(since uint64) (parts []image.Rectangle, all image.Rectangle) {
	for y := range len(c.cells) / c.across {
		var row image.Rectangle
		for x, version := range c.cells[y*c.across:][:c.across] {
			if version > since || since == 0 {
				row = row.Union(image.Rect(x*cellSide, y*cellSide, (x+1)*cellSide, (y+1)*cellSide))
			}
		}
		if last := len(parts) - 1; last >= 0 && parts[last].Max == image.Pt(row.Max.X, row.Min.Y) && parts[last].Min.X == row.Min.X {
			parts[last].Max = row.Max
		} else if !row.Empty() {
			parts = append(parts, row)
		}
		all = all.Union(row)
	}
	return parts, all
}

func (c *Canvas) gapless(level *image.RGBA, r image.Rectangle) *image.RGBA {
	part := &image.RGBA{Stride: 4 * r.Dx(), Rect: r}
	size := part.Stride * r.Dy()
	if part.Stride == level.Stride {
		part.Pix = level.Pix[r.Min.Y*level.Stride:][:size]
		return part
	}
	if len(c.scratch) < size {
		c.scratch = make([]byte, size)
	}
	part.Pix = c.scratch[:size]
	draw.Draw(part, r, level, r.Min, draw.Src)
	return part
}
