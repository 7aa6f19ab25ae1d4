package ui

import (
	"image"
	"io/fs"
	"runtime"
	"slices"
	"time"

	"github.com/hajimehoshi/ebiten/v2"
	"github.com/hajimehoshi/ebiten/v2/inpututil"
)

// Input is what the user did in one frame.
type Input struct {
	Now time.Time
	// Size is the window's, and Pointer a place in it, both in pixels.
	Size    image.Point
	Pointer Point
	// Density is the display's pixels to a device-independent pixel.
	Density float32
	// Pressed and Down are of the main mouse button. A quick click is Pressed but not Down.
	Pressed, Down bool
	Wheel         float32
	// Runes were typed, in place of so many Erased before the caret. The Composition follows them.
	Runes       []rune
	Erased      int
	Composition Composition
	// Keys went down or repeated. A gamepad's pad, A and B are the arrows, Enter and Escape.
	Keys []ebiten.Key
	// Gamepad says that the keys came from one.
	Gamepad bool
	// Command is Ctrl, and Word is Ctrl too; on macOS they are Cmd and Option.
	Shift, Command, Word bool
	// Dropped are the paths of files and folders that were dropped on the window.
	Dropped []string
}

// Take says whether a key was pressed, and hides it from whoever asks next.
func (in *Input) Take(key ebiten.Key) bool {
	i := slices.Index(in.Keys, key)
	if i >= 0 {
		in.Keys = slices.Delete(in.Keys, i, i+1)
	}
	return i >= 0
}

// A held key repeats after repeatAfter, every repeatEvery.
const (
	repeatAfter = 420 * time.Millisecond
	repeatEvery = 45 * time.Millisecond
)

var repeating = []ebiten.Key{
	ebiten.KeyArrowLeft, ebiten.KeyArrowRight, ebiten.KeyArrowUp, ebiten.KeyArrowDown,
	ebiten.KeyBackspace, ebiten.KeyDelete, ebiten.KeyTab,
}

// Devices reads the real mouse, keyboard and gamepads.
type Devices struct {
	held     []ebiten.Key
	repeat   ebiten.Key
	repeatAt time.Time
	padKeys  []ebiten.Key
	method   inputMethod
}

// Follow is called after each frame, to tell the input method where text is being typed.
func (d *Devices) Follow(c *Context) { d.method.follow(c.caret) }

// Read is called once in each Update.
func (d *Devices) Read(size image.Point, density float32) Input {
	x, y := ebiten.CursorPositionF()
	_, wheel := ebiten.Wheel()
	in := Input{
		Now: time.Now(), Size: size, Density: density, Pointer: Pt(float32(x), float32(y)), Wheel: float32(wheel),
		Pressed: inpututil.IsMouseButtonJustPressed(ebiten.MouseButtonLeft),
		Down:    ebiten.IsMouseButtonPressed(ebiten.MouseButtonLeft),
		Runes:   ebiten.AppendInputChars(nil),
		Keys:    inpututil.AppendJustPressedKeys(nil),
		Shift:   ebiten.IsKeyPressed(ebiten.KeyShift),
		Word:    ebiten.IsKeyPressed(ebiten.KeyControl),
	}
	if dropped := ebiten.DroppedFiles(); dropped != nil {
		// What has gone since it was dropped is left out.
		entries, _ := fs.ReadDir(dropped, ".")
		for _, entry := range entries {
			if file, ok := entry.(ebiten.AbsPather); ok {
				in.Dropped = append(in.Dropped, file.AbsPath())
			}
		}
	}
	// AltGr arrives as Ctrl and Alt, and types letters.
	in.Command = in.Word && !ebiten.IsKeyPressed(ebiten.KeyAlt)
	if runtime.GOOS == "darwin" {
		in.Command, in.Word = ebiten.IsKeyPressed(ebiten.KeyMeta), ebiten.IsKeyPressed(ebiten.KeyAlt)
	}
	for i, key := range in.Keys {
		in.Keys[i] = meaning(key, in.Command)
	}

	d.method.read(&in)

	padKeys := gamepadKeys()
	for _, key := range padKeys {
		if !slices.Contains(d.padKeys, key) {
			in.Keys, in.Gamepad = append(in.Keys, key), true
		}
	}
	d.padKeys = padKeys

	d.held = append(inpututil.AppendPressedKeys(d.held[:0]), padKeys...)
	for _, key := range in.Keys {
		if slices.Contains(repeating, key) {
			d.repeat, d.repeatAt = key, in.Now.Add(repeatAfter)
		}
	}
	if !d.repeatAt.IsZero() && in.Now.After(d.repeatAt) && slices.Contains(d.held, d.repeat) {
		in.Keys, d.repeatAt = append(in.Keys, d.repeat), in.Now.Add(repeatEvery)
		in.Gamepad = slices.Contains(padKeys, d.repeat)
	}
	return in
}

// meaning makes a shortcut follow the letter on its key, whatever the layout.
func meaning(key ebiten.Key, command bool) ebiten.Key {
	if key == ebiten.KeyNumpadEnter {
		return ebiten.KeyEnter
	}
	if command {
		if name := ebiten.KeyName(key); len(name) == 1 && name[0] >= 'a' && name[0] <= 'z' {
			return ebiten.KeyA + ebiten.Key(name[0]-'a')
		}
	}
	return key
}

func gamepadKeys() []ebiten.Key {
	const tilt = 0.6
	var keys []ebiten.Key
	for _, id := range ebiten.AppendGamepadIDs(nil) {
		x := ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickHorizontal)
		y := ebiten.StandardGamepadAxisValue(id, ebiten.StandardGamepadAxisLeftStickVertical)
		for _, b := range [...]struct {
			key    ebiten.Key
			button ebiten.StandardGamepadButton
			tilted bool
		}{
			{ebiten.KeyArrowLeft, ebiten.StandardGamepadButtonLeftLeft, x < -tilt},
			{ebiten.KeyArrowRight, ebiten.StandardGamepadButtonLeftRight, x > tilt},
			{ebiten.KeyArrowUp, ebiten.StandardGamepadButtonLeftTop, y < -tilt},
			{ebiten.KeyArrowDown, ebiten.StandardGamepadButtonLeftBottom, y > tilt},
			{ebiten.KeyEnter, ebiten.StandardGamepadButtonRightBottom, false},
			{ebiten.KeyEscape, ebiten.StandardGamepadButtonRightRight, false},
		} {
			if b.tilted || ebiten.IsStandardGamepadButtonPressed(id, b.button) {
				keys = append(keys, b.key)
			}
		}
	}
	return keys
}
