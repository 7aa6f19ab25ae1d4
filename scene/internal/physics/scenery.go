package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	// The index of solids has cells at least minCell metres wide, and at most maxCells a side.
	minCell  = 2
	maxCells = 64
	// maxListed bounds the cells' lists together. Many large solids get larger cells.
	maxListed = 1 << 16
)

// Scenery is all that never moves: the ground at y = 0, solids, and perhaps a
// round wall. Each goroutine needs its own: see Copy.
type Scenery struct {
	// Work counts what queries, and the steps of worlds in it, have cost. Its user may reset it between them.
	Work int

	solids []solid
	wall   float64
	// cells list the solids over each square of the ground, row after row.
	cells     [][]int32
	low, high vec.Vec
	side      int
	perMetre  float64
}

// NewScenery indexes solids. Unless wall is 0, it is the radius of an endlessly high wall about the origin.
func NewScenery(solids []Solid, wall float64) *Scenery {
	s := &Scenery{wall: wall}
	for _, given := range solids {
		d := newSolid(given)
		s.solids = append(s.solids, d)
		s.low, s.high = s.low.Min(d.low).Flat(), s.high.Max(d.high).Flat()
	}
	span := max(s.high.X-s.low.X, s.high.Z-s.low.Z, minCell)
	s.side = int(vec.Clamp(span/minCell, 1, maxCells))
	for s.perMetre = float64(s.side) / span; s.side > 1 && s.listed() > maxListed; s.perMetre = float64(s.side) / span {
		s.side /= 2
	}
	s.cells = make([][]int32, s.side*s.side)
	for i, d := range s.solids {
		left, top := s.cell(d.low)
		right, bottom := s.cell(d.high)
		for row := top; row <= bottom; row++ {
			for at := row*s.side + left; at <= row*s.side+right; at++ {
				s.cells[at] = append(s.cells[at], int32(i))
			}
		}
	}
	return s
}

func (s *Scenery) listed() (entries int) {
	for _, d := range s.solids {
		left, top := s.cell(d.low)
		right, bottom := s.cell(d.high)
		entries += (right - left + 1) * (bottom - top + 1)
	}
	return entries
}

// Copy returns a scenery that shares the solids, and counts its own work.
func (s *Scenery) Copy() *Scenery {
	own := *s
	return &own
}

// Wall returns the radius of the round wall, or 0.
func (s *Scenery) Wall() float64 { return s.wall }

func (s *Scenery) cell(p vec.Vec) (column, row int) {
	at, last := p.Sub(s.low).Scale(s.perMetre), float64(s.side-1)
	return int(vec.Clamp(at.X, 0, last)), int(vec.Clamp(at.Z, 0, last))
}

// around appends the solids whose bounds come within reach of a point.
func (s *Scenery) around(found []int32, p vec.Vec, reach float64) []int32 {
	r := vec.New(reach, reach, reach)
	return s.within(found, p.Sub(r), p.Add(r))
}

// within appends the solids whose bounds overlap a box, once each.
func (s *Scenery) within(found []int32, low, high vec.Vec) []int32 {
	left, top := s.cell(low)
	right, bottom := s.cell(high)
	for row := top; row <= bottom; row++ {
		for column := left; column <= right; column++ {
			listed := s.cells[row*s.side+column]
			s.Work += boundsWork * (len(listed) + 1)
			for _, i := range listed {
				d := &s.solids[i]
				if d.low.X > high.X || d.high.X < low.X || d.low.Z > high.Z || d.high.Z < low.Z || d.low.Y > high.Y || d.high.Y < low.Y {
					continue
				}
				// A solid counts in the first cell that it shares with the box.
				if c, r := s.cell(d.low); max(c, left) == column && max(r, top) == row {
					found = append(found, i)
				}
			}
		}
	}
	s.Work += solidWork * (len(found) + 1)
	return found
}

// Touch is a surface near a point.
type Touch struct {
	// Normal points out of the surface. Distance is negative behind it.
	Normal   vec.Vec
	Distance float64
}

// Touches appends the first few surfaces that are within reach of a point, the ground and wall among them.
func (s *Scenery) Touches(found []Touch, p vec.Vec, reach float64) []Touch {
	if p.Y < reach {
		found = append(found, Touch{vec.Vec{Y: 1}, p.Y})
	}
	if left := s.wall - p.Flat().Len(); s.wall > 0 && left < reach {
		found = append(found, Touch{p.Flat().Unit().Neg(), left})
	}
	var room [32]int32
	for _, i := range s.around(room[:0], p, reach) {
		if distance, normal := s.solids[i].distance(p); distance < reach && len(found) < sphereContacts {
			found = append(found, Touch{normal, distance})
		}
	}
	return found
}

// confine is the last word on where a body ends a step: never in the ground or
// wall, and never beyond a solid that it should have hit.
func (w *World) confine(b *Body, from vec.Vec) {
	s := w.scenery
	if len(s.solids) > 0 {
		path, least := b.Position.Sub(from), vec.Mul(b.form.Spheres[0].Radius, 0.5)
		if length := path.Len(); length > least && s.Work > w.lastWork {
			b.Position = from
		} else if length > least {
			start := from.Add(b.arm(0))
			if distance, hit := s.castSolids(start, path.Scale(1/length), length); hit {
				b.Position = from.AddScaled(path, max(0, distance-least)/length)
			}
		}
	}
	if r := b.form.radius; b.Position.Y >= r && (s.wall == 0 || b.Position.Flat().LenSqr() <= vec.Mul(s.wall-r, s.wall-r) && s.wall > r) {
		return
	}
	for i := range b.form.Spheres {
		centre, radius := b.Position, b.form.Spheres[i].Radius
		if !b.form.round {
			centre = centre.Add(b.arm(i))
		}
		if centre.Y < radius {
			b.Position.Y += radius - centre.Y
		}
		if room, sqr := s.wall-radius, centre.Flat().LenSqr(); room > 0 && sqr > vec.Mul(room, room) {
			b.Position = b.Position.AddScaled(centre.Flat(), room/math.Sqrt(sqr)-1)
		}
	}
}
