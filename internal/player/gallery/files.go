package gallery

import (
	"context"
	"errors"
	"fmt"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A pixel takes pixelBytes with its reductions, and a model about geometryGrowth times its stored size.
	pixelBytes, geometryGrowth = 6, 6
	// quietFailures of a fetch are not worth telling of.
	quietFailures = 1
)

// progress is how far the files of one item have come.
type progress struct {
	got, total int64
	problem    string
}

// note adds a task that ends with a blob of some size, and says whether it has.
func (p *progress) note(t *task, size uint64) bool {
	p.total += int64(size)
	switch {
	case t.arrived():
		p.got += int64(size)
	case t.done:
		p.fail(t.err)
	case t.failures > quietFailures && t.got.Load() == 0:
		p.problem = "Still trying to fetch it: " + t.err.Error()
	default:
		p.got += min(t.got.Load(), int64(size))
	}
	return t.arrived()
}

func (p *progress) fail(err error) { p.problem = "It cannot be shown: " + err.Error() }

func (p progress) share() float32 { return float32(p.got) / float32(max(p.total, 1)) }

// file is an item's description, with what its model takes to show.
type file struct {
	*pb.File
	modelBytes int64
}

func sheetBytes(s *pb.Sheet) int64 {
	return pixelBytes * int64(min(s.GetWidth(), view.MaxPictureSide)*min(s.GetHeight(), view.MaxPictureSide))
}

// read returns the task of something that is quick to read from a blob, or the blob's own until that has come.
func (c *cache) read(k key, size uint64, distance float32, read func(data []byte) (any, error)) *task {
	if t := c.find(k, distance); t != nil {
		return t
	}
	blob := c.blob(k.digest, size, distance)
	if !blob.arrived() {
		return blob
	}
	value, err := read(blob.data)
	return c.keep(k, result{value: value, size: blob.size}, err)
}

func (c *cache) file(digest view.Digest, distance float32) (_ *file, p progress) {
	t := c.read(key{kind: fileKind, digest: digest}, 0, distance, func(data []byte) (any, error) {
		described, err := asset.ReadFile(data)
		f := &file{described, geometryGrowth * int64(min(described.GetGeometry().GetSize(), 1<<32))}
		for _, texture := range described.GetTextures() {
			f.modelBytes += sheetBytes(texture)
		}
		return f, err
	})
	if !p.note(t, 0) {
		return nil, p
	}
	return t.value.(*file), p
}

// sheet returns a texture, a picture or a page, or nil.
func (c *cache) sheet(s *pb.Sheet, distance float32, p *progress) *face {
	blob := s.GetBlob()
	t := c.read(key{kind: sheetKind, digest: view.AsDigest(blob.GetDigest())}, blob.GetSize(), distance, func(data []byte) (any, error) {
		picture, err := asset.ReadSheet(s, data)
		if err != nil {
			return nil, err
		}
		return newFace(picture), nil
	})
	if !p.note(t, blob.GetSize()) {
		return nil
	}
	return t.value.(*face)
}

// assembly is a model, whole and in parts.
type assembly struct {
	whole *view.Model
	parts []*view.Model
}

// model returns what an item shows of its file, or nil.
func (c *cache) model(item *view.Item, f *file, distance float32) (_ *view.Model, p progress) {
	k := key{kind: modelKind, digest: item.File}
	t := c.find(k, distance)
	if t == nil {
		if f.GetGeometry() == nil {
			p.fail(errors.New("its file has no model"))
			return nil, p
		}
		geometry := c.blob(view.AsDigest(f.Geometry.GetDigest()), f.Geometry.GetSize(), distance)
		complete := p.note(geometry, f.Geometry.GetSize())
		var textures []*view.Picture
		for _, texture := range f.GetTextures() {
			if sheet := c.sheet(texture, distance, &p); sheet != nil {
				textures = append(textures, sheet.picture)
			}
		}
		if !complete || len(textures) < len(f.GetTextures()) {
			return nil, p
		}
		data := geometry.data
		t = c.start(k, computing, distance, func(ctx context.Context) (result, error) {
			whole, parts, err := asset.ReadModelPausing(data, textures, func() bool { return pause(ctx) })
			return result{value: assembly{whole, parts}, size: f.modelBytes}, err
		})
	}
	if p = (progress{got: 1, total: 1}); !p.note(t, 0) {
		return nil, p
	}
	switch a := t.value.(assembly); {
	case item.Part == 0:
		return a.whole, p
	case item.Part > 0 && item.Part <= len(a.parts):
		return a.parts[item.Part-1], p
	}
	p.fail(fmt.Errorf("its file has no part %d", item.Part))
	return nil, p
}
