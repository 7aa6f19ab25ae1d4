//go:build !js

package typeface

import (
	"bytes"
	"io"
	"log"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/go-text/typesetting/font"
	"github.com/go-text/typesetting/font/opentype"
	"github.com/go-text/typesetting/fontscan"
	"github.com/go-text/typesetting/harfbuzz"
	"golang.org/x/image/font/gofont/gobold"
	"golang.org/x/image/font/gofont/gomedium"
	"golang.org/x/image/font/gofont/goregular"
)

var builtIn = [...]func() *font.Font{Regular: embedded(goregular.TTF), Medium: embedded(gomedium.TTF), Bold: embedded(gobold.TTF)}

func embedded(file []byte) func() *font.Font {
	return sync.OnceValue(func() *font.Font {
		face, _ := font.ParseTTF(bytes.NewReader(file)) // These are known to parse.
		return face.Font
	})
}

// Families are tried in these orders, and then any other that has the letter. The names are as fontscan gives them.
// One Noto Sans CJK holds the forms of all its languages, so the others need never be loaded.
var (
	textFamilies = strings.Fields(`notosans segoeui helveticaneue notosansarabic geezapro notosanshebrew dejavusans segoeuisymbol applesymbols
		notosanscjksc microsoftyahei pingfangsc hiraginosansgb malgungothic applesdgothicneo`)
	japaneseFamilies = append(strings.Fields("notosanscjksc yugothicui meiryo hiraginosans"), textFamilies...)
	emojiFamilies    = append(strings.Fields("notocoloremoji applecoloremoji segoeuiemoji twemoji twemojimozilla"), textFamilies...)
)

// lazy is a value that is slow to make, and is made once it is first wanted.
type lazy[T any] struct {
	make          func() T
	once          sync.Once
	started, done atomic.Bool
	value         T
}

// get either waits for the value, or has it made in the background and says whether it is ready.
func (l *lazy[T]) get(wait bool) (value T, ready bool) {
	if wait {
		l.once.Do(func() {
			defer l.done.Store(true)
			// Fonts and their index are others' files. One that is too damaged to read counts as missing.
			defer func() { _ = recover() }()
			l.value = l.make()
		})
	} else if !l.started.Swap(true) {
		go l.get(true)
	}
	if !l.done.Load() {
		return value, false
	}
	return l.value, true
}

type systemFont struct {
	fontscan.Footprint
	loaded lazy[*font.Font]
}

// catalogue is the fonts of a computer. It is not scanned until the Go fonts lack a letter.
type catalogue struct{ scanned lazy[[]*systemFont] }

func newCatalogue(scan func() []fontscan.Footprint) *catalogue {
	return &catalogue{lazy[[]*systemFont]{make: func() (fonts []*systemFont) {
		for _, found := range scan() {
			// macOS has a font with a box for every letter.
			if !strings.Contains(found.Family, "lastresort") {
				fonts = append(fonts, &systemFont{found, lazy[*font.Font]{make: func() *font.Font { return load(found.Location) }}})
			}
		}
		return fonts
	}}}
}

func scanSystem() []fontscan.Footprint {
	// fontscan finds nothing unless it can save its index.
	cache, err := os.UserCacheDir()
	folder := filepath.Join(cache, "tandem")
	if err != nil || os.MkdirAll(folder, 0o700) != nil {
		if folder, err = os.MkdirTemp("", "tandem-fonts"); err != nil {
			return nil
		}
		defer os.RemoveAll(folder)
	}
	found, _ := fontscan.SystemFonts(log.New(io.Discard, "", 0), folder) // With none, the Go fonts do what they can.
	return found
}

func load(at fontscan.Location) *font.Font {
	file, err := os.Open(at.File)
	if err != nil {
		return nil
	}
	defer file.Close()
	loaders, err := opentype.NewLoaders(file)
	if err != nil || int(at.Index) >= len(loaders) {
		return nil
	}
	loaded, _ := font.NewFont(loaders[at.Index])
	return loaded
}

// find returns the best font that has all of a grapheme, or nil if there is none or it is not ready.
func (c *catalogue) find(grapheme []rune, families []string, f Face) (found *font.Font, ready bool) {
	fonts, ready := c.scanned.get(!f.Hurried)
	fonts = slices.DeleteFunc(slices.Clone(fonts), func(s *systemFont) bool { return !covers(grapheme, s.Runes.Contains) })
	for ready && found == nil && len(fonts) > 0 {
		best := slices.MinFunc(fonts, func(a, b *systemFont) int { return a.rank(families, f.Weight) - b.rank(families, f.Weight) })
		found, ready = best.loaded.get(!f.Hurried)
		fonts = slices.DeleteFunc(fonts, func(s *systemFont) bool { return s == best })
	}
	return found, ready
}

// rank is lowest for the best: by family, and then for an upright face of the nearest weight.
func (s *systemFont) rank(families []string, weight Weight) int {
	family := slices.Index(families, s.Family)
	if family < 0 {
		if family = len(families); !strings.Contains(s.Family, "sans") {
			family++
		}
	}
	rank := 10000*family + int(math.Abs(float64(s.Aspect.Weight-systemWeight(weight))))
	if s.Aspect.Style == font.StyleItalic || s.Aspect.Stretch != font.StretchNormal {
		rank += 1000
	}
	return rank
}

// systemWeight has no medium, which few families have, and which would be one more large file in memory.
func systemWeight(w Weight) font.Weight {
	if w == Bold {
		return font.WeightBold
	}
	return font.WeightNormal
}

// covers says whether a font has all of a grapheme, but for the joiners and selectors that need no glyph.
func covers(grapheme []rune, has func(rune) bool) bool {
	return !slices.ContainsFunc(grapheme, func(r rune) bool { return !has(r) && !harfbuzz.IsDefaultIgnorable(r) })
}
