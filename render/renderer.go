package render

import (
	"fmt"
	"image"
	"math"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/render/internal/batch"
	"github.com/tandem-vr/tandem/render/internal/passes"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	bestScale, leastScale = 2, 0.1
	// mostPixels limits supersampling, which a dense screen has less need of.
	mostPixels = 3840 * 2160
	// Meshes are chosen for the focal length, in pixels, within these limits. One
	// keeps avatars' outlines at a low resolution, and the other bounds the CPU's work.
	coarsestDetail, finestDetail = 450, 700
	// mirrorHeight is the most rows in the picture that water reflects.
	mirrorHeight = 540
	// lowestEye keeps the camera above the ground, in metres.
	lowestEye = 0.02
	// modelTriangles is what all models together may cost in a picture. It bounds the CPU's work. With a third less, an assembly of gears is plainly faceted.
	modelTriangles = 72_000
	// longestPreload is how long New waits for the stage's pictures.
	longestPreload = 500 * time.Millisecond
)

var limits = drawlist.Limits{Triangles: 14 * modelTriangles, FrameTriangles: modelTriangles / 9, TextureBytes: 512 << 20}

// device makes the window's resources.
type device struct {
	batch.Shapes
	passes.Textures
}

// Renderer draws views of one stage.
type Renderer struct {
	// Scale is the 3D resolution as a multiple of the destination's, up to 2. 0 is the best.
	Scale float32

	store  *drawlist.Store
	batch  *batch.Batch
	passes *passes.Passes
	pool   *pool
	began  time.Time
	stats  Stats
}

// Stats describes the last picture drawn.
type Stats struct {
	DrawCalls, Triangles, Spheres int
	// Scale is the resolution that was used, and Time how long Draw took.
	Scale float32
	Time  time.Duration
	// Waiting says that it lacked a picture or a level of detail that a later one will have.
	Waiting bool
}

// New prepares to draw a stage. It may be called from any goroutine.
func New(stage *view.Stage) (*Renderer, error) {
	r := &Renderer{store: drawlist.NewStore(device{}, limits), pool: findPool(&stage.Ground)}
	var err error
	if r.batch, err = batch.New(stage, r.store); err == nil {
		r.passes, err = passes.New(stage)
	}
	if err != nil {
		return nil, fmt.Errorf("cannot draw %q: %w", stage.Title, err)
	}
	r.began = time.Now()
	for r.batch.Preload(); r.store.Waiting() && time.Since(r.began) < longestPreload; r.batch.Preload() {
		time.Sleep(time.Millisecond)
		r.store.Next()
	}
	return r, nil
}

// Draw covers dst with the stage and the view's instances.
func (r *Renderer) Draw(dst *ebiten.Image, v *view.View, c Camera) {
	began, bounds := time.Now(), dst.Bounds()
	if bounds.Empty() {
		return
	}
	r.stats, r.passes.Calls = Stats{Scale: r.scale(bounds.Size())}, 0
	size := scaled(bounds.Size(), r.stats.Scale)
	c.Position[1] = max(c.Position[1], lowestEye)

	r.store.Next()
	r.reflect(v, c, size)
	lens := c.lens(size)
	r.fill(batch.Picture{Lens: lens, Window: lens.Whole(), Detail: min(max(lens.Focal, coarsestDetail), finestDetail), ModelTriangles: modelTriangles}, v)
	// Clouds and ripples start again each day, before their clock loses precision.
	picture := r.passes.Picture(r.batch, r.pool.bounds(&lens), float32((began.Sub(r.began) % (24 * time.Hour)).Seconds()))
	r.passes.Stretch(dst, picture)
	r.stats.DrawCalls, r.stats.Time, r.stats.Waiting = r.passes.Calls, time.Since(began), r.store.Waiting()
}

// reflect draws the world upside down, small and coarse, where water is in sight.
func (r *Renderer) reflect(v *view.View, c Camera, size image.Point) {
	lens := c.lens(scaled(size, min(0.5, mirrorHeight/float32(size.Y))))
	window := r.pool.bounds(&lens)
	if window.Empty() || window.Bottom-window.Top < 3 {
		return
	}
	r.fill(batch.Picture{Lens: lens.Mirrored(), Window: window, Detail: min(lens.Focal, finestDetail) / 4, ModelTriangles: modelTriangles / 12, Mirror: true}, v)
	r.passes.Mirror(r.batch)
}

func (r *Renderer) fill(p batch.Picture, v *view.View) {
	b := r.batch
	b.Fill(p, v.Instances)
	r.stats.Triangles += b.MeshTriangles()
	r.stats.Spheres += len(b.Balls.Vertices) / 4
}

func (r *Renderer) scale(size image.Point) float32 {
	most := min(max(float32(math.Sqrt(mostPixels/float64(size.X*size.Y))), 1), bestScale)
	if !(r.Scale > 0) {
		return most
	}
	return min(max(r.Scale, leastScale), most)
}

func scaled(size image.Point, by float32) image.Point {
	return image.Pt(max(int(float32(size.X)*by+0.5), 2), max(int(float32(size.Y)*by+0.5), 2))
}

// Stats describes the last picture drawn.
func (r *Renderer) Stats() Stats { return r.stats }

// Close frees the renderer's textures.
func (r *Renderer) Close() {
	r.passes.Close()
	r.store.Close()
}
