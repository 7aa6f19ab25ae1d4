package route

import (
	"maps"
	"math"
	"slices"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	// hopCost is for forwarding, so that of two paths that are about as long, the one with fewer relays wins.
	hopCost = 200
	// lossCost makes a loss of 1% as bad as 4 ms, for traffic that is not repaired.
	lossCost = 400_000
	// suspectCost is more than any sound path costs.
	suspectCost = 100_000_000
	// troubledLoss, on the first or last link of a shortest path, calls for every path there is in place of two.
	troubledLoss = 0.08
	maxPaths     = 4
	maxPlans     = 1024
)

// Site is another relay, as the overlay sees it.
type Site struct {
	Name string
	// Adjacent means that a link joins it to this one.
	Adjacent bool
}

// graph holds every relay's advert, and chooses routes over the links on which both ends agree.
type graph struct {
	self    uint32
	adverts map[uint32]*advert
	avoided []string
	// known is worked out from those when it is first needed.
	known *topology
}

type advert struct {
	*rpb.Advert
	reachedAt int64
}

// topology numbers the sites, with this relay as 0.
type topology struct {
	sites []uint32
	links [MaxSites][MaxSites]edge
	// best and disjoint are by receiver: the stream lane's path, and the order lane's. They are empty where there is none.
	best     []path
	disjoint [][]path
	plans    map[planKey]plan
}

// edge is one direction of a link. Its delay is 0 if there is none.
type edge struct {
	delay   int64
	loss    float64
	suspect bool
}

type path struct {
	sites   []int
	delay   int64
	suspect bool
}

type planKey struct {
	site, room string
	kind       rpb.Kind
	within     int64
}

// plan is a route, as the fields of a fragment, and the sites that need nothing more.
type plan struct {
	route  *rpb.Fragment
	served []string
}

// put returns true if the advert is news.
func (g *graph) put(now int64, a *rpb.Advert) bool {
	site := hash(a.GetSite())
	old := g.adverts[site]
	if old != nil && a.GetVersion() <= old.GetVersion() || old == nil && site != g.self && len(g.adverts) >= MaxSites {
		return false
	}
	g.adverts[site], g.known = &advert{a, now}, nil
	return true
}

func (g *graph) avoid(sites []string) {
	if !slices.Equal(sites, g.avoided) {
		g.avoided, g.known = sites, nil
	}
}

func (g *graph) forget(now int64) {
	t := g.topology()
	for i, site := range t.sites[1:] {
		if len(t.best[i+1].sites) > 0 {
			g.adverts[site].reachedAt = now
		} else if now-g.adverts[site].reachedAt > forgetAfter {
			delete(g.adverts, site)
			g.known = nil
		}
	}
}

// name is "" for a site whose advert has not come.
func (g *graph) name(site uint32) string { return g.advertOf(site).GetSite() }

func (g *graph) advertOf(site uint32) *rpb.Advert {
	if a := g.adverts[site]; a != nil {
		return a.Advert
	}
	return nil
}

func (g *graph) topology() *topology {
	if g.known != nil {
		return g.known
	}
	others := slices.DeleteFunc(slices.Sorted(maps.Keys(g.adverts)), func(site uint32) bool { return site == g.self })
	t := &topology{sites: append([]uint32{g.self}, others[:min(len(others), MaxSites-1)]...), plans: map[planKey]plan{}}
	for from, site := range t.sites {
		for _, out := range g.advertOf(site).GetLinks() {
			to, theirs := slices.Index(t.sites, out.GetSite()), g.advertOf(out.GetSite()).GetLinks()
			if back := slices.IndexFunc(theirs, func(l *rpb.LinkState) bool { return l.GetSite() == site }); to >= 0 && back >= 0 {
				// With the mean of both ends' figures, two relays choose the same path to each other, which keeps their clocks together.
				delay := (int64(out.GetOneWayUs())+int64(theirs[back].GetOneWayUs()))/2 + hopCost
				t.links[from][to] = edge{delay, share(out.GetLoss()), out.GetSuspect() || theirs[back].GetSuspect()}
			}
		}
	}
	for to := range t.sites {
		t.best, t.disjoint = append(t.best, t.shortest(to, lossCost, nil)), append(t.disjoint, t.disjointPaths(to))
	}
	g.known = t
	return t
}

// share keeps what a peer sent between 0 and 1, even if it is not a number.
func share(loss float32) float64 {
	if loss > 0 {
		return min(float64(loss), 1)
	}
	return 0
}

