package panel

import (
	"fmt"
	"image"
	"image/color"
	"math/rand/v2"
	"strings"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/render/portrait"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// LookTitle names the chooser on every screen.
const LookTitle = "Your look"

// resendPeriod is how long a room has to show the player's choice, before it is sent again.
const resendPeriod = 3 * time.Second

// Chooser is how the player looks, in rooms and between them. It is safe for any number of goroutines.
type Chooser struct {
	mu sync.Mutex
	// Until the appearance is chosen, it is the one that the room gave, or else a suggestion.
	appearance view.Appearance
	chosen     bool
	sentAt     time.Time

	picture *image.NRGBA
	painted sitting
}

// sitting is all that a portrait depends on.
type sitting struct {
	appearance view.Appearance
	colour     color.NRGBA
	size       image.Point
}

// NewChooser starts from what Kept once gave. With any other text, nothing is chosen.
func NewChooser(kept string) *Chooser {
	var x view.Indices
	if _, err := fmt.Sscan(kept, &x[0], &x[1], &x[2], &x[3], &x[4], &x[5]); err != nil {
		return &Chooser{appearance: view.Unlike(nil, rand.Uint32())}
	}
	return &Chooser{appearance: x.Appearance(), chosen: true}
}

// Kept is the choice as text to store, or empty while there is none.
func (c *Chooser) Kept() string {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.chosen {
		return ""
	}
	return strings.Trim(fmt.Sprint(c.appearance.Indices()), "[]")
}

// Follow has a room show the player as they chose, whenever it does not: on entering, after a change, or when it has started again.
func (c *Chooser) Follow(now time.Time, p Pages) {
	c.mu.Lock()
	me, appearance, send := p.View.Player(p.Me), c.appearance, false
	switch {
	case me == nil || p.Send == nil:
	case !c.chosen:
		c.appearance = me.Appearance
	case me.Appearance == appearance:
		c.sentAt = time.Time{}
	case now.Sub(c.sentAt) >= resendPeriod && p.Status.Connected:
		c.sentAt, send = now, true
	}
	c.mu.Unlock()
	if send {
		p.Send(wire.EncodeAppearance(appearance))
	}
}

func (c *Chooser) change(edit func()) {
	c.mu.Lock()
	defer c.mu.Unlock()
	edit()
	c.sentAt = time.Time{}
}

// Trait is a row of the chooser. A painter that has no swatches for its Colours paints its Number.
type Trait struct {
	view.Trait
	Chosen int
	Set    func(option int)
}

// Number is the same choice, by the names of its options.
func (t Trait) Number() Number {
	setting := view.Setting{Name: "look/" + t.Name, Label: t.Name, Value: float64(t.Chosen), Max: float64(len(t.Options) - 1), Step: 1, Choices: t.Options}
	return Number{Setting: setting, Text: t.Options[t.Chosen], Set: func(option float64) { t.Set(int(option)) }}
}

// Rows are the traits, and what goes under them.
func (c *Chooser) Rows() (traits []Trait, buttons Buttons, note string) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, chosen := range c.appearance.Indices() {
		traits = append(traits, Trait{view.Traits[i], int(chosen), func(option int) {
			c.change(func() {
				x := c.appearance.Indices()
				x[i] = uint8(option)
				c.appearance, c.chosen = x.Appearance(), true
			})
		}})
	}
	shuffle := Button{ID: "look/shuffle", Label: "Surprise me", Press: func() {
		c.change(func() { c.appearance, c.chosen = view.Unlike([]view.Appearance{c.appearance}, rand.Uint32()), true })
	}}
	keep := Button{ID: "look/keep", Label: "Keep this look", Press: func() { c.change(func() { c.chosen = true }) }}
	note = "Until you choose, each room gives you a look that nobody there has."
	if c.chosen {
		keep.Label, keep.Press, note = "Let rooms choose", func() { c.change(func() { c.chosen = false }) }, "You look like this in every room."
	}
	return traits, Buttons{List: []Button{shuffle, keep}}, note
}

// Portrait is the preview. It returns the same picture until it would differ, and nobody may modify that.
func (c *Chooser) Portrait(colour color.NRGBA, size image.Point) *image.NRGBA {
	c.mu.Lock()
	defer c.mu.Unlock()
	if wanted := (sitting{c.appearance, colour, size}); wanted != c.painted {
		c.picture, c.painted = portrait.Paint(colour, c.appearance, size), wanted
	}
	return c.picture
}
