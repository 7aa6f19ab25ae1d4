package clipboard

import (
	"encoding/binary"
	"errors"
	"fmt"
	"unsafe"

	"github.com/ebitengine/purego"
)

// Numbers of the X protocol.
const (
	inputOnly        = 2
	atomAtom         = 4
	atomString       = 31
	selectionRequest = 30
	selectionNotify  = 31
	eventSize        = 32
)

// xcb is a connection to the X server. Unlike Xlib, its library is safe across
// threads and does not end the process on an error.
type xcb struct {
	handle uintptr
	window uint32

	flush             func(c uintptr) int32
	free              func(p unsafe.Pointer)
	waitForEvent      func(c uintptr) unsafe.Pointer
	internAtom        func(c uintptr, onlyIfExists uint8, length uint16, name string) uint32
	internAtomReply   func(c uintptr, cookie uint32, err uintptr) unsafe.Pointer
	setSelectionOwner func(c uintptr, owner, selection, time uint32) uint32
	convertSelection  func(c uintptr, requestor, selection, target, property, time uint32) uint32
	changeProperty    func(c uintptr, mode uint8, window, property, kind uint32, format uint8, length uint32, data []byte) uint32
	getProperty       func(c uintptr, remove uint8, window, property, kind, offset, words uint32) uint32
	getPropertyReply  func(c uintptr, cookie uint32, err uintptr) unsafe.Pointer
	sendEvent         func(c uintptr, propagate uint8, destination, mask uint32, event []byte) uint32
}

func dial() (*xcb, error) {
	library, err := purego.Dlopen("libxcb.so.1", purego.RTLD_NOW)
	if err != nil {
		return nil, fmt.Errorf("the clipboard needs libxcb: %w", err)
	}
	var (
		x            xcb
		connect      func(display, screen uintptr) uintptr
		hasError     func(c uintptr) int32
		getSetup     func(c uintptr) unsafe.Pointer
		generateID   func(c uintptr) uint32
		createWindow func(c uintptr, depth uint8, id, parent uint32, x, y int16, w, h, border, class uint16, visual, mask uint32, values uintptr) uint32
	)
	purego.RegisterLibFunc(&connect, library, "xcb_connect")
	purego.RegisterLibFunc(&hasError, library, "xcb_connection_has_error")
	purego.RegisterLibFunc(&getSetup, library, "xcb_get_setup")
	purego.RegisterLibFunc(&generateID, library, "xcb_generate_id")
	purego.RegisterLibFunc(&createWindow, library, "xcb_create_window")
	purego.RegisterLibFunc(&x.flush, library, "xcb_flush")
	purego.RegisterLibFunc(&x.free, library, "free")
	purego.RegisterLibFunc(&x.waitForEvent, library, "xcb_wait_for_event")
	purego.RegisterLibFunc(&x.internAtom, library, "xcb_intern_atom")
	purego.RegisterLibFunc(&x.internAtomReply, library, "xcb_intern_atom_reply")
	purego.RegisterLibFunc(&x.setSelectionOwner, library, "xcb_set_selection_owner")
	purego.RegisterLibFunc(&x.convertSelection, library, "xcb_convert_selection")
	purego.RegisterLibFunc(&x.changeProperty, library, "xcb_change_property")
	purego.RegisterLibFunc(&x.getProperty, library, "xcb_get_property")
	purego.RegisterLibFunc(&x.getPropertyReply, library, "xcb_get_property_reply")
	purego.RegisterLibFunc(&x.sendEvent, library, "xcb_send_event")

	x.handle = connect(0, 0)
	if hasError(x.handle) != 0 {
		return nil, errors.New("the clipboard cannot reach the display")
	}
	// The setup has 40 fixed bytes, the vendor's name, 8 bytes for each pixel
	// format, and then the screens, each starting with its root window.
	setup := getSetup(x.handle)
	fixed := bytesAt(setup, 40)
	vendor, formats := int(binary.NativeEndian.Uint16(fixed[24:])), int(fixed[29])
	root := word(bytesAt(unsafe.Add(setup, 40+(vendor+3)&^3+8*formats), 4), 0)
	x.window = generateID(x.handle)
	createWindow(x.handle, 0, x.window, root, 0, 0, 1, 1, 0, inputOnly, 0, 0, 0)
	return &x, nil
}

func (x *xcb) atom(name string) uint32 {
	reply := x.internAtomReply(x.handle, x.internAtom(x.handle, 0, uint16(len(name)), name), 0)
	if reply == nil {
		return 0
	}
	defer x.free(reply)
	return word(bytesAt(reply, eventSize), 2)
}

// take removes a text property from our window and returns it.
func (x *xcb) take(property uint32) string {
	reply := x.getPropertyReply(x.handle, x.getProperty(x.handle, 1, x.window, property, 0, 0, maxBytes/4), 0)
	if reply == nil {
		return ""
	}
	defer x.free(reply)
	header := bytesAt(reply, eventSize)
	if header[1] != 8 {
		return ""
	}
	return string(bytesAt(unsafe.Add(reply, eventSize), int(word(header, 4))))
}

// next waits for an event. It returns false once the connection has ended.
func (x *xcb) next() (event [eventSize]byte, ok bool) {
	p := x.waitForEvent(x.handle)
	if p == nil {
		return event, false
	}
	defer x.free(p)
	return [eventSize]byte(bytesAt(p, eventSize)), true
}

func bytesAt(p unsafe.Pointer, n int) []byte { return unsafe.Slice((*byte)(p), n) }

func word(message []byte, i int) uint32 { return binary.NativeEndian.Uint32(message[4*i:]) }

func words(values ...uint32) []byte {
	var b []byte
	for _, v := range values {
		b = binary.NativeEndian.AppendUint32(b, v)
	}
	return b
}
