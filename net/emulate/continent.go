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

	"github.com/tandem-vr/tandem/net/internal/memnet"
	"github.com/tandem-vr/tandem/net/internal/route"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
)

const (
	// MaxRelays is the most sites that a continent can have, as many as the overlay joins.
	MaxRelays = route.MaxSites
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
	// Seed decides the offset and drift of each relay's clock, and which packets are lost.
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
	// nearby carries the datagrams of players in this process.
	nearby      memnet.Network
	close       func() error
	stopRunning context.CancelFunc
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
	c := &Continent{topology: config.Topology}
	if c.network, err = newNetwork(ctx, config.Topology, config.Seed); err != nil {
		return nil, err
	}
	// The relays are not ended by ctx itself, so that Close can wait for all of them.
	running, stopRunning := context.WithCancel(context.WithoutCancel(ctx))
	c.stopRunning, c.close = stopRunning, sync.OnceValue(c.stop)
	if err := c.start(ctx, running, config, addresses); err != nil {
		_ = c.Close()
		return nil, err
	}
	forget := context.AfterFunc(ctx, func() { _ = c.Close() })
	context.AfterFunc(running, func() { forget() })
	return c, nil
}

func (c *Continent) start(ctx, running context.Context, config Config, addresses []string) (err error) {
	random := rand.New(rand.NewPCG(config.Seed, 0))
	var peers []string
	for _, end := range c.network.ends {
		peers = append(peers, end.address())
	}
	for i, site := range c.topology.sites {
		computer := Skewed(random)
		computer.Accepter = c.nearby.Accept
		if config.Probe != nil {
			computer.Probe = config.Probe(site)
		}
		if computer.Overlay, err = c.network.Listen(peers[i]); err != nil {
			return err
		}
		r, err := relay.Start(running, relay.Config{
			Machine: computer, ClusterAdvertise: peers[i], FirstArbiter: c.topology.centre(),
			Site: site, Listen: addresses[i], Cluster: loopback, Peers: slices.Delete(slices.Clone(peers), i, i+1),
			World: config.World, Model: config.Model, MaxPlayers: config.MaxPlayers,
			Delay: config.Delay, Pinned: config.Delay != relay.AutoDelay, Logger: config.Logger,
		})
		if err != nil {
			_ = computer.Overlay.Close()
			return err
		}
		c.relays = append(c.relays, r)
	}
	ctx, cancel := context.WithTimeout(ctx, startLimit)
	defer cancel()
	for i, r := range c.relays {
		if err := r.Ready(ctx); err != nil {
			return fmt.Errorf("the relay at %s did not join the continent: %w", c.topology.sites[i], err)
		}
	}
	return nil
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

// Nearby returns a machine like m for a player in this process. Its datagrams to the continent's
// relays go through memory, which costs far less than WebRTC at both ends. Its last hop still applies.
func (c *Continent) Nearby(m machine.Machine) machine.Machine {
	m.Answerer = c.nearby.Answer
	return m
}

// Close stops every relay, and waits until they have stopped.
func (c *Continent) Close() error { return c.close() }

func (c *Continent) stop() error {
	var closing errgroup.Group
	for _, r := range c.relays {
		closing.Go(r.Close)
	}
	err := closing.Wait()
	c.stopRunning()
	c.network.close()
	return err
}
