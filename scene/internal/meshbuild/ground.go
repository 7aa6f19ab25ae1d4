package meshbuild

import (
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A ground map is halved from largestMap pixels across until painting it touches at most paintWork pixels.
	largestMap, smallestMap = 1024, 64
	paintWork               = 20_000_000
	// finestPixel is in metres: a small world gets a small map.
	finestPixel = 0.1
	// mapMargin is how far past the bounds shadows are kept, in metres.
	mapMargin = 12
	// shadowWork bounds the rows of pixels filled with shadow.
	shadowWork = 20_000_000
)

// chart is a square of pixels over the ground.
type chart struct {
	size   int
	extent float32
}

func (c chart) perMetre() float32 { return float32(c.size) / (2 * c.extent) }

// pixel is where a point is on the chart. Whole numbers are the middles of pixels.
func (c chart) pixel(p mgl32.Vec3) mgl32.Vec2 {
	return mgl32.Vec2{(p[0]+c.extent)*c.perMetre() - 0.5, (p[2]+c.extent)*c.perMetre() - 0.5}
}

// between gives the pixels from low up to high, as a first and one past the last.
func (c chart) between(low, high float32) (first, end int) {
	clamp := func(x float32) int { return int(math.Ceil(float64(mgl32.Clamp(x, 0, float32(c.size))))) }
	return clamp(low), clamp(high)
}

func chartOf(f *worldfile.File) chart {
	reach, area := max(-f.Min.X, -f.Min.Z, f.Max.X, f.Max.Z)+mapMargin, 0.0
	for _, layer := range f.Ground.Layers {
		for _, p := range layer.Patches {
			reach = max(reach, math.Abs(p.Centre.X)+p.Half.X+view.GroundReach, math.Abs(p.Centre.Z)+p.Half.Z+view.GroundReach)
			band := 2 * (p.Radius + view.GroundReach)
			for i := 1; i < len(p.Points); i++ {
				edge := p.Points[i].Sub(p.Points[i-1])
				area += (math.Abs(edge.X) + band) * (math.Abs(edge.Z) + band)
			}
			area += 8 * p.Half.X * p.Half.Z
		}
	}
	c := chart{largestMap, float32(reach)}
	for c.size > smallestMap && (c.perMetre() > 2/finestPixel || area*float64(c.perMetre()*c.perMetre()) > paintWork) {
		c.size /= 2
	}
	return c
}

func (b *builder) ground(f *worldfile.File) view.Ground {
	c := chartOf(f)
	g := view.Ground{Base: f.Ground.Surface, Extent: c.extent, Map: image.NewNRGBA(image.Rect(0, 0, c.size, c.size))}
	scratch := make([]float32, c.size*c.size)
	for channel, layer := range f.Ground.Layers {
		g.Layers[channel] = layer.Surface
		for i := range layer.Patches {
			c.paint(g.Map.Pix[channel:], &layer.Patches[i], scratch)
		}
	}
	for i, shadow := range c.soften(c.soften(b.shadows(f, c))) {
		g.Map.Pix[4*i+3] = 255 - shadow
	}
	return g
}

// paint raises one channel to a patch's signed distance. Scratch holds squared distances to its line.
func (c chart) paint(channel []uint8, p *worldfile.Patch, scratch []float32) {
	radius, reach := float32(p.Radius)*c.perMetre(), view.GroundReach*c.perMetre()
	band := radius + reach
	low, high := c.pixel(p.Centre.Sub(p.Half).View()), c.pixel(p.Centre.Add(p.Half).View())
	left, end := c.between(low[0]-reach, high[0]+reach)
	top, bottom := c.between(low[1]-reach, high[1]+reach)
	for y := top; y < bottom; y++ {
		for x := left; x < end; x++ {
			scratch[y*c.size+x] = band * band
		}
	}
	line := make([]mgl32.Vec2, len(p.Points))
	for i, point := range p.Points {
		if line[i] = c.pixel(point.View()); i > 0 {
			c.measure(scratch, line[i-1], line[i], band)
		}
	}
	var crossings []float32
	for y := top; y < bottom; y++ {
		if p.Filled {
			crossings = crossingsOf(line, float32(y), crossings[:0])
		}
		for x, passed := left, 0; x < end; x++ {
			for passed < len(crossings) && crossings[passed] < float32(x) {
				passed++
			}
			squared := scratch[y*c.size+x]
			if squared >= band*band && passed%2 == 0 {
				continue
			}
			inside := radius + float32(math.Sqrt(float64(squared)))*float32(passed%2*2-1)
			at := 4 * (y*c.size + x)
			channel[at] = max(channel[at], uint8(mgl32.Clamp(128+127.5*inside/reach, 0, 255)))
		}
	}
}

