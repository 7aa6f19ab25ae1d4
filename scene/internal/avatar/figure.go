package avatar

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// The figure's proportions, in metres. avatar.toml is drawn to them.
const (
	eyeHeight  = 1.6 // of a player who has sent no pose
	headRadius = 0.19
	torso      = 0.56 // from neck to hips
	shoulder   = 0.19 // out from the neck
	armBone    = 0.27
	legBone    = 0.41
	ankle      = 0.09
	// stride is the distance walked in one swing of the legs, there and back.
	stride = 2.2
	// A rider's hips are at saddle, and their feet circle crank.
	saddle, crank = 0.92, 0.34
	// A sitter's hips are at cushion, and their feet legroom ahead of them.
	cushion, legroom = 0.5, 0.42
)

// ghostAlpha is how solid the hands are that show an input before it is due.
const ghostAlpha = 70

var (
	skin     = color.NRGBA{R: 0xff, G: 0xdf, B: 0xc6, A: 255}
	white    = color.NRGBA{R: 255, G: 255, B: 255, A: 255}
	denim    = color.NRGBA{R: 0x39, G: 0x45, B: 0x63, A: 255}
	grey     = color.NRGBA{R: 0xa8, G: 0xae, B: 0xb8, A: 255}
	speaking = color.NRGBA{R: 0x6d, G: 0xf2, B: 0x9a, A: 255}

	up = mgl32.Vec3{0, 1, 0}
)

// figure is one player being drawn.
type figure struct {
	view   *view.View
	player *view.Player
	colour color.NRGBA
	// head is the middle of the skull. The body faces along forward.
	head           view.Pose
	facing         mgl32.Quat
	forward, right mgl32.Vec3
	neck, hips     mgl32.Vec3
	pedalling      bool
}

func newFigure(v *view.View, p *view.Player) figure {
	f := figure{view: v, player: p, colour: p.Colour, head: p.Rig.Head}
	if f.colour.A = 255; p.Away {
		f.colour = mix(f.colour, grey, 0.7)
	}
	if !p.Posed {
		f.head = view.Pose{Position: mgl32.Vec3{0, eyeHeight, 0}, Rotation: mgl32.QuatRotate(p.Heading, up)}
		if p.Seated {
			f.head.Position[1] = view.SeatedEyeHeight
		}
	}
	// The ears' line gives the way that a head faces even when it looks straight down.
	ears := f.head.Rotation.Rotate(mgl32.Vec3{1, 0, 0})
	heading := float32(math.Atan2(float64(-ears[2]), float64(ears[0])))
	if p.Rides != 0 {
		heading = p.Heading
	}
	f.facing = mgl32.QuatRotate(heading, up)
	f.forward, f.right = f.facing.Rotate(mgl32.Vec3{0, 0, -1}), f.facing.Rotate(mgl32.Vec3{1, 0, 0})
	if p.Away {
		f.head.Rotation = f.facing.Mul(mgl32.QuatRotate(-0.35, mgl32.Vec3{1, 0, 0}))
	}
	f.head.Position = p.Position.Add(f.head.Position).Add(f.head.Rotation.Rotate(mgl32.Vec3{0, 0, 0.06}))
	f.neck = f.head.Position.Sub(up.Mul(headRadius * 0.9))
	f.hips = f.neck.Sub(up.Mul(torso))
	if p.Rides != 0 {
		seat := p.Position.Add(up.Mul(saddle)).Sub(f.forward.Mul(0.25))
		if p.Seated {
			seat = p.Position.Add(up.Mul(cushion)).Sub(f.forward.Mul(0.08))
		}
		f.hips = f.neck.Add(direction(seat.Sub(f.neck)).Mul(torso))
	}
	return f
}

// Draw appends a player's whole avatar to a view.
func Draw(v *view.View, p *view.Player) {
	f, first := newFigure(v, p), len(v.Instances)
	if lean, ok := f.bicycle(); ok {
		f.pedalling = true
		defer tilt(v, first, p.Position, lean)
	}
	f.drawHead()
	spine := mgl32.QuatBetweenVectors(up, direction(f.neck.Sub(f.hips))).Mul(f.facing)
	body := f.add(meshTorso, view.Pose{Position: f.neck, Rotation: spine}, 1, f.colour)
	body.Shadow, body.Floor = true, p.Position[1]
	for side, outwards := range [2]mgl32.Vec3{f.right.Mul(-1), f.right} {
		f.drawArm(view.Side(side), outwards)
		f.drawLeg(float32(2*side-1), outwards)
	}
}

