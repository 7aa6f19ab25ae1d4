package app

import (
	"image"
	"math"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// The logo is two linked rings. These are shares of its size.
const ringApart, ringRadius, ringWidth = 0.15, 0.235, 0.085

func drawLogo(c *ui.Context, centre ui.Point, size float32) {
	left, right := centre.Sub(ui.Pt(ringApart*size, 0)), centre.Add(ui.Pt(ringApart*size, 0))
	c.Ring(left, ringRadius*size, ringWidth*size, palette.Accent)
	c.Ring(right, ringRadius*size, ringWidth*size, palette.Blue)
	c.Arc(left, ringRadius*size, -math.Pi/2, -0.2, ringWidth*size, palette.Accent)
}

// icons are in the sizes that desktops ask for.
func icons() []image.Image { return []image.Image{Icon(16), Icon(32), Icon(48), Icon(128)} }

// Icon paints the logo on a tile, size pixels wide.
func Icon(size int) *image.NRGBA {
	icon, n := image.NewNRGBA(image.Rect(0, 0, size, size)), float32(size)
	inside := func(distance float32) float32 { return min(max(0.5-distance*n, 0), 1) }
	for i := range size * size {
		p := ui.Pt(float32(i%size)+0.5, float32(i/size)+0.5).Mul(1 / n).Sub(ui.Pt(0.5, 0.5))
		ring := func(x float32) float32 {
			off := p.Sub(ui.Pt(x, 0)).Len() - ringRadius
			return inside(max(off, -off) - ringWidth/2)
		}
		colour := palette.Mix(palette.Mix(palette.Surface, palette.Accent, ring(-ringApart)), palette.Blue, ring(ringApart))
		if p.Y < 0 {
			colour = palette.Mix(colour, palette.Accent, ring(-ringApart))
		}
		const corner = 0.22
		edge := ui.Pt(max(0, max(p.X, -p.X)-0.5+corner), max(0, max(p.Y, -p.Y)-0.5+corner)).Len() - corner
		icon.SetNRGBA(i%size, i/size, palette.Fade(colour, inside(edge)))
	}
	return icon
}
