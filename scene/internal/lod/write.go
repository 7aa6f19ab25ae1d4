package lod

import (
	"cmp"
	"encoding/binary"
	"math"
	"slices"
)

// The stored form is this. Each name is a varint, unless it has a count of bytes. A signed one is zigzag.
//
//	file      mark, materials, material..., parts, part..., levels of the whole
//	material  texture (from 1, or 0), wrap u, wrap v, opacity, blend, cutoff (in 255ths), two-sided, finish
//	part      node, levels for when it is apart
//	levels    count, level...      Each is coarser than the last, and the first than all that it follows.
//	node      level, children, node...
//	level     error (in steps), meshes, mesh...
//	mesh      material, triangles, vertices, corner..., vertex...
//	corner    0 for the next new vertex, or how many back from that
//	vertex    x, y, z (signed steps from the last), normal (3 signed bytes), [u, v (signed, from the last)], [colour (3 bytes)]
//
// A vertex has a UV if its material has a texture. The lowest bit of its x says that a colour follows. Otherwise it has the last one's, or black.
const mark = "TandemMesh1\n"

const maxVertices = 1 << 16

type writer struct {
	*surface
	data []byte
	// slots has where each look was last among the vertices, which are those of one mesh.
	slots    []int32
	vertices []corner
	corners  []byte
}

func newWriter(s *surface) *writer {
	w := &writer{surface: s, data: append(make([]byte, 0, 16*len(s.triangles)), mark...), slots: make([]int32, len(s.looks))}
	w.numbers(len(s.materials))
	for _, m := range s.materials {
		w.numbers(m.texture, int(m.Wrap[0]), int(m.Wrap[1]), int(m.Opacity), bit(m.Blend), int(round(255*float64(m.Cutoff))), bit(m.TwoSided), int(m.Finish))
	}
	w.numbers(len(s.parts))
	return w
}

func bit(b bool) int {
	if b {
		return 1
	}
	return 0
}

func (w *writer) numbers(all ...int) {
	for _, n := range all {
		w.data = binary.AppendUvarint(w.data, uint64(n))
	}
}

func (w *writer) node(n *node) {
	if n.simpler {
		w.level(n.level)
	} else {
		w.level(level{stray: n.stray})
	}
	w.numbers(len(n.children))
	for _, child := range n.children {
		w.node(child)
	}
}

func (w *writer) levels(levels []level) {
	w.numbers(len(levels))
	for _, l := range levels {
		w.level(l)
	}
}

func (w *writer) level(l level) {
	byMaterial := func(a, b triangle) int { return cmp.Compare(w.looks[a[0].look].material, w.looks[b[0].look].material) }
	if !slices.IsSortedFunc(l.triangles, byMaterial) {
		slices.SortStableFunc(l.triangles, byMaterial)
	}
	var meshes [][]triangle
	for rest := l.triangles; len(rest) > 0; {
		n := 1
		for n < min(len(rest), maxVertices/3) && byMaterial(rest[0], rest[n]) == 0 {
			n++
		}
		meshes, rest = append(meshes, rest[:n]), rest[n:]
	}
	w.numbers(int(math.Ceil(min(l.stray, maxStray))), len(meshes))
	for _, triangles := range meshes {
		w.mesh(triangles)
	}
}

func (w *writer) mesh(triangles []triangle) {
	w.vertices, w.corners = w.vertices[:0], w.corners[:0]
	for _, t := range triangles {
		for _, c := range t {
			slot, next := &w.slots[c.look], int32(len(w.vertices))
			if *slot >= next || w.vertices[*slot] != c {
				*slot, w.vertices = next, append(w.vertices, c)
			}
			w.corners = binary.AppendUvarint(w.corners, uint64(next-*slot))
		}
	}
	material := w.looks[triangles[0][0].look].material
	w.numbers(int(material), len(triangles), len(w.vertices))
	data := w.data
	data = append(data, w.corners...)
	var at point
	var last look
	for _, c := range w.vertices {
		p, l := w.points[c.point], w.looks[c.look]
		data = binary.AppendVarint(data, int64(p[0]-at[0])<<1|int64(bit(l.colour != last.colour)))
		data = binary.AppendVarint(binary.AppendVarint(data, int64(p[1]-at[1])), int64(p[2]-at[2]))
		data = append(data, byte(l.normal[0]), byte(l.normal[1]), byte(l.normal[2]))
		if w.materials[material].texture != 0 {
			data = binary.AppendVarint(binary.AppendVarint(data, int64(l.uv[0]-last.uv[0])), int64(l.uv[1]-last.uv[1]))
		}
		if l.colour != last.colour {
			data = append(data, l.colour[:]...)
		}
		at, last = p, l
	}
	w.data = data
}
