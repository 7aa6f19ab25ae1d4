// Package pages renders PDFs for browsers, which cannot. It does one at a time, in a child
// process, so that no document can take the relay's processor or memory, or stall its collector.
package pages

import (
	"context"
	"errors"
	"os"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxJobs bounds the documents that wait or are being rendered, and maxEach those of one sender.
	maxJobs, maxEach = 16, 2
	renderWithin     = 5 * time.Minute
	// A job that nobody has asked about for forgetAfter is stopped.
	forgetAfter = 20 * time.Second
)

var busy = wire.Refuse(wire.Busy, "This relay is rendering other documents. Try again in a minute.")

// Renderer is safe for concurrent use.
type Renderer struct {
	ctx     context.Context
	turn    *semaphore.Weighted
	running sync.WaitGroup

	mu   sync.Mutex
	jobs map[key]*job
}

type key struct {
	room     *files.Room
	sender   string
	document view.Digest
}

// A job is guarded by the renderer's mu.
type job struct {
	wire.Rendering
	forget *time.Timer
	stop   context.CancelFunc
	err    error
}

// New returns a renderer that works until ctx ends.
func New(ctx context.Context) *Renderer {
	return &Renderer{ctx: ctx, turn: semaphore.NewWeighted(1), jobs: map[key]*job{}}
}

// Wait returns once the renderer's context has ended, and its child has.
func (r *Renderer) Wait() {
	r.mu.Lock()
	for k, j := range r.jobs {
		r.end(k, j)
	}
	r.mu.Unlock()
	r.running.Wait()
}

// Ask says how far the rendering of a room's file has got, and begins it if need be. Its pages are stored in that room.
func (r *Renderer) Ask(room *files.Room, sender string, document view.Digest) (wire.Rendering, error) {
	r.mu.Lock()
	defer r.mu.Unlock()
	k := key{room, sender, document}
	if j := r.jobs[k]; j != nil {
		if j.forget.Reset(forgetAfter); j.err != nil || j.Pages != nil {
			r.end(k, j)
		}
		return j.Rendering, j.err
	}
	own := 0
	for other := range r.jobs {
		if other.sender == sender {
			own++
		}
	}
	if len(r.jobs) >= maxJobs || own >= maxEach || r.ctx.Err() != nil {
		return wire.Rendering{}, busy
	}
	ctx, stop := context.WithCancel(r.ctx)
	j := &job{stop: stop}
	r.jobs[k], j.forget = j, time.AfterFunc(forgetAfter, func() {
		r.mu.Lock()
		defer r.mu.Unlock()
		r.end(k, j)
	})
	r.running.Go(func() {
		pages, err := r.run(ctx, k, j)
		r.mu.Lock()
		defer r.mu.Unlock()
		j.Pages, j.err = pages, err
	})
	return j.Rendering, nil
}

// end needs mu.
func (r *Renderer) end(k key, j *job) {
	j.forget.Stop()
	if j.stop(); r.jobs[k] == j {
		delete(r.jobs, k)
	}
}

func (r *Renderer) run(ctx context.Context, k key, j *job) (pages []wire.File, err error) {
	var document *os.File
	if document, err = k.room.Open(ctx, k.document); err != nil {
		return nil, err
	}
	defer document.Close()
	if err := r.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.turn.Release(1)
	ctx, cancel := context.WithTimeout(ctx, renderWithin)
	defer cancel()
	var unstored error
	err = render(ctx, document, func(said report) error {
		if said.Page == nil {
			r.mu.Lock()
			defer r.mu.Unlock()
			j.Done, j.Total = said.Done, said.Total
			return nil
		}
		var page wire.File
		page, unstored = k.room.Put(ctx, said.Page, false)
		pages = append(pages, page)
		return unstored
	})
	if err == nil && len(pages) == 0 {
		err = errors.New("the PDF has no pages")
	}
	switch {
	case unstored != nil:
		return nil, unstored
	case err != nil:
		return nil, wire.Refuse(wire.Malformed, err.Error())
	}
	return pages, nil
}
