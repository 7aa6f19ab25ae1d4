package asset

import (
	"context"
	"errors"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// Limits of what is added.
const (
	// MaxBytes bounds a file together with those that it names.
	MaxBytes = 256 << 20
	MaxPages = 500
)

// Extensions are those of the files that can be added.
var Extensions = []string{".glb", ".gltf", ".obj", ".stl", ".zip", ".png", ".jpg", ".jpeg", ".pdf"}

// Input is a file to add.
type Input struct {
	// Name is a path with slashes, as Open would take it.
	Name string
	Data []byte
	// Open, unless nil, has the files that a model names.
	Open modelfile.Open
	// Without Pages a PDF is refused.
	Pages PageRenderer
	// Progress, unless nil, is called often, from 0 to 1, on the goroutine that called Convert.
	Progress func(share float32)
}

// PageRenderer returns a PNG or JPEG file for each page of a PDF. It calls progress, unless that is nil, after each.
type PageRenderer func(ctx context.Context, pdf []byte, progress func(done, total int)) (pages [][]byte, err error)

// Convert makes a model, a picture or a document ready to add.
func Convert(context.Context, Input) (*Asset, error) { return nil, errors.ErrUnsupported }

// Roots returns, of files that were dropped together, those that are things and not another's MTL, buffer or texture.
func Roots(names []string) []string { return names }

// ReadModel reads a File's geometry, in the item's frame. The parts are in the order of the File's.
func ReadModel(geometry []byte, textures []*view.Picture) (whole *view.Model, parts []*view.Model, err error) {
	return nil, nil, errors.ErrUnsupported
}

// ReadSheet checks a texture, a picture or a page.
func ReadSheet(sheet *pb.Sheet, data []byte) (*view.Picture, error) {
	return &view.Picture{Width: int(sheet.GetWidth()), Height: int(sheet.GetHeight()), File: data}, nil
}
