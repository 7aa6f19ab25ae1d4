package panel

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"strconv"
	"strings"

	"github.com/tandem-vr/tandem/scene/view"
)

// Row is one line of a page: a Line, or one of the types in this file.
// Its functions must not run while its Pages are describing a page.
type Row any

// Heading starts a part of a page. Words go under its title, and Note beside it.
type Heading struct{ Title, Words, Note string }

// Words are a paragraph to read.
type Words string

// Step is a line of a world's checklist or scores. Colour is that of the player whom it is about, if any.
type Step struct {
	view.Row
	Colour color.NRGBA
}

// Look is how much a button stands out.
type Look uint8

// The looks.
const (
	Plain Look = iota
	Primary
	Danger
)

// Button is known by its ID, which stays the same when its label changes.
type Button struct {
	ID, Label string
	Look      Look
	Press     func()
	// InPage, unless empty, names what main.js does in place of Press: something that a browser allows only from within a press.
	InPage string
}

// Buttons are side by side, after a label if there is one.
type Buttons struct {
	Label string
	List  []Button
}

// Person is a player or, with only a Name, someone who watches or waits.
type Person struct {
	view.Player
	Visitor, Muted bool
	Buttons        []Button
}

// Toggle is on or off.
type Toggle struct {
	Label string
	On    bool
	Set   func(on bool)
}

// Choice is one of a few options.
type Choice struct {
	ID, Label string
	// Notes, unless nil, say more about each option.
	Options, Notes []string
	Chosen         int
	Set            func(option int)
	// Apply, unless empty, labels a button that a painter which steps through the options must wait for.
	Apply string
}

// Number is a value within a range, or an index into Choices. Text is the value in words.
type Number struct {
	view.Setting
	Text string
	// Player, unless nil, is whom it is about.
	Player *view.Player
	Set    func(value float64)
}

// Field is a line of text that is being written, which starts as Text. A page has at most one, and it has the keys.
type Field struct {
	Label, Text string
	// Limit is in characters, and Done labels the button that calls Set.
	Limit int
	Done  string
	Set   func(text string)
	// Cancel is nil if the field cannot be put away.
	Cancel func()
}

// Meter is a bar filled from 0 to 1.
type Meter struct {
	Label  string
	Level  float32
	Colour color.NRGBA
}

// Figure is a measurement, with its history plotted from 0 to Top.
type Figure struct {
	Label, Text string
	History     Series
	Top         float64
	Colour      color.NRGBA
}

// Delays are how long a player's inputs take to be received and to be handled, in milliseconds, plotted from 0 to Top.
type Delays struct {
	view.Player
	Receive, Handle Series
	Top             float64
}

// Stepped returns the next value up (1) or down (-1). Choices go round, and a long range takes longer steps.
func (n Number) Stepped(direction int) float64 {
	if count := len(n.Choices); count > 0 {
		return float64((int(n.Value) + direction + count) % count)
	}
	step := cmp.Or(n.Step, (n.Max-n.Min)/20)
	if step > 0 {
		step *= max(math.Floor(min(math.Abs(n.Value)/4, (n.Max-n.Min)/20)/step), 1)
	}
	return min(max(n.Value+step*float64(direction), n.Min), n.Max)
}

// Parse reads a value that was typed.
func (n Number) Parse(text string) (float64, error) {
	text = strings.TrimSpace(strings.TrimSuffix(strings.TrimSpace(text), n.Unit))
	// A comma groups thousands in a count, and elsewhere is a decimal point.
	comma := "."
	if n.Step >= 1 {
		comma = ""
	}
	value, err := strconv.ParseFloat(strings.ReplaceAll(text, ",", comma), 64)
	if err != nil || !(value >= n.Min && value <= n.Max) {
		return 0, fmt.Errorf("%s must be a number from %s", n.Label, n.Limits())
	}
	return value, nil
}

// Limits is the range in words.
func (n Number) Limits() string {
	return strings.TrimSpace(fmt.Sprintf("%g to %g %s", n.Min, n.Max, n.Unit))
}

// Confirmation is the ID of the button that has been pressed once, and needs a second press.
type Confirmation string

// Guard makes a button ask a question on its first press, and act on its second.
func (c *Confirmation) Guard(b Button, question string) Button {
	id, act := Confirmation(b.ID), b.Press
	if *c == id {
		b.Label = question
	}
	b.Press = func() {
		if *c != id {
			*c = id
			return
		}
		*c = ""
		act()
	}
	return b
}
