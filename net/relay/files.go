package relay

import (
	"cmp"
	"context"
	"encoding/hex"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"net/http"
	"strconv"
	"strings"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/net/internal/node"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// pieceWithin replaces requestWithin for a piece of a file, which may go at the least pace.
	pieceWithin = 2 * time.Minute
	// openWithin is how long a request waits for the cluster's store. It is within a proxy's patience.
	openWithin = 25 * time.Second
	// maxOffer holds wire.MaxOffered files.
	maxOffer = 512 << 10
	// A file is written writeSpan's worth at a time, in µs, and as much more for each spanGuests at the relay, whose writes are its largest cost.
	writeSpan, spanGuests = 1_000, 16
	// fileRate bounds all files and video together, in bytes a second for each processor, so that fast paths leave time to seal frames.
	fileRate, fileBurst = 32 << 20, 128 << 10
)

var noFile = wire.Refuse(wire.NoFile, "The room does not have this file. Whoever added it can add it again.")

// forFiles says whether a request has its client's own rate, so that a class behind one router can fetch a long document.
func forFiles(routes *http.ServeMux, request *http.Request) bool {
	_, route := routes.Handler(request)
	return strings.Contains(route, wire.FilesPath) || strings.Contains(route, wire.PagesPath)
}

// inRoom lets through the requests of a client that is in the room here.
func (r *Relay) inRoom(adds bool, handle func(http.ResponseWriter, *http.Request, node.Visit) error) http.HandlerFunc {
	return func(w http.ResponseWriter, request *http.Request) {
		visit, refusal := node.Visit{}, r.vet(request)
		if secret, _ := hex.DecodeString(request.Header.Get(wire.SecretHeader)); refusal == nil {
			visit, refusal = r.node.Visit(request.Context(), header(request, wire.RoomHeader), header(request, wire.KeyHeader), secret)
		}
		if refusal != nil && !connOf(request).MayAsk(false) {
			refusal = tooOften
		}
		if adds {
			refusal = cmp.Or(refusal, visit.CannotAdd)
		}
		if refusal == nil {
			// These fail only on a connection that has closed.
			control, deadline := http.NewResponseController(w), time.Now().Add(pieceWithin)
			_, _ = control.SetReadDeadline(deadline), control.SetWriteDeadline(deadline)
			refusal = r.fileRefusal(handle(w, request, visit))
		}
		if refusal != nil {
			refuse(w, refusal)
		}
	}
}

func (r *Relay) fileRefusal(err error) *wire.Refusal {
	if refusal, ok := errors.AsType[*wire.Refusal](err); ok || err == nil {
		return refusal
	} else if errors.Is(err, files.ErrMissing) {
		return noFile
	} else if !errors.Is(err, context.Canceled) {
		r.config.Logger.Warn("cannot use a room's files", "error", err)
	}
	if failed, ok := errors.AsType[*fs.PathError](err); ok && !errors.Is(err, fs.ErrNotExist) {
		return wire.Refuse(wire.Full, fmt.Sprintf("This relay cannot use its disk: %v. Tell its operator.", failed.Err))
	}
	return wire.Refuse(wire.Unavailable, "This relay cannot reach the room's files just now.")
}

func (r *Relay) sendFile(w http.ResponseWriter, request *http.Request, visit node.Visit) error {
	// What is no digest reads as zero, which no file has.
	digest, _ := view.ParseDigest(request.PathValue("digest"))
	ctx, cancel := context.WithTimeout(request.Context(), openWithin)
	defer cancel()
	file, err := visit.Files.Open(ctx, digest)
	if err != nil {
		return err
	}
	defer file.Close()
	// Anybody's bytes come from the origin of the guest's page, so a browser must never take them for a page or a script.
	for name, value := range map[string]string{
		"Content-Type": "application/octet-stream", "X-Content-Type-Options": "nosniff", "Content-Disposition": "attachment",
		"Content-Security-Policy": "sandbox; default-src 'none'", "Cache-Control": "no-store", "X-Accel-Buffering": "no",
	} {
		w.Header().Set(name, value)
	}
	http.ServeContent(pacedWriter{w, request.Context(), r, visit, r.local(request, visit)}, request, "", time.Time{}, file)
	return nil
}

