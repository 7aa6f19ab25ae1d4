package asset

import (
	"bytes"
	"context"
	"fmt"
	"io/fs"
	"path"
	"slices"
	"strings"
	"unicode"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/sheet"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// Limits of what is added. Those of a model and of a picture are in the package modelfile.
const (
	// MaxBytes bounds a file together with those that it names, and each blob that is made from them.
	MaxBytes = 256 << 20
	MaxPages = 500
)

// These are the rules' limits, which the package scene gives too. A name is in characters.
const maxParts, maxTitle, maxPartName = 128, 120, 60

// readShare is how much of the progress reading the file counts for.
const readShare = 0.1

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
	// Progress, unless nil, is called often, from 0 to 1, on the goroutine that called Convert or on that of Pages.
	Progress func(share float32)
}

// PageRenderer returns a PNG or JPEG file for each page of a PDF, and a sentence for each thing that they lack. It calls progress, unless that is nil, after each page.
type PageRenderer func(ctx context.Context, pdf []byte, progress func(done, total int)) (pages [][]byte, warnings []string, err error)

// converter builds one asset.
type converter struct {
	Input
	*Asset
	ctx    context.Context
	stored map[view.Digest]bool
}

// Convert makes a model, a picture or a document ready to add. It goes by what is in the file before its name.
// An error names the file, and says what to do.
func Convert(ctx context.Context, in Input) (*Asset, error) {
	if in.Name = strings.ReplaceAll(in.Name, `\`, "/"); !fs.ValidPath(in.Name) {
		in.Name = path.Base(strings.ToValidUTF8(in.Name, "_"))
	}
	title := shorten(path.Base(in.Name), maxTitle)
	c := &converter{in, &Asset{Add: &pb.Add{Title: title}, File: new(pb.File)}, ctx, map[view.Digest]bool{}}
	var convert func() error
	switch {
	case len(in.Data) == 0:
		return nil, fmt.Errorf("%s is empty", title)
	case len(in.Data) > MaxBytes:
		return nil, fmt.Errorf("%s is larger than the limit of %d MiB", title, MaxBytes>>20)
	case sheet.Is(in.Data):
		convert = c.picture
	case isPDF(in.Name, in.Data):
		convert = c.document
	default:
		m, err := c.readModel()
		if err != nil {
			return nil, err
		}
		convert = func() error { return c.model(m) }
	}
	if err := c.report(readShare); err != nil {
		return nil, err
	} else if err := convert(); err != nil {
		return nil, fmt.Errorf("%s: %w", title, err)
	}
	c.File.Originals = slices.Insert(c.File.Originals, 0, &pb.Original{Name: c.Name, Blob: c.store(c.Data)})
	described, err := proto.MarshalOptions{Deterministic: true}.Marshal(c.File)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", title, err)
	}
	c.Add.File = c.store(described).GetDigest()
	if err := c.report(1); err != nil {
		return nil, err
	}
	return c.Asset, nil
}

// isPDF allows for what some programs put before the mark, as readers of PDF do.
func isPDF(name string, data []byte) bool {
	at := bytes.Index(data[:min(len(data), 1024)], []byte("%PDF-"))
	return at == 0 || at > 0 && extension(name) == ".pdf"
}

func extension(name string) string { return strings.ToLower(path.Ext(name)) }

// shorten makes a name safe to show.
func shorten(name string, characters int) string {
	kept := slices.DeleteFunc([]rune(name), func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Bidi_Control) })
	return string(kept[:min(len(kept), characters)])
}

// report returns an error once the conversion is no longer wanted.
func (c *converter) report(share float32) error {
	if c.Progress != nil {
		c.Progress(share)
	}
	return c.ctx.Err()
}

func (c *converter) warn(format string, values ...any) {
	const most = 30
	if len(c.File.Warnings) < most {
		c.File.Warnings = append(c.File.Warnings, strings.ToValidUTF8(fmt.Sprintf(format, values...), ""))
	}
}

// store keeps one copy of a blob, however often it is named.
func (c *converter) store(data []byte) *pb.Blob {
	digest := view.DigestOf(data)
	if !c.stored[digest] {
		c.stored[digest], c.Blobs = true, append(c.Blobs, data)
	}
	return &pb.Blob{Digest: digest[:], Size: uint64(len(data))}
}
