package tomltree

import (
	"fmt"
	"math"
	"slices"
	"strconv"
	"strings"
)

// Value is a value of any kind, or the absence of one. Asking it for the wrong
// kind records a mistake in its document and gives the fallback.
type Value struct {
	document *Document
	kind     kind
	key      string
	line     int
	text     string
	items    []*Value // a list's items, or a table's fields in file order
	fields   map[string]*Value
	asked    []string // the keys that the reader has looked for in this table
	inline   bool     // written after "=", so closed to later additions
	headed   bool     // has had its [header]
}

func (v *Value) add(field *Value) *Value {
	v.fields[strings.ToLower(field.key)] = field
	v.items = append(v.items, field)
	return field
}

// field ignores letter case, as choices do.
func (v *Value) field(key string) *Value { return v.fields[strings.ToLower(key)] }

// Key is the key that the value, or the list that holds it, was given under.
func (v *Value) Key() string { return v.key }

// Given is false for a key that the file leaves out.
func (v *Value) Given() bool { return v.kind != absent }

func (v *Value) IsList() bool { return v.kind == list }
func (v *Value) IsText() bool { return v.kind == text }

// Fail records a mistake at the value's line, unless there is one already.
func (v *Value) Fail(cause string) {
	if d := v.document; d.err == nil {
		d.err = &Error{d.file, v.line, cause}
	}
}

func (v *Value) is(k kind) bool {
	if v.kind != k && v.kind != absent {
		v.Fail(fmt.Sprintf("%q must be %s, not %s", v.key, kindNames[k], kindNames[v.kind]))
	}
	return v.kind == k
}

// Get looks a key up in a table, and thereby makes it a known key.
func (v *Value) Get(key string) *Value {
	if v.is(table) {
		if !slices.Contains(v.asked, key) {
			v.asked = append(v.asked, key)
		}
		if field := v.field(key); field != nil {
			return field
		}
	}
	return v.document.newValue(absent, key, v.line)
}

// Need is Get for a key that must be there.
func (v *Value) Need(key string) *Value {
	field := v.Get(key)
	if !field.Given() {
		v.Lacks(strconv.Quote(key))
	}
	return field
}

// Lacks records that a table is missing something.
func (v *Value) Lacks(what string) {
	if !v.Failed() {
		v.Fail(v.described() + " needs " + what)
		v.document.vague = v
	}
}

func (v *Value) described() string {
	if v == v.document.Root {
		return v.key
	}
	return "this " + strconv.Quote(v.key)
}

// Fields lists a table whose keys are names of the author's choice.
func (v *Value) Fields(limit int) []*Value {
	if !v.is(table) {
		return nil
	}
	return v.atMost(limit)
}

// List gives a list's items. Any other value counts as a list of one.
func (v *Value) List(limit int) []*Value {
	switch v.kind {
	case absent:
		return nil
	case list:
		return v.atMost(limit)
	}
	return []*Value{v}
}

func (v *Value) atMost(limit int) []*Value {
	if len(v.items) > limit {
		v.items[limit].Fail(fmt.Sprintf("%q has %d entries, and the limit is %d", v.key, len(v.items), limit))
		return nil
	}
	return v.items
}

func (v *Value) Text(fallback string) string {
	if !v.is(text) {
		return fallback
	}
	return v.text
}

func (v *Value) Bool(fallback bool) bool {
	if !v.is(truth) {
		return fallback
	}
	return v.text == "true"
}

// Number gives a number from low to high.
func (v *Value) Number(fallback, low, high float64) float64 {
	if !v.is(number) {
		return fallback
	}
	x, err := strconv.ParseFloat(v.text, 64)
	if whole, wholeErr := strconv.ParseInt(v.text, 0, 64); wholeErr == nil {
		x, err = float64(whole), nil
	}
	if err != nil || !(x >= low && x <= high) {
		v.Fail(fmt.Sprintf("%q must be from %s to %s, not %.24s", v.key, plain(low), plain(high), v.text))
		return fallback
	}
	return x
}

func plain(x float64) string { return strconv.FormatFloat(x, 'f', -1, 64) }

// Whole gives a whole number from low to high.
func (v *Value) Whole(fallback, low, high int) int {
	x := v.Number(float64(fallback), float64(low), float64(high))
	if x != math.Trunc(x) {
		v.Fail(fmt.Sprintf("%q must be a whole number, not %.24s", v.key, v.text))
		return fallback
	}
	return int(x)
}

// Choice gives the index of the value among names.
func (v *Value) Choice(fallback int, names ...string) int {
	if !v.is(text) {
		return fallback
	}
	if i := slices.Index(names, strings.ToLower(strings.TrimSpace(v.text))); i >= 0 {
		return i
	}
	v.Fail(fmt.Sprintf("%q must be one of %s, not %.40q", v.key, strings.Join(names, ", "), v.text))
	return fallback
}

// Failed says whether the document has a mistake, after which costly work is pointless.
func (v *Value) Failed() bool { return v.document.err != nil }

// Finish returns the first mistake. A key that nobody asked for is one.
func (d *Document) Finish() error {
	for _, t := range d.tables {
		if t.asked == nil || d.err != nil && t != d.vague {
			continue
		}
		for _, field := range t.items {
			if slices.Contains(t.asked, strings.ToLower(field.key)) {
				continue
			}
			cause := fmt.Sprintf("%s has no key %.40q; ", t.described(), field.key)
			if near := Nearest(field.key, t.asked); near != "" && t.fields[near] == nil {
				return &Error{d.file, field.line, cause + fmt.Sprintf("did you mean %q?", near)}
			}
			if d.err == nil {
				return &Error{d.file, field.line, cause + "it takes " + strings.Join(t.asked, ", ")}
			}
		}
	}
	return d.err
}

// Nearest returns the name that word is most likely a misspelling of, or "".
func Nearest(word string, names []string) string {
	best, least := "", min(3, 1+len(word)/2)
	for _, name := range names {
		if len(word) > len(name)+2 || len(name) > len(word)+2 {
			continue
		}
		if n := edits(strings.ToLower(word), strings.ToLower(name)); n < least {
			best, least = name, n
		}
	}
	return best
}

// edits is the Levenshtein distance.
func edits(a, b string) int {
	row := make([]int, len(b)+1)
	for j := range row {
		row[j] = j
	}
	for i := range len(a) {
		diagonal := row[0]
		row[0] = i + 1
		for j := range len(b) {
			if a[i] != b[j] {
				diagonal++
			}
			diagonal, row[j+1] = row[j+1], min(diagonal, row[j]+1, row[j+1]+1)
		}
	}
	return row[len(b)]
}
