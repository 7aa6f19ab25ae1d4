package app

import (
	"strconv"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"

	"github.com/tandem-vr/tandem/internal/player/desk"
)

// settleFrames are ignored after the pointer is captured, since it jumps then.
const settleFrames = 2

// devices reads the real keyboard, mouse and gamepads.
type devices struct {
	pointer  mgl32.Vec2
	captured int
	named    bool
}

// read is called once in each Update. The mouse's buttons and wheel count only if mouse is set.
func (d *devices) read(density float32, mouse bool) (now desk.Devices) {
	if !d.named {
		d.named = true
		for key := ebiten.KeyA; key <= ebiten.KeyZ; key++ {
			desk.SetLetter(keyCode(key), ebiten.KeyName(key))
		}
	}
	x, y := ebiten.CursorPositionF()
	pointer := mgl32.Vec2{float32(x), float32(-y)}
	d.captured++
	if ebiten.CursorMode() != ebiten.CursorModeCaptured {
		d.captured = 0
	}
	if d.captured > settleFrames {
		now.Moved = pointer.Sub(d.pointer).Mul(1 / density)
	}
	d.pointer = pointer

	note := func(control string, down, pressed bool) {
		if down {
			now.Down = append(now.Down, control)
		}
		if pressed {
			now.Pressed = append(now.Pressed, control)
		}
	}
	command := ebiten.IsKeyPressed(ebiten.KeyControl) || ebiten.IsKeyPressed(ebiten.KeyMeta)
	for _, key := range inpututil.AppendJustPressedKeys(inpututil.AppendPressedKeys(nil)) {
		code := keyCode(key)
		if command && ebiten.KeyName(key) == "z" {
			code = desk.Undo.Key()
		}
		note(code, ebiten.IsKeyPressed(key), inpututil.IsKeyJustPressed(key))
	}
	// Ebitengine numbers the buttons of mice and gamepads as the web does.
	if _, wheel := ebiten.Wheel(); mouse {
		now.Wheel = float32(wheel)
		for button := range ebiten.MouseButton2 + 1 {
			note("Mouse"+strconv.Itoa(int(button)), ebiten.IsMouseButtonPressed(button), inpututil.IsMouseButtonJustPressed(button))
		}
	}
	for _, id := range ebiten.AppendGamepadIDs(nil) {
		for _, button := range inpututil.AppendPressedStandardGamepadButtons(id, nil) {
			note("Pad"+strconv.Itoa(int(button)), true, inpututil.IsStandardGamepadButtonJustPressed(id, button))
		}
		for i, sideways := range [...]ebiten.StandardGamepadAxis{ebiten.StandardGamepadAxisLeftStickHorizontal, ebiten.StandardGamepadAxisRightStickHorizontal} {
			stick := mgl32.Vec2{float32(ebiten.StandardGamepadAxisValue(id, sideways)), -float32(ebiten.StandardGamepadAxisValue(id, sideways+1))}
			if stick.Len() > now.Sticks[i].Len() {
				now.Sticks[i] = stick
			}
		}
	}
	return now
}

func keyCode(key ebiten.Key) string {
	if key <= ebiten.KeyZ {
		return "Key" + key.String()
	}
	return key.String()
}

// vibrate shakes every gamepad. It may be called from any goroutine.
func vibrate(amplitude float32, duration time.Duration) {
	for _, id := range ebiten.AppendGamepadIDs(nil) {
		ebiten.VibrateGamepad(id, &ebiten.VibrateGamepadOptions{Duration: duration, StrongMagnitude: float64(amplitude), WeakMagnitude: float64(amplitude)})
	}
}
