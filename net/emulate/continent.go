package emulate

import (
	"cmp"
	"context"
	"fmt"
	"log/slog"
	"math"
	"math/rand/v2"
	"net"
	"slices"
	"strconv"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
)

const (
	// MaxRelays is the most sites that a continent can have, since every pair needs its own sockets.
	MaxRelays = 32
	// startLimit bounds the wait for the relays to find each other.
	startLimit = 90 * time.Second
)

// Config describes a continent and its one room. The zero value is the park on the default topology.
type Config struct {
	Topology *Topology
	// Listen is the first site's host:port, and the others take the ports after it.
	// The default, like port 0, is any free ports, on loopback.
	Listen string
	// World, Model, Delay and MaxPlayers are as for a relay. Any delay but relay.AutoDelay is pinned.
	World, Model string
	Delay        time.Duration
	MaxPlayers   int
	// Seed decides the offset and drift of each relay's clock.
	Seed uint64
	// Probe, if set, returns the probe for a site's relay.
	Probe func(site string) func(machine.Mark)
	// Logger defaults to one that discards.
	Logger *slog.Logger
}

// Continent is a running relay at each site of a topology.
type Continent struct {
	topology *Topology
	network  *network
	relays   []*relay.Relay
	// started is closed when relays is complete.
	started chan struct{}

	deadEnd    *deadEnd
	stopRoutes context.CancelFunc
	routes     sync.WaitGroup
	close      func() error
}

// Start returns when every site can seat players. The continent runs until Close, or until ctx is done.
func Start(ctx context.Context, config Config) (*Continent, error) {
	if config.Topology == nil {
		config.Topology = DefaultTopology()
	}
	if sites := len(config.Topology.sites); sites > MaxRelays {
		return nil, fmt.Errorf("the topology has %d sites, and a continent can have at most %d", sites, MaxRelays)
	}
	addresses, err := consecutive(config.Listen, len(config.Topology.sites))
	if err != nil {
		return nil, err
	}
	c := &Continent{topology: config.Topology, network: newNetwork(config.Topology), started: make(chan struct{})}
	if c.deadEnd, err = newDeadEnd(ctx); err != nil {
		return nil, err
	}
	// The routes outlive the relays, which would otherwise take their loss for a fault.
	routing, stopRoutes := context.WithCancel(context.WithoutCancel(ctx))
	c.stopRoutes, c.close = stopRoutes, sync.OnceValue(c.stop)
	if err := c.start(ctx, routing, config, addresses); err != nil {
		_ = c.Close()
		return nil, err
	}
	forget := context.AfterFunc(ctx, func() { _ = c.Close() })
	context.AfterFunc(routing, func() { forget() })
	return c, nil
}

func (c *Continent) start(ctx, routing context.Context, config Config, addresses []string) error {
	random := rand.New(rand.NewPCG(config.Seed, 0))
	for i, site := range c.topology.sites {
		peers, err := c.openRoutes(routing, i)
		if err != nil {
			return err
		}
		computer := Skewed(random)
		if config.Probe != nil {
			computer.Probe = config.Probe(site)
		}
		r, err := relay.Start(routing, relay.Config{
			// An advertised address that refuses connections keeps NATS to the delay lines.
			Machine: computer, ClusterAdvertise: c.deadEnd.address(), FirstArbiter: c.topology.centre(),
			Site: site, Listen: addresses[i], Cluster: loopback, Peers: peers,
			World: config.World, Model: config.Model, MaxPlayers: config.MaxPlayers,
			Delay: config.Delay, Pinned: config.Delay != relay.AutoDelay, Logger: config.Logger,
		})
		if err != nil {
			return err
		}
		c.relays = append(c.relays, r)
	}
	close(c.started)
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for i, r := range c.relays {
		if err := r.Ready(ctx); err != nil {
			return fmt.Errorf("the relay at %s did not join the continent: %w", c.topology.sites[i], err)
		}
	}
	return nil
}

// openRoutes returns the addresses at which one site finds each of the others.
func (c *Continent) openRoutes(ctx context.Context, from int) ([]string, error) {
	var peers []string
	for to := range c.topology.sites {
		if to == from {
			continue
		}
		listener, err := new(net.ListenConfig).Listen(ctx, "tcp", loopback)
		if err != nil {
			return nil, err
		}
		r := &route{continent: c, listener: listener, from: from, to: to}
		c.routes.Go(func() { r.serve(ctx) })
		peers = append(peers, listener.Addr().String())
	}
	return peers, nil
}

// consecutive returns count addresses, starting at first.
func consecutive(first string, count int) ([]string, error) {
	first = cmp.Or(first, loopback)
	host, digits, err := net.SplitHostPort(first)
	port, notNumber := strconv.Atoi(digits)
	if highest := math.MaxUint16 - count + 1; err != nil || notNumber != nil || port < 0 || port > highest {
		return nil, fmt.Errorf("cannot listen on %q: give HOST:PORT, with a port from 0 to %d", first, highest)
	}
	addresses := make([]string, count)
	for i := range addresses {
		addresses[i] = net.JoinHostPort(host, strconv.Itoa(port+i*min(port, 1)))
	}
	return addresses, nil
}

// Topology returns the sites and links with which the continent started.
func (c *Continent) Topology() *Topology { return c.topology }

// Relay returns a site's relay, or nil if there is no such site.
func (c *Continent) Relay(site string) *relay.Relay {
	if i := slices.Index(c.topology.sites, site); i >= 0 {
		return c.relays[i]
	}
	return nil
}

// Invite returns a guest's invite to the room at a site, or "" if there is no such site.
func (c *Continent) Invite(site string) string {
	if r := c.Relay(site); r != nil {
		return r.Invite()
	}
	return ""
}

// Close stops every relay, and waits until they have stopped.
func (c *Continent) Close() error { return c.close() }

func (c *Continent) stop() error {
	var closing errgroup.Group
	for _, r := range c.relays {
		closing.Go(r.Close)
	}
	err := closing.Wait()
	c.stopRoutes()
	c.routes.Wait()
	c.deadEnd.close()
	return err
}
