package render

import (
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/scene/view"
)

// Renderer draws views of one stage.
type Renderer struct {
	// Scale is the 3D resolution as a multiple of the destination's, up to 2. 0 is the best.
	Scale float32

	stage *view.Stage
	stats Stats
}

// Stats describes the last picture drawn.
type Stats struct {
	DrawCalls, Triangles, Spheres int
	// Scale is the resolution that was used, and Time how long Draw took.
	Scale float32
	Time  time.Duration
}

// New prepares to draw a stage.
func New(stage *view.Stage) (*Renderer, error) { return &Renderer{stage: stage}, nil }

// Draw covers dst with the stage and the view's instances.
func (r *Renderer) Draw(dst *ebiten.Image, _ *view.View, _ Camera) { dst.Fill(r.stage.Sky.Horizon) }

// Stats describes the last picture drawn.
func (r *Renderer) Stats() Stats { return r.stats }

// Close frees the renderer's textures.
func (r *Renderer) Close() {}
