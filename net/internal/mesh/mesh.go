// Package mesh learns which relays there are, and the paths between them, from
// the beacons that they exchange. It has no I/O; times are microseconds.
package mesh

import (
	"cmp"
	"maps"
	"slices"

	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	// slowBeacon keeps an idle cluster cheap. A relay that has news sends
	// quickBeacons sooner, so that a newcomer's paths are known in a second.
	slowBeacon   = 2_000_000
	quickBeacon  = 200_000
	quickBeacons = 5

	aliveFor = 2*slowBeacon + slowBeacon/2
	// forgetAfter is when a silent relay stops counting towards the cluster's
	// size, provided that a majority is there to say so.
	forgetAfter = 3_600_000_000
	pathWindow  = 16
	maxSites    = 64
)

// Mesh is one relay's knowledge of the others.
type Mesh struct {
	self      Site
	run       uint64
	leastSize int
	peers     map[string]*peer
	sentAt    int64
	quick     int
	urgent    bool
}

type peer struct {
	beacon  *rpb.Beacon
	heardAt int64
	trips   []int64
	// metAt is when it was first heard. successor means that it has taken a silent relay's place.
	metAt     int64
	successor bool
}

// New returns a Mesh for the relay self, in a cluster of at least size relays.
func New(self Site, run uint64, size int) *Mesh {
	self.Alive = true
	return &Mesh{self: self, run: run, leastSize: size, peers: map[string]*peer{}, quick: quickBeacons, urgent: true}
}

// Drain tells the others at once that this relay is stopping.
func (m *Mesh) Drain() { m.self.Draining, m.urgent = true, true }

// Hurry makes the next beacon due now.
func (m *Mesh) Hurry() { m.urgent = true }

// Next returns when the next beacon is due.
func (m *Mesh) Next(now int64) int64 {
	switch {
	case m.urgent:
		return now
	case m.quick > 0 || len(m.peers)+1 < m.leastSize:
		return m.sentAt + quickBeacon
	}
	return m.sentAt + slowBeacon
}

// Beacon returns what to send to all the others.
func (m *Mesh) Beacon(now int64) *rpb.Beacon {
	m.sentAt, m.quick, m.urgent = now, max(0, m.quick-1), false
	m.forget(now)
	beacon := &rpb.Beacon{SentUs: now, Run: m.run, Addresses: m.self.Addresses, Draining: m.self.Draining, Key: m.self.Key, HostKey: m.self.HostKey}
	for _, name := range slices.Sorted(maps.Keys(m.peers)) {
		p := m.peers[name]
		beacon.Echoes = append(beacon.Echoes, &rpb.Echo{
			Site: name, Run: p.beacon.GetRun(), SentUs: p.beacon.GetSentUs(), HeldUs: now - p.heardAt, OneWayUs: p.path(),
		})
	}
	return beacon
}

// Receive takes another relay's beacon.
func (m *Mesh) Receive(now int64, from string, beacon *rpb.Beacon) {
	p := m.peers[from]
	if from == m.self.Name || p == nil && len(m.peers) >= maxSites {
		return
	}
	if p == nil {
		p = &peer{metAt: now}
		m.peers[from] = p
	}
	if p.beacon == nil || p.beacon.GetRun() != beacon.GetRun() || !p.alive(now) {
		p.trips, m.quick = nil, quickBeacons
	}
	p.beacon, p.heardAt = beacon, now
	for _, echo := range beacon.GetEchoes() {
		if echo.GetSite() == m.self.Name && echo.GetRun() == m.run && echo.GetHeldUs() <= aliveFor {
			p.trips = append(p.trips[max(0, len(p.trips)+1-pathWindow):], now-echo.GetSentUs()-echo.GetHeldUs())
		}
	}
}

// path is 0 until it is known.
func (p *peer) path() int64 {
	if len(p.trips) == 0 {
		return 0
	}
	return max(1, slices.Min(p.trips)/2)
}

func (p *peer) alive(now int64) bool { return now-p.heardAt <= aliveFor }

// forget drops a silent relay after forgetAfter, or as soon as a newcomer has taken its place.
func (m *Mesh) forget(now int64) {
	var alive, silent []string
	for _, name := range slices.Sorted(maps.Keys(m.peers)) {
		if m.peers[name].alive(now) {
			alive = append(alive, name)
		} else {
			silent = append(silent, name)
		}
	}
	if len(alive)+1 <= m.size()/2 {
		return
	}
	for _, name := range silent {
		heardAt := m.peers[name].heardAt
		newcomer := slices.IndexFunc(alive, func(other string) bool { return m.peers[other].metAt > heardAt && !m.peers[other].successor })
		if newcomer >= 0 && m.size() > m.leastSize {
			m.peers[alive[newcomer]].successor = true
			delete(m.peers, name)
		} else if now-heardAt > forgetAfter {
			delete(m.peers, name)
		}
	}
}

func (m *Mesh) size() int { return max(m.leastSize, len(m.peers)+1) }

// Map returns what is known now.
func (m *Mesh) Map(now int64) *Map {
	self := m.self
	self.Paths = map[string]int64{}
	sites := []Site{self}
	for name, p := range m.peers {
		self.Paths[name] = p.path()
		site := Site{
			Name: name, Addresses: p.beacon.GetAddresses(), Alive: p.alive(now), Draining: p.beacon.GetDraining(),
			Key: p.beacon.GetKey(), HostKey: p.beacon.GetHostKey(), Paths: map[string]int64{},
		}
		for _, echo := range p.beacon.GetEchoes() {
			site.Paths[echo.GetSite()] = echo.GetOneWayUs()
		}
		sites = append(sites, site)
	}
	slices.SortFunc(sites, func(a, b Site) int { return cmp.Compare(a.Name, b.Name) })
	return &Map{Size: m.size(), Sites: sites}
}
