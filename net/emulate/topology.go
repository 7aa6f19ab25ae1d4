package emulate

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/assets"
)

// Limits of a topology.
const (
	maxSites     = 128
	maxLinkDelay = 10 * time.Second
)

// noPath is longer than any path, and twice it does not overflow.
const noPath = time.Duration(math.MaxInt64 / 2)

// Cut is the delay of a link that has been cut, and between sites that no path joins.
const Cut time.Duration = -1

// Link joins two sites, in both directions.
type Link struct {
	A, B   string
	OneWay time.Duration
	// Loss is the share of its packets that are lost, from 0 to 1.
	Loss float64
}

func (l Link) joins(a, b string) bool { return l.A == a && l.B == b || l.A == b && l.B == a }

func isShare(share float64) bool { return share >= 0 && share <= 1 }

// Topology is a set of sites and the links between them. It never changes.
type Topology struct {
	sites    []string
	links    []Link
	shortest [][]time.Duration
	// next is the first site after one on its shortest path to another.
	next [][]int
}

// NewTopology finds the shortest paths over links. Sites keep the order in which
// they are first named. It refuses links that leave some sites cut off from others.
func NewTopology(links []Link) (*Topology, error) {
	if len(links) == 0 {
		return nil, errors.New("a topology needs at least one link")
	}
	t := &Topology{links: slices.Clone(links)}
	for _, link := range links {
		switch {
		case link.A == "" || link.B == "":
			return nil, errors.New("a link needs a site at each end")
		case link.A == link.B:
			return nil, fmt.Errorf("a link joins %s to itself", link.A)
		case link.OneWay < 0 || link.OneWay > maxLinkDelay:
			return nil, fmt.Errorf("the link from %s to %s takes %v; it must take from 0s to %v", link.A, link.B, link.OneWay, maxLinkDelay)
		case !isShare(link.Loss):
			return nil, fmt.Errorf("the link from %s to %s loses a share of %v; it must be from 0 to 1", link.A, link.B, link.Loss)
		}
		for _, site := range []string{link.A, link.B} {
			if !slices.Contains(t.sites, site) {
				t.sites = append(t.sites, site)
			}
		}
		if len(t.sites) > maxSites {
			return nil, fmt.Errorf("a topology can have at most %d sites", maxSites)
		}
	}
	t.findPaths()
	var cutOff []string
	for i, site := range t.sites {
		if t.shortest[0][i] == noPath {
			cutOff = append(cutOff, site)
		}
	}
	if len(cutOff) > 0 {
		return nil, fmt.Errorf("the topology is disconnected: no path leads from %s to %s; add a link", t.sites[0], strings.Join(cutOff, ", "))
	}
	return t, nil
}

// findPaths is the Floyd-Warshall algorithm.
func (t *Topology) findPaths() {
	for i := range t.sites {
		t.shortest = append(t.shortest, slices.Repeat([]time.Duration{noPath}, len(t.sites)))
		t.next = append(t.next, make([]int, len(t.sites)))
		t.shortest[i][i] = 0
	}
	for _, link := range t.links {
		if a, b := slices.Index(t.sites, link.A), slices.Index(t.sites, link.B); link.OneWay != Cut && link.OneWay < t.shortest[a][b] {
			t.shortest[a][b], t.next[a][b] = link.OneWay, b
			t.shortest[b][a], t.next[b][a] = link.OneWay, a
		}
	}
	for via := range t.sites {
		for from, row := range t.shortest {
			for to := range row {
				if delay := row[via] + t.shortest[via][to]; delay < row[to] {
					row[to], t.next[from][to] = delay, t.next[from][via]
				}
			}
		}
	}
}

// DefaultTopology returns eight sites across the United States.
func DefaultTopology() *Topology {
	var links []Link
	for _, line := range strings.Fields(assets.Topology)[1:] {
		cells := strings.Split(line, ",")
		delay, err := time.ParseDuration(cells[2] + "ms")
		if err != nil {
			panic(err)
		}
		links = append(links, Link{A: cells[0], B: cells[1], OneWay: delay})
	}
	t, err := NewTopology(links)
	if err != nil {
		panic(err)
	}
	return t
}

// Sites returns the sites' names.
func (t *Topology) Sites() []string { return slices.Clone(t.sites) }

// Links returns the links, as they were given.
func (t *Topology) Links() []Link { return slices.Clone(t.links) }

// OneWay returns the delay of the shortest path between two sites, or Cut if there is none.
func (t *Topology) OneWay(a, b string) time.Duration {
	from, to := slices.Index(t.sites, a), slices.Index(t.sites, b)
	if from < 0 || to < 0 || t.shortest[from][to] == noPath {
		return Cut
	}
	return t.shortest[from][to]
}

// Path returns the sites on the shortest path between two, with both ends, or nil if there is none.
func (t *Topology) Path(a, b string) []string {
	if t.OneWay(a, b) == Cut {
		return nil
	}
	path := []string{a}
	for at, to := slices.Index(t.sites, a), slices.Index(t.sites, b); at != to; {
		at = t.next[at][to]
		path = append(path, t.sites[at])
	}
	return path
}

// Farthest returns the site to which the shortest path from site is longest.
func (t *Topology) Farthest(site string) string {
	return slices.MaxFunc(t.sites, func(a, b string) int { return cmp.Compare(t.OneWay(site, a), t.OneWay(site, b)) })
}

// centre returns the site whose longest path is shortest.
func (t *Topology) centre() string {
	longest := func(site string) time.Duration { return t.OneWay(site, t.Farthest(site)) }
	return slices.MinFunc(t.sites, func(a, b string) int { return cmp.Compare(longest(a), longest(b)) })
}
