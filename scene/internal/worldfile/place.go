package worldfile

import (
	"fmt"
	"image/color"
	"math"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// scatterTries is how many spots are tried for each copy before giving up.
const scatterTries = 100

// Place is where one copy of something stands, and how it differs from the others.
type Place struct {
	Pose
	Scale float64
	// Mirrored flips its own x before all else.
	Mirrored bool
	// Colour, if clear, is inherited.
	Colour color.NRGBA
}

// Origin is the place that changes nothing.
func Origin() Place { return Place{Pose: Pose{Rotation: vec.Identity()}, Scale: 1} }

// Apply takes a point from inside the place to outside it.
func (p Place) Apply(point vec.Vec) vec.Vec {
	if p.Mirrored {
		point.X = -point.X
	}
	return p.Position.AddScaled(p.Rotation.Rotate(point), p.Scale)
}

// Contain takes a place from inside this one to outside it.
func (p Place) Contain(inner Place) Place {
	if p.Mirrored {
		inner.Rotation.Y, inner.Rotation.Z, inner.Mirrored = -inner.Rotation.Y, -inner.Rotation.Z, !inner.Mirrored
	}
	if inner.Colour.A == 0 {
		inner.Colour = p.Colour
	}
	inner.Pose = Pose{p.Apply(inner.Position), p.Rotation.Mul(inner.Rotation)}
	inner.Scale = vec.Mul(inner.Scale, p.Scale)
	return inner
}

func placeAt(position vec.Vec, heading float64) Place {
	return Place{Pose: Pose{position, vec.Yaw(heading)}, Scale: 1}
}

// places reads where an entry stands. Its own turn and scale come first, then
// each way of copying it in a fixed order, then "at", and last its mirror images.
func (r *reader) places(v *tomltree.Value) []Place {
	own := Origin()
	own.Rotation, own.Scale = rotation(v.Get("turn")), v.Get("scale").Number(1, 0.001, 1000)
	at := point(v.Get("at"))
	all := []Place{own}
	all = copies(v, all, ring(v.Get("ring")))
	for _, row := range v.Get("row").List(3) {
		all = copies(v, all, inRow(row))
	}
	all = copies(v, all, r.along(v.Get("along")))
	all = copies(v, all, r.scatter(v.Get("scatter"), at))
	all = copies(v, all, listed(v.Get("places")))
	all = copies(v, all, []Place{placeAt(at, 0)})
	for _, axis := range v.Get("mirror").List(2) {
		image := placeAt(vec.Vec{}, vec.Mul(math.Pi, float64(axis.Choice(0, "x", "z"))))
		image.Mirrored = true
		all = copies(v, all, []Place{Origin(), image})
	}
	if colours := v.Get("colour").List(maxEntries); len(colours) > 0 {
		for i := range max(len(all), len(colours)) {
			if c := r.colour(colours[i%len(colours)], color.NRGBA{}); i < len(all) {
				all[i].Colour = c
			}
		}
	}
	r.spend(v, &r.spent.places, len(all), maxPlaces, "copies of things")
	return all
}

// copies puts all of inner at each of outer, if there are any.
func copies(v *tomltree.Value, inner, outer []Place) []Place {
	if n := len(inner) * len(outer); n > maxCopies {
		v.Fail(fmt.Sprintf("this makes %d copies, and the limit is %d", n, maxCopies))
	}
	if len(outer) == 0 || v.Failed() {
		return inner
	}
	out := make([]Place, 0, len(inner)*len(outer))
	for _, o := range outer {
		for _, i := range inner {
			out = append(out, o.Contain(i))
		}
	}
	return out
}

// count is how many copies a pattern asks for: none once there is a mistake.
func count(v *tomltree.Value) int {
	if !v.Given() {
		return 0
	}
	if n := v.Need("count").Whole(1, 1, maxCopies); !v.Failed() {
		return n
	}
	return 0
}

// ring starts at +z and goes anticlockwise as seen from above. Each copy faces the centre.
func ring(v *tomltree.Value) []Place {
	out := make([]Place, count(v))
	radius, start := v.Get("radius").Number(0, 0, maxDistance), angle(v.Get("start"), 0)
	step := angle(v.Get("step"), 360/float64(max(len(out), 1)))
	for i := range out {
		heading := start + vec.Mul(step, float64(i))
		out[i] = placeAt(vec.Forward(heading).Scale(-radius), heading)
	}
	return out
}

func inRow(v *tomltree.Value) []Place {
	out, step := make([]Place, count(v)), point(v.Need("step"))
	for i := range out {
		out[i] = placeAt(step.Scale(float64(i)), 0)
	}
	return out
}

func listed(v *tomltree.Value) []Place {
	var out []Place
	for _, item := range v.List(maxCopies) {
		if n := numbers(item, 2, 4, maxDistance, "as a list of [x, z], [x, y, z] or [x, y, z, turn]"); len(item.List(maxCopies)) == 2 {
			out = append(out, placeAt(vec.New(n[0], 0, n[1]), 0))
		} else {
			out = append(out, placeAt(vec.New(n[0], n[1], n[2]), vec.Radians(n[3])))
		}
	}
	return out
}

// along spaces copies evenly along a path, each facing the way that it runs.
func (r *reader) along(v *tomltree.Value) []Place {
	if !v.Given() {
		return nil
	}
	out, index := make([]Place, count(v)), r.paths.find(v.Need("path"))
	aside, start := v.Get("aside").Number(0, -maxDistance, maxDistance), v.Get("start").Number(0, 0, 1)
	if v.Failed() {
		return nil
	}
	path := &r.file.Paths[index]
	total, gaps := 0.0, len(out)
	for i, p := range path.Curve[1:] {
		total += p.Sub(path.Curve[i]).Len()
	}
	first, spread := vec.Mul(total, start), total
	if !path.Closed {
		gaps, spread = max(gaps-1, 1), total-first
	}
	r.spend(v, &r.spent.work, len(out)*len(path.Curve), maxScatterWork, "measurements for placing copies")
	for i := 0; i < len(out) && !v.Failed(); i++ {
		distance := first + vec.Mul(spread, float64(i)/float64(gaps))
		if path.Closed && distance >= total {
			distance -= total
		}
		position, direction := path.at(distance)
		heading := vec.Heading(direction)
		out[i] = placeAt(position.Add(vec.Yaw(heading).Rotate(vec.Vec{X: aside})), heading)
	}
	return out
}

// scatter strews copies over a disc or a band, turned at random.
func (r *reader) scatter(v *tomltree.Value, centre vec.Vec) []Place {
	if !v.Given() {
		return nil
	}
	want, random := count(v), vec.Random(v.Get("seed").Whole(1, 0, 1<<30))
	inner, outer := span(v.Need("radius"), 1, 0, maxDistance)
	if !v.Get("radius").IsList() {
		inner = 0
	}
	smallest, largest := span(v.Get("scale"), 1, 0.001, 1000)
	spacing, clearance := v.Get("spacing").Number(0, 0, maxDistance), v.Get("clear")
	margin := clearance.Number(0, 0, maxDistance)
	var out []Place
	for tries := want * scatterTries; len(out) < want && tries > 0 && !v.Failed(); tries-- {
		distance := math.Sqrt(random.Between(vec.Mul(inner, inner), vec.Mul(outer, outer)))
		spot := vec.Forward(random.Between(-math.Pi, math.Pi)).Scale(distance)
		work, free := 20, true
		if clearance.Given() {
			work, free = work+r.spent.segments, r.file.Ground.bare(centre.Add(spot), margin)
		}
		for i := 0; spacing > 0 && free && i < len(out); i++ {
			work, free = work+1, out[i].Position.Sub(spot).Len() >= spacing
		}
		r.spend(v, &r.spent.work, work, maxScatterWork, "measurements for placing copies")
		if free {
			p := placeAt(spot, random.Between(-math.Pi, math.Pi))
			p.Scale = random.Between(smallest, largest)
			out = append(out, p)
		}
	}
	if len(out) < want {
		v.Fail(fmt.Sprintf(`only %d of %d copies fit; lower "count", "spacing" or "clear", or widen "radius"`, len(out), want))
	}
	return out
}
