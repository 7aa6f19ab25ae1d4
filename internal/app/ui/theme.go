package ui

import (
	"image/color"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
)

// Colour is sRGB with straight alpha.
type Colour = color.NRGBA

// Weight is the thickness of type.
type Weight = typeface.Weight

const Regular, Medium, Bold = typeface.Regular, typeface.Medium, typeface.Bold

// Align places text within its rectangle.
type Align = typeface.Alignment

const Left, Middle, Right = typeface.Left, typeface.Middle, typeface.Right

// Style is how text looks.
type Style struct {
	Size   float32
	Weight Weight
	Colour Colour
	Align  Align
}

// The styles of text.
var (
	Title   = Style{Size: 21, Weight: Bold, Colour: palette.Ink}
	Heading = Style{Size: 16, Weight: Bold, Colour: palette.Ink}
	Strong  = Style{Size: 14, Weight: Medium, Colour: palette.Ink}
	Body    = Style{Size: 14, Colour: palette.Ink}
	Small   = Style{Size: 12.5, Colour: palette.Muted}
	Caption = Style{Size: 11, Weight: Bold, Colour: palette.Faint}
)

func (s Style) In(c Colour) Style        { s.Colour = c; return s }
func (s Style) Sized(size float32) Style { s.Size = size; return s }
func (s Style) Centred() Style           { s.Align = Middle; return s }
func (s Style) Righted() Style           { s.Align = Right; return s }

// Leading is the height of a line.
func (s Style) Leading() float32 { return s.Size * 1.42 }
