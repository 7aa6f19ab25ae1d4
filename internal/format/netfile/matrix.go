package netfile

import (
	"cmp"
	"regexp"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/internal/format/table"
)

// matrixHeader scores a row by how many of its cells also name rows under it. Each counts double, so that
// a matrix whose sites are called "a" and "b" is not taken for a list of links with those columns.
func matrixHeader(rows []table.Row) int {
	if _, matches := nameColumn(rows[0], rows[1:]); matches >= 2 && !slices.ContainsFunc(rows[0].Cells, isDelay) {
		return 2 * matches
	}
	return 0
}

var delayPattern = regexp.MustCompile(`(?i)^[-+]?[\d.,]+ ?(ms|s|us|μs)?$`)

func isDelay(cell string) bool { return delayPattern.MatchString(cell) }

// nameColumn finds the column that repeats the most names of the header.
func nameColumn(header table.Row, rows []table.Row) (best, matches int) {
	if len(header.Cells) > 2*maxSites {
		return 0, 0
	}
	names := map[string]bool{}
	for _, cell := range header.Cells {
		names[strings.ToLower(cell)] = !table.Missing(cell)
	}
	for column := range len(header.Cells) + 1 {
		seen := map[string]bool{}
		for _, row := range rows {
			if name := strings.ToLower(row.Cell(column)); names[name] {
				seen[name] = true
			}
		}
		if len(seen) > matches {
			best, matches = column, len(seen)
		}
	}
	return best, matches
}

func readMatrix(t *table.Table, n *network) error {
	// One row more than there may be sites is enough for the error.
	var rows []table.Row
	for row := range t.Rows() {
		if rows = append(rows, row); len(rows) > maxSites {
			break
		}
	}
	names, _ := nameColumn(t.Header, rows)
	for _, row := range rows {
		known := len(n.sites)
		if i, err := n.site(row.Line, row.Cell(names)); err != nil {
			return err
		} else if i < known {
			return table.Errorf(row.Line, "%s already has a row, on line %d", row.Cell(names), n.lines[i])
		}
	}
	// Some programs write no corner cell.
	if indexOf(n.sites, t.Header.Cell(names)) >= 0 {
		t.Header.Cells = slices.Insert(t.Header.Cells, names, "")
	}
	if err := t.CheckWidths(); err != nil {
		return err
	}
	for i, cell := range t.Header.Cells {
		switch {
		case i == names || cell == "":
		case indexOf(t.Header.Cells, cell) != i:
			return table.Errorf(t.Header.Line, "%s has two columns", cell)
		case indexOf(n.sites, cell) < 0 && slices.ContainsFunc(rows, func(row table.Row) bool { return isDelay(row.Cell(i)) }):
			return table.Errorf(t.Header.Line, "the matrix is not square: %s has a column but no row", cell)
		}
	}
	for _, row := range rows {
		if indexOf(t.Header.Cells, row.Cell(names)) < 0 {
			return table.Errorf(row.Line, "the matrix is not square: %s has a row but no column", row.Cell(names))
		}
	}
	// The corner may say that delays are one way, and give their unit.
	corner := delayColumn{legs: 2}
	if column, err := findDelayColumn(t); err == nil && column.Index == names {
		corner = column
	}
	for from, row := range rows {
		for to, site := range n.sites {
			column := delayColumn{table.Column{Index: indexOf(t.Header.Cells, site), Name: site, Unit: cmp.Or(corner.Unit, "ms")}, corner.legs}
			if from == to || table.Missing(row.Cell(column.Index)) {
				continue
			}
			oneWay, err := column.oneWay(t, row)
			if err != nil {
				return err
			}
			if err := n.add(row.Line, n.sites[from], site, oneWay); err != nil {
				return err
			}
		}
	}
	return nil
}
