package meshbuild

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// roomLight is that of an open place far from any lamp, which leaves lamps room to brighten it.
	roomLight = 0.86
	// Light is measured probeLift metres off a surface, so that what lies flat on it does not blot it.
	probeLift = 0.04
	// An occluder shades what is within reachPerWidth of its half width, up to longestReach metres. One narrower than leastWidth shades nothing.
	reachPerWidth, longestReach, leastWidth = 4.5, 1.6, 0.05
	// lightWork bounds the occluders and lamps that are looked at for one stage. Past it, the light is even.
	lightWork = 12_000_000
)

// lighting is the light inside a room: an even glow and that of lamps, less the share of it that nearby things hide.
// That share is exact for a box, and so has no noise, which lets a surface be divided only where its light changes.
type lighting struct {
	lamps     []worldfile.Lamp
	occluders []occluder
	// cells lists the occluders that reach each cubic metre that has been asked about.
	cells map[[3]int32][]*occluder
	work  int
}

// occluder is a part, taken as a box.
type occluder struct {
	centre, half vec.Vec
	axes         [3]vec.Vec
	// width is its middle half extent.
	width, reach float64
	// absorbs is how much of each of red, green and blue it does not bounce back.
	absorbs vec.Vec
	// owner is the part's index.
	owner int
}

// fullness is how far each shape is shrunk to hide as much as a box would. The others are mostly empty space.
var fullness = map[worldfile.Shape]float64{
	worldfile.Box: 1, worldfile.Panel: 1, worldfile.Prism: 0.92, worldfile.Cylinder: 0.88, worldfile.Lathe: 0.8, worldfile.Ball: 0.72, worldfile.Cone: 0.6,
}

func newLighting(lamps []worldfile.Lamp, parts []worldfile.Part) *lighting {
	l := &lighting{lamps: lamps, cells: map[[3]int32][]*occluder{}}
	for i := range parts {
		part := &parts[i]
		centre, half := part.Bounds()
		if half = half.Scale(part.Scale); part.Shape == worldfile.Panel {
			// Where two walls meet, the edge of each must lie within the other.
			centre.Z, half.Z = -0.03/part.Scale, 0.031
		}
		full := fullness[part.Shape]
		half.X, half.Z = half.X*full, half.Z*full
		sides := []float64{half.X, half.Y, half.Z}
		slices.Sort(sides)
		if sides[1] < leastWidth || !part.Shadow || part.Finish == view.Glowing || part.Material().Alpha < 255 {
			continue
		}
		turn, c := part.Rotation, part.Colour
		l.occluders = append(l.occluders, occluder{
			centre: part.Apply(centre), half: half, width: sides[1], reach: min(reachPerWidth*sides[1], longestReach), owner: i,
			axes:    [3]vec.Vec{turn.Rotate(vec.Vec{X: 1}), turn.Rotate(vec.Vec{Y: 1}), turn.Rotate(vec.Vec{Z: 1})},
			absorbs: vec.New(1, 1, 1).AddScaled(linear(c.R, c.G, c.B), -0.55),
		})
	}
	return l
}

func linear(r, g, b uint8) vec.Vec {
	c := vec.New(float64(r), float64(g), float64(b)).Scale(1.0 / 255)
	return product(c, c)
}

func product(a, b vec.Vec) vec.Vec { return vec.Vec{X: a.X * b.X, Y: a.Y * b.Y, Z: a.Z * b.Z} }

// at is what multiplies the sRGB colour of a point of one of the parts.
func (l *lighting) at(part int, point, normal vec.Vec) vec.Vec {
	light := vec.New(roomLight, roomLight, roomLight)
	if l.work < lightWork {
		point = point.AddScaled(normal, probeLift)
		for i := range l.lamps {
			if share := shine(&l.lamps[i], point, normal); share > 0 {
				c := l.lamps[i].Colour
				light = light.AddScaled(linear(c.R, c.G, c.B), share)
			}
		}
		near := l.near(point)
		for _, o := range near {
			if o.owner != part {
				light = product(light, vec.New(1, 1, 1).AddScaled(o.absorbs, -o.hides(point, normal)))
			}
		}
		l.work += len(l.lamps) + 4*len(near)
	}
	return vec.New(math.Sqrt(light.X), math.Sqrt(light.Y), math.Sqrt(light.Z))
}

func shine(lamp *worldfile.Lamp, point, normal vec.Vec) float64 {
	way := lamp.Position.Sub(point)
	far := way.LenSqr() / (lamp.Reach * lamp.Reach)
	if far >= 1 {
		return 0
	}
	way = way.Scale(1 / (way.Len() + 0.01))
	// A lamp is taken to be large, so its light wraps a little way round things.
	share := lamp.Strength * (1 - far) * (1 - far) / (1 + 3*far) * max(0.3+0.7*way.Dot(normal), 0)
	if lamp.Aim != (vec.Vec{}) {
		ahead := max(-way.Dot(lamp.Aim), 0)
		share *= ahead * ahead
	}
	return share
}

