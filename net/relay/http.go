package relay

import (
	"encoding/json"
	"log/slog"
	"net/http"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-vr/tandem/assets/page"
	"github.com/tandem-vr/tandem/net/internal/edge"
	"github.com/tandem-vr/tandem/net/internal/sniff"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

const (
	// requestWithin bounds a whole HTTP request, which may carry a world.
	requestWithin = 30 * time.Second
	// pageWithin replaces it for the page's program: megabytes, over a phone's connection, and perhaps after a build.
	pageWithin = 10 * time.Minute

	pageRoute = "GET /"
)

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
	mux.HandleFunc("POST "+wire.FilesPath, r.inRoom(true, r.offerFiles))
	mux.HandleFunc("PUT "+wire.FilesPath+"/{digest}", r.inRoom(true, r.takePiece))
	mux.HandleFunc("GET "+wire.FilesPath+"/{digest}", r.inRoom(false, r.sendFile))
	mux.HandleFunc("POST "+wire.PagesPath+"/{digest}", r.inRoom(true, r.renderPages))
	mux.HandleFunc("GET "+wire.HealthPath, r.serveHealth)
	mux.Handle("GET /metrics", r.metrics())
	mux.HandleFunc(pageRoute, r.servePage)
	r.server = &http.Server{
		Handler: r.config.underPath(r.paced(mux), mux), MaxHeaderBytes: 8 << 10, ErrorLog: slog.NewLogLogger(r.config.Logger.Handler(), slog.LevelDebug),
		ReadHeaderTimeout: edge.HandshakeWithin, IdleTimeout: edge.HandshakeWithin, ReadTimeout: requestWithin, WriteTimeout: requestWithin,
		ConnContext: sniff.ConnContext,
	}
	r.sessions.Go(func() { _ = r.server.Serve(sniff.Listener{Listener: r.listener, TLS: r.certificates.TLSConfig()}) })
}

// paced refuses requests from an address that makes too many, with a key or without.
func (r *Relay) paced(next *http.ServeMux) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		if from, proxied := r.config.sender(request); proxied {
			connOf(request).CountAs(from)
			request.RemoteAddr = from.String()
		}
		if !forFiles(next, request) && !connOf(request).MayAsk(request.URL.Path == wire.RoomPath) {
			w.Header().Set("Connection", "close")
			refuse(w, tooOften)
			return
		}
		next.ServeHTTP(w, request)
	}
}

// vet refuses a connection that may not carry a key.
func (r *Relay) vet(request *http.Request) *wire.Refusal {
	switch {
	case connOf(request).Excess:
		return tooMany
	case !r.config.private(request):
		return plainText
	}
	return nil
}

// servePage needs no key: the page holds nothing of any room.
func (r *Relay) servePage(w http.ResponseWriter, request *http.Request) {
	if !r.config.private(request) {
		http.Redirect(w, request, r.config.secureURL(request), http.StatusTemporaryRedirect)
		return
	}
	_ = http.NewResponseController(w).SetWriteDeadline(time.Now().Add(pageWithin)) // It fails only on a connection that has closed.
	page.Handler().ServeHTTP(w, request)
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
	if request.URL.Query().Has(wire.VideoQuery) {
		r.serveVideo(socket, request)
		return
	}
	why := r.door.Serve(r.ctx, socket, r.offerer(request), r.vet(request))
	r.closes.WithLabelValues(string(why.Reason)).Inc()
	r.config.Logger.Info("connection closed", "from", request.RemoteAddr, "reason", why.Reason, "why", why.Sentence)
}

func reply[T wire.Directory | wire.Room | wire.Offer | wire.Rendering | wire.Refusal](w http.ResponseWriter, status int, body *T) {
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
	case reason == wire.NoRoom || reason == wire.NoFile:
		status = http.StatusNotFound
	case reason == wire.Taken || reason == wire.Full:
		status = http.StatusConflict
	case reason == wire.Oversized:
		status = http.StatusRequestEntityTooLarge
	}
	reply(w, status, refusal)
}
