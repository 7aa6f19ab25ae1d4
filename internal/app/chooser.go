package app

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// The size of the preview. Its picture has portraitScale pixels for each unit, and its top square is the lobby's small one.
const portraitWidth, portraitHeight, portraitScale = 200, 290, 2

// chooser draws the player's appearance, in the lobby and in the menu.
type chooser struct {
	*panel.Chooser
	ui *ui.Context
	// whole and top are made from shown.
	shown      *image.NRGBA
	whole, top *ebiten.Image
}

func (h *chooser) paint(colour ui.Colour) {
	picture := h.Portrait(colour, image.Pt(portraitWidth, portraitHeight).Mul(portraitScale))
	if picture == h.shown {
		return
	}
	h.shown, h.whole = picture, ebiten.NewImageFromImage(picture)
	h.top = ebiten.NewImageFromImage(picture.SubImage(image.Rect(0, 0, picture.Rect.Dx(), picture.Rect.Dx())))
}

func backdrop(colour ui.Colour) ui.Colour { return palette.Mix(palette.RGB(0xC9D3E0), colour, 0.18) }

// drawButton is a small portrait, with a label at its left, which says whether it was pressed.
func (h *chooser) drawButton(r ui.Rect, colour ui.Colour) bool {
	c := h.ui
	h.paint(colour)
	touch, ink := c.Key(panel.LookTitle, r, ui.Plain)
	square := r.CutRight(r.H).Inset(3, 3)
	c.Box(square, 8, backdrop(colour))
	c.Picture(square, h.top)
	first := "Your"
	if h.Kept() == "" {
		first = "Pick a"
	}
	c.Text(ui.Rect{X: r.X + 2, Y: r.Centre().Y - 17, W: r.W, H: 17}, first, ui.Strong.In(ink).Centred())
	c.Text(ui.Rect{X: r.X + 2, Y: r.Centre().Y, W: r.W, H: 17}, "look", ui.Strong.In(ink).Centred())
	return touch.Clicked
}

// draw puts the preview beside the traits.
func (h *chooser) draw(in *ui.Rect, colour ui.Colour) {
	c := h.ui
	traits, buttons, note := h.Rows()
	area := in.Row(portraitHeight, 12)
	h.paint(colour)
	frame := area.CutLeft(portraitWidth)
	c.Box(frame, 12, backdrop(colour))
	c.Picture(frame, h.whole)
	area.CutLeft(20)
	for _, t := range traits {
		row := area.Row(34, 7)
		if c.Text(row.CutLeft(90), t.Name, ui.Body); t.Colours != nil {
			drawSwatches(c, "look/"+t.Name+"/", row, t.Colours, t.Chosen, t.Set)
		} else if c.Stepper("look/"+t.Name, row, t.Options, &t.Chosen) {
			t.Set(t.Chosen)
		}
	}
	drawButtons(c, area.CutBottom(36), 8, buttons.List...)
	c.Text(in.Row(20, 0), note, ui.Small.Sized(13))
}

// drawSwatches offers colours in a row. The id of each is a prefix and its number.
func drawSwatches(c *ui.Context, prefix string, row ui.Rect, colours []ui.Colour, chosen int, set func(int)) {
	for i, colour := range colours {
		cell := row.Column(i, len(colours), 0)
		touch, radius := c.Sense(prefix+string('0'+rune(i)), cell), float32(10)
		if touch.Clicked {
			set(i)
		}
		if i == chosen {
			c.Ring(cell.Centre(), 14, 2, palette.Mix(colour, palette.White, 0.4))
		} else if touch.Hovered {
			radius = 12
		}
		c.Disc(cell.Centre(), radius, colour)
		c.Ring(cell.Centre(), radius, 1, palette.Fade(palette.White, 0.25))
		c.FocusRing(touch, ui.Around(cell.Centre(), 30, 30), 15)
	}
}

func (l *lobby) openChooser() {
	l.openDialogue(panel.LookTitle, 680, 460, "Done", func(in ui.Rect) bool {
		l.app.chooser.draw(&in, palette.RGB(l.app.settings.Colour))
		row := in.CutBottom(38)
		done := l.ui.Button(row.CutRight(120), "Done", ui.Primary)
		l.drawColours(row.CutLeft(320), "look/colour/")
		return done
	})
}

func (m *menu) drawLook(in *ui.Rect) {
	section(m.ui, in, panel.LookTitle, "")
	m.app.chooser.draw(in, m.me.Colour)
}
