package openxr

import (
	"errors"
	"image"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/view"
)

// formats are OpenGL's, best first: sRGB8_ALPHA8 and sRGB8, then RGBA16F, RGB10_A2 and RGBA8, which hold linear light.
var formats = []int64{0x8C43, 0x8C41, 0x881A, 0x8059, 0x8058}

// Display is one swapchain that holds both eyes, the left on the left.
type Display struct {
	// EyeSize is one eye's half of an image.
	EyeSize image.Point
	// Linear is true if the images are not sRGB.
	Linear bool

	s         *Session
	swapchain handle
	images    []choice
}

// Eye is where an eye is in tracking space, and what it sees.
type Eye struct {
	view.Pose
	// Left, Right, Up and Down are the tangents of the angles to its edges. Left and Down are negative.
	Left, Right, Up, Down float32
}

// NewDisplay makes the swapchain, at the size that the runtime recommends.
func (s *Session) NewDisplay() (*Display, error) {
	xr := &s.in.xr
	views, r := enumerate(viewConfigurationView{header: header{kind: kindViewConfigurationView}}, func(capacity uint32, count *uint32, out *viewConfigurationView) result {
		return xr.EnumerateViewConfigurationViews(s.in.handle, s.in.system, primaryStereo, capacity, count, out)
	})
	if r < 0 || len(views) != 2 {
		return nil, errors.Join(errors.New("the headset does not offer two eyes"), r.err("describe them"))
	}
	offered, r := enumerate(0, func(capacity uint32, count *uint32, out *int64) result {
		return xr.EnumerateSwapchainFormats(s.handle, capacity, count, out)
	})
	best := slices.IndexFunc(formats, func(f int64) bool { return slices.Contains(offered, f) })
	if r < 0 || best < 0 {
		return nil, errors.Join(errors.New("the OpenXR runtime offers no image format that Tandem can draw"), r.err("list them"))
	}
	const colourAttachment, sampled = 0x01, 0x20
	d := &Display{s: s, EyeSize: image.Pt(int(views[0].width), int(views[0].height)), Linear: best > 1}
	info := &swapchainCreateInfo{
		header: header{kind: kindSwapchainCreateInfo}, usage: colourAttachment | sampled, format: formats[best],
		samples: 1, width: 2 * views[0].width, height: views[0].height, faces: 1, layers: 1, levels: 1,
	}
	if err := xr.CreateSwapchain(s.handle, info, &d.swapchain).err("make a swapchain"); err != nil {
		return nil, err
	}
	d.images, r = enumerate(choice{header: header{kind: kindSwapchainImage}}, func(capacity uint32, count *uint32, out *choice) result {
		return xr.EnumerateSwapchainImages(d.swapchain, capacity, count, out)
	})
	return d, r.err("list the swapchain's images")
}

// Frame is one that has begun, and must be ended.
type Frame struct {
	// Time is when it will be seen. Some runtimes give 0 at first.
	Time   Time
	wanted bool
}

// Begin waits until it is time to make a frame.
func (d *Display) Begin() (Frame, error) {
	xr, state := &d.s.in.xr, &frameState{header: header{kind: kindFrameState}}
	if err := xr.WaitFrame(d.s.handle, &header{kind: kindFrameWaitInfo}, state).err("wait for a frame"); err != nil {
		return Frame{}, err
	}
	return Frame{state.time, state.shouldRender != 0}, xr.BeginFrame(d.s.handle, &header{kind: kindFrameBeginInfo}).err("begin a frame")
}

// End finishes a frame. If it is wanted and the eyes can be found, draw fills an OpenGL texture for it.
func (d *Display) End(f Frame, draw func(eyes [2]Eye, texture uint32) error) error {
	// Such a frame cannot be ended; beginning the next discards it.
	if f.Time <= 0 {
		return nil
	}
	const opaque = 1
	end := &frameEndInfo{header: header{kind: kindFrameEndInfo}, time: f.Time, blend: opaque}
	if f.wanted {
		layer, err := d.layer(f.Time, draw)
		if err != nil {
			return err
		}
		if layer != nil {
			end.nLayers, end.layers = 1, &layer
		}
	}
	return d.s.in.xr.EndFrame(d.s.handle, end).err("end a frame")
}

func (d *Display) layer(at Time, draw func([2]Eye, uint32) error) (*projection, error) {
	xr, s := &d.s.in.xr, d.s
	state, found := &viewState{header: header{kind: kindViewState}}, [2]eyeView{{header: header{kind: kindView}}, {header: header{kind: kindView}}}
	r := xr.LocateViews(s.handle, &viewLocateInfo{header{kind: kindViewLocateInfo}, primaryStereo, at, s.base}, state, 2, new(uint32), &found[0])
	if valid := uint64(orientationValid | positionValid); r < 0 || state.flags&valid != valid {
		return nil, r.err("find the eyes")
	}
	var eyes [2]Eye
	views, width := make([]projectionView, 2), int32(d.EyeSize.X)
	for i, v := range found {
		tangent := func(edge int) float32 { return float32(math.Tan(float64(v.angles[edge]))) }
		eyes[i] = Eye{v.pose.lifted(s.lift), tangent(0), tangent(1), tangent(2), tangent(3)}
		views[i] = projectionView{header{kind: kindProjectionView}, v.pose, v.angles, d.swapchain, int32(i) * width, 0, width, int32(d.EyeSize.Y), 0}
	}

	var index uint32
	if err := xr.AcquireSwapchainImage(d.swapchain, &header{kind: kindImageAcquireInfo}, &index).err("give an image"); err != nil {
		return nil, err
	}
	if int(index) >= len(d.images) {
		return nil, errors.New("the OpenXR runtime gave an image that it had not listed")
	}
	const patience, expired = 10e9, 1
	if r := xr.WaitSwapchainImage(d.swapchain, &imageWaitInfo{header{kind: kindImageWaitInfo}, patience}); r == expired {
		return nil, ErrLost
	} else if r < 0 {
		return nil, r.err("free an image")
	}
	err := errors.Join(draw(eyes, d.images[index].value), xr.ReleaseSwapchainImage(d.swapchain, &header{kind: kindImageReleaseInfo}).err("take an image"))
	return &projection{header: header{kind: kindProjection}, space: s.base, views: listOf(views...)}, err
}
