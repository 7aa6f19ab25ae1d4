package ui

import "image/color"

// Colour is sRGB with straight alpha.
type Colour = color.NRGBA

// The palette.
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
)

// RGB is the opaque colour 0xRRGGBB.
func RGB(hex uint32) Colour {
	return Colour{R: uint8(hex >> 16), G: uint8(hex >> 8), B: uint8(hex), A: 255}
}

// Fade multiplies a colour's opacity.
func Fade(c Colour, opacity float32) Colour {
	c.A = uint8(float32(c.A) * min(1, max(0, opacity)))
	return c
}

// Mix is the colour a fraction t of the way from a to b.
func Mix(a, b Colour, t float32) Colour {
	mix := func(a, b uint8) uint8 { return uint8(float32(a) + (float32(b)-float32(a))*t + 0.5) }
	return Colour{R: mix(a.R, b.R), G: mix(a.G, b.G), B: mix(a.B, b.B), A: mix(a.A, b.A)}
}

// Weight is the thickness of type.
type Weight uint8

const (
	Regular Weight = iota
	Medium
	Bold
)

// Align places text within its rectangle.
type Align uint8

const (
	Left Align = iota
	Middle
	Right
)

// Style is how text looks.
type Style struct {
	Size   float32
	Weight Weight
	Colour Colour
	Align  Align
}

// The styles of text.
var (
	Title   = Style{Size: 21, Weight: Bold, Colour: Ink}
	Heading = Style{Size: 16, Weight: Bold, Colour: Ink}
	Strong  = Style{Size: 14, Weight: Medium, Colour: Ink}
	Body    = Style{Size: 14, Colour: Ink}
	Small   = Style{Size: 12.5, Colour: Muted}
	Caption = Style{Size: 11, Weight: Bold, Colour: Faint}
)

func (s Style) In(c Colour) Style        { s.Colour = c; return s }
func (s Style) Sized(size float32) Style { s.Size = size; return s }
func (s Style) Centred() Style           { s.Align = Middle; return s }
func (s Style) Righted() Style           { s.Align = Right; return s }

// Leading is the height of a line.
func (s Style) Leading() float32 { return s.Size * 1.42 }
