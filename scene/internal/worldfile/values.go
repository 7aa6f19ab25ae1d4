package worldfile

import (
	"encoding/hex"
	"fmt"
	"image/color"
	"maps"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	textunicode "golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// minLength keeps sizes away from zero, in metres.
const minLength = 0.001

// plainText gives UTF-8 with no byte-order mark, whichever editor saved the file.
func plainText(data []byte) []byte {
	text, _, _ := transform.Bytes(textunicode.BOMOverride(transform.Nop), data) // it replaces what it cannot decode
	return text
}

// numbers reads a list of least to most numbers, padded with zeros. The form is for errors.
func numbers(v *tomltree.Value, least, most int, reach float64, form string) []float64 {
	out := make([]float64, most)
	items := v.List(maxCopies)
	if v.Given() && (!v.IsList() || len(items) < least || len(items) > most) {
		v.Fail(fmt.Sprintf("%q must be written %s", v.Key(), form))
		return out
	}
	for i, item := range items {
		out[i] = item.Number(0, -reach, reach)
	}
	return out
}

// point reads [x, y, z], or [x, z] for a point at height 0.
func point(v *tomltree.Value) vec.Vec {
	n := numbers(v, 2, 3, maxDistance, "[x, y, z] or [x, z]")
	if len(v.List(maxCopies)) == 2 {
		return vec.New(n[0], 0, n[1])
	}
	return vec.New(n[0], n[1], n[2])
}

func atLeast(v *tomltree.Value, least int) []*tomltree.Value {
	items := v.List(maxPoints)
	if len(items) >= least {
		return items
	}
	v.Fail(fmt.Sprintf("%q needs at least %d points", v.Key(), least))
	return slices.Repeat([]*tomltree.Value{v}, least)
}

// points gives at least so many points, even after a mistake.
func points(v *tomltree.Value, least int) []vec.Vec {
	var out []vec.Vec
	for _, item := range atLeast(v, least) {
		out = append(out, point(item))
	}
	return out
}

func length(v *tomltree.Value, fallback float64) float64 {
	return v.Number(fallback, minLength, maxDistance)
}

func size(v *tomltree.Value) vec.Vec {
	numbers(v, 3, 3, maxDistance, "[width, height, depth]")
	if items := v.List(maxCopies); len(items) == 3 {
		return vec.New(length(items[0], 1), length(items[1], 1), length(items[2], 1))
	}
	return vec.New(1, 1, 1)
}

// pair reads [width, height].
func pair(v *tomltree.Value, low, high float64) (width, height float64) {
	numbers(v, 2, 2, maxDistance, "[width, height]")
	if items := v.List(maxCopies); len(items) == 2 {
		return items[0].Number(low, low, high), items[1].Number(low, low, high)
	}
	return low, low
}

// span reads [least, most], or one number that is both.
func span(v *tomltree.Value, fallback, low, high float64) (least, most float64) {
	items := v.List(2)
	if len(items) == 0 {
		return fallback, fallback
	}
	least = items[0].Number(fallback, low, high)
	return least, items[len(items)-1].Number(least, least, high)
}

func angle(v *tomltree.Value, fallbackDegrees float64) float64 {
	return vec.Radians(v.Number(fallbackDegrees, -3600, 3600))
}

// rotation reads degrees about y, or [x, y, z]: about z first, then x, then y.
func rotation(v *tomltree.Value) vec.Quat {
	if !v.IsList() {
		return vec.Yaw(angle(v, 0))
	}
	n := numbers(v, 3, 3, 3600, "in degrees, as one number or [x, y, z]")
	pitch, roll := vec.AxisAngle(vec.Vec{X: 1}, vec.Radians(n[0])), vec.AxisAngle(vec.Vec{Z: 1}, vec.Radians(n[2]))
	return vec.Yaw(vec.Radians(n[1])).Mul(pitch).Mul(roll)
}

// words reads text for people: bounded, and free of control characters.
func words(v *tomltree.Value, fallback string, limit int) string {
	text := strings.Join(strings.Fields(v.Text(fallback)), " ")
	if n := utf8.RuneCountInString(text); n > limit {
		v.Fail(fmt.Sprintf("%q has %d characters, and the limit is %d", v.Key(), n, limit))
	}
	if strings.ContainsFunc(text, unicode.IsControl) {
		v.Fail(fmt.Sprintf("%q contains a control character", v.Key()))
	}
	return text
}

// colour reads "#rrggbb", "#rrggbbaa" or a name from the world's palette.
func (r *reader) colour(v *tomltree.Value, fallback color.NRGBA) color.NRGBA {
	if !v.Given() {
		return fallback
	}
	text := v.Text("")
	if c, ok := r.palette[text]; ok {
		return c
	}
	digits, marked := strings.CutPrefix(text, "#")
	if b, err := hex.DecodeString(digits + "ff"); marked && err == nil && (len(b) == 4 || len(b) == 5) {
		return color.NRGBA{R: b[0], G: b[1], B: b[2], A: max(b[3], 1)}
	}
	if !v.Failed() {
		v.Fail(fmt.Sprintf(`%.40q is not a colour: write "#rrggbb", or a name from [colours]%s`, text, suggestion(text, r.palette)))
	}
	return fallback
}

func suggestion[T any](word string, known map[string]T) string {
	if near := tomltree.Nearest(word, slices.Sorted(maps.Keys(known))); near != "" {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}

// names gives an index to each name of one kind of thing.
type names struct {
	kind    string
	indices map[string]int
}

func newNames(kind string) names { return names{kind, map[string]int{}} }

func (n names) add(v *tomltree.Value, name string) {
	if _, taken := n.indices[name]; taken {
		v.Fail(fmt.Sprintf("there is already a %s named %q", n.kind, name))
	} else if name == "" {
		v.Fail(fmt.Sprintf("a %s's name cannot be empty", n.kind))
	}
	n.indices[name] = len(n.indices)
}

// find gives None for a key that is left out, and after a mistake.
func (n names) find(v *tomltree.Value) int {
	if !v.Given() {
		return None
	}
	name := v.Text("")
	if index, ok := n.indices[name]; ok {
		return index
	}
	if !v.Failed() {
		v.Fail(fmt.Sprintf("there is no %s named %.40q%s", n.kind, name, suggestion(name, n.indices)))
	}
	return None
}

func (n names) findAll(v *tomltree.Value) []int {
	var out []int
	for _, item := range v.List(maxEntries) {
		index := n.find(item)
		if slices.Contains(out, index) {
			item.Fail(fmt.Sprintf("%q names the same %s twice", v.Key(), n.kind))
		}
		out = append(out, index)
	}
	return out
}

// titled reads the name of a thing and what people call it, which is its name unless given.
func titled(v *tomltree.Value) (name, title string) {
	name = words(v.Need("name"), "", maxName)
	return name, titleOf(v, name)
}

func titleOf(v *tomltree.Value, name string) string {
	spoken := strings.NewReplacer("-", " ", "_", " ").Replace(name)
	if first, n := utf8.DecodeRuneInString(spoken); n > 0 {
		spoken = string(unicode.ToUpper(first)) + spoken[n:]
	}
	return words(v.Get("title"), spoken, maxName)
}
