// Package pages renders PDFs for browsers, which cannot. It does one at a time, so that they take only one engine and one document's memory.
package pages

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/semaphore"

	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/scene/asset/pdf"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxJobs bounds the documents that wait or are being rendered, and maxEach those of one sender.
	maxJobs, maxEach = 16, 2
	// maxDocument is in bytes.
	maxDocument = 128 << 20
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

// Wait stops every job, and waits for them. The renderer's context must have ended.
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

func (r *Renderer) run(ctx context.Context, k key, j *job) (stored []wire.File, err error) {
	if err := r.turn.Acquire(ctx, 1); err != nil {
		return nil, err
	}
	defer r.turn.Release(1)
	document, err := k.room.Read(ctx, k.document, maxDocument)
	if errors.Is(err, files.ErrTooLarge) {
		return nil, wire.Refuse(wire.Oversized, fmt.Sprintf("A relay renders a PDF of up to %d MB. Add this one from the app, or with tandem put.", maxDocument>>20))
	} else if err != nil {
		return nil, err
	}
	pages, warnings, err := pdf.Render(ctx, document, func(done, total int) {
		r.mu.Lock()
		defer r.mu.Unlock()
		j.Done, j.Total = done, total
	})
	if err != nil {
		return nil, wire.Refuse(wire.Malformed, err.Error())
	}
	r.mu.Lock()
	j.Warnings = warnings
	r.mu.Unlock()
	for _, page := range pages {
		file, err := k.room.Put(ctx, page, false)
		if err != nil {
			return nil, err
		}
		stored = append(stored, file)
	}
	return stored, nil
}
