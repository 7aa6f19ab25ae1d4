package scene

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"reflect"
	"slices"
	"strings"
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
	AddAvatars(&v, stage, o)
	for _, instance := range v.Instances {
		meshes = append(meshes, stage.Meshes[instance.Mesh].Name)
	}
	return v, meshes
}

// part finds the first instance whose mesh's name starts so.
func part(t *testing.T, prefix string, players ...view.Player) (view.Instance, string) {
	v, meshes := withAvatars(avatarStage(), AvatarOptions{}, players...)
	if i := slices.IndexFunc(meshes, func(name string) bool { return strings.HasPrefix(name, prefix) }); i >= 0 {
		return v.Instances[i], meshes[i]
	}
	t.Helper()
	t.Fatalf("there is no %s among %v", prefix, meshes)
	return view.Instance{}, ""
}

func avatarStage() *view.Stage {
	return WithAvatars(&view.Stage{Meshes: make([]view.Mesh, worldfile.FirstMesh+1)})
}

func TestAnAvatarHasAHeadABodyTwoHandsAndATag(t *testing.T) {
	ana := posedPlayer(1, "ana")
	for mesh, offset := range map[string]mgl32.Vec3{"head": ana.Rig.Head.Position, "torso": {0, 1.5, 0}, "wave": {-0.3, 1.2, -0.3}, "point": {0.3, 1.2, -0.3}} {
		if got, _ := part(t, mesh, ana); got.Position.Sub(ana.Position.Add(offset)).Len() > 0.1 {
			t.Errorf("the %s is at %v", mesh, got.Position)
		}
	}
	if v, _ := withAvatars(avatarStage(), AvatarOptions{}, ana); len(v.Labels) != 1 || v.Labels[0].Text != "ana" || v.Labels[0].Player != 1 || v.Labels[0].Position[1] < 5 {
		t.Errorf("the labels are %+v", v.Labels)
	}
}

func TestEveryOptionIsDrawnDifferently(t *testing.T) {
	for trait := range view.Traits {
		seen := map[string]string{}
		for option, name := range view.Traits[trait].Options {
			var indices view.Indices
			ana := posedPlayer(1, "ana")
			indices[trait] = uint8(option)
			ana.Appearance = indices.Appearance()
			v, meshes := withAvatars(avatarStage(), AvatarOptions{}, ana)
			drawn := fmt.Sprint(v.Instances)
			if seen[drawn] != "" || !slices.Contains(meshes, fmt.Sprint("hair ", ana.Appearance.Hair)) || !slices.Contains(meshes, fmt.Sprint("torso ", ana.Appearance.Clothes)) {
				t.Errorf("%q is drawn like %q, with %v", name, seen[drawn], meshes)
			}
			seen[drawn] = name
		}
	}
}

func TestInFirstPersonOneSeesOnlyOnesArmsAndTheGhostsOfOnesHands(t *testing.T) {
	ana := posedPlayer(1, "ana")
	ana.Rig.Hands[view.Left].Tracked, ana.Appearance.Clothes = false, 1
	ghost := ana.Rig
	ghost.Hands[view.Right].Position[0] += 0.2
	v, meshes := withAvatars(avatarStage(), AvatarOptions{Me: 1, FirstPerson: true, Ghost: &ghost}, ana)
	if !slices.Equal(meshes, []string{"point 1", "limb", "sleeve", "point 1"}) || len(v.Labels) != 0 {
		t.Fatalf("got %v and %v", meshes, v.Labels)
	}
	if faint := v.Instances[3]; faint.Colour.A > 128 || faint.Position != ana.Position.Add(ghost.Hands[view.Right].Position) {
		t.Errorf("the ghost is %+v", faint)
	}
}

func TestAMouthOpensWithLoudnessOrElseWhileSpeaking(t *testing.T) {
	ana := posedPlayer(1, "ana")
	for loudness, want := range map[float32]string{0: "mouth 0", 0.2: "mouth 1", 0.55: "mouth 2", 1: "mouth 3"} {
		ana.Loudness = loudness
		if _, got := part(t, "mouth", ana); got != want {
			t.Errorf("at %v it is %s", loudness, got)
		}
	}
	ana.Loudness, ana.Speaking = 0, true
	stage, mouths := avatarStage(), map[view.MeshID]bool{}
	for tick := range uint64(100) {
		v := view.View{Tick: tick, Players: []view.Player{ana}}
		AddAvatars(&v, stage, AvatarOptions{})
		for _, in := range v.Instances {
			if strings.HasPrefix(stage.Meshes[in.Mesh].Name, "mouth") {
				mouths[in.Mesh] = true
			}
		}
	}
	if len(mouths) < 3 {
		t.Errorf("in a second of speech it had %d shapes", len(mouths))
	}
}

