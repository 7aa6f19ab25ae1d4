package worldfile

import (
	"math"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// curveSteps is how many segments stand for the curve between two points.
const curveSteps = 8

func (r *reader) sky(v *tomltree.Value) view.Sky {
	sun := vec.New(-0.45, 0.7, 0.55)
	if given := v.Get("sun"); given.Given() {
		n := numbers(given, 3, 3, maxDistance, "[x, y, z], pointing at the sun")
		if sun = vec.New(n[0], n[1], n[2]); sun.Y < minLength {
			given.Fail(`"sun" must point above the horizon: its y must be more than 0`)
		}
	}
	return view.Sky{
		Zenith:   r.colour(v.Get("zenith"), view.RGB(0x4a8fe0)),
		Horizon:  r.colour(v.Get("horizon"), view.RGB(0xd5e8f2)),
		Sunlight: r.colour(v.Get("sunlight"), view.RGB(0xfff3dc)),
		Sun:      sun.Unit().View(),
		Haze:     float32(v.Get("haze").Number(400, 5, 100_000)),
		Clouds:   float32(v.Get("clouds").Number(0.35, 0, 1)),
	}
}

// surfaces holds each texture's name and default colours, in view.Texture's order.
var surfaces = []struct {
	name           string
	colour, accent uint32
}{
	{"plain", 0xb8b8b0, 0xacaca4}, {"grass", 0x6faa48, 0x8cc055}, {"gravel", 0xd9c49c, 0xc2aa80},
	{"water", 0x2f86ad, 0x74c3d6}, {"tiles", 0xd6cdbd, 0xaaa090},
}

func (r *reader) surface(v *tomltree.Value, fallback view.Texture) (s view.Surface, deep bool) {
	var textures []string
	for _, s := range surfaces {
		textures = append(textures, s.name)
	}
	s.Texture = view.Texture(v.Get("texture").Choice(int(fallback), textures...))
	s.Colour, s.Accent = view.RGB(surfaces[s.Texture].colour), view.RGB(surfaces[s.Texture].accent)
	if given := v.Get("colour"); given.Given() {
		s.Colour = r.colour(given, s.Colour)
		s.Accent = s.Colour
		s.Accent.R, s.Accent.G, s.Accent.B = s.Colour.R-s.Colour.R/8, s.Colour.G-s.Colour.G/8, s.Colour.B-s.Colour.B/8
	}
	s.Accent = r.colour(v.Get("accent"), s.Accent)
	return s, v.Get("deep").Bool(false)
}

func (r *reader) ground(v *tomltree.Value) Ground {
	var g Ground
	g.Surface, g.Deep = r.surface(v, view.Grass)
	for _, entry := range v.Get("layer").List(len(view.Ground{}.Layers)) {
		var layer Layer
		layer.Surface, layer.Deep = r.surface(entry, view.Plain)
		for _, patch := range entry.Need("paint").List(maxEntries) {
			layer.Patches = append(layer.Patches, r.patch(patch))
		}
		g.Layers = append(g.Layers, layer)
	}
	return g
}

func (r *reader) patch(v *tomltree.Value) Patch {
	var p Patch
	switch path, line, outline := v.Get("path"), v.Get("line"), v.Get("outline"); {
	case path.Given():
		if index := r.paths.find(path); index != None {
			p.Points = r.file.Paths[index].Curve
		}
		p.Radius = length(v.Need("width"), 1) / 2
	case line.Given():
		p.Points = curve(points(line, 2), v.Get("closed").Bool(false), v.Get("smooth").Bool(false))
		p.Radius = length(v.Need("width"), 1) / 2
	case outline.Given():
		p.Points, p.Filled = curve(points(outline, 3), true, v.Get("smooth").Bool(false)), true
		p.Radius = v.Get("margin").Number(0, 0, maxDistance)
	default:
		at := point(v.Get("at"))
		p.Points, p.Radius = []vec.Vec{at, at}, length(v.Need("radius"), 1)
	}
	r.spend(v, &r.spent.segments, len(p.Points), maxSegments, "segments of paths and paint")
	if !v.Failed() {
		p.Centre, p.Half = enclose(p.Points)
		p.Half = p.Half.Add(vec.New(p.Radius, 0, p.Radius))
	}
	return p
}

func (r *reader) path(v *tomltree.Value) {
	p := Path{Name: words(v.Need("name"), "", maxName), Points: points(v.Need("points"), 2), Closed: v.Get("closed").Bool(false)}
	for i, here := range p.Points {
		next := (i + 1) % len(p.Points)
		if (next > 0 || p.Closed) && here.Sub(p.Points[next]).Len() < minLength {
			v.Get("points").Fail("a path cannot have the same point twice in a row; a closed one joins its ends by itself")
		}
	}
	p.Curve = curve(p.Points, p.Closed, v.Get("smooth").Bool(true))
	r.spend(v, &r.spent.segments, len(p.Curve), maxSegments, "segments of paths and paint")
	r.paths.add(v, p.Name)
	r.file.Paths = append(r.file.Paths, p)
}

// curve joins points with straight lines, or with a Catmull-Rom spline.
func curve(through []vec.Vec, closed, smooth bool) []vec.Vec {
	n, spans, steps := len(through), len(through)-1, 1
	at := func(i int) vec.Vec { return through[max(0, min(i, n-1))] }
	if closed {
		spans, at = n, func(i int) vec.Vec { return through[(i+n)%n] }
	}
	if smooth {
		steps = curveSteps
	}
	var out []vec.Vec
	for i := range spans {
		// The span as a Bézier curve, by de Casteljau's construction.
		a, d := at(i), at(i+1)
		b, c := a.AddScaled(d.Sub(at(i-1)), 1.0/6), d.AddScaled(a.Sub(at(i+2)), 1.0/6)
		for step := range steps {
			t := float64(step) / float64(steps)
			middle := b.Lerp(c, t)
			out = append(out, a.Lerp(b, t).Lerp(middle, t).Lerp(middle.Lerp(c.Lerp(d, t), t), t))
		}
	}
	return append(out, at(spans))
}

// at is the point so far along the path, and the way that it runs there.
func (p *Path) at(distance float64) (position, direction vec.Vec) {
	for i, end := range p.Curve[1:] {
		direction = end.Sub(p.Curve[i])
		n := direction.Len()
		if distance < n {
			return p.Curve[i].AddScaled(direction, distance/n), direction
		}
		distance -= n
	}
	return p.Curve[len(p.Curve)-1], direction
}

// distance is how far a point is outside the patch, seen from above: negative inside.
func (p *Patch) distance(point vec.Vec) float64 {
	nearest, inside := math.Inf(1), false
	for i := 1; i < len(p.Points); i++ {
		a, b := p.Points[i-1].Sub(point).Flat(), p.Points[i].Sub(point).Flat()
		edge, t := b.Sub(a), 0.0
		if n := edge.LenSqr(); n > 0 {
			t = vec.Clamp(-a.Dot(edge)/n, 0, 1)
		}
		nearest = min(nearest, a.AddScaled(edge, t).LenSqr())
		if (a.Z > 0) != (b.Z > 0) && a.X > vec.Mul(edge.X, a.Z/edge.Z) {
			inside = !inside
		}
	}
	if inside && p.Filled {
		return -math.Sqrt(nearest) - p.Radius
	}
	return math.Sqrt(nearest) - p.Radius
}

// reaches says whether the layer comes within a margin of a point, and how many bounds and segments that took.
func (l *Layer) reaches(point vec.Vec, margin float64) (reached bool, tests int) {
	for i := range l.Patches {
		p := &l.Patches[i]
		near := math.Abs(point.X-p.Centre.X) < p.Half.X+margin && math.Abs(point.Z-p.Centre.Z) < p.Half.Z+margin
		if tests++; !near {
			continue
		}
		if tests += len(p.Points); p.distance(point) < margin {
			return true, tests
		}
	}
	return false, tests
}

// bare says whether a point is at least a margin from all paint.
func (g *Ground) bare(point vec.Vec, margin float64) bool {
	for i := range g.Layers {
		if reached, _ := g.Layers[i].reaches(point, margin); reached {
			return false
		}
	}
	return true
}

// DeepAt says whether the topmost surface under a point is deep, and how many tests that took.
func (g *Ground) DeepAt(point vec.Vec) (deep bool, tests int) {
	deep = g.Deep
	for i := range g.Layers {
		if layer := &g.Layers[i]; layer.Deep != deep {
			reached, more := layer.reaches(point, 0)
			deep, tests = deep != reached, tests+more
		}
	}
	return deep, tests
}
