package relay

import (
	"cmp"
	"errors"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
	"syscall"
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

// sharedSpace is what carriers and VPNs such as Tailscale give out.
var sharedSpace = netip.MustParsePrefix("100.64.0.0/10")

func reachOf(address string) Reach {
	host, _, _ := net.SplitHostPort(address)
	ip, err := netip.ParseAddr(host)
	switch ip = ip.Unmap(); {
	case strings.EqualFold(host, "localhost") || ip.IsLoopback():
		return ThisMachine
	case err != nil && (!strings.Contains(host, ".") || strings.HasSuffix(host, ".local") || strings.HasSuffix(host, ".internal")):
		return ThisNetwork
	case ip.IsPrivate() || ip.IsLinkLocalUnicast() || sharedSpace.Contains(ip):
		return ThisNetwork
	}
	return Anywhere
}

func onLoopback(address string) bool { return reachOf(address) == ThisMachine }

// machineAddresses lists the addresses of the interfaces that are up.
func machineAddresses() (ips []netip.Addr) {
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagUp == 0 {
			continue
		}
		addresses, _ := i.Addrs()
		for _, address := range addresses {
			if prefix, err := netip.ParsePrefix(address.String()); err == nil {
				ips = append(ips, prefix.Addr().Unmap())
			}
		}
	}
	return ips
}

// inviteAddresses returns where players can reach a listener on a machine with these addresses.
func inviteAddresses(listening string, machine []netip.Addr) []string {
	own, err := netip.ParseAddrPort(listening)
	if err != nil || !own.Addr().IsUnspecified() {
		return []string{listening}
	}
	ips := slices.DeleteFunc(slices.Clone(machine), func(ip netip.Addr) bool { return !ip.IsGlobalUnicast() })
	// IPv4 comes first, and IPv6 only in its absence: brackets in an invite need quoting in a shell.
	slices.SortStableFunc(ips, func(a, b netip.Addr) int { return cmp.Compare(a.BitLen(), b.BitLen()) })
	ips = slices.DeleteFunc(slices.Clone(ips), func(ip netip.Addr) bool { return ip.BitLen() > ips[0].BitLen() })
	if len(ips) == 0 {
		ips = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	}
	var addresses []string
	for _, ip := range ips[:min(len(ips), maxOwnAddresses)] {
		addresses = append(addresses, net.JoinHostPort(ip.String(), strconv.Itoa(int(own.Port()))))
	}
	return addresses
}

// otherPeers leaves out repeats, and the relay that listens on cluster, so that all relays can be given one list.
func otherPeers(cluster string, peers []string) []string {
	ownHost, ownPort, _ := net.SplitHostPort(cluster)
	own, _ := net.LookupHost(ownHost)
	if ip := net.ParseIP(ownHost); ownHost == "" || ip.IsUnspecified() {
		for _, ip := range machineAddresses() {
			own = append(own, ip.String())
		}
	}
	return slices.DeleteFunc(slices.Compact(slices.Sorted(slices.Values(peers))), func(peer string) bool {
		host, port, _ := net.SplitHostPort(peer)
		if port != ownPort {
			return false
		}
		ips, _ := net.LookupHost(host)
		return host == ownHost || slices.ContainsFunc(ips, func(ip string) bool { return slices.Contains(own, ip) })
	})
}

// inUse also knows Windows's own number for it.
func inUse(err error) bool {
	const windowsInUse = syscall.Errno(10048)
	return errors.Is(err, syscall.EADDRINUSE) || errors.Is(err, windowsInUse)
}
