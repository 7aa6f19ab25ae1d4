package table

import (
	"cmp"
	"fmt"
	"math"
	"regexp"
	"strconv"
	"strings"
	"time"
	"unicode"
)

// Units gives the size of each unit of one quantity. The unit "" is allowed only where it is listed.
type Units map[string]float64

// The quantities that cells may hold.
var (
	Seconds = Units{
		"ns": 1e-9, "us": 1e-6, "μs": 1e-6, "usec": 1e-6, "microseconds": 1e-6,
		"ms": 1e-3, "msec": 1e-3, "millis": 1e-3, "milliseconds": 1e-3, "s": 1, "sec": 1, "secs": 1, "seconds": 1, "min": 60,
	}
	Metres = Units{"": 1, "m": 1, "metres": 1, "meters": 1, "cm": 0.01, "mm": 0.001}
	Plain  = Units{"": 1}
)

// maxSeconds admits Unix times, and fits in a time.Duration.
const maxSeconds = 9e9

// Number reads a cell. A unit in the cell overrides the column's.
func (t *Table) Number(row Row, column Column, units Units) (float64, error) {
	cell := row.Cell(column.Index)
	if cell == "" {
		return 0, Errorf(row.Line, "there is no value for %q", column.Name)
	}
	digits, unit := cutUnit(cell)
	mark, sure := decimalMark(digits)
	if !sure {
		if mark = t.decimal; mark == 0 {
			return 0, Errorf(row.Line, "%q in %q is ambiguous: its separator may mark decimals or thousands; add a decimal place or remove the separator", cell, column.Name)
		}
	}
	value, ok := parseDigits(digits, mark)
	if !ok {
		return 0, Errorf(row.Line, "%q in %q is not a number", cell, column.Name)
	}
	if unit == "" {
		unit = column.Unit
	}
	for _, given := range t.layout.Units {
		if unit == "" && units[given] != 0 {
			unit = given
		}
	}
	switch {
	case units[unit] != 0:
		return value * units[unit], nil
	case unit == "":
		advice := cmp.Or(t.advice, fmt.Sprintf("name one in the header, as in %q", column.Name+"_ms"))
		return 0, Errorf(row.Line, "%q in %q has no unit; %s", cell, column.Name, advice)
	}
	return 0, Errorf(row.Line, "%q is not a unit for %q", unit, column.Name)
}

// Duration reads a cell that holds a time.
func (t *Table) Duration(row Row, column Column) (time.Duration, error) {
	seconds, err := t.Number(row, column, Seconds)
	if err == nil && math.Abs(seconds) > maxSeconds {
		err = Errorf(row.Line, "%q in %q is too large", row.Cell(column.Index), column.Name)
	}
	return time.Duration(math.Round(seconds*1e6)) * time.Microsecond, err
}

// Times reads a column of times that never run backwards, counted from the first.
func (t *Table) Times(column Column) ([]time.Duration, error) {
	times := make([]time.Duration, 0, t.Count)
	var first time.Duration
	var before Row
	for row := range t.Rows() {
		i := len(times)
		at, err := t.Duration(row, column)
		if err != nil {
			return nil, err
		}
		if i == 0 {
			first = at
		}
		if times = append(times, at-first); i > 0 && times[i] < times[i-1] {
			return nil, Errorf(row.Line, "time runs backwards, from %s to %s; sort the rows by %q", before.Cell(column.Index), row.Cell(column.Index), column.Name)
		}
		before = row
	}
	return times, nil
}

// Missing reports whether a cell is empty, or says that it has no value.
func Missing(cell string) bool {
	switch strings.ToLower(cell) {
	case "", "-", "–", "—", "n/a", "na", "#n/a", "nan", "null", "none":
		return true
	}
	return false
}

func cutUnit(cell string) (digits, unit string) {
	digits = strings.TrimRightFunc(cell, unicode.IsLetter)
	return strings.TrimSpace(digits), strings.ToLower(cell[len(digits):])
}

var (
	eitherWay = regexp.MustCompile(`^[-+−]?[1-9]\d{0,2}[.,]\d{3}$`)
	thousands = regexp.MustCompile(`^[-+]?\d{1,3}(_\d{3})+(\.\d*)?$`)
)

// decimalMark says which mark a number shows to be the decimal one, or 0 if it has
// no marks. It is not sure of one such as 1,234.
func decimalMark(digits string) (mark byte, sure bool) {
	last := strings.LastIndexAny(digits, ".,")
	switch {
	case last < 0:
		return 0, true
	case len(digits)-last == 4 && eitherWay.MatchString(digits):
		return 0, false
	case strings.IndexByte(digits, digits[last]) != last:
		// A mark that repeats groups thousands, so the other one is decimal.
		return '.' + ',' - digits[last], true
	}
	return digits[last], true
}

// decimalMarks gathers which marks a table's numbers use for decimals, and whether any cell has a comma at all.
type decimalMarks struct{ point, comma, anyComma bool }

func (m *decimalMarks) see(row Row) {
	for _, cell := range row.Cells {
		if !strings.ContainsAny(cell, ".,") {
			continue
		}
		m.anyComma = m.anyComma || strings.Contains(cell, ",")
		digits, _ := cutUnit(cell)
		switch mark, _ := decimalMark(digits); {
		case mark == '.' && !m.point:
			_, m.point = parseDigits(digits, mark)
		case mark == ',' && !m.comma:
			_, m.comma = parseDigits(digits, mark)
		}
	}
}

// decide returns the table's mark, or 0 if it shows none or both.
func (m *decimalMarks) decide(separator rune) byte {
	switch {
	case m.comma && !m.point:
		return ','
	case !m.comma && (m.point || separator != ';' && !m.anyComma):
		return '.'
	}
	return 0
}

func parseDigits(digits string, decimal byte) (float64, bool) {
	if strings.ContainsAny(digits, "_xX") {
		return 0, false
	}
	digits = strings.Map(func(r rune) rune {
		switch r {
		case rune(decimal):
			return '.'
		case '.', ',', ' ', '\'', '’':
			return '_'
		case '−', '–':
			return '-'
		}
		return r
	}, digits)
	if strings.Contains(digits, "_") {
		if !thousands.MatchString(digits) {
			return 0, false
		}
		digits = strings.ReplaceAll(digits, "_", "")
	}
	value, err := strconv.ParseFloat(digits, 64)
	return value, err == nil && !math.IsInf(value, 0) && !math.IsNaN(value)
}
