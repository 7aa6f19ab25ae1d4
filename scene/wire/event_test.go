package wire

import (
	"reflect"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

func TestEveryFieldOfAnEventCrossesTheWire(t *testing.T) {
	sent := view.Event{
		Kind: view.Lost, Tick: 2, Stamp: 3, Player: 4, Other: 5, Thing: 6, Holders: []view.PlayerID{7, 8}, Text: "é",
		Position: mgl32.Vec3{1, 2, 3}, Side: view.Right, Amplitude: 0.5, Duration: time.Second,
	}
	for field, value := range reflect.ValueOf(sent).Fields() {
		if value.IsZero() {
			t.Errorf("this test does not set %s", field.Name)
		}
	}
	if got := DecodeEvent(EncodeEvent(sent)); !reflect.DeepEqual(got, sent) {
		t.Errorf("got %+v", got)
	}
}