// measure lowers the squared distances of the pixels within band of a segment.
func (c chart) measure(squared []float32, a, b mgl32.Vec2, band float32) {
	left, end := c.between(min(a[0], b[0])-band, max(a[0], b[0])+band)
	top, bottom := c.between(min(a[1], b[1])-band, max(a[1], b[1])+band)
	edge := b.Sub(a)
	along := edge.Mul(1 / max(edge.Dot(edge), 1e-12))
	for y := top; y < bottom; y++ {
		for x := left; x < end; x++ {
			dx, dy := float32(x)-a[0], float32(y)-a[1]
			t := mgl32.Clamp(dx*along[0]+dy*along[1], 0, 1)
			dx, dy = dx-t*edge[0], dy-t*edge[1]
			if d := dx*dx + dy*dy; d < squared[y*c.size+x] {
				squared[y*c.size+x] = d
			}
		}
	}
}

// crossingsOf appends, in order, where a closed line crosses a row.
func crossingsOf(line []mgl32.Vec2, y float32, out []float32) []float32 {
	for i, b := range line[1:] {
		if a := line[i]; (a[1] > y) != (b[1] > y) {
			out = append(out, a[0]+(b[0]-a[0])*(y-a[1])/(b[1]-a[1]))
		}
	}
	slices.Sort(out)
	return out
}

// shadows is 255 wherever scenery hides the sun from the ground.
func (b *builder) shadows(f *worldfile.File, c chart) []uint8 {
	dark, work := make([]uint8, c.size*c.size), 0
	sun := f.Sky.Sun.Mul(1 / f.Sky.Sun[1])
	var cast []mgl32.Vec2
	for i := range f.Scenery {
		for _, place := range f.Scenery[i].Places {
			for _, part := range f.Parts(&f.Scenery[i], place) {
				if !part.Shadow || part.Detail > worldfile.NearOnly || part.Material().Alpha < 255 || work > shadowWork {
					continue
				}
				s, at := b.skins.of(part.Piece, false), frameOf(part.Place)
				cast = cast[:0]
				for _, corner := range s.corners {
					p := at.apply(corner.position)
					cast = append(cast, c.pixel(p.Sub(sun.Mul(max(p[1], 0)))))
				}
				for t := 0; t < len(s.indices); t += 3 {
					work += c.fill(dark, cast[s.indices[t]], cast[s.indices[t+1]], cast[s.indices[t+2]])
				}
			}
		}
	}
	return dark
}

// fill darkens a triangle, and returns how much work that was.
func (c chart) fill(dark []uint8, p, q, r mgl32.Vec2) (work int) {
	top, bottom := c.between(min(p[1], q[1], r[1]), max(p[1], q[1], r[1]))
	var ends [3]float32
	for y := top; y < bottom; y++ {
		if x := crossingsOf([]mgl32.Vec2{p, q, r, p}, float32(y), ends[:0]); len(x) == 2 {
			first, end := c.between(x[0], x[1])
			for i := first; i < end; i++ {
				dark[y*c.size+i] = 255
			}
			work += 1 + (end-first)/16
		}
	}
	return work
}

// soften blurs rows and writes them as columns, so that twice blurs both ways.
// It fades to nothing at the edge, where the map ends.
func (c chart) soften(in []uint8) []uint8 {
	out := make([]uint8, len(in))
	for y := range c.size {
		row := in[y*c.size:][:c.size]
		for x := 2; x < c.size-2; x++ {
			if sum := int(row[x-2]) + 3*int(row[x-1]) + 4*int(row[x]) + 3*int(row[x+1]) + int(row[x+2]); sum > 0 {
				out[x*c.size+y] = uint8(sum * min(x-2, c.size-3-x, 8) / (12 * 8))
			}
		}
	}
	return out
}
