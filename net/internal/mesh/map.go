package mesh

import (
	"cmp"
	"math"
	"slices"
)

// Unknown is the length of a path that has not been measured.
const Unknown = math.MaxInt32

// Map is what one relay knows of its cluster at one moment. It is never changed.
type Map struct {
	// Size counts the relays that make up the cluster, answering or not.
	Size int
	// Sites ascend by name, and include the relay's own.
	Sites []Site
}

// Site is one relay.
type Site struct {
	Name            string
	Addresses       []string
	Alive, Draining bool
	// Key and HostKey are those that its invites to "main" carry.
	Key, HostKey string
	// Paths are one way, in µs, by site.
	Paths map[string]int64
}

// Majority returns how many relays may act for the cluster.
func (m *Map) Majority() int { return m.Size/2 + 1 }

// Site finds a relay, or returns the zero Site.
func (m *Map) Site(name string) Site {
	i, found := slices.BinarySearchFunc(m.Sites, name, func(s Site, name string) int { return cmp.Compare(s.Name, name) })
	if !found {
		return Site{}
	}
	return m.Sites[i]
}

// Path returns the time from one site to another, or Unknown.
func (m *Map) Path(a, b string) int64 {
	if a == b {
		return 0
	}
	return min(cmp.Or(m.Site(a).Paths[b], Unknown), cmp.Or(m.Site(b).Paths[a], Unknown))
}

// Reach returns the worst path from a site to those that are occupied.
func (m *Map) Reach(site string, occupied []string) (worst int64) {
	for _, other := range occupied {
		worst = max(worst, m.Path(site, other))
	}
	return worst
}

// Nearest returns the other relays that are taking players, by their path from a site.
func (m *Map) Nearest(from string) []Site {
	others := slices.DeleteFunc(slices.Clone(m.Sites), func(s Site) bool { return s.Name == from || !s.Alive || s.Draining })
	slices.SortStableFunc(others, func(a, b Site) int { return cmp.Compare(m.Path(from, a.Name), m.Path(from, b.Name)) })
	return others
}

// Alive counts the relays that answer, this one included.
func (m *Map) Alive() (count int) {
	for _, site := range m.Sites {
		if site.Alive {
			count++
		}
	}
	return count
}
