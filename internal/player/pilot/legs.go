package pilot

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// The speeds at full stick, in metres a second.
	walkSpeed, runSpeed = 3, 5.5
	// walkChange is the least change of velocity worth an input, in metres a second.
	walkChange = 0.05
	// A stick within stickRest of its centre is at rest: worn ones drift.
	stickRest = 0.15
	// A stick is flicked beyond stickFlick, and again only after a return within stickReturn.
	stickFlick, stickReturn = 0.7, 0.35
	snapAngle               = math.Pi / 6
	// A teleport lands where a stone would, thrown at arcSpeed metres a second.
	arcSpeed, arcGravity = 10, 9.8
	arcPoints            = 16
)

// legs walk, turn and teleport.
type legs struct {
	// velocity is the last that was sent, which the world may since have forgotten.
	velocity  mgl32.Vec3
	forgotten bool
	nextAt    time.Duration
	// flicked is true from a flick of the turning stick until it returns.
	flicked, aiming bool
}

func deadZone(stick mgl32.Vec2) mgl32.Vec2 {
	length := stick.Len()
	if length <= stickRest {
		return mgl32.Vec2{}
	}
	return stick.Mul((min(length, 1) - stickRest) / (1 - stickRest) / length)
}

// walk sends the velocity that the stick asks for. Starts and stops go at once.
func (d *driver) walk(now time.Duration) {
	stick := deadZone(d.controls.Hands[view.Left].Stick)
	facing := yawed(Yaw(d.space().Rotation.Mul(d.controls.Head.Rotation)))
	if d.me.Rides != 0 && !d.me.Seated {
		// A rider may look around without steering.
		facing = yawed(d.me.Heading)
	}
	velocity := facing.Rotate(mgl32.Vec3{stick.X(), 0, -stick.Y()}).Mul(walkSpeed)
	if d.controls.Run {
		velocity = velocity.Mul(runSpeed / walkSpeed)
	}
	startsOrStops := (velocity.Len() == 0) != (d.legs.velocity.Len() == 0)
	if !startsOrStops && !d.legs.forgotten && (now < d.legs.nextAt || velocity.Sub(d.legs.velocity).Len() < walkChange) {
		return
	}
	mm := scene.Millis(velocity)
	if d.send(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: mm.X, ZMmS: mm.Z}}}) {
		d.legs.velocity, d.legs.forgotten, d.legs.nextAt = velocity, false, now+inputPeriod-slack
	}
}

// steer reads the turning stick: sideways is a snap turn, and forward aims a
// teleport that happens when the stick is let go.
func (d *driver) steer() {
	stick := d.controls.Hands[view.Right].Stick
	l := &d.legs
	if !d.controls.Hands[d.pointer()].Tracked {
		l.aiming = false
	}
	switch {
	case stick.Len() < stickReturn:
		if l.aiming {
			arc := d.arc()
			d.teleport(d.me.Position.Add(arc[len(arc)-1]))
		}
		l.flicked, l.aiming = false, false
	case l.flicked || stick.Len() < stickFlick:
	case mgl32.Abs(stick.X()) > mgl32.Abs(stick.Y()):
		l.flicked = true
		d.pivot(-float32(math.Copysign(snapAngle, float64(stick.X()))))
	default:
		l.flicked = true
		l.aiming = stick.Y() > 0 && !d.hands[view.Left].busy() && !d.hands[view.Right].busy()
	}
}

// pointer is the hand that has the turning stick.
func (d *driver) pointer() view.Side {
	if d.options.LeftHanded && !d.controls.Desk {
		return view.Left
	}
	return view.Right
}

// arc runs from the pointing hand to the level of the player's feet.
func (d *driver) arc() []mgl32.Vec3 {
	aim := Within(d.space(), d.hands[d.pointer()].aim)
	velocity := aim.Rotation.Rotate(forward).Mul(arcSpeed)
	rise, height := float64(velocity.Y()), float64(max(aim.Position.Y(), 0))
	flight := float32(rise+math.Sqrt(rise*rise+2*arcGravity*height)) / arcGravity
	points := make([]mgl32.Vec3, arcPoints)
	for i := range points {
		t := flight * float32(i) / (arcPoints - 1)
		points[i] = aim.Position.Add(velocity.Mul(t)).Sub(up.Mul(arcGravity / 2 * t * t))
	}
	points[arcPoints-1][1] = 0
	return points
}

func (d *driver) teleport(to mgl32.Vec3) {
	d.send(&pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: scene.Millis(to)}}})
}
