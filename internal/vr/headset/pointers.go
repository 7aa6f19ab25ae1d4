package headset

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	// A beam's length with nothing to point at, and in a world that is played by pointing, in metres.
	shortBeam, longBeam = 0.35, 12
	// ghostGap is how far a hand must be ahead of where others see it to get a ghost, in metres.
	ghostGap = 0.02
	// largestRinged is the radius of the largest thing that gets a ring right round it, in metres.
	largestRinged = 0.5
)

var (
	aims  = [2]pb.Anchor{pb.Anchor_ANCHOR_LEFT_AIM, pb.Anchor_ANCHOR_RIGHT_AIM}
	grips = [2]pb.Anchor{pb.Anchor_ANCHOR_LEFT_GRIP, pb.Anchor_ANCHOR_RIGHT_GRIP}
)

func prop(anchor pb.Anchor, mesh view.MeshID, pose view.Pose, scale mgl32.Vec3, c color.NRGBA, alpha uint8) *pb.Prop {
	return &pb.Prop{
		Anchor: anchor, Mesh: uint32(mesh), Pose: wire.EncodePose(pose), Scale: &pb.Vector{X: scale[0], Y: scale[1], Z: scale[2]},
		Colour: uint32(c.R)<<24 | uint32(c.G)<<16 | uint32(c.B)<<8 | uint32(alpha),
	}
}

// rod joins two points.
func rod(anchor pb.Anchor, from, to mgl32.Vec3, radius float32, c color.NRGBA, alpha uint8) *pb.Prop {
	pose := facing(from.Add(to).Mul(0.5), to)
	return prop(anchor, view.MeshBox, pose, mgl32.Vec3{radius, radius, to.Sub(from).Len() / 2}, c, alpha)
}

// toolHand is what the main hand's beam shows of its tool.
type toolHand struct {
	side view.Side
	// armed is true with a tool in it. It acts reach metres off, and is aimed at this item, whose card the menu button opens.
	armed bool
	reach float32
	aimed view.ThingID
	menu  string
}

// pointers returns beams, a ring round what a grab would take and a
// teleport's arc. It adds that thing's hint to the view's labels.
func pointers(v *view.View, me *view.Player, state *pilot.State, rays [2]ray, main toolHand, eye mgl32.Vec3) (props []*pb.Prop) {
	const world = pb.Anchor_ANCHOR_UNSPECIFIED
	for side, hand := range state.Hands {
		if !state.Rig.Hands[side].Tracked {
			continue
		}
		length, colour, alpha := float32(shortBeam), palette.Ink, uint8(90)
		switch target := v.Thing(hand.Target); {
		case rays[side].hits:
			continue // The panel has a beam of its own.
		case hand.Held != 0:
			length, colour, alpha = hand.Point.Sub(hand.Aim.Position).Len(), me.Colour, 140
		case state.Rig.Hands[side].Shape == view.Point:
			continue // Everyone sees its ray.
		case view.Side(side) == main.side && (main.armed || main.aimed != 0):
			length, colour, alpha = main.reach, palette.Accent, 200
			if !main.armed {
				text := main.menu + ": actions"
				if target != nil {
					text = "Trigger: move · " + text
				}
				at := me.Position.Add(hand.Aim.Position).Add(hand.Aim.Rotation.Rotate(forward).Mul(0.9 * length))
				v.Labels = append(v.Labels, view.Label{Text: text, Position: at.Sub(up.Mul(0.08 + 0.06*length)), Colour: palette.Accent})
			}
		case target != nil:
			length, colour, alpha = target.Position.Sub(me.Position.Add(hand.Aim.Position)).Len()-target.Radius, palette.Accent, 200
			at, size := target.Position, target.Radius*1.15+0.03
			if target.Radius > largestRinged || v.Item(target.ID) != nil {
				// A ring round all of it would fill the view, so a small one lies on its near side.
				towards := eye.Sub(at)
				at = at.Add(towards.Mul(min(target.Radius/max(towards.Len(), 0.01), 0.6)))
				size = 0.025 * eye.Sub(at).Len()
			}
			ring := facing(at, eye)
			ring.Rotation = ring.Rotation.Mul(mgl32.QuatRotate(math.Pi/2, across))
			props = append(props, prop(world, view.MeshRing, ring, mgl32.Vec3{size, size, size}, palette.Accent, 230))
			if side == 0 || state.Hands[0].Target != hand.Target {
				// Below the thing, because the world's own labels are above.
				offer, _ := panel.Room{View: v, Me: me.ID}.Offer(target)
				v.Labels = append(v.Labels, view.Label{Text: offer, Position: at.Sub(up.Mul(size + 0.06 + 0.03*length)), Colour: palette.Accent})
			}
		case v.Shooting || v.Regions:
			length = longBeam
		}
		if length > 0.15 {
			props = append(props, rod(aims[side], mgl32.Vec3{}, forward.Mul(length), 0.0015+0.0003*length, colour, alpha))
		}
	}
	for i := 1; i < len(state.Arc); i++ {
		props = append(props, rod(world, me.Position.Add(state.Arc[i-1]), me.Position.Add(state.Arc[i]), 0.003+0.001*float32(i), palette.Accent, 220))
	}
	if n := len(state.Arc); n > 0 {
		landing, size := view.Pose{Position: me.Position.Add(state.Arc[n-1]).Add(up.Mul(0.03)), Rotation: mgl32.QuatIdent()}, mgl32.Vec3{0.45, 0.45, 0.45}
		props = append(props, prop(world, view.MeshDisc, landing, size, palette.Accent, 80), prop(world, view.MeshRing, landing, size, palette.Accent, 255))
	}
	return props
}

// ghosts returns a faint hand for each that is ahead of where everyone sees it.
func ghosts(stage *view.Stage, me *view.Player, state *pilot.State) (props []*pb.Prop) {
	for side, own := range state.Rig.Hands {
		if seen := me.Rig.Hands[side]; own.Tracked && (!seen.Tracked || seen.Position.Sub(own.Position).Len() > ghostGap) {
			props = append(props, ghost(stage, grips[side], own.Shape)...)
		}
	}
	return props
}

// ghost returns the faint hand that the window draws, fixed to a controller so that it never lags.
func ghost(stage *view.Stage, anchor pb.Anchor, shape view.Shape) []*pb.Prop {
	alone := view.View{Players: []view.Player{{ID: 1}}}
	rig := view.Rig{Hands: [2]view.Hand{{Pose: view.Pose{Rotation: mgl32.QuatIdent()}, Tracked: true, Shape: shape}}}
	scene.AddAvatars(&alone, stage, scene.AvatarOptions{Me: 1, FirstPerson: true, Ghost: &rig})
	return asProps(anchor, alone.Instances)
}

func asProps(anchor pb.Anchor, instances []view.Instance) (props []*pb.Prop) {
	for _, in := range instances {
		props = append(props, prop(anchor, in.Mesh, in.Pose, in.Scale, in.Colour, in.Colour.A))
	}
	return props
}
