// Package feeds is both ends of shared screens and cameras, for every route. A [Viewer] asks for the feeds that
// its player can see, and gives the gallery their pictures. A [Sharer] captures the player's own, and decides what they are told of that.
package feeds

import (
	"cmp"
	"math"
	"slices"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A feed is wanted, and at no smaller a size, for linger after it was seen, so that a glance away costs no new picture.
	linger = 2 * time.Second
	// Nothing is wanted once nothing has been drawn for undrawn, as in a hidden tab.
	undrawn = 5 * time.Second
	// A feed that is fewer than smallest pixels high is not worth sending.
	smallest = 8
	// heightStep is the ratio between the heights that are asked for, so that walking does not change them at every frame.
	heightStep = 1.25
	// A headset sees about headsetAngle radians, with headsetFocal pixels to one.
	headsetAngle, headsetFocal = 2.2, 1200
)

// Decoder turns one feed's pictures into one that a renderer can draw, away from the frame's goroutine.
type Decoder interface {
	// Show is given the newest at each frame, and never waits. It returns nil until one has been decoded.
	Show(*video.Picture) *view.Picture
	Close()
}

// Viewer is one pair of eyes on a room's feeds. A nil one sees none.
type Viewer struct {
	source     video.Source
	name       string
	newDecoder func() Decoder

	mu      sync.Mutex
	now     time.Time
	from    drawlist.Viewpoint
	watched map[video.Feed]*watched
	wants   []video.Want
	// idle takes back the wants, unless it is put off.
	idle *time.Timer
}

// watched is a feed that is on.
type watched struct {
	// decoder is nil until it has had a picture, which it last did at hadAt.
	decoder Decoder
	shown   *view.Picture
	hadAt   time.Time
	// height is the most that it has lately been drawn at, as at heightAt. It is 0 out of sight.
	height   int
	heightAt time.Time
	// placed says that this frame has it.
	placed bool
}

// NewViewer returns nil if there is no source. Its name sets it apart from the source's other viewers.
func NewViewer(source video.Source, name string, newDecoder func() Decoder) *Viewer {
	if source == nil {
		return nil
	}
	return &Viewer{source: source, name: name, newDecoder: newDecoder, watched: map[video.Feed]*watched{}}
}

// Headset is what one sees from a head's pose in the world.
func Headset(head view.Pose) drawlist.Viewpoint {
	from := drawlist.Camera{Pose: head, FieldOfView: headsetAngle}.Viewpoint(mgl32.Vec2{1, 1})
	from.Focal = headsetFocal
	return from
}

// Look begins a frame. It forgets the feeds that the last one did not have, and asks for those that it saw.
func (v *Viewer) Look(now time.Time, from drawlist.Viewpoint) {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	v.now, v.from = now, from
	var wants []video.Want
	for feed, w := range v.watched {
		if !w.placed {
			w.forget()
			delete(v.watched, feed)
		} else if w.placed = false; w.height > 0 {
			wants = append(wants, video.Want{Feed: feed, Height: w.height})
		}
	}
	slices.SortFunc(wants, func(a, b video.Want) int { return cmp.Or(cmp.Compare(a.Kind, b.Kind), cmp.Compare(a.Player, b.Player)) })
	if v.want(wants); wants != nil && v.idle == nil {
		v.awaitIdle(now)
	}
}

func (v *Viewer) want(wants []video.Want) {
	if !slices.Equal(wants, v.wants) {
		v.wants = wants
		v.source.Watch(v.name, wants)
	}
}

// awaitIdle takes back the wants if no frame follows the one at a time.
func (v *Viewer) awaitIdle(last time.Time) {
	v.idle = time.AfterFunc(undrawn, func() {
		v.mu.Lock()
		defer v.mu.Unlock()
		if v.idle = nil; v.now.Equal(last) {
			v.want(nil)
		} else if v.wants != nil {
			v.awaitIdle(v.now)
		}
	})
}

// Picture says that a feed is on a rectangle that faces +z, and returns what to show there, or nil.
func (v *Viewer) Picture(feed video.Feed, at view.Pose, half mgl32.Vec2) *view.Picture {
	if v == nil {
		return nil
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	w := v.watched[feed]
	if w == nil {
		w = new(watched)
		v.watched[feed] = w
	}
	w.placed = true
	if height := v.height(at, half); height >= w.height || v.now.Sub(w.heightAt) > linger {
		w.height, w.heightAt = height, v.now
	}
	switch newest := v.source.Picture(feed); {
	case w.height == 0:
		// Its last picture stays, for the moment in which the player turns back.
		w.hadAt = v.now
	case newest != nil:
		if w.decoder == nil {
			w.decoder = v.newDecoder()
		}
		w.shown, w.hadAt = w.decoder.Show(newest), v.now
	case v.now.Sub(w.hadAt) > linger:
		w.forget()
	}
	return w.shown
}

// height is that of a rectangle in pixels, or 0 if it is out of sight, too small or seen from behind.
func (v *Viewer) height(at view.Pose, half mgl32.Vec2) int {
	way := at.Position.Sub(v.from.Eye)
	outside := func(side drawlist.Plane) bool { return side.Normal.Dot(way)-side.Offset < -half.Len() }
	pixels := float64(2 * half[1] * v.from.Focal / max(way.Len(), 0.1))
	if !(pixels >= smallest) || at.Rotation.Rotate(mgl32.Vec3{0, 0, 1}).Dot(way) > 0 || slices.ContainsFunc(v.from.Sides, outside) {
		return 0
	}
	return int(math.Pow(heightStep, math.Ceil(math.Log(min(pixels, 1<<12))/math.Log(heightStep))))
}

func (w *watched) forget() {
	if w.decoder != nil {
		w.decoder.Close()
	}
	w.decoder, w.shown = nil, nil
}

// Close ends all work.
func (v *Viewer) Close() {
	if v == nil {
		return
	}
	v.mu.Lock()
	defer v.mu.Unlock()
	for _, w := range v.watched {
		w.forget()
	}
	if clear(v.watched); v.idle != nil {
		v.idle.Stop()
	}
	v.want(nil)
}