// bicycle finds the lean of what the player rides, if that stands just where they do.
func (f *figure) bicycle() (lean mgl32.Quat, ok bool) {
	for i := 0; f.player.Rides != 0 && !f.player.Seated && i < len(f.view.Instances); i++ {
		if under := &f.view.Instances[i]; under.Mesh >= worldfile.FirstMesh && under.Position.Sub(f.player.Position).LenSqr() < 1e-3 {
			return mgl32.QuatBetweenVectors(up, direction(under.Rotation.Rotate(up))), true
		}
	}
	return lean, false
}

// tilt turns a view's instances, from the first on, about a point.
func tilt(v *view.View, first int, pivot mgl32.Vec3, by mgl32.Quat) {
	for i := first; i < len(v.Instances); i++ {
		part := &v.Instances[i]
		part.Pose = view.Pose{Position: pivot.Add(by.Rotate(part.Position.Sub(pivot))), Rotation: by.Mul(part.Rotation)}
	}
}

// DrawHands appends only what a player sees of themselves through their own eyes.
func DrawHands(v *view.View, p *view.Player) {
	f := figure{view: v, player: p}
	for _, hand := range p.Rig.Hands {
		if hand.Tracked && p.Posed {
			f.drawHand(hand, color.NRGBA{R: p.Colour.R, G: p.Colour.G, B: p.Colour.B, A: 255})
		}
	}
}

// DrawGhost appends faint hands where a player's really are, unless the solid ones are there too.
func DrawGhost(v *view.View, p *view.Player, rig *view.Rig) {
	f := figure{view: v, player: p}
	for side, hand := range rig.Hands {
		solid := p.Rig.Hands[side]
		if hand.Tracked && (!solid.Tracked || !p.Posed || hand.Position.Sub(solid.Position).Len() > 0.02) {
			f.drawHand(hand, color.NRGBA{R: 255, G: 255, B: 255, A: ghostAlpha})
		}
	}
}

// Tag is a player's name, above their head.
func Tag(p *view.Player) view.Label {
	f := newFigure(nil, p)
	tag := view.Label{Text: p.Name, Position: f.head.Position.Add(up.Mul(0.52)), Colour: f.colour, Player: p.ID}
	if p.Away {
		tag.Text += " (away)"
	}
	return tag
}

func (f *figure) add(mesh view.MeshID, pose view.Pose, scale float32, colour color.NRGBA) *view.Instance {
	v := f.view
	v.Instances = append(v.Instances, view.Instance{Pose: pose, Scale: mgl32.Vec3{scale, scale, scale}, Colour: colour, Mesh: mesh})
	return &v.Instances[len(v.Instances)-1]
}

func (f *figure) drawHead() {
	face, hat := meshFace, meshCap+view.MeshID(f.player.ID%2)
	if f.player.Away {
		face = meshAsleep
	}
	f.add(view.MeshSphere, f.head, headRadius, skin)
	f.add(face, f.head, 1, white)
	f.add(hat, f.head, 1, f.colour)
	if !f.player.Speaking {
		return
	}
	// Three bars that dance beside the head, like a level meter.
	for i := range 3 {
		swing := float32(math.Sin(float64(f.view.Tick%6283)*0.17 + 2*float64(i)))
		at := f.head.Position.Add(f.right.Mul(0.3 + 0.065*float32(i))).Add(up.Mul(0.1))
		bar := f.add(view.MeshBox, view.Pose{Position: at, Rotation: f.facing}, 0.02, speaking)
		bar.Scale[1], bar.Finish = 0.07+0.04*swing, view.Glowing
	}
}

func (f *figure) drawHand(hand view.Hand, colour color.NRGBA) {
	hand.Position = hand.Position.Add(f.player.Position)
	f.add(meshHands+view.MeshID(min(hand.Shape, view.Wave)), hand.Pose, 1, colour)
}

func (f *figure) drawArm(side view.Side, outwards mgl32.Vec3) {
	p := f.player
	top := f.neck.Add(direction(f.hips.Sub(f.neck)).Mul(0.11)).Add(outwards.Mul(shoulder))
	hand := p.Rig.Hands[side]
	if !hand.Tracked || !p.Posed || p.Away {
		hand = f.restingHand(top, outwards)
	}
	f.drawHand(hand, f.colour)
	wrist := p.Position.Add(hand.Position).Add(hand.Rotation.Rotate(mgl32.Vec3{0, 0, 0.075}))
	// A hand sent further than an arm could stretch floats free.
	if reach := wrist.Sub(top); reach.Len() > 4*armBone {
		wrist = top.Add(direction(reach).Mul(2 * armBone))
	}
	f.drawLimb(top, wrist, outwards.Mul(0.6).Sub(up).Sub(f.forward.Mul(0.5)), armBone, 0.052, f.colour)
}

