package invite

import (
	"cmp"
	"fmt"
	"net"
	"net/url"
	"strings"
)

var defaultPorts = map[string]string{"http": "80", "https": "443"}

// validPath says whether a path is empty, or as it stands in a URL, with no slash at its end.
func validPath(path string) bool {
	_, err := url.PathUnescape(path)
	return path == "" || err == nil && path[0] == '/' && !strings.Contains(path+"/", "//") &&
		only(path, "/%_.~+@-"+digits+"abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
}

// Link returns the link to the invite's first address.
func (in Invite) Link() string {
	if len(in.Addresses) == 0 {
		return ""
	}
	return in.URL(in.Addresses[0]) + "/#" + in.parts()
}

// URL returns where the relay at one of the invite's addresses is served, with no slash at its end.
func (in Invite) URL(address string) string {
	scheme := "http"
	if in.TLS {
		scheme = "https"
	}
	host, path := splitPath(address)
	return scheme + "://" + strings.TrimSuffix(host, ":"+defaultPorts[scheme]) + path
}

// AddressOf returns the address of the relay whose page is at this URL. Mail
// and chat programs add a query to the links that they show, so that is ignored.
func AddressOf(page string) (string, error) {
	if u, err := url.Parse(page); err == nil && u.User == nil && defaultPorts[u.Scheme] != "" {
		path := strings.TrimRight(strings.TrimSuffix(u.EscapedPath(), "/index.html"), "/")
		if address := net.JoinHostPort(u.Hostname(), cmp.Or(u.Port(), defaultPorts[u.Scheme])) + path; ValidRelay(address) {
			return address, nil
		}
	}
	return "", fmt.Errorf("%.80q is not a web address such as https://relay.example.com/", page)
}

// ValidRelay reports whether address is a host and a port, with or without a path.
func ValidRelay(address string) bool {
	host, path := splitPath(address)
	return ValidAddress(host) && validPath(path)
}

// HostPort returns a relay's address without its path.
func HostPort(address string) string {
	host, _ := splitPath(address)
	return host
}

func splitPath(address string) (hostPort, path string) {
	hostPort, _, _ = strings.Cut(address, "/")
	return hostPort, address[len(hostPort):]
}
