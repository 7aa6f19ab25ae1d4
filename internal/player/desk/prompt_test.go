package desk

import (
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/gallery"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// room is a built-in world with Ana and Ben in it, and Ana's desk.
type room struct {
	Player
	state *scene.State
}

func enter(t *testing.T, name string) *room {
	world, err := scene.Load(name)
	if err != nil {
		t.Fatal(err)
	}
	r, items := &room{state: scene.NewState(world)}, gallery.New(nil)
	t.Cleanup(items.Close)
	r.Frame = Frame{Stage: world.Stage(), View: new(view.View), Size: mgl32.Vec2{1280, 720}}
	r.Equip(items, nil)
	for i, name := range []string{"Ana", "Ben"} {
		r.do(uint32(i+1), &pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: name}}})
	}
	return r
}

func (r *room) do(player uint32, input *pb.Input) {
	r.state.Step([]*pb.OrderedInput{{Player: player, Input: input}})
	r.state.View(r.View)
	r.Me = r.View.Players[0]
}

func (r *room) put(player uint32, at mgl32.Vec3) {
	r.do(player, &pb.Input{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: scene.Millis(mgl32.Vec3{at[0], 0, at[2]})}}})
}

func (r *room) thing(name string) view.Thing {
	return r.View.Things[slices.IndexFunc(r.View.Things, func(t view.Thing) bool { return t.Name == name })]
}

func (r *room) grab(player uint32, name string) {
	thing := r.thing(name)
	r.put(player, thing.Position.Add(mgl32.Vec3{0, 0, -2.2}))
	point := thing.Position.Sub(r.View.Players[player-1].Position)
	r.do(player, &pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{Hand: pb.Hand_HAND_RIGHT, Thing: uint32(thing.ID), SeenTick: r.View.Tick, Position: scene.Millis(point)}}})
}

// look puts Ana so many metres north of a point, and has her look at it.
func (r *room) look(at mgl32.Vec3, metres float32) {
	r.put(1, at.Sub(mgl32.Vec3{0, 0, metres}))
	r.Camera.Position = r.Me.Position.Add(mgl32.Vec3{0, 1.6, 0})
	r.Camera.Rotation = mgl32.QuatBetweenVectors(forward, at.Sub(r.Camera.Position))
}

func TestThePromptOffersOnlyWhatAClickWouldDoAndOnlyARiderHasAnArrow(t *testing.T) {
	r := enter(t, "park")
	want := func(name string, metres float32, key, does string) {
		t.Helper()
		thing := r.thing(name)
		if r.look(thing.Position, metres); metres < thing.Reach {
			r.State.Hands[view.Right].Target = thing.ID
		}
		if got, _ := r.Prompt(); got != (Hint{key, does}) {
			t.Errorf("at %v m from %s, the prompt is %q", metres, name, got)
		}
		r.State.Hands[view.Right].Target = 0
	}
	want("bicycle-8", 7, WalkKeys(), "Walk nearer: Bicycle")
	want("bicycle-8", 3, "Click", "Ride: Bicycle")
	r.grab(2, "ball-1")
	want("ball-1", 3, WalkKeys(), "Walk up to Ben to take: Beach ball")
	want("ball-1", 1, "Click", "Take: Beach ball (with Ben)")
	r.grab(2, "bicycle-8")
	want("bicycle-8", 3, "Taken", "Bicycle (with Ben)")
	if goals := r.Goals(); goals != nil {
		t.Errorf("Ben's lap gives Ana the goals %v", goals)
	}

	if r.grab(1, "bicycle-1"); len(r.Goals()) != 1 || r.Goals()[0].Position.X() < r.Me.Position.X() {
		t.Errorf("from %v a rider's goals are %v", r.Me.Position, r.Goals())
	}
	if r.grab(1, "tour"); r.Me.Rides == 0 || r.Me.Steers || r.Goals() != nil {
		t.Errorf("a passenger is %+v", r.Me)
	}
}

func TestInTagANameIsHiddenWithItsPlayer(t *testing.T) {
	r := enter(t, "tag")
	for x, names := range map[float32]int{5.5: 0, 1.5: 1} {
		r.put(2, mgl32.Vec3{x, 0, 13})
		r.look(mgl32.Vec3{x, 1.6, 13}, 4)
		if scene.AddAvatars(r.View, r.Stage, r.Avatars(false)); len(r.Labels(r.Size)) != names {
			t.Errorf("at x = %v the labels are %+v", x, r.Labels(r.Size))
		}
	}
}

func TestNoArrowPointsToAPartThatAnotherPlayerCarries(t *testing.T) {
	r := enter(t, "hangar")
	before := len(r.Goals())
	if r.grab(2, "shaft"); before != 1 || r.Goals() != nil {
		t.Errorf("there were %d goals, and now %v", before, r.Goals())
	}
}

func TestTheRingRoundWhatIsAimedAtNeverCrossesAPage(t *testing.T) {
	r := enter(t, "studio")
	page := view.Thing{ID: 9999, Radius: 0.8}
	page.Position = mgl32.Vec3{0, 1.5, 0}
	for metres, want := range map[float32]bool{1.5: false, 20: true} {
		r.Camera.Pose = view.Pose{Position: page.Position.Add(mgl32.Vec3{0, 0, metres}), Rotation: mgl32.QuatIdent()}
		r.View.Items = []view.Item{{ID: page.ID}}
		if _, radius, shown := r.Ring(&page, r.Size); shown != want {
			t.Errorf("at %v m a ring of %v pixels is shown: %v", metres, radius, shown)
		}
	}
}
