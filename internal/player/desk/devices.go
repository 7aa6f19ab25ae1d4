package desk

import (
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
)

const (
	// mouseTurn is radians for each device-independent pixel; stickTurn is radians a second.
	mouseTurn, stickTurn = 0.0028, 2.6
	// stickRest is how far a worn stick drifts.
	stickRest = 0.15
)

// Button is an action's state in one frame. A quick tap is Pressed but not Down.
type Button struct{ Pressed, Down bool }

// Intent is what the player asks for in one frame. The zero value asks for nothing.
type Intent struct {
	// Walk and Turn are sticks, with y forward or up. Look is the mouse's movement, in radians.
	Walk, Turn, Look mgl32.Vec2
	Wheel            float32
	Buttons          [actions]Button
}

func (i *Intent) Pressed(a Action) bool { return i.Buttons[a].Pressed }

// Held says whether an action's button is down, or was tapped.
func (i *Intent) Held(a Action) bool { return i.Buttons[a].Down || i.Buttons[a].Pressed }

// Unaimed is what is left of an intent while the mouse works the panels.
func (i *Intent) Unaimed() Intent {
	left := Intent{Walk: i.Walk}
	copy(left.Buttons[UseHand:ArrowBack], i.Buttons[UseHand:])
	left.Buttons[Talk], left.Buttons[Mute] = i.Buttons[Talk], i.Buttons[Mute]
	return left
}

// Devices is what keyboard, mouse and gamepads did in one frame.
//
// A control has the name that the web gives it: a key's code, such as "KeyW" or "ShiftLeft",
// "Mouse" and a button's number, or "Pad" and the number of a standard gamepad's button.
type Devices struct {
	// Down are the controls that are held now, and Pressed those that went down since the last frame.
	Down, Pressed []string
	// Moved is how far a captured mouse went, in device-independent pixels with y up. Wheel is in notches.
	Moved mgl32.Vec2
	Wheel float32
	// Sticks are the left and the right, with y forward.
	Sticks [2]mgl32.Vec2
}

// Intent says what the devices ask for.
func (d *Devices) Intent() Intent {
	// A tap within one frame counts as held, or slow frames would lose it.
	keys := func(less, more string) float32 {
		return axis(slices.Contains(d.Down, less) || slices.Contains(d.Pressed, less), slices.Contains(d.Down, more) || slices.Contains(d.Pressed, more))
	}
	turn := d.stick(1)
	in := Intent{
		Look: d.Moved.Mul(mouseTurn), Wheel: d.Wheel,
		Walk: mgl32.Vec2{keys("KeyA", "KeyD"), keys("KeyS", "KeyW")}.Add(d.stick(0)),
		// Squaring the tilt makes fine aim possible.
		Turn: mgl32.Vec2{keys("ArrowLeft", "ArrowRight"), keys("ArrowDown", "ArrowUp") * 0.7}.Mul(0.6).Add(turn.Mul(min(turn.Len(), 1))),
	}
	for action, b := range bindings {
		bound := func(control string) bool {
			return control != "" && (control == b.mouse || control == b.pad || slices.Contains(b.keys, control))
		}
		in.Buttons[action] = Button{Pressed: slices.ContainsFunc(d.Pressed, bound), Down: slices.ContainsFunc(d.Down, bound)}
	}
	return in
}

func (d *Devices) stick(i int) mgl32.Vec2 {
	if d.Sticks[i].Len() < stickRest {
		return mgl32.Vec2{}
	}
	return d.Sticks[i]
}

// Gamepad says whether one was used more recently than keyboard and mouse, given whether that was so before this frame.
func (d *Devices) Gamepad(before bool) bool {
	onPad := func(control string) bool { return strings.HasPrefix(control, "Pad") }
	if slices.ContainsFunc(d.Down, onPad) || d.stick(0).Len() > 0 || d.stick(1).Len() > 0 {
		return true
	}
	return before && d.Moved.Len() == 0 && len(d.Pressed) == 0
}

func axis(less, more bool) (value float32) {
	if less {
		value--
	}
	if more {
		value++
	}
	return value
}
