// Package videotest makes frames for tests: an editor that shows code, and a camera's view.
package videotest

import (
	"bytes"
	"fmt"
	"go/scanner"
	"go/token"
	"image"
	"image/color"
	"image/draw"
	"math"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomono"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"
)

// LineHeight is an editor's, in pixels.
const LineHeight = 19

var (
	screen, pane          = image.Rect(0, 0, 1920, 1080), image.Rect(290, 36, 1900, 1056)
	paper, chrome, accent = grey(30), grey(44), color.RGBA{0, 122, 204, 255}
)

func grey(level uint8) color.RGBA { return color.RGBA{level, level, level, 255} }

// Editor is a 1080p screen with a list of files, a status bar, and a pane of coloured, antialiased code.
type Editor struct{ frame, document *image.RGBA }

// NewEditor shows the first lines of the Go files in a folder, but for its tests.
func NewEditor(folder string, lines int) *Editor {
	typeface, _ := opentype.Parse(gomono.TTF) // It is a valid font, and these are valid options.
	face, _ := opentype.NewFace(typeface, &opentype.FaceOptions{Size: 14, DPI: 72, Hinting: font.HintingFull})
	write := func(on *image.RGBA, x, line int, ink color.RGBA, text string) {
		(&font.Drawer{Dst: on, Src: image.NewUniform(ink), Face: face, Dot: fixed.P(x, line*LineHeight+14)}).DrawString(text)
	}
	e := &Editor{image.NewRGBA(screen), image.NewRGBA(image.Rect(0, 0, pane.Dx(), lines*LineHeight))}
	fill(e.frame, screen, chrome)
	fill(e.frame, image.Rect(0, pane.Max.Y, screen.Dx(), screen.Dy()), accent)
	fill(e.document, e.document.Rect, paper)
	var source []byte
	names, _ := filepath.Glob(filepath.Join(folder, "*.go"))
	for i, name := range names {
		if write(e.frame, 24, 2+i, grey(200), filepath.Base(name)); !strings.HasSuffix(name, "_test.go") {
			text, _ := os.ReadFile(name)
			source = append(source, strings.ReplaceAll(string(text), "\t", "    ")...)
		}
	}
	for line := range lines {
		write(e.document, 8, line, grey(130), fmt.Sprintf("%4d", line+1))
	}
	var words scanner.Scanner
	file := token.NewFileSet().AddFile("", -1, len(source))
	words.Init(file, source, nil, scanner.ScanComments)
	for at, kind, text := words.Scan(); kind != token.EOF && file.Line(at) <= lines; at, kind, text = words.Scan() {
		if kind.IsOperator() && text != "\n" {
			text = kind.String()
		}
		write(e.document, 56+8*file.Position(at).Column, file.Line(at)-1, inkOf(kind), strings.TrimSpace(text))
	}
	return e
}

func inkOf(kind token.Token) color.RGBA {
	switch {
	case kind == token.COMMENT:
		return color.RGBA{106, 153, 85, 255}
	case kind == token.IDENT:
		return color.RGBA{156, 220, 254, 255}
	case kind.IsKeyword():
		return color.RGBA{197, 134, 192, 255}
	case kind.IsLiteral():
		return color.RGBA{206, 145, 120, 255}
	}
	return grey(212)
}

func fill(on *image.RGBA, r image.Rectangle, c color.RGBA) {
	draw.Draw(on, r, image.NewUniform(c), image.Point{}, draw.Src)
}

// Frame returns the screen with its pane scrolled by so many pixels. It is good until the next call.
func (e *Editor) Frame(scrolled int) *image.RGBA {
	draw.Draw(e.frame, pane, e.document, image.Pt(0, scrolled), draw.Src)
	bar := image.Rect(pane.Max.X, pane.Min.Y, screen.Max.X, pane.Max.Y)
	fill(e.frame, bar, paper)
	fill(e.frame, image.Rect(0, 0, bar.Dx(), 80).Add(bar.Min).Add(image.Pt(0, scrolled*(bar.Dy()-80)/e.document.Rect.Dy())), grey(80))
	return e.frame
}

// Photo returns one frame of a scene that sways, with shading, detail and a sensor's noise.
func Photo(width, height, frame int) *image.RGBA {
	img, random := image.NewRGBA(image.Rect(0, 0, width, height)), rand.New(rand.NewPCG(uint64(frame), 0))
	waves := func(length int, slow, quick float64) (levels []float64) {
		for i := range length {
			levels = append(levels, math.Sin(float64(i+frame)/slow)+0.4*math.Sin(float64(i+frame)/quick))
		}
		return levels
	}
	across, down := waves(width+height, 31, 2.3), waves(height, 23, 3.1)
	for y := range height {
		for x := range width {
			level := 120 + 40*across[x]*down[y] + 15*across[x+y] + float64(random.Uint32()%7)
			img.SetRGBA(x, y, color.RGBA{uint8(level + 20), uint8(level), uint8(level * 0.8), 255})
		}
	}
	return img
}

// Difference is the most by which any level of a part of two frames differs, of 255.
func Difference(a, b *image.RGBA, part image.Rectangle) (most int) {
	for y := part.Min.Y; y < part.Max.Y; y++ {
		row, other := a.Pix[a.PixOffset(part.Min.X, y):][:4*part.Dx()], b.Pix[b.PixOffset(part.Min.X, y):][:4*part.Dx()]
		for ; len(row) > 0; row, other = row[min(len(row), 64):], other[min(len(row), 64):] {
			if n := min(len(row), 64); !bytes.Equal(row[:n], other[:n]) {
				for i := range n {
					most = max(most, int(max(row[i], other[i])-min(row[i], other[i])))
				}
			}
		}
	}
	return most
}
