// Package openxr reaches a PC's OpenXR runtime through the Khronos loader: an
// [Instance], then a [Session] for poses, buttons and haptics, then a [Display] for frames.
package openxr

import (
	"fmt"
	"os"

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

	xr             calls
	handle, system handle
	offered        map[string]bool
}

// Open connects to the active runtime, through the loader in a file, or the
// system's if that is empty. A headless instance has no graphics.
func Open(loader string, headless bool) (*Instance, error) {
	in := &Instance{offered: map[string]bool{}}
	if err := in.load(loader); err != nil {
		return nil, err
	}
	offered, r := enumerate(extensionProperties{header: header{kind: kindExtensionProperties}}, func(capacity uint32, count *uint32, out *extensionProperties) result {
		return in.xr.EnumerateInstanceExtensionProperties(nil, capacity, count, out)
	})
	if r < 0 {
		return nil, noRuntime()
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
	// A runtime whose service is not running fails here, with one code or another.
	if r := in.xr.CreateInstance(info, &in.handle); r < 0 {
		return nil, fmt.Errorf("%w (XrResult %d)", noRuntime(), r)
	}
	properties := &instanceProperties{header: header{kind: kindInstanceProperties}}
	in.xr.GetInstanceProperties(in.handle, properties)
	in.Runtime = text(properties.name[:])
	return in, nil
}

func noRuntime() error {
	return fmt.Errorf("%w: start Quest Link, SteamVR, Virtual Desktop or WiVRn, and make it the OpenXR runtime in its settings", ErrNoRuntime)
}

func (in *Instance) load(file string) error {
	files, advice, err := loaders()
	if err != nil {
		return err
	}
	if file != "" {
		files = []string{file}
	}
	// Unless asked to, the loader need not say at length what our errors say in a sentence.
	if _, set := os.LookupEnv("XR_LOADER_DEBUG"); !set {
		_ = os.Setenv("XR_LOADER_DEBUG", "none")
	}
	for _, file := range files {
		if _, err = native.Load(file, &in.xr, "xr"); err == nil {
			return nil
		}
	}
	return fmt.Errorf("%w: %s (%w)", ErrNoLoader, advice, err)
}

// extension binds a table of an extension's functions.
func extension[Table any](in *Instance, table *Table) error {
	return native.Bind(table, "xr", func(name string) (address uintptr) {
		in.xr.GetInstanceProcAddr(in.handle, name, &address)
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
	if err := extension(in, &xr); err != nil {
		return 0, 0, err
	}
	needs := &graphicsRequirements{header: header{kind: kindGraphicsRequirements}}
	err = xr.GetOpenGLGraphicsRequirementsKHR(in.handle, in.system, needs).err("say which OpenGL it needs")
	return int32(needs.least >> 48), int32(needs.least >> 32 & 0xffff), err
}

// Close frees the instance and all that was made from it.
func (in *Instance) Close() { in.xr.DestroyInstance(in.handle) }
