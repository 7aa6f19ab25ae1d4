package xr

import (
	"image"
	"math"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/vr/xr/openxr"
	"github.com/tandem-vr/tandem/internal/vr/xr/stereo"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

func place(x, z float32) *pb.Pose { return &pb.Pose{Position: &pb.Vector{X: x, Z: z}} }

func entered() *sight {
	s := new(sight)
	s.enter(&view.Stage{Meshes: make([]view.Mesh, 1)})
	return s
}

func read(t *testing.T, s *sight, now time.Duration, overlay *pb.Overlay) {
	t.Helper()
	if err := s.read(&pb.Sight{View: &pb.View{Whole: true, SpanUs: 20000}, Overlay: overlay}, now); err != nil {
		t.Fatal(err)
	}
}

func compose(s *sight, now time.Duration, controls *pb.Controls) (scene stereo.Scene) {
	eye := openxr.Eye{Pose: wire.DecodePose(nil)}
	s.compose(&scene, [2]openxr.Eye{eye, eye}, controls, now)
	return scene
}

func TestTheOriginGlidesUnlessItIsCut(t *testing.T) {
	for cut, want := range map[bool]float32{false: 3, true: 4} {
		s := entered()
		read(t, s, 0, &pb.Overlay{Origin: place(2, 0)})
		read(t, s, time.Second, &pb.Overlay{Origin: place(4, 0), Cut: cut})
		if got := compose(s, time.Second+10*time.Millisecond, nil).Eyes[0].Position[0]; got != want {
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
		return s.read(&pb.Sight{Patches: []*pb.Patch{{Left: left, Top: 5, Image: wire.EncodeImage([]byte{red, 0, 0, 255}, 4, 1, 1)}}}, 0)
	}
	if patch(3, 10) != nil || patch(9, 20) != nil || patch(stereo.SheetSize, 30) == nil {
		t.Error("only the patch that is off the sheet should be refused")
	}
	if p := compose(s, 0, nil).Patch; p.Rect != image.Rect(3, 5, 10, 6) || p.RGBAAt(3, 5).R != 10 || p.RGBAAt(9, 5).R != 20 {
		t.Errorf("got %v", p)
	}
	if p := compose(s, 0, nil).Patch; p != nil {
		t.Errorf("got %v again", p)
	}
}

func TestAChildsStatusIsItsOwnLastWholeLine(t *testing.T) {
	var s sentences
	for _, part := range []string{"tandem: first\n", strings.Repeat("x", 5000), "\ntandem: sec", "ond\r\nthe runtime's log\ntandem: unfin"} {
		if n, err := s.Write([]byte(part)); n != len(part) || err != nil {
			t.Fatal(n, err)
		}
	}
	if s.last != "second" {
		t.Errorf("got %q", s.last)
	}
}
