package openxr

import (
	"bytes"
	"errors"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

// The failures that a caller acts on. The first three may pass, and their text says what to do meanwhile.
var (
	ErrNoRuntime = errors.New("no OpenXR runtime is active: start Quest Link, SteamVR, Virtual Desktop or WiVRn, " +
		"and make it the OpenXR runtime in its settings. Tandem will carry on")
	// ErrNotReady is all that Monado says while it is stopped, and SteamVR while it has no headset.
	ErrNotReady = errors.New("the OpenXR runtime is not running, or has no headset: start it and connect the headset, and Tandem will carry on")
	// ErrLost means that the runtime or the headset went away, and all must be opened again.
	ErrLost      = errors.New("the headset was disconnected: waiting for it to come back")
	ErrNoHeadset = errors.New("no headset is connected")
	// ErrWrongGPU means that the OpenGL context is not on the GPU that drives the headset.
	ErrWrongGPU = errors.New("the headset is on another graphics card than Tandem")
	// ErrExited means that the user quit from the runtime's own menu.
	ErrExited = errors.New("the headset asked to quit")
)

// result is a failure if negative.
type result int32

const (
	success            result = 0
	eventUnavailable   result = 4
	runtimeFailure     result = -2
	instanceLost       result = -13
	sessionLost        result = -17
	systemInvalid      result = -18
	pathUnsupported    result = -22
	notAHeadset        result = -34
	headsetUnavailable result = -35
	layerMissing       result = -36
	wrongGPU           result = -38
	runtimeUnavailable result = -51
)

func (r result) err(doing string) error {
	switch {
	case r >= 0:
		return nil
	case r == instanceLost, r == sessionLost:
		return ErrLost
	case r == runtimeFailure, r == runtimeUnavailable, r == systemInvalid:
		// A runtime whose service has stopped may give any of these.
		return fmt.Errorf("%w (the runtime failed to %s, with XrResult %d)", ErrLost, doing, r)
	case r == wrongGPU:
		return ErrWrongGPU
	}
	return fmt.Errorf("the OpenXR runtime failed to %s (XrResult %d)", doing, r)
}

// globalCalls are the functions that need no instance, without their prefix.
type globalCalls struct {
	EnumerateInstanceExtensionProperties func(layer *byte, capacity uint32, count *uint32, out *extensionProperties) result
	CreateInstance                       func(*instanceCreateInfo, *handle) result
}

// calls are an instance's functions.
type calls struct {
	DestroyInstance       func(handle) result
	GetInstanceProperties func(handle, *instanceProperties) result
	GetSystem             func(handle, *choice, *handle) result
	PollEvent             func(handle, *event) result
	StringToPath          func(handle, string, *path) result

	CreateSession            func(handle, *sessionCreateInfo, *handle) result
	DestroySession           func(handle) result
	BeginSession             func(handle, *choice) result
	EndSession               func(handle) result
	EnumerateReferenceSpaces func(session handle, capacity uint32, count, out *uint32) result
	CreateReferenceSpace     func(handle, *referenceSpaceInfo, *handle) result
	LocateSpace              func(space, base handle, at Time, out *spaceLocation) result

	CreateActionSet                   func(handle, *actionSetCreateInfo, *handle) result
	CreateAction                      func(handle, *actionCreateInfo, *handle) result
	CreateActionSpace                 func(handle, *actionSpaceInfo, *handle) result
	SuggestInteractionProfileBindings func(handle, *suggestedBindings) result
	AttachSessionActionSets           func(handle, *attachInfo) result
	GetCurrentInteractionProfile      func(session handle, hand path, out *profileState) result
	SyncActions                       func(handle, *syncInfo) result
	GetActionStateBoolean             func(handle, *actionInfo, *actionState[uint32]) result
	GetActionStateFloat               func(handle, *actionInfo, *actionState[float32]) result
	GetActionStateVector2f            func(handle, *actionInfo, *actionState[mgl32.Vec2]) result
	ApplyHapticFeedback               func(handle, *actionInfo, *hapticVibration) result

	EnumerateViewConfigurationViews func(instance, system handle, configuration, capacity uint32, count *uint32, out *viewConfigurationView) result
	EnumerateSwapchainFormats       func(session handle, capacity uint32, count *uint32, out *int64) result
	CreateSwapchain                 func(handle, *swapchainCreateInfo, *handle) result
	EnumerateSwapchainImages        func(swapchain handle, capacity uint32, count *uint32, out *choice) result
	AcquireSwapchainImage           func(handle, *header, *uint32) result
	WaitSwapchainImage              func(handle, *imageWaitInfo) result
	ReleaseSwapchainImage           func(handle, *header) result
	WaitFrame                       func(handle, *header, *frameState) result
	BeginFrame                      func(handle, *header) result
	LocateViews                     func(session handle, info *viewLocateInfo, state *viewState, capacity uint32, count *uint32, out *eyeView) result
	EndFrame                        func(handle, *frameEndInfo) result
}

// enumerate asks how many items there are, and then for the items, each of which starts as blank.
func enumerate[Item any](blank Item, call func(capacity uint32, count *uint32, out *Item) result) ([]Item, result) {
	var count uint32
	if r := call(0, &count, nil); r < 0 || count == 0 {
		return nil, r
	}
	items := slices.Repeat([]Item{blank}, int(count))
	r := call(count, &count, &items[0])
	return items[:min(int(count), len(items))], r
}

func text(field []byte) string {
	before, _, _ := bytes.Cut(field, []byte{0})
	return string(before)
}
