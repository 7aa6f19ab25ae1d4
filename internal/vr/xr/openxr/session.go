package openxr

import (
	"slices"
	"unsafe"
)

// The states of a session that we act on.
const (
	stateReady       = 2
	stateFocused     = 5
	stateStopping    = 6
	stateLossPending = 7
	stateExiting     = 8
)

// The reference spaces.
const (
	spaceView       = 1
	spaceLocal      = 2
	spaceStage      = 3
	spaceLocalFloor = 1000426000
)

// eyeHeight is how far a space that starts at the head is taken to be above the floor, in metres.
const eyeHeight = 1.6

// Session is a headset in use. But for Rumble, it is for one goroutine.
type Session struct {
	in                 *Instance
	handle, base, head handle
	baseKind           uint32
	// lift is the base space's height above the floor.
	lift    float32
	actions actions
	clock   clock

	running, focused bool
	// moves, unless 0, is when the base space is due to move.
	moves Time
	event event
}

// NewSession opens a session on the headset that was found. The graphics are an
// OpenGL binding structure, or nil for a headless instance.
func (in *Instance) NewSession(graphics unsafe.Pointer) (*Session, error) {
	s := &Session{in: in}
	if graphics == nil {
		if err := bind(in, &s.clock); err != nil {
			return nil, err
		}
	}
	info := &sessionCreateInfo{header: header{kindSessionCreateInfo, graphics}, system: in.system}
	if err := in.xr.CreateSession(in.handle, info, &s.handle).err("open a session"); err != nil {
		return nil, err
	}
	err := s.makeSpaces()
	if err == nil {
		err = s.makeActions()
	}
	if err != nil {
		s.Close()
		return nil, err
	}
	return s, nil
}

func (s *Session) makeSpaces() error {
	xr := &s.in.xr
	offered, r := enumerate(0, func(capacity uint32, count, out *uint32) result {
		return xr.EnumerateReferenceSpaces(s.handle, capacity, count, out)
	})
	switch {
	case r < 0:
		return r.err("list its spaces")
	case s.in.offered[extensionLocalFloor] && slices.Contains(offered, spaceLocalFloor):
		s.baseKind = spaceLocalFloor
	case slices.Contains(offered, spaceStage):
		s.baseKind = spaceStage
	default:
		s.baseKind, s.lift = spaceLocal, eyeHeight
	}
	return min(
		xr.CreateReferenceSpace(s.handle, &referenceSpaceInfo{header{kind: kindReferenceSpaceInfo}, s.baseKind, identity}, &s.base),
		xr.CreateReferenceSpace(s.handle, &referenceSpaceInfo{header{kind: kindReferenceSpaceInfo}, spaceView, identity}, &s.head),
	).err("make a space")
}

// Poll acts on every waiting event, and says whether the session is running.
// It is not while the headset sleeps.
func (s *Session) Poll() (running bool, err error) {
	for err == nil {
		s.event.header = header{kind: kindEventDataBuffer}
		if r := s.in.xr.PollEvent(s.in.handle, &s.event); r == eventUnavailable || r < 0 {
			return s.running, r.err("report its events")
		}
		switch s.event.kind {
		case kindInstanceLossPending:
			err = ErrLost
		case kindSessionStateChanged:
			err = s.enter(s.event.value)
		case kindSpaceChangePending:
			if s.event.value == s.baseKind {
				s.moves = max(s.event.time, 1)
			}
		}
	}
	return false, err
}

// enter allows for states that repeat.
func (s *Session) enter(state uint32) error {
	s.focused = state == stateFocused
	switch {
	case state == stateReady && !s.running:
		s.running = true
		return s.in.xr.BeginSession(s.handle, &choice{header{kind: kindSessionBeginInfo}, primaryStereo}).err("begin the session")
	case state == stateStopping && s.running:
		s.running = false
		return s.in.xr.EndSession(s.handle).err("end the session")
	case state == stateLossPending:
		return ErrLost
	case state == stateExiting:
		return ErrExited
	}
	return nil
}

// Now is the time for a headless session, which has no frames to give it.
func (s *Session) Now() (Time, error) { return s.clock.now(s.in.handle) }

// Close frees the session and its display.
func (s *Session) Close() { s.in.xr.DestroySession(s.handle) }
