package scene

import (
	"image/color"
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

func posedPlayer(id view.PlayerID, name string) view.Player {
	at := func(x, y, z float32) view.Pose {
		return view.Pose{Position: mgl32.Vec3{x, y, z}, Rotation: mgl32.QuatIdent()}
	}
	return view.Player{
		ID: id, Name: name, Colour: color.NRGBA{200, 40, 40, 255}, Position: mgl32.Vec3{10 * float32(id), 3, 0}, Posed: true,
		Rig: view.Rig{Head: at(0, 1.7, 0), Hands: [2]view.Hand{
			{Pose: at(-0.3, 1.2, -0.3), Tracked: true, Shape: view.Wave}, {Pose: at(0.3, 1.2, -0.3), Tracked: true, Shape: view.Point},
		}},
	}
}

// withAvatars names the meshes that a view's players are drawn with.
func withAvatars(stage *view.Stage, o AvatarOptions, players ...view.Player) (v view.View, meshes []string) {
	v.Players = players
	AddAvatars(&v, o)
	for _, instance := range v.Instances {
		meshes = append(meshes, stage.Meshes[instance.Mesh].Name)
	}
	return v, meshes
}

func TestAnAvatarHasAHeadABodyTwoHandsAndATag(t *testing.T) {
	ana := posedPlayer(1, "ana")
	v, meshes := withAvatars(loadWorld(t, "tag").Stage(), AvatarOptions{}, ana)
	for mesh, offset := range map[string]mgl32.Vec3{"face": ana.Rig.Head.Position, "torso": {0, 1.5, 0}, "wave": {-0.3, 1.2, -0.3}, "point": {0.3, 1.2, -0.3}} {
		if i := slices.Index(meshes, mesh); i < 0 || v.Instances[i].Position.Sub(ana.Position.Add(offset)).Len() > 0.1 {
			t.Errorf("the %s is missing or out of place among %v", mesh, meshes)
		}
	}
	if len(v.Labels) != 1 || v.Labels[0].Text != "ana" || v.Labels[0].Player != 1 || v.Labels[0].Position[1] < 5 {
		t.Errorf("the labels are %+v", v.Labels)
	}
}

func TestInFirstPersonOneSeesOnlyOnesHandsAndTheirGhosts(t *testing.T) {
	ana := posedPlayer(1, "ana")
	ghost := ana.Rig
	ghost.Hands[view.Right].Position[0] += 0.2
	v, meshes := withAvatars(loadWorld(t, "tag").Stage(), AvatarOptions{Me: 1, FirstPerson: true, Ghost: &ghost}, ana)
	if !slices.Equal(meshes, []string{"wave", "point", "point"}) || len(v.Labels) != 0 {
		t.Fatalf("got %v and %v", meshes, v.Labels)
	}
	if faint := v.Instances[2]; faint.Colour.A > 128 || faint.Position != ana.Position.Add(ghost.Hands[view.Right].Position) {
		t.Errorf("the ghost is %+v", faint)
	}
}

func TestAwayAndSpeakingPlayersLookIt(t *testing.T) {
	stage, away, speaking := loadWorld(t, "tag").Stage(), posedPlayer(1, "ana"), posedPlayer(1, "ana")
	away.Away, speaking.Speaking = true, true
	if v, meshes := withAvatars(stage, AvatarOptions{}, away); !slices.Contains(meshes, "asleep") || v.Labels[0].Text != "ana (away)" {
		t.Errorf("an away player is %v, tagged %q", meshes, v.Labels[0].Text)
	}
	glows := func(p view.Player) bool {
		v, _ := withAvatars(stage, AvatarOptions{}, p)
		return slices.ContainsFunc(v.Instances, func(i view.Instance) bool { return i.Finish == view.Glowing })
	}
	if !glows(speaking) || glows(posedPlayer(1, "ana")) {
		t.Error("the speaking mark does not follow speech")
	}
}

func TestARiderLeansWithTheirBicycle(t *testing.T) {
	ana, lean := posedPlayer(1, "ana"), mgl32.QuatRotate(0.4, mgl32.Vec3{0, 0, 1})
	ana.Rides = 1
	bicycle := view.Instance{Pose: view.Pose{Position: ana.Position, Rotation: lean}, Mesh: worldfile.FirstMesh}
	v := view.View{Players: []view.Player{ana}, Instances: []view.Instance{bicycle}}
	AddAvatars(&v, AvatarOptions{})
	head, want := v.Instances[1].Position, ana.Position.Add(lean.Rotate(ana.Rig.Head.Position))
	if head.Sub(want).Len() > 0.1 || v.Instances[0].Pose != bicycle.Pose {
		t.Errorf("the head is at %v, want %v", head, want)
	}
}

func TestAnyRigGivesAFiniteAvatar(t *testing.T) {
	collapsed, upsideDown, rider := posedPlayer(1, ""), posedPlayer(2, ""), posedPlayer(3, "")
	collapsed.Rig = view.Rig{Hands: [2]view.Hand{{Tracked: true, Shape: 200}}}
	upsideDown.Rig.Head.Rotation, upsideDown.Rig.Hands[0].Position = mgl32.QuatRotate(math.Pi, mgl32.Vec3{0, 0, 1}), mgl32.Vec3{0, 30, 0}
	rider.Rides, rider.Rig.Head.Position = 1, mgl32.Vec3{}
	v, _ := withAvatars(loadWorld(t, "tag").Stage(), AvatarOptions{}, collapsed, upsideDown, rider, view.Player{ID: 4})
	for _, i := range v.Instances {
		if !(i.Position.Len()+i.Scale.Len()+i.Rotation.Len() < 100) {
			t.Errorf("got %+v", i)
		}
	}
}

func BenchmarkDress32(b *testing.B) {
	var v view.View
	for id := range view.PlayerID(32) {
		v.Players = append(v.Players, posedPlayer(id+1, "ana"))
	}
	b.ReportAllocs()
	for b.Loop() {
		v.Instances, v.Labels = v.Instances[:0], v.Labels[:0]
		AddAvatars(&v, AvatarOptions{})
	}
}
