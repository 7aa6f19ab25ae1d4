package worldfile

import (
	"fmt"
	"slices"
	"strconv"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// things reads all that moves.
func (r *reader) things(root *tomltree.Value) {
	each(root.Get("spawn"), maxEntries, r.spawn)
	if len(r.file.Spawns) == 0 {
		centre := r.file.Min.Lerp(r.file.Max, 0.5).Flat()
		r.file.Spawns = []Spawn{{Position: centre}}
		if !r.file.contains(centre) || r.file.Ground.Deep {
			root.Fail("this world needs a [[spawn]], because nobody can start on the ground at its centre")
		}
	}
	each(root.Get("body"), maxBodies, r.body)
	each(root.Get("vehicle"), maxEntries, r.vehicle)
}

func (f *File) contains(p vec.Vec) bool {
	low, high := p.Sub(f.Min), f.Max.Sub(p)
	return min(low.X, low.Y, low.Z, high.X, high.Y, high.Z) >= 0
}

// inside refuses a thing that would be lost as soon as the world began.
func (r *reader) inside(v *tomltree.Value, p vec.Vec) vec.Vec {
	if !r.file.contains(p) {
		v.Fail(fmt.Sprintf(`this %q at [%.4g, %.4g, %.4g] is outside the world's "bounds"`, v.Key(), p.X, p.Y, p.Z))
	}
	return p
}

func (p Place) heading() float64 { return vec.Heading(p.Rotation.Rotate(vec.Vec{Z: -1})) }

func (r *reader) spawn(v *tomltree.Value) {
	for _, at := range r.places(v) {
		r.spend(v, &r.spent.spawns, 1, maxEntries, "spawn points")
		r.file.Spawns = append(r.file.Spawns, Spawn{r.inside(v, at.Position), at.heading()})
	}
}

// numbered names the copies of an entry "ball-1", "ball-2" and so on, carrying
// on from earlier entries of that name. An only copy keeps a name that is free.
func (n names) numbered(v *tomltree.Value, name string, copies int) string {
	_, taken := n.indices[name]
	_, begun := n.indices[name+"-1"]
	if !taken && (copies > 1 || begun) {
		for number, stem := 1, name; number == 1 || taken; number++ {
			name = stem + "-" + strconv.Itoa(number)
			_, taken = n.indices[name]
		}
	}
	n.add(v, name)
	return name
}

func (r *reader) body(v *tomltree.Value) {
	var b Body
	name, title := titled(v)
	a := r.appearance(v, name)
	b.Title, b.Mass = title, v.Get("mass").Number(1, 0.01, 10_000)
	b.Bounce, b.Friction = v.Get("bounce").Number(0.3, 0, 1), v.Get("friction").Number(0.5, 0, 2)
	b.Holders = v.Get("holders").Whole(1, 1, 4)
	spheres, places := r.spheres(v.Get("spheres"), a), r.places(v)
	if r.spend(v, &r.spent.bodies, len(places), maxBodies, "bodies"); v.Failed() {
		return
	}
	var box Filled
	if a.model != None && len(v.Get("spheres").List(maxSpheres)) == 0 {
		m := &r.file.Models[a.model]
		box = Filled{m.centre, m.half, m.sharp}
	}
	for _, at := range places {
		b.Box = Filled{box.Centre.Scale(at.Scale), box.Half.Scale(at.Scale), box.Sharp}
		b.Name, b.Look = r.bodies.numbered(v, name, len(places)), r.look(v, a, at)
		b.Pose, b.Spheres, b.Radius = Pose{r.inside(v, at.Position), at.Rotation.Unit()}, nil, 0
		for _, s := range spheres {
			s = physics.Sphere{Centre: s.Centre.Scale(at.Scale), Radius: vec.Mul(s.Radius, at.Scale)}
			b.Spheres, b.Radius = append(b.Spheres, s), max(b.Radius, s.Centre.Len()+s.Radius)
			if !(s.Radius >= 0.005 && b.Radius <= 20) {
				v.Fail("a body's spheres must be at least 0.005 m in radius, and within 20 m of its origin")
			}
		}
		r.file.Bodies = append(r.file.Bodies, b)
	}
}

// spheres reads a body's shape, or fills the box round its model with up to 27.
func (r *reader) spheres(v *tomltree.Value, a appearance) []physics.Sphere {
	var out []physics.Sphere
	for _, item := range v.List(maxSpheres) {
		n := numbers(item, 4, 4, 20, "as a list of [x, y, z, radius]")
		out = append(out, physics.Sphere{Centre: vec.New(n[0], n[1], n[2]), Radius: n[3]})
	}
	if len(out) > 0 {
		return out
	}
	if a.model == None {
		return []physics.Sphere{{Radius: a.radius}}
	}
	centre, half := r.file.Models[a.model].centre, r.file.Models[a.model].half
	sides := []float64{half.X, half.Y, half.Z}
	slices.Sort(sides)
	// At least two abreast, or it would roll.
	radius := max(min(sides[0], vec.Mul(sides[1], 0.6)), 0.01)
	offsets := func(half float64) []float64 {
		switch spare := half - radius; {
		case spare > vec.Mul(radius, 1.5):
			return []float64{-spare, 0, spare}
		case spare > vec.Mul(radius, 0.2):
			return []float64{-spare, spare}
		}
		return []float64{0}
	}
	for _, x := range offsets(half.X) {
		for _, y := range offsets(half.Y) {
			for _, z := range offsets(half.Z) {
				out = append(out, physics.Sphere{Centre: centre.Add(vec.New(x, y, z)), Radius: radius})
			}
		}
	}
	return out
}

func (r *reader) vehicle(v *tomltree.Value) {
	name, title := titled(v)
	a := r.appearance(v, name)
	c := Vehicle{Title: title, Path: r.paths.find(v.Get("path")), Seats: []vec.Vec{{}}}
	c.Radius, c.Speed = v.Get("girth").Number(0.5, 0.1, 10), v.Get("speed").Number(7, 0.1, 30)
	if seats := v.Get("seats"); seats.Given() {
		c.Seats = points(seats, 1)
	}
	places := []Place{Origin()}
	if c.Path == None {
		places = r.places(v)
	} else {
		position, direction := r.file.Paths[c.Path].at(0)
		c.Kind, places[0] = Tour, r.plain(v)
		places[0].Pose = Pose{position, vec.Yaw(vec.Heading(direction))}
	}
	if r.spend(v, &r.spent.vehicles, len(places), maxEntries, "vehicles"); v.Failed() {
		return
	}
	for _, at := range places {
		c.Name, c.Look = r.vehicles.numbered(v, name, len(places)), r.look(v, a, at)
		c.Position, c.Heading = r.inside(v, at.Position), at.heading()
		c.Box.Half = vec.New(a.radius, a.radius, a.radius).Scale(at.Scale)
		if a.model != None {
			c.Box.Centre, c.Box.Half = r.file.Models[a.model].centre.Scale(at.Scale), r.file.Models[a.model].half.Scale(at.Scale)
		}
		r.file.Vehicles = append(r.file.Vehicles, c)
	}
}
