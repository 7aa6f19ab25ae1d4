package video

import (
	"math"

	"github.com/tandem-vr/tandem/scene/view"
)

// Kind has the values of input.proto's Feed.
type Kind uint8

// A player can send one feed of each kind.
const (
	Screen Kind = iota + 1
	Camera
)

// maxSide bounds a picture's width and height.
const maxSide = 4096

func (k Kind) String() string {
	if k == Screen {
		return "screen"
	}
	return "camera"
}

// maxPixels bounds a picture's area.
func (k Kind) maxPixels() int {
	if k == Screen {
		return 2560 * 1600
	}
	return 640 * 480
}

// maxBytes bounds a picture's patches together.
func (k Kind) maxBytes() int {
	if k == Screen {
		return 4 << 20
	}
	return 256 << 10
}

// MaxUpdate bounds what [Picture.Since] returns for a picture of the kind.
func (k Kind) MaxUpdate() int { return k.maxBytes() + 32*maxPlaces }

// Fit returns the largest size of the same shape that a picture of the kind may have, and that is no larger than the one given.
func (k Kind) Fit(width, height int) (int, int) {
	w, h := float64(max(width, 1)), float64(max(height, 1))
	scale := min(1, maxSide/max(w, h), math.Sqrt(float64(k.maxPixels())/(w*h)))
	return max(1, int(w*scale)), max(1, int(h*scale))
}

// Feed is one player's screen or camera.
type Feed struct {
	Player view.PlayerID
	Kind   Kind
}

// Want asks for a feed, which is drawn about Height pixels high. One that is drawn at under half its own height is sent less often.
type Want struct {
	Feed
	Height int
}

// Source is where feeds come from: a client, or a recording that is being played. Its methods do not block.
type Source interface {
	// Watch replaces what one viewer, such as "window" or "headset", can see. All viewers' feeds are sent.
	Watch(viewer string, wants []Want)
	// Picture returns a feed's newest, or nil if there is none. It is the same pointer until the feed changes.
	Picture(Feed) *Picture
}
