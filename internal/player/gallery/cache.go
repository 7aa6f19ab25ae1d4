package gallery

import (
	"context"
	"errors"
	"image/color"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A task that nobody has asked for in unwanted is stopped. Its result is kept for forgotten, while there is room.
	unwanted, forgotten, sweepPeriod = 5 * time.Second, 2 * time.Minute, time.Second
	// The wait after a failed fetch doubles from firstRetry to lastRetry.
	firstRetry, lastRetry = 250 * time.Millisecond, 16 * time.Second
	// largeBlob is in bytes.
	largeBlob = 2 << 20
)

var (
	errNoSource = errors.New("files are not kept in this kind of room")
	errLeft     = errors.New("the player has left the room")
)

// lane is a kind of work. Each has its own slots, so that a page never waits for a large model.
type lane uint8

const (
	smallFetches lane = iota
	largeFetches
	computing
)

// slots leave a browser, which opens six connections to a host, none waiting.
var slots = [...]int{smallFetches: 4, largeFetches: 2, computing: 3}

// key names a result: a stored file, what was read from one, or painted text.
type key struct {
	kind   kind
	digest view.Digest
	text   string
	detail string
	colour color.NRGBA
	aspect float32
}

type kind uint8

const (
	blobKind kind = iota
	fileKind
	sheetKind
	modelKind
	archiveKind
	noteKind
	cardKind
	hintKind
)

// result is a blob's data, or a value that takes size bytes.
type result struct {
	data  []byte
	value any
	size  int64
}

// task is work that somebody has asked for, and then its result.
type task struct {
	lane lane
	run  func(context.Context) (result, error)
	// got is how many bytes have been fetched.
	got atomic.Int64

	// The rest is guarded by the gallery's lock. A failed fetch has an err, but is not done.
	result
	done     bool
	err      error
	failures int
	retryAt  time.Time
	wantedAt time.Time
	distance float32
	// cancel is set while it runs, and ended is closed when this attempt is over.
	cancel context.CancelFunc
	ended  chan struct{}
}

// cache runs tasks, nearest first, and keeps their results. Its methods need the gallery's lock.
type cache struct {
	ctx    context.Context
	mu     *sync.Mutex
	source asset.Source
	// spare is how many bytes of unwanted results are kept.
	spare int64

	now, sweptAt time.Time
	tasks        map[key]*task
	waiting      []*task
	running      [len(slots)]int
}

// find returns a task, if there is one, and notes that it is still wanted.
func (c *cache) find(k key, distance float32) *task {
	t := c.tasks[k]
	if t != nil && (t.wantedAt != c.now || distance < t.distance) {
		t.wantedAt, t.distance = c.now, distance
	}
	return t
}

func (c *cache) start(k key, in lane, distance float32, run func(context.Context) (result, error)) *task {
	t := &task{lane: in, run: run, wantedAt: c.now, distance: distance, ended: make(chan struct{})}
	c.tasks[k], c.waiting = t, append(c.waiting, t)
	return t
}

// keep stores a result that took no time to make.
func (c *cache) keep(k key, r result, err error) *task {
	c.tasks[k] = &task{result: r, err: err, done: true, wantedAt: c.now}
	return c.tasks[k]
}

// blob fetches a stored file, whose size is 0 if it is not known.
func (c *cache) blob(digest view.Digest, size uint64, distance float32) *task {
	k := key{kind: blobKind, digest: digest}
	if t := c.find(k, distance); t != nil {
		return t
	}
	if c.source == nil {
		return c.keep(k, result{}, errNoSource)
	}
	in := smallFetches
	if size >= largeBlob {
		in = largeFetches
	}
	var t *task
	t = c.start(k, in, distance, func(ctx context.Context) (result, error) {
		data, err := c.source.Fetch(ctx, digest, t.got.Store)
		t.got.Store(int64(len(data)))
		return result{data: data, size: int64(len(data))}, err
	})
	return t
}

// arrived says whether a task has its result.
func (t *task) arrived() bool { return t.done && t.err == nil }

// dispatch fills the free slots.
func (c *cache) dispatch() {
	for c.ctx.Err() == nil {
		best := -1
		for i, t := range c.waiting {
			if c.running[t.lane] < slots[t.lane] && !c.now.Before(t.retryAt) && (best < 0 || t.distance < c.waiting[best].distance) {
				best = i
			}
		}
		if best < 0 {
			return
		}
		t := c.waiting[best]
		c.waiting = slices.Delete(c.waiting, best, best+1)
		c.running[t.lane]++
		var ctx context.Context
		ctx, t.cancel = context.WithCancel(c.ctx)
		go c.attempt(ctx, t)
	}
}

func (c *cache) attempt(ctx context.Context, t *task) {
	var r result
	var err error
	if t.lane == computing {
		inSlices(func() { r, err = t.run(ctx) })
	} else {
		r, err = t.run(ctx)
	}
	c.mu.Lock()
	defer c.mu.Unlock()
	c.now = time.Now()
	c.running[t.lane]--
	close(t.ended)
	switch t.err, t.ended = err, make(chan struct{}); {
	case ctx.Err() != nil:
		t.err = nil
	case err != nil && t.lane != computing:
		t.retryAt = c.now.Add(min(firstRetry<<min(t.failures, 16), lastRetry))
		t.failures++
		c.waiting = append(c.waiting, t)
	default:
		t.result, t.done, t.run = r, true, nil
	}
	t.cancel()
	t.cancel = nil
	c.dispatch()
}

// sweep drops what is no longer wanted, now and then, and says whether it did.
func (c *cache) sweep() bool {
	if c.now.Sub(c.sweptAt) < sweepPeriod {
		return false
	}
	c.sweptAt = c.now
	var idle []key
	for k, t := range c.tasks {
		if c.now.Sub(t.wantedAt) > unwanted {
			idle = append(idle, k)
		}
	}
	slices.SortFunc(idle, func(a, b key) int { return c.tasks[b].wantedAt.Compare(c.tasks[a].wantedAt) })
	room := c.spare
	for _, k := range idle {
		t := c.tasks[k]
		if t.done && t.size <= room && c.now.Sub(t.wantedAt) < forgotten {
			room -= t.size
			continue
		}
		if delete(c.tasks, k); t.cancel != nil {
			t.cancel()
		}
	}
	c.waiting = slices.DeleteFunc(c.waiting, func(t *task) bool { return c.now.Sub(t.wantedAt) > unwanted })
	return true
}
