// Package gallery turns a view's items and ink into instances to draw, from the files that a room stores.
// The window, replays, the page and both headset routes each call [Gallery.Show] just before they draw.
//
// All slow work is done in the background. Each frame asks again for what it needs, and shows what is ready.
package gallery

import (
	"cmp"
	"context"
	"runtime"
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// What is shown takes about this many bytes at most, with the renderer's copies. The furthest items stay boxes.
	appBudget, browserBudget = 2 << 30, 640 << 20
	// An item that is shown counts as this share of its distance, so that two do not take turns at the budget's edge.
	shownAdvantage = 0.7
	// undrawn is longer than the slowest frame.
	undrawn = 30 * time.Second
	// progressPeriod is how often Fetch reports.
	progressPeriod = 200 * time.Millisecond
)

// Gallery keeps what one visit has fetched and made. Its methods may be called from any goroutine, and only Fetch waits.
type Gallery struct {
	stop context.CancelFunc

	mu     sync.Mutex
	cache  cache
	ink    ink
	budget int64
	// crowdedOut are the items that did not fit the budget in the last frame.
	crowdedOut map[view.ThingID]bool
	exhibits   []exhibit
	shownAt    time.Time

	feeds     Feeds
	noCameras bool
	// faces are the pictures of screens and cameras in this frame, and lastFaces those in the one before.
	faces, lastFaces map[feedFace]*face
}

// New returns a gallery that fetches nothing until it is asked. Where nothing is stored, as among peers, the source is nil.
func New(source asset.Source) *Gallery {
	ctx, stop := context.WithCancel(context.Background())
	g := &Gallery{stop: stop, budget: appBudget, crowdedOut: map[view.ThingID]bool{}}
	g.faces, g.lastFaces = map[feedFace]*face{}, map[feedFace]*face{}
	if runtime.GOOS == "js" {
		g.budget = browserBudget
	}
	g.cache = cache{ctx: ctx, mu: &g.mu, source: source, spare: g.budget / 8, tasks: map[key]*task{}}
	g.ink = ink{cache: &g.cache, layers: map[surface]*layer{}}
	return g
}

// Close ends all work.
func (g *Gallery) Close() {
	g.stop()
	g.SetFeeds(nil)
}

func (g *Gallery) lock() {
	g.mu.Lock()
	g.cache.now = time.Now()
}

// unlock starts what has been asked for since lock.
func (g *Gallery) unlock() {
	// Only a frame asks for all that is in use, so the rest is dropped at the end of one, or when none are drawn.
	if (g.shownAt.Equal(g.cache.now) || g.cache.now.Sub(g.shownAt) > undrawn) && g.cache.sweep() {
		g.ink.sweep()
	}
	g.cache.dispatch()
	g.mu.Unlock()
}

// Show dresses or replaces the boxes of a view's items, and adds instances for their faces, for ink and for cameras.
// Every box keeps its ID and its pose. What is nearest to the eye is fetched first.
func (g *Gallery) Show(v *view.View, eye mgl32.Vec3) {
	g.lock()
	defer g.unlock()
	g.shownAt, g.exhibits = g.cache.now, g.exhibits[:0]
	for i := range v.Items {
		if e, placed := place(v, &v.Items[i], eye); placed {
			if e.rank = e.distance; !g.crowdedOut[e.ID] {
				e.rank *= shownAdvantage
			}
			g.exhibits = append(g.exhibits, e)
		}
	}
	slices.SortFunc(g.exhibits, func(a, b exhibit) int { return cmp.Or(cmp.Compare(a.rank, b.rank), cmp.Compare(a.ID, b.ID)) })
	clear(g.crowdedOut)
	clear(g.lastFaces)
	g.faces, g.lastFaces = g.lastFaces, g.faces

	g.ink.read(v)
	f := frame{Gallery: g, view: v, eye: eye, left: g.budget, counted: map[view.Digest]bool{}}
	for i := range g.exhibits {
		f.show(&g.exhibits[i])
	}
	for i := range v.Players {
		f.showCamera(&v.Players[i])
	}
	air := g.ink.layer(v, surface{}, paper{air: true})
	if air.painted.model != nil {
		f.add(air.painted.model, view.Pose{Rotation: mgl32.QuatIdent()}, mgl32.Vec3{1, 1, 1})
	}
	for model := range air.fresh {
		f.add(model, view.Pose{Rotation: mgl32.QuatIdent()}, mgl32.Vec3{1, 1, 1})
	}
	v.Instances = append(v.Instances, f.added...)
}

// File describes an item's file. It is nil until that has been fetched.
func (g *Gallery) File(digest view.Digest) *pb.File {
	g.lock()
	defer g.unlock()
	if file, _ := g.cache.file(digest, 0); file != nil {
		return file.File
	}
	return nil
}

// Strokes lists the ink on a page of an item or, if that is 0, in the air, in order and without what is erased.
func (g *Gallery) Strokes(v *view.View, on view.ThingID, page int) []view.Stroke {
	g.lock()
	defer g.unlock()
	var known []view.Stroke
	if l := g.ink.layers[surface{on, page}]; l != nil {
		known = l.painted.strokes
	}
	shelves, _ := g.ink.shelve(v, nil)
	return gather(surface{on, page}, shelves, known, v.Strokes, v.Erased)
}

// Fetch makes a gallery an [asset.Source], so that a window and its headset share one download.
func (g *Gallery) Fetch(ctx context.Context, digest view.Digest, progress func(done int64)) ([]byte, error) {
	ticker := time.NewTicker(progressPeriod)
	defer ticker.Stop()
	for failures := -1; ; {
		g.lock()
		t := g.cache.blob(digest, 0, 0)
		if failures < 0 {
			failures, t.retryAt = t.failures, time.Time{}
		}
		data, done, failed, err, ended := t.data, t.done, t.failures > failures, t.err, t.ended
		g.unlock()
		if done || failed {
			return data, err
		}
		select {
		case <-ended:
		case <-ticker.C:
			if progress != nil {
				progress(t.got.Load())
			}
		case <-ctx.Done():
			return nil, ctx.Err()
		case <-g.cache.ctx.Done():
			return nil, errLeft
		}
	}
}