func TestEyesBlinkBrieflyAndStayShutWhileAway(t *testing.T) {
	stage, ana, shut := avatarStage(), posedPlayer(1, "ana"), 0
	for tick := range uint64(1000) {
		v := view.View{Tick: tick, Players: []view.Player{ana}}
		if AddAvatars(&v, stage, AvatarOptions{}); slices.ContainsFunc(v.Instances, func(in view.Instance) bool { return stage.Meshes[in.Mesh].Name == "shut eyes" }) {
			shut++
		}
	}
	ana.Away = true
	if v, meshes := withAvatars(stage, AvatarOptions{}, ana); shut < 15 || shut > 50 || !slices.Contains(meshes, "shut eyes") || v.Labels[0].Text != "ana (away)" {
		t.Errorf("eyes were shut for %d ticks of 1000. An away player is %v, tagged %q", shut, meshes, v.Labels[0].Text)
	}
}

func TestEyesFindTheSpeaker(t *testing.T) {
	ana, ben := posedPlayer(1, "ana"), posedPlayer(2, "ben")
	for _, x := range []float32{-2, 0, 2} {
		ben.Position, ben.Speaking = ana.Position.Add(mgl32.Vec3{cmp.Or(x, 2), 0, -2}), x != 0
		irises, _ := part(t, "irises", ana, ben)
		if way := irises.Rotation.Rotate(mgl32.Vec3{0, 0, -1})[0]; cmp.Compare(way, 0) != cmp.Compare(x, 0) {
			t.Errorf("with a speaker at %v, they look %v to the right", x, way)
		}
	}
}

func TestIdleHandsHangLieOnTheKneesOrGoUp(t *testing.T) {
	standing := view.Player{ID: 1}
	seated, asking := view.Player{ID: 1, Rides: 1, Seated: true}, view.Player{ID: 1, HandRaised: true}
	if hand, _ := part(t, "open 0", standing); hand.Position[1] > 0.9 || mgl32.Abs(hand.Position[2]) > 0.1 {
		t.Errorf("a hanging hand is at %v", hand.Position)
	}
	hand, _ := part(t, "open 0", seated)
	if shin, _ := part(t, "sleeve", seated); hand.Position[2] > -0.15 || mgl32.Abs(shin.Position[1]-0.5) > 0.08 || shin.Position[2] > -0.3 {
		t.Errorf("a sitter's hand is at %v, and their knee at %v", hand.Position, shin.Position)
	}
	if hand, _ := part(t, "wave", asking); hand.Position[1] < 1.85 {
		t.Errorf("a raised hand is at %v", hand.Position)
	}
}

func TestARaisedHandAndEachReactionFloatOverTheHeadAndUnderTheTag(t *testing.T) {
	for reaction := range view.Puzzled + 1 {
		ana := view.Player{ID: 1, Reaction: reaction, HandRaised: reaction == view.NoReaction}
		v, _ := withAvatars(avatarStage(), AvatarOptions{}, ana)
		if bubble, name := part(t, "emblem", ana); name != fmt.Sprint("emblem ", reaction) || bubble.Position[1] < 2 || v.Labels[0].Position[1] < bubble.Position[1]+bubble.Scale[1] {
			t.Errorf("reaction %d is %s at %v", reaction, name, bubble.Position)
		}
	}
}

func TestACameraAsAFaceLeavesOutTheFaceAndGlasses(t *testing.T) {
	ana := posedPlayer(1, "ana")
	ana.Appearance.Glasses = 1
	_, with := withAvatars(avatarStage(), AvatarOptions{}, ana)
	ana.Camera = view.CameraAsFace
	_, without := withAvatars(avatarStage(), AvatarOptions{}, ana)
	if gone := slices.DeleteFunc(with, func(name string) bool { return slices.Contains(without, name) }); !slices.Equal(gone, []string{"irises", "open eyes", "mouth 0", "glasses 0"}) {
		t.Errorf("these are left out: %v", gone)
	}
}

// A follower of release 0.1 builds its own stage, in which these numbers are these meshes.
func TestAvatarsLeaveAWorldsMeshesTheirNumbers(t *testing.T) {
	stage := loadWorld(t, "park").Stage()
	bare := WithoutAvatars(stage)
	if name := bare.Meshes[16].Name; name != "oak" {
		t.Errorf("mesh 16 is %q", name)
	}
	if head := stage.Meshes[len(bare.Meshes)]; head.Name != "head" || stage.Meshes[head.Far].Name != "head" || !reflect.DeepEqual(WithAvatars(bare), stage) {
		t.Errorf("the avatars' meshes begin with %q, or do not come back as they were", head.Name)
	}
}

func TestARiderLeansWithTheirBicycle(t *testing.T) {
	ana, lean := posedPlayer(1, "ana"), mgl32.QuatRotate(0.4, mgl32.Vec3{0, 0, 1})
	ana.Rides = 1
	bicycle := view.Instance{Pose: view.Pose{Position: ana.Position, Rotation: lean}, Mesh: worldfile.FirstMesh}
	v, stage := view.View{Players: []view.Player{ana}, Instances: []view.Instance{bicycle}}, avatarStage()
	AddAvatars(&v, stage, AvatarOptions{})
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
	stage := avatarStage()
	b.ReportAllocs()
	for b.Loop() {
		v.Instances, v.Labels = v.Instances[:0], v.Labels[:0]
		AddAvatars(&v, stage, AvatarOptions{})
	}
}
