package modelfile

import (
	"errors"
	"fmt"
	"image/color"
	"iter"
	"slices"
	"strconv"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/polygon"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Cutting a mesh's concave faces may test spareWork corners, and workPerCorner more for each
// that its faces have. That is enough for a face of about two thousand.
const spareWork, workPerCorner = 8 << 20, 256

// maxLibraries bounds the MTL files of one model.
const maxLibraries = 64

// objReader reads a Wavefront OBJ file and its MTL files.
type objReader struct {
	*reader
	work int
	// named are the materials that faces have asked for. They are filled in at the end, since a library may be named late.
	named     map[string]int32
	material  int32
	libraries []string
	// object is true once the file has named one. Its groups are then only for materials and smoothing.
	object  bool
	corners []Corner
	points  []vec.Vec
}

// statements yields the words of each, with the number of its last line. The words are reused.
func statements(data []byte) iter.Seq2[int, []string] {
	return func(yield func(int, []string) bool) {
		number, words, all := 0, []string(nil), string(text(data))
		if !strings.Contains(all, "\n") {
			// Old programs for the Mac end lines so.
			all = strings.ReplaceAll(all, "\r", "\n")
		}
		for line := range strings.Lines(all) {
			number++
			line, _, _ = strings.Cut(line, "#")
			line, goesOn := strings.CutSuffix(strings.TrimSpace(line), `\`)
			if words = slices.AppendSeq(words, strings.FieldsSeq(line)); goesOn || len(words) == 0 {
				continue
			}
			if !yield(number, words) {
				return
			}
			words = words[:0]
		}
	}
}

func (r *reader) readOBJ(data []byte) error {
	o := objReader{reader: r, work: spareWork, named: map[string]int32{}, material: None}
	for line, words := range statements(data) {
		if err := o.statement(words[0], words[1:]); err != nil {
			return lineError{err, line}
		}
	}
	warnings := len(r.Warnings)
	for _, library := range o.libraries {
		o.readLibrary(library)
	}
	allRead := len(o.libraries) > 0 && len(r.Warnings) == warnings
	for i := range r.Materials {
		if m := &r.Materials[i]; m.Colour == (color.NRGBA{}) {
			if m.Colour = opaqueWhite; allRead {
				r.warn("The material %q is in no MTL file, so it is white.", m.Name)
			}
		}
	}
	return nil
}

var opaqueWhite = color.NRGBA{R: 255, G: 255, B: 255, A: 255}

func (o *objReader) statement(keyword string, values []string) error {
	switch keyword {
	case "v":
		return o.vertex(values)
	case "vn":
		normal, err := triple(values, maxCoordinate)
		if o.Normals = append(grown(o.Normals), normal); err != nil {
			return err
		}
		return o.roomFor(0)
	case "vt":
		// One that cannot be read still has its number.
		uv, _ := triple(append(values[:min(len(values), 2)], "0", "0"), maxCoordinate)
		o.UVs = append(grown(o.UVs), [2]float32{float32(uv.X), float32(1 - uv.Y)})
		return o.roomFor(0)
	case "f":
		return o.face(values)
	case "o", "g":
		o.group(keyword, strings.Join(values, " "))
	case "usemtl":
		name := strings.Join(values, " ")
		if _, known := o.named[name]; !known {
			o.named[name] = o.addMaterial(Material{Name: name, Picture: None, TwoSided: true})
		}
		o.material = o.named[name]
	case "mtllib":
		if name := strings.Join(values, " "); len(o.libraries) < maxLibraries && !slices.Contains(o.libraries, name) {
			o.libraries = append(o.libraries, name)
		}
	case "l", "p":
		o.warn("Lines and points were left out.")
	case "curv", "surf":
		o.warn("Curves and curved surfaces were left out; export them as a mesh.")
	}
	return nil
}

// group begins a part at each object, and at each group unless it follows an object that has no faces yet.
func (o *objReader) group(keyword, name string) {
	if keyword == "o" || o.hasPart || !o.object {
		o.beginPart(name)
	}
	o.object = keyword == "o"
}

func (o *objReader) vertex(values []string) error {
	position, err := triple(values, maxCoordinate)
	colour := white
	if err == nil && len(values) >= 6 {
		if colour, err = triple(values[3:], 255); max(colour.X, colour.Y, colour.Z) > 1 {
			colour = colour.Scale(1.0 / 255)
		}
	}
	if err != nil {
		return err
	}
	return o.addPosition(position, colour)
}

// face adds a polygon, which may be concave, as triangles.
func (o *objReader) face(words []string) error {
	if len(words) < 3 {
		return errors.New("a face needs at least three corners")
	}
	o.corners, o.points = o.corners[:0], o.points[:0]
	for _, word := range words {
		position, rest, _ := strings.Cut(word, "/")
		uv, normal, _ := strings.Cut(rest, "/")
		corner := Corner{Normal: None, UV: None}
		var err error
		if corner.Position, err = index(position, len(o.Positions), "vertex"); err == nil && normal != "" {
			corner.Normal, err = index(normal, len(o.Normals), "normal")
		}
		if err != nil {
			return err
		}
		if uv != "" && len(o.UVs) > 0 {
			// Some exporters number texture coordinates that they never wrote.
			corner.UV, _ = index(uv, len(o.UVs), "")
		}
		o.corners, o.points = append(o.corners, corner), append(o.points, o.Positions[corner.Position])
	}
	if o.work += workPerCorner * len(words); len(words) == 3 {
		return o.addTriangle([3]Corner(o.corners), o.material)
	}
	triangles := polygon.Triangulate(o.points, &o.work)
	if triangles == nil {
		return fmt.Errorf("a concave face of %d corners is too intricate; export the mesh as triangles", len(words))
	}
	for _, t := range triangles {
		if err := o.addTriangle([3]Corner{o.corners[t[0]], o.corners[t[1]], o.corners[t[2]]}, o.material); err != nil {
			return err
		}
	}
	return nil
}

// index counts from 1, or back from the latest if negative.
func index(word string, count int, what string) (int32, error) {
	i, err := strconv.Atoi(word)
	if i < 0 {
		i += count + 1
	}
	if err != nil || i < 1 || i > count {
		return None, fmt.Errorf("a face names %s %.24q, but %d come before it", what, word, count)
	}
	return int32(i - 1), nil
}

// readLibrary fills in the materials that faces use. The name may be one with spaces, or several.
func (o *objReader) readLibrary(name string) {
	data, found, err := o.openBeside(o.name, name)
	if several := strings.Fields(name); err != nil && len(several) > 1 && len(several) <= maxLibraries && strings.HasSuffix(strings.ToLower(several[0]), ".mtl") {
		for _, each := range several {
			o.readLibrary(each)
		}
		return
	} else if err != nil {
		o.warn("The colours in %q were left out: %v.", label(name), err)
	}
	var m *Material
	for _, words := range statements(data) {
		keyword, values := strings.ToLower(words[0]), words[1:]
		if keyword == "newmtl" {
			m = nil
			if index, used := o.named[strings.Join(values, " ")]; used && index != None {
				m = &o.Materials[index]
				m.Colour = opaqueWhite
			}
		} else if m != nil && len(values) > 0 {
			o.property(m, found, keyword, values)
		}
	}
}

func (o *objReader) property(m *Material, library, keyword string, values []string) {
	number, err := strconv.ParseFloat(values[len(values)-1], 64)
	switch keyword {
	case "kd":
		// One number is a grey. Blender writes a dark one beside a picture, which it means to replace it.
		if c, err := triple(slices.Repeat(values, 3), 255); err == nil && m.Picture == None {
			m.Colour.R, m.Colour.G, m.Colour.B = level(c.X), level(c.Y), level(c.Z)
		}
	case "tr", "d":
		if keyword == "tr" {
			number = 1 - number
		}
		// Exporters disagree about which way these run, and nobody means a part to be invisible.
		if err == nil && level(number) > 0 {
			m.Colour.A, m.Blend = level(number), level(number) < 255
		}
	case "ns":
		m.Glossy = number > 100
	case "bump", "map_bump", "norm", "map_ke":
		o.warn(otherMaps)
	case "map_kd":
		name := pictureName(values)
		m.Picture = o.addPicture(name, name, func() ([]byte, error) {
			data, _, err := o.openBeside(library, name)
			return data, err
		})
		if m.Picture != None {
			m.Colour.R, m.Colour.G, m.Colour.B, m.Cutoff = 255, 255, 255, 0.5
		}
		if at := slices.Index(values, "-clamp"); at >= 0 && slices.Index(values[at:], "on") == 1 {
			m.Wrap = [2]Wrap{Clamp, Clamp}
		}
	}
}

// pictureName skips a map's options, each of which is followed by numbers or by one word.
func pictureName(values []string) string {
	for len(values) > 2 && strings.HasPrefix(values[0], "-") {
		for values = values[2:]; len(values) > 1; values = values[1:] {
			if _, err := strconv.ParseFloat(values[0], 64); err != nil {
				break
			}
		}
	}
	return strings.Trim(strings.Join(values, " "), `"`)
}
