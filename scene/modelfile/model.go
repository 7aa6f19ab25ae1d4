// Package modelfile reads 3D models as people save them: glTF and GLB, OBJ with its MTL, and STL, also in a zip.
//
//	model, err := modelfile.Load("engine.glb")
//	if err != nil {
//		return err
//	}
//	fmt.Println(len(model.Triangles), model.Size(), model.Warnings)
//
// Positions are the same on every processor, since a world's collisions depend on them.
package modelfile

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

const (
	// maxCoordinate leaves room for a building in micrometres, and keeps areas finite in a float32.
	maxCoordinate = 1e9
	maxParts      = 65_000
	maxMaterials  = 4096
	maxPictures   = 512
	maxWarnings   = 20
	// maxName is in bytes.
	maxName = 120
)

const otherMaps = "Textures for bumps, shade and glow were left out."

// Model is at least one triangle, in its file's own units and axes, with every node's transform applied.
type Model struct {
	// Format is "glTF", "OBJ" or "STL".
	Format string
	// Positions and Normals are indexed by corners. Colours, sRGB from 0 to 1, are one for each position, and white where the file gives none.
	Positions, Normals, Colours []vec.Vec
	// UVs run from a picture's top left corner, at 0, to its bottom right, at 1.
	UVs       [][2]float32
	Triangles []Triangle
	// Parts are the names of the nodes, objects, groups or solids that have triangles. A name may be empty, or repeated.
	Parts     []string
	Materials []Material
	Pictures  []Picture
	// Warnings say what was left out, in sentences.
	Warnings []string
}

// Triangle is anticlockwise as seen from outside. Its Material is None if the file gives it none.
type Triangle struct {
	Corners        [3]Corner
	Part, Material int32
}

// Corner indexes a position, and a normal and a UV unless those are None.
type Corner struct{ Position, Normal, UV int32 }

// None is the index of what is not there.
const None = -1

// Material is how triangles look. The picture and the positions' colours multiply its Colour, which is sRGB.
type Material struct {
	Name    string
	Colour  color.NRGBA
	Picture int
	// Wrap is for each axis of a UV.
	Wrap [2]Wrap
	// Blend says that alpha makes it see-through. Otherwise only what is below Cutoff is left out.
	Blend  bool
	Cutoff float32
	// An Unlit material ignores the light. A TwoSided one is drawn from behind too.
	Unlit, TwoSided, Glossy bool
}

// Wrap is what a picture does beyond its edges.
type Wrap uint8

// The ways to wrap.
const (
	Repeat Wrap = iota
	Clamp
	Mirror
)

// Picture is a PNG or JPEG file whose header has been read. It has at most MaxPixels.
type Picture struct {
	Name          string
	Data          []byte
	Width, Height int
}

var white = vec.New(1, 1, 1)

// Bounds returns the least and greatest corners of the box round the triangles.
func (m *Model) Bounds() (low, high vec.Vec) {
	low = m.Positions[m.Triangles[0].Corners[0].Position]
	high = low
	for i := range m.Triangles {
		for _, c := range m.Triangles[i].Corners {
			low, high = low.Min(m.Positions[c.Position]), high.Max(m.Positions[c.Position])
		}
	}
	return low, high
}

// Size returns the width, height and depth of that box.
func (m *Model) Size() [3]float64 {
	low, high := m.Bounds()
	return [3]float64{high.X - low.X, high.Y - low.Y, high.Z - low.Z}
}

// Area sums that of the triangles.
func (m *Model) Area() (area float64) {
	for i := range m.Triangles {
		c := &m.Triangles[i].Corners
		a := m.Positions[c[0].Position]
		area += m.Positions[c[1].Position].Sub(a).Cross(m.Positions[c[2].Position].Sub(a)).Len()
	}
	return area / 2
}

// Guess returns the likely length of the file's unit in metres, and whether its z axis is up in place of y.
// Only glTF defines a unit, and CAD programs write millimetres there too.
func (m *Model) Guess() (unit float64, zUp bool) {
	size, mostMetres := m.Size(), map[string]float64{"glTF": 300, "OBJ": 20, "STL": 2}[m.Format]
	if slices.Max(size[:]) > mostMetres {
		return 0.001, m.Format == "STL"
	}
	return 1, m.Format == "STL"
}

func (m *Model) warn(format string, values ...any) {
	switch sentence := fmt.Sprintf(format, values...); {
	case slices.Contains(m.Warnings, sentence) || len(m.Warnings) > maxWarnings:
	case len(m.Warnings) == maxWarnings:
		m.Warnings = append(m.Warnings, "There is more that was left out.")
	default:
		m.Warnings = append(m.Warnings, sentence)
	}
}
