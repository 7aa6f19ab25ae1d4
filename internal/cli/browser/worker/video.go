package worker

import (
	"context"
	"errors"

	"github.com/tandem-vr/tandem/internal/cli/browser/picture"
	"github.com/tandem-vr/tandem/internal/player/feeds"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/scene/view"
)

// movers are the screens and cameras that the page draws. The browser decodes their patches, so no pixel passes through this thread.
type movers struct {
	post func(Fields)
	all  map[int]*mover
	last int
}

// mover is a [feeds.Decoder]. The page is sent a change only once it has drawn the one before, so none queue up.
type mover struct {
	*movers
	id int
	// sent is what the page has, or will have when it is no longer busy. patches numbers those that it keeps.
	sent      *video.Picture
	busy      bool
	patches   map[*video.Patch]uint32
	lastPatch uint32
	shown     *view.Picture
}

func (m *movers) add() feeds.Decoder { return &mover{movers: m} }

func (m *movers) drawn(id int) {
	if one := m.all[id]; one != nil {
		if one.busy = false; one.shown == nil {
			one.shown = &view.Picture{Width: one.sent.Size.X, Height: one.sent.Size.Y, Moving: picture.Remote(id)}
		}
	}
}

func (m *mover) Show(p *video.Picture) *view.Picture {
	if m.busy || p == m.sent {
		return m.shown
	}
	if m.sent == nil || m.sent.Size != p.Size {
		m.Close()
		m.last++
		*m = mover{movers: m.movers, id: m.last}
		m.all[m.id] = m
	}
	var added []any
	var dropped, places []uint32
	kept := make(map[*video.Patch]uint32, len(p.Patches))
	for _, patch := range p.Patches {
		if kept[patch] = m.patches[patch]; kept[patch] == 0 {
			m.lastPatch++
			kept[patch], added = m.lastPatch, append(added, Fields{"id": m.lastPatch, "file": patch.Data})
		}
	}
	for patch, id := range m.patches {
		if kept[patch] == 0 {
			dropped = append(dropped, id)
		}
	}
	for _, place := range p.Changed(m.sent) {
		r := place.Rect
		places = append(places, kept[place.Patch], uint32(r.Min.X), uint32(r.Min.Y), uint32(r.Dx()), uint32(r.Dy()), uint32(place.From.X), uint32(place.From.Y))
	}
	m.sent, m.busy, m.patches = p, true, kept
	m.post(Fields{"moving": Fields{"id": m.id, "width": p.Size.X, "height": p.Size.Y, "patches": added, "dropped": dropped, "places": places}})
	return m.shown
}

func (m *mover) Close() {
	if m.id != 0 {
		delete(m.all, m.id)
		m.post(Fields{"moving": Fields{"id": m.id}})
	}
}

// devices are a browser's. It asks the player itself which screen or camera to use.
type devices struct {
	capture func(context.Context, video.Kind) func() ([]byte, error)
	has     map[string]bool
}

func (d devices) List(kind video.Kind) ([]string, error) {
	if !d.has[kind.String()] {
		return nil, errors.New("this browser cannot share a " + kind.String() + ". One on a computer can")
	}
	return []string{kind.String()}, nil
}

func (d devices) Open(ctx context.Context, kind video.Kind, _ int) (func() (*video.Picture, error), error) {
	next := d.capture(ctx, kind)
	var last *video.Picture
	return func() (*video.Picture, error) {
		data, err := next()
		switch {
		case err != nil && err.Error() == "ended":
			err = feeds.ErrEnded
		case err != nil:
		case kind == video.Camera:
			last, err = video.FromImage(kind, data)
		case len(data) > 0:
			last, err = last.Apply(kind, data)
		}
		return last, err
	}, nil
}
