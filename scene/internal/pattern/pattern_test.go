package pattern

import (
	"bytes"
	"image"
	"image/png"
	"testing"
)

func TestEachPatternIsPaleAndVariedAndHasNoSeam(t *testing.T) {
	for _, p := range All {
		decoded, err := png.Decode(bytes.NewReader(p.Picture().File))
		if err != nil || decoded.Bounds().Size() != image.Pt(p.Picture().Width, p.Picture().Height) {
			t.Fatalf("%s: %v", p.Name, err)
		}
		m := decoded.(*image.Paletted)
		w, h := m.Rect.Dx(), m.Rect.Dy()
		// These sum the steps from each column and row to the next, the last wrapping round.
		columns, rows, sum := make([]int, w), make([]int, h), 0
		step := func(a, b uint8) int { return int(max(a, b) - min(a, b)) }
		for i, level := range m.Pix {
			x, y := i%w, i/w
			columns[x] += step(level, m.ColorIndexAt((x+1)%w, y))
			rows[y] += step(level, m.ColorIndexAt(x, (y+1)%h))
			sum += int(level)
		}
		for _, steps := range [][]int{columns, rows} {
			inner := 0
			for _, s := range steps[:len(steps)-1] {
				inner = max(inner, s)
			}
			if seam := steps[len(steps)-1]; inner == 0 || seam > inner*3/2 || sum/len(m.Pix) < 170 {
				t.Errorf("%s steps by %d at its edge and at most %d within, and averages %d", p.Name, seam, inner, sum/len(m.Pix))
			}
		}
	}
}
