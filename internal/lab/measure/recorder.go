package measure

import (
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/machine"
)

const (
	// maxNotes bounds a run's memory to about 200 MB. Measuring ends early when it is reached.
	maxNotes = 8 << 20
	// pageNotes is how many notes are allocated at once, so that a tape is never copied.
	pageNotes = 2048
	// wantedPoseRows is about how many rows of poses a run should give.
	wantedPoseRows       = 50_000
	poseKind, hapticKind = "pose", "haptic"
)

// recorder reads the machine's clock as messages pass. It only appends, and each client and relay
// has its own tape, so that measuring makes nobody wait. Notes are matched up after the run.
type recorder struct {
	zero time.Time
	// stride is a power of two up to 256. Every stride-th pose is followed.
	stride uint64
	// senders holds the players who are measured. Nothing is noted while it is nil.
	senders atomic.Pointer[map[uint32]bool]
	pages   atomic.Int64
	// full is closed when maxNotes is near.
	full chan struct{}
}

// note is a Mark and its time. It holds no pointer, so the collector skips it.
type note struct {
	at       time.Duration
	sequence uint64
	sender   uint32
	stage    machine.Stage
	// kind indexes its tape's kinds.
	kind uint8
	late bool
}

type tape struct {
	mu    sync.Mutex
	kinds []string
	pages [][]note
}

func newRecorder(players int, duration time.Duration, zero time.Time) *recorder {
	r := &recorder{zero: zero, stride: 1, full: make(chan struct{})}
	for rows := float64(players*players*poseRate) * duration.Seconds(); rows > wantedPoseRows && r.stride < 256; rows /= 2 {
		r.stride *= 2
	}
	return r
}

func (r *recorder) now() time.Duration { return time.Since(r.zero) }

func (r *recorder) probe(t *tape) func(machine.Mark) {
	return func(m machine.Mark) {
		if senders := r.senders.Load(); senders == nil || m.Kind == poseKind && m.Sequence%r.stride != 0 || !(*senders)[m.Sender] {
			return
		}
		at := r.now()
		t.mu.Lock()
		defer t.mu.Unlock()
		if len(t.pages) == 0 || len(t.pages[len(t.pages)-1]) == pageNotes {
			if r.pages.Add(1) == maxNotes/pageNotes {
				close(r.full)
			}
			t.pages = append(t.pages, make([]note, 0, pageNotes))
		}
		page := &t.pages[len(t.pages)-1]
		*page = append(*page, note{at, m.Sequence, m.Sender, m.Stage, t.kindIndex(m.Kind), m.Late})
	}
}

func (t *tape) kindIndex(kind string) uint8 {
	if i := slices.Index(t.kinds, kind); i >= 0 {
		return uint8(i)
	}
	t.kinds = append(t.kinds, kind)
	return uint8(len(t.kinds) - 1)
}

// each visits the notes, with the names of their kinds.
func (t *tape) each(visit func(n note, kind string)) {
	t.mu.Lock()
	defer t.mu.Unlock()
	for _, page := range t.pages {
		for _, n := range page {
			visit(n, t.kinds[n.kind])
		}
	}
}
