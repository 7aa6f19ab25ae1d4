package app

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
)

var up, forward = mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, -1}

func (p *play) eyeModes() []string {
	if p.kind == replayed {
		return p.Eyes()[:desk.ThirdPerson]
	}
	return p.Eyes()
}

func (p *play) startEye() {
	if p.Start(); p.kind == replayed {
		p.Eye = desk.FirstPerson
	}
	if p.Eye == desk.FirstPerson && p.app.settings.ThirdPerson {
		p.Eye = desk.ThirdPerson
	}
}

func (p *play) setEye(mode desk.Eye) {
	p.Eye = mode % desk.Eye(len(p.eyeModes()))
	if !p.view.Regions {
		p.app.settings.ThirdPerson = p.Eye == desk.ThirdPerson
	}
}

// project finds a point of the world in the window, and how far ahead it is.
func (p *play) project(point mgl32.Vec3) (ui.Point, float32) {
	pixel, ahead := p.Camera.Project(point, sizeOf(p.ui.Bounds))
	return p.inPane(pixel), ahead
}

// inPane finds a pixel of the pane that is being drawn in the window.
func (p *play) inPane(pixel mgl32.Vec2) ui.Point {
	return ui.Pt(p.ui.Bounds.X+pixel[0], p.ui.Bounds.Y+pixel[1])
}

func sizeOf(r ui.Rect) mgl32.Vec2 { return mgl32.Vec2{r.W, r.H} }

// pane is the part of the window that holds the player's own picture, if i is 0, or the twin's, if 1.
func (p *play) pane(i int) ui.Rect {
	whole := ui.Rect{W: float32(p.ui.In.Size.X) / p.ui.Scale, H: float32(p.ui.In.Size.Y) / p.ui.Scale}
	if !p.halved {
		return whole
	}
	// Panes of one size share the renderer's textures. The divider covers any odd pixel.
	half := float32(p.ui.In.Size.X/2) / p.ui.Scale
	return ui.Rect{X: float32(i) * (whole.W - half), W: half, H: whole.H}
}
