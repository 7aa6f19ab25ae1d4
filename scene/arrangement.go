package scene

import (
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/rules"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/view"
)

// Arrangement lists by name what players have done: where each thing is and what it is fitted
// to, the finished steps, the settings, and all that they added. Unlike a snapshot, it suits any world and rules version.
func (s *State) Arrangement() *pb.Arrangement { return rules.Arrangement(s.game) }

// Arrange returns a world at a tick, with nobody in it, and with an arrangement applied. Whatever
// the world lacks is left out, and a thing that the world puts somewhere new starts there.
func Arrange(w *World, a *pb.Arrangement, tick uint64) *State {
	return &State{game: rules.Arrange(w.layout(), a, tick)}
}

// Archive returns finished ink or old chat for the room to store, and the input that a relay
// orders once it has. Both are nil while there is too little.
func (s *State) Archive() (file []byte, stored *pb.Input) { return rules.Archive(s.game) }

// StoredFiles lists those that an arrangement names. An item's file names more.
func StoredFiles(a *pb.Arrangement) (items, archives []view.Digest) {
	for _, item := range a.GetAdditions().GetItems() {
		if file := item.GetWhat().GetFile(); len(file) > 0 {
			items = append(items, view.AsDigest(file))
		}
	}
	for _, archive := range a.GetAdditions().GetArchives() {
		archives = append(archives, view.AsDigest(archive.GetFile()))
	}
	return items, archives
}

// ArrangementOfVersion1 returns the arrangement of a snapshot of rules version 1,
// after the frames that followed it have been stepped under today's rules.
func ArrangementOfVersion1(w *World, snapshot []byte, frames []*pb.Frame) (*pb.Arrangement, error) {
	state := NewState(w)
	// A room that had not been saved yet has frames and no snapshot.
	if len(snapshot) > 0 {
		r := snap.NewReader(snapshot)
		r.Check(r.Uint() == 1, "it is not of rules version 1")
		state.game = rules.ReadVersion1(r, w.layout())
		if err := r.Done(); err != nil {
			return nil, err
		}
	}
	for _, frame := range frames {
		state.Step(frame.GetInputs())
	}
	return state.Arrangement(), nil
}