// disjointPaths begins with the shortest, whatever its loss, since copies repair that and nothing repairs delay.
func (t *topology) disjointPaths(to int) []path {
	first := t.shortest(to, 0, nil)
	last := len(first.sites) - 1
	if last < 1 {
		return nil
	}
	paths, wanted := []path{first}, 2
	if max(t.links[0][first.sites[1]].loss, t.links[first.sites[last-1]][to].loss) >= troubledLoss {
		wanted = maxPaths
	}
	for len(paths) < wanted {
		next := t.shortest(to, 0, paths)
		if len(next.sites) == 0 {
			break
		}
		paths = append(paths, next)
	}
	return paths
}

// shortest is Dijkstra's algorithm. It keeps off the relays and links of the paths that are taken.
func (t *topology) shortest(to int, perLoss float64, taken []path) path {
	var costs [MaxSites]int64
	var before [MaxSites]int
	var done [MaxSites]bool
	for i := 1; i < len(t.sites); i++ {
		costs[i] = math.MaxInt64
	}
	directTaken := false
	for _, p := range taken {
		directTaken = directTaken || len(p.sites) == 2
		for _, site := range p.sites[1 : len(p.sites)-1] {
			done[site] = true
		}
	}
	for at := 0; at != to; {
		done[at] = true
		nearest := -1
		for next, e := range t.links[at][:len(t.sites)] {
			if done[next] {
				continue
			}
			cost := costs[at] + e.delay + int64(e.loss*perLoss)
			if e.suspect {
				cost += suspectCost
			}
			if e.delay > 0 && cost < costs[next] && (at != 0 || next != to || !directTaken) {
				costs[next], before[next] = cost, at
			}
			if costs[next] != math.MaxInt64 && (nearest < 0 || costs[next] < costs[nearest]) {
				nearest = next
			}
		}
		if at = nearest; at < 0 {
			return path{}
		}
	}
	p := path{sites: []int{to}}
	for at := to; at != 0; at = before[at] {
		e := t.links[before[at]][at]
		p = path{append(p.sites, before[at]), p.delay + e.delay, p.suspect || e.suspect}
	}
	slices.Reverse(p.sites)
	return p
}

// inTime leaves out the further paths that are too long to help.
func (t *topology) inTime(to int, within int64) []path {
	paths := t.disjoint[to]
	if len(paths) == 0 {
		return nil
	}
	return append(paths[:1:1], slices.DeleteFunc(slices.Clone(paths[1:]), func(p path) bool { return p.delay > within })...)
}

// plan joins the paths to all of a message's receivers, so that it crosses each link once.
func (g *graph) plan(m Message) plan {
	t, key := g.topology(), planKey{m.Site, m.Room, m.Kind, m.Within}
	if p, found := t.plans[key]; found {
		return p
	}
	p := plan{route: &rpb.Fragment{Sites: []uint32{g.self}, Next: []uint32{0}}}
	for to, site := range t.sites {
		a := g.advertOf(site)
		avoided := m.Kind != rpb.Kind_KIND_TUNNEL && slices.Contains(g.avoided, a.GetSite())
		if len(t.disjoint[to]) == 0 || avoided || m.Site != "" && m.Site != a.GetSite() {
			continue
		}
		if !t.disjoint[to][0].suspect {
			p.served = append(p.served, a.GetSite())
		}
		if m.Room != "" && !slices.Contains(a.GetRooms(), hash(m.Room)) {
			continue
		}
		paths := t.best[to : to+1]
		if isRepaired(m.Kind) {
			paths = t.inTime(to, m.Within)
		}
		for _, path := range paths {
			t.add(p.route, path)
		}
	}
	if len(t.plans) >= maxPlans {
		clear(t.plans)
	}
	t.plans[key] = p
	return p
}

func (t *topology) add(route *rpb.Fragment, p path) {
	from := 0
	for _, site := range p.sites[1:] {
		to := slices.Index(route.GetSites(), t.sites[site])
		if to < 0 {
			to, route.Sites, route.Next = len(route.GetSites()), append(route.Sites, t.sites[site]), append(route.Next, 0)
		}
		route.Next[from] |= 1 << to
		from = to
	}
	route.Receivers |= 1 << from
}

func (g *graph) reached() (sites []Site) {
	t := g.topology()
	for to, site := range t.sites {
		if len(t.disjoint[to]) > 0 {
			sites = append(sites, Site{g.name(site), t.links[0][to].delay > 0})
		}
	}
	return sites
}

func (g *graph) namedPaths(to string, within int64) (named [][]string) {
	t := g.topology()
	at := slices.Index(t.sites, hash(to))
	if at < 0 {
		return nil
	}
	for _, p := range t.inTime(at, within) {
		var names []string
		for _, site := range p.sites {
			names = append(names, g.name(t.sites[site]))
		}
		named = append(named, names)
	}
	return named
}
