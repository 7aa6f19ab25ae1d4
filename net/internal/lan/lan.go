// Package lan finds the addresses at which others can reach this machine.
package lan

import (
	"cmp"
	"net"
	"net/netip"
	"slices"
	"strconv"
	"strings"
)

// mostAddresses bounds one listener's share of an invite.
const mostAddresses = 6

// Shared is what carriers and VPNs such as Tailscale give out.
var Shared = netip.MustParsePrefix("100.64.0.0/10")

// Machine lists the addresses of the interfaces that are connected.
func Machine() (ips []netip.Addr) {
	interfaces, _ := net.Interfaces()
	for _, i := range interfaces {
		if i.Flags&net.FlagRunning == 0 {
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

// Reachable returns where others can reach a listener on a machine with these addresses, the likeliest first.
func Reachable(listening string, machine []netip.Addr) []string {
	own, err := netip.ParseAddrPort(listening)
	if err != nil || !own.Addr().IsUnspecified() {
		return []string{listening}
	}
	ips := slices.DeleteFunc(slices.Clone(machine), func(ip netip.Addr) bool { return !ip.IsGlobalUnicast() })
	// IPv4 comes first, and IPv6 only in its absence: brackets in an invite need quoting in a shell.
	slices.SortStableFunc(ips, func(a, b netip.Addr) int {
		return cmp.Or(cmp.Compare(a.BitLen(), b.BitLen()), cmp.Compare(likelihood(b), likelihood(a)))
	})
	ips = slices.DeleteFunc(slices.Clone(ips), func(ip netip.Addr) bool { return ip.BitLen() > ips[0].BitLen() })
	if len(ips) == 0 {
		ips = []netip.Addr{netip.AddrFrom4([4]byte{127, 0, 0, 1})}
	}
	var addresses []string
	for _, ip := range ips[:min(len(ips), mostAddresses)] {
		addresses = append(addresses, net.JoinHostPort(ip.String(), strconv.Itoa(int(own.Port()))))
	}
	return addresses
}

// likelihood is highest for a home network. Containers and virtual machines mostly take 172, and VPNs 100.
func likelihood(ip netip.Addr) int {
	return slices.IndexFunc([]string{"10.", "192.168."}, func(prefix string) bool { return strings.HasPrefix(ip.String(), prefix) })
}
