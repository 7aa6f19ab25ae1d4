// Package desk plays from a flat screen, in the window and on the page alike. It turns keyboard, mouse,
// gamepad and touch into the controls that a headset gives, places the camera, and words the hints.
package desk

import (
	"cmp"
	"strings"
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
	// The actions from UseHand to Undo are those of the bar, in its order. All from here on work while the mouse is free.
	UseHand
	UsePen
	UseEraser
	UseNote
	UseMeasure
	Add
	Undo
	Face
	ShowEveryone
	Card
	Delete
	PageBack
	NextPage
	RaiseHand
	// These are in the order of the reactions.
	ThumbsUp
	Clap
	Laugh
	Heart
	Puzzled
	// The arrows turn pages only while the head cannot turn.
	ArrowBack
	ArrowNext
	actions
)

// binding is all that does one action. Its first mouse button, or else its first key, is the one shown in hints.
type binding struct {
	mouse, pad string
	keys       []string
	// padName is as on an Xbox controller.
	padName string
}

var bindings = [actions]binding{
	RightHand: {"Mouse0", "Pad7", []string{"KeyE"}, "RT"},
	LeftHand:  {"", "Pad6", []string{"KeyF"}, "LT"},
	PutDown:   {"", "Pad1", []string{"KeyQ"}, "B"},
	Nearer:    {"", "Pad4", []string{"KeyZ"}, "LB"},
	Farther:   {"", "Pad5", []string{"KeyX"}, "RB"},
	Run:       {"", "Pad10", []string{"ShiftLeft", "ShiftRight"}, "L3"},
	WalkThere: {"Mouse2", "Pad2", []string{"Space"}, "X"},
	Teleport:  {"", "Pad14", []string{"KeyT"}, "Pad ←"},
	Rumble:    {"", "Pad0", []string{"KeyR"}, "A"},
	Wave:      {"", "Pad12", []string{"KeyG"}, "Pad ↑"},
	Point:     {"Mouse1", "Pad13", []string{"KeyB"}, "Pad ↓"},
	Talk:      {"", "Pad15", []string{"KeyV"}, "Pad →"},
	Mute:      {"", "", []string{"KeyM"}, ""},
	Chat:      {"", "", []string{"Enter", "NumpadEnter"}, ""},
	Camera:    {"", "Pad3", []string{"KeyC"}, "Y"},
	Pointer:   {"", "Pad8", []string{"Tab"}, "Back"},
	Plots:     {"", "Pad11", []string{"KeyP"}, "R3"},
	Help:      {"", "", []string{"KeyH", "F1"}, ""},
	Skip:      {"", "", []string{"KeyN"}, ""},
	Menu:      {"", "Pad9", []string{"Escape"}, "Start"},

	UseHand:      {keys: []string{"Digit1"}},
	UsePen:       {keys: []string{"Digit2"}},
	UseEraser:    {keys: []string{"Digit3"}},
	UseNote:      {keys: []string{"Digit4"}},
	UseMeasure:   {keys: []string{"Digit5"}},
	Add:          {keys: []string{"Digit6"}},
	Undo:         {keys: []string{"KeyU"}},
	Face:         {keys: []string{"KeyL"}},
	ShowEveryone: {keys: []string{"Period"}},
	Card:         {keys: []string{"KeyI"}},
	Delete:       {keys: []string{"Delete", "Backspace"}},
	PageBack:     {keys: []string{"KeyJ", "PageUp"}},
	NextPage:     {keys: []string{"KeyK", "PageDown"}},
	RaiseHand:    {keys: []string{"KeyY"}},
	ThumbsUp:     {keys: []string{"Digit7"}},
	Clap:         {keys: []string{"Digit8"}},
	Laugh:        {keys: []string{"Digit9"}},
	Heart:        {keys: []string{"Digit0"}},
	Puzzled:      {keys: []string{"KeyO"}},
	ArrowBack:    {keys: []string{"ArrowLeft"}},
	ArrowNext:    {keys: []string{"ArrowRight"}},
}

var mouseNames = map[string]string{"Mouse0": "Click", "Mouse1": "Middle-click", "Mouse2": "Right-click"}

// Key is the control that does the action, for a button on a screen to stand in for.
func (a Action) Key() string { return bindings[a].keys[0] }

// Name is what to press, for a hint. It is empty if a gamepad has no such button.
func (a Action) Name(gamepad bool) string {
	if gamepad {
		return bindings[a].padName
	}
	return a.Names()[0]
}

// Names lists the action's mouse button, if it has one, and its key.
func (a Action) Names() []string {
	if mouse := bindings[a].mouse; mouse != "" {
		return []string{mouseNames[mouse], keyName(a.Key())}
	}
	return []string{keyName(a.Key())}
}

// WalkKeys names the four keys that walk.
func WalkKeys() string {
	return keyName("KeyW") + " " + keyName("KeyA") + " " + keyName("KeyS") + " " + keyName("KeyD")
}

// letters are what is printed on the letter keys, which are bound by their places.
var letters = map[string]string{"Escape": "Esc", "Period": "."}

// SetLetter says what this keyboard has printed on a letter key. Hints are made on the goroutine that calls it.
func SetLetter(key, printed string) {
	if strings.HasPrefix(key, "Key") {
		letters[key] = strings.ToUpper(printed)
	}
}

func keyName(key string) string {
	return cmp.Or(letters[key], strings.TrimSuffix(strings.TrimPrefix(strings.TrimPrefix(key, "Digit"), "Key"), "Left"))
}
