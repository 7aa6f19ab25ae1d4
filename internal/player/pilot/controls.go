package pilot

import (
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// EyeHeight is where a standing player's eyes are, in metres, unless a headset says otherwise.
const EyeHeight = 1.7

// Controls are what a headset gives, and what keyboard, mouse and gamepad are
// turned into. Poses are in tracking space: from the floor under the player,
// before any turning. The zero value is neutral.
type Controls struct {
	// Head, if it has no rotation, stays where it was.
	Head  view.Pose
	Hands [2]Hand
	// Desk marks controls made from keyboard, mouse or gamepad. They are ignored while a headset is in use, stay
	// in force through a slow frame, and are not moved by snap turns, Options or Recentre.
	Desk bool
	// Run makes the left stick go faster.
	Run bool
	// Time, unless 0, is when the poses were sampled, on any steady clock.
	Time time.Duration
	// Recentred says that tracking space moved since the controls before.
	Recentred bool
}

// Hand is one controller. Trigger or squeeze grabs; with nothing to grab, the
// trigger gets off a vehicle, shoots or works a headset's region. The left stick
// walks. The right one turns and teleports, or moves a held thing nearer and
// farther. The right primary button sends the rumble.
type Hand struct {
	Grip, Aim        view.Pose
	Tracked          bool
	Trigger, Squeeze float32
	// Stick's y is 1 for forward.
	Stick              mgl32.Vec2
	Primary, Secondary bool
	Shape              view.Shape
	// Lowered is how far the arm is seen to have sunk from Grip towards the side, where at 1 the avatar rests it. It still aims and grabs.
	Lowered float32
	// Throw, in the controls that let go, adds a speed along Aim in metres a second.
	Throw float32
}

// Options are how a player uses a headset.
type Options struct {
	// Seated raises the head to a standing height.
	Seated bool
	// LeftHanded swaps the two controllers' sticks and buttons.
	LeftHanded bool
}

// State is what a player's own screen shows of their controls, undelayed.
// Places are relative to the body, along the world's axes.
type State struct {
	Rig view.Rig
	// Space is where tracking space lies.
	Space view.Pose
	Hands [2]HandState
	// Headset is true while a headset has the controls.
	Headset bool
	// Pace is the walking speed, as a share of a full walk.
	Pace float32
	// Arc, while a teleport is being aimed, runs from the hand to where it would land.
	Arc []mgl32.Vec3
}

// HandState is what one hand is doing.
type HandState struct {
	Aim view.Pose
	// Target is what a grab would take.
	Target view.ThingID
	// Held is what the hand holds or has just reached for, by the point Point.
	Held  view.ThingID
	Point mgl32.Vec3
}

// neutral keeps the poses and lets go of everything.
func (c Controls) neutral() Controls {
	for side, hand := range c.Hands {
		c.Hands[side] = Hand{Grip: hand.Grip, Aim: hand.Aim}
	}
	return c
}

// swapped gives each hand the other's stick and buttons.
func (c Controls) swapped() Controls {
	left, right := &c.Hands[view.Left], &c.Hands[view.Right]
	left.Stick, right.Stick = right.Stick, left.Stick
	left.Primary, right.Primary = right.Primary, left.Primary
	left.Secondary, right.Secondary = right.Secondary, left.Secondary
	return c
}
