package desk

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	influencePeriod = time.Second / 30
	// A region's radius, in metres.
	smallestRegion, firstRegion, largestRegion = 1, 4, 22
	// A notch of the wheel multiplies the radius by wheelGrowth; a key does so keyNotches times a second.
	wheelGrowth, keyNotches = 1.15, 8
)

// region is what was last sent of the player's circle of influence, and where the pointer was.
type region struct {
	sent    view.Region
	sentAt  time.Time
	pointer mgl32.Vec2
}

// influence moves the region, and takes the buttons that it uses out of the intent.
func (p *Player) influence(in *Intent) {
	g, w := &p.region, &p.Region
	if w.Radius == 0 || p.State.Headset {
		*w, g.sent, g.pointer = p.Me.Region, p.Me.Region, p.Pointer
		if w.Radius == 0 {
			w.Centre, w.Radius = p.Me.Position, firstRegion
		}
		return
	}
	w.Strength = 0
	if !p.Holding() && (p.Eye == Above || p.State.Hands[view.Right].Target == 0) {
		repel := in.Held(LeftHand) || !p.Gamepad && in.Held(WalkThere)
		if in.Held(RightHand) {
			w.Strength = 1
		} else if repel {
			w.Strength = -1
		}
		notches := in.Wheel + in.Axis(Nearer, Farther)*keyNotches*p.Elapsed
		w.Radius = mgl32.Clamp(w.Radius*float32(math.Pow(wheelGrowth, float64(notches))), smallestRegion, largestRegion)
		in.Buttons[RightHand], in.Buttons[LeftHand] = Button{}, Button{}
	}
	if !p.Gamepad {
		in.Buttons[WalkThere] = Button{}
	}

	moved := p.Pointer != g.pointer && p.OverWorld
	g.pointer = p.Pointer
	if ray := p.aimRay(); p.Captured || p.Eye == Above && moved {
		w.Centre = ray.At(ray.Ground(aimRange + ray.From[1]))
	} else if p.Eye == Above {
		// A stick crosses the stage in about two seconds.
		w.Centre = w.Centre.Add(mgl32.Vec3{in.Turn[0], 0, -in.Turn[1]}.Mul((p.Stage.Max[0] - p.Stage.Min[0]) / 2 * p.Elapsed))
	}
	w.Centre[1] = 0
	w.Centre = p.within(w.Centre)

	changed := w.Centre.Sub(g.sent.Centre).Len() > 0.02 || w.Radius != g.sent.Radius
	if w.Strength != g.sent.Strength || changed && p.Now.Sub(g.sentAt) >= influencePeriod {
		g.sent, g.sentAt = *w, p.Now
		p.Send(&pb.Input{Action: &pb.Input_Influence{Influence: scene.Influence(*w)}})
	}
}
