package table

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"
	"time"
)

// Layout is what a user says of a series in time whose file does not explain itself. The zero value says nothing.
type Layout struct {
	// Columns gives, for each of our names, the file's own name or its number from 1. Ours may end in a unit, as in "rtt_ms".
	Columns map[string]string
	// Interval, unless 0, is the time between rows. It replaces a column of times.
	Interval time.Duration
	// Units are those of the columns that name none: one of time, one of length, or both.
	Units []string
}

// Given reports whether the layout says anything.
func (l Layout) Given() bool { return len(l.Columns)+len(l.Units) > 0 || l.Interval != 0 }

// Parse reads a table that should have some of these names, and renames its columns as the layout says.
// The advice ends each error about a column that is missing.
func (l Layout) Parse(text string, names []string, advice string) (*Table, error) {
	if err := l.check(names); err != nil {
		return nil, err
	}
	known := slices.Clone(names)
	for _, theirs := range l.Columns {
		if !isNumber(theirs) {
			known = append(known, theirs)
		}
	}
	separator, header, score := findHeader(text, Named(known...))
	if score == 0 {
		if separator, header = findNumbers(text); separator == 0 {
			return nil, Errorf(1, "found no rows of numbers; %s", advice)
		}
	}
	t, err := readUnder(text, separator, header)
	if err != nil {
		return nil, err
	}
	t.layout, t.advice = l, advice
	if header.Line == 0 && separator == ',' && len(header.Cells) == 2 && slices.Equal(slices.Collect(maps.Values(l.Columns)), []string{"1"}) {
		return nil, Errorf(t.first, "its comma may separate two columns or mark decimals; add a header, or write decimal points")
	}
	return t, t.rename(names)
}

func (l Layout) check(names []string) error {
	if l.Interval < 0 || l.Interval > time.Hour {
		return fmt.Errorf("the interval is %v, and must be more than 0s and at most 1h", l.Interval)
	}
	for _, unit := range l.Units {
		if unit == "" || !isUnit(unit) {
			return fmt.Errorf("there is no unit %q; choose ns, us, ms, s or min for times, and mm, cm or m for lengths", unit)
		}
	}
	for _, ours := range slices.Sorted(maps.Keys(l.Columns)) {
		if _, ok := matchName(ours, names); !ok {
			return fmt.Errorf("no column is needed as %q; before each = goes one of %s", ours, strings.Join(names, ", "))
		}
	}
	return nil
}

// rename gives the chosen columns our names, and takes those names from any others.
func (t *Table) rename(names []string) error {
	var chosen []int
	for _, ours := range slices.Sorted(maps.Keys(t.layout.Columns)) {
		theirs := t.layout.Columns[ours]
		at := t.locate(theirs)
		if at < 0 {
			return t.Lacks(fmt.Sprintf("%q", theirs))
		} else if slices.Contains(chosen, at) {
			return Errorf(t.line(), "the column %q is given for two things", theirs)
		}
		if unit, _ := matchName(ours, names); unit == "" {
			ours = strings.TrimSpace(ours + " " + unitOf(t.heading[at]))
		}
		t.Header.Cells[at], chosen = ours, append(chosen, at)
	}
	t.chosen = chosen
	return nil
}

// locate finds a column by its whole name, or else its name without a unit, or else its number.
func (t *Table) locate(name string) int {
	at := slices.IndexFunc(t.heading, func(cell string) bool { return squeeze(cell) == squeeze(name) })
	if at < 0 {
		at = slices.IndexFunc(t.heading, func(cell string) bool {
			_, ok := matchName(cell, []string{name})
			return ok
		})
	}
	if number, err := strconv.Atoi(name); at < 0 && err == nil && number >= 1 && number <= len(t.heading) {
		return number - 1
	}
	return at
}

