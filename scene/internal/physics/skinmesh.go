package physics

import (
	"math"
	"slices"
	"sync"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// SkinPoints is how many points a skin has: an icosahedron's, with each edge cut in three.
const SkinPoints = 92

// SkinMesh is a skin of radius 1 at rest. Nobody may modify it.
type SkinMesh struct {
	// Points begins with the icosahedron's twelve corners.
	Points []vec.Vec
	// Triangles are anticlockwise as seen from outside.
	Triangles [][3]uint16
	springs   []spring
}

type spring struct {
	a, b   uint16
	length float64
}

// RestingSkin returns the mesh that every skin is made of.
var RestingSkin = sync.OnceValue(func() *SkinMesh {
	m := &SkinMesh{}
	var corners []vec.Vec
	for _, a := range []float64{-1, 1} {
		for _, b := range []float64{-math.Phi, math.Phi} {
			corners = append(corners, vec.New(0, a, b), vec.New(a, b, 0), vec.New(b, 0, a))
		}
	}
	for _, corner := range corners {
		m.point(corner)
	}
	adjacent := func(a, b vec.Vec) bool { return a.Sub(b).Len() < 2.1 }
	for i, a := range corners {
		for _, b := range corners[i+1:] {
			for _, c := range corners[i+1:] {
				if adjacent(a, b) && adjacent(b, c) && adjacent(c, a) && b.Sub(a).Cross(c.Sub(a)).Dot(a) > 0 {
					m.cut(a, b, c)
				}
			}
		}
	}
	return m
})

// cut adds the nine triangles of one face.
func (m *SkinMesh) cut(a, b, c vec.Vec) {
	at := func(i, j int) uint16 {
		return m.point(a.Scale(float64(3-i-j)).AddScaled(b, float64(i)).AddScaled(c, float64(j)))
	}
	for i := range 3 {
		for j := range 3 - i {
			m.triangle(at(i, j), at(i+1, j), at(i, j+1))
			if i+j < 2 {
				m.triangle(at(i+1, j), at(i+1, j+1), at(i, j+1))
			}
		}
	}
}

func (m *SkinMesh) point(direction vec.Vec) uint16 {
	p := direction.Unit()
	i := slices.IndexFunc(m.Points, func(q vec.Vec) bool { return q.Sub(p).LenSqr() < 1e-9 })
	if i < 0 {
		i, m.Points = len(m.Points), append(m.Points, p)
	}
	return uint16(i)
}

func (m *SkinMesh) triangle(a, b, c uint16) {
	m.Triangles = append(m.Triangles, [3]uint16{a, b, c})
	// Each edge comes once in each direction.
	for _, edge := range [][2]uint16{{a, b}, {b, c}, {c, a}} {
		if edge[0] < edge[1] {
			m.springs = append(m.springs, spring{edge[0], edge[1], m.Points[edge[0]].Sub(m.Points[edge[1]]).Len()})
		}
	}
}
