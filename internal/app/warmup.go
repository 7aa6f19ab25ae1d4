package app

import (
	"context"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// warmUp prepares to draw a world once, unseen, while its relays start. The
// first time, a driver can take seconds to compile the shaders, which it then keeps.
func (a *app) warmUp(world string) {
	a.warmingUp = start(a.ctx, func(context.Context) (*view.Stage, error) {
		w, err := scene.Load(world)
		if err != nil {
			return nil, err
		}
		return w.Stage(), nil
	})
}

// drawWarmUp ignores errors, because entering the room meets the same ones and reports them.
func (a *app) drawWarmUp() {
	if !a.warmingUp.finished() {
		return
	}
	stage := a.warmingUp.result
	if a.warmingUp = nil; stage == nil {
		return
	}
	renderer, err := render.New(stage)
	if err != nil {
		return
	}
	defer renderer.Close()
	// From the stage's edge, with a solid ball and a see-through one ahead, every shader has something to draw.
	camera := render.Camera{Pose: view.Pose{Position: mgl32.Vec3{0, 8, stage.Max[2]}, Rotation: upright}}
	ball := view.Instance{Pose: view.Pose{Position: mgl32.Vec3{0, 3, stage.Max[2] - 20}}, Scale: mgl32.Vec3{3, 3, 3}, Colour: palette.White, Shadow: true}
	glass := ball
	glass.Colour.A /= 2
	picture := ebiten.NewImage(64, 64)
	defer picture.Deallocate()
	renderer.Draw(picture, &view.View{Instances: []view.Instance{ball, glass}}, camera)
}
