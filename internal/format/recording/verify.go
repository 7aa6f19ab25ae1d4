package recording

import (
	"cmp"
	"context"
	"errors"
	"fmt"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// Verified counts what Verify did.
type Verified struct {
	Ticks  int `json:"ticks"`
	Hashes int `json:"hashes"`
}

// Verify steps the recorded frames from the recorded snapshots, and compares every recorded hash.
func (f *File) Verify(ctx context.Context) (done Verified, err error) {
	if rules := f.header.GetRulesVersion(); rules != scene.RulesVersion {
		return done, fmt.Errorf("the rules version differs: it was recorded under %d, and this Tandem has %d. It plays and exports, but only a release with its rules can verify it", rules, scene.RulesVersion)
	}
	world, err := scene.DecodeWorld(f.header.GetWorld())
	if err != nil {
		return done, fmt.Errorf("the recording's world: %w", err)
	}
	var state *scene.State
	for entry, err := range f.entries() {
		if err = cmp.Or(err, ctx.Err()); err != nil {
			return done, err
		}
		switch body := entry.GetBody().(type) {
		case *pb.RecordingEntry_Snapshot:
			state, err = scene.Restore(world, body.Snapshot)
		case *pb.RecordingEntry_Frame:
			err = step(state, body.Frame)
			done.Ticks++
		case *pb.RecordingEntry_Check:
			// A hash can come before the first snapshot, if recording began in the middle of its tick.
			if state == nil {
				continue
			}
			if hash := state.Hash(); hash != body.Check.GetHash() || state.Tick() != body.Check.GetTick() {
				err = fmt.Errorf("tick %d was recorded with hash %016x, and the inputs give %016x at tick %d", body.Check.GetTick(), body.Check.GetHash(), hash, state.Tick())
			}
			done.Hashes++
		}
		if err != nil {
			return done, fmt.Errorf("at %v: %w", rounded(entry.GetAtUs()), err)
		}
	}
	if done.Hashes == 0 {
		return done, errors.New("it holds no hash to verify: it is shorter than a second, or its recorder did not step the world itself")
	}
	return done, nil
}

func step(state *scene.State, frame *pb.Frame) error {
	if state == nil || frame.GetTick() != state.Tick()+1 {
		return fmt.Errorf("the frame before tick %d is missing", frame.GetTick())
	}
	for _, in := range frame.GetInputs() {
		if err := scene.CheckInput(in.GetInput()); err != nil {
			return fmt.Errorf("tick %d: %w", frame.GetTick(), err)
		}
	}
	state.Step(frame.GetInputs())
	return nil
}
