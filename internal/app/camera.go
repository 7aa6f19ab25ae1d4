package app

import (
	"math"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene/view"
)

type eyeMode uint8

const (
	firstPerson eyeMode = iota
	thirdPerson
	above
)

const (
	// The camera of the third person is boomLength metres behind, and boomGap clear of scenery.
	boomLength, boomGap = 3.4, 0.3
	// aimRange is the furthest spot that can be pointed at, in metres.
	aimRange   = 120
	aboveAngle = 30 * math.Pi / 180
	// flySpeed is an observer's, in metres a second.
	flySpeed = 6
)

var (
	up, forward = mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, -1}
	shoulder    = mgl32.Vec3{0.6, 0.35, 0}
)

// eye is where the player sees from.
type eye struct {
	mode eyeMode
	// inHead: the camera is so near the player's own head that it must not be drawn.
	inHead bool
	boom   float32
	// freePosition is where an observer is, and heard is the same for other goroutines.
	freePosition mgl32.Vec3
	heard        atomic.Pointer[view.Pose]
}

func (p *play) eyeModes() []string {
	modes := []string{"First person", "Third person", "From above"}
	if p.kind == replayed {
		return modes[:thirdPerson]
	}
	if !p.view.Regions {
		return modes[:above]
	}
	return modes
}

func (p *play) startEye() {
	switch {
	case p.view.Regions && p.kind != replayed:
		p.eye.mode = above
	case p.app.settings.ThirdPerson:
		p.eye.mode = thirdPerson
	}
	p.eye.freePosition = p.stage.Min.Add(p.stage.Max).Mul(0.5)
	p.eye.freePosition[1] = 0
	if len(p.view.Players) > 0 {
		p.eye.freePosition = p.view.Players[0].Position
	}
	p.eye.freePosition = p.eye.freePosition.Add(mgl32.Vec3{0, 3, 6})
	p.camera.Rotation = mgl32.QuatIdent()
}

func (p *play) setEye(mode eyeMode) {
	p.eye.mode = mode % eyeMode(len(p.eyeModes()))
	if !p.view.Regions {
		p.app.settings.ThirdPerson = p.eye.mode == thirdPerson
	}
}

func (p *play) placeCamera() {
	e := &p.eye
	head := pilot.Within(view.Pose{Position: p.me.Position, Rotation: mgl32.QuatIdent()}, p.state.Rig.Head)
	p.camera, p.body.Shoulder, e.inHead = render.Camera{Pose: head}, mgl32.Vec3{}, true
	switch {
	case p.state.Headset:
		p.camera.FieldOfView = 80 * math.Pi / 180
	case e.mode == above:
		p.camera, e.inHead = p.cameraAbove(), false
	case e.mode == thirdPerson:
		aside := head.Rotation.Rotate(shoulder)
		free := raycast.Ray{From: head.Position, Along: aside.Normalize()}.Cast(p.stage, aside.Len()+boomGap)
		share := max(0, free-boomGap) / aside.Len()
		p.body.Shoulder = shoulder.Mul(share)
		back := raycast.Ray{From: head.Position.Add(aside.Mul(share)), Along: head.Rotation.Rotate(forward).Mul(-1)}
		// The camera comes in at once, so as never to be inside scenery, but eases out.
		e.boom = max(0, min(back.Cast(p.stage, boomLength+boomGap)-boomGap, e.boom+6*p.elapsed))
		p.camera.Position, e.inHead = back.At(e.boom), e.boom < 0.5
	}
}

// cameraAbove fits the whole stage into the window, with -z up.
func (p *play) cameraAbove() render.Camera {
	size, centre := p.stage.Max.Sub(p.stage.Min), p.stage.Max.Add(p.stage.Min).Mul(0.5)
	window, left, right := p.pane(0), float32(leftColumn), float32(rightColumn)
	if p.halved {
		left, right = 0, 0
	}
	across := max(size[2]*window.H/(window.H-80), size[0]*window.H/(window.W-left-right))
	centre[0] -= (left - right) / 2 * across / window.H
	centre[1] = across / 2 / float32(math.Tan(aboveAngle/2))
	return render.Camera{Pose: view.Pose{Position: centre, Rotation: mgl32.QuatRotate(-math.Pi/2, mgl32.Vec3{1, 0, 0})}, FieldOfView: aboveAngle}
}

// walkOnMap makes up on the stick up on the screen, and faces the player the way that they go.
func (p *play) walkOnMap(in *desk.Intent) {
	if speed := in.Walk.Len(); speed > 0 {
		p.body.Yaw = float32(math.Atan2(float64(-in.Walk[0]), float64(in.Walk[1]))) - pilot.Yaw(p.state.Space.Rotation)
		in.Walk = mgl32.Vec2{0, speed}
	}
	in.Turn = mgl32.Vec2{}
}

// fly moves an observer, who has no body.
func (p *play) fly(in *desk.Intent) {
	if p.eye.mode == above {
		p.camera = p.cameraAbove()
		return
	}
	p.body.Turn(in, p.elapsed)
	step := p.body.Look().Rotate(mgl32.Vec3{in.Walk[0], 0, -in.Walk[1]}).Mul(flySpeed * p.elapsed)
	if in.Held(desk.Run) {
		step = step.Mul(3)
	}
	p.eye.freePosition = p.within(p.eye.freePosition.Add(step))
	p.eye.freePosition[1] = mgl32.Clamp(p.eye.freePosition[1], 0.5, 80)
	p.camera = render.Camera{Pose: view.Pose{Position: p.eye.freePosition, Rotation: p.body.Look()}}
	p.eye.heard.Store(new(p.camera.Pose))
}

// aimRay runs through the crosshair or, from above, the mouse.
func (p *play) aimRay() raycast.Ray {
	along := p.camera.Rotation.Rotate(forward)
	if p.eye.mode == above {
		pixel := p.ui.In.Pointer.Mul(p.ui.Scale)
		along = p.camera.Ray(mgl32.Vec2{pixel.X, pixel.Y}, p.ui.Pixels(p.pane(0)).Size())
	}
	return raycast.Ray{From: p.camera.Position, Along: along}
}

// spot is the place that the player points at.
func (p *play) spot() (mgl32.Vec3, bool) {
	ray := p.aimRay()
	limit := aimRange + p.camera.Position[1]
	distance := ray.Cast(p.stage, limit)
	return ray.At(distance - 0.02), distance < limit
}

// project finds a point of the world in the window, and how far ahead it is.
func (p *play) project(point mgl32.Vec3) (ui.Point, float32) {
	within := p.ui.Bounds
	pixel, ahead := p.camera.Project(point, p.ui.Pixels(within).Size())
	return ui.Pt(pixel[0], pixel[1]).Mul(1 / p.ui.Scale).Add(ui.Pt(within.X, within.Y)), ahead
}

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
