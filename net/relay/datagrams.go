package relay

import (
	"context"
	"errors"
	"net"
	"net/http"
	"net/netip"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/rtc"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
)

// resolveWithin bounds the look-up of the relay's own name for an offer.
const resolveWithin = time.Second

// listenForDatagrams opens the UDP port that has the TCP port's number. Without it, players still have their WebSockets.
func (r *Relay) listenForDatagrams(ctx context.Context) {
	if m := r.config.Machine; m.NoDatagrams || m.Listener != nil {
		return
	}
	var err error
	if r.port, err = rtc.Listen(ctx, r.Address()); err != nil {
		r.config.Logger.Warn("players will have no datagrams, and run late when their path loses packets", "error", err)
	}
}

// offerer returns nil if the relay has no datagrams for the client that made this request.
func (r *Relay) offerer(request *http.Request) edge.Offerer {
	m := r.config.Machine
	if m.NoDatagrams || r.port == nil && m.Accepter == nil {
		return nil
	}
	return func(ctx context.Context) (offer string, _ func(string) (machine.Datagrams, error), err error) {
		ctx, cancel := context.WithCancel(ctx)
		offer = "v=0\r\n"
		accept := func(string) (machine.Datagrams, error) { return nil, errors.ErrUnsupported }
		if r.port != nil {
			offer, accept, err = r.port.Offer(ctx)
			for _, address := range r.candidates(ctx, request) {
				offer = wire.WithCandidate(offer, address.String())
			}
		}
		return offer, func(answer string) (machine.Datagrams, error) {
			if conn := m.Accept(answer); conn != nil {
				cancel()
				return conn, nil
			}
			return accept(answer)
		}, err
	}
}

// candidates are where the UDP port may be found by a client that cannot use the address by which it came:
// Firefox takes no host name for a candidate, and a proxy has another port. Only a name in the invite is looked up.
func (r *Relay) candidates(ctx context.Context, request *http.Request) (addresses []netip.AddrPort) {
	local, ok := request.Context().Value(http.LocalAddrContextKey).(*net.TCPAddr)
	if !ok {
		return nil
	}
	ips := []netip.Addr{local.AddrPort().Addr()}
	host := hostOf(request.Host)
	if r.config.PublicURL != "" {
		// A proxy may name itself as the host.
		host = hostOf(invite.HostPort(r.invite.Addresses[0]))
	}
	if slices.ContainsFunc(r.invite.Addresses, func(address string) bool { return hostOf(invite.HostPort(address)) == host }) {
		ctx, cancel := context.WithTimeout(ctx, resolveWithin)
		defer cancel()
		resolved, _ := net.DefaultResolver.LookupNetIP(ctx, "ip", host)
		ips = append(ips, resolved...)
	}
	for _, ip := range ips {
		if ip = ip.Unmap(); ip.IsGlobalUnicast() {
			addresses = append(addresses, netip.AddrPortFrom(ip, local.AddrPort().Port()))
		}
	}
	return addresses
}

func hostOf(address string) string {
	if host, _, err := net.SplitHostPort(address); err == nil {
		return host
	}
	return address
}
