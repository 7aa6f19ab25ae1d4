// Package gallery turns a view's items and ink into instances to draw, from the files that a room stores.
package gallery

import (
	"context"
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/raycast"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

// Gallery keeps what one visit has fetched and made. Its methods may be called from any goroutine, and only Fetch waits.
type Gallery struct{ source asset.Source }

// Hit is where a ray meets an item, in the world. The normal is on the ray's side.
type Hit struct {
	Thing            view.ThingID
	Distance         float32
	Position, Normal mgl32.Vec3
}

// New returns a gallery that fetches nothing until it is asked. Where nothing is stored, as among peers, the source is nil.
func New(source asset.Source) *Gallery { return &Gallery{source} }

// Show replaces the boxes of a view's items, and adds its ink. What is nearest to the eye is fetched first.
func (g *Gallery) Show(v *view.View, eye mgl32.Vec3) {}

// Cast finds the nearest item along a ray, within a limit. It passes through rulers.
func (g *Gallery) Cast(v *view.View, ray raycast.Ray, limit float32) (Hit, bool) { return Hit{}, false }

// File describes an item's file. It is nil until that has been fetched.
func (g *Gallery) File(digest view.Digest) *pb.File { return nil }

// Strokes lists the ink on a page of an item or, if that is 0, in the air, without what is erased. Nobody may modify it.
func (g *Gallery) Strokes(v *view.View, on view.ThingID, page int) []view.Stroke { return nil }

// Close ends all work.
func (g *Gallery) Close() {}

// Export gives write all that people added, as ordinary files. Names are relative paths, with slashes.
func Export(ctx context.Context, source asset.Source, v *view.View, write func(name string, data []byte) error) error {
	return errors.ErrUnsupported
}
