// Package portmap asks a home router to forward a port from the internet, by NAT-PMP or UPnP.
//
// TCP and UDP get the same number, since a client sends its datagrams to where it reached the WebSocket.
package portmap

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/netip"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/lan"
)

const (
	// lease is how long a port stays open after a crash.
	lease = 10 * time.Minute
	// renewEvery is also how soon a router that has restarted, or has a new address, is noticed.
	renewEvery = time.Minute
	// askWithin bounds one round of requests to a router.
	askWithin = 5 * time.Second
	// portsTried is how many numbers are asked for, from the relay's own upwards, so that the same one is likely next time.
	portsTried = 4
)

var protocols = []string{"TCP", "UDP"}

var errNoRouter = errors.New("no router here answers to UPnP or NAT-PMP, which its settings may have switched off")

// router is one way of asking one router.
type router interface {
	// address returns the one on its outer side. It is not valid if the router names none.
	address(ctx context.Context) (netip.Addr, error)
	// add returns the outer port that the router chose.
	add(ctx context.Context, protocol string, inner, outer uint16) (uint16, error)
	remove(ctx context.Context, protocol string, inner, outer uint16)
}

// Mapping is a port that stays open until Close.
type Mapping struct {
	router       router
	inner, outer uint16
	state        atomic.Pointer[state]
	stop         context.CancelFunc
	stopped      chan struct{}
}

type state struct {
	address netip.AddrPort
	err     error
}

// Open has a port of this machine forwarded. The context bounds only the asking. An error is a sentence for the host.
func Open(ctx context.Context, port uint16) (*Mapping, error) {
	return open(ctx, port, findNATPMP, findUPnP)
}

func open(ctx context.Context, port uint16, finders ...func(context.Context) []router) (*Mapping, error) {
	var refusal error
	for _, find := range finders {
		for _, r := range find(ctx) {
			m := &Mapping{router: r, inner: port, stopped: make(chan struct{})}
			err := m.choosePort(ctx)
			if err == nil {
				ctx, m.stop = context.WithCancel(context.WithoutCancel(ctx))
				go m.renew(ctx)
				return m, nil
			}
			refusal = cmp.Or(refusal, err)
		}
	}
	return nil, cmp.Or(ctx.Err(), refusal, errNoRouter)
}

func (m *Mapping) choosePort(ctx context.Context) error {
	ctx, cancel := context.WithTimeout(ctx, askWithin)
	defer cancel()
	public, err := m.publicAddress(ctx)
	if err != nil {
		return err
	}
	for try := range uint16(portsTried) {
		m.outer = max(m.inner+try, 1)
		if err = m.addBoth(ctx); err == nil {
			m.state.Store(&state{address: netip.AddrPortFrom(public, m.outer)})
			break
		}
	}
	return err
}

// publicAddress refuses one that the internet cannot reach, where an open port would be of no use.
func (m *Mapping) publicAddress(ctx context.Context) (netip.Addr, error) {
	switch address, err := m.router.address(ctx); {
	case err != nil:
		return address, fmt.Errorf("your router does not say its address (%w)", err)
	case lan.Shared.Contains(address):
		return address, fmt.Errorf("your router's address, %v, is one that your internet provider shares among its customers, so nobody can reach it from outside", address)
	case address.IsPrivate():
		return address, fmt.Errorf("your router's address, %v, is private: it is behind a second router, which Tandem cannot ask", address)
	case !address.IsGlobalUnicast():
		return address, errors.New("your router has no public address: it is offline, or behind a second router or your internet provider's")
	default:
		return address, nil
	}
}

// addBoth leaves neither open if it fails. It removes only what it added, since a number that was refused may be another computer's.
func (m *Mapping) addBoth(ctx context.Context) error {
	tcp, err := m.router.add(ctx, "TCP", m.inner, m.outer)
	if err != nil {
		return fmt.Errorf("your router refused to open port %d (%w)", m.outer, err)
	}
	udp, err := m.router.add(ctx, "UDP", m.inner, tcp)
	if err == nil && udp != tcp {
		m.remove(ctx, udp, "UDP")
		err = errors.New("another computer has it")
	}
	if err != nil {
		m.remove(ctx, tcp, "TCP")
		return fmt.Errorf("your router refused to open UDP port %d (%w)", tcp, err)
	}
	m.outer = tcp
	return nil
}

func (m *Mapping) remove(ctx context.Context, outer uint16, protocols ...string) {
	ctx, cancel := context.WithTimeout(context.WithoutCancel(ctx), askWithin)
	defer cancel()
	for _, protocol := range protocols {
		m.router.remove(ctx, protocol, m.inner, outer)
	}
}

func (m *Mapping) renew(ctx context.Context) {
	defer close(m.stopped)
	for clock.Sleep(ctx, renewEvery) {
		asking, cancel := context.WithTimeout(ctx, askWithin)
		public, err := m.publicAddress(asking)
		if err == nil {
			err = m.addBoth(asking)
		}
		cancel()
		m.state.Store(&state{netip.AddrPortFrom(public, m.outer), err})
	}
	m.remove(ctx, m.outer, protocols...)
}

// Address returns where the internet reaches the port, or why the last renewal failed. Renewals go on regardless.
func (m *Mapping) Address() (netip.AddrPort, error) {
	s := m.state.Load()
	return s.address, s.err
}

// Close gives the port back.
func (m *Mapping) Close() {
	m.stop()
	<-m.stopped
}
