package recording

import (
	"io"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

const (
	viewEvery = 100 * time.Millisecond
	// chunkEvery is the most that a crash can lose, but for one view's wait.
	chunkEvery = 500 * time.Millisecond
	// keyEvery is the most that a seek has to read through.
	keyEvery = 10 * time.Second
	// A change of view fits 5,000 moving balls; more take turns, nearest the recorder first.
	changeBudget = 96 << 10
	wholeBudget  = 16 << 20
	// longest bounds a recording, and with it the list of its chunks.
	longest = 48 * time.Hour
)

// writer turns entries and views into chunks. It has no clock and no goroutine.
type writer struct {
	out     io.Writer
	me      view.PlayerID
	packer  packer
	views   wire.Writer
	entries []*pb.RecordingEntry
	// agreed are the players who let their voice and video be recorded, as of the last view.
	agreed           map[uint32]bool
	key, keyed       bool
	keyAt, flushedAt time.Duration
	// latest is the time of the last entry, and written that of the last in a chunk.
	latest, written int64
}

func newWriter(out io.Writer, header *pb.RecordingHeader) (*writer, error) {
	w := &writer{out: out, me: view.PlayerID(header.GetPlayer()), agreed: map[uint32]bool{}}
	data, err := w.packer.pack(header, 0, 0, 0)
	if err == nil {
		_, err = out.Write(append(preamble(), data...))
	}
	return w, err
}

// add takes an entry. Several goroutines time them, so their times are put in order here.
func (w *writer) add(entry *pb.RecordingEntry) {
	if voice := entry.GetVoice(); voice == nil || w.agreed[voice.GetPlayer()] {
		w.latest = max(w.latest, entry.GetAtUs())
		entry.AtUs = w.latest
		w.entries = append(w.entries, entry)
	}
}

// view takes what is seen now, and writes a chunk if it is time. It clears the view's rigs, which poses hold.
func (w *writer) view(v *view.View, at time.Duration) error {
	var eye mgl32.Vec3
	clear(w.agreed)
	for i := range v.Players {
		p := &v.Players[i]
		p.Rig, p.Posed = view.Rig{}, false
		w.agreed[uint32(p.ID)] = p.Consents
		if p.ID == w.me {
			eye = p.Position
		}
	}
	write := func(budget int) {
		w.add(&pb.RecordingEntry{AtUs: at.Microseconds(), Body: &pb.RecordingEntry_View{View: w.views.Write(v, eye, at, budget)}})
	}
	if w.keyed {
		write(changeBudget)
	}
	keyDue := !w.keyed || at-w.keyAt >= keyEvery
	if keyDue || at-w.flushedAt >= chunkEvery {
		if err := w.flush(); err != nil {
			return err
		}
		w.flushedAt = at
	}
	// A key repeats the moment before it, so that playing through it shows no jump.
	if keyDue {
		w.views, w.key, w.keyed, w.keyAt = wire.Writer{}, true, true, at
		write(wholeBudget)
	}
	return nil
}

func (w *writer) flush() error {
	// A voice packet or a picture can arrive before the view in which its sender withdraws consent, so consent is checked again here.
	entries := slices.DeleteFunc(w.entries, func(e *pb.RecordingEntry) bool {
		return e.GetVoice() != nil && !w.agreed[e.GetVoice().GetPlayer()] || len(e.GetPicture().GetUpdate()) > 0 && !w.agreed[e.GetPicture().GetPlayer()]
	})
	var flags uint32
	if w.key {
		flags = keyFlag
	}
	if w.entries, w.key = nil, false; len(entries) == 0 {
		return nil
	}
	w.written = entries[len(entries)-1].GetAtUs()
	return w.write(&pb.RecordingChunk{Entries: entries}, entries[0].GetAtUs(), flags)
}

// piece writes one of a stored file. It has the time of the chunk before, so that releases that know no files pass over it.
func (w *writer) piece(chunk *pb.RecordingChunk) error { return w.write(chunk, w.written, fileFlag) }

func (w *writer) write(chunk *pb.RecordingChunk, from int64, flags uint32) error {
	data, err := w.packer.pack(chunk, from, w.written, flags)
	if err == nil {
		_, err = w.out.Write(data)
	}
	return err
}
