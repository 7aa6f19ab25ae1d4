// Package wavefront reads the geometry of an OBJ file: vertices, their normals
// and colours, and faces. Materials, textures, groups and curves are ignored.
package wavefront

import (
	"errors"
	"fmt"
	"math"
	"strconv"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/polygon"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Cutting a mesh's concave faces may test spareWork corners, and workPerCorner more for each
// that its faces have. That is enough for a face of about two thousand.
const spareWork, workPerCorner = 8 << 20, 256

// Mesh has at least one triangle.
type Mesh struct {
	Positions, Normals []vec.Vec
	// Colours, from 0 to 1, are one for each position: white where the file gives none.
	Colours   []vec.Vec
	Triangles [][3]Corner
}

// Corner indexes a position and a normal. Normal is -1 if it has none.
type Corner struct{ Position, Normal int }

// Parse reads a mesh of at most so many triangles, with no coordinate beyond reach.
func Parse(name string, data []byte, triangles int, reach float64) (*Mesh, error) {
	m, number, words := &Mesh{}, 0, []string(nil)
	work := spareWork
	for line := range strings.Lines(string(data)) {
		number++
		line, _, _ = strings.Cut(line, "#")
		line, goesOn := strings.CutSuffix(strings.TrimSpace(line), `\`)
		if words = append(words, strings.Fields(line)...); goesOn {
			continue
		}
		err := m.statement(words, reach, &work)
		words = words[:0]
		if len(m.Triangles) > triangles {
			err = fmt.Errorf("a mesh may have at most %d triangles; simplify it", triangles)
		}
		if err != nil {
			return nil, fmt.Errorf("%s:%d: %w", name, number, err)
		}
	}
	if len(m.Triangles) == 0 {
		return nil, fmt.Errorf("%s has no faces; a mesh must be a Wavefront OBJ file", name)
	}
	return m, nil
}

func (m *Mesh) statement(words []string, reach float64, work *int) error {
	if len(words) == 0 {
		return nil
	}
	switch values := words[1:]; words[0] {
	case "v":
		position, err := triple(values, reach)
		colour := vec.Vec{X: 1, Y: 1, Z: 1}
		if err == nil && len(values) >= 6 {
			if colour, err = triple(values[3:], 255); max(colour.X, colour.Y, colour.Z) > 1 {
				colour = colour.Scale(1.0 / 255)
			}
		}
		m.Positions, m.Colours = append(m.Positions, position), append(m.Colours, colour)
		return err
	case "vn":
		normal, err := triple(values, reach)
		m.Normals = append(m.Normals, normal)
		return err
	case "f":
		return m.face(values, work)
	}
	return nil
}

func triple(words []string, reach float64) (vec.Vec, error) {
	if len(words) < 3 {
		return vec.Vec{}, errors.New("a vertex or normal needs three numbers")
	}
	var n [3]float64
	for i := range n {
		var err error
		if n[i], err = strconv.ParseFloat(words[i], 64); err != nil || !(math.Abs(n[i]) <= reach) {
			return vec.Vec{}, fmt.Errorf("%.24q is not a number from -%g to %g", words[i], reach, reach)
		}
	}
	return vec.Vec{X: n[0], Y: n[1], Z: n[2]}, nil
}

// face adds a polygon, which may be concave, as triangles.
func (m *Mesh) face(words []string, work *int) error {
	if len(words) < 3 {
		return errors.New("a face needs at least three corners")
	}
	corners, points := make([]Corner, len(words)), make([]vec.Vec, len(words))
	for i, word := range words {
		position, rest, _ := strings.Cut(word, "/")
		_, normal, _ := strings.Cut(rest, "/")
		corner := Corner{Normal: -1}
		var err error
		if corner.Position, err = index(position, len(m.Positions), "vertex"); err == nil && normal != "" {
			corner.Normal, err = index(normal, len(m.Normals), "normal")
		}
		if err != nil {
			return err
		}
		corners[i], points[i] = corner, m.Positions[corner.Position]
	}
	*work += workPerCorner * len(words)
	triangles := polygon.Triangulate(points, work)
	if triangles == nil {
		return fmt.Errorf("a concave face of %d corners is too intricate; export the mesh as triangles", len(words))
	}
	for _, t := range triangles {
		m.Triangles = append(m.Triangles, [3]Corner{corners[t[0]], corners[t[1]], corners[t[2]]})
	}
	return nil
}

// index counts from 1, or back from the latest if negative.
func index(word string, count int, what string) (int, error) {
	i, err := strconv.Atoi(word)
	if i < 0 {
		i += count + 1
	}
	if err != nil || i < 1 || i > count {
		return 0, fmt.Errorf("a face names %s %.24q, but %d come before it", what, word, count)
	}
	return i - 1, nil
}
