package emulate

import (
	"context"
	"fmt"
	"sync"
	"sync/atomic"
	"time"
)

// network is a continent's links as they are now.
type network struct {
	changing sync.Mutex
	state    atomic.Pointer[networkState]
}

type networkState struct {
	*Topology
	// replaced is closed when another state takes this one's place.
	replaced chan struct{}
}

func newNetwork(t *Topology) *network {
	n := new(network)
	n.state.Store(&networkState{t, make(chan struct{})})
	return n
}

// delay is 0 where there is no path, since awaitPath does the holding back.
func (n *network) delay(from, to int) time.Duration {
	if delay := n.state.Load().shortest[from][to]; delay != noPath {
		return delay
	}
	return 0
}

func (n *network) awaitPath(ctx context.Context, from, to int) error {
	for {
		state := n.state.Load()
		if state.shortest[from][to] != noPath {
			return nil
		}
		select {
		case <-state.replaced:
		case <-ctx.Done():
			return ctx.Err()
		}
	}
}

func (n *network) setLink(a, b string, oneWay time.Duration) error {
	if oneWay != Cut && (oneWay < 0 || oneWay > maxLinkDelay) {
		return fmt.Errorf("a link cannot take %v; it must take from 0s to %v", oneWay, maxLinkDelay)
	}
	n.changing.Lock()
	defer n.changing.Unlock()
	old := n.state.Load()
	t, found := &Topology{sites: old.sites, links: old.Links()}, false
	for i, link := range t.links {
		if link.A == a && link.B == b || link.A == b && link.B == a {
			t.links[i].OneWay, found = oneWay, true
		}
	}
	if !found {
		return fmt.Errorf("no link joins %s and %s", a, b)
	}
	t.findPaths()
	n.state.Store(&networkState{t, make(chan struct{})})
	close(old.replaced)
	return nil
}

// SetLink gives a link another delay, or with Cut takes it away until it is set again. All
// traffic takes the new shortest paths at once. Between sites with no path left, it stalls.
func (c *Continent) SetLink(a, b string, oneWay time.Duration) error {
	return c.network.setLink(a, b, oneWay)
}

// Current returns the topology as SetLink has left it, with its links in the same order.
func (c *Continent) Current() *Topology { return c.network.state.Load().Topology }
