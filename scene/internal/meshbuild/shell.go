package meshbuild

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/modelfile"
)

// shell is a surface of convex faces, anticlockwise from outside, that share their corners.
type shell struct {
	points []mgl32.Vec3
	faces  [][]int
}

func (s *shell) add(points ...mgl32.Vec3) (first int) {
	s.points = append(s.points, points...)
	return len(s.points) - len(points)
}

// face adds a polygon, less any corner that repeats the one before.
func (s *shell) face(corners ...int) {
	corners = slices.Compact(corners)
	if last := len(corners) - 1; corners[0] == corners[last] {
		corners = corners[:last]
	}
	if len(corners) >= 3 {
		s.faces = append(s.faces, corners)
	}
}

// loft joins each loop of points to the next, and caps the ends unless they meet.
// Loops run anticlockwise as seen from the last. One may be a single point.
func (s *shell) loft(loops [][]mgl32.Vec3, endless bool) {
	n := 0
	for _, loop := range loops {
		n = max(n, len(loop))
	}
	rows := make([][]int, len(loops))
	for i, loop := range loops {
		first := s.add(loop...)
		for j := range n {
			rows[i] = append(rows[i], first+j%len(loop))
		}
	}
	if endless {
		rows = append(rows, rows[0])
	}
	for i, above := range rows[1:] {
		for j := range n {
			s.face(rows[i][j], rows[i][(j+1)%n], above[(j+1)%n], above[j])
		}
	}
	if !endless {
		bottom := slices.Clone(rows[0])
		slices.Reverse(bottom)
		s.face(bottom...)
		s.face(rows[len(rows)-1]...)
	}
}

func sinCos(turns float64) (sin, cos float32) {
	s, c := math.Sincos(2 * math.Pi * turns)
	return float32(s), float32(c)
}

// circle runs from u towards v. It has a face, not a corner, on each axis.
func circle(centre, u, v mgl32.Vec3, radius float32, sides int) []mgl32.Vec3 {
	if radius < 1e-6 {
		return []mgl32.Vec3{centre}
	}
	loop := make([]mgl32.Vec3, sides)
	for i := range loop {
		sin, cos := sinCos((float64(i) + 0.5) / float64(sides))
		loop[i] = centre.Add(u.Mul(cos * radius)).Add(v.Mul(sin * radius))
	}
	return loop
}

var (
	right = mgl32.Vec3{1, 0, 0}
	up    = mgl32.Vec3{0, 1, 0}
	back  = mgl32.Vec3{0, 0, 1}
)

func unit(v mgl32.Vec3) mgl32.Vec3 {
	if n := v.Len(); n > 1e-12 {
		return v.Mul(1 / n)
	}
	return up
}

func times(a, b mgl32.Vec3) mgl32.Vec3 { return mgl32.Vec3{a[0] * b[0], a[1] * b[1], a[2] * b[2]} }

// shellOf makes a form's surface, with about a third of the faces if coarse.
func shellOf(f worldfile.Form, coarse bool) *shell {
	if coarse {
		f.Sides, f.Bevel = max(min(f.Sides, 4), (f.Sides+1)/2), 0
	}
	s, half, taper := &shell{}, f.Size.Scale(0.5).View(), float32(f.Taper)
	switch f.Shape {
	case worldfile.Box:
		s.box(half, float32(f.Bevel), taper)
	case worldfile.Ramp:
		s.ramp(half, f.Steps)
	case worldfile.Cylinder, worldfile.Cone:
		s.lathe([]mgl32.Vec3{{1, -1, 0}, {taper, 1, 0}}, f.Sides, half)
	case worldfile.Ball:
		s.ball(f.Sides, f.Rough > 0, half)
	case worldfile.Lathe:
		s.lathe(views(f.Points), f.Sides, mgl32.Vec3{1, 1, 1})
	case worldfile.Ring:
		if coarse {
			f.Steps = max(min(f.Steps, 8), f.Steps*2/3)
		}
		s.ring(half[0], float32(f.Radius), f.Arc, f.Steps, f.Sides)
	case worldfile.Tube:
		s.tube(views(f.Points), float32(f.Radius), taper, f.Sides)
	case worldfile.Prism:
		s.prism(views(f.Points), half[1], taper)
	case worldfile.Imported:
		s.imported(f.Mesh, f.Faces)
	case worldfile.Panel:
		x, y := half[0], half[1]
		s.add(mgl32.Vec3{-x, -y, 0}, mgl32.Vec3{x, -y, 0}, mgl32.Vec3{x, y, 0}, mgl32.Vec3{-x, y, 0})
		s.face(0, 1, 2, 3)
	}
	if f.Rough > 0 {
		s.roughen(float32(f.Rough), vec.Random(f.Seed))
	}
	return s
}