// restingHand hangs at the side, lies on a sitter's knee, or holds the bar in front of a rider.
func (f *figure) restingHand(shoulder, outwards mgl32.Vec3) view.Hand {
	if f.player.Seated {
		return view.Hand{Pose: view.Pose{Position: outwards.Mul(0.15).Add(f.forward.Mul(0.24)).Add(up.Mul(cushion + 0.12)), Rotation: f.facing}}
	}
	if f.player.Rides != 0 {
		at := outwards.Mul(0.25).Add(f.forward.Mul(0.38)).Add(up.Mul(1.08))
		return view.Hand{Pose: view.Pose{Position: at, Rotation: f.facing}, Shape: view.Fist}
	}
	at := shoulder.Sub(f.player.Position).Add(outwards.Mul(0.09)).Add(f.forward.Mul(0.06)).Sub(up.Mul(0.58))
	return view.Hand{Pose: view.Pose{Position: at, Rotation: f.facing.Mul(mgl32.QuatRotate(-1.35, mgl32.Vec3{1, 0, 0}))}}
}

// drawLeg swings a leg by where the player is, so that it needs no memory and stops when they do.
func (f *figure) drawLeg(sign float32, outwards mgl32.Vec3) {
	p := f.player
	var swing, lift float32
	for _, axis := range [2]int{0, 2} {
		sin, cos := math.Sincos(2 * math.Pi / stride * float64(p.Position[axis]))
		swing += sign * f.forward[axis] * float32(sin)
		lift += sign * f.forward[axis] * f.forward[axis] * float32(cos)
	}
	top := f.hips.Add(outwards.Mul(0.085))
	foot := mgl32.Vec3{top[0], p.Position[1] + ankle, top[2]}.Add(outwards.Mul(0.02)).Add(f.forward.Mul(0.16 * swing))
	if p.Seated {
		foot = p.Position.Add(outwards.Mul(0.12)).Add(f.forward.Mul(legroom)).Add(up.Mul(ankle))
	} else if p.Rides != 0 {
		if !f.pedalling {
			swing, lift = 0, 0
		}
		foot = p.Position.Add(outwards.Mul(0.14)).Add(f.forward.Mul(0.12 * swing)).Add(up.Mul(crank + ankle + 0.12*lift))
	}
	f.drawLimb(top, foot, f.forward, legBone*0.95, 0.075, denim)
	f.add(meshShoe, view.Pose{Position: foot, Rotation: f.facing}, 1, f.colour)
}

// drawLimb joins two points with two bones that bend towards a direction, or stretch if they must.
func (f *figure) drawLimb(from, to, bend mgl32.Vec3, bone, radius float32, colour color.NRGBA) {
	span := to.Sub(from)
	along := direction(span)
	slack := float32(math.Sqrt(float64(max(bone*bone-span.LenSqr()/4, 0))))
	joint := from.Add(span.Mul(0.5)).Add(direction(bend.Sub(along.Mul(bend.Dot(along)))).Mul(slack))
	for i, ends := range [2][2]mgl32.Vec3{{from, joint}, {joint, to}} {
		length := ends[1].Sub(ends[0])
		pose := view.Pose{Position: ends[0].Add(length.Mul(0.5)), Rotation: mgl32.QuatBetweenVectors(up, direction(length.Mul(-1)))}
		f.add(meshLimb, pose, radius*(1-0.15*float32(i)), colour).Scale[1] = length.Len()/2 + 0.02
	}
}

func direction(v mgl32.Vec3) mgl32.Vec3 {
	if n := v.Len(); n > 1e-6 {
		return v.Mul(1 / n)
	}
	return up
}

func mix(a, b color.NRGBA, t float32) color.NRGBA {
	blend := func(a, b uint8) uint8 { return uint8(float32(a) + (float32(b)-float32(a))*t) }
	return color.NRGBA{R: blend(a.R, b.R), G: blend(a.G, b.G), B: blend(a.B, b.B), A: a.A}
}
