// Package palette has the colours of every screen. They are sRGB, with straight alpha.
package palette

import (
	"image/color"

	"github.com/tandem-vr/tandem/scene/view"
)

// The colours, by what they are for.
var (
	Backdrop = RGB(0x0B111C)
	Surface  = RGB(0x141C2B)
	Raised   = RGB(0x232E43)
	Well     = RGB(0x0C131F)
	// Glass is a panel over the world.
	Glass  = Fade(RGB(0x0E1522), 0.84)
	Rule   = Fade(White, 0.09)
	White  = RGB(0xFFFFFF)
	Black  = RGB(0x000000)
	Ink    = RGB(0xEEF2F9)
	Muted  = RGB(0x9DAAC2)
	Faint  = RGB(0x6B7891)
	Accent = RGB(0x4FE0BC)
	Blue   = RGB(0x6CB4FF)
	Warn   = RGB(0xFFC65E)
	Bad    = RGB(0xFF8585)
	// Alert lies behind white words that must not be missed: muted, sharing, recorded.
	Alert = RGB(0xC22F38)
	// Lab marks what the lab has changed.
	Lab = RGB(0xC79BFF)
)

// RGB saves a painter from importing the view for a colour.
func RGB(hex uint32) color.NRGBA { return view.RGB(hex) }

// Fade multiplies a colour's opacity.
func Fade(c color.NRGBA, opacity float32) color.NRGBA {
	c.A = uint8(float32(c.A) * min(1, max(0, opacity)))
	return c
}

// Mix is the colour a fraction t of the way from a to b.
func Mix(a, b color.NRGBA, t float32) color.NRGBA {
	mix := func(a, b uint8) uint8 { return uint8(float32(a) + (float32(b)-float32(a))*t + 0.5) }
	return color.NRGBA{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: mix(a.A, b.A)}
}