// imported takes some of a model's triangles, in order, and only the points that they use.
func (s *shell) imported(m *modelfile.Model, faces []int32) {
	points := map[int32]int{}
	for _, f := range faces {
		face := make([]int, 3)
		for i, c := range m.Triangles[f].Corners {
			if _, known := points[c.Position]; !known {
				points[c.Position] = s.add(m.Positions[c.Position].View())
			}
			face[i] = points[c.Position]
		}
		s.faces = append(s.faces, face)
	}
}

func views(points []vec.Vec) []mgl32.Vec3 {
	out := make([]mgl32.Vec3, len(points))
	for i, p := range points {
		out[i] = p.View()
	}
	return out
}

func (s *shell) box(half mgl32.Vec3, bevel, taper float32) {
	loop := func(y, scale, inset float32) []mgl32.Vec3 {
		x, z := half[0]*scale-inset, half[2]*scale-inset
		if scale == 0 {
			return []mgl32.Vec3{{0, y, 0}}
		}
		return []mgl32.Vec3{{x, y, z}, {x, y, -z}, {-x, y, -z}, {-x, y, z}}
	}
	if bevel == 0 || taper == 0 {
		s.loft([][]mgl32.Vec3{loop(-half[1], 1, 0), loop(half[1], taper, 0)}, false)
		return
	}
	// Each corner of the inner box becomes one point at the ends, and two at the waist.
	var loops [4][]mgl32.Vec3
	for end, corners := range [][]mgl32.Vec3{loop(-half[1], 1, bevel), loop(half[1], taper, bevel)} {
		outwards := []mgl32.Vec3{back, right, back.Mul(-1), right.Mul(-1), back}
		for i, corner := range corners {
			waist := corner.Add(up.Mul(bevel * float32(1-2*end)))
			loops[3*end] = append(loops[3*end], corner, corner)
			loops[1+end] = append(loops[1+end], waist.Add(outwards[i].Mul(bevel)), waist.Add(outwards[i+1].Mul(bevel)))
		}
	}
	s.loft(loops[:], false)
	s.weld()
}

// weld makes equal points one, and drops what that flattens.
func (s *shell) weld() {
	faces := s.faces
	s.faces = nil
	for _, face := range faces {
		for i, corner := range face {
			face[i] = slices.Index(s.points, s.points[corner])
		}
		s.face(face...)
	}
}

// ramp draws a slope, or open treads whose middles lie on it.
func (s *shell) ramp(half mgl32.Vec3, steps int) {
	// A wedge joins one triangle, given as pairs of y and z, across the width.
	wedge := func(y0, z0, y1, z1, y2, z2 float32) {
		side := func(x float32) []mgl32.Vec3 { return []mgl32.Vec3{{x, y0, z0}, {x, y1, z1}, {x, y2, z2}} }
		s.loft([][]mgl32.Vec3{side(-half[0]), side(half[0])}, false)
	}
	if steps == 0 {
		wedge(-half[1], half[2], -half[1], -half[2], half[1], -half[2])
	}
	for i := range steps {
		rise, run := 2*half[1]/float32(steps), 2*half[2]/float32(steps)
		low, near := -half[1]+float32(i)*rise, half[2]-float32(i)*run
		wedge(low, near, low+rise, near-run, low+rise, near)
	}
}

// lathe turns a profile of radii in x and heights in y, which runs upwards on the outside.
func (s *shell) lathe(profile []mgl32.Vec3, sides int, scale mgl32.Vec3) {
	var loops [][]mgl32.Vec3
	var volume float32
	endless := len(profile) > 3 && profile[0] == profile[len(profile)-1]
	for i, p := range profile {
		loops = append(loops, circle(up.Mul(p[1]*scale[1]), back.Mul(scale[2]), right.Mul(scale[0]), p[0], sides))
		if i > 0 {
			volume += (p[0] + profile[i-1][0]) * (p[1] - profile[i-1][1])
		}
	}
	if endless {
		loops = loops[1:]
	}
	if volume < 0 {
		slices.Reverse(loops)
	}
	s.loft(loops, endless)
}

