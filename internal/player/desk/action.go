// Package desk turns keyboard, mouse and gamepad into the controls that a headset gives.
package desk

import (
	"strings"

	"github.com/hajimehoshi/ebiten/v2"
)

// Action is something that a key or a button does.
type Action uint8

const (
	RightHand Action = iota
	LeftHand
	PutDown
	Nearer
	Farther
	Run
	WalkThere
	Teleport
	Rumble
	Wave
	Point
	Talk
	Mute
	Chat
	Camera
	Pointer
	Plots
	Help
	Skip
	Menu
	actions
)

// binding is all that does one action. Its first mouse button, or else its first key, is the one shown in hints.
type binding struct {
	mouse []ebiten.MouseButton
	keys  []ebiten.Key
	pad   []ebiten.StandardGamepadButton
	// padName is as on an Xbox controller.
	padName string
}

type (
	mouse = []ebiten.MouseButton
	keys  = []ebiten.Key
	pad   = []ebiten.StandardGamepadButton
)

var bindings = [actions]binding{
	RightHand: {mouse{ebiten.MouseButtonLeft}, keys{ebiten.KeyE}, pad{ebiten.StandardGamepadButtonFrontBottomRight}, "RT"},
	LeftHand:  {nil, keys{ebiten.KeyF}, pad{ebiten.StandardGamepadButtonFrontBottomLeft}, "LT"},
	PutDown:   {nil, keys{ebiten.KeyQ}, pad{ebiten.StandardGamepadButtonRightRight}, "B"},
	Nearer:    {nil, keys{ebiten.KeyZ}, pad{ebiten.StandardGamepadButtonFrontTopLeft}, "LB"},
	Farther:   {nil, keys{ebiten.KeyX}, pad{ebiten.StandardGamepadButtonFrontTopRight}, "RB"},
	Run:       {nil, keys{ebiten.KeyShiftLeft, ebiten.KeyShiftRight}, pad{ebiten.StandardGamepadButtonLeftStick}, "L3"},
	WalkThere: {mouse{ebiten.MouseButtonRight}, keys{ebiten.KeySpace}, pad{ebiten.StandardGamepadButtonRightLeft}, "X"},
	Teleport:  {nil, keys{ebiten.KeyT}, pad{ebiten.StandardGamepadButtonLeftLeft}, "Pad ←"},
	Rumble:    {nil, keys{ebiten.KeyR}, pad{ebiten.StandardGamepadButtonRightBottom}, "A"},
	Wave:      {nil, keys{ebiten.KeyG}, pad{ebiten.StandardGamepadButtonLeftTop}, "Pad ↑"},
	Point:     {mouse{ebiten.MouseButtonMiddle}, keys{ebiten.KeyB}, pad{ebiten.StandardGamepadButtonLeftBottom}, "Pad ↓"},
	Talk:      {nil, keys{ebiten.KeyV}, pad{ebiten.StandardGamepadButtonLeftRight}, "Pad →"},
	Mute:      {nil, keys{ebiten.KeyM}, nil, ""},
	Chat:      {nil, keys{ebiten.KeyEnter, ebiten.KeyNumpadEnter}, nil, ""},
	Camera:    {nil, keys{ebiten.KeyC}, pad{ebiten.StandardGamepadButtonRightTop}, "Y"},
	Pointer:   {nil, keys{ebiten.KeyTab}, pad{ebiten.StandardGamepadButtonCenterLeft}, "Back"},
	Plots:     {nil, keys{ebiten.KeyP}, pad{ebiten.StandardGamepadButtonRightStick}, "R3"},
	Help:      {nil, keys{ebiten.KeyH, ebiten.KeyF1}, nil, ""},
	Skip:      {nil, keys{ebiten.KeyN}, nil, ""},
	Menu:      {nil, keys{ebiten.KeyEscape}, pad{ebiten.StandardGamepadButtonCenterRight}, "Start"},
}

var mouseNames = map[ebiten.MouseButton]string{
	ebiten.MouseButtonLeft: "Click", ebiten.MouseButtonRight: "Right-click", ebiten.MouseButtonMiddle: "Middle-click",
}

// Name is what to press, for a hint. It is empty if a gamepad has no such button.
func (a Action) Name(gamepad bool) string {
	if gamepad {
		return bindings[a].padName
	}
	return a.Names()[0]
}

// Names lists the action's mouse button, if it has one, and its key.
func (a Action) Names() []string {
	var names []string
	for _, button := range bindings[a].mouse {
		names = append(names, mouseNames[button])
	}
	return append(names, keyName(bindings[a].keys[0]))
}

// WalkKeys names the four keys that walk.
func WalkKeys() string {
	return keyName(ebiten.KeyW) + " " + keyName(ebiten.KeyA) + " " + keyName(ebiten.KeyS) + " " + keyName(ebiten.KeyD)
}

// letters are what is printed on the letter keys, which are bound by their places.
var letters [ebiten.KeyZ + 1]string

func keyName(key ebiten.Key) string {
	switch {
	case key <= ebiten.KeyZ && letters[key] != "":
		return letters[key]
	case key == ebiten.KeyEscape:
		return "Esc"
	}
	return strings.TrimSuffix(key.String(), "Left")
}
