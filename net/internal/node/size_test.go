package node

import (
	"testing"

	"github.com/tandem-vr/tandem/scene"
)

func TestASavedRoomOfAnyBuiltInWorldButTheArenaIsSmall(t *testing.T) {
	for _, name := range scene.Builtin() {
		world, err := scene.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		state := scene.NewState(world)
		state.Step(nil)
		if size := roomSize(state, world.Bytes(), state.Snapshot()); size > smallRoom/2 && name != "arena" {
			t.Errorf("%s holds %d bytes", name, size)
		}
	}
}
