package netfile

import (
	"cmp"
	"slices"
	"strings"
	"time"
	"unicode"
	"unicode/utf8"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/emulate"
)

// Limits of a topology file.
const (
	maxSites      = 128
	maxSiteLength = 32
)

var (
	fromNames  = []string{"a", "from", "source", "src", "site_a"}
	toNames    = []string{"b", "to", "destination", "dst", "target", "site_b"}
	linkHeader = table.Named(slices.Concat(fromNames, toNames, oneWayNames, roundTripNames)...)
)

// ScoreTopology says how much a text looks like a topology.
func ScoreTopology(text string) int {
	return max(table.Score(text, linkHeader), table.Score(text, matrixHeader))
}

// ParseTopology reads a list of links, or a square matrix of round trips.
func ParseTopology(text string) (*emulate.Topology, error) {
	const wholeHeader = 3
	links, matrix := table.Score(text, linkHeader), table.Score(text, matrixHeader)
	if matrix > links {
		// With sites called A and B, a list of links looks like a matrix too.
		if topology, err := parseWith(text, matrixHeader, readMatrix); err == nil || links < wholeHeader {
			return topology, err
		}
	}
	return parseWith(text, linkHeader, readLinks)
}

func parseWith(text string, scorer table.Scorer, read func(*table.Table, *network) error) (*emulate.Topology, error) {
	t, err := table.Parse(text, scorer, `"a,b,one_way_ms", "a,b,rtt_ms", or the names of a matrix's sites`)
	if err != nil {
		return nil, err
	}
	n := network{arcs: map[[2]int]arc{}}
	if err := read(t, &n); err != nil {
		return nil, err
	}
	return n.topology()
}

func readLinks(t *table.Table, n *network) error {
	from, fromErr := t.Need(fromNames...)
	to, toErr := t.Need(toNames...)
	delay, delayErr := findDelayColumn(t)
	if err := cmp.Or(fromErr, toErr, delayErr, t.CheckWidths()); err != nil {
		return err
	}
	for row := range t.Rows() {
		oneWay, err := delay.oneWay(t, row)
		if err != nil {
			return err
		}
		if err := n.add(row.Line, row.Cell(from.Index), row.Cell(to.Index), oneWay); err != nil {
			return err
		}
	}
	return nil
}

// network gathers delays in each direction. Names that differ only in case are one site.
type network struct {
	sites []string
	// lines holds the line on which each site is first named.
	lines []int
	pairs [][2]int
	arcs  map[[2]int]arc
}

type arc struct {
	oneWay time.Duration
	line   int
}

func indexOf(names []string, name string) int {
	return slices.IndexFunc(names, func(other string) bool { return strings.EqualFold(other, name) })
}

func (n *network) site(line int, name string) (int, error) {
	if i := indexOf(n.sites, name); i >= 0 {
		return i, nil
	}
	switch {
	case name == "":
		return 0, table.Errorf(line, "a site has no name")
	case utf8.RuneCountInString(name) > maxSiteLength || strings.ContainsFunc(name, unicode.IsControl):
		return 0, table.Errorf(line, "the site name %.40q must be at most %d printable characters", name, maxSiteLength)
	case len(n.sites) == maxSites:
		return 0, table.Errorf(line, "a topology can have at most %d sites", maxSites)
	}
	n.sites, n.lines = append(n.sites, name), append(n.lines, line)
	return len(n.sites) - 1, nil
}

func (n *network) add(line int, from, to string, oneWay time.Duration) error {
	a, fromErr := n.site(line, from)
	b, toErr := n.site(line, to)
	if err := cmp.Or(fromErr, toErr); err != nil {
		return err
	}
	earlier, repeated := n.arcs[[2]int{a, b}]
	_, reversed := n.arcs[[2]int{b, a}]
	switch {
	case a == b && oneWay > 0:
		return table.Errorf(line, "the link joins %s to itself", from)
	case repeated && earlier.oneWay != oneWay:
		return table.Errorf(line, "line %d gives another delay from %s to %s; remove one", earlier.line, from, to)
	case a != b && !repeated && !reversed:
		n.pairs = append(n.pairs, [2]int{a, b})
	}
	n.arcs[[2]int{a, b}] = arc{oneWay, line}
	return nil
}

// topology averages the two directions of each link.
func (n *network) topology() (*emulate.Topology, error) {
	for i, site := range n.sites {
		if !slices.ContainsFunc(n.pairs, func(pair [2]int) bool { return pair[0] == i || pair[1] == i }) {
			return nil, table.Errorf(n.lines[i], "the topology is disconnected: %s has no link", site)
		}
	}
	links := make([]emulate.Link, len(n.pairs))
	for i, pair := range n.pairs {
		oneWay := n.arcs[pair].oneWay
		if back, ok := n.arcs[[2]int{pair[1], pair[0]}]; ok {
			oneWay = (oneWay + back.oneWay) / 2
		}
		links[i] = emulate.Link{A: n.sites[pair[0]], B: n.sites[pair[1]], OneWay: oneWay}
	}
	return emulate.NewTopology(links)
}
