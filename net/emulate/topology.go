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

// Link joins two sites, in both directions.
type Link struct {
	A, B   string
	OneWay time.Duration
}

// Topology is a set of sites that links join into one network. It never changes.
type Topology struct {
	sites    []string
	links    []Link
	shortest [][]time.Duration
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
	t.shortest = make([][]time.Duration, len(t.sites))
	for i := range t.sites {
		t.shortest[i] = slices.Repeat([]time.Duration{noPath}, len(t.sites))
		t.shortest[i][i] = 0
	}
	for _, link := range t.links {
		a, b := slices.Index(t.sites, link.A), slices.Index(t.sites, link.B)
		t.shortest[a][b] = min(t.shortest[a][b], link.OneWay)
		t.shortest[b][a] = t.shortest[a][b]
	}
	for via := range t.sites {
		for _, from := range t.shortest {
			for to := range from {
				from[to] = min(from[to], from[via]+t.shortest[via][to])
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
		links = append(links, Link{cells[0], cells[1], delay})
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

// OneWay returns the delay of the shortest path between two sites, or 0 if either is unknown.
func (t *Topology) OneWay(a, b string) time.Duration {
	from, to := slices.Index(t.sites, a), slices.Index(t.sites, b)
	if from < 0 || to < 0 {
		return 0
	}
	return t.shortest[from][to]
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
