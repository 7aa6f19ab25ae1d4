//go:build !js

package typeface

import (
	"slices"
	"sort"
	"strings"
	"sync"
	"unicode"

	"github.com/go-text/typesetting/di"
	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/language"
	"github.com/go-text/typesetting/shaping"
	"golang.org/x/image/math/fixed"
)

const (
	// Nothing is hinted, so a line is shaped once, at this size, and scaled to any other.
	shapedSize = 1024
	// maxRemembered bounds the lines that are kept, in graphemes.
	maxRemembered = 1 << 17
	// maxRise is how far a mark may be moved up or down, in ems, so that a pile of accents cannot cover other lines.
	maxRise = 1
)

// Cell is where a grapheme lies in its line. It starts at Start and ends at End, which is further left if it reads from the right.
type Cell struct {
	// From and To count runes.
	From, To   int
	Start, End float32
}

// line is shaped text, measured in ems. It is never changed.
type line struct {
	glyphs []glyph
	cells  []Cell
	width  float32
	ready  bool
}

type glyph struct {
	face *font.Face
	id   font.GID
	x, y float32
}

type lineKey struct {
	text   string
	weight Weight
}

// shaper lays out lines, and remembers them.
type shaper struct {
	fonts *catalogue

	// mu guards the rest, and the use of any font.Face. It is not held while fonts are scanned or loaded.
	mu         sync.Mutex
	lines      map[lineKey]*line
	remembered int
	sprites    map[spriteKey]*Sprite
	// A HarfbuzzShaper knows a face by its font, which may be one variable font for all weights.
	weights [Bold + 1]struct {
		shaping.HarfbuzzShaper
		faces map[*font.Font]*font.Face
	}
}

// shared is the process's, since a font can take tens of megabytes.
var shared = newShaper(newCatalogue(scanSystem))

func newShaper(fonts *catalogue) *shaper {
	s := &shaper{fonts: fonts, lines: map[lineKey]*line{}, sprites: map[spriteKey]*Sprite{}}
	for i := range s.weights {
		s.weights[i].faces = map[*font.Font]*font.Face{}
	}
	return s
}

// Advance measures a line, in pixels.
func (f Face) Advance(text string) float32 { return shared.layOut(text, f).width * f.Size }

// Ready says whether a hurried face has the fonts for a line. Until it has, the line's look and width may change.
func (f Face) Ready(text string) bool { return shared.layOut(text, f).ready }

// Cells places the graphemes of [Isolate](text), in pixels and in the order of reading. The text must have no direction controls.
func (f Face) Cells(text string) []Cell {
	marked := Isolate(text)
	cells, skipped := slices.Clone(shared.layOut(marked, f).cells), 0
	if len(marked) > len(text) {
		cells, skipped = cells[1:len(cells)-1], 1
	}
	for i, c := range cells {
		cells[i] = Cell{c.From - skipped, c.To - skipped, c.Start * f.Size, c.End * f.Size}
	}
	return cells
}

func (s *shaper) layOut(text string, f Face) *line {
	key := lineKey{text, f.Weight}
	s.mu.Lock()
	l := s.lines[key]
	s.mu.Unlock()
	if l != nil {
		return l
	}
	runes := []rune(directed(strings.Map(func(r rune) rune {
		if unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp) {
			return ' '
		}
		return r
	}, text)))
	all := clusters(runes)
	han := hanLanguage(all)
	l = &line{ready: s.fonts.chooseFonts(all, runes, han, f)}

	s.mu.Lock()
	defer s.mu.Unlock()
	for _, run := range visualRuns(all) {
		l.add(run, s.shape(runes, run, han, f.Weight))
	}
	slices.SortFunc(l.cells, func(a, b Cell) int { return a.From - b.From })
	if l.ready {
		if s.remembered += len(all) + 1; s.remembered > maxRemembered {
			clear(s.lines)
			s.remembered = len(all)
		}
		s.lines[lineKey{strings.Clone(text), f.Weight}] = l
	}
	return l
}

func (s *shaper) shape(runes []rune, run []cluster, han language.Language, weight Weight) shaping.Output {
	w, first := &s.weights[weight], run[0]
	if w.faces[first.font] == nil {
		w.faces[first.font] = font.NewFace(first.font)
		w.faces[first.font].SetVariations([]font.Variation{{Tag: opentype.MustNewTag("wght"), Value: float32(systemWeight(weight))}})
	}
	in := shaping.Input{Text: runes, RunStart: first.from, RunEnd: run[len(run)-1].to, Face: w.faces[first.font], Size: fixed.I(shapedSize), Script: first.script}
	if first.level%2 == 1 {
		in.Direction = di.DirectionRTL
	}
	if runes[first.from] >= firstCJK {
		in.Language = han
	}
	return w.ShapeNoExtents(in)
}

// add puts a run at the line's right end.
func (l *line) add(run []cluster, shaped shaping.Output) {
	ems := func(x fixed.Int26_6) float32 { return float32(x) / (64 * shapedSize) }
	advances, left := make([]float32, len(run)), l.width
	for _, g := range shaped.Glyphs {
		// Glyph 0 is the box for a missing letter.
		if y := ems(g.YOffset); (g.GlyphID != 0 || l.ready) && g.GlyphID != font.EmptyGlyph && max(y, -y) <= maxRise {
			l.glyphs = append(l.glyphs, glyph{shaped.Face, g.GlyphID, l.width + ems(g.XOffset), y})
		}
		l.width += ems(g.Advance)
		// The graphemes of a ligature share its width.
		from := sort.Search(len(run)-1, func(i int) bool { return run[i].to > g.TextIndex() })
		to := max(from+1, sort.Search(len(run), func(i int) bool { return run[i].from >= g.TextIndex()+g.RunesCount() }))
		for i := from; i < to; i++ {
			advances[i] += ems(g.Advance) / float32(to-from)
		}
	}
	x, way := left, float32(1)
	if run[0].level%2 == 1 {
		x, way = l.width, -1
	}
	for i, c := range run {
		l.cells = append(l.cells, Cell{c.from, c.to, x, x + way*advances[i]})
		x += way * advances[i]
	}
}
