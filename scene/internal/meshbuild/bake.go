package meshbuild

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A four-sided face is first cut into cells of about cellSize metres, and at most mostCells a side.
	cellSize, mostCells = 1.1, 24
	// An edge is then halved while it is longer than finestEdge metres, and the light at its middle
	// differs from that of its ends by more than lightError.
	finestEdge, lightError = 0.24, 0.016
	// A face is left whole if it is less than narrowest metres wide, and a triangle if it has less than leastArea square metres.
	narrowest, leastArea = 0.07, 0.025
	// bakedTriangles bounds what dividing adds to a stage, and mostCorners keeps a part within 16-bit indices.
	bakedTriangles, mostCorners = 60_000, 60_000
)

// baker lights one part, and divides its faces where their corners alone could not show that light.
type baker struct {
	*lighting
	part  int
	at    frame
	out   *skin
	light []mgl32.Vec3
	// middles has the corner that halves each edge that has been looked at, or 0 if it stays whole.
	middles map[uint32]uint16
	// spare is how many more triangles the stage may have.
	spare int
}

// bake gives each of some parts a piece of its own, whose skin has their room's light in it.
func (b *builder) bake(lamps []worldfile.Lamp, parts []worldfile.Part) {
	k := &baker{lighting: newLighting(lamps, parts), middles: map[uint32]uint16{}, spare: bakedTriangles}
	for i := range parts {
		part := &parts[i]
		if part.Finish == view.Glowing {
			continue
		}
		k.part, k.at, k.out, k.light = i, frameOf(part.Place), &skin{baked: true}, k.light[:0]
		clear(k.middles)
		k.skin(b.skins.of(part.Piece, false))
		part.Piece = new(*part.Piece)
		b.skins[skinKey{piece: part.Piece}] = k.out
	}
}

func (k *baker) skin(s *skin) {
	for _, c := range s.corners {
		k.add(c, k.measure(c))
	}
	for t := s.indices; len(t) >= 3; t = t[3:] {
		// A skin's polygons are fans. This finds those of exactly two triangles.
		follows := func(i int) bool { return len(t) >= i+3 && t[i] == t[0] && t[i+1] == t[i-1] }
		if follows(3) && !follows(6) && k.grid(t[0], t[1], t[2], t[5]) {
			t = t[3:]
		} else {
			k.triangle(t[0], t[1], t[2])
		}
	}
	// A triangle whose neighbour has since halved their edge must halve it too, or there would be a crack.
	for before := []uint16(nil); len(k.out.indices) > max(len(before), len(s.indices)); {
		before, k.out.indices = k.out.indices, before[:0]
		for t := before; len(t) >= 3; t = t[3:] {
			k.triangle(t[0], t[1], t[2])
		}
	}
	for i, light := range k.light {
		k.out.corners[i].tone = times(k.out.corners[i].tone, light)
	}
}

func (k *baker) measure(c corner) mgl32.Vec3 {
	return k.lighting.at(k.part, vec.From(k.at.apply(c.position)), vec.From(k.at.axes.Mul3x1(c.normal))).View()
}

func (k *baker) add(c corner, light mgl32.Vec3) uint16 {
	k.out.corners, k.light = append(k.out.corners, c), append(k.light, light)
	return uint16(len(k.light) - 1)
}

func (k *baker) length(a, b uint16) float32 {
	return k.out.corners[a].position.Sub(k.out.corners[b].position).Len() * k.at.scale
}

// grid cuts a large parallelogram into cells, and reports whether it was one. Halving
// triangles alone would take many more for the shade that runs along a wall or a beam.
func (k *baker) grid(a, b, c, d uint16) bool {
	q := [4]corner{k.out.corners[a], k.out.corners[b], k.out.corners[c], k.out.corners[d]}
	width, height := k.length(a, b), k.length(a, d)
	skew := q[0].position.Add(q[2].position).Sub(q[1].position).Sub(q[3].position).Len()
	if max(width, height) < cellSize || min(width, height) < narrowest || skew > 1e-4 || k.spare <= 0 || k.work > lightWork {
		return false
	}
	at := func(u, v float32) corner { return q[0].towards(q[3], v).towards(q[1].towards(q[2], v), u) }
	columns, rows := k.cuts(width, at), k.cuts(height, func(v, u float32) corner { return at(u, v) })
	corners := len(columns) * len(rows)
	if 2*corners > k.spare || len(k.light)+corners > mostCorners {
		return false
	}
	k.spare -= 2 * corners
	first, stride := uint16(len(k.light)), uint16(len(columns))
	for _, v := range rows {
		for _, u := range columns {
			k.add(at(u, v), k.measure(at(u, v)))
		}
	}
	for row := range uint16(len(rows) - 1) {
		for column := range stride - 1 {
			i := first + row*stride + column
			k.triangle(i, i+1, i+stride+1)
			k.triangle(i, i+stride+1, i+stride)
		}
	}
	return true
}

