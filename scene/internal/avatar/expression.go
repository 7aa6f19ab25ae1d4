package avatar

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A blink lasts blinkTicks. Each player has a period of their own, from blinkPeriod up, so that no two keep in step.
	blinkTicks, blinkPeriod = 11, 340
	// Eyes find a speaker who is within earshot metres.
	earshot = 15
	// Irises turn about the head by at most so many radians, and rise or fall by at most so many metres.
	mostIrisTurn, mostIrisRise = 0.07, 0.004
	// An emblem has this radius, and its middle is this far above the head's, in metres.
	emblemRadius, emblemHeight = 0.15, 0.44
)

// seconds is a clock for what swings, which starts again before it loses precision.
func (f *figure) seconds() float32 { return float32(f.view.Tick%62832) / 100 }

func (f *figure) drawHead() {
	p, hair := f.player, view.Traits[view.HairColour].Colours[f.looks.HairColour]
	f.add(meshHead, f.head, f.skin)
	if int(f.looks.Hair) == headscarf {
		f.add(meshHair+view.MeshID(f.looks.Hair), f.head, mix(playerColour(p), view.RGB(0xF6EEE4), 0.5))
	} else {
		f.add(meshHair+view.MeshID(f.looks.Hair), f.head, hair)
	}
	if p.Camera == view.CameraAsFace {
		return
	}
	eyes, id := meshOpenEyes, uint64(p.ID)
	switch {
	case p.Reaction == view.Laugh:
		eyes = meshLaughingEyes
	case p.Away || (f.view.Tick+blinkTicks+id*97%200)%(blinkPeriod+id*53%170) < blinkTicks:
		eyes = meshShutEyes
	default:
		f.add(meshIrises, f.irises(), white)
	}
	// Fair brows would not show.
	f.add(eyes, f.head, mix(hair, view.RGB(0x30221C), 0.3))
	f.add(meshMouths+f.mouth(), f.head, f.skin)
	if f.looks.Glasses > 0 {
		f.add(meshGlasses+view.MeshID(f.looks.Glasses-1), f.head, white)
	}
}

// mouth says how wide it is open. Where no loudness is known, as in an old recording, a speaker's moves a little by itself.
func (f *figure) mouth() view.MeshID {
	p, widest := f.player, float32(len(mouths)-1)
	// The flutter keeps it moving through a voice whose loudness never changes.
	open := min(p.Loudness, 1) * (0.8 + 0.2*cos(23*f.seconds()))
	switch t := f.seconds() + float32(p.ID%16); {
	case p.Reaction == view.Laugh:
		open = 1
	case open == 0 && p.Speaking:
		open = 0.12 + 0.25*sin(23*t) + 0.2*sin(9*t)
	}
	if !(open > 0) {
		return 0
	}
	return view.MeshID(min(open*widest+0.7, widest))
}

// irises look at the nearest speaker who is not behind the head, and otherwise straight ahead.
func (f *figure) irises() view.Pose {
	inverse, nearest, way := f.head.Rotation.Conjugate(), float32(earshot*earshot), ahead
	for i := range f.view.Players {
		other := &f.view.Players[i]
		if !other.Speaking || other.ID == f.player.ID {
			continue
		}
		to := inverse.Rotate(eyesOf(other).Sub(f.head.Position))
		if squared := to.LenSqr(); squared < nearest && direction(to)[2] < 0.4 {
			nearest, way = squared, direction(to)
		}
	}
	return view.Pose{
		Position: f.head.Position.Add(f.head.Rotation.Rotate(up).Mul(mostIrisRise * mgl32.Clamp(2*way[1], -1, 1))),
		Rotation: f.head.Rotation.Mul(mgl32.QuatRotate(mostIrisTurn*mgl32.Clamp(-1.4*way[0], -1, 1), up)),
	}
}

func eyesOf(p *view.Player) vec {
	if !p.Posed {
		return p.Position.Add(up.Mul(eyeHeight))
	}
	return p.Position.Add(p.Rig.Head.Position)
}

// drawEmblems floats a raised hand and a reaction side by side. Each has two faces, for whoever sees it from behind.
func (f *figure) drawEmblems(viewer *view.Player) {
	p, facing := f.player, f.shoulders
	shown := make([]view.MeshID, 0, 2)
	if p.HandRaised {
		shown = append(shown, meshEmblems)
	}
	if p.Reaction != view.NoReaction && p.Reaction <= view.Puzzled {
		shown = append(shown, meshEmblems+view.MeshID(p.Reaction))
	}
	if len(shown) > 0 && viewer != nil && viewer != p {
		to := eyesOf(viewer).Sub(f.head.Position)
		facing = mgl32.QuatRotate(atan2(-to[0], -to[2]), up)
	}
	for i, mesh := range shown {
		aside := 1.1 * emblemRadius * float32(2*i+1-len(shown))
		pose := view.Pose{Position: f.head.Position.Add(facing.Rotate(vec{aside, emblemHeight + overCamera(f.player) + 0.012*sin(4*f.seconds()), 0})), Rotation: facing}
		for range 2 {
			bubble := f.add(mesh, pose, white)
			bubble.Scale, bubble.Finish = vec{emblemRadius, emblemRadius, emblemRadius}, view.Glowing
			pose.Rotation = pose.Rotation.Mul(mgl32.QuatRotate(math.Pi, up))
		}
	}
}

// drawOwnReaction shows it small, below the line of sight, to the player who cannot see above their own head.
func (f *figure) drawOwnReaction() {
	if r := f.player.Reaction; r != view.NoReaction && r <= view.Puzzled {
		head := f.head.Rotation
		bubble := f.add(meshEmblems+view.MeshID(r), view.Pose{Position: f.head.Position.Add(head.Rotate(vec{0, -0.2, -0.9})), Rotation: head.Mul(mgl32.QuatRotate(math.Pi, up))}, white)
		bubble.Scale, bubble.Finish = vec{0.045, 0.045, 0.045}, view.Glowing
	}
}
