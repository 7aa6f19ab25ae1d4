package sight

import (
	"image"
	"math"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func place(x, z float32) *pb.Pose { return &pb.Pose{Position: &pb.Vector{X: x, Z: z}} }

func entered() *Reader {
	s := new(Reader)
	s.Enter(&view.Stage{Meshes: make([]view.Mesh, 1)})
	return s
}

func read(t *testing.T, s *Reader, now time.Duration, overlay *pb.Overlay) {
	t.Helper()
	if err := s.Read(&pb.Sight{View: &pb.View{Whole: true, SpanUs: 20000}, Overlay: overlay}, now); err != nil {
		t.Fatal(err)
	}
}

func compose(s *Reader, now time.Duration, controls *pb.Controls) (scene Scene) {
	s.Compose(&scene, wire.DecodePose(nil), controls, now)
	return scene
}

func TestTheOriginGlidesUnlessItIsCut(t *testing.T) {
	for cut, want := range map[bool]float32{false: 3, true: 4} {
		s := entered()
		read(t, s, 0, &pb.Overlay{Origin: place(2, 0)})
		read(t, s, time.Second, &pb.Overlay{Origin: place(4, 0), Cut: cut})
		if got := compose(s, time.Second+10*time.Millisecond, nil).Origin.Position[0]; got != want {
			t.Errorf("cut %v: half way, the eye is at %v, want %v", cut, got, want)
		}
	}
}

func TestPropsFollowTheNewestPoseOfATrackedController(t *testing.T) {
	s, left := entered(), view.Pose{Position: mgl32.Vec3{10, 0, 0}, Rotation: mgl32.QuatRotate(math.Pi/2, mgl32.Vec3{0, 1, 0})}
	read(t, s, 0, &pb.Overlay{Origin: wire.EncodePose(left), Props: []*pb.Prop{
		{Anchor: pb.Anchor_ANCHOR_LEFT_AIM}, {Anchor: pb.Anchor_ANCHOR_RIGHT_AIM, Pose: place(0, -2)}, {Mesh: 1},
	}})
	props := compose(s, 0, &pb.Controls{Right: &pb.Controller{Grip: place(0, -1)}}).Instances
	if len(props) != 1 || props[0].Position.Sub(mgl32.Vec3{7, 0, 0}).Len() > 0.001 {
		t.Errorf("got %v", props)
	}
}

func TestPatchesWaitForTheNextFrame(t *testing.T) {
	s := entered()
	patch := func(left uint32, red byte) error {
		return s.Read(&pb.Sight{Patches: []*pb.Patch{{Left: left, Top: 5, Image: wire.EncodeImage([]byte{red, 0, 0, 255}, 4, 1, 1)}}}, 0)
	}
	if patch(3, 10) != nil || patch(9, 20) != nil || patch(drawlist.SheetSize, 30) == nil {
		t.Error("only the patch that is off the sheet should be refused")
	}
	if p := compose(s, 0, nil).Patches; len(p) != 2 || p[0].Rect != image.Rect(3, 5, 4, 6) || p[0].RGBAAt(3, 5).R != 10 || p[1].RGBAAt(9, 5).R != 20 {
		t.Errorf("got %v", p)
	}
	if p := compose(s, 0, nil).Patches; p != nil {
		t.Errorf("got %v again", p)
	}
}
