package client

import (
	"bytes"
	"context"
	"crypto/sha256"
	"encoding/json"
	"errors"
	"fmt"
	"hash"
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/sync/errgroup"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A paced body goes bodySpan's worth at a time, in microseconds. Where each request is one burst, that is at least burstSpan's.
	bodySpan, burstSpan = 2_000, 4_000
	// askAgainAfter spaces questions about what the relay is still doing.
	askAgainAfter = 200 * time.Millisecond
	// maxOffers bounds how often a relay may answer that it lacks files that it has just taken.
	maxOffers = 5
	// breatheEvery is how many bytes a browser hashes in a few milliseconds.
	breatheEvery = 256 << 10
)

// Fetch returns one of the room's stored files, checked against its digest. It goes on through a lost connection or relay,
// and behind all else that the player is sent. For a file that the room lacks, the error is an [*Error] with [ReasonNoFile].
// It calls progress, unless that is nil, with the bytes so far, and so makes a client an [asset.Source].
func (c *Client) Fetch(ctx context.Context, digest view.Digest, progress func(done int64)) ([]byte, error) {
	var pieces [][]byte
	sum, size, done := sha256.New(), firstPiece, 0
	err := c.files.persist(ctx, func(ctx context.Context, r route) (bool, *Error) {
		if err := r.downloads.Acquire(ctx, 1); err != nil {
			return false, fromSession(session.Lost)
		}
		began, asked := time.Now(), size
		status, piece, failure := r.do(ctx, call{method: "GET", path: wire.FilesPath + "/" + digest.String(), bytes: fmt.Sprintf("%d-%d", done, done+size-1)})
		r.downloads.Release(1)
		if size = nextPiece(size, time.Since(began)); failure != nil {
			return false, failure
		}
		feed(sum, piece)
		if pieces, done = append(pieces, piece), done+len(piece); progress != nil {
			progress(int64(done))
		}
		return status != statusPartial || len(piece) < asked || done > wire.MaxFile, nil
	})
	switch {
	case err != nil:
		return nil, err
	case view.AsDigest(sum.Sum(nil)) != digest:
		return nil, &Error{Reason: ReasonProtocol, Sentence: "the file that came is not the one that was added; it was damaged on the way"}
	case len(pieces) == 1:
		return pieces[0], nil
	}
	return bytes.Join(pieces, nil), nil
}

func feed(sum hash.Hash, data []byte) {
	for part := range slices.Chunk(data, breatheEvery) {
		if sum.Write(part); len(part) == breatheEvery {
			breathe()
		}
	}
}

// Add stores a converted file in the room, and then adds it where the player is looking. It calls progress, unless that is
// nil, with the bytes so far. The room answers with an event, view.Added or view.Told; [Client.Saved] waits until it has saved the item.
func (c *Client) Add(ctx context.Context, a *asset.Asset, looking mgl32.Quat, progress func(done, total int64)) (err error) {
	add := proto.CloneOf(a.Add)
	add.Rotation = scene.Turn(looking)
	input := &pb.Input{Action: &pb.Input_Add{Add: add}}
	if c.driver.read(func(s *session.Session, _ int64) { err = s.MayAdd() }); err != nil {
		return err
	}
	if err := scene.CheckInput(input); err != nil {
		return err
	}
	if _, err := c.store(ctx, a.Blobs, progress); err != nil {
		return err
	}
	return c.Send(input)
}

// RenderPages has the relay render a PDF, for a browser, which cannot. It is an [asset.PageRenderer].
// The PDF and its pages are then stored in the room, so [Client.Add] does not send them again.
func (c *Client) RenderPages(ctx context.Context, pdf []byte, progress func(done, total int)) ([][]byte, []string, error) {
	stored, err := c.store(ctx, [][]byte{pdf}, nil)
	if err != nil {
		return nil, nil, err
	}
	var rendering wire.Rendering
	if err := c.files.persist(ctx, func(ctx context.Context, r route) (bool, *Error) {
		if failure := r.post(ctx, wire.PagesPath+"/"+stored[0].Digest, nil, &rendering); failure != nil {
			return false, failure
		}
		if progress != nil && rendering.Total > 0 {
			progress(rendering.Done, rendering.Total)
		}
		if len(rendering.Pages) == 0 {
			clock.Sleep(ctx, askAgainAfter)
		}
		return len(rendering.Pages) > 0, nil
	}); err != nil {
		return nil, nil, err
	}
	pages := make([][]byte, len(rendering.Pages))
	fetches, ctx := errgroup.WithContext(ctx)
	fetches.SetLimit(piecesAtOnce)
	for i, page := range rendering.Pages {
		fetches.Go(func() (err error) {
			digest, _ := view.ParseDigest(page.Digest)
			pages[i], err = c.Fetch(ctx, digest, nil)
			return err
		})
	}
	return pages, rendering.Warnings, fetches.Wait()
}

