package table

import (
	"cmp"
	"encoding/csv"
	"errors"
	"io"
	"iter"
	"slices"
	"strings"
	"unicode"
)

// Bounds on the search for a header.
const (
	maxTitleRows = 50
	// previewRows is enough to see the whole of the largest matrix.
	previewRows = 200
	// previewBytes ends the search among rows that are blank.
	previewBytes = 1 << 20
	maxColumns   = 1000
	// maxRowBytes bounds a row and the empty lines before it, since package csv holds a whole row before it can be counted.
	maxRowBytes = 256 << 10
)

const separators = "\t;,| "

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

// Table is a header and the rows under it. It keeps only their text, which is several times smaller than their cells.
type Table struct {
	Header Row
	// Count is the number of rows.
	Count     int
	text      string
	separator rune
	// heading is the header's cells as they were read, and first the line of the first row.
	heading []string
	first   int
	// widths has each row that is wider than all before it, as its line and its number of cells.
	widths [][2]int
	// units is the row of units under the header, if there is one.
	units Row
	// decimal is '.' or ',' where the table shows which it uses, or else 0.
	decimal byte
	// layout is what the user has said of the table, and chosen are the columns that it names.
	layout Layout
	chosen []int
	advice string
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

func preview(text string, separator rune) (rows []Row) {
	for row, err := range split(text[:min(len(text), previewBytes)], separator) {
		if err != nil || len(rows) == previewRows {
			break
		}
		rows = append(rows, row)
	}
	return rows
}

func findHeader(text string, scorer Scorer) (separator rune, header Row, best int) {
	for _, candidate := range separators {
		rows := preview(text, candidate)
		for i := range min(len(rows), maxTitleRows) {
			if score := scorer(rows[i:]); score > best && len(rows[i].Cells) > 1 {
				separator, header, best = candidate, rows[i], score
			}
		}
	}
	return separator, header, best
}

// Parse finds the header that scores best, whatever the separator, and reads the
// rows under it. For the error, wanted describes a good header.
func Parse(text string, scorer Scorer, wanted string) (*Table, error) {
	separator, header, score := findHeader(text, scorer)
	if score == 0 {
		return nil, Errorf(1, "found no header; a row near the top must have %s", wanted)
	}
	return readUnder(text, separator, header)
}

func readUnder(text string, separator rune, header Row) (*Table, error) {
	t := &Table{Header: header, text: text, separator: separator, heading: slices.Clone(header.Cells)}
	var marks decimalMarks
	for row, err := range split(text, separator) {
		switch {
		case err != nil:
			return nil, err
		case row.Line <= header.Line || !t.isData(row):
		case t.first == 0 && t.units.Line == 0 && row.isUnits():
			t.units = row
		default:
			t.first, t.Count = cmp.Or(t.first, row.Line), t.Count+1
			marks.see(row)
			if n := len(t.widths); n == 0 || len(row.Cells) > t.widths[n-1][1] {
				t.widths = append(t.widths, [2]int{row.Line, len(row.Cells)})
			}
		}
	}
	if t.first == 0 {
		return nil, Errorf(header.Line, "there are no rows under the header")
	}
	t.decimal = marks.decide(separator)
	return t, nil
}

// isData is false of a comment, and of the header, which files that were joined end to end repeat.
func (t *Table) isData(r Row) bool {
	return !r.isComment() && (t.Header.Line == 0 || !slices.Equal(r.Cells, t.heading))
}

// Rows reads those under the header.
func (t *Table) Rows() iter.Seq[Row] {
	return func(yield func(Row) bool) {
		// Parse has read the same text, and found no error.
		for row := range split(t.text, t.separator) {
			if row.Line >= t.first && t.isData(row) && !yield(row) {
				return
			}
		}
	}
}

// CheckWidths refuses a row with more cells than the header. A decimal comma
// between comma separators would otherwise lose its fraction.
func (t *Table) CheckWidths() error {
	for _, width := range t.widths {
		if width[1] > len(t.Header.Cells) {
			return Errorf(width[0], "it has %d cells but the header has %d; if numbers have decimal commas, separate cells with semicolons",
				width[1], len(t.Header.Cells))
		}
	}
	return nil
}

// split reads the rows that are not blank. An error is the last thing that it yields.
func split(text string, separator rune) iter.Seq2[Row, error] {
	return func(yield func(Row, error) bool) {
		source := &io.LimitedReader{R: strings.NewReader(text)}
		reader := csv.NewReader(source)
		reader.Comma = separator
		reader.FieldsPerRecord, reader.LazyQuotes, reader.TrimLeadingSpace, reader.ReuseRecord = -1, true, separator != '\t', true
		for line := 0; ; {
			source.N = maxRowBytes
			cells, err := reader.Read()
			if source.N == 0 {
				err = Errorf(line+1, "no row ends within %d KiB of here; look for a stray quotation mark, or a long run of empty lines or cells", maxRowBytes>>10)
			}
			if errors.Is(err, io.EOF) {
				return
			} else if err != nil {
				yield(Row{}, err)
				return
			}
			line, _ = reader.FieldPos(0)
			for i, cell := range cells {
				cells[i] = tidy(cell)
			}
			for len(cells) > 0 && cells[len(cells)-1] == "" {
				cells = cells[:len(cells)-1]
			}
			if len(cells) > maxColumns {
				yield(Row{}, Errorf(line, "it has more than the limit of %d cells", maxColumns))
				return
			}
			if len(cells) > 0 && !yield(Row{line, slices.Clone(cells)}, nil) {
				return
			}
		}
	}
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
