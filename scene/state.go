package scene

import (
	"fmt"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/rules"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/view"
)

// Tick is the time that one step covers.
const Tick = time.Second / rules.TicksPerSecond

// RulesVersion rises whenever the same inputs would give another state. Only
// programs of one version can step a room together, or share snapshots.
const RulesVersion = 3

// State is a world at one tick. It is not safe for concurrent use.
type State struct {
	game    *rules.Game
	scratch snap.Writer
}

// NewState returns a world at tick 0, with nobody in it.
func NewState(w *World) *State { return &State{game: rules.New(w.layout())} }

// Restore returns the state that made a snapshot, which must be of this world
// and rules version. Any other bytes give an error or a state that is safe to use.
func Restore(w *World, snapshot []byte) (*State, error) {
	r := snap.NewReader(snapshot)
	if version := r.Uint(); r.Err() == nil && version != RulesVersion {
		return nil, fmt.Errorf("the snapshot is of rules version %d, and this program has version %d", version, RulesVersion)
	}
	game := rules.Read(r, w.layout())
	if err := r.Done(); err != nil {
		return nil, err
	}
	return &State{game: game}, nil
}

// Step applies one frame's inputs in order, advances one tick, and returns what
// happened. The inputs must have passed [CheckInput]. Those of an unknown
// player, and those whose sequence number is already used, are ignored.
func (s *State) Step(inputs []*pb.OrderedInput) []view.Event { return s.game.Step(inputs) }

// Begin applies the first of a frame's inputs ahead of the rest, and returns what they caused. Call it again for more, and
// then Step with those that are left, before any other method. The results are those of one Step with them all.
func (s *State) Begin(inputs []*pb.OrderedInput) []view.Event { return s.game.Begin(inputs) }

// Tick returns the number of steps so far.
func (s *State) Tick() uint64 { return s.game.Tick() }

// Sequence returns the number of a player's last input, or 0 if they have no seat.
func (s *State) Sequence(player view.PlayerID) uint64 { return s.game.Sequence(player) }

// Hash sums up the whole state. It costs about as much as a snapshot.
func (s *State) Hash() uint64 {
	s.write()
	return s.scratch.Hash()
}

// Snapshot returns the whole state, for [Restore].
func (s *State) Snapshot() []byte {
	s.write()
	return append([]byte(nil), s.scratch.Bytes()...)
}

func (s *State) write() {
	s.scratch.Reset()
	s.scratch.Uint(RulesVersion)
	s.game.Write(&s.scratch)
}

// View fills v, reusing its lists. It has no avatars: [AddAvatars] adds them.
func (s *State) View(v *view.View) { s.game.View(v) }

func init() {
	ownership.StateOf = func(state any) ownership.State { return state.(*State).game }
	ownership.NewShare = func(world any) (ownership.Share, error) {
		w := world.(*World)
		if w.file.Arena == nil {
			return nil, fmt.Errorf("the world %s is no arena", w.Name())
		}
		return arena.NewShare(w.file.Arena.Config, w.file.Arena.Radius, Tick.Seconds()), nil
	}
}
