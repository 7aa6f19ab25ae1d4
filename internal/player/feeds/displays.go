//go:build !js

package feeds

import (
	"context"
	"errors"
	"fmt"
	"image"
	"io"
	"os"
	"runtime"
	"sync"
	"time"

	"github.com/jezek/xgb"
	"github.com/kbinani/screenshot"
	"golang.org/x/image/draw"

	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/render/drawlist"
)

const (
	// Displays are listed again after listPeriod.
	listPeriod = 2 * time.Second
	// A display that is too large is halved, which keeps its text sharp and its scrolling cheap, if that leaves leastRows.
	leastRows = 900
	// A display that cannot be captured, as while the computer is locked, is tried for so long before sharing ends.
	patience = 5 * time.Second

	inBrowser = "You can share from a browser instead: Invite has the link"
)

// system takes turns at the library, whose X11 connections share unguarded tables.
var system sync.Mutex

// It would complain at every frame where there is no .Xauthority.
func init() { xgb.Logger.SetOutput(io.Discard) }

// Displays are the app's [Devices]. The zero value is ready.
type Displays struct {
	names    []string
	listedAt time.Time
}

func (d *Displays) List(kind video.Kind) ([]string, error) {
	switch {
	case kind == video.Camera:
		return nil, errors.New("the app cannot use a camera. " + inBrowser)
	case runtime.GOOS != "windows" && runtime.GOOS != "darwin" && os.Getenv("XDG_SESSION_TYPE") == "wayland":
		return nil, errors.New("the app cannot capture a Wayland desktop. " + inBrowser)
	}
	if time.Since(d.listedAt) > listPeriod && system.TryLock() {
		defer system.Unlock()
		d.names, d.listedAt = nil, time.Now()
		for i := range screenshot.NumActiveDisplays() {
			size := screenshot.GetDisplayBounds(i).Size()
			d.names = append(d.names, fmt.Sprintf("Display %d, %d × %d", i+1, size.X, size.Y))
		}
	}
	if d.names == nil {
		return nil, errors.New("this copy of the app finds no display that it can capture. " + inBrowser)
	}
	return d.names, nil
}

func (*Displays) Open(_ context.Context, _ video.Kind, which int) (func() (*video.Picture, error), error) {
	encoder, workedAt := video.Encoder{Kind: video.Screen}, time.Now()
	var last *video.Picture
	return func() (*video.Picture, error) {
		frame, err := shoot(which)
		switch {
		case err == nil:
			workedAt = time.Now()
			last, err = encoder.Encode(fitted(frame))
		case last != nil && time.Since(workedAt) < patience:
			err = nil
		default:
			err = fmt.Errorf("the display could not be captured (%w). Check that it is connected and that the system lets Tandem record it, and try again", err)
		}
		return last, err
	}, nil
}

func shoot(display int) (*image.RGBA, error) {
	system.Lock()
	defer system.Unlock()
	bounds := screenshot.GetDisplayBounds(display)
	if bounds.Empty() {
		return nil, errors.New("it has gone")
	}
	return screenshot.CaptureRect(bounds)
}

// fitted makes a frame small enough to send.
func fitted(frame *image.RGBA) *image.RGBA {
	size := frame.Rect.Size()
	most := image.Pt(video.Screen.Fit(size.X, size.Y))
	if most == size {
		return frame
	}
	if size.Y/2 >= leastRows {
		half := image.NewRGBA(image.Rectangle{Max: drawlist.Halved(size)})
		drawlist.Reduce(half, frame)
		return fitted(half)
	}
	smaller := image.NewRGBA(image.Rectangle{Max: most})
	draw.ApproxBiLinear.Scale(smaller, smaller.Rect, frame, frame.Rect, draw.Src, nil)
	return smaller
}
