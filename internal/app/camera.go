package app

import (
	"math"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/sight"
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
	// sightRange is the furthest spot that can be pointed at, in metres.
	sightRange = 120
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
	// perch is where an observer is, and heard is the same for other goroutines.
	perch mgl32.Vec3
	heard atomic.Pointer[view.Pose]
}

func (r *room) eyeModes() []string {
	modes := []string{"First person", "Third person", "From above"}
	if r.replay != nil {
		return modes[:thirdPerson]
	}
	if !r.view.Regions {
		return modes[:above]
	}
	return modes
}

func (r *room) startEye() {
	switch {
	case r.view.Regions && r.replay == nil:
		r.eye.mode = above
	case r.app.settings.ThirdPerson:
		r.eye.mode = thirdPerson
	}
	r.eye.perch = r.stage.Min.Add(r.stage.Max).Mul(0.5)
	r.eye.perch[1] = 0
	if len(r.view.Players) > 0 {
		r.eye.perch = r.view.Players[0].Position
	}
	r.eye.perch = r.eye.perch.Add(mgl32.Vec3{0, 3, 6})
	r.camera.Rotation = mgl32.QuatIdent()
}

func (r *room) setEye(mode eyeMode) {
	r.eye.mode = mode % eyeMode(len(r.eyeModes()))
	if !r.view.Regions {
		r.app.settings.ThirdPerson = r.eye.mode == thirdPerson
	}
}

func (r *room) placeCamera() {
	e := &r.eye
	head := pilot.Within(view.Pose{Position: r.me.Position, Rotation: mgl32.QuatIdent()}, r.state.Rig.Head)
	r.camera, r.body.Shoulder, e.inHead = render.Camera{Pose: head}, mgl32.Vec3{}, true
	switch {
	case r.state.Headset:
		r.camera.FieldOfView = 80 * math.Pi / 180
	case e.mode == above:
		r.camera, e.inHead = r.cameraAbove(), false
	case e.mode == thirdPerson:
		aside := head.Rotation.Rotate(shoulder)
		free := sight.Ray{From: head.Position, Along: aside.Normalize()}.Cast(r.stage, aside.Len()+boomGap)
		share := max(0, free-boomGap) / aside.Len()
		r.body.Shoulder = shoulder.Mul(share)
		back := sight.Ray{From: head.Position.Add(aside.Mul(share)), Along: head.Rotation.Rotate(forward).Mul(-1)}
		// The camera comes in at once, so as never to be inside scenery, but eases out.
		e.boom = max(0, min(back.Cast(r.stage, boomLength+boomGap)-boomGap, e.boom+6*r.elapsed))
		r.camera.Position, e.inHead = back.At(e.boom), e.boom < 0.5
	}
}

// cameraAbove fits the whole stage into the window, with -z up.
func (r *room) cameraAbove() render.Camera {
	size, centre := r.stage.Max.Sub(r.stage.Min), r.stage.Max.Add(r.stage.Min).Mul(0.5)
	window, left, right := r.pane(0), float32(leftColumn), float32(rightColumn)
	if r.split.on() {
		left, right = 0, 0
	}
	across := max(size[2]*window.H/(window.H-80), size[0]*window.H/(window.W-left-right))
	centre[0] -= (left - right) / 2 * across / window.H
	centre[1] = across / 2 / float32(math.Tan(aboveAngle/2))
	return render.Camera{Pose: view.Pose{Position: centre, Rotation: mgl32.QuatRotate(-math.Pi/2, mgl32.Vec3{1, 0, 0})}, FieldOfView: aboveAngle}
}

// walkOnMap makes up on the stick up on the screen, and faces the player the way that they go.
func (r *room) walkOnMap(in *desk.Intent) {
	if speed := in.Walk.Len(); speed > 0 {
		r.body.Yaw = float32(math.Atan2(float64(-in.Walk[0]), float64(in.Walk[1]))) - pilot.Yaw(r.state.Space.Rotation)
		in.Walk = mgl32.Vec2{0, speed}
	}
	in.Turn = mgl32.Vec2{}
}

// fly moves an observer, who has no body.
func (r *room) fly(in *desk.Intent) {
	if r.eye.mode == above {
		r.camera = r.cameraAbove()
		return
	}
	r.body.Turn(in, r.elapsed)
	step := r.body.Look().Rotate(mgl32.Vec3{in.Walk[0], 0, -in.Walk[1]}).Mul(flySpeed * r.elapsed)
	if in.Held(desk.Run) {
		step = step.Mul(3)
	}
	r.eye.perch = r.within(r.eye.perch.Add(step))
	r.eye.perch[1] = mgl32.Clamp(r.eye.perch[1], 0.5, 80)
	r.camera = render.Camera{Pose: view.Pose{Position: r.eye.perch, Rotation: r.body.Look()}}
	r.eye.heard.Store(new(r.camera.Pose))
}

// sightLine runs through the crosshair or, from above, the mouse.
func (r *room) sightLine() sight.Ray {
	along := r.camera.Rotation.Rotate(forward)
	if r.eye.mode == above {
		pixel := r.ui.In.Pointer.Mul(r.ui.Scale)
		along = r.camera.Ray(mgl32.Vec2{pixel.X, pixel.Y}, r.ui.Pixels(r.pane(0)).Size())
	}
	return sight.Ray{From: r.camera.Position, Along: along}
}

// spot is the place that the player points at.
func (r *room) spot() (mgl32.Vec3, bool) {
	ray := r.sightLine()
	limit := sightRange + r.camera.Position[1]
	distance := ray.Cast(r.stage, limit)
	return ray.At(distance - 0.02), distance < limit
}

// project finds a point of the world in the window, and how far ahead it is.
func (r *room) project(point mgl32.Vec3) (ui.Point, float32) {
	within := r.ui.Bounds
	pixel, ahead := r.camera.Project(point, r.ui.Pixels(within).Size())
	return ui.Pt(pixel[0], pixel[1]).Mul(1 / r.ui.Scale).Add(ui.Pt(within.X, within.Y)), ahead
}
