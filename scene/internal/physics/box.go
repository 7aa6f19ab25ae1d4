package physics

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	// An axis replaces an earlier one only if its gap is larger by axisBias metres,
	// so that two boxes at rest keep the same contacts from step to step.
	axisBias = 0.001
	// Two edges count as two faces if their normals agree to this cosine. A single point would let them rock.
	nearlyFlat = 0.99
)

// box is a body's box along the world's axes: all points within round of a smaller box, its core.
type box struct {
	centre vec.Vec
	axes   [3]vec.Vec
	core   [3]float64
	round  float64
}

func (b *Body) box() box {
	f, turn := b.form, b.Rotation
	return box{
		centre: b.Position.Add(b.balance()), core: [3]float64{f.Core.X, f.Core.Y, f.Core.Z}, round: f.Round,
		axes: [3]vec.Vec{turn.Rotate(vec.Vec{X: 1}), turn.Rotate(vec.Vec{Y: 1}), turn.Rotate(vec.Vec{Z: 1})},
	}
}

// reach returns how far the box extends from its centre in a direction.
func (x *box) reach(direction vec.Vec) float64 {
	sum := x.round
	for i, axis := range x.axes {
		sum += vec.Mul(x.core[i], math.Abs(axis.Dot(direction)))
	}
	return sum
}

// edge returns the middle of the core's edge along one axis that lies furthest in a direction.
func (x *box) edge(along int, direction vec.Vec) vec.Vec {
	middle := x.centre
	for i, axis := range x.axes {
		if i != along {
			middle = middle.AddScaled(axis, math.Copysign(x.core[i], axis.Dot(direction)))
		}
	}
	return middle
}

// separation is the gap between two boxes along a normal, which points at the first.
// It comes from axis i of the first, from axis j of the second, or from both. The unused one is -1.
type separation struct {
	normal vec.Vec
	gap    float64
	i, j   int
}

// meetBoxes finds the contacts of two boxes, by the separating axis test. It reports
// false if only their rounded rims overlap, which their spheres describe better.
func (w *World) meetBoxes(a, b *Body) bool {
	p, q := a.box(), b.box()
	apart, travel := p.centre.Sub(q.centre), a.Velocity.Sub(b.Velocity).Scale(w.dt)
	swing := margin + vec.Mul(vec.Mul(a.Spin.Len(), a.form.radius)+vec.Mul(b.Spin.Len(), b.form.radius), w.dt)
	near := func(normal vec.Vec) float64 { return swing + max(0, -travel.Dot(normal)) }
	face, edge := separation{gap: math.Inf(-1)}, separation{gap: math.Inf(-1)}
	parted := func(best *separation, normal vec.Vec, i, j int) bool {
		if normal.Dot(apart) < 0 {
			normal = normal.Neg()
		}
		gap := apart.Dot(normal) - p.reach(normal) - q.reach(normal)
		if gap > best.gap+axisBias {
			*best = separation{normal, gap, i, j}
		}
		return gap > near(normal)
	}
	for i := range 3 {
		if parted(&face, p.axes[i], i, -1) || parted(&face, q.axes[i], -1, i) {
			return true
		}
	}
	for i := range 3 {
		for j := range 3 {
			if across := p.axes[i].Cross(q.axes[j]); across.LenSqr() > 1e-4 && parted(&edge, across.Unit(), i, j) {
				return true
			}
		}
	}
	add := func(number int, normal, onA vec.Vec, gap float64) {
		w.touch(a, b, key(b.ID)<<16|key(number), normal, gap, onA.Sub(p.centre), onA.AddScaled(normal, -gap).Sub(q.centre))
	}
	if edge.gap > face.gap+axisBias && edge.normal.Dot(face.normal) < nearlyFlat {
		add(len(quadrants), edge.normal, crossing(&p, &q, edge).AddScaled(edge.normal, -p.round), edge.gap)
		return true
	}
	flat, other, axis, out := &q, &p, face.j, face.normal
	if face.i >= 0 {
		flat, other, axis, out = &p, &q, face.i, face.normal.Neg()
	}
	points := flat.clip(other, axis, out, near(face.normal))
	for number, point := range points.outermost(flat.axes[(axis+1)%3], flat.axes[(axis+2)%3]) {
		if point >= 0 {
			gap := flat.height(points.at[point], axis, out) - other.round
			onA := points.at[point].AddScaled(out, -other.round)
			if flat == &p {
				onA = onA.AddScaled(out, -gap)
			}
			add(number, face.normal, onA, gap)
		}
	}
	return points.count > 0 || face.gap > -slop
}

