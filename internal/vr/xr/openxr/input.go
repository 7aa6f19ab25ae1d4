package openxr

import (
	"math"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// furthest is the distance from the base space's origin beyond which a pose is not believed, in metres.
const furthest = 45

// The sorts of action.
const (
	sortBoolean   = 1
	sortFloat     = 2
	sortVector    = 3
	sortPose      = 4
	sortVibration = 100
)

// actions are what the app needs of two controllers. The pairs are left, then right.
type actions struct {
	set, grip, aim, trigger, squeeze, stick, primary, secondary, rumble handle

	hands       [2]path
	grips, aims [2]handle
	layouts     map[path]pb.Layout
}

var (
	handPaths = [2]string{"/user/hand/left", "/user/hand/right"}
	profiles  = [...]string{"oculus/touch_controller", "valve/index_controller", "khr/simple_controller"}
	layouts   = [len(profiles)]pb.Layout{1: pb.Layout_LAYOUT_INDEX, 2: pb.Layout_LAYOUT_SIMPLE}
)

func (s *Session) makeActions() error {
	xr, a, instance := &s.in.xr, &s.actions, s.in.handle
	// worst is the lowest result so far, so negative once anything has failed.
	var worst result
	named := func(name string) (p path) {
		worst = min(worst, xr.StringToPath(instance, name, &p))
		return p
	}
	a.hands = [2]path{named(handPaths[0]), named(handPaths[1])}
	set := &actionSetCreateInfo{header: header{kind: kindActionSetCreateInfo}}
	copy(set.name[:], "play")
	copy(set.label[:], "Play")
	if err := xr.CreateActionSet(instance, set, &a.set).err("make an action set"); err != nil {
		return err
	}

	// One path that a profile lacks would fail all of its bindings.
	type sources [len(profiles)][2]string
	both := func(source string) [2]string { return [2]string{source, source} }
	all := func(source string) sources { return sources{both(source), both(source), both(source)} }
	var bindings [len(profiles)][]binding
	for _, action := range []struct {
		handle      *handle
		name, label string
		sort        uint32
		sources     sources
	}{
		{&a.grip, "grip", "Hand", sortPose, all("input/grip/pose")},
		{&a.aim, "aim", "Pointer", sortPose, all("input/aim/pose")},
		{&a.trigger, "trigger", "Grab or choose", sortFloat, sources{both("input/trigger/value"), both("input/trigger/value"), both("input/select/click")}},
		{&a.squeeze, "squeeze", "Grab", sortFloat, sources{both("input/squeeze/value"), both("input/squeeze/value")}},
		{&a.stick, "stick", "Walk or turn", sortVector, sources{both("input/thumbstick"), both("input/thumbstick")}},
		{&a.primary, "primary", "Lower button", sortBoolean, sources{{"input/x/click", "input/a/click"}, both("input/a/click"), both("input/menu/click")}},
		{&a.secondary, "secondary", "Upper button", sortBoolean, sources{{"input/y/click", "input/b/click"}, both("input/b/click")}},
		{&a.rumble, "rumble", "Rumble", sortVibration, all("output/haptic")},
	} {
		info := &actionCreateInfo{header: header{kind: kindActionCreateInfo}, sort: action.sort, nHands: 2, hands: &a.hands[0]}
		copy(info.name[:], action.name)
		copy(info.label[:], action.label)
		worst = min(worst, xr.CreateAction(a.set, info, action.handle))
		for profile, pair := range action.sources {
			for side, source := range pair {
				if source != "" {
					bindings[profile] = append(bindings[profile], binding{*action.handle, named(handPaths[side] + "/" + source)})
				}
			}
		}
	}
	if worst < 0 {
		return worst.err("make an action")
	}

	// A runtime need not know every profile.
	best := pathUnsupported
	a.layouts = map[path]pb.Layout{}
	for i, name := range profiles {
		profile := named("/interaction_profiles/" + name)
		a.layouts[profile] = layouts[i]
		best = max(best, xr.SuggestInteractionProfileBindings(instance, &suggestedBindings{header{kind: kindSuggestedBindings}, profile, listOf(bindings[i]...)}))
	}
	for side, hand := range a.hands {
		worst = min(worst,
			xr.CreateActionSpace(s.handle, &actionSpaceInfo{on(kindActionSpaceInfo, a.grip, hand), identity}, &a.grips[side]),
			xr.CreateActionSpace(s.handle, &actionSpaceInfo{on(kindActionSpaceInfo, a.aim, hand), identity}, &a.aims[side]))
	}
	return min(worst, best, xr.AttachSessionActionSets(s.handle, &attachInfo{header{kind: kindActionSetsAttachInfo}, listOf(a.set)})).err("bind the controllers")
}

func on(kind uint32, action handle, hand path) actionInfo {
	return actionInfo{header{kind: kind}, binding{action, hand}}
}

// Controls returns the head and controllers at a time. Without focus they are empty, which is neutral.
func (s *Session) Controls(at Time) (*pb.Controls, error) {
	r := s.in.xr.SyncActions(s.handle, &syncInfo{header{kind: kindActionsSyncInfo}, listOf(binding{action: s.actions.set})})
	if r != success || !s.focused || at <= 0 {
		return &pb.Controls{}, r.err("read the controllers")
	}
	c := &pb.Controls{
		// A guess at the head is better than none.
		Head: s.locate(s.head, at, orientationValid|positionValid),
		Left: s.controller(view.Left, at), Right: s.controller(view.Right, at),
		TimeUs: int64(at / 1000),
	}
	for _, hand := range s.actions.hands {
		// A controller that is switched off has no profile.
		if in := (&profileState{header: header{kind: kindProfileState}}); s.in.xr.GetCurrentInteractionProfile(s.handle, hand, in) == success {
			c.Layout = max(c.Layout, s.actions.layouts[in.profile])
		}
	}
	if s.moves != 0 && at >= s.moves {
		c.Recentred, s.moves = true, 0
	}
	return c, nil
}

func (s *Session) controller(side view.Side, at Time) *pb.Controller {
	// A guess at a hidden controller snaps back later, and would fling what it holds.
	const tracked = orientationValid | positionValid | positionTracked
	xr, a := &s.in.xr, &s.actions
	stick := state(s, xr.GetActionStateVector2f, kindActionStateVector, a.stick, side)
	return &pb.Controller{
		Grip: s.locate(a.grips[side], at, tracked), Aim: s.locate(a.aims[side], at, tracked),
		Trigger:   limit(state(s, xr.GetActionStateFloat, kindActionStateFloat, a.trigger, side), 0),
		Squeeze:   limit(state(s, xr.GetActionStateFloat, kindActionStateFloat, a.squeeze, side), 0),
		Stick:     &pb.Stick{X: limit(stick[0], -1), Y: limit(stick[1], -1)},
		Primary:   state(s, xr.GetActionStateBoolean, kindActionStateBoolean, a.primary, side) != 0,
		Secondary: state(s, xr.GetActionStateBoolean, kindActionStateBoolean, a.secondary, side) != 0,
	}
}

// limit keeps an axis from least to 1.
func limit(value, least float32) float32 {
	if math.IsNaN(float64(value)) {
		return 0
	}
	return mgl32.Clamp(value, least, 1)
}

// state is neutral for an action that is not bound, or cannot be read.
func state[Value uint32 | float32 | mgl32.Vec2](s *Session, get func(handle, *actionInfo, *actionState[Value]) result, kind uint32, action handle, side view.Side) (value Value) {
	info, out := on(kindActionStateGetInfo, action, s.actions.hands[side]), &actionState[Value]{header: header{kind: kind}}
	if get(s.handle, &info, out) == success && out.active != 0 {
		value = out.value
	}
	return value
}

// locate returns nil unless a space has all of some flags.
func (s *Session) locate(space handle, at Time, flags uint64) *pb.Pose {
	out := &spaceLocation{header: header{kind: kindSpaceLocation}}
	if s.in.xr.LocateSpace(space, s.base, at, out) < 0 || out.flags&flags != flags {
		return nil
	}
	// The app would refuse the whole connection for one wild pose.
	if !(out.pose.position.Len() < furthest && mgl32.Abs(out.pose.rotation.Len()-1) < 0.1) {
		return nil
	}
	return wire.EncodePose(out.pose.lifted(s.lift))
}

// Rumble may be called from any goroutine until Close. Without focus, nothing is felt.
func (s *Session) Rumble(side view.Side, amplitude float32, length time.Duration) {
	info := on(kindHapticActionInfo, s.actions.rumble, s.actions.hands[side])
	s.in.xr.ApplyHapticFeedback(s.handle, &info, &hapticVibration{header: header{kind: kindHapticVibration}, duration: length.Nanoseconds(), amplitude: amplitude})
}
