package ui

import (
	"image"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/typeface"
)

func (c *Canvas) face(s Style) typeface.Face {
	return typeface.Face{Size: round(s.Size*c.Scale*2) / 2, Weight: s.Weight, Hurried: true}
}

// Width measures a line.
func (c *Canvas) Width(line string, s Style) float32 { return c.face(s).Advance(line) / c.Scale }

// Text draws one line halfway down r, cut short with an ellipsis if it is too
// wide. It returns the line's width.
func (c *Canvas) Text(r Rect, line string, s Style) float32 {
	if line == "" || r.W <= 0 {
		return 0
	}
	face := c.face(s)
	line = face.Fit(line, (r.W+0.5)*c.Scale)
	w := face.Advance(line) / c.Scale
	if r.Bottom() < c.clip.Y || r.Y > c.clip.Bottom() {
		return w
	}
	x := r.X + (r.W-w)*float32(s.Align)/2
	// Capitals are centred, which looks more level than centring the whole line.
	baseline := r.Y + r.H/2 + s.Size*0.36
	c.frame.steps = append(c.frame.steps, step{
		clip: c.Pixels(c.clip), area: Rect{X: round(x * c.Scale), Y: round(baseline * c.Scale)},
		text: line, face: face, ready: face.Ready(line), colour: s.Colour,
	})
	return w
}

// Wrap breaks text into lines, between words where it can.
func (c *Canvas) Wrap(words string, width float32, s Style) []string {
	// The hair keeps rounding from breaking a line that was given just its own width.
	return c.face(s).Lines(words, width*c.Scale+0.001)
}

// Height is how much room Paragraph takes.
func (c *Canvas) Height(words string, width float32, s Style) float32 {
	return float32(len(c.Wrap(words, width, s))) * s.Leading()
}

// Paragraph draws wrapped text at the top of r, and cuts it off r.
func (c *Canvas) Paragraph(r *Rect, words string, s Style) {
	for _, line := range c.Wrap(words, r.W, s) {
		c.Text(r.CutTop(s.Leading()), line, Style{s.Size, s.Weight, s.Colour, s.Align.Of(line)})
	}
}

// glyphs draws text, and keeps the textures of its sprites.
type glyphs struct {
	textures map[*typeface.Sprite]*ebiten.Image
	placed   []typeface.Placed
}

func (g *glyphs) draw(dst *ebiten.Image, s step) {
	if g.textures == nil || len(g.textures) > typeface.MaxSprites {
		g.textures = map[*typeface.Sprite]*ebiten.Image{}
	}
	g.placed = s.face.AppendSprites(g.placed[:0], s.text)
	for _, p := range g.placed {
		if g.textures[p.Sprite] == nil {
			g.textures[p.Sprite] = ebiten.NewImageFromImage(p.Image)
		}
		var o ebiten.DrawImageOptions
		at := p.At.Add(p.Bounds().Min).Add(image.Pt(int(s.area.X), int(s.area.Y)))
		if o.GeoM.Translate(float64(at.X), float64(at.Y)); p.Coloured {
			o.ColorScale.ScaleAlpha(float32(s.colour.A) / 255)
		} else {
			o.ColorScale.ScaleWithColor(s.colour)
		}
		dst.DrawImage(g.textures[p.Sprite], &o)
	}
}
