package bridge

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"sync"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// At most mostUnread pieces of pieceSize bytes are ever ahead of a haptic. They take 5 ms at 200 Mbit/s.
	pieceSize, mostUnread = 32 << 10, 4
	mostFetches           = 16
)

// fetches are the files that one bridge is being sent.
type fetches struct {
	// pieces, of video too, go to the writer. unread has a token for each that the bridge has yet to say that it has read.
	pieces chan *pb.ToBridge
	unread chan struct{}

	mu sync.Mutex
	// under are those under way. Only the end of its goroutine takes one off, which bounds those too.
	under []*fetch
}

type fetch struct {
	id     uint32
	cancel context.CancelFunc
}

func (f *fetches) acknowledge(pieces uint32) {
	for range min(int(pieces), len(f.unread)) {
		<-f.unread
	}
}

func (c *conn) sendPiece(ctx context.Context, piece *pb.FilePiece) {
	c.sendPaced(ctx, &pb.ToBridge{Piece: piece})
}

// sendPaced waits until the bridge may be sent another piece. Once it has a token it sends, even if the fetch is given up, or the token would be lost.
func (c *conn) sendPaced(ctx context.Context, piece *pb.ToBridge) {
	select {
	case c.fetches.unread <- struct{}{}:
		select {
		case c.fetches.pieces <- piece:
		case <-c.ended.Done():
		}
	case <-ctx.Done():
	}
}

func (c *conn) fetch(m *pb.FileFetch) {
	f := &c.fetches
	f.mu.Lock()
	defer f.mu.Unlock()
	for _, old := range f.under {
		if old.id == m.Id {
			old.cancel()
		}
	}
	switch {
	case len(m.Digest) == 0:
	case len(f.under) == mostFetches:
		c.send(&pb.ToBridge{Piece: &pb.FilePiece{Id: m.Id, Error: fmt.Sprintf("a bridge may fetch only %d files at once", mostFetches)}})
	default:
		ctx, cancel := context.WithCancel(c.ended)
		this := &fetch{m.Id, cancel}
		f.under = append(f.under, this)
		c.server.work.Go(func() {
			defer cancel()
			c.sendFile(ctx, m.Id, view.AsDigest(m.Digest))
			f.mu.Lock()
			defer f.mu.Unlock()
			f.under = slices.DeleteFunc(f.under, func(other *fetch) bool { return other == this })
		})
	}
}

func (c *conn) sendFile(ctx context.Context, id uint32, digest view.Digest) {
	c.server.sheet.Lock()
	source := c.server.sheet.files
	c.server.sheet.Unlock()
	if source == nil {
		c.sendPiece(ctx, &pb.FilePiece{Id: id, Error: "the app has no files to give"})
		return
	}
	data, err := source.Fetch(ctx, digest, func(done int64) {
		if len(c.fetches.unread) == 0 {
			c.sendPiece(ctx, &pb.FilePiece{Id: id, Arriving: new(uint64(done))})
		}
	})
	if err != nil {
		c.sendPiece(ctx, &pb.FilePiece{Id: id, Error: strings.ToValidUTF8(err.Error(), "?")})
		return
	}
	for at := 0; (at == 0 || at < len(data)) && ctx.Err() == nil; at += pieceSize {
		c.sendPiece(ctx, &pb.FilePiece{Id: id, Data: data[at:min(at+pieceSize, len(data))], Size: uint64(len(data))})
	}
}
