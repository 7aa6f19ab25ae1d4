package asset

import (
	"path"
	"slices"
	"strings"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// The extensions of what a model may name. A texture that cannot be shown is still kept with it.
var (
	pieceExtensions   = []string{".mtl", ".bin", ".glbin", ".glbuf"}
	textureExtensions = []string{".png", ".jpg", ".jpeg", ".tga", ".bmp", ".tif", ".tiff", ".gif", ".webp", ".ktx2", ".dds"}
)

func isCompanion(name string) bool {
	return slices.Contains(pieceExtensions, extension(name)) || slices.Contains(textureExtensions, extension(name))
}

// Roots returns, of files that were dropped together, those that are things and not another's MTL, buffer or texture.
// It goes by their names, so a picture that comes with a glTF file, or with an OBJ and its MTL, is taken for a texture.
func Roots(names []string) []string {
	has := func(kind string) bool {
		return slices.ContainsFunc(names, func(name string) bool { return extension(name) == kind })
	}
	textured := has(".gltf") || has(".obj") && has(".mtl")
	model := textured || has(".obj") || has(".glb") || has(".stl")
	roots := slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		kind, base := extension(name), strings.ToLower(path.Base(name))
		// Systems leave the first of these in folders, and a model that was downloaded has its licence.
		return strings.HasPrefix(base, ".") || base == "thumbs.db" || base == "desktop.ini" ||
			model && (kind == ".txt" || slices.Contains(pieceExtensions, kind)) || textured && isCompanion(name)
	})
	if len(roots) == 0 {
		// Convert then says what is wrong with them.
		return names
	}
	return roots
}

// Pictures returns, of files that were dropped together, the PNG and JPEG files that [Roots] takes for textures.
func Pictures(names []string) []string {
	roots := Roots(names)
	return slices.DeleteFunc(slices.Clone(names), func(name string) bool {
		return slices.Contains(roots, name) || !slices.Contains([]string{".png", ".jpg", ".jpeg"}, extension(name)) || path.Base(name)[0] == '.'
	})
}

// Unused strikes from some pictures those that an asset shows. They are named as the file that it was made from is.
func (a *Asset) Unused(from string, pictures []string) []string {
	originals := a.File.GetOriginals()
	return slices.DeleteFunc(pictures, func(picture string) bool {
		return slices.ContainsFunc(originals, func(o *pb.Original) bool {
			// The first original is the file itself, so what its name lacks is the folder of them all.
			return strings.EqualFold(path.Clean(picture), path.Join(strings.TrimSuffix(from, originals[0].GetName()), o.GetName()))
		})
	})
}
