package pilot

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

var (
	up      = mgl32.Vec3{0, 1, 0}
	forward = mgl32.Vec3{0, 0, -1}
)

// Within returns a pose that is given in a space, as seen from outside that space.
func Within(space, pose view.Pose) view.Pose {
	return view.Pose{
		Position: space.Position.Add(space.Rotation.Rotate(pose.Position)),
		Rotation: space.Rotation.Mul(pose.Rotation),
	}
}

// Yaw returns the turn about y of whoever looks along a rotation, even straight up or down.
func Yaw(rotation mgl32.Quat) float32 {
	ahead := rotation.Rotate(forward).Add(up.Cross(rotation.Rotate(mgl32.Vec3{1, 0, 0})))
	return float32(math.Atan2(float64(-ahead.X()), float64(-ahead.Z())))
}

func yawed(angle float32) mgl32.Quat { return mgl32.QuatRotate(angle, up) }

// space returns where tracking space lies, relative to the body.
func (d *driver) space() view.Pose {
	heading := view.Pose{Position: up.Mul(-d.sunk), Rotation: yawed(d.me.Heading)}
	if d.controls.Desk {
		return heading
	}
	return Within(heading, view.Pose{Position: d.shift, Rotation: yawed(d.turn)})
}

// pivot turns tracking space about the head, so that the eyes stay where they are.
func (d *driver) pivot(angle float32) {
	head := d.controls.Head.Position
	before := yawed(d.turn).Rotate(head)
	d.turn = float32(math.Remainder(float64(d.turn+angle), 2*math.Pi))
	d.shift = d.shift.Add(before.Sub(yawed(d.turn).Rotate(head)))
}

// place fits tracking space to the head's height, and perhaps centres it under the head.
func (d *driver) place(centre bool) {
	d.placed = true
	head := yawed(d.turn).Rotate(d.controls.Head.Position)
	if centre {
		d.shift = head.Mul(-1)
	}
	d.shift[1] = 0
	if d.options.Seated {
		d.shift[1] = EyeHeight - head.Y()
	}
}

func (d *driver) recentre() {
	if d.headset() {
		d.turn = -Yaw(d.controls.Head.Rotation)
		d.place(true)
	}
}

// sit lowers the eyes to a seat's height, or raises them again. Whoever really sits is not lowered twice.
func (d *driver) sit(seated bool) {
	if d.sunk = 0; seated && d.headset() {
		d.sunk = max(d.controls.Head.Position.Y()+d.shift.Y()-view.SeatedEyeHeight, 0)
	} else if seated {
		d.sunk = EyeHeight - view.SeatedEyeHeight
	}
}

func (d *driver) setOptions(o Options) {
	if o.Seated != d.options.Seated {
		d.placed = false
	}
	d.options = o
}

// capped shortens a vector to a length.
func capped(v mgl32.Vec3, length float32) mgl32.Vec3 {
	if l := v.Len(); l > length {
		return v.Mul(length / l)
	}
	return v
}
