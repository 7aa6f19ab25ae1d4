package table

import (
	"encoding/csv"
	"errors"
	"io"
	"slices"
	"strings"
	"unicode"
)

// Bounds on the search for a header.
const (
	maxTitleRows = 50
	// previewRows is enough to see the whole of the largest matrix.
	previewRows = 200
	maxColumns  = 1000
)

// Row is a line that is not blank. Its cells are trimmed.
type Row struct {
	Line  int
	Cells []string
}

// Cell returns a cell, or "" beyond the row's end.
func (r Row) Cell(column int) string {
	if column < 0 || column >= len(r.Cells) {
		return ""
	}
	return r.Cells[column]
}

// isComment does not take a spreadsheet's error, such as #DIV/0!, for one.
func (r Row) isComment() bool {
	first := r.Cells[0]
	return first == "#" || strings.HasPrefix(first, "# ") || strings.HasPrefix(first, "#") && len(r.Cells) == 1
}

func (r Row) isUnits() bool {
	return !slices.ContainsFunc(r.Cells, func(cell string) bool { return !isUnit(squeeze(cell)) })
}

// Table is a header and the rows under it.
type Table struct {
	Header Row
	Rows   []Row
	// units is the row of units under the header, if there is one.
	units Row
	// decimal is '.' or ',' where the table shows which it uses, or else 0.
	decimal byte
}

// Scorer says how much the first of some rows looks like the header of the rest: 0 for not at all.
type Scorer func(rows []Row) int

// Named scores a header by how many of its cells are one of these names, with or without a unit.
func Named(names ...string) Scorer {
	return func(rows []Row) int {
		score := 0
		for _, cell := range rows[0].Cells {
			if _, ok := matchName(cell, names); ok {
				score++
			}
		}
		return score
	}
}

// Score returns the best score of any row near the top of a text.
func Score(text string, scorer Scorer) int {
	_, _, score := findHeader(text, scorer)
	return score
}

func findHeader(text string, scorer Scorer) (separator rune, index, best int) {
	for _, candidate := range "\t;,| " {
		rows, _ := split(text, candidate, previewRows)
		for i := range min(len(rows), maxTitleRows) {
			if score := scorer(rows[i:]); score > best && len(rows[i].Cells) > 1 {
				separator, index, best = candidate, i, score
			}
		}
	}
	return separator, index, best
}

// Parse finds the header that scores best, whatever the separator, and reads the
// rows under it. For the error, wanted describes a good header.
func Parse(text string, scorer Scorer, wanted string) (*Table, error) {
	separator, index, score := findHeader(text, scorer)
	if score == 0 {
		return nil, Errorf(1, "found no header; a row near the top must have %s", wanted)
	}
	rows, err := split(text, separator, -1)
	if err != nil {
		return nil, err
	}
	t := &Table{Header: rows[index]}
	// Files that were joined end to end repeat their header.
	t.Rows = slices.DeleteFunc(rows[index+1:], func(r Row) bool { return r.isComment() || slices.Equal(r.Cells, t.Header.Cells) })
	if len(t.Rows) > 0 && t.Rows[0].isUnits() {
		t.units, t.Rows = t.Rows[0], t.Rows[1:]
	}
	if len(t.Rows) == 0 {
		return nil, Errorf(t.Header.Line, "there are no rows under the header")
	}
	t.decimal = findDecimal(t.Rows, separator)
	return t, nil
}

// CheckWidths refuses a row with more cells than the header. A decimal comma
// between comma separators would otherwise lose its fraction.
func (t *Table) CheckWidths() error {
	for _, row := range t.Rows {
		if len(row.Cells) > len(t.Header.Cells) {
			return Errorf(row.Line, "it has %d cells but the header has %d; if numbers have decimal commas, separate cells with semicolons",
				len(row.Cells), len(t.Header.Cells))
		}
	}
	return nil
}

// split reads up to limit rows, or all if that is negative. It leaves out blank rows.
func split(text string, separator rune, limit int) ([]Row, error) {
	reader := csv.NewReader(strings.NewReader(text))
	reader.Comma = separator
	reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace = -1, true, separator != '\t'
	var rows []Row
	for len(rows) != limit {
		cells, err := reader.Read()
		if errors.Is(err, io.EOF) {
			break
		}
		if err != nil {
			return rows, err
		}
		line, _ := reader.FieldPos(0)
		for i, cell := range cells {
			cells[i] = tidy(cell)
		}
		for len(cells) > 0 && cells[len(cells)-1] == "" {
			cells = cells[:len(cells)-1]
		}
		if len(cells) > maxColumns {
			return rows, Errorf(line, "it has more than the limit of %d cells", maxColumns)
		}
		if len(cells) > 0 {
			rows = append(rows, Row{line, cells})
		}
	}
	return rows, nil
}

// tidy trims a cell, makes each run of spaces within it one, and takes off the
// marks by which spreadsheets keep a cell as text.
func tidy(cell string) string {
	if strings.ContainsFunc(cell, unicode.IsSpace) {
		cell = strings.Join(strings.Fields(cell), " ")
	}
	if strings.HasPrefix(cell, `="`) {
		cell = cell[1:]
	}
	return strings.Trim(cell, `"' `)
}
