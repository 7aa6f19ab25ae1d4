package client

import (
	"context"
	"encoding/hex"
	"encoding/json"
	"maps"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/pace"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

const (
	// piecesAtOnce is for each direction. A browser has six connections to a relay for both.
	piecesAtOnce = 4
	// pieceTimeout bounds one request, which is sized to take about a second.
	pieceTimeout = time.Minute
	// stuckAfter is how long a transfer goes on failing while the player is in the room.
	stuckAfter = 90 * time.Second
	// A piece has from leastPiece to wire.MaxPiece bytes.
	leastPiece, firstPiece = 32 << 10, 256 << 10
)

var tooOld = &Error{Reason: string(wire.Version), Sentence: "this relay runs an older Tandem, which keeps no files; ask its operator to upgrade it"}

// transfers make a client's requests for files, at whichever relay it is connected to.
type transfers struct {
	// ctx is the client's.
	ctx       context.Context
	driver    *driver
	web       web
	header    map[string]string
	downloads *semaphore.Weighted
}

func newTransfers(ctx context.Context, c *connector, secret []byte) *transfers {
	t := &transfers{ctx: ctx, driver: c.driver, web: Lobby{c.options.Machine}.newWeb(c.invite), downloads: semaphore.NewWeighted(piecesAtOnce)}
	t.header = t.web.keys()
	t.header[wire.SecretHeader] = hex.EncodeToString(secret)
	return t
}

// route is the way to the relay for as long as one connection lasts.
type route struct {
	*transfers
	address string
	pacer   *pace.Pacer
	// ping is in microseconds.
	ping int64
	// local is as in wire.Offer.
	local bool
}

// persist calls step until that is done or fails for good, and waits out lost connections. The step's context ends with its connection.
func (t *transfers) persist(ctx context.Context, step func(context.Context, route) (done bool, failure *Error)) error {
	t.driver.do(func(s *session.Session, _ int64) { s.Transferring(1) })
	defer t.driver.do(func(s *session.Session, _ int64) { s.Transferring(-1) })
	for backoff, workedAt := firstBackoff, time.Now(); ; {
		var lasting context.Context
		r := route{transfers: t}
		t.driver.read(func(s *session.Session, now int64) {
			if status := s.Status(now); status.Connected {
				lasting, r.address, r.pacer, r.ping = t.driver.link.lasting, t.driver.link.address, s.Transferring(0), status.Ping
			}
		})
		if lasting == nil {
			backoff, workedAt = firstBackoff, time.Now()
		} else {
			// The connection's context has the player's last hop, which the caller's lacks.
			both, cancel := context.WithCancel(lasting)
			forget := context.AfterFunc(ctx, cancel)
			done, failure := step(both, r)
			forget()
			cancel()
			switch {
			case failure == nil && done:
				return nil
			case ctx.Err() != nil:
			case failure == nil:
				backoff, workedAt = firstBackoff, time.Now()
				continue
			case !failure.passing || time.Since(workedAt) > stuckAfter:
				return failure
			}
		}
		select {
		case <-time.After(backoff):
			backoff = min(2*backoff, lastBackoff)
		case <-ctx.Done():
			return ctx.Err()
		case <-t.ctx.Done():
			return context.Cause(t.ctx)
		}
	}
}

// call is one request.
type call struct {
	method, path, bytes string
	body                []byte
	pace                func(most int) (int, error)
}

func (r route) do(ctx context.Context, c call) (status int, data []byte, failure *Error) {
	ctx, cancel := context.WithTimeout(ctx, pieceTimeout)
	defer cancel()
	header := maps.Clone(r.header)
	if c.bytes != "" {
		header["Range"] = "bytes=" + c.bytes
	}
	status, data, err := r.web.request(ctx, c.method, r.web.invite.URL(r.address)+c.path, header, c.body, c.pace)
	switch {
	case err != nil:
		return 0, nil, unreachableError(r.address, err)
	case status < firstFailure:
		return status, data, nil
	case status == statusBeyondEnd:
		return status, nil, nil
	}
	if failure = failed(r.address, status, data, "a file"); failure.Reason == ReasonUnreachable && (status == statusNotFound || status == statusWrongMethod) {
		failure = tooOld
	}
	return status, nil, failure
}

// post sends a body, and reads the JSON that answers it.
func (r route) post(ctx context.Context, path string, body []byte, answer any) *Error {
	_, data, failure := r.do(ctx, call{method: "POST", path: path, body: body})
	if failure != nil {
		return failure
	} else if err := json.Unmarshal(data, answer); err != nil {
		return protocolError("an answer about files", err)
	}
	return nil
}

// pace waits until some bytes may be sent, and returns how many: at most span's worth, in microseconds.
func (r route) pace(ctx context.Context, most int, span int64) (int, error) {
	n, wait := r.pacer.Take(r.driver.clock.Now(), most, span, r.local)
	if wait > 0 && !clock.Sleep(ctx, clock.Duration(wait)) {
		return 0, ctx.Err()
	}
	return n, nil
}

// nextPiece sizes a piece by how long the last took, so that progress is seen on a slow path and requests are few on a fast one.
func nextPiece(size int, took time.Duration) int {
	switch {
	case took < time.Second/2:
		return min(2*size, wire.MaxPiece)
	case took > 2*time.Second:
		return max(size/2, leastPiece)
	}
	return size
}
