package relay

import (
	"errors"
	"net"
	"net/netip"
	"slices"
	"strings"
	"syscall"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/lan"
)

// maxOwnAddresses bounds one relay's share of an invite.
const maxOwnAddresses = 6

// Reach says who can use a relay's invite.
type Reach uint8

// The reaches, narrowest first.
const (
	// ThisMachine has only loopback addresses.
	ThisMachine Reach = iota
	// ThisNetwork has addresses on a LAN or a VPN. Others need the port forwarded, or another relay.
	ThisNetwork
	// Anywhere has a public address or a host name. A firewall may still be in the way.
	Anywhere
)

func reachOf(address string) Reach {
	host, _, _ := net.SplitHostPort(invite.HostPort(address))
	ip, err := netip.ParseAddr(host)
	switch ip = ip.Unmap(); {
	case strings.EqualFold(host, "localhost") || ip.IsLoopback():
		return ThisMachine
	case err != nil && (!strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")):
		return ThisNetwork
	case ip.IsPrivate() || ip.IsLinkLocalUnicast() || lan.Shared.Contains(ip):
		return ThisNetwork
	}
	return Anywhere
}

// LinkReach says who can open an invite's link, which names only its first address, and whether
// their browser will warn of a certificate that no authority vouches for.
func LinkReach(invitation string) (reach Reach, warns bool) {
	in, err := invite.Parse(invitation)
	if err != nil {
		return ThisMachine, false
	}
	return reachOf(in.Addresses[0]), len(in.Pins) > 0
}

func onLoopback(address string) bool { return reachOf(address) == ThisMachine }

// addresses are those that invites give for a relay that listens here.
func (c *Config) addresses(listening string) []string {
	_, port, _ := net.SplitHostPort(listening)
	switch public, _ := invite.AddressOf(c.PublicURL); {
	case c.PublicURL != "":
		return []string{public}
	case len(c.Advertise) > 0:
		return slices.Clone(c.Advertise)
	case c.Domain != "":
		return []string{net.JoinHostPort(c.Domain, port)}
	}
	return lan.Reachable(listening, lan.Machine())
}

// otherPeers leaves out repeats, and the relay itself, so that all relays can be given one list.
// Counting itself twice would raise the majority that it waits for.
func (c *Config) otherPeers() []string {
	ownHost, ownPort, _ := net.SplitHostPort(c.Cluster)
	own := resolve(ownHost)
	// Behind a cloud's address translation, the public address is on no interface.
	for _, address := range append(slices.Clone(c.Advertise), c.Domain+":0") {
		if host, _, _ := net.SplitHostPort(address); len(c.Peers) > 0 && host != "" {
			own = append(own, resolve(host)...)
		}
	}
	if ip := net.ParseIP(ownHost); ownHost == "" || ip.IsUnspecified() {
		for _, ip := range lan.Machine() {
			own = append(own, ip.String())
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(c.Peers))), func(peer string) bool {
		host, port, _ := net.SplitHostPort(peer)
		return port == ownPort && slices.ContainsFunc(resolve(host), func(name string) bool { return slices.Contains(own, name) })
	})
}

// resolve returns a host's addresses, if it has any, and its name.
func resolve(host string) []string {
	ips, _ := net.LookupHost(host)
	return append(ips, host)
}

// inUse also knows Windows's own number for it.
func inUse(err error) bool {
	const windowsInUse = syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsInUse)
}
