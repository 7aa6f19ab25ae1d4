// Package openxr reaches a PC's OpenXR runtime: an
// [Instance], then a [Session] for poses, buttons and haptics, then a [Display] for frames.
package openxr

import (
	"fmt"

	"github.com/tandem-vr/tandem/internal/vr/xr/native"
)

const (
	extensionOpenGL     = "XR_KHR_opengl_enable"
	extensionHeadless   = "XR_MND_headless"
	extensionLocalFloor = "XR_EXT_local_floor"
)

// Instance is a connection to the runtime.
type Instance struct {
	// Runtime is its name.
	Runtime string

	find           entryPoint
	xr             calls
	handle, system handle
	offered        map[string]bool
}

// Open connects to the active runtime. The loader is the file of Khronos's loader, [NoLoader],
// or empty for the system's if it has one. A headless instance has no graphics.
func Open(loader string, headless bool) (in *Instance, err error) {
	in = &Instance{offered: map[string]bool{}}
	if in.find, err = load(loader); err != nil {
		return nil, err
	}
	var global globalCalls
	if err := bind(in, &global); err != nil {
		return nil, err
	}
	offered, r := enumerate(extensionProperties{header: header{kind: kindExtensionProperties}}, func(capacity uint32, count *uint32, out *extensionProperties) result {
		return global.EnumerateInstanceExtensionProperties(nil, capacity, count, out)
	})
	if r < 0 {
		return nil, ErrNoRuntime
	}
	for _, e := range offered {
		in.offered[text(e.name[:])] = true
	}
	wanted := []string{extensionOpenGL, extensionLocalFloor}
	switch {
	case headless && (!in.offered[extensionHeadless] || !in.offered[extensionClock]):
		return nil, fmt.Errorf("this OpenXR runtime cannot give input without pictures (it needs %s and %s): leave out --input-only", extensionHeadless, extensionClock)
	case headless:
		wanted = []string{extensionHeadless, extensionClock, extensionLocalFloor}
	case !in.offered[extensionOpenGL]:
		return nil, fmt.Errorf("this OpenXR runtime does not take OpenGL (it lacks %s): make another one active, such as SteamVR", extensionOpenGL)
	}
	var names []*byte
	for _, name := range wanted {
		if in.offered[name] {
			names = append(names, &[]byte(name + "\x00")[0])
		}
	}
	info := &instanceCreateInfo{header: header{kind: kindInstanceCreateInfo}, apiVersion: 1 << 48, extensions: listOf(names...)}
	copy(info.application[:], "Tandem")
	switch r := global.CreateInstance(info, &in.handle); {
	case r == layerMissing:
		return nil, r.err("load an API layer that XR_ENABLE_API_LAYERS names")
	case r < 0:
		return nil, fmt.Errorf("%w (XrResult %d)", ErrNotReady, r)
	}
	if err := bind(in, &in.xr); err != nil {
		return nil, fmt.Errorf("this OpenXR runtime is incomplete: %w", err)
	}
	properties := &instanceProperties{header: header{kind: kindInstanceProperties}}
	in.xr.GetInstanceProperties(in.handle, properties)
	in.Runtime = text(properties.name[:])
	return in, nil
}

// bind fills a table of the runtime's functions.
func bind[Table any](in *Instance, table *Table) error {
	return native.Bind(table, "xr", func(name string) (address uintptr) {
		in.find(in.handle, name, &address)
		return address
	})
}

// FindHeadset returns [ErrNoHeadset] until one is connected.
func (in *Instance) FindHeadset() error {
	const headMounted = 1
	r := in.xr.GetSystem(in.handle, &choice{header{kind: kindSystemGetInfo}, headMounted}, &in.system)
	if r == headsetUnavailable || r == notAHeadset {
		return ErrNoHeadset
	}
	return r.err("find the headset")
}

// LeastOpenGL returns the oldest OpenGL that the runtime takes. It must be asked before a session with graphics.
func (in *Instance) LeastOpenGL() (major, minor int32, err error) {
	var xr struct {
		GetOpenGLGraphicsRequirementsKHR func(instance, system handle, out *graphicsRequirements) result
	}
	if err := bind(in, &xr); err != nil {
		return 0, 0, err
	}
	needs := &graphicsRequirements{header: header{kind: kindGraphicsRequirements}}
	err = xr.GetOpenGLGraphicsRequirementsKHR(in.handle, in.system, needs).err("say which OpenGL it needs")
	return int32(needs.least >> 48), int32(needs.least >> 32 & 0xffff), err
}

// Close frees the instance and all that was made from it.
func (in *Instance) Close() { in.xr.DestroyInstance(in.handle) }
