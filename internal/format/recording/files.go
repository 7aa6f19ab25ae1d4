package recording

import (
	"compress/flate"
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// pieceBytes keeps a file's chunks quick to pack, between views.
	pieceBytes = 1 << 20
	// maxFileBytes bounds what a recording can make its reader hold. No relay stores so large a file.
	maxFileBytes = 512 << 20
	// finishWithin is how long a recording that has been stopped waits for its files.
	finishWithin = 5 * time.Second
	// A piece's chunk begins with a byte of tag and one of length, and then its file's digest.
	digestAt = 2
)

var errNotRecorded = errors.New("the recording does not hold this file")

// collector fetches the files that views name, one at a time, and cuts them into chunks. Only fetch runs on a goroutine of its own.
type collector struct {
	source asset.Source
	// chunks must be taken until done has a result.
	chunks chan *pb.RecordingChunk
	done   chan fetched
	busy   bool
	seen   map[view.Digest]bool
	queue  []wanted
	lost   int
}

// wanted is a file to fetch. An item's names more.
type wanted struct {
	digest view.Digest
	item   bool
}

type fetched struct {
	names []view.Digest
	err   error
}

func newCollector(source asset.Source) *collector {
	// The zero digest is that of an item with no file.
	return &collector{source: source, chunks: make(chan *pb.RecordingChunk), done: make(chan fetched, 1), seen: map[view.Digest]bool{{}: true}}
}

func (c *collector) look(ctx context.Context, v *view.View) {
	for i := range v.Items {
		c.want(wanted{v.Items[i].File, true})
	}
	for _, archive := range v.Archives {
		c.want(wanted{digest: archive.File})
	}
	c.next(ctx)
}

func (c *collector) want(w wanted) {
	if !c.seen[w.digest] {
		c.seen[w.digest], c.queue = true, append(c.queue, w)
	}
}

func (c *collector) next(ctx context.Context) {
	if !c.busy && len(c.queue) > 0 {
		w := c.queue[0]
		c.busy, c.queue = true, c.queue[1:]
		go func() { c.done <- c.fetch(ctx, w) }()
	}
}

// took follows each result. A file that the room itself lacks is no loss of the recording's.
func (c *collector) took(ctx context.Context, f fetched) {
	if refusal, ok := errors.AsType[*client.Error](f.err); f.err != nil && (!ok || refusal.Reason != client.ReasonNoFile) {
		c.lost++
	}
	for _, digest := range f.names {
		c.want(wanted{digest: digest})
	}
	c.busy = false
	c.next(ctx)
}

func (c *collector) fetch(ctx context.Context, w wanted) (f fetched) {
	data, err := c.source.Fetch(ctx, w.digest, nil)
	if err != nil {
		return fetched{err: err}
	}
	for at := 0; at == 0 || at < len(data); at += pieceBytes {
		c.chunks <- &pb.RecordingChunk{File: w.digest[:], Data: data[at:min(len(data), at+pieceBytes)]}
	}
	if w.item {
		// What cannot be read names nothing. The originals go last, since playing does not need them.
		file, _ := asset.ReadFile(data)
		blobs, originals := asset.Blobs(file), len(file.GetOriginals())
		for _, blob := range slices.Concat(blobs[originals:], blobs[:originals]) {
			f.names = append(f.names, view.AsDigest(blob.GetDigest()))
		}
	}
	return f
}

// finish writes the files that are still to come, until the context of the fetches ends.
func (c *collector) finish(ctx context.Context, write func(*pb.RecordingChunk) error) (err error) {
	for c.busy {
		select {
		case chunk := <-c.chunks:
			if err == nil {
				err = write(chunk)
			}
		case f := <-c.done:
			c.took(ctx, f)
		}
	}
	if err == nil && c.lost > 0 {
		err = fmt.Errorf("%d of the room's files had not come, so some things will show as boxes", c.lost)
	}
	return err
}

// Fetch returns a file that the recording's views name. It makes a player an asset.Source, and is safe from any goroutine.
func (p *Player) Fetch(ctx context.Context, digest view.Digest, progress func(done int64)) (data []byte, err error) {
	for _, c := range p.file.stored()[digest] {
		chunk := new(pb.RecordingChunk)
		if err := errors.Join(ctx.Err(), c.read(p.file.data, chunk)); err != nil {
			return nil, fmt.Errorf("reading a file in the recording: %w", err)
		}
		if data = append(data, chunk.GetData()...); len(data) > maxFileBytes {
			break
		} else if progress != nil {
			progress(int64(len(data)))
		}
	}
	if view.DigestOf(data) != digest {
		return nil, errNotRecorded
	}
	return data, nil
}

// index finds each file's chunks, by the first bytes of each.
func (f *File) index() map[view.Digest][]chunk {
	stored := map[view.Digest][]chunk{}
	for _, c := range f.pieces {
		var start [digestAt + len(view.Digest{})]byte
		if _, err := io.ReadFull(flate.NewReader(io.NewSectionReader(f.data, c.offset+chunkHeadSize, int64(c.length))), start[:]); err == nil {
			digest := view.AsDigest(start[digestAt:])
			stored[digest] = append(stored[digest], c)
		}
	}
	return stored
}
