package scene_test

import (
	"fmt"
	"os"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// The snapshots were made by the first release, with players in them who had moved things. Beside
// each are the places that it showed.
func TestSnapshotsOfRulesVersion1AreRead(t *testing.T) {
	for _, name := range []string{"park", "arena", "hangar", "rig", "tag"} {
		world, err := scene.Load(name)
		if err != nil {
			t.Fatal(err)
		}
		snapshot, _ := os.ReadFile("testdata/rules1/" + name + ".snapshot")
		places, _ := os.ReadFile("testdata/rules1/" + name + ".places")
		arrangement, err := scene.ArrangementOfVersion1(world, snapshot, nil)
		if err != nil || len(snapshot) == 0 {
			t.Fatalf("%s, of %d bytes: %v", name, len(snapshot), err)
		}
		var v view.View
		scene.Arrange(world, arrangement, 1).View(&v)
		got := map[string]mgl32.Vec3{}
		for _, thing := range v.Things {
			got[thing.Name] = thing.Position
		}
		for line := range strings.Lines(string(places)) {
			var thing string
			var want mgl32.Vec3
			if _, err := fmt.Sscan(line, &thing, &want[0], &want[1], &want[2]); err != nil || got[thing].Sub(want).Len() > 0.001 {
				t.Errorf("%s: %s is at %v, want %v (%v)", name, thing, got[thing], want, err)
			}
		}
		if s := arrangement.GetSettings(); name == "arena" && (len(s) != 3 || s["gravity"] != 3700 || s["balls"] != 20_000) {
			t.Errorf("the arena's settings are %v", s)
		}
		for cut := 1; cut < len(snapshot); cut += 997 {
			if _, err := scene.ArrangementOfVersion1(world, snapshot[:cut], nil); err == nil {
				t.Errorf("%s was read from its first %d bytes", name, cut)
			}
		}
	}
}