// ball is a globe of rings, or of even triangles if it is to be roughened.
func (s *shell) ball(sides int, even bool, half mgl32.Vec3) {
	if !even {
		bands := max(2, (sides+1)/2)
		var profile []mgl32.Vec3
		for i := range bands + 1 {
			sin, cos := sinCos(float64(i) / float64(2*bands))
			profile = append(profile, mgl32.Vec3{sin, -cos, 0})
		}
		s.lathe(profile, sides, half)
		return
	}
	s.icosahedron()
	for enough := 9; sides >= enough && enough <= 36; enough *= 2 {
		s.subdivide()
	}
	grow := float32(1)
	if len(s.faces) == 20 {
		grow = 1.12 // to look as large as a finer one
	}
	for i, p := range s.points {
		s.points[i] = times(unit(p), half).Mul(grow)
	}
}

func (s *shell) icosahedron() {
	s.add(up, up.Mul(-1))
	for i := range 10 {
		sin, cos := sinCos(float64(i) / 10)
		s.add(unit(mgl32.Vec3{sin, 0.5 - float32(i%2), cos}))
	}
	at := func(i int) int { return 2 + i%10 }
	for i := 0; i < 10; i += 2 {
		s.face(0, at(i), at(i+2))
		s.face(at(i), at(i+1), at(i+2))
		s.face(at(i+1), at(i+3), at(i+2))
		s.face(1, at(i+3), at(i+1))
	}
}

// subdivide cuts each triangle on the unit sphere into four.
func (s *shell) subdivide() {
	middles := map[[2]int]int{}
	middle := func(a, b int) int {
		edge := [2]int{min(a, b), max(a, b)}
		if _, ok := middles[edge]; !ok {
			middles[edge] = s.add(unit(s.points[a].Add(s.points[b])))
		}
		return middles[edge]
	}
	faces := s.faces
	s.faces = nil
	for _, f := range faces {
		ab, bc, ca := middle(f[0], f[1]), middle(f[1], f[2]), middle(f[2], f[0])
		s.faces = append(s.faces, []int{f[0], ab, ca}, []int{f[1], bc, ab}, []int{f[2], ca, bc}, []int{ab, bc, ca})
	}
}

// ring lies flat, and runs anticlockwise from +z.
func (s *shell) ring(radius, rim float32, arc float64, segments, sides int) {
	var loops [][]mgl32.Vec3
	for i := range segments + 1 {
		sin, cos := sinCos(arc * float64(i) / float64(segments))
		out := mgl32.Vec3{sin, 0, cos}
		loops = append(loops, circle(out.Mul(radius), up, out, rim, sides))
	}
	if arc == 1 {
		loops = loops[:segments]
	}
	s.loft(loops, arc == 1)
}

// tube carries a circle along a line without twisting it.
func (s *shell) tube(line []mgl32.Vec3, radius, taper float32, sides int) {
	var loops [][]mgl32.Vec3
	last, u := len(line)-1, up
	if way := unit(line[1].Sub(line[0])); way[1]*way[1] > 0.9 {
		u = right
	}
	for i, p := range line {
		in, out := unit(line[max(i, 1)].Sub(line[max(i, 1)-1])), unit(line[min(i+1, last)].Sub(line[min(i+1, last)-1]))
		u = unit(u.Sub(in.Mul(u.Dot(in))))
		loop := circle(p, u, in.Cross(u), radius*(1+(taper-1)*float32(i)/float32(last)), sides)
		// Slide each point onto the mitre, so that the tube keeps its width round a bend.
		mitre := unit(in.Add(out))
		for j, q := range loop {
			loop[j] = q.Sub(in.Mul(q.Sub(p).Dot(mitre) / max(in.Dot(mitre), 0.3)))
		}
		loops = append(loops, loop)
		u = mgl32.QuatBetweenVectors(in, out).Rotate(u)
	}
	s.loft(loops, false)
}

// roughen moves each point towards or away from the origin, and makes all faces triangles.
func (s *shell) roughen(amount float32, random vec.Random) {
	for i, p := range s.points {
		s.points[i] = p.Mul(1 + amount*float32(random.Between(-0.5, 0.5)))
	}
	faces := s.faces
	s.faces = nil
	for _, face := range faces {
		for i := 2; i < len(face); i++ {
			s.faces = append(s.faces, []int{face[0], face[i-1], face[i]})
		}
	}
}
