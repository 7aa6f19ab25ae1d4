package gl

import (
	"errors"
	"unsafe"

	"github.com/tandem-vr/tandem/internal/vr/xr/native"
)

// pixelFormat is a PIXELFORMATDESCRIPTOR.
type pixelFormat struct {
	size, version    uint16
	flags            uint32
	kind, colourBits uint8
	_                [30]byte
}

// platform is a WGL context on a window that is never shown.
type platform struct {
	user struct {
		CreateWindowExA func(extended uint32, class, title string, style uint32, x, y, width, height int32, parent, menu, module, parameter uintptr) uintptr
		GetDC           func(window uintptr) uintptr
		ReleaseDC       func(window, device uintptr) int32
		DestroyWindow   func(window uintptr) int32
	}
	gdi struct {
		ChoosePixelFormat func(device uintptr, wanted *pixelFormat) int32
		SetPixelFormat    func(device uintptr, format int32, wanted *pixelFormat) int32
	}
	wgl struct {
		GetProcAddress func(string) uintptr
		CreateContext  func(device uintptr) uintptr
		MakeCurrent    func(device, context uintptr) int32
		DeleteContext  func(context uintptr) int32
	}
	library native.Library
	window  uintptr
	// binding is an XrGraphicsBindingOpenGLWin32KHR.
	binding struct {
		kind                  uint32
		next, device, context uintptr
	}
}

func (p *platform) open(attributes []int32) (err error) {
	// Choosing a pixel format needs opengl32 to be loaded already.
	if p.library, err = native.Load("opengl32.dll", &p.wgl, "wgl"); err != nil {
		return err
	}
	if _, err := native.Load("user32.dll", &p.user, ""); err != nil {
		return err
	}
	if _, err := native.Load("gdi32.dll", &p.gdi, ""); err != nil {
		return err
	}
	const clipSiblingsAndChildren, drawToWindow, supportOpenGL = 0x06000000, 0x04, 0x20
	if p.window = p.user.CreateWindowExA(0, "STATIC", "Tandem", clipSiblingsAndChildren, 0, 0, 16, 16, 0, 0, 0, 0); p.window == 0 {
		return errors.New("no window can be made")
	}
	b := &p.binding
	b.kind, b.device = 1000023000, p.user.GetDC(p.window)
	wanted := &pixelFormat{size: uint16(unsafe.Sizeof(pixelFormat{})), version: 1, flags: drawToWindow | supportOpenGL, colourBits: 32}
	if p.gdi.SetPixelFormat(b.device, p.gdi.ChoosePixelFormat(b.device, wanted), wanted) == 0 {
		return errors.New("the graphics driver has no OpenGL")
	}

	// Only through an old context can a modern one be asked for.
	old := p.wgl.CreateContext(b.device)
	defer p.wgl.DeleteContext(old)
	p.wgl.MakeCurrent(b.device, old)
	var modern struct {
		CreateContextAttribsARB func(device, share uintptr, attributes *int32) uintptr
	}
	if err := native.Bind(&modern, "wgl", p.find); err != nil {
		return err
	}
	if b.context = modern.CreateContextAttribsARB(b.device, 0, &attributes[0]); b.context == 0 {
		return errors.New("the graphics driver does not have that version")
	}
	return p.Rebind()
}

// find allows for drivers that fail with -1 to 3, as they do for the functions of OpenGL 1.1.
func (p *platform) find(name string) uintptr {
	if address := p.wgl.GetProcAddress(name); address > 3 && address != ^uintptr(0) {
		return address
	}
	return p.library.Find(name)
}

// Binding is what an OpenXR session is told of the context.
func (p *platform) Binding() unsafe.Pointer { return unsafe.Pointer(&p.binding) }

// Rebind makes the context current again. Some OpenXR runtimes switch to their own.
func (p *platform) Rebind() error {
	if p.wgl.MakeCurrent(p.binding.device, p.binding.context) == 0 {
		return errors.New("the OpenGL context cannot be made current")
	}
	return nil
}

// Close frees the context and all that was made in it.
func (p *platform) Close() {
	if p.binding.context != 0 {
		p.wgl.MakeCurrent(0, 0)
		p.wgl.DeleteContext(p.binding.context)
	}
	if p.window != 0 {
		p.user.ReleaseDC(p.window, p.binding.device)
		p.user.DestroyWindow(p.window)
	}
}
