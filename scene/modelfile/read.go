package modelfile

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	_ "image/jpeg" // for Picture
	_ "image/png"  // for Picture
	"math"
	"path"
	"strconv"
	"strings"
	"unicode"

	encoding "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Limits of a model.
const (
	MaxTriangles = 4_000_000
	// MaxBytes bounds a model's files together, once they are unzipped.
	MaxBytes = 512 << 20
	// MaxPixels bounds each of its pictures.
	MaxPixels = 8192 * 8192
)

// Extensions are those of the files that Read takes.
var Extensions = []string{".glb", ".gltf", ".obj", ".stl", ".zip"}

// Open returns the contents of a file, by a path that passes fs.ValidPath.
type Open func(name string) ([]byte, error)

// reader builds a model from a file and those that it names.
type reader struct {
	*Model
	name         string
	open         Open
	maxTriangles int
	// part is the name for the next triangles, whose part is made when the first of them comes.
	part    string
	hasPart bool
	// pictures are by the name that the file gives.
	pictures map[string]int
}

// Read reads a model of at most so many triangles, from the contents of the file of that name. Only its other files are opened.
// An error names the file, and says what to do.
func Read(name string, data []byte, open Open, maxTriangles int) (*Model, error) {
	r := &reader{Model: new(Model), name: name, open: open, maxTriangles: maxTriangles, pictures: map[string]int{}}
	var err error
	switch extension := strings.ToLower(path.Ext(name)); {
	case Unreadable(name, data) != nil:
		return nil, Unreadable(name, data)
	case bytes.HasPrefix(data, []byte(zipMark)):
		return readZip(name, data, maxTriangles)
	case isGLTF(data) || !isSTL(data) && (extension == ".gltf" || extension == ".glb"):
		r.Format, err = "glTF", r.readGLTF(data)
	case isSTL(data) || extension == ".stl":
		r.Format, err = "STL", r.readSTL(data)
	default:
		r.Format, err = "OBJ", r.readOBJ(data)
	}
	if at, ok := errors.AsType[lineError](err); ok {
		return nil, fmt.Errorf("%s:%d: %w", name, at.line, at.error)
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	if len(r.Triangles) == 0 {
		return nil, fmt.Errorf("%s has no faces; a model is a GLB, glTF, OBJ or STL file with at least one triangle", name)
	}
	return r.Model, nil
}

// Is says whether a file begins as a model or a zip does. An OBJ file has no such beginning.
func Is(data []byte) bool {
	return isGLTF(data) || isSTL(data) || bytes.HasPrefix(data, []byte(zipMark))
}

type lineError struct {
	error
	line int
}

// text is UTF-8, unless a byte order mark says otherwise.
func text(data []byte) []byte {
	decoded, _, _ := transform.Bytes(encoding.BOMOverride(transform.Nop), data) // Bad UTF-16 is replaced, and no error.
	return decoded
}

// label makes a name from a file short and safe to show.
func label(name string) string {
	name = strings.ToValidUTF8(name[:min(len(name), maxName)], "")
	return strings.TrimSpace(strings.Map(func(r rune) rune {
		if unicode.IsGraphic(r) || unicode.Is(unicode.Join_Control, r) {
			return r
		}
		return -1
	}, name))
}

func (r *reader) beginPart(name string) { r.part, r.hasPart = label(name), false }

func (r *reader) addTriangle(corners [3]Corner, material int32) error {
	if len(r.Triangles) >= r.maxTriangles {
		return fmt.Errorf("a mesh may have at most %d triangles; simplify it", r.maxTriangles)
	}
	if !r.hasPart && len(r.Parts) < maxParts {
		r.Parts = append(r.Parts, r.part)
	}
	r.hasPart, r.Triangles = true, append(grown(r.Triangles), Triangle{corners, int32(len(r.Parts) - 1), material})
	return nil
}

// grown doubles a full slice. By itself append adds only a quarter to a large one, and so copies it five times as much.
func grown[T any](s []T) []T {
	if len(s) < cap(s) {
		return s
	}
	return append(make([]T, 0, 2*len(s)+64), s...)
}

// roomFor keeps a file from holding far more points than its triangles could use.
func (r *reader) roomFor(points int) error {
	if most := 3*r.maxTriangles + 1<<20; max(len(r.Positions), len(r.Normals), len(r.UVs))+points > most {
		return fmt.Errorf("a mesh may have at most %d vertices; simplify it", most)
	}
	return nil
}

func (r *reader) addPosition(position, colour vec.Vec) error {
	if !inReach(position) {
		return fmt.Errorf("a vertex is not within %g of the origin", maxCoordinate)
	}
	r.Positions, r.Colours = append(grown(r.Positions), position), append(grown(r.Colours), colour)
	return r.roomFor(0)
}

func inReach(v vec.Vec) bool {
	return max(math.Abs(v.X), math.Abs(v.Y), math.Abs(v.Z)) <= maxCoordinate
}

func (r *reader) addMaterial(m Material) int32 {
	if len(r.Materials) == maxMaterials {
		r.warn("Materials after the first %d were left out.", maxMaterials)
		return None
	}
	m.Name = label(m.Name)
	r.Materials = append(r.Materials, m)
	return int32(len(r.Materials) - 1)
}

// addPicture returns None, and warns, for one that cannot be had. load is called once for each key.
func (r *reader) addPicture(key, name string, load func() ([]byte, error)) int {
	if index, known := r.pictures[key]; known {
		return index
	}
	r.pictures[key] = None
	if len(r.Pictures) == maxPictures {
		r.warn("Textures after the first %d were left out.", maxPictures)
		return None
	}
	data, err := load()
	var header image.Config
	if err == nil {
		if header, _, err = image.DecodeConfig(bytes.NewReader(data)); err != nil {
			err = errors.New("it is not a PNG or JPEG file")
		} else if header.Width < 1 || header.Height < 1 || header.Width > MaxPixels/header.Height {
			err = fmt.Errorf("it is %d by %d pixels, and the limit is 8192 by 8192", header.Width, header.Height)
		}
	}
	if err != nil {
		r.warn("The texture %q was left out: %v.", label(name), err)
		return None
	}
	r.pictures[key], r.Pictures = len(r.Pictures), append(r.Pictures, Picture{label(name), data, header.Width, header.Height})
	return r.pictures[key]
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
	return vec.New(n[0], n[1], n[2]), nil
}

// level turns a share into a byte. What is not a number is 0.
func level(share float64) uint8 {
	if share > 0 {
		return uint8(math.Round(vec.Mul(min(share, 1), 255)))
	}
	return 0
}
