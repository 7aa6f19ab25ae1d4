package headset

import (
	"image"
	"slices"
	"strings"
	"time"
	"unicode/utf8"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	toolsTab, itemsTab = "Tools", "Items"
	// penTip is how many metres ahead of the controller the pen draws in the air.
	penTip = 0.07
)

// takeTrigger gives the main hand's trigger to its tool, if it has one. A press is kept until the next sight, which uses it.
func (h *Presenter) takeTrigger(hand *pilot.Hand) {
	b := &h.buttons
	armed := h.visit.tools.Armed() && h.display.Watching()
	down := armed && (hand.Trigger >= pulled || b.using && hand.Trigger >= pulled/2)
	b.used, b.using = b.used || down && !b.using, down
	if armed {
		hand.Trigger = 0
	}
}

// togglePanel opens it on the card of the item that the main hand points at, if there is one.
func (h *Presenter) togglePanel() {
	k := h.visit.tools
	if h.panel.open {
		h.closePanel()
	} else if h.openPanel(); h.visit.aimed != 0 && !k.Armed() {
		k.Choose(h.visit.aimed)
		h.panel.tab, h.panel.page = itemsTab, 0
	}
}

func (h *Presenter) openPanel() {
	h.panel.open = true
	h.panel.place()
	h.repaintSoon()
}

func (h *Presenter) closePanel() {
	h.panel.open, h.panel.chatting, h.panel.keyboard = false, false, keyboard{}
	h.visit.tools.Close()
	h.repaintSoon()
}

// useTools works the main hand's tool, and returns what tools add to the picture. The presenter's lock must be held.
func (h *Presenter) useTools(visit *visit, v *view.View, me *view.Player, state *pilot.State, now time.Time) []view.Instance {
	k, b, side := visit.tools, &h.buttons, 1-h.choices.offHand()
	shapes := k.Pointers(v)
	if !state.Headset {
		return shapes
	}
	aim, writing := state.Hands[side].Aim, k.Writing()
	k.Use(v, tools.Hand{
		Now: now, Ray: raycast.Ray{From: me.Position.Add(aim.Position), Along: aim.Rotation.Rotate(forward)}, Tip: penTip,
		Looking: state.Rig.Head.Rotation, Pressed: b.used, Down: b.using,
	})
	b.used, visit.aimed = false, 0
	if item := k.Aimed(v); item != nil && item.Kind != view.ScreenItem && item.Kind != view.TurntableItem {
		visit.aimed = item.ID
	}
	if k.Writing() && !writing && h.visit == visit {
		h.panel.tab, h.panel.page, h.panel.keyboard = itemsTab, 0, keyboard{}
		h.openPanel()
	}
	if h.panel.rays[side].hits || !state.Rig.Hands[side].Tracked {
		return shapes
	}
	return append(shapes, k.Preview(v)...)
}

// toolRows are the bar, and the options of the tool in the hand.
func (p *painter) toolRows() []panel.Row {
	k := p.visit.tools
	rows := []panel.Row{panel.Heading{Title: "Tools", Words: "Choose one, close the panel, and use it with your main hand's trigger. Squeezing still grabs."}}
	for _, list := range [][]panel.BarButton{k.Bar(), k.Options(&p.now.view)} {
		var buttons []panel.Button
		for _, b := range list {
			if b.On {
				b.Look = panel.Primary
			}
			buttons = append(buttons, b.Button)
		}
		for some := range slices.Chunk(buttons, 3+max(0, len(buttons)-6)) {
			rows = append(rows, panel.Buttons{List: some})
		}
		rows = append(rows, spacer{})
	}
	rows = append(rows, p.spotlightRows()...)
	return append(rows, panel.Line{Text: "To add a file, take the headset off and drop it on the window or the page.", Colour: palette.Muted})
}

// spacer parts two groups of rows.
type spacer struct{}

// itemRows are an item's card, or else the list of them all.
func (p *painter) itemRows() []panel.Row {
	k := p.visit.tools
	if k.Open() {
		return k.Card(p.pages.Room)
	}
	return k.List(&p.now.view, nil, func() { p.panel.page = 0 })
}

// keyboard is what has been typed into a field with the panel's buttons.
type keyboard struct {
	// Until a key has been pressed, the field's own text is shown.
	touched, shift bool
	text           string
}

var keyRows = [2][4]string{{"1234567890", "qwertyuiop", "asdfghjkl'", "zxcvbnm,.-"}, {`!"#%&/()=+`, "QWERTYUIOP", "ASDFGHJKL:", "ZXCVBNM;?°"}}

func (k keyboard) of(f panel.Field) keyboard {
	if !k.touched {
		return keyboard{touched: true, shift: f.Text == "", text: f.Text}
	}
	return k
}

// field is the text, and a keyboard under it.
func (p *painter) field(f panel.Field, width int) []block {
	shown := p.now.keyboard.of(f)
	key := func(label string, change func(k *keyboard)) panel.Button {
		return panel.Button{ID: "key/" + strings.ToLower(label), Label: label, Press: func() {
			p.panel.keyboard = p.panel.keyboard.of(f)
			change(&p.panel.keyboard)
		}}
	}
	// A key may be pressed before the panel is painted again, so it reads Shift only then.
	letter := func(label, plain, shifted string) panel.Button {
		return key(label, func(k *keyboard) {
			text := plain
			if k.shift {
				text = shifted
			}
			if k.shift = false; utf8.RuneCountInString(k.text) < f.Limit {
				k.text += text
			}
		})
	}
	lines := p.wrap(shown.text+"|", body, width-2*gap, f.Limit)
	blocks := []block{{2*body.leading() + 3*gap, func(r image.Rectangle) {
		cutBottom(&r, gap)
		p.box(r, corner, palette.Well)
		r = r.Inset(gap)
		for _, text := range lines[max(0, len(lines)-2):] {
			p.text(cutTop(&r, body.leading()), text, body)
		}
	}}}
	row := func(buttons ...panel.Button) {
		blocks = append(blocks, line(func(r image.Rectangle) { p.buttons(r, buttons...) })...)
	}
	shift, layer := key("Shift", func(k *keyboard) { k.shift = !k.shift }), 0
	if shown.shift {
		shift.Look, layer = panel.Primary, 1
	}
	for i, letters := range keyRows[layer] {
		var keys []panel.Button
		for j, r := range []rune(letters) {
			keys = append(keys, letter(string(r), string([]rune(keyRows[0][i])[j]), string([]rune(keyRows[1][i])[j])))
		}
		row(keys...)
	}
	row(shift, letter("Space", " ", " "), key("Delete", func(k *keyboard) { k.text = typeface.Backspace(k.text) }))
	// A note is finished in the world, so the panel then closes. What could not be sent stays.
	finish := func(id string, look panel.Look, do func()) panel.Button {
		return panel.Button{ID: id, Label: id, Look: look, Press: func() {
			note := p.panel.tab == itemsTab
			if do(); !note {
				p.panel.keyboard = keyboard{}
			} else if !p.visit.tools.Writing() {
				p.closePanel()
			}
		}}
	}
	done := finish(f.Done, panel.Primary, func() { f.Set(p.panel.keyboard.of(f).text) })
	if f.Cancel == nil {
		row(done)
	} else {
		row(finish("Cancel", panel.Plain, f.Cancel), done)
	}
	return blocks
}
