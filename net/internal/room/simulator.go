package room

import (
	"fmt"

	"github.com/tandem-vr/tandem/net/internal/stream"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// These are in ticks.
const (
	checkEvery  = 100
	placesEvery = 50
	// An archive that is due has nearly always been stored, and has left the state, before the next is asked for.
	archiveEvery = 50
)

// Job is one piece of work for a Simulator.
type Job struct {
	// Load starts again from a checkpoint that holds its world, for the term Epoch.
	Load  *rpb.Checkpoint
	Epoch uint64
	// Entry is stepped, and then Followers are sent views.
	Entry     *rpb.Entry
	Followers []Follower
	Snapshot  bool
	// Stop frees the state.
	Stop bool
}

// Follower is a client that is sent views.
type Follower struct {
	Site   string
	ID     uint64
	Player uint32
}

// Result is what a job made. Most make nothing.
type Result struct {
	Epoch      uint64
	Check      *pb.Check
	Places     *rpb.Places
	Checkpoint *rpb.Checkpoint
	// Archive is for the relay to store, and then to give to Room.Archived.
	Archive *Archive
	// Views are by site.
	Views map[string]*rpb.Views
}

// Empty says whether the Room has no use for it.
func (r Result) Empty() bool {
	return r.Check == nil && r.Places == nil && r.Checkpoint == nil && len(r.Views) == 0
}

// Simulator steps the world for an arbiter. It is apart from the Room so that
// it can run on a goroutine of its own, and sealing never waits for it.
type Simulator struct {
	// Decode turns a checkpoint's world into a World.
	Decode func([]byte) (*scene.World, error)

	epoch  uint64
	state  *scene.State
	roster *roster
	last   *pb.Frame
	view   view.View
	// viewed is the tick that view is of.
	viewed uint64
	runs   map[Follower]*run
}

// Do carries out a job. After an error it makes nothing until the next Load.
func (s *Simulator) Do(job Job) (Result, error) {
	switch {
	case job.Load != nil:
		return Result{}, s.load(job.Epoch, job.Load)
	case job.Stop || s.state == nil:
		*s = Simulator{Decode: s.Decode}
		return Result{}, nil
	case job.Snapshot:
		last := &pb.Frame{Epoch: s.last.GetEpoch(), Tick: s.last.GetTick(), StartUs: s.last.GetStartUs(), DelayUs: s.last.GetDelayUs()}
		return Result{Epoch: s.epoch, Checkpoint: &rpb.Checkpoint{
			Version: checkpointVersion, RulesVersion: scene.RulesVersion, Last: last, Roster: s.roster.stored(), State: s.state.Snapshot(),
			Arrangement: s.state.Arrangement(),
		}}, nil
	}
	return s.step(job), nil
}

// State returns what is being stepped, or nil.
func (s *Simulator) State() *scene.State { return s.state }

func (s *Simulator) load(epoch uint64, checkpoint *rpb.Checkpoint) error {
	*s = Simulator{Decode: s.Decode, epoch: epoch, roster: newRoster(checkpoint.GetRoster()), last: checkpoint.GetLast()}
	world, err := s.Decode(checkpoint.GetWorld())
	if err != nil {
		return fmt.Errorf("reading the room's world: %w", err)
	}
	if len(checkpoint.GetState()) == 0 {
		s.state = scene.NewState(world)
	} else if s.state, err = scene.Restore(world, checkpoint.GetState()); err != nil {
		return fmt.Errorf("restoring the room at tick %d: %w", s.last.GetTick(), err)
	}
	return nil
}

func (s *Simulator) step(job Job) Result {
	s.last = job.Entry.GetFrame()
	events := s.state.Step(s.last.GetInputs())
	s.roster.apply(job.Entry)
	result, tick := Result{Epoch: s.epoch, Views: s.follow(job.Followers, events)}, s.last.GetTick()
	if tick%checkEvery == 0 {
		result.Check = &pb.Check{Epoch: s.last.GetEpoch(), Tick: tick, Hash: s.state.Hash()}
	}
	if tick%archiveEvery == 0 {
		if file, stored := s.state.Archive(); stored != nil {
			result.Archive = &Archive{Epoch: s.epoch, File: file, Stored: stored}
		}
	}
	if tick%placesEvery == 0 && len(s.roster.seats) > stream.MaxSpeakers {
		result.Places = s.places()
	}
	return result
}

func (s *Simulator) look() *view.View {
	if s.viewed != s.last.GetTick() {
		s.state.View(&s.view)
		s.viewed = s.last.GetTick()
	}
	return &s.view
}

func (s *Simulator) places() *rpb.Places {
	places := new(rpb.Places)
	for _, player := range s.look().Players {
		if !player.Away {
			places.Players = append(places.Players, uint32(player.ID))
			for _, metres := range player.Position {
				places.Positions = append(places.Positions, int32(metres*10))
			}
		}
	}
	return places
}
