package table

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"unicode"
)

// Column is a place in each row, and the unit that its header gives.
type Column struct {
	Index int
	Name  string
	Unit  string
}

// Find returns the column with one of these names, ignoring case, spaces and
// punctuation. A unit may follow the name. Two such columns are an error, unless the user has chosen one.
func (t *Table) Find(names ...string) (column Column, found bool, err error) {
	chosen := t.Chose(names...)
	for i, cell := range t.Header.Cells {
		unit, ok := matchName(cell, names)
		ok = ok && (!chosen || slices.Contains(t.chosen, i))
		if ok && found {
			return column, false, Errorf(t.line(), "the columns %q and %q mean the same; remove one", column.Name, cell)
		}
		if ok {
			column, found = Column{i, cell, cmp.Or(unit, squeeze(t.units.Cell(i)))}, true
		}
	}
	return column, found, nil
}

// Chose reports whether the user has said which column has one of these names.
func (t *Table) Chose(names ...string) bool {
	return slices.ContainsFunc(t.chosen, func(i int) bool {
		_, ok := matchName(t.Header.Cells[i], names)
		return ok
	})
}

// Need is Find for a column that must be there. The error uses the first name.
func (t *Table) Need(names ...string) (Column, error) {
	column, found, err := t.Find(names...)
	if err == nil && !found {
		err = t.Lacks(fmt.Sprintf("%q", names[0]))
	}
	return column, err
}

func matchName(cell string, names []string) (unit string, ok bool) {
	cell = squeeze(cell)
	for _, name := range names {
		unit, ok := strings.CutPrefix(cell, squeeze(name))
		if ok && isUnit(unit) {
			return unit, true
		}
	}
	return "", false
}

// isUnit is true of no unit, too.
func isUnit(unit string) bool { return Seconds[unit] != 0 || Metres[unit] != 0 }

// squeeze keeps only letters, in lower case, and digits.
func squeeze(name string) string {
	return strings.Map(func(r rune) rune {
		if unicode.IsLetter(r) || unicode.IsDigit(r) {
			return unicode.ToLower(r)
		}
		return -1
	}, name)
}

// Text makes a name safe in a CSV cell: a spreadsheet shows it, and never runs it as a formula.
func Text(name string) string {
	if trimmed := strings.TrimSpace(name); trimmed != "" && strings.ContainsRune("=+-@", rune(trimmed[0])) {
		return "'" + name
	}
	return name
}
