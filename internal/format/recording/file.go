package recording

import (
	"encoding/binary"
	"errors"
	"fmt"
	"io"
	"iter"
	"os"
	"sync"
	"time"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// maxChunks is four times what the longest recording has.
const maxChunks = 4 * int(longest/chunkEvery)

// File is an open recording. It keeps only the list of its chunks in memory.
type File struct {
	// Recorder is the player who made it.
	Recorder view.PlayerID
	// Warning is a sentence on any bytes that are no whole chunk, or empty.
	Warning string

	data   io.ReaderAt
	close  func() error
	header *pb.RecordingHeader
	stage  *view.Stage
	// chunks have entries, and pieces have stored files, which stored finds when it is first asked.
	chunks, pieces []chunk
	stored         func() map[view.Digest][]chunk
}

// Open reads as much of a recording as is whole.
func Open(path string) (*File, error) {
	file, err := os.Open(path)
	if err != nil {
		return nil, err
	}
	var f *File
	info, err := file.Stat()
	if err == nil {
		f, err = read(file, info.Size())
	}
	if err != nil {
		_ = file.Close()
		return nil, fmt.Errorf("%s: %w", path, err)
	}
	f.close = file.Close
	return f, nil
}

func read(data io.ReaderAt, size int64) (*File, error) {
	start := make([]byte, preambleSize)
	if _, err := data.ReadAt(start, 0); err != nil || string(start[:len(signature)]) != signature {
		return nil, errors.New("this is not a Tandem recording")
	}
	if version := binary.LittleEndian.Uint32(start[len(signature):]); version != formatVersion {
		return nil, fmt.Errorf("this recording has format %d, and this Tandem reads format %d; use a newer release", version, formatVersion)
	}
	f := &File{data: data, header: new(pb.RecordingHeader)}
	f.stored = sync.OnceValue(f.index)
	f.scan(size)
	if len(f.chunks) == 0 || f.chunks[0].offset != int64(preambleSize) {
		return nil, errors.New("the recording is cut off or damaged at its start, where its world is kept")
	}
	err := f.chunks[0].read(data, f.header)
	if err == nil {
		f.stage, err = wire.DecodeStage(f.header.GetStage())
	}
	if err != nil {
		return nil, fmt.Errorf("the recording is damaged at its start, where its world is kept: %w", err)
	}
	f.chunks, f.header.Stage, f.stage = f.chunks[1:], nil, scene.WithAvatars(f.stage)
	f.Recorder = view.PlayerID(f.header.GetPlayer())
	return f, nil
}

// scan lists the chunks by their heads alone.
func (f *File) scan(size int64) {
	head := make([]byte, chunkHeadSize)
	for offset, latest, follows := int64(preambleSize), int64(0), true; offset < size && len(f.chunks)+len(f.pieces) < maxChunks; {
		n, _ := f.data.ReadAt(head, offset)
		c, sound := parseHead(head[:n], offset)
		switch {
		case sound && c.end() <= size && c.piece:
			f.pieces, offset = append(f.pieces, c), c.end()
		case sound && c.end() <= size && c.from >= latest:
			c.follows = follows
			f.chunks, offset, latest, follows = append(f.chunks, c), c.end(), c.to, true
		case n < chunkHeadSize || sound && c.end() > size:
			if f.Warning == "" {
				f.Warning = fmt.Sprintf("It was cut off while being written, after %v.", rounded(latest))
			}
			return
		default:
			f.Warning = fmt.Sprintf("A part of it after %v is damaged, and is skipped.", rounded(latest))
			offset, follows = f.nextHead(offset+1, size), false
		}
	}
}

// nextHead looks for a chunk after damage. It returns size if there is none.
func (f *File) nextHead(offset, size int64) int64 {
	window := make([]byte, 1<<16)
	for ; offset < size; offset += int64(len(window) - chunkHeadSize) {
		n, _ := f.data.ReadAt(window, offset)
		for at := range n {
			if _, sound := parseHead(window[at:n], 0); sound {
				return offset + int64(at)
			}
		}
	}
	return size
}

// Length is the time of the last entry.
func (f *File) Length() time.Duration {
	if len(f.chunks) == 0 {
		return 0
	}
	return micros(f.chunks[len(f.chunks)-1].to)
}

// Close closes the file.
func (f *File) Close() error { return f.close() }

// load returns a chunk's entries, and whether it follows the one before with nothing lost between.
func (f *File) load(index int) (entries []*pb.RecordingEntry, follows bool, err error) {
	c, message := f.chunks[index], new(pb.RecordingChunk)
	if err := c.read(f.data, message); err != nil {
		return nil, false, fmt.Errorf("the recording is damaged from %v to %v: %w", rounded(c.from), rounded(c.to), err)
	}
	for _, entry := range message.GetEntries() {
		entry.AtUs = min(max(entry.GetAtUs(), c.from), c.to)
	}
	return message.GetEntries(), index == 0 || c.follows, nil
}

// entries yields every entry in order, and an error for each place where some are lost.
func (f *File) entries() iter.Seq2[*pb.RecordingEntry, error] {
	return func(yield func(*pb.RecordingEntry, error) bool) {
		for i := range f.chunks {
			entries, follows, err := f.load(i)
			if err == nil && !follows {
				err = fmt.Errorf("the recording is damaged from %v to %v", rounded(f.chunks[i-1].to), rounded(f.chunks[i].from))
			}
			if err != nil && !yield(nil, err) {
				return
			}
			for _, entry := range entries {
				if !yield(entry, nil) {
					return
				}
			}
		}
	}
}

func rounded(us int64) time.Duration { return micros(us).Round(100 * time.Millisecond) }
func micros(us int64) time.Duration  { return time.Duration(us) * time.Microsecond }
