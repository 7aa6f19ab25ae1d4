package ui

import (
	"image/color"

	qr "github.com/piglig/go-qr"
)

// quietZone is the margin that the standard asks for, in modules.
const quietZone = 4

// QRCode keeps the code of the last text that was drawn.
type QRCode struct {
	text string
	code *qr.QrCode
}

// QRCode draws text for a camera, black on white, with a whole number of pixels to each module. It draws nothing if that cannot fit.
func (c *Canvas) QRCode(r Rect, kept *QRCode, text string) {
	if kept.text != text {
		kept.text = text
		kept.code, _ = qr.EncodeText(text, qr.Low) // A text that is too long has no code.
	}
	if kept.code == nil {
		return
	}
	size, pixels := kept.code.Size(), c.Pixels(r)
	module := min(pixels.Dx(), pixels.Dy()) / (size + 2*quietZone)
	if module == 0 {
		return
	}
	c.Box(r, 8, color.NRGBA{0xff, 0xff, 0xff, 0xff})
	left, top := pixels.Min.X+(pixels.Dx()-size*module)/2, pixels.Min.Y+(pixels.Dy()-size*module)/2
	for y := range size {
		for x := range size {
			if !kept.code.Module(x, y) {
				continue
			}
			base := c.triangles()
			for _, corner := range [...][2]int{{x, y}, {x + 1, y}, {x + 1, y + 1}, {x, y + 1}} {
				c.vertex(Pt(float32(left+corner[0]*module), float32(top+corner[1]*module)), color.NRGBA{A: 0xff})
			}
			c.index(base, base+1, base+2, base, base+2, base+3)
		}
	}
}
