package desk

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// Eye is where a player sees from.
type Eye uint8

const (
	FirstPerson Eye = iota
	ThirdPerson
	Above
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
	forward  = mgl32.Vec3{0, 0, -1}
	shoulder = mgl32.Vec3{0.6, 0.35, 0}
)

// Eyes names those that the world offers, in order.
func (p *Player) Eyes() []string {
	if p.View.Regions {
		return []string{"First person", "Third person", "From above"}
	}
	return []string{"First person", "Third person"}
}

func (p *Player) placeCamera() {
	head := pilot.Within(view.Pose{Position: p.Me.Position, Rotation: mgl32.QuatIdent()}, p.State.Rig.Head)
	p.Camera, p.Body.Shoulder, p.InHead = drawlist.Camera{Pose: head, FieldOfView: p.FieldOfView}, mgl32.Vec3{}, true
	switch {
	case p.State.Headset:
		p.Camera.FieldOfView = 80 * math.Pi / 180
	case p.Eye == Above:
		p.Camera, p.InHead = p.cameraAbove(), false
	case p.Eye == ThirdPerson:
		aside := head.Rotation.Rotate(shoulder)
		free := raycast.Ray{From: head.Position, Along: aside.Normalize()}.Cast(p.Stage, aside.Len()+boomGap)
		share := max(0, free-boomGap) / aside.Len()
		p.Body.Shoulder = shoulder.Mul(share)
		back := raycast.Ray{From: head.Position.Add(aside.Mul(share)), Along: head.Rotation.Rotate(forward).Mul(-1)}
		// The camera comes in at once, so as never to be inside scenery, but eases out.
		p.boom = max(0, min(back.Cast(p.Stage, boomLength+boomGap)-boomGap, p.boom+6*p.Elapsed))
		p.Camera.Position, p.InHead = back.At(p.boom), p.boom < 0.5
	}
}

// cameraAbove fits the whole stage into the picture, with -z up.
func (p *Player) cameraAbove() drawlist.Camera {
	size, centre := p.Stage.Max.Sub(p.Stage.Min), p.Stage.Max.Add(p.Stage.Min).Mul(0.5)
	width, height, left, right := p.Size[0], p.Size[1], p.Covered[0], p.Covered[1]
	across := max(size[2]*height/max(height-80, 1), size[0]*height/max(width-left-right, 1))
	centre[0] -= (left - right) / 2 * across / height
	centre[1] = across / 2 / float32(math.Tan(aboveAngle/2))
	return drawlist.Camera{Pose: view.Pose{Position: centre, Rotation: mgl32.QuatRotate(-math.Pi/2, mgl32.Vec3{1, 0, 0})}, FieldOfView: aboveAngle}
}

// walkOnMap makes up on the stick up on the screen, and faces the player the way that they go.
func (p *Player) walkOnMap(in *Intent) {
	if speed := in.Walk.Len(); speed > 0 {
		p.Body.Yaw = float32(math.Atan2(float64(-in.Walk[0]), float64(in.Walk[1]))) - pilot.Yaw(p.State.Space.Rotation)
		in.Walk = mgl32.Vec2{0, speed}
	}
	in.Turn = mgl32.Vec2{}
}

// fly moves an observer, who has no body.
func (p *Player) fly(in *Intent) {
	if p.Eye == Above {
		p.Camera = p.cameraAbove()
		return
	}
	p.Body.Turn(in, p.Elapsed)
	step := p.Body.Look().Rotate(mgl32.Vec3{in.Walk[0], 0, -in.Walk[1]}).Mul(flySpeed * p.Elapsed)
	if in.Held(Run) {
		step = step.Mul(3)
	}
	p.Flying = p.within(p.Flying.Add(step))
	p.Flying[1] = mgl32.Clamp(p.Flying[1], 0.5, 80)
	p.Camera = drawlist.Camera{Pose: view.Pose{Position: p.Flying, Rotation: p.Body.Look()}}
}

// Crosshair says whether the player aims with the middle of the picture.
func (p *Player) Crosshair() bool { return p.Eye != Above && !p.Facing() }

// aimRay runs through the crosshair or, from above and before a flat item, the mouse.
func (p *Player) aimRay() raycast.Ray {
	along := p.Camera.Rotation.Rotate(forward)
	if !p.Crosshair() {
		along = p.Camera.Ray(p.Pointer, p.Size)
	}
	return raycast.Ray{From: p.Camera.Position, Along: along}
}

// spot is the place that the player points at.
func (p *Player) spot() (mgl32.Vec3, bool) {
	ray := p.aimRay()
	limit := aimRange + p.Camera.Position[1]
	distance := ray.Cast(p.Stage, limit)
	return ray.At(distance - 0.02), distance < limit
}
