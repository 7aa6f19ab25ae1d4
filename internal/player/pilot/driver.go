package pilot

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	posePeriod = time.Second / 60
	// inputPeriod spaces continuous inputs, and looks at the world.
	inputPeriod = time.Second / 30
	// slack keeps a timer that fires a little early from halving a rate.
	slack = time.Millisecond
	// headsetSilence, plus a pose period, must stay under a quarter of a second.
	headsetSilence = 220 * time.Millisecond
	// deskSilence outlasts the slowest frame of a window.
	deskSilence = 2 * time.Second
)

// driver is a pilot's logic. It has no clock or goroutine: callers pass the time.
type driver struct {
	room    Room
	options Options
	items   Items
	casts   [2]lastCast

	// The world as last seen, and the player in it.
	view   view.View
	me     view.Player
	seenAt time.Duration

	controls Controls
	// live is true once controls have come, and false again when none have come for too long.
	live            bool
	heardAt, tickAt time.Duration
	// placed is false until a headset's first head pose has been fitted to the options.
	placed bool

	// Tracking space is turned by turn and then shifted, before the body's heading.
	turn  float32
	shift mgl32.Vec3
	// sunk is how far a seat lowers it.
	sunk float32

	legs   legs
	region region
	hands  [2]hand
}

func newDriver(room Room) *driver {
	d := &driver{room: room}
	d.controls = Controls{Desk: true, Head: view.Pose{Position: mgl32.Vec3{0, EyeHeight, 0}, Rotation: mgl32.QuatIdent()}}
	d.look(0)
	return d
}

func (d *driver) headset() bool { return d.live && !d.controls.Desk }

func (d *driver) look(now time.Duration) {
	d.room.View(&d.view)
	d.seenAt = now
	if me := d.view.Player(d.room.Me()); me != nil {
		d.follow(me)
	}
}

// follow takes the player from a new view. If they have just got on a vehicle, it centres a headset on the seat.
func (d *driver) follow(me *view.Player) {
	if me.Rides != d.me.Rides {
		if me.Rides != 0 {
			d.recentre()
		}
		d.sit(me.Seated)
	}
	// The world stops a player who was away, though their stick has not moved.
	if back := d.me.Away && !me.Away || d.me.ID != me.ID; back && d.legs.velocity.Len() > 0 {
		d.legs.forgotten = true
	}
	d.me = *me
}

// send reports whether the room took an input. It refuses them only while it is lost or closed.
func (d *driver) send(input *pb.Input) bool { return d.room.Send(input) == nil }

func (d *driver) set(now time.Duration, c Controls) {
	if c.Desk && d.headset() {
		return
	}
	if d.live && c.Desk != d.controls.Desk {
		d.rest(now)
	}
	posed := c.Head.Rotation != mgl32.Quat{}
	if !posed {
		c.Head = d.controls.Head
	}
	if d.options.LeftHanded && !c.Desk {
		c = c.swapped()
	}
	if c.Time == 0 {
		c.Time = now
	}
	d.live, d.heardAt = true, now
	before := d.controls
	d.controls = c
	if !c.Desk && posed && (c.Recentred || !d.placed) {
		d.place(c.Recentred)
		d.sit(d.me.Seated)
	}
	d.act(now, before)
}

// rest makes the controls neutral. Whatever was held is dropped, not thrown.
func (d *driver) rest(now time.Duration) {
	before := d.controls
	d.controls, d.live = before.neutral(), false
	d.legs.aiming = false
	d.act(now, before)
}

func (d *driver) act(now time.Duration, before Controls) {
	if d.controls.Hands[view.Right].Primary && !before.Hands[view.Right].Primary {
		d.send(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}})
	}
	for side := range d.hands {
		d.useHand(now, view.Side(side))
	}
	d.steer()
	d.influence(now)
	d.walk(now)
}

func (d *driver) tick(now time.Duration) {
	silence := headsetSilence
	if d.controls.Desk {
		silence = deskSilence
	}
	if d.live && now-d.heardAt >= silence {
		d.rest(now)
	}
	if now-d.seenAt >= inputPeriod-slack {
		d.look(now)
	}
	elapsed := float32(min(now-d.tickAt, inputPeriod).Seconds())
	d.tickAt = now
	for side := range d.hands {
		d.hands[side].reach(deadZone(d.controls.Hands[view.Right].Stick).Y() * reachSpeed * elapsed)
		d.carry(now, view.Side(side))
	}
	d.resize(deadZone(d.controls.Hands[view.Right].Stick).Y() * reachSpeed * elapsed)
	d.influence(now)
	d.walk(now)
	d.room.SendPose(d.rig())
}

func (d *driver) rig() view.Rig {
	space := d.space()
	rig := view.Rig{Head: Within(space, d.controls.Head)}
	for side, hand := range d.controls.Hands {
		if !hand.Tracked || hand.Lowered >= 1 {
			rig.Hands[side].Rotation = mgl32.QuatIdent()
			continue
		}
		if hand.Lowered > 0 {
			hand.Grip = hand.Grip.Blend(hanging(d.controls.Head, view.Side(side)), hand.Lowered)
		}
		if h := &d.hands[side]; hand.Shape == view.Open && h.closed {
			hand.Shape = view.Fist
			// A squeeze of an empty hand leaves the trigger finger out.
			if h.held == 0 && hand.Trigger < openAt {
				// Its ray runs where the controller aims, which is not along its grip.
				hand.Shape, hand.Grip = view.Point, hand.Aim
			}
		}
		rig.Hands[side] = view.Hand{Pose: Within(space, hand.Grip), Tracked: true, Shape: hand.Shape}
	}
	return rig
}

// hanging is about where a hand is whose arm hangs from under a head.
func hanging(head view.Pose, side view.Side) view.Pose {
	hand := view.Pose{Position: mgl32.Vec3{0.23 * float32(2*int(side)-1), -0.86, 0}, Rotation: mgl32.QuatRotate(-1.4, mgl32.Vec3{1, 0, 0})}
	return Within(view.Pose{Position: head.Position, Rotation: yawed(Yaw(head.Rotation))}, hand)
}

func (d *driver) state() State {
	s := State{Rig: d.rig(), Space: d.space(), Headset: d.headset(), Pace: d.legs.velocity.Len() / walkSpeed}
	for side := range d.hands {
		h := &d.hands[side]
		s.Hands[side] = HandState{Aim: Within(s.Space, h.aim), Held: h.held}
		if h.held != 0 {
			s.Hands[side].Point = Within(s.Space, h.holding()).Position
		} else if thing, _ := d.target(view.Side(side)); thing != nil {
			s.Hands[side].Target = thing.ID
		}
	}
	if d.legs.aiming {
		s.Arc = d.arc()
	}
	return s
}
