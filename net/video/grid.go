package video

import (
	"cmp"
	"encoding/binary"
	"image"
	"math/bits"
	"slices"
)

const (
	// columnWidth is in pixels. The column at the edge of a pane that scrolls is sent again each time, so they are narrow.
	columnWidth = 64
	// A run of fewer than thinRows is not worth a place of its own beside new pixels.
	thinRows = 16
	// A scroll is believed if so many cells show it.
	leastVotes = 24
)

// cell is one row of one column: its pixels' hash, and the patch that has them.
type cell struct {
	hash uint64
	// from is 0 until the cell has a patch. top is the row of the picture at which that patch's first row would lie.
	from patchID
	top  int32
}

// patchID counts an encoder's patches from 1. Cells hold no pointers, so they are quick to copy.
type patchID uint32

func (c cell) continues(other cell) bool { return c.from == other.from && c.top == other.top }

// grid is a frame as columns of cells.
type grid struct {
	size    image.Point
	columns [][]cell
}

// read hashes a frame, whose top left is at 0, 0. No cell then has a patch.
func (g *grid) read(frame *image.RGBA) {
	if size := frame.Rect.Max; g.size != size {
		*g = grid{size, make([][]cell, (size.X+columnWidth-1)/columnWidth)}
		for x := range g.columns {
			g.columns[x] = make([]cell, size.Y)
		}
	}
	for y := range g.size.Y {
		row := rowOf(frame, 0, g.size.X, y)
		for x, column := range g.columns {
			column[y] = cell{hash: hashOf(row[4*x*columnWidth : min(len(row), 4*(x+1)*columnWidth)])}
		}
	}
}

func hashOf(pixels []byte) uint64 {
	const odd = 0x9e3779b97f4a7c15
	le := binary.LittleEndian
	a, b := uint64(1), uint64(2)
	for ; len(pixels) >= 16; pixels = pixels[16:] {
		a, b = bits.RotateLeft64((a^le.Uint64(pixels))*odd, 29), bits.RotateLeft64((b^le.Uint64(pixels[8:]))*odd, 29)
	}
	for ; len(pixels) >= 4; pixels = pixels[4:] {
		a = bits.RotateLeft64((a^uint64(le.Uint32(pixels)))*odd, 29)
	}
	return (bits.RotateLeft64(a*odd, 29) ^ b) * odd
}

// reuse gives cells the patches that showed the same pixels in the last frame, in place or scrolled. It says whether any cell has changed.
func (g *grid) reuse(last *grid) bool {
	var changed []int
	for x, column := range g.columns {
		if matching(column, last.columns[x], 0, 0) == len(column) {
			copy(column, last.columns[x])
		} else {
			changed = append(changed, x)
		}
	}
	if len(changed) > 0 {
		shifts := g.scrolls(last, changed)
		for _, x := range changed {
			follow(g.columns[x], last.columns[x], shifts)
			absorbThin(g.columns[x])
		}
	}
	return len(changed) > 0
}

// scrolls returns 0, and the two likeliest numbers of rows by which parts of the frame have moved up.
func (g *grid) scrolls(last *grid, changed []int) []int {
	const slotBits = 12
	votes := make([]int, 2*g.size.Y)
	for _, x := range changed {
		column, old := g.columns[x], last.columns[x]
		var rows [1 << slotBits]uint16
		for y, c := range old {
			rows[c.hash>>(64-slotBits)] = uint16(y)
		}
		for y := 1; y < len(column); y++ {
			// A row that is like the one above it could have come from anywhere.
			hash := column[y].hash
			if was := int(rows[hash>>(64-slotBits)]); old[was].hash == hash && hash != old[y].hash && hash != column[y-1].hash {
				votes[was-y+g.size.Y]++
			}
		}
	}
	shifts := []int{0}
	for range 2 {
		if most := slices.Max(votes); most >= leastVotes {
			at := slices.Index(votes, most)
			shifts, votes[at] = append(shifts, at-g.size.Y), 0
		}
	}
	return shifts
}

// matching counts the cells from y on that were shift rows lower in the last frame.
func matching(column, old []cell, y, shift int) (n int) {
	for y+shift >= 0 && max(y, y+shift)+n < len(column) && column[y+n].hash == old[y+shift+n].hash {
		n++
	}
	return n
}

// follow takes, from the top down, the longest run that any of the shifts explains.
func follow(column, old []cell, shifts []int) {
	for y := 0; y < len(column); {
		longest, shift := 0, 0
		for _, s := range shifts {
			if n := matching(column, old, y, s); n > longest {
				longest, shift = n, s
			}
		}
		// Beside a scroll, a short gap between lines is part of what has come into view, and costs nothing to send with it.
		run := column[y : y+longest]
		gap := len(shifts) > 1 && longest < 4*thinRows && !slices.ContainsFunc(run, func(c cell) bool { return c.hash != run[0].hash })
		for i := 0; i < longest && !gap; i++ {
			run[i] = old[y+shift+i]
			run[i].top -= int32(shift)
		}
		y += max(longest, 1)
	}
}

// runs yields the top and bottom of each run of cells that continue each other.
func runs(column []cell) func(yield func(top, bottom int) bool) {
	return func(yield func(top, bottom int) bool) {
		for top, y := 0, 1; y <= len(column); y++ {
			if y == len(column) || !column[y].continues(column[top]) {
				if !yield(top, y) {
					return
				}
				top = y
			}
		}
	}
}

// absorbThin has thin runs sent again with the new pixels beside them. A slow scroll would otherwise leave a patch for every row.
func absorbThin(column []cell) {
	afterNew := false
	for top, bottom := range runs(column) {
		isNew, beforeNew := column[top].from == 0, bottom < len(column) && column[bottom].from == 0
		if bottom-top < thinRows && (afterNew || beforeNew) {
			for y := top; y < bottom; y++ {
				column[y].from, column[y].top = 0, 0
			}
		}
		afterNew = isNew
	}
}

// assign has a patch show a rectangle, whose sides are those of columns.
func (g *grid) assign(r image.Rectangle, patch patchID) {
	for x := r.Min.X; x < r.Max.X; x += columnWidth {
		for y, column := r.Min.Y, g.columns[x/columnWidth]; y < r.Max.Y; y++ {
			column[y].from, column[y].top = patch, int32(r.Min.Y)
		}
	}
}

// block is a rectangle of cells that continue each other.
type block struct {
	image.Rectangle
	cell
}

// blocks joins runs that lie side by side. They ascend by their top, and then their left.
func (g *grid) blocks() (all []block) {
	// endsAt has, by their top, 1 more than the index of the last block that began there.
	endsAt := make([]int, g.size.Y)
	for x, column := range g.columns {
		left, right := x*columnWidth, min((x+1)*columnWidth, g.size.X)
		for top, bottom := range runs(column) {
			if i := endsAt[top] - 1; i >= 0 && all[i].Max == image.Pt(left, bottom) && all[i].continues(column[top]) {
				all[i].Max.X = right
			} else {
				all = append(all, block{image.Rect(left, top, right, bottom), column[top]})
				endsAt[top] = len(all)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b block) int { return cmp.Compare(a.Min.Y, b.Min.Y) })
	return all
}
