package session

import (
	"errors"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// HashEvery is the ticks between hashes.
const HashEvery = 100

// Job is a frame to step or, if that is nil, a snapshot to restore.
type Job struct {
	Frame *pb.Frame
	// Prefix means that the rest of the frame is still to come, so its inputs are applied and nothing moves.
	Prefix bool

	// applied counts the frame's first inputs that earlier jobs have applied.
	applied  int
	world    *scene.World
	snapshot []byte
	// view, unless nil, is filled after the step.
	view *view.View
	copy bool
}

// First says whether the job begins a frame, so that the state before it is whole.
func (j Job) First() bool { return j.Frame != nil && j.applied == 0 }

// Result is what a job made.
type Result struct {
	Tick, Hash uint64
	Events     []view.Event
	// Copy is a state of its own, for an owned model to go on from.
	Copy *scene.State
	Err  error
}

// Simulator steps the ordered world. It is apart from the Session so that it
// can run on a goroutine of its own, and a slow step cannot delay a haptic.
type Simulator struct {
	// State is nil until a snapshot has been restored.
	State *scene.State
}

// Do carries out a job.
func (s *Simulator) Do(job Job) (r Result) {
	switch {
	case job.world == nil || job.Frame != nil && s.State == nil:
		r.Err = errors.New("it came before its world")
	case job.Frame == nil:
		s.State, r.Err = scene.Restore(job.world, job.snapshot)
	case job.Prefix:
		return Result{Events: s.State.Begin(job.Frame.GetInputs()[job.applied:])}
	default:
		r.Events = s.State.Step(job.Frame.GetInputs()[job.applied:])
	}
	if r.Err != nil {
		return r
	}
	if r.Tick = s.State.Tick(); r.Tick%HashEvery == 0 {
		r.Hash = s.State.Hash()
	}
	if job.view != nil {
		s.State.View(job.view)
	}
	if job.copy {
		r.Copy, r.Err = scene.Restore(job.world, s.State.Snapshot())
	}
	return r
}