func (r *Relay) local(request *http.Request, visit node.Visit) bool {
	from, _ := r.config.sender(request)
	return from.IsLoopback() && visit.Near
}

func (r *Relay) writeSpan() int64 { return writeSpan * (2 + r.counts.Guests.Load()/spanGuests) }

// pacedWriter keeps a file behind its receiver's lanes.
type pacedWriter struct {
	http.ResponseWriter
	ctx   context.Context
	relay *Relay
	visit node.Visit
	local bool
}

func (w pacedWriter) Write(data []byte) (sent int, err error) {
	control := http.NewResponseController(w.ResponseWriter)
	for sent < len(data) && err == nil {
		n, wait := w.visit.Pacer.Take(w.relay.door.Clock.Now(), min(len(data)-sent, fileBurst), w.relay.writeSpan(), w.local)
		if wait > 0 && !clock.Sleep(w.ctx, clock.Duration(wait)) || w.relay.fileRate.WaitN(w.ctx, n) != nil {
			return sent, w.ctx.Err()
		}
		_ = control.SetWriteDeadline(time.Now().Add(requestWithin))
		n, err = w.ResponseWriter.Write(data[sent : sent+n])
		sent, err = sent+n, cmp.Or(err, control.Flush())
		w.relay.counts.FileBytes.Add(uint64(n))
	}
	return sent, err
}

func (r *Relay) offerFiles(w http.ResponseWriter, request *http.Request, visit node.Visit) (err error) {
	var offer wire.Offer
	if json.NewDecoder(http.MaxBytesReader(w, request.Body, maxOffer)).Decode(&offer) != nil || len(offer.Files) > wire.MaxOffered {
		return wire.Refuse(wire.Malformed, fmt.Sprintf("An offer is the JSON of at most %d files.", wire.MaxOffered))
	}
	ctx, cancel := context.WithTimeout(request.Context(), openWithin)
	defer cancel()
	if offer.Files, err = visit.Files.Offer(ctx, visit.Sender, offer.Files); err == nil {
		offer.Local = r.local(request, visit)
		reply(w, http.StatusOK, &offer)
	}
	return err
}

func (r *Relay) takePiece(w http.ResponseWriter, request *http.Request, visit node.Visit) error {
	query := request.URL.Query()
	size, sizeErr := strconv.ParseInt(query.Get("size"), 10, 64)
	from, fromErr := strconv.ParseInt(cmp.Or(query.Get("from"), "0"), 10, 64)
	if sizeErr != nil || fromErr != nil {
		return wire.Refuse(wire.Malformed, "A piece of a file needs ?size=BYTES&from=OFFSET.")
	} else if request.ContentLength < 0 || request.ContentLength > wire.MaxPiece {
		return wire.Refuse(wire.Oversized, fmt.Sprintf("A piece of a file has a Content-Length of at most %d.", wire.MaxPiece))
	}
	stored, err := visit.Files.Write(request.Context(), visit.Sender, wire.File{Digest: request.PathValue("digest"), Size: size, From: from}, request.Body)
	if stored {
		w.WriteHeader(http.StatusCreated)
	} else if err == nil {
		w.WriteHeader(http.StatusAccepted)
	}
	return err
}

func (r *Relay) renderPages(w http.ResponseWriter, request *http.Request, visit node.Visit) error {
	digest, _ := view.ParseDigest(request.PathValue("digest"))
	rendering, err := r.pages.Ask(visit.Files, visit.Sender, digest)
	if err == nil {
		reply(w, http.StatusOK, &rendering)
	}
	return err
}
