package sight

import (
	"context"
	"errors"
	"sync"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// largestFile is more than any room stores, in bytes.
const largestFile = 1 << 30

// files is a bridge's [asset.Source]. It asks the app, and puts the pieces together.
type files struct {
	send func(*pb.FromBridge)

	mu    sync.Mutex
	last  uint32
	under map[uint32]*transfer
	// read counts the pieces that the app has yet to be told of, and telling is true while a goroutine does that.
	read    uint32
	telling bool
}

// transfer is one file on its way. Its data and err are final once done is closed.
type transfer struct {
	progress func(int64)
	// furthest is the most that has been reported, since the app's own download comes first.
	furthest int64
	data     []byte
	err      error
	done     chan struct{}
}

func (f *files) Fetch(ctx context.Context, digest view.Digest, progress func(done int64)) ([]byte, error) {
	t := &transfer{progress: progress, done: make(chan struct{})}
	f.mu.Lock()
	f.last++
	id := f.last
	f.under[id] = t
	f.mu.Unlock()
	f.send(&pb.FromBridge{Fetch: &pb.FileFetch{Id: id, Digest: digest[:]}})
	select {
	case <-t.done:
		return t.data, t.err
	case <-ctx.Done():
		f.mu.Lock()
		delete(f.under, id)
		f.mu.Unlock()
		f.send(&pb.FromBridge{Fetch: &pb.FileFetch{Id: id}})
		return nil, ctx.Err()
	}
}

// take never waits, since haptics are read by the same goroutine. It is given nil for a piece of video, which counts as read too.
func (f *files) take(piece *pb.FilePiece) {
	f.mu.Lock()
	defer f.mu.Unlock()
	if f.read++; !f.telling {
		f.telling = true
		go f.tell()
	}
	if t := f.under[piece.GetId()]; t != nil && t.add(piece) {
		delete(f.under, piece.GetId())
		close(t.done)
	}
}

func (f *files) tell() {
	for {
		f.mu.Lock()
		read := f.read
		f.read, f.telling = 0, read > 0
		f.mu.Unlock()
		if read == 0 {
			return
		}
		f.send(&pb.FromBridge{PiecesRead: read})
	}
}

// add says whether the piece was the last.
func (t *transfer) add(piece *pb.FilePiece) bool {
	switch {
	case piece.GetError() != "":
		t.data, t.err = nil, errors.New(piece.GetError())
		return true
	case piece.GetSize() > largestFile:
		t.data, t.err = nil, errors.New("the app sent a file that is larger than any room's")
		return true
	case t.data == nil && piece.Arriving == nil:
		t.data = make([]byte, 0, piece.GetSize())
	}
	t.data = append(t.data, piece.GetData()...)
	if t.furthest = max(t.furthest, int64(piece.GetArriving()), int64(len(t.data))); t.progress != nil {
		t.progress(t.furthest)
	}
	return piece.Arriving == nil && uint64(len(t.data)) >= piece.GetSize()
}