// upload is files on their way to the room.
type upload struct {
	blobs    map[string][]byte
	progress func(done, total int64)

	mu          sync.Mutex
	done, total int64
	// piece is the size of the next.
	piece int
}

// store offers files, sends what the room lacks of them, and does so again until it lacks nothing.
func (c *Client) store(ctx context.Context, blobs [][]byte, progress func(done, total int64)) ([]wire.File, error) {
	u, offer := &upload{blobs: map[string][]byte{}, progress: progress, piece: firstPiece}, wire.Offer{}
	for _, blob := range blobs {
		sum := sha256.New()
		feed(sum, blob)
		digest := view.AsDigest(sum.Sum(nil)).String()
		if _, listed := u.blobs[digest]; !listed {
			u.blobs[digest], u.total = blob, u.total+int64(len(blob))
			offer.Files = append(offer.Files, wire.File{Digest: digest, Size: int64(len(blob))})
		}
	}
	body, _ := json.Marshal(offer) // It has only text and numbers.
	offers := 0
	return offer.Files, c.files.persist(ctx, func(ctx context.Context, r route) (bool, *Error) {
		var lacking wire.Offer
		if failure := r.post(ctx, wire.FilesPath, body, &lacking); failure != nil {
			return false, failure
		}
		u.done, r.local = u.total, lacking.Local
		for _, file := range lacking.Files {
			if file.From < 0 || file.From > file.Size || file.Size != int64(len(u.blobs[file.Digest])) {
				return false, protocolError("an answer about files", errors.New("it names one that was not offered"))
			}
			u.done -= file.Size - file.From
		}
		if u.sent(0, time.Second); len(lacking.Files) == 0 {
			return true, nil
		}
		if u.done == u.total {
			// The relay is still storing them.
			clock.Sleep(ctx, askAgainAfter)
		} else if offers++; offers > maxOffers {
			return false, &Error{Reason: string(wire.Unavailable), Sentence: "the relay takes the file and then cannot store it; tell its operator"}
		}
		before := u.done
		failure := u.send(ctx, r, lacking.Files)
		if failure != nil && failure.passing {
			// A long upload outlasts any number of lost connections, as long as it gets on.
			if offers--; u.done > before && failure.Reason == ReasonUnreachable {
				return false, nil
			}
		}
		return false, failure
	})
}

func (u *upload) send(ctx context.Context, r route, files []wire.File) *Error {
	pieces, ctx := errgroup.WithContext(ctx)
	pieces.SetLimit(piecesAtOnce)
	for _, file := range files {
		// An empty file is one empty piece.
		for blob, at, empty := u.blobs[file.Digest], int(file.From), file.Size == 0; (at < len(blob) || empty) && ctx.Err() == nil; empty = false {
			u.mu.Lock()
			size := min(u.piece, len(blob)-at)
			u.mu.Unlock()
			if !pacesBodies {
				// The pieces that are on their way must last a round trip. If ctx has ended, the request fails.
				size, _ = r.pace(ctx, size, max(burstSpan, r.ping/(piecesAtOnce-1)))
			}
			put := call{method: "PUT", path: fmt.Sprintf("%s/%s?size=%d&from=%d", wire.FilesPath, file.Digest, file.Size, at), body: blob[at : at+size]}
			put.pace, at = func(most int) (int, error) { return r.pace(ctx, most, bodySpan) }, at+size
			pieces.Go(func() error {
				began := time.Now()
				if _, _, failure := r.do(ctx, put); failure != nil {
					return failure
				}
				u.sent(size, time.Since(began))
				return nil
			})
		}
	}
	failure, _ := errors.AsType[*Error](pieces.Wait())
	return failure
}

func (u *upload) sent(size int, took time.Duration) {
	u.mu.Lock()
	defer u.mu.Unlock()
	if u.done, u.piece = u.done+int64(size), nextPiece(u.piece, took); u.progress != nil {
		u.progress(u.done, u.total)
	}
}