// unitOf returns the unit that is the last word of a name, as in "delay(ms)" and "pos_x_cm", or "".
func unitOf(name string) string {
	words := strings.FieldsFunc(name, func(r rune) bool { return strings.ContainsRune(" _-.([])", r) })
	if n := len(words); n > 1 && !strings.Contains(words[n-1], "/") && isUnit(squeeze(words[n-1])) {
		return squeeze(words[n-1])
	}
	return ""
}

// Clock returns each row's time since the first: by the layout's interval, or else from a column with one of these names.
func (t *Table) Clock(names ...string) ([]time.Duration, error) {
	step := t.layout.Interval
	if step == 0 {
		column, err := t.Need(names...)
		if err != nil {
			return nil, err
		}
		return t.Times(column)
	}
	if step.Seconds()*float64(t.Count) > maxSeconds {
		return nil, fmt.Errorf("an interval of %v is too long for %d rows", step, t.Count)
	}
	times := make([]time.Duration, t.Count)
	for i := range times {
		times[i] = time.Duration(i) * step
	}
	return times, nil
}

// Lacks is the error for a column that is not there. It lists those that are.
func (t *Table) Lacks(what string) error {
	lack := "the header has no column " + what
	if t.Header.Line == 0 {
		lack = "no header names the column " + what
	}
	return Errorf(t.line(), "%s", strings.TrimSuffix(lack+"; "+listColumns(Row{t.Header.Line, t.heading})+"; "+t.advice, "; "))
}

func (t *Table) line() int { return cmp.Or(t.Header.Line, t.first) }

// DescribeColumns lists those above a text's numbers, or is empty if it has none.
func DescribeColumns(text string) string {
	if separator, header := findNumbers(text); separator != 0 {
		return listColumns(header)
	}
	return ""
}

func listColumns(header Row) string {
	const most = 40
	switch {
	case header.Line == 0 && len(header.Cells) == 1:
		return "the file has one column, number 1"
	case header.Line == 0:
		return fmt.Sprintf("the file's columns are numbered 1 to %d", len(header.Cells))
	}
	var names []string
	for _, cell := range header.Cells[:min(len(header.Cells), most)] {
		names = append(names, fmt.Sprintf("%.40q", cell))
	}
	if len(header.Cells) > most {
		names = append(names, fmt.Sprintf("and %d more", len(header.Cells)-most))
	}
	return "the file's columns are " + strings.Join(names, ", ")
}

// findNumbers finds a table by its shape: the separator that gives the most numbers in a row, and the row above the
// first of them. If there is no such row, the header is the columns' numbers, on line 0. The separator is 0 if there are no numbers.
func findNumbers(text string) (separator rune, header Row) {
	best := 0
	for _, candidate := range separators {
		rows := slices.DeleteFunc(preview(text, candidate), Row.isComment)
		first, most, width := -1, 0, 0
		for i, row := range rows {
			// A title may have a number in it, but the header under it has none.
			count := min(row.numbers(), rows[min(i+1, len(rows)-1)].numbers())
			if first < 0 && count > 0 {
				first = i
			}
			if first >= 0 {
				most, width = max(most, count), max(width, len(row.Cells))
			}
		}
		if most <= best {
			continue
		}
		separator, best, header = candidate, most, Row{}
		for i := range width {
			header.Cells = append(header.Cells, strconv.Itoa(i+1))
		}
		if first > 1 && rows[first-1].isUnits() {
			first--
		}
		if first > 0 && len(rows[first-1].Cells) >= most && !Missing(rows[first-1].Cells[len(rows[first-1].Cells)-1]) {
			header = rows[first-1]
		}
	}
	return separator, header
}

func (r Row) numbers() (count int) {
	for _, cell := range r.Cells {
		if isNumber(cell) {
			count++
		}
	}
	return count
}

func isNumber(cell string) bool {
	digits, unit := cutUnit(cell)
	mark, _ := decimalMark(digits)
	_, ok := parseDigits(digits, cmp.Or(mark, '.'))
	return ok && isUnit(unit)
}
