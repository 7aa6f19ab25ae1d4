package avatar

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// The figure's proportions, in metres.
const (
	eyeHeight = 1.7  // of a player who has sent no pose
	neck      = 0.19 // from the middle of the head to the torso
	torso     = 0.53 // from there to the hips
	shoulder  = 0.164
	armBone   = 0.275
	// A leg that stands is straight unless it would be shorter than two of the first, and one that sits or rides has two of the second.
	shortestLegBone, legBone = 0.37, 0.43
	ankle                    = 0.09
	// stride is the distance walked in one swing of the legs, there and back.
	stride = 2.2
	// A rider's hips are at saddle, and their feet circle crank.
	saddle, crank = 0.92, 0.34
	// A sitter's hips are at cushion, and their feet legroom ahead of them.
	cushion, legroom = 0.53, 0.36
)

// ghostAlpha is how solid the hands are that show an input before it is due.
const ghostAlpha = 70

var (
	white = view.RGB(0xFFFFFF)
	grey  = view.RGB(0xA8AEB8)

	up, ahead, across = vec{0, 1, 0}, vec{0, 0, -1}, vec{1, 0, 0}
)

// Canvas is a view that avatars are drawn into.
type Canvas struct {
	view *view.View
	// firstMesh is where the avatars' meshes begin in the view's stage.
	firstMesh view.MeshID
}

// On returns the canvas of a view whose stage ends with the avatars' meshes.
func On(v *view.View, stage *view.Stage) Canvas {
	return Canvas{v, view.MeshID(len(stage.Meshes) - MeshCount)}
}

// figure is one player being drawn.
type figure struct {
	Canvas
	player *view.Player
	looks  view.Appearance
	outfit *outfit
	// width and limbs are those of the build.
	width, limbs float32
	skin, cloth  color.NRGBA

	// head is the middle of the skull. The legs face along forward, and the shoulders may turn from that.
	head              view.Pose
	facing, shoulders mgl32.Quat
	forward           vec
	neck, hips        vec
	// swing is how far the right foot is ahead, and lift how high a pedal has it, from -1 to 1.
	swing, lift float32
}

func newFigure(c Canvas, p *view.Player) figure {
	f := figure{Canvas: c, player: p, looks: p.Appearance.Indices().Appearance(), head: p.Rig.Head}
	f.outfit, f.width, f.limbs = &outfits[f.looks.Clothes], builds[f.looks.Build].width, builds[f.looks.Build].limbs
	f.skin, f.cloth = view.Traits[view.Skin].Colours[f.looks.Skin], mix(playerColour(p), view.RGB(f.outfit.wash), f.outfit.share)
	if !p.Posed {
		f.head = view.Pose{Position: up.Mul(eyeHeight), Rotation: mgl32.QuatRotate(p.Heading, up)}
		if p.Seated {
			f.head.Position[1] = view.SeatedEyeHeight
		}
	}
	// The ears' line gives the way that a head faces even when it looks straight down.
	ears := f.head.Rotation.Rotate(across)
	gaze := atan2(-ears[2], ears[0])
	heading, twist := gaze, float32(0)
	if p.Rides != 0 {
		heading, twist = p.Heading, 0.4*float32(math.Remainder(float64(gaze-p.Heading), turn))
	}
	f.facing, f.shoulders = mgl32.QuatRotate(heading, up), mgl32.QuatRotate(heading+twist, up)
	f.forward = f.facing.Rotate(ahead)
	// A mouse can look straight up or down, which no neck does.
	const mostPitch = 0.7
	if pitch := float32(math.Asin(float64(mgl32.Clamp(f.head.Rotation.Rotate(ahead)[1], -1, 1)))); mgl32.Abs(pitch) > mostPitch {
		f.head.Rotation = f.head.Rotation.Mul(mgl32.QuatRotate(mgl32.Clamp(pitch, -mostPitch, mostPitch)-pitch, across))
	}
	if p.Away {
		f.head.Rotation = f.facing.Mul(mgl32.QuatRotate(-0.35, across))
	}
	f.head.Position = p.Position.Add(f.head.Position).Sub(f.head.Rotation.Rotate(ahead).Mul(eyesForward))
	f.neck = f.head.Position.Sub(f.head.Rotation.Rotate(up).Mul(neck / 2)).Sub(up.Mul(neck / 2))
	f.hips = f.neck.Sub(up.Mul(torso))
	if p.Rides != 0 {
		seat := p.Position.Add(up.Mul(saddle)).Sub(f.forward.Mul(0.25))
		if p.Seated {
			seat = p.Position.Add(up.Mul(cushion)).Sub(f.forward.Mul(0.06))
		}
		f.hips = f.neck.Add(direction(seat.Sub(f.neck)).Mul(torso))
	}
	return f
}

func playerColour(p *view.Player) color.NRGBA {
	c := p.Colour
	if c.A = 255; p.Away {
		return mix(c, grey, 0.7)
	}
	return c
}

