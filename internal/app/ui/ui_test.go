package ui

import (
	"errors"
	"image"
	"math"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

type memory struct {
	text   string
	broken bool
}

func (m *memory) Read() (string, error) { return m.text, nil }

func (m *memory) Write(text string) error {
	if m.broken {
		return errors.New("broken")
	}
	m.text = text
	return nil
}

// screen runs frames of a layout, a second apart unless the input gives a time.
type screen struct {
	Context
	now    time.Time
	layout func()
}

func (s *screen) frame(in Input) {
	if in.Now.IsZero() {
		s.now = s.now.Add(time.Second)
		in.Now = s.now
	}
	in.Size = image.Pt(1280, 720)
	s.Begin(in)
	s.layout()
	s.End()
}

func keys(k ...ebiten.Key) Input { return Input{Keys: k} }

func TestUnitsAlwaysHoldTheSmallestLayout(t *testing.T) {
	for _, c := range []struct {
		w, h           int
		density, scale float32
	}{{1280, 720, 1, 1}, {2560, 1440, 2, 2}, {480, 900, 1, 0.5}, {2800, 1640, 1, 2}, {1440, 900, 1.5, 1.5}} {
		var ui Context
		ui.Begin(Input{Size: image.Pt(c.w, c.h), Density: c.density})
		if ui.Scale != c.scale || ui.Bounds.W < MinWidth || ui.Bounds.H < MinHeight {
			t.Errorf("%+v gave scale %v and %+v", c, ui.Scale, ui.Bounds)
		}
	}
}

func TestButtonIsClickedOnlyByAPressAndReleaseOnIt(t *testing.T) {
	on, off := Pt(20, 20), Pt(300, 20)
	for name, c := range map[string]struct {
		frames []Input
		inert  bool
		want   int
	}{
		"within one slow frame": {[]Input{{Pointer: on, Pressed: true}, {Pointer: on}}, false, 1},
		"over three frames":     {[]Input{{Pointer: on, Pressed: true, Down: true}, {Pointer: on, Down: true}, {Pointer: on}}, false, 1},
		"dragged off":           {[]Input{{Pointer: on, Pressed: true, Down: true}, {Pointer: off}}, false, 0},
		"dragged on":            {[]Input{{Pointer: off, Pressed: true, Down: true}, {Pointer: on}}, false, 0},
		"by keys":               {[]Input{keys(ebiten.KeyTab), keys(ebiten.KeyEnter), keys(ebiten.KeySpace)}, false, 2},
		"behind a dialogue":     {[]Input{{Pointer: on, Pressed: true}, keys(ebiten.KeyTab), keys(ebiten.KeyEnter)}, true, 0},
	} {
		s, clicks := new(screen), 0
		s.layout = func() {
			s.Inert(c.inert, func() {
				if s.Button(Rect{0, 0, 100, 40}, "OK", Plain) {
					clicks++
				}
			})
		}
		for _, in := range c.frames {
			s.frame(in)
		}
		if clicks != c.want {
			t.Errorf("%s: %d clicks, want %d", name, clicks, c.want)
		}
	}
}

func TestArrowsMoveToTheWidgetThatLiesThatWay(t *testing.T) {
	s := new(screen)
	s.layout = func() {
		for i, id := range []string{"a", "b", "c", "d"} {
			s.Button(Rect{float32(i%2) * 110, float32(i/2) * 50, 100, 40}, id, Plain)
		}
	}
	var visited string
	for _, key := range []ebiten.Key{ebiten.KeyArrowDown, ebiten.KeyArrowDown, ebiten.KeyArrowDown, ebiten.KeyArrowRight, ebiten.KeyArrowUp, ebiten.KeyTab} {
		s.frame(Input{Keys: []ebiten.Key{key}, Gamepad: true})
		visited += s.Focused()
	}
	if visited != "accdbc" {
		t.Errorf("visited %s", visited)
	}
}

func TestFocusIsScrolledIntoSightAndHiddenRowsTakeNoClick(t *testing.T) {
	s, window, clicked := new(screen), Rect{0, 0, 200, 100}, ""
	s.layout = func() {
		s.Scroll("list", window, func(in *Rect) {
			for _, id := range strings.Split("abcdefgh", "") {
				if s.Button(in.Row(40, 0), id, Plain) {
					clicked = id
				}
			}
		})
	}
	if s.frame(Input{Pointer: Pt(50, 150), Pressed: true}); clicked != "" {
		t.Errorf("hidden row %s was clicked", clicked)
	}
	for range 8 {
		s.frame(keys(ebiten.KeyTab))
	}
	s.frame(Input{})
	s.frame(Input{})
	if row, _ := s.Where("h"); s.Focused() != "h" || window.Intersect(row) != row {
		t.Errorf("focus is on %s, and the last row is at %+v", s.Focused(), row)
	}
}

func TestSliderKeepsToItsStepsAndLimits(t *testing.T) {
	s, value := new(screen), 0.0
	s.layout = func() { s.Slider("s", Rect{0, 0, 116, 30}, &value, Range{Min: 10, Max: 20, Step: 2}) }
	for i, c := range []struct {
		in   Input
		want float64
	}{
		{Input{Pointer: Pt(8+43, 10), Pressed: true, Down: true}, 14},
		{Input{Pointer: Pt(900, 500), Down: true}, 20},
		{Input{Pointer: Pt(900, 500)}, 20},
		{keys(ebiten.KeyArrowRight), 20},
		{keys(ebiten.KeyArrowLeft), 18},
	} {
		if s.frame(c.in); value != c.want {
			t.Errorf("step %d: %v, want %v", i, value, c.want)
		}
	}
}

func TestWrappedLinesFitAndLoseNothing(t *testing.T) {
	s := &screen{layout: func() {}}
	s.frame(Input{})
	const words = "Zoë sent tandems://192.0.2.1:7650/main/key=abcdefghijklmnopqrstuvwxyz to a friend.\nThen played."
	for width := float32(20); width < 700; width += 37 {
		lines := s.Wrap(words, width, Body)
		for _, line := range lines {
			if s.Width(line, Body) > width {
				t.Errorf("%q is wider than %v", line, width)
			}
		}
		if got, want := strings.Join(strings.Fields(strings.Join(lines, "")), ""), strings.Join(strings.Fields(words), ""); got != want {
			t.Errorf("at %v: %q", width, lines)
		}
	}
}

func TestCardIsDrawnUnderItsContents(t *testing.T) {
	s := new(screen)
	s.layout = func() {
		line := Rect{0, 0, 200, 20}
		s.Text(line, "first", Body)
		s.Over(func() { s.Text(line, "front 1", Body); s.Text(line, "front 2", Body) }, func() { s.Text(line, "back", Body) })
	}
	if s.frame(Input{}); !slices.Equal(s.Texts(), []string{"first", "back", "front 1", "front 2"}) {
		t.Errorf("drawn in the order %q", s.Texts())
	}
}

func TestPillHasNoTriangleInsideOut(t *testing.T) {
	s := new(screen)
	s.layout = func() { s.Box(Rect{400, 200, 90, 23}, 12, palette.Glass) }
	s.frame(Input{})
	f := s.Canvas.frame
	for corners := range slices.Chunk(f.indices, 3) {
		a, b, c := f.vertices[corners[0]], f.vertices[corners[1]], f.vertices[corners[2]]
		if (b.DstX-a.DstX)*(c.DstY-a.DstY) < (b.DstY-a.DstY)*(c.DstX-a.DstX) {
			t.Fatalf("the triangle %v overlaps its neighbours", corners)
		}
	}
}

func TestShapesWithNoSizeMakeSoundTriangles(t *testing.T) {
	s := new(screen)
	s.layout = func() {
		s.Plot(Rect{}, panel.Series{}.With(math.NaN()).With(math.Inf(1)), 0, palette.Accent)
		s.Box(Rect{W: 0.1, H: 0.1}, 9, palette.Accent)
		s.Border(Rect{}, 9, 2, palette.Accent)
		s.Line(2, palette.Accent, Point{}, Point{})
		s.Ring(Point{}, 0, 1, palette.Accent)
		s.Arc(Point{}, 5, 1, 1, 1, palette.Accent)
	}
	s.frame(Input{})
	f := s.Canvas.frame
	for _, v := range f.vertices {
		if !s.Bounds.Inset(-10, -10).Contains(Pt(v.DstX, v.DstY)) {
			t.Fatalf("a vertex is at %v, %v", v.DstX, v.DstY)
		}
	}
	for _, step := range f.steps {
		if last := slices.Max(f.indices[step.indices.from:step.indices.to]); int(last) >= step.vertices.to-step.vertices.from {
			t.Errorf("index %d is beyond %+v", last, step.vertices)
		}
	}
}
