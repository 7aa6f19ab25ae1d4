//nolint:unused // The runtime reads and writes fields that we do not.
package openxr

import (
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// These types have the layout of OpenXR 1.0's structures of the same names.

type (
	handle uint64
	path   uint64
)

// Time is the runtime's own clock, in nanoseconds. It is never a network clock.
type Time int64

// header starts most structures.
type header struct {
	kind uint32
	next unsafe.Pointer
}

// The kinds of structure.
const (
	kindExtensionProperties   = 2
	kindInstanceCreateInfo    = 3
	kindSystemGetInfo         = 4
	kindViewLocateInfo        = 6
	kindView                  = 7
	kindSessionCreateInfo     = 8
	kindSwapchainCreateInfo   = 9
	kindSessionBeginInfo      = 10
	kindViewState             = 11
	kindFrameEndInfo          = 12
	kindHapticVibration       = 13
	kindEventDataBuffer       = 16
	kindInstanceLossPending   = 17
	kindSessionStateChanged   = 18
	kindActionStateBoolean    = 23
	kindActionStateFloat      = 24
	kindActionStateVector     = 25
	kindActionSetCreateInfo   = 28
	kindActionCreateInfo      = 29
	kindInstanceProperties    = 32
	kindFrameWaitInfo         = 33
	kindProjection            = 35
	kindReferenceSpaceInfo    = 37
	kindActionSpaceInfo       = 38
	kindSpaceChangePending    = 40
	kindViewConfigurationView = 41
	kindSpaceLocation         = 42
	kindFrameState            = 44
	kindFrameBeginInfo        = 46
	kindProjectionView        = 48
	kindSuggestedBindings     = 51
	kindProfileState          = 53
	kindImageAcquireInfo      = 55
	kindImageWaitInfo         = 56
	kindImageReleaseInfo      = 57
	kindActionStateGetInfo    = 58
	kindHapticActionInfo      = 59
	kindActionSetsAttachInfo  = 60
	kindActionsSyncInfo       = 61
	kindSwapchainImage        = 1000023004
	kindGraphicsRequirements  = 1000023005
)

// The flags of a location.
const (
	orientationValid = 1 << iota
	positionValid
	_
	positionTracked
)

const primaryStereo = 2

type pose struct {
	rotation mgl32.Vec4
	position mgl32.Vec3
}

var identity = pose{rotation: mgl32.Vec4{0, 0, 0, 1}}

type (
	extensionProperties struct {
		header
		name    [128]byte
		version uint32
	}
	instanceCreateInfo struct {
		header
		flags              uint64
		application        [128]byte
		applicationVersion uint32
		engine             [128]byte
		engineVersion      uint32
		apiVersion         uint64
		layers, extensions list[*byte]
	}
	instanceProperties struct {
		header
		version uint64
		name    [128]byte
	}
	// choice is a structure that holds one enumerated value.
	choice struct {
		header
		value uint32
	}
	graphicsRequirements struct {
		header
		least, most uint64
	}
	sessionCreateInfo struct {
		header
		flags  uint64
		system handle
	}
	referenceSpaceInfo struct {
		header
		space uint32
		pose  pose
	}
	// event has the fields of the two events that we read, and room for any other.
	event struct {
		header
		session handle
		// value is a session's state, or a kind of reference space.
		value uint32
		time  Time
		_     [4000 - 24]byte
	}
	spaceLocation struct {
		header
		flags uint64
		pose  pose
	}
)

type (
	actionSetCreateInfo struct {
		header
		name     [64]byte
		label    [128]byte
		priority uint32
	}
	actionCreateInfo struct {
		header
		name         [64]byte
		sort, nHands uint32
		hands        *path
		label        [128]byte
	}
	binding struct {
		action handle
		path   path
	}
	suggestedBindings struct {
		header
		profile  path
		bindings list[binding]
	}
	profileState struct {
		header
		profile path
	}
	attachInfo struct {
		header
		sets list[handle]
	}
	syncInfo struct {
		header
		sets list[binding]
	}
	// actionInfo names an action on one hand.
	actionInfo struct {
		header
		binding
	}
	actionSpaceInfo struct {
		actionInfo
		pose pose
	}
	actionState[Value uint32 | float32 | mgl32.Vec2] struct {
		header
		value   Value
		changed uint32
		since   Time
		active  uint32
	}
	hapticVibration struct {
		header
		duration             int64
		frequency, amplitude float32
	}
)

type (
	viewConfigurationView struct {
		header
		width, mostWidth, height, mostHeight, samples, mostSamples uint32
	}
	swapchainCreateInfo struct {
		header
		flags, usage                                  uint64
		format                                        int64
		samples, width, height, faces, layers, levels uint32
	}
	imageWaitInfo struct {
		header
		timeout int64
	}
	frameState struct {
		header
		time         Time
		period       int64
		shouldRender uint32
	}
	viewLocateInfo struct {
		header
		configuration uint32
		time          Time
		space         handle
	}
	viewState struct {
		header
		flags uint64
	}
	eyeView struct {
		header
		pose   pose
		angles [4]float32
	}
	projectionView struct {
		header
		pose                pose
		angles              [4]float32
		swapchain           handle
		x, y, width, height int32
		layer               uint32
	}
	projection struct {
		header
		flags uint64
		space handle
		views list[projectionView]
	}
	frameEndInfo struct {
		header
		time           Time
		blend, nLayers uint32
		layers         **projection
	}
)

// These are XrNegotiateLoaderInfo and XrNegotiateRuntimeRequest.
type (
	loaderInfo struct {
		kind, version                 uint32
		size                          uintptr
		leastInterface, mostInterface uint32
		leastAPI, mostAPI             uint64
	}
	runtimeRequest struct {
		kind, version    uint32
		size             uintptr
		interfaceVersion uint32
		apiVersion       uint64
		entryPoint       uintptr
	}
)

// list is a count and then a pointer, where the count falls on a pointer's boundary.
type list[Item any] struct {
	count uint32
	first *Item
}

func listOf[Item any](items ...Item) list[Item] {
	return list[Item]{uint32(len(items)), unsafe.SliceData(items)}
}

func (p pose) lifted(by float32) view.Pose {
	return view.Pose{Position: p.position.Add(mgl32.Vec3{0, by, 0}), Rotation: mgl32.Quat{W: p.rotation[3], V: p.rotation.Vec3()}}
}
