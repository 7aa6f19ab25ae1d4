package relay

import (
	"net"
	"net/http"
	"net/netip"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/sniff"
)

const forwardedFor = "X-Forwarded-For"

func connOf(request *http.Request) *edge.Conn {
	conn, _ := sniff.Of(request).Conn.(*edge.Conn)
	return conn
}

func (c *Config) trusts(proxy netip.Addr) bool {
	return slices.ContainsFunc(c.TrustedProxies, func(p netip.Prefix) bool { return p.Contains(proxy) })
}

// sender returns the address against whose limits a request counts, and whether a proxy passed it on. The
// exemption of loopback is not for those, so all who come through a proxy that is not trusted count as one address.
func (c *Config) sender(request *http.Request) (from netip.Addr, proxied bool) {
	from, header := connOf(request).Peer(), request.Header.Values(forwardedFor)
	proxied = c.trusts(from) || from.IsLoopback() && (c.PublicURL != "" || len(header) > 0)
	// Each proxy adds to the end the address that came to it. What comes before may be a lie.
	for _, text := range slices.Backward(strings.Split(strings.Join(header, ","), ",")) {
		text = strings.TrimSpace(text)
		if host, _, err := net.SplitHostPort(text); err == nil {
			text = host
		}
		earlier, err := netip.ParseAddr(text)
		if err != nil || !c.trusts(from) {
			break
		}
		from = earlier.Unmap().WithZone("")
	}
	return from, proxied
}

// private says whether a request came by a way that may carry a key: TLS, loopback, or a trusted proxy that does not say it was sent plain text.
func (c *Config) private(request *http.Request) bool {
	peer := connOf(request).Peer()
	return !strings.EqualFold(request.Header.Get("X-Forwarded-Proto"), "http") && (sniff.Of(request).Secure() || peer.IsLoopback() || c.trusts(peer))
}

// underPath serves next at the path of the public URL as well as at the root, since some proxies take that path off and some do not.
func (c *Config) underPath(next http.Handler, routes *http.ServeMux) http.Handler {
	address, _ := invite.AddressOf(c.PublicURL)
	path := strings.TrimPrefix(address, invite.HostPort(address))
	if path == "" {
		return next
	}
	return http.HandlerFunc(func(w http.ResponseWriter, request *http.Request) {
		_, route := routes.Handler(request)
		switch rest, found := strings.CutPrefix(request.URL.EscapedPath(), path); {
		case found && strings.HasPrefix(rest, "/"):
			request.URL.Path, request.URL.RawPath = rest, ""
		case found && rest == "" && route == pageRoute:
			// The page names its files relative to its own URL, so that must end with a slash.
			http.Redirect(w, request, path+"/", http.StatusTemporaryRedirect)
			return
		}
		next.ServeHTTP(w, request)
	})
}

// secureURL is where a browser that asked for the page in plain text is sent. It keeps the link's keys by itself.
func (c *Config) secureURL(request *http.Request) string {
	if c.PublicURL != "" {
		return strings.TrimSuffix(c.PublicURL, "/") + "/"
	}
	if _, _, err := net.SplitHostPort(request.Host); err != nil && !c.trusts(connOf(request).Peer()) {
		// This is the relay's own port 80, which takes TLS too.
		return "https://" + request.Host + ":80/"
	}
	return "https://" + request.Host + "/"
}
