package app

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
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

// region is the player's circle of influence as they want it, ahead of the world.
type region struct {
	wanted, sent view.Region
	sentAt       time.Time
	pointer      ui.Point
}

// influence moves the region, and takes the buttons that it uses out of the intent.
func (p *play) influence(in *desk.Intent) {
	g, w := &p.region, &p.region.wanted
	if w.Radius == 0 || p.state.Headset {
		*w, g.sent, g.pointer = p.me.Region, p.me.Region, p.ui.In.Pointer
		if w.Radius == 0 {
			w.Centre, w.Radius = p.me.Position, firstRegion
		}
		return
	}
	w.Strength = 0
	if !p.holding() && (p.eye.mode == above || p.state.Hands[view.Right].Target == 0) {
		repel := in.Held(desk.LeftHand) || !p.app.gamepad && in.Held(desk.WalkThere)
		if in.Held(desk.RightHand) {
			w.Strength = 1
		} else if repel {
			w.Strength = -1
		}
		notches := in.Wheel + in.Axis(desk.Nearer, desk.Farther)*keyNotches*p.elapsed
		w.Radius = mgl32.Clamp(w.Radius*float32(math.Pow(wheelGrowth, float64(notches))), smallestRegion, largestRegion)
		in.Buttons[desk.RightHand], in.Buttons[desk.LeftHand] = desk.Button{}, desk.Button{}
	}
	if !p.app.gamepad {
		in.Buttons[desk.WalkThere] = desk.Button{}
	}

	moved := p.ui.In.Pointer != g.pointer && p.page == noPage && !p.overPanel
	g.pointer = p.ui.In.Pointer
	if ray := p.aimRay(); p.captures() || p.eye.mode == above && moved {
		w.Centre = ray.At(ray.Ground(aimRange + ray.From[1]))
	} else if p.eye.mode == above {
		// A stick crosses the stage in about two seconds.
		w.Centre = w.Centre.Add(mgl32.Vec3{in.Turn[0], 0, -in.Turn[1]}.Mul((p.stage.Max[0] - p.stage.Min[0]) / 2 * p.elapsed))
	}
	w.Centre[1] = 0
	w.Centre = p.within(w.Centre)

	changed := w.Centre.Sub(g.sent.Centre).Len() > 0.02 || w.Radius != g.sent.Radius
	if w.Strength != g.sent.Strength || changed && p.now.Sub(g.sentAt) >= influencePeriod {
		g.sent, g.sentAt = *w, p.now
		p.send(&pb.Input{Action: &pb.Input_Influence{Influence: scene.Influence(*w)}})
	}
}
