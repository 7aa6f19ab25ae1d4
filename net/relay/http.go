package relay

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/sniff"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

// requestWithin bounds a whole HTTP request, which may carry a world.
const requestWithin = 30 * time.Second

var (
	tooMany   = wire.Refuse(wire.Busy, "This relay has too many connections, in all or from your address.")
	tooOften  = wire.Refuse(wire.Busy, "Too many requests have come from your address. Try again in a few seconds.")
	plainText = wire.Refuse(wire.Forbidden, "From another machine, this relay needs TLS. Use its whole invite.")
)

// The key is all the proof that is needed, and no cookie stands in for it, so a page of any origin may connect.
var upgrader = websocket.Upgrader{
	HandshakeTimeout: edge.HandshakeWithin, ReadBufferSize: 2 << 10, WriteBufferSize: 8 << 10,
	CheckOrigin: func(*http.Request) bool { return true },
}

func (r *Relay) serve() {
	mux := http.NewServeMux()
	mux.HandleFunc("GET "+wire.RoomPath, r.serveRoom)
	mux.HandleFunc("GET "+wire.RoomsPath, r.withKey(r.listRooms))
	mux.HandleFunc("POST "+wire.RoomsPath, r.withKey(r.createRoom))
	mux.HandleFunc("DELETE "+wire.RoomsPath, r.withKey(r.deleteRoom))
	mux.HandleFunc("GET "+wire.StagePath, r.withKey(r.sendStage))
	mux.HandleFunc("GET "+wire.HealthPath, r.serveHealth)
	mux.Handle("GET /metrics", r.metrics())
	r.server = &http.Server{
		Handler: paced(mux), MaxHeaderBytes: 8 << 10, ErrorLog: slog.NewLogLogger(r.config.Logger.Handler(), slog.LevelDebug),
		ReadHeaderTimeout: edge.HandshakeWithin, IdleTimeout: edge.HandshakeWithin, ReadTimeout: requestWithin, WriteTimeout: requestWithin,
		ConnContext: sniff.ConnContext,
	}
	r.sessions.Go(func() { _ = r.server.Serve(sniff.Listener{Listener: r.listener, TLS: r.tls}) })
}

// paced refuses requests from an address that makes too many, with a key or without.
func paced(next http.Handler) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if conn, _ := sniff.Of(request).Conn.(*edge.Conn); !conn.MayAsk(request.URL.Path == wire.RoomPath) {
			w.Header().Set("Connection", "close")
			refuse(w, tooOften)
			return
		}
		next.ServeHTTP(w, request)
	}
}

// vet refuses a connection that may not carry a key.
func vet(request *http.Request) *wire.Refusal {
	switch conn, _ := sniff.Of(request).Conn.(*edge.Conn); {
	case conn.Excess:
		return tooMany
	case !conn.Local() && !sniff.Of(request).Secure():
		return plainText
	}
	return nil
}

func (r *Relay) serveRoom(w http.ResponseWriter, request *http.Request) {
	r.mu.Lock()
	open := r.ctx.Err() == nil && !r.node.Draining()
	if open {
		r.sessions.Add(1)
		defer r.sessions.Done()
	}
	r.mu.Unlock()
	if !open {
		// Refusing the handshake sends a client straight on to its next address.
		refuse(w, wire.Stopping)
		return
	}
	socket, err := upgrader.Upgrade(w, request, nil)
	if err != nil {
		return
	}
	why := r.door.Serve(r.ctx, socket, vet(request))
	r.closes.WithLabelValues(string(why.Reason)).Inc()
	r.config.Logger.Info("connection closed", "from", request.RemoteAddr, "reason", why.Reason, "why", why.Sentence)
}

func reply[T wire.Directory | wire.Room | wire.Refusal](w http.ResponseWriter, status int, body *T) {
	w.Header().Set("Content-Type", "application/json")
	w.Header().Set("X-Content-Type-Options", "nosniff")
	w.Header().Set("Cache-Control", "no-store")
	w.WriteHeader(status)
	_ = json.NewEncoder(w).Encode(body)
}

func refuse(w http.ResponseWriter, refusal *wire.Refusal) {
	status := http.StatusBadRequest
	switch reason := refusal.Reason; {
	case reason.Retry():
		status = http.StatusServiceUnavailable
	case reason == wire.WrongKey || reason == wire.Forbidden:
		status = http.StatusForbidden
	case reason == wire.NoRoom:
		status = http.StatusNotFound
	case reason == wire.Taken || reason == wire.Full:
		status = http.StatusConflict
	case reason == wire.Oversized:
		status = http.StatusRequestEntityTooLarge
	}
	reply(w, status, refusal)
}
