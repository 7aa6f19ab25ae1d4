package feeds

import (
	"sync/atomic"

	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// background decodes on a goroutine of its own, and skips the pictures that come while that is busy.
type background struct {
	given  *video.Picture
	newest chan *video.Picture
	shown  atomic.Pointer[view.Picture]
}

// NewDecoder makes a native program's. A browser's thread has no time for it.
func NewDecoder() Decoder {
	b := &background{newest: make(chan *video.Picture, 1)}
	go b.run()
	return b
}

func (b *background) Show(p *video.Picture) *view.Picture {
	if p != b.given {
		select {
		case <-b.newest:
		default:
		}
		b.given = p
		b.newest <- p
	}
	return b.shown.Load()
}

func (b *background) Close() { close(b.newest) }

func (b *background) run() {
	var decoder video.Decoder
	var canvas *drawlist.Canvas
	for p := range b.newest {
		// A damaged patch is drawn black, which tells the player all that they can use.
		changed, _ := decoder.Draw(p)
		if canvas != nil && canvas.Size() == p.Size {
			canvas.Paint(decoder.Pixels, changed...)
			continue
		}
		canvas = drawlist.NewCanvas(p.Size)
		canvas.Paint(decoder.Pixels, decoder.Pixels.Rect)
		b.shown.Store(&view.Picture{Width: p.Size.X, Height: p.Size.Y, Moving: canvas})
	}
}
