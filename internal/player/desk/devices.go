package desk

import (
	"slices"
	"strings"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

const (
	// mouseTurn is radians for each device-independent pixel; stickTurn is radians a second.
	mouseTurn, stickTurn = 0.0028, 2.6
	// stickRest is how far a worn stick drifts.
	stickRest = 0.15
	// settleFrames are ignored after the pointer is captured, since it jumps then.
	settleFrames = 2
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

// Devices reads the real keyboard, mouse and gamepads.
type Devices struct {
	// Gamepad says that one was used more recently than keyboard and mouse.
	Gamepad bool

	pointer  mgl32.Vec2
	captured int
	named    bool
}

// Read is called once in each Update. The mouse's buttons and wheel count only if mouse is set.
func (d *Devices) Read(density float32, mouse bool) Intent {
	if !d.named {
		d.named = true
		for key := range letters {
			letters[key] = strings.ToUpper(ebiten.KeyName(ebiten.Key(key)))
		}
	}
	var in Intent
	x, y := ebiten.CursorPositionF()
	pointer := mgl32.Vec2{float32(x), float32(-y)}
	d.captured++
	if ebiten.CursorMode() != ebiten.CursorModeCaptured {
		d.captured = 0
	}
	if d.captured > settleFrames {
		in.Look = pointer.Sub(d.pointer).Mul(mouseTurn / density)
	}
	if in.Look.Len() > 0 || len(inpututil.AppendJustPressedKeys(nil)) > 0 || inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft) {
		d.Gamepad = false
	}
	d.pointer = pointer

	in.Walk = mgl32.Vec2{keyAxis(ebiten.KeyA, ebiten.KeyD), keyAxis(ebiten.KeyS, ebiten.KeyW)}
	in.Turn = mgl32.Vec2{keyAxis(ebiten.KeyArrowLeft, ebiten.KeyArrowRight), keyAxis(ebiten.KeyArrowDown, ebiten.KeyArrowUp) * 0.7}.Mul(0.6)
	if _, wheel := ebiten.Wheel(); mouse {
		in.Wheel = float32(wheel)
	}
	for action, b := range bindings {
		button := &in.Buttons[action]
		button.Pressed = slices.ContainsFunc(b.keys, inpututil.IsKeyJustPressed) || mouse && slices.ContainsFunc(b.mouse, inpututil.IsMouseButtonJustPressed)
		button.Down = slices.ContainsFunc(b.keys, ebiten.IsKeyPressed) || mouse && slices.ContainsFunc(b.mouse, ebiten.IsMouseButtonPressed)
	}
	for _, id := range ebiten.AppendGamepadIDs(nil) {
		d.readGamepad(id, &in)
	}
	return in
}

func (d *Devices) readGamepad(id ebiten.GamepadID, in *Intent) {
	stick := func(x, y ebiten.StandardGamepadAxis) mgl32.Vec2 {
		v := mgl32.Vec2{float32(ebiten.StandardGamepadAxisValue(id, x)), -float32(ebiten.StandardGamepadAxisValue(id, y))}
		if v.Len() < stickRest {
			return mgl32.Vec2{}
		}
		d.Gamepad = true
		return v
	}
	in.Walk = in.Walk.Add(stick(ebiten.StandardGamepadAxisLeftStickHorizontal, ebiten.StandardGamepadAxisLeftStickVertical))
	// Squaring the tilt makes fine aim possible.
	turn := stick(ebiten.StandardGamepadAxisRightStickHorizontal, ebiten.StandardGamepadAxisRightStickVertical)
	in.Turn = in.Turn.Add(turn.Mul(min(turn.Len(), 1)))
	for action, b := range bindings {
		for _, button := range b.pad {
			if ebiten.IsStandardGamepadButtonPressed(id, button) {
				d.Gamepad = true
				in.Buttons[action].Down = true
				in.Buttons[action].Pressed = in.Buttons[action].Pressed || inpututil.IsStandardGamepadButtonJustPressed(id, button)
			}
		}
	}
}

// keyAxis counts a tap within one frame as a press, or slow frames would lose it.
func keyAxis(less, more ebiten.Key) float32 {
	held := func(key ebiten.Key) bool { return ebiten.IsKeyPressed(key) || inpututil.IsKeyJustPressed(key) }
	return axis(held(less), held(more))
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

// Vibrate shakes every gamepad. It may be called from any goroutine.
func Vibrate(amplitude float32, duration time.Duration) {
	for _, id := range ebiten.AppendGamepadIDs(nil) {
		ebiten.VibrateGamepad(id, &ebiten.VibrateGamepadOptions{Duration: duration, StrongMagnitude: float64(amplitude), WeakMagnitude: float64(amplitude)})
	}
}
