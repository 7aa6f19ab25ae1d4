package asset

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/lod"
	"github.com/tandem-vr/tandem/scene/internal/sheet"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// MaxTexturePixels bounds a model's textures together, as they are stored. A renderer needs about 90 MB for so many.
	MaxTexturePixels = 4 * view.MaxPictureSide * view.MaxPictureSide
	// maxDecodedPixels bounds them as they come, and so the time that they take.
	maxDecodedPixels = 8 * modelfile.MaxPixels
)

// ReadModel reads a File's geometry, in the item's frame. The parts are in the order of the File's, and share their meshes with the whole.
// It trusts nothing in the geometry. A texture that is nil or missing leaves its meshes plain.
func ReadModel(geometry []byte, textures []*view.Picture) (whole *view.Model, parts []*view.Model, err error) {
	return lod.Read(geometry, textures, maxParts)
}

// ReadModelPausing is [ReadModel] for a thread that has other work. It calls pause before each mesh, and fails if that returns false.
func ReadModelPausing(geometry []byte, textures []*view.Picture, pause func() bool) (whole *view.Model, parts []*view.Model, err error) {
	return lod.ReadPausing(geometry, textures, maxParts, pause)
}

// readModel keeps each file that the model names among the originals.
func (c *converter) readModel() (*modelfile.Model, error) {
	opened, left := map[string][]byte{}, MaxBytes-len(c.Data)
	m, err := modelfile.Read(c.Name, c.Data, func(name string) ([]byte, error) {
		if data, known := opened[name]; known {
			return data, nil
		} else if c.Open == nil {
			return nil, errors.New("it was not added with the model")
		} else if !isCompanion(name) {
			// What is opened is shared with the room, so a model must not be able to name just any file near it.
			return nil, errors.New("it is not an MTL file, a .bin file or a picture")
		}
		data, err := c.Open(name)
		if err != nil {
			return nil, err
		} else if len(data) > left {
			return nil, fmt.Errorf("it takes the model past the limit of %d MiB", MaxBytes>>20)
		}
		opened[name], left = data, left-len(data)
		c.File.Originals = append(c.File.Originals, &pb.Original{Name: name, Blob: c.store(data)})
		return data, nil
	}, modelfile.MaxTriangles)
	if err == nil || modelfile.Unreadable(c.Name, c.Data) != nil {
		return m, err
	}
	switch kind := extension(c.Name); {
	case kind == ".mtl" || kind == ".bin":
		err = fmt.Errorf("%s is only a piece of a model; add it together with its OBJ or glTF file", c.Add.Title)
	case slices.Contains(Extensions, kind) && !slices.Contains(modelfile.Extensions, kind):
		err = fmt.Errorf("%s is damaged, or is not what its name says; save it again", c.Add.Title)
	case !slices.Contains(Extensions, kind) && !modelfile.Is(c.Data):
		err = fmt.Errorf("%s is not a kind of file that Tandem can read; add a GLB, glTF, OBJ, STL, PNG, JPEG or PDF file", c.Add.Title)
	}
	return nil, err
}

func (c *converter) model(m *modelfile.Model) error {
	for _, warning := range m.Warnings {
		c.warn("%s", warning)
	}
	// A triangle takes about as long as thirty pixels do.
	pixels := 0.0
	for _, p := range m.Pictures {
		pixels += float64(p.Width * p.Height)
	}
	textured := readShare + (1-readShare)*float32(pixels/(pixels+30*float64(len(m.Triangles))))
	if err := c.textures(m, func(share float32) error { return c.report(readShare + share*(textured-readShare)) }); err != nil {
		return err
	}
	geometry, parts, err := lod.Build(m, maxParts, func(share float32) error { return c.report(textured + share*(1-textured)) })
	if err != nil {
		return err
	} else if len(geometry) > MaxBytes {
		return fmt.Errorf("its meshes come to more than %d MiB; simplify it", MaxBytes>>20)
	}
	c.File.Geometry, c.File.Parts = c.store(geometry), new(pb.Parts)
	for i, p := range parts {
		name := cmp.Or(shorten(p.Name, maxPartName), fmt.Sprint("Part ", i+1))
		c.File.Parts.Parts = append(c.File.Parts.Parts, &pb.ModelPart{Name: name, Centre: point(p.Low.Lerp(p.High, 0.5)), Half: point(p.High.Sub(p.Low).Scale(0.5))})
	}
	if len(parts) == maxParts && len(m.Parts) > maxParts {
		c.warn("It has %d parts, and comes apart into %d: each of the smallest stays with a neighbour.", len(m.Parts), maxParts)
	}
	size := m.Size()
	longest := slices.Max(size[:])
	unit, zUp := m.Guess()
	c.Add.Kind, c.Add.Half = pb.ItemKind_ITEM_KIND_MODEL, point(vec.New(size[0], size[1], size[2]).Scale(0.5/longest))
	c.Add.Length, c.Add.UnitUm, c.Add.ZUp = max(1, uint64(math.Round(longest*1e6))), uint32(math.Round(unit*1e6)), zUp
	return nil
}

// textures stores the model's pictures, and has its materials name those that could be.
func (c *converter) textures(m *modelfile.Model, progress func(share float32) error) error {
	side, left := textureSide(m.Pictures), int64(maxDecodedPixels)
	stored, opaque := slices.Repeat([]int{modelfile.None}, len(m.Pictures)), make([]bool, len(m.Pictures))
	for i, p := range m.Pictures {
		if err := progress(float32(i) / float32(len(m.Pictures))); err != nil {
			return err
		} else if left -= int64(p.Width * p.Height); left < 0 {
			c.warn("Textures after the first %d megapixels were left out.", maxDecodedPixels/1_000_000)
			break
		}
		s, err := sheet.Fit(p.Data, side, true)
		if err != nil {
			c.warn("The texture %q was left out: %v.", p.Name, err)
			continue
		}
		stored[i], opaque[i], c.File.Textures = len(c.File.Textures), s.Opaque, append(c.File.Textures, c.storeSheet(s))
	}
	if side < view.MaxPictureSide {
		c.warn("There are many textures, so they were reduced to %d pixels a side.", side)
	}
	for i := range m.Materials {
		if material := &m.Materials[i]; material.Picture != modelfile.None {
			// Holes and blending cost a renderer more, and exporters often ask for them with no need.
			if opaque[material.Picture] {
				material.Cutoff, material.Blend = 0, material.Blend && material.Colour.A < 255
			}
			material.Picture = stored[material.Picture]
		}
	}
	return nil
}

// textureSide is the longest at which all of them fit.
func textureSide(pictures []modelfile.Picture) int {
	for side := view.MaxPictureSide; ; side /= 2 {
		pixels := 0
		for _, p := range pictures {
			width, height := sheet.Within(p.Width, p.Height, side)
			pixels += width * height
		}
		if pixels <= MaxTexturePixels {
			return side
		}
	}
}
