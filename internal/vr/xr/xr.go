// Package xr is the bridge between a PC's OpenXR runtime and the app. It sends
// the head and controllers to the app's bridge socket, and draws and rumbles as
// the app tells it.
package xr

import (
	"context"
	"errors"
	"runtime"
	"strings"
	"time"
	"unsafe"

	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/internal/vr/xr/gl"
	"github.com/tandem-vr/tandem/internal/vr/xr/openxr"
	"github.com/tandem-vr/tandem/internal/vr/xr/stereo"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	searchInterval = 500 * time.Millisecond
	// runtimeInterval is longer, because each try may start the runtime's own programs.
	runtimeInterval = 2 * time.Second
	sleepInterval   = 50 * time.Millisecond
	// inputInterval paces a session that has no frames to do it.
	inputInterval = time.Second / 120
)

// Options say how to bridge.
type Options struct {
	// Bridge is the URL of the app's bridge socket.
	Bridge string
	// InputOnly draws nothing in the headset.
	InputOnly bool
	// Loader is the file of the OpenXR loader, if not the system's, or "none".
	Loader string
	// Say is told, in a sentence, of each change that the user should know about.
	Say func(sentence string)
}

// Run waits for a runtime and a headset, and bridges them until the context ends, the
// user quits in the headset, or something fails.
func Run(ctx context.Context, o Options) error {
	// An OpenGL context belongs to a thread.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	say, said := o.Say, ""
	o.Say = func(sentence string) {
		if sentence != said {
			say(sentence)
		}
		said = sentence
	}
	for ; ctx.Err() == nil; pause(ctx, runtimeInterval) {
		switch err := runOnce(ctx, o); {
		case errors.Is(err, openxr.ErrLost), errors.Is(err, openxr.ErrNoRuntime), errors.Is(err, openxr.ErrNotReady):
			// Errors that were joined have a line each.
			o.Say(strings.ReplaceAll(err.Error(), "\n", "; "))
		case errors.Is(err, openxr.ErrWrongGPU):
			return restartOnFastGPU(ctx, err, o.Say)
		case errors.Is(err, openxr.ErrExited):
			return nil
		default:
			return err
		}
	}
	return ctx.Err()
}

func runOnce(ctx context.Context, o Options) error {
	instance, err := openxr.Open(o.Loader, o.InputOnly)
	if err != nil {
		return err
	}
	var graphics *gl.Context
	defer func() {
		// A runtime may use the context until its instance has gone.
		if instance.Close(); graphics != nil {
			graphics.Close()
		}
	}()
	if err := awaitHeadset(ctx, instance, o.Say); err != nil {
		return err
	}
	var binding unsafe.Pointer
	if !o.InputOnly {
		major, minor, err := instance.LeastOpenGL()
		if err != nil {
			return err
		}
		if graphics, err = gl.NewContext(major, minor); err != nil {
			return err
		}
		binding = graphics.Binding()
	}
	h := &headset{graphics: graphics}
	if h.session, err = instance.NewSession(binding); err != nil {
		return err
	}
	defer h.close()
	if !o.InputOnly {
		if err := h.openDisplay(); err != nil {
			return err
		}
	}
	if h.link, err = dial(ctx, o.Bridge, !o.InputOnly, h.session.Rumble); err != nil {
		return err
	}
	defer h.link.close()
	o.Say("connected to the headset through " + instance.Runtime)
	return h.run(ctx)
}

func awaitHeadset(ctx context.Context, instance *openxr.Instance, say func(string)) error {
	for ctx.Err() == nil {
		if err := instance.FindHeadset(); !errors.Is(err, openxr.ErrNoHeadset) {
			return err
		}
		say("no headset is connected to " + instance.Runtime + ": put it on and start its link to this PC, and Tandem will carry on")
		pause(ctx, searchInterval)
	}
	return ctx.Err()
}

func pause(ctx context.Context, length time.Duration) {
	select {
	case <-ctx.Done():
	case <-time.After(length):
	}
}

// headset is one session and its link to the app.
type headset struct {
	session *openxr.Session
	link    *link
	// These are nil if nothing is drawn.
	graphics *gl.Context
	display  *openxr.Display
	renderer *stereo.Renderer
	scene    sight.Scene
}

// close lets the GPU finish first. Closing the session frees the images, and a driver that is still drawing into one crashes.
func (h *headset) close() {
	if h.graphics != nil && h.graphics.Rebind() == nil {
		h.graphics.Finish()
	}
	h.session.Close()
}

func (h *headset) openDisplay() (err error) {
	if err = h.graphics.Rebind(); err != nil {
		return err
	}
	if h.display, err = h.session.NewDisplay(); err != nil {
		return err
	}
	if err = h.graphics.Rebind(); err != nil {
		return err
	}
	h.renderer = stereo.New(&h.graphics.Functions, h.display.EyeSize, h.display.Linear)
	return nil
}

func (h *headset) run(ctx context.Context) error {
	for ctx.Err() == nil {
		running, err := h.session.Poll()
		switch {
		case err != nil:
		case !running:
			err = h.link.send(&pb.Controls{})
			pause(ctx, sleepInterval)
		case h.display == nil:
			var now openxr.Time
			if now, err = h.session.Now(); err == nil {
				_, err = h.sendControls(now)
			}
			pause(ctx, inputInterval)
		default:
			err = h.frame()
		}
		if err != nil {
			return err
		}
	}
	return ctx.Err()
}

func (h *headset) sendControls(at openxr.Time) (*pb.Controls, error) {
	controls, err := h.session.Controls(at)
	if err != nil {
		return nil, err
	}
	return controls, h.link.send(controls)
}

func (h *headset) frame() error {
	frame, err := h.display.Begin()
	if err != nil {
		return err
	}
	controls, err := h.sendControls(frame.Time)
	if err != nil {
		return err
	}
	return h.display.End(frame, func(eyes [2]openxr.Eye, texture uint32) error {
		if err := h.graphics.Rebind(); err != nil {
			return err
		}
		h.link.compose(&h.scene, eyes, controls)
		return h.renderer.Draw(&h.scene, eyes, texture)
	})
}
