package motion

import (
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	columns = "t_s,head_px,head_py,head_pz,head_qx,head_qy,head_qz,head_qw," +
		"left_px,left_py,left_pz,left_qx,left_qy,left_qz,left_qw,right_px,right_py,right_pz,right_qx,right_qy,right_qz,right_qw\n"
	sample = columns +
		"10,0,1.6,0,0,0,0,1,-0.2,1,-0.3,0,0,0,1,20 cm,1,-0.3,0,0.6,0,0.8\n" +
		"10.5,0,1.8,0,0,0,0,1,,,,,,,,0.4,1,-0.3,0,0.6,0,0.8\n"
)

func TestRecordingPlaysBetweenSamplesAndRepeats(t *testing.T) {
	r, err := Parse(sample, Layout{})
	if err != nil {
		t.Fatal(err)
	}
	for _, moment := range []time.Duration{250 * time.Millisecond, 750 * time.Millisecond} {
		rig := r.At(moment)
		hand := rig.Hands[view.Right]
		if !rig.Head.Position.ApproxEqual(mgl32.Vec3{0, 1.7, 0}) || !hand.Position.ApproxEqual(mgl32.Vec3{0.3, 1, -0.3}) ||
			!hand.Rotation.ApproxEqual(mgl32.Quat{V: mgl32.Vec3{0, 0.6, 0}, W: 0.8}) {
			t.Errorf("at %v: %+v", moment, rig)
		}
	}
	if !r.Rigs[0].Hands[view.Left].Tracked || r.Rigs[1].Hands[view.Left].Tracked {
		t.Error("the left hand is tracked in the first sample alone")
	}
}

func TestBadRecordingsAreNamed(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"10.5,", "9,", "line 3: time runs backwards"},
		{"left_qw", "other", `no column "left_qw"`},
		{"1.8", "180", "line 3: 180 in \"head_py\" is more than 10 m"},
		{"0.6,0,0.8\n10", "45,0,90\n10", "line 2: \"right_qx\" to \"right_qw\" are not a rotation"},
		{"-0.2,", ",", `line 2: there is no value for "left_px"`},
		{"0,1.6,0,0,0,0,1", ",,,,,,", "the head has no pose"},
	} {
		if _, err := Parse(strings.Replace(sample, c.old, c.new, 1), Layout{}); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func TestMotionFromTheHeadsFirstPlaceNeedsAHeight(t *testing.T) {
	text := strings.NewReplacer("t_s,", "", "head_py", "Up").Replace(columns) + strings.Repeat("0,0,0,0,0,0,1,-20,-60,-30,0,0,0,1,,,,,,,\n", 2)
	layout := Layout{Layout: table.Layout{Columns: map[string]string{"head_py": "up"}, Interval: time.Second, Units: []string{"cm"}}}
	if _, err := Parse(text, layout); err == nil || !strings.Contains(err.Error(), "from the head's first place") {
		t.Errorf("got %v", err)
	}
	layout.Origin = &mgl32.Vec3{0, 1.6, 0}
	r, err := Parse(text, layout)
	if err != nil || r.Length() != time.Second || !r.Rigs[1].Hands[view.Left].Position.ApproxEqual(mgl32.Vec3{-0.2, 1, -0.3}) || r.Rigs[1].Hands[view.Right].Tracked {
		t.Errorf("got %+v, %v", r, err)
	}
}

func FuzzMotion(f *testing.F) {
	f.Add(sample, int64(time.Second))
	f.Fuzz(func(t *testing.T, text string, moment int64) {
		if r, err := Parse(text, Layout{}); err == nil {
			if head := r.At(time.Duration(moment)).Head; !(head.Position.Len() <= 2*maxReach) {
				t.Errorf("the head is at %v", head.Position)
			}
		}
	})
}