func (l *lighting) near(point vec.Vec) []*occluder {
	const halfDiagonal = 0.87
	cell := [3]int32{int32(math.Floor(point.X)), int32(math.Floor(point.Y)), int32(math.Floor(point.Z))}
	near, known := l.cells[cell]
	if !known {
		middle := vec.New(float64(cell[0])+0.5, float64(cell[1])+0.5, float64(cell[2])+0.5)
		for i := range l.occluders {
			if o := &l.occluders[i]; o.gap(o.local(middle.Sub(o.centre))).Len() < o.reach+halfDiagonal {
				near = append(near, o)
			}
		}
		l.cells[cell], l.work = near, l.work+len(l.occluders)
	}
	return near
}

func (o *occluder) local(v vec.Vec) vec.Vec {
	return vec.Vec{X: v.Dot(o.axes[0]), Y: v.Dot(o.axes[1]), Z: v.Dot(o.axes[2])}
}

func magnitudes(v vec.Vec) vec.Vec {
	return vec.Vec{X: math.Abs(v.X), Y: math.Abs(v.Y), Z: math.Abs(v.Z)}
}

// gap is how far outside the box a local point is, on each axis.
func (o *occluder) gap(p vec.Vec) vec.Vec {
	g := magnitudes(p).Sub(o.half)
	g = g.Add(magnitudes(g))
	return vec.Vec{X: g.X / 2, Y: g.Y / 2, Z: g.Z / 2}
}

// hides is the share of the light at a point that the box takes. It fades with distance, since far walls give as much light as they hide.
func (o *occluder) hides(point, normal vec.Vec) float64 {
	p := o.local(point.Sub(o.centre))
	gap := o.gap(p)
	far := gap.LenSqr() / (o.reach * o.reach)
	if far >= 1 {
		return 0
	}
	n := o.local(normal)
	// Mirror it all so that the point sees the box's +x, +y and +z faces.
	n = vec.Vec{X: n.X * math.Copysign(1, p.X), Y: n.Y * math.Copysign(1, p.Y), Z: n.Z * math.Copysign(1, p.Z)}
	p = magnitudes(p)
	if magnitudes(n).Dot(o.half) <= p.Dot(n) {
		return 0 // It is below the point's horizon.
	}
	share, high, low := 0.0, o.half.Sub(p), o.half.Neg().Sub(p)
	if gap.X > 0 {
		share += formFactor(n, high, vec.Vec{X: high.X, Y: low.Y, Z: high.Z}, vec.Vec{X: high.X, Y: low.Y, Z: low.Z}, vec.Vec{X: high.X, Y: high.Y, Z: low.Z})
	}
	if gap.Y > 0 {
		share += formFactor(n, high, vec.Vec{X: low.X, Y: high.Y, Z: high.Z}, vec.Vec{X: low.X, Y: high.Y, Z: low.Z}, vec.Vec{X: high.X, Y: high.Y, Z: low.Z})
	}
	if gap.Z > 0 {
		share += formFactor(n, high, vec.Vec{X: low.X, Y: high.Y, Z: high.Z}, vec.Vec{X: low.X, Y: low.Y, Z: high.Z}, vec.Vec{X: high.X, Y: low.Y, Z: high.Z})
	}
	// A point inside gets what one against a face would, so that the light has no step in it.
	if far == 0 || share > 0.5 {
		share = 0.5
	}
	return 1.7 * share * (1 - far) * (1 - far) / (1 + 1.5*gap.Len()*min(o.width, 2))
}

// formFactor is the share of the light at the origin that comes through a rectangle, by Lambert's formula.
func formFactor(normal, a, b, c, d vec.Vec) float64 {
	var kept [6]vec.Vec
	count, from := 0, d
	for _, to := range [...]vec.Vec{a, b, c, d} {
		h0, h1 := from.Dot(normal), to.Dot(normal)
		if (h0 > 0) != (h1 > 0) && count < len(kept)-1 {
			kept[count], count = from.Lerp(to, h0/(h0-h1)), count+1
		}
		if h1 > 0 && count < len(kept) {
			kept[count], count = to, count+1
		}
		from = to
	}
	if count < 3 {
		return 0
	}
	direction := func(v vec.Vec) vec.Vec { return v.Scale(1 / (v.Len() + 1e-12)) }
	sum, from := 0.0, direction(kept[count-1])
	for _, to := range kept[:count] {
		to = direction(to)
		sum += from.Cross(to).Dot(normal) * arcOverSine(from.Dot(to))
		from = to
	}
	return math.Abs(sum) / (2 * math.Pi)
}

// arcOverSine is an angle over its sine, given its cosine. It uses Abramowitz and Stegun's 4.4.45 for the arc cosine.
func arcOverSine(cos float64) float64 {
	x := math.Abs(cos)
	ratio := (1.5707288 + x*(-0.2121144+x*(0.074261-0.0187293*x))) / math.Sqrt(1+x)
	if cos < 0 {
		return math.Pi/math.Sqrt(math.Abs(1-x*x)+1e-12) - ratio
	}
	return ratio
}
