package bridge

import (
	"net"
	"net/http"
	"net/url"
	"strings"

	"github.com/gorilla/websocket"

	"github.com/tandem-vr/tandem/net/internal/sniff"
)

// pagePolicy keeps the page from loading anything from elsewhere, or being framed.
const pagePolicy = "default-src 'self'; img-src 'self' data:; frame-ancestors 'none'"

// handler serves the page and the socket: to loopback if door is nil, or else to those whom it admits.
func (s *Server) handler(door *door) http.Handler {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+socketPath, func(w http.ResponseWriter, r *http.Request) { s.upgrade(w, r, door) })
	if s.config.Page != nil {
		mux.Handle("GET /", s.config.Page)
	}
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		switch {
		case door == nil && !loopback((&url.URL{Host: r.Host}).Hostname()):
			// Another site's name can be made to resolve to loopback, which makes its pages same-origin.
			http.Error(w, "wrong-host: reach this port as localhost", http.StatusForbidden)
		case !sameOrigin(r):
			http.Error(w, "wrong-origin: only Tandem's own page may use the bridge", http.StatusForbidden)
		case door != nil && !secure(r):
			http.Redirect(w, r, "https://"+r.Host+"/", http.StatusTemporaryRedirect)
		default:
			w.Header().Set("Content-Security-Policy", pagePolicy)
			w.Header().Set("Cache-Control", "no-cache")
			mux.ServeHTTP(w, r)
		}
	})
}

func secure(r *http.Request) bool { return sniff.Of(r) != nil && sniff.Of(r).Secure() }

func loopback(host string) bool {
	return strings.EqualFold(host, "localhost") || net.ParseIP(host).IsLoopback()
}

// sameOrigin passes programs, which name no origin, and this server's own pages.
func sameOrigin(r *http.Request) bool {
	scheme := "http://"
	if secure(r) {
		scheme = "https://"
	}
	origin := r.Header.Get("Origin")
	return origin == "" || strings.EqualFold(origin, scheme+r.Host)
}

func (s *Server) upgrade(w http.ResponseWriter, r *http.Request, door *door) {
	upgrader := websocket.Upgrader{HandshakeTimeout: patience, CheckOrigin: sameOrigin}
	socket, err := upgrader.Upgrade(w, r, nil)
	if err != nil {
		return // The upgrader has answered.
	}
	c := newConn(s, socket)
	// A page cannot read the status of a failed handshake, so the code is judged after it.
	if door != nil {
		if refusal := door.knock(r.RemoteAddr, r.URL.Query().Get("code")); refusal != nil {
			c.turnAway(refusal)
			return
		}
	}
	if !s.admit(c) {
		c.turnAway(errClosing)
	}
}
