package avatar

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

func (f *figure) tracked(side view.Side) bool {
	return f.player.Rig.Hands[side].Tracked && f.player.Posed && !f.player.Away
}

func (f *figure) drawHand(side view.Side, hand view.Hand, colour color.NRGBA) {
	f.add(meshHands+2*view.MeshID(hand.Shape)+view.MeshID(side), hand.Pose, colour)
}

func (f *figure) drawArm(side view.Side) {
	outwards := f.shoulders.Rotate(across).Mul(sides[side])
	top := f.neck.Add(direction(f.hips.Sub(f.neck)).Mul(0.1)).Add(outwards.Mul(shoulder * f.width))
	hand := f.player.Rig.Hands[side]
	if f.tracked(side) {
		hand.Position, hand.Shape = hand.Position.Add(f.player.Position), min(hand.Shape, view.Wave)
	} else {
		hand = f.idleHand(side, top)
	}
	f.drawHand(side, hand, f.skin)
	wrist := hand.Position.Sub(hand.Rotation.Rotate(ahead).Mul(wristBack))
	// A hand sent further than an arm could stretch floats free.
	if reach := wrist.Sub(top); reach.Len() > 4*armBone {
		wrist = top.Add(direction(reach).Mul(2 * armBone))
	}
	elbow := joint(top, wrist, outwards.Mul(0.45).Sub(up).Sub(f.forward.Mul(0.6)), armBone)
	thick := 0.056 * f.limbs
	switch f.outfit.sleeves {
	case longSleeves:
		f.drawBone(meshLimb, top, elbow, thick, f.cloth)
		f.drawBone(meshSleeve, elbow, wrist, thick*taper, f.cloth)
		return
	case rolledSleeves:
		f.drawBone(meshLimb, top, elbow, thick, f.cloth)
	case shortSleeves:
		f.drawBone(meshShortSleeve, top, elbow, thick*1.04, f.cloth)
		f.drawBone(meshLimb, top.Add(elbow.Sub(top).Mul(0.2)), elbow, 0.044*f.limbs, f.skin)
	}
	f.drawBone(meshLimb, elbow, wrist, 0.0345*sqrt(f.limbs), f.skin)
}

// idleHand is one that no controller moves. It is raised or reacts if its player says so.
// Otherwise it hangs at the side, lies on a sitter's thigh, or holds the bar in front of a rider.
func (f *figure) idleHand(side view.Side, top vec) view.Hand {
	p, s := f.player, sides[side]
	// A hand is placed from a point, along the axes of the body: outwards, up and forwards. Its fingers then turn inwards, rise, and roll palm down.
	hand := func(from vec, body mgl32.Quat, offset vec, in, rise, roll float32, shape view.Shape) view.Hand {
		rotation := body.Mul(mgl32.AnglesToQuat(s*in, rise, s*roll, mgl32.YXZ))
		return view.Hand{Pose: view.Pose{Position: from.Add(body.Rotate(vec{s * offset[0], offset[1], -offset[2]})), Rotation: rotation}, Shape: shape}
	}
	switch {
	case p.HandRaised && side == view.Left && !p.Away:
		return hand(top, f.shoulders, vec{0.13, 0.53, 0.1}, 0, 1.5, math.Pi/2, view.Wave)
	case p.Reaction == view.ThumbsUp && side == view.Right:
		return hand(top, f.shoulders, vec{0.02, -0.1, 0.36}, 0.35, 0.15, 0, thumbUp)
	case p.Reaction == view.Clap && !p.HandRaised:
		apart := 0.022 + 0.07*mgl32.Abs(sin(f.seconds()*9))
		return hand(f.neck, f.shoulders, vec{apart, -0.17, 0.32}, 0.15, 0.7, 0, view.Open)
	case p.Seated:
		return hand(f.hips, f.facing, vec{0.115 * f.width, 0.098, 0.28}, 0.2, -0.12, 1.4, view.Open)
	case p.Rides != 0:
		return hand(p.Position, f.facing, vec{0.25, 1.08, 0.38}, 0, 0, 1.3, view.Fist)
	}
	return hand(top, f.facing, vec{0.065, -0.6, 0.05 - 0.08*s*f.swing}, 0.25, -1.38, 0, view.Open)
}

func (f *figure) drawLeg(sign float32) {
	p, outwards, swing, bone := f.player, f.facing.Rotate(across).Mul(sign), sign*f.swing, float32(legBone)
	top := f.hips.Add(outwards.Mul(0.078 * f.width))
	var foot vec
	switch {
	case p.Seated:
		foot = p.Position.Add(outwards.Mul(0.11)).Add(f.forward.Mul(legroom)).Add(up.Mul(ankle))
	case p.Rides != 0:
		foot = p.Position.Add(outwards.Mul(0.14)).Add(f.forward.Mul(0.12 * swing)).Add(up.Mul(crank + ankle + 0.12*sign*f.lift))
	default:
		foot, bone = vec{top[0], p.Position[1] + ankle, top[2]}.Add(outwards.Mul(0.02)).Add(f.forward.Mul(0.13*swing)), shortestLegBone
	}
	knee, trousers, thick := joint(top, foot, f.forward.Add(up.Mul(0.3)), bone), view.RGB(f.outfit.trousers), 0.088*f.limbs
	f.drawBone(meshLimb, top, knee, thick, trousers)
	f.drawBone(meshSleeve, knee, foot, thick*taper, trousers)
	f.add(meshShoe, view.Pose{Position: foot, Rotation: f.facing.Mul(mgl32.QuatRotate(-0.14*sign, up))}, view.RGB(f.outfit.shoes))
}

// joint is where two bones meet that join two points. They bend towards a direction, or stretch if they must.
func joint(from, to, bend vec, bone float32) vec {
	span := to.Sub(from)
	along := direction(span)
	return from.Add(span.Mul(0.5)).Add(direction(bend.Sub(along.Mul(bend.Dot(along)))).Mul(sqrt(bone*bone - span.LenSqr()/4)))
}

func (f *figure) drawBone(mesh view.MeshID, from, to vec, radius float32, colour color.NRGBA) {
	span := from.Sub(to)
	pose := view.Pose{Position: from, Rotation: mgl32.QuatBetweenVectors(up, direction(span))}
	f.add(mesh, pose, colour).Scale = vec{radius / limbRadius, span.Len() / limbLength, radius / limbRadius}
}