// crossing returns the point of p's edge that is nearest to q's.
func crossing(p, q *box, s separation) vec.Vec {
	from, u, v := p.edge(s.i, s.normal.Neg()), p.axes[s.i], q.axes[s.j]
	to, cos := q.edge(s.j, s.normal).Sub(from), u.Dot(v)
	along := (to.Dot(u) - vec.Mul(cos, to.Dot(v))) / (1 - vec.Mul(cos, cos))
	return from.AddScaled(u, vec.Clamp(along, -p.core[s.i], p.core[s.i]))
}

// height returns how far a point is outside the face of an axis whose normal is out.
func (x *box) height(point vec.Vec, axis int, out vec.Vec) float64 {
	return point.Sub(x.centre).Dot(out) - x.core[axis] - x.round
}

// clip returns the part of the other core's nearest face that lies over one face of x, and within near of it.
func (x *box) clip(other *box, axis int, out vec.Vec, near float64) patch {
	facing := 0
	for i, direction := range other.axes {
		if math.Abs(direction.Dot(out)) > math.Abs(other.axes[facing].Dot(out)) {
			facing = i
		}
	}
	middle := other.centre.AddScaled(other.axes[facing], -math.Copysign(other.core[facing], other.axes[facing].Dot(out)))
	u, v := other.axes[(facing+1)%3].Scale(other.core[(facing+1)%3]), other.axes[(facing+2)%3].Scale(other.core[(facing+2)%3])
	p := patch{count: 4}
	p.at[0], p.at[1], p.at[2], p.at[3] = middle.Add(u).Add(v), middle.Sub(u).Add(v), middle.Sub(u).Sub(v), middle.Add(u).Sub(v)
	for i, side := range x.axes {
		if i != axis {
			p.cut(side, x.centre.Dot(side)+x.core[i]+x.round)
			p.cut(side.Neg(), x.core[i]+x.round-x.centre.Dot(side))
		}
	}
	kept := 0
	for _, point := range p.at[:p.count] {
		if x.height(point, axis, out)-other.round < near {
			p.at[kept] = point
			kept++
		}
	}
	p.count = kept
	return p
}

// patch is a convex polygon: a rectangle that has been cut up to four times.
type patch struct {
	at    [8]vec.Vec
	count int
}

// cut removes what lies beyond an offset along a normal.
func (p *patch) cut(normal vec.Vec, offset float64) {
	old := *p
	p.count = 0
	add := func(point vec.Vec) {
		if p.count < len(p.at) {
			p.at[p.count] = point
			p.count++
		}
	}
	for i, from := range old.at[:old.count] {
		to := old.at[(i+1)%old.count]
		here, there := from.Dot(normal)-offset, to.Dot(normal)-offset
		if here <= 0 {
			add(from)
		}
		if here <= 0 != (there <= 0) {
			add(from.Lerp(to, here/(here-there)))
		}
	}
}

// quadrants are four directions at right angles. They avoid the diagonals, where the corners of boxes would tie.
var quadrants = [...][2]float64{{1, 0.7}, {-1, -0.7}, {-0.7, 1}, {0.7, -1}}

// outermost returns which point lies furthest into each quadrant, or -1 for none or a repeat. A contact
// is named by its quadrant, so it keeps its name, and its load, while the boxes shift a little.
func (p *patch) outermost(u, v vec.Vec) (chosen [len(quadrants)]int) {
	var taken [len(p.at)]bool
	for n, q := range quadrants {
		direction, best := u.Scale(q[0]).AddScaled(v, q[1]), 0
		for i, point := range p.at[:p.count] {
			if point.Dot(direction) > p.at[best].Dot(direction) {
				best = i
			}
		}
		if chosen[n] = best; p.count == 0 || taken[best] {
			chosen[n] = -1
		}
		taken[best] = true
	}
	return chosen
}