// Draw appends a player's whole avatar to a view. What floats over it faces the viewer, unless that is nil.
func (c Canvas) Draw(p, viewer *view.Player) {
	f, first := newFigure(c, p), len(c.view.Instances)
	lean, pedalling := f.bicycle()
	if p.Rides == 0 || pedalling {
		f.step()
	}
	f.drawHead()
	f.drawBone(meshLimb, f.neck.Sub(up.Mul(0.02)), f.head.Position, 0.05, mix(f.skin, view.RGB(0x401810), 0.16))
	spine := mgl32.QuatBetweenVectors(up, direction(f.neck.Sub(f.hips))).Mul(f.shoulders)
	body := f.add(meshTorsos+view.MeshID(f.looks.Clothes), view.Pose{Position: f.neck, Rotation: spine}, f.cloth)
	body.Scale, body.Shadow, body.Floor = vec{f.width, 1, builds[f.looks.Build].depth}, true, p.Position[1]
	for side := range p.Rig.Hands {
		f.drawArm(view.Side(side))
		f.drawLeg(sides[side])
	}
	if pedalling {
		tilt(c.view, first, p.Position, lean)
	}
	f.drawEmblems(viewer)
}

// step swings the limbs by where the player is, so that it needs no memory and stops when they do.
func (f *figure) step() {
	for _, axis := range [2]int{0, 2} {
		phase := turn / stride * f.player.Position[axis]
		f.swing += f.forward[axis] * sin(phase)
		f.lift += f.forward[axis] * f.forward[axis] * cos(phase)
	}
}

// bicycle finds the lean of what the player rides, if that stands just where they do.
func (f *figure) bicycle() (lean mgl32.Quat, ok bool) {
	for i := 0; f.player.Rides != 0 && !f.player.Seated && i < len(f.view.Instances); i++ {
		if under := &f.view.Instances[i]; under.Mesh >= worldfile.FirstMesh && under.Mesh < f.firstMesh && under.Position.Sub(f.player.Position).LenSqr() < 1e-3 {
			return mgl32.QuatBetweenVectors(up, direction(under.Rotation.Rotate(up))), true
		}
	}
	return lean, false
}

// tilt turns a view's instances, from the first on, about a point.
func tilt(v *view.View, first int, pivot vec, by mgl32.Quat) {
	for i := first; i < len(v.Instances); i++ {
		part := &v.Instances[i]
		part.Pose = view.Pose{Position: pivot.Add(by.Rotate(part.Position.Sub(pivot))), Rotation: by.Mul(part.Rotation)}
	}
}

// DrawArms appends only what a player sees of themselves through their own eyes.
func (c Canvas) DrawArms(p *view.Player) {
	f := newFigure(c, p)
	for side := range p.Rig.Hands {
		if f.tracked(view.Side(side)) || p.Steers {
			f.drawArm(view.Side(side))
		}
	}
	f.drawOwnReaction()
}

// DrawGhost appends faint hands where a player's really are, unless the solid ones are there too.
func (c Canvas) DrawGhost(p *view.Player, rig *view.Rig) {
	f := figure{Canvas: c, player: p}
	for side, hand := range rig.Hands {
		solid := p.Rig.Hands[side]
		if hand.Tracked && (!solid.Tracked || !p.Posed || hand.Position.Sub(solid.Position).Len() > 0.02) {
			hand.Position, hand.Shape = hand.Position.Add(p.Position), min(hand.Shape, view.Wave)
			f.drawHand(view.Side(side), hand, color.NRGBA{R: 255, G: 255, B: 255, A: ghostAlpha})
		}
	}
}

// Tag is a player's name, above their head and whatever floats there.
func Tag(p *view.Player) view.Label {
	f, height := newFigure(Canvas{}, p), 0.4+overCamera(p)
	if p.HandRaised || p.Reaction != view.NoReaction {
		height += 2 * emblemRadius
	}
	tag := view.Label{Text: p.Name, Position: f.head.Position.Add(up.Mul(height)), Colour: playerColour(p), Player: p.ID}
	if p.Away {
		tag.Text += " (away)"
	}
	return tag
}

func (f *figure) add(mesh view.MeshID, pose view.Pose, colour color.NRGBA) *view.Instance {
	v := f.view
	v.Instances = append(v.Instances, view.Instance{Pose: pose, Scale: vec{1, 1, 1}, Colour: colour, Mesh: f.firstMesh + mesh})
	return &v.Instances[len(v.Instances)-1]
}

func mix(a, b color.NRGBA, t float32) color.NRGBA {
	blend := func(a, b uint8) uint8 { return uint8(lerp(float32(a), float32(b), t)) }
	return color.NRGBA{R: blend(a.R, b.R), G: blend(a.G, b.G), B: blend(a.B, b.B), A: a.A}
}
