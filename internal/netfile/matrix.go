package netfile

import (
	"slices"
	"strings"
	"unicode"

	"github.com/tandem-vr/tandem/internal/table"
)

// matrixHeader scores a row by how many of its cells also name rows under it.
func matrixHeader(rows []table.Row) int {
	_, matches := nameColumn(rows[0], rows[1:])
	if matches < 2 {
		return 0
	}
	// A list of links has two columns of names, and in a row of it both can match.
	// A matrix has one, which outranks whatever its sites' names mean as headers.
	if names := slices.DeleteFunc(slices.Clone(rows[1].Cells), func(cell string) bool { return !isName(cell) }); len(names) > 1 {
		return 0
	}
	return 2 * matches
}

func isName(cell string) bool {
	return !table.Missing(cell) && strings.IndexFunc(cell, unicode.IsLetter) == 0
}

// nameColumn finds the column that repeats the most names of the header.
func nameColumn(header table.Row, rows []table.Row) (best, matches int) {
	if len(header.Cells) > 2*maxSites {
		return 0, 0
	}
	names := map[string]bool{}
	for _, cell := range header.Cells {
		names[strings.ToLower(cell)] = strings.ContainsFunc(cell, unicode.IsLetter) && !table.Missing(cell) && !isDelay(cell)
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

func isDelay(cell string) bool {
	return table.Seconds[strings.ToLower(strings.TrimLeft(cell, "0123456789., "))] != 0 && !isName(cell)
}

func readMatrix(t *table.Table, n *network) error {
	names, _ := nameColumn(t.Header, t.Rows)
	for _, row := range t.Rows {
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
		case indexOf(n.sites, cell) < 0:
			return table.Errorf(t.Header.Line, "the matrix is not square: %s has a column but no row", cell)
		}
	}
	for _, row := range t.Rows {
		if indexOf(t.Header.Cells, row.Cell(names)) < 0 {
			return table.Errorf(row.Line, "the matrix is not square: %s has a row but no column", row.Cell(names))
		}
	}
	for from, row := range t.Rows {
		for to, site := range n.sites {
			column := delayColumn{table.Column{Index: indexOf(t.Header.Cells, site), Name: site, Unit: "ms"}, 2}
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
