package worldfile

import (
	"bytes"
	"fmt"
	"image"
	"path"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/pattern"
	"github.com/tandem-vr/tandem/scene/internal/sheet"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// Texture is a picture that a world's surfaces share: a file, which may be larger than can be shown, or a pattern that is computed when first drawn.
type Texture struct {
	File    *view.Picture
	Pattern *pattern.Pattern
}

// Surface is what becomes a mesh's view.Material. The zero one needs none.
type Surface struct {
	Texture
	Wrap            [2]view.Wrap
	Blend, TwoSided bool
	Cutoff          float32
}

// Group is those of a mesh's triangles that are drawn alike, or as many of them as one view.Mesh can hold.
type Group struct {
	Surface Surface
	// Clear is how much of 255 is let through.
	Clear uint8
	// Faces index the mesh's triangles.
	Faces []int32
}

// texture reads a shape's "texture" and "tile".
func (r *reader) texture(v *tomltree.Value, f *Form) {
	given := v.Get("texture")
	if !given.Given() {
		return
	}
	if name := given.Text(""); path.Ext(name) != "" {
		if f.Surface.File = r.picture(given, name); strings.EqualFold(path.Ext(name), ".png") {
			f.Surface.Cutoff = 0.5
		}
	} else {
		p := &pattern.All[given.Choice(0, pattern.Names()...)]
		f.Surface.Pattern, f.Tile = p, p.Tile
	}
	switch tile := v.Get("tile"); {
	case tile.IsList():
		f.Tile[0], f.Tile[1] = pair(tile, 0.01, maxDistance)
	case tile.Given():
		tall := f.Tile[1] / max(f.Tile[0], minLength)
		if file := f.Surface.File; file != nil {
			tall = float64(file.Height) / float64(file.Width)
		}
		f.Tile[0] = tile.Number(1, 0.01, maxDistance)
		f.Tile[1] = f.Tile[0] * tall
	case f.Surface.Pattern == nil:
		f.Surface.Wrap = [2]view.Wrap{view.Clamp, view.Clamp}
	}
}

// picture reads a texture's file, once however often it is named.
func (r *reader) picture(v *tomltree.Value, name string) *view.Picture {
	if p, ok := r.pictures[name]; ok || v.Failed() {
		return p
	}
	data, err := r.open(name, false)
	if err != nil {
		v.Fail(fmt.Sprintf("cannot read the texture %.80q: %v", name, err))
		return nil
	}
	header, _, err := image.DecodeConfig(bytes.NewReader(data))
	if err != nil || min(header.Width, header.Height) < 1 {
		v.Fail(fmt.Sprintf("the texture %.80q is not a PNG or JPEG file", name))
	} else if r.pictures[name], err = r.admit(name, header.Width, header.Height, data); err != nil {
		v.Fail(fmt.Sprintf("the texture %.80q %v", name, err))
	}
	return r.pictures[name]
}

// admit counts a texture against the limits. It decodes nothing: one that is too large to show is reduced when the stage is built.
func (r *reader) admit(name string, width, height int, data []byte) (*view.Picture, error) {
	w, h := sheet.Within(width, height, view.MaxPictureSide)
	if r.spent.pixels+w*h > maxPixels {
		return nil, fmt.Errorf("takes the world past its limit of %d pixels in its textures", maxPixels)
	} else if max(width, height) > view.MaxPictureSide {
		if width > (maxReducedPixels-r.spent.reduced)/height {
			return nil, fmt.Errorf("is %d by %d pixels, which is more than can be reduced; save it at %d a side", width, height, view.MaxPictureSide)
		}
		r.spent.reduced += width * height
		r.warn("The texture %.80q is reduced from %d by %d pixels to %d by %d.", name, width, height, w, h)
	}
	r.spent.pixels += w * h
	return &view.Picture{Width: width, Height: height, File: data}, nil
}

// groups sorts a mesh's triangles by how they are drawn. A texture or a surface that is past a limit is left out, and the mesh is not refused.
func (r *reader) groups(m *modelfile.Model) (groups []Group) {
	pictures := make([]*view.Picture, len(m.Pictures))
	for i, p := range m.Pictures {
		var err error
		if pictures[i], err = r.admit(p.Name, p.Width, p.Height, p.Data); err != nil {
			r.warn("The texture %.80q was left out: it %v.", p.Name, err)
		}
	}
	// The first kind is plain. A material's is at its index plus 1, after that of triangles with none.
	kinds, kindOf := []Group{{}}, make([]int, len(m.Materials)+1)
	for i, material := range m.Materials {
		g := Group{Surface: Surface{TwoSided: material.TwoSided}}
		if material.Blend {
			g.Clear = 255 - max(material.Colour.A, 1)
		}
		if material.Picture != modelfile.None && pictures[material.Picture] != nil {
			g.Surface.File, g.Surface.Blend, g.Surface.Cutoff = pictures[material.Picture], material.Blend, min(max(material.Cutoff, 0), 1)
			g.Surface.Wrap = [2]view.Wrap{view.Wrap(material.Wrap[0]), view.Wrap(material.Wrap[1])}
		}
		kind := slices.IndexFunc(kinds, func(k Group) bool { return k.Surface == g.Surface && k.Clear == g.Clear })
		if kind < 0 && len(kinds) < maxSurfaces {
			kind, kinds = len(kinds), append(kinds, g)
		} else if kind < 0 {
			r.warn("A mesh has more than %d textured or see-through materials, so the rest are plain.", maxSurfaces-1)
		}
		kindOf[i+1] = max(kind, 0)
	}
	for i := range m.Triangles {
		kind := &kinds[kindOf[m.Triangles[i].Material+1]]
		kind.Faces = append(kind.Faces, int32(i))
	}
	for _, kind := range kinds {
		for faces := range slices.Chunk(kind.Faces, MaxMeshTriangles) {
			groups = append(groups, Group{kind.Surface, kind.Clear, faces})
		}
	}
	return groups
}

// split gives a piece that is a mesh a piece for each of its groups. The first collides for them all.
func (p Piece) split() Piece {
	whole := p
	for i, group := range whole.groups {
		part := whole
		part.Group, part.groups, part.Solid = group, nil, whole.Solid && i == 0
		p.pieces = append(p.pieces, part)
	}
	return p
}
