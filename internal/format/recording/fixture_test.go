package recording

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// The file is never made again: every release must open it.
func TestARecordingOfFormat1PlaysExportsAndVerifies(t *testing.T) {
	f, err := Open("testdata/version1.tandem")
	if err != nil {
		t.Fatal(err)
	}
	defer f.Close()
	p, err := Play(f)
	if err != nil {
		t.Fatal(err)
	}
	defer p.Close()
	p.SetPaused(true)
	p.Seek(3846788 * time.Microsecond)
	var v view.View
	p.View(&v)
	if len(v.Players) != 2 || v.Players[1].Name != "Zoë" || len(v.Things) != 1 || len(v.Instances) == 0 || p.Playback().Problem != "" ||
		v.Players[0].Rig.Hands[view.Left].Position.Sub(mgl32.Vec3{0.31, 0.854, -0.006}).Len() > 0.001 {
		t.Errorf("got %+v and %+v", v.Players, v.Things)
	}
	// Its own things keep their meshes, and its players get this release's.
	plain := len(v.Instances)
	scene.AddAvatars(&v, p.Stage(), scene.AvatarOptions{})
	for i, part := range v.Instances {
		if name := p.Stage().Meshes[part.Mesh].Name; (i >= plain) != (int(part.Mesh) >= len(scene.WithoutAvatars(p.Stage()).Meshes)) || i == plain && name != "head" {
			t.Errorf("instance %d, after %d of the world's, is mesh %d, %q", i, plain, part.Mesh, name)
		}
	}

	dir := t.TempDir()
	if _, err := f.Export(t.Context(), dir, func(err error) { t.Error(err) }); err != nil {
		t.Fatal(err)
	}
	if events, _ := os.ReadFile(filepath.Join(dir, "events.csv")); !strings.Contains(string(events), "\n2.681852,427,haptic,1,Robin,") {
		t.Errorf("exported %s", events)
	}

	// So a change to the rules' results fails here until it raises their version.
	done, err := f.Verify(t.Context())
	if f.header.GetRulesVersion() == scene.RulesVersion {
		if err != nil || done != (Verified{Ticks: 386, Hashes: 4}) {
			t.Errorf("got %+v, %v", done, err)
		}
	} else if err == nil || !strings.Contains(err.Error(), "rules version differs") {
		t.Errorf("under other rules: %v", err)
	}
}
