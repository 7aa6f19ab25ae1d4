package gl

import (
	"errors"
	"sync"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/tandem-vr/tandem/internal/vr/xr/native"
)

// platform is a GLX context on a pbuffer.
type platform struct {
	x struct {
		InitThreads     func() int32
		OpenDisplay     func(name *byte) uintptr
		CloseDisplay    func(display uintptr) int32
		DefaultScreen   func(display uintptr) int32
		SetErrorHandler func(handler uintptr) uintptr
		Free            func(*uintptr) int32
	}
	glx struct {
		GetProcAddressARB  func(string) uintptr
		ChooseFBConfig     func(display uintptr, screen int32, attributes, count *int32) *uintptr
		GetFBConfigAttrib  func(display, config uintptr, name int32, value *uint32) int32
		CreatePbuffer      func(display, config uintptr, attributes *int32) uintptr
		MakeContextCurrent func(display, draw, read, context uintptr) int32
		DestroyContext     func(display, context uintptr)
	}
	// binding is an XrGraphicsBindingOpenGLXlibKHR.
	binding struct {
		kind                      uint32
		next, display             uintptr
		visual                    uint32
		config, drawable, context uintptr
	}
}

// ignoreError replaces Xlib's handler, which ends the process when a version of OpenGL is not to be had.
var ignoreError = sync.OnceValue(func() uintptr { return purego.NewCallback(func(_, _ uintptr) uintptr { return 0 }) })

func (p *platform) open(attributes []int32) error {
	if _, err := native.Load("libX11.so.6", &p.x, "X"); err != nil {
		return err
	}
	if _, err := native.Load("libGL.so.1", &p.glx, "glX"); err != nil {
		return err
	}
	var modern struct {
		CreateContextAttribsARB func(display, config, share uintptr, direct int32, attributes *int32) uintptr
	}
	if err := native.Bind(&modern, "glX", p.find); err != nil {
		return err
	}
	p.x.InitThreads()
	p.x.SetErrorHandler(ignoreError())
	b := &p.binding
	if b.display = p.x.OpenDisplay(nil); b.display == 0 {
		return errors.New("there is no X display (under Wayland, it needs XWayland)")
	}
	const drawableType, windowAndPbuffer, redSize, visualID, height, width = 0x8010, 5, 8, 0x800B, 0x8040, 0x8041
	configs := p.glx.ChooseFBConfig(b.display, p.x.DefaultScreen(b.display), &[]int32{drawableType, windowAndPbuffer, redSize, 8, 0}[0], new(int32))
	if configs == nil {
		return errors.New("the X display has no OpenGL")
	}
	b.kind, b.config = 1000023001, *configs
	p.x.Free(configs)
	p.glx.GetFBConfigAttrib(b.display, b.config, visualID, &b.visual)
	b.drawable = p.glx.CreatePbuffer(b.display, b.config, &[]int32{width, 16, height, 16, 0}[0])
	if b.context = modern.CreateContextAttribsARB(b.display, b.config, 0, 1, &attributes[0]); b.context == 0 {
		return errors.New("the graphics driver does not have that version")
	}
	return p.Rebind()
}

func (p *platform) find(name string) uintptr { return p.glx.GetProcAddressARB(name) }

// Binding is what an OpenXR session is told of the context.
func (p *platform) Binding() unsafe.Pointer { return unsafe.Pointer(&p.binding) }

// Rebind makes the context current again. Some OpenXR runtimes switch to their own.
func (p *platform) Rebind() error {
	if b := &p.binding; p.glx.MakeContextCurrent(b.display, b.drawable, b.drawable, b.context) == 0 {
		return errors.New("the OpenGL context cannot be made current")
	}
	return nil
}

// Close frees the context and all that was made in it.
func (p *platform) Close() {
	b := &p.binding
	if b.context != 0 {
		p.glx.MakeContextCurrent(b.display, 0, 0, 0)
		p.glx.DestroyContext(b.display, b.context)
	}
	if b.display != 0 {
		p.x.CloseDisplay(b.display)
	}
}