// cuts chooses where to cut a face along one side, from 0 to 1: evenly, and more finely where its light bends over most of its width.
func (k *baker) cuts(length float32, at func(along, across float32) corner) []float32 {
	type profile [5]float32
	measure := func(along float32) (p profile) {
		for i := range p {
			p[i] = k.measure(at(along, (float32(i)+0.5)/float32(len(p))))[1]
		}
		return p
	}
	cuts := []float32{0}
	var divide func(from, to float32, a, b profile)
	divide = func(from, to float32, a, b profile) {
		if half := (from + to) / 2; (to-from)*length > finestEdge {
			middle, bent := measure(half), 0
			for i := range middle {
				if mgl32.Abs(middle[i]-(a[i]+b[i])/2) > lightError*max(0.35/((to-from)*length), 0.7) {
					bent++
				}
			}
			if 2*bent > len(middle) {
				divide(from, half, a, middle)
				divide(half, to, middle, b)
				return
			}
		}
		cuts = append(cuts, to)
	}
	cells, last := min(int(length/cellSize)+1, mostCells), measure(0)
	for i := range cells {
		to := float32(i+1) / float32(cells)
		next := measure(to)
		divide(cuts[len(cuts)-1], to, last, next)
		last = next
	}
	return cuts
}

// triangle adds one. If any of its edges must be halved it halves the longest, which keeps it from slivers.
func (k *baker) triangle(a, b, c uint16) {
	var cut [3]uint16
	p := k.out.corners[a].position
	large := k.out.corners[b].position.Sub(p).Cross(k.out.corners[c].position.Sub(p)).Len()*k.at.scale*k.at.scale > 2*leastArea
	longest, needed := float32(0), false
	for _, t := range [...][3]uint16{{a, b, c}, {b, c, a}, {c, a, b}} {
		length := k.length(t[0], t[1])
		if length > longest {
			longest, cut = length, t
		}
		// A short edge may stray further, since less of the picture does.
		tolerance := lightError * max(cellSize/(length+finestEdge), 1)
		needed = needed || k.middles[edgeOf(t[0], t[1])] != 0 || large && length > finestEdge && k.middle(t[0], t[1], tolerance) != 0
	}
	if !needed || k.spare <= 0 || k.middle(cut[0], cut[1], -1) == 0 {
		k.out.indices = append(k.out.indices, a, b, c)
		return
	}
	k.spare--
	middle := k.middle(cut[0], cut[1], -1)
	k.triangle(cut[0], middle, cut[2])
	k.triangle(middle, cut[1], cut[2])
}

// middle returns the corner that halves an edge, or 0 if the light there is within a tolerance. A negative one forces it.
func (k *baker) middle(a, b uint16, tolerance float32) uint16 {
	edge := edgeOf(a, b)
	middle, known := k.middles[edge]
	if (!known || tolerance < 0 && middle == 0) && len(k.light) < mostCorners {
		c := k.out.corners[a].towards(k.out.corners[b], 0.5)
		light := k.measure(c)
		if mgl32.Abs(light[1]-(k.light[a][1]+k.light[b][1])/2) > tolerance {
			middle = k.add(c, light)
		}
		k.middles[edge] = middle
	}
	return middle
}

func edgeOf(a, b uint16) uint32 { return uint32(min(a, b))<<16 | uint32(max(a, b)) }

// towards is the corner a share of the way to another.
func (c corner) towards(to corner, share float32) corner {
	mix := func(a, b mgl32.Vec3) mgl32.Vec3 { return a.Add(b.Sub(a).Mul(share)) }
	c.position, c.normal, c.tone = mix(c.position, to.position), unit(mix(c.normal, to.normal)), mix(c.tone, to.tone)
	c.uv, c.height = c.uv.Add(to.uv.Sub(c.uv).Mul(share)), c.height+(to.height-c.height)*share
	return c
}
