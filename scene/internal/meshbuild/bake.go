package meshbuild

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A four-sided face is first cut into cells of about cellSize metres, and at most mostCells a side.
	cellSize, mostCells = 1.25, 24
	// An edge is then halved while it is longer than finestEdge metres, and the light at its middle
	// differs from that of its ends by more than lightError.
	finestEdge, lightError = 0.24, 0.016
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
	middles map[[2]uint16]uint16
	// spare is how many more triangles the stage may have.
	spare int
}

// bake gives each of some parts a piece of its own, whose skin has their room's light in it.
func (b *builder) bake(lamps []worldfile.Lamp, parts []worldfile.Part) {
	k := &baker{lighting: newLighting(lamps, parts), middles: map[[2]uint16]uint16{}, spare: bakedTriangles}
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

// grid cuts a large parallelogram into cells, and reports whether it was one. Halving alone would cut a long one into slivers.
func (k *baker) grid(a, b, c, d uint16) bool {
	cells := func(from, to uint16) int { return min(int(math.Ceil(float64(k.length(from, to)/cellSize))), mostCells) }
	columns, rows := cells(a, b), cells(a, d)
	q := [4]corner{k.out.corners[a], k.out.corners[b], k.out.corners[c], k.out.corners[d]}
	skew := q[0].position.Add(q[2].position).Sub(q[1].position).Sub(q[3].position).Len()
	if columns*rows <= 1 || skew > 1e-4 || 2*columns*rows > k.spare || len(k.light)+(columns+1)*(rows+1) > mostCorners {
		return false
	}
	k.spare -= 2 * columns * rows
	first, stride := uint16(len(k.light)), uint16(columns+1)
	for row := range rows + 1 {
		down := float32(row) / float32(rows)
		left, right := q[0].towards(q[3], down), q[1].towards(q[2], down)
		for column := range columns + 1 {
			c := left.towards(right, float32(column)/float32(columns))
			k.add(c, k.measure(c))
		}
	}
	for row := range uint16(rows) {
		for column := range uint16(columns) {
			i := first + row*stride + column
			k.triangle(i, i+1, i+stride+1)
			k.triangle(i, i+stride+1, i+stride)
		}
	}
	return true
}

// triangle adds one, halved across the longest edge that needs it. Whether an edge does depends on it alone, so neighbours agree and leave no crack.
func (k *baker) triangle(a, b, c uint16) {
	var half [4]uint16
	longest := float32(finestEdge)
	for _, t := range [...][3]uint16{{a, b, c}, {b, c, a}, {c, a, b}} {
		if length := k.length(t[0], t[1]); length > longest && k.spare > 0 {
			if middle := k.middle(t[0], t[1]); middle != 0 {
				longest, half = length, [4]uint16{t[0], middle, t[1], t[2]}
			}
		}
	}
	if half[1] == 0 {
		k.out.indices = append(k.out.indices, a, b, c)
		return
	}
	k.spare--
	k.triangle(half[0], half[1], half[3])
	k.triangle(half[1], half[2], half[3])
}

func (k *baker) middle(a, b uint16) uint16 {
	edge := [2]uint16{min(a, b), max(a, b)}
	middle, known := k.middles[edge]
	if !known && len(k.light) < mostCorners {
		c := k.out.corners[a].towards(k.out.corners[b], 0.5)
		light := k.measure(c)
		if mgl32.Abs(light[1]-(k.light[a][1]+k.light[b][1])/2) > lightError {
			middle = k.add(c, light)
		}
		k.middles[edge] = middle
	}
	return middle
}

// towards is the corner a share of the way to another.
func (c corner) towards(to corner, share float32) corner {
	mix := func(a, b mgl32.Vec3) mgl32.Vec3 { return a.Add(b.Sub(a).Mul(share)) }
	c.position, c.normal, c.tone = mix(c.position, to.position), unit(mix(c.normal, to.normal)), mix(c.tone, to.tone)
	c.uv, c.height = c.uv.Add(to.uv.Sub(c.uv).Mul(share)), c.height+(to.height-c.height)*share
	return c
}
