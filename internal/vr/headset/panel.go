package headset

import (
	"image"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/pilot"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// panelScale and panelDistance, in metres, make a pixel of the panel about one of a Quest 2's.
	panelScale, panelDistance = 0.00115, 1.2
	// panelDrop is how far below the eyes its middle is, where they rest.
	panelDrop = 0.15
)

var (
	up      = mgl32.Vec3{0, 1, 0}
	across  = mgl32.Vec3{1, 0, 0}
	forward = mgl32.Vec3{0, 0, -1}
)

// menu is the panel of tabs. It stands in tracking space, so it goes along with the player.
type menu struct {
	open bool
	// pose is the panel's, and head the player's newest.
	pose, head view.Pose
	tab        string
	// page is which part of a long list is shown.
	page int
	// areas are the buttons as they were last painted.
	areas    []area
	rays     [2]ray
	keyboard keyboard
	// chatting is true while the keyboard writes a line of chat.
	chatting bool
}

// area is a button. It is pressed with the headset's lock held and a room entered.
type area struct {
	image.Rectangle
	name  string
	press func()
}

// ray is where a hand's aim meets the panel.
type ray struct {
	hits     bool
	pixel    image.Point
	distance float32
}

// inFrontOf returns a pose that is ahead of a head and below its eyes, and faces them.
func inFrontOf(head view.Pose, distance, drop float32) view.Pose {
	facing := mgl32.QuatRotate(pilot.Yaw(head.Rotation), up)
	return view.Pose{
		Position: head.Position.Add(facing.Rotate(mgl32.Vec3{0, -drop, -distance})),
		Rotation: facing.Mul(mgl32.QuatRotate(-drop/distance, across)),
	}
}

func (p *menu) place() { p.pose = inFrontOf(p.head, panelDistance, panelDrop) }

func (p *menu) cast(aim view.Pose) ray {
	if !p.open {
		return ray{}
	}
	inverse := p.pose.Rotation.Conjugate()
	from, direction := inverse.Rotate(aim.Position.Sub(p.pose.Position)), inverse.Mul(aim.Rotation).Rotate(forward)
	if from.Z() < 0 || direction.Z() > -0.05 {
		return ray{}
	}
	distance := from.Z() / -direction.Z()
	at := from.Add(direction.Mul(distance)).Mul(1 / panelScale)
	pixel := middle(panelArea).Add(image.Pt(int(at.X()), int(-at.Y())))
	return ray{hits: pixel.In(panelArea), pixel: pixel, distance: distance}
}

func (p *menu) under(r ray) *area {
	for i := range p.areas {
		if r.hits && r.pixel.In(p.areas[i].Rectangle) {
			return &p.areas[i]
		}
	}
	return nil
}

// poseAt returns the pose of one of the panel's pixels.
func (p *menu) poseAt(pixel image.Point) view.Pose {
	offset := pixel.Sub(middle(panelArea))
	return pilot.Within(p.pose, view.Pose{Position: mgl32.Vec3{float32(offset.X), float32(-offset.Y), 0}.Mul(panelScale), Rotation: mgl32.QuatIdent()})
}

// quads are the panel, and a glow and a dot where each hand points, so that pointing repaints nothing.
func (p *menu) quads() []*pb.Quad {
	if !p.open || p.areas == nil {
		return nil
	}
	const anchor = pb.Anchor_ANCHOR_TRACKING_SPACE
	quads := []*pb.Quad{quad(anchor, p.pose, panelArea, panelScale)}
	for side, r := range p.rays {
		if area := p.under(r); area != nil {
			glow := quad(anchor, p.poseAt(middle(area.Rectangle)), glowArea, 0)
			glow.Width, glow.Height = float32(area.Dx())*panelScale, float32(area.Dy())*panelScale
			quads = append(quads, glow)
		}
		if r.hits {
			// The beam is a thin quad, because quads are drawn over props and the panel would hide one.
			ribbon := view.Pose{Position: forward.Mul(r.distance/2 + 0.04), Rotation: mgl32.QuatRotate(-math.Pi/2, across)}
			beam := quad(aims[side], ribbon, dotArea.Inset(24), 0)
			beam.Width, beam.Height = 0.004, max(r.distance-0.08, 0)
			quads = append(quads, beam, quad(anchor, p.poseAt(r.pixel), dotArea, panelScale/3))
		}
	}
	return quads
}
