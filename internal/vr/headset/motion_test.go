package headset

import (
	"math"
	"os"
	"sync"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/player/pilot"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// flailing is three seconds at 90 Hz, with hands that reach 10 m/s and turn every way.
func flailing() *motion.Recording {
	r := new(motion.Recording)
	for i := range 270 {
		pose := func(speed, reach float64, centre mgl32.Vec3) view.Pose {
			wave := func(rate float64) float32 { return float32(math.Sin(rate * speed * float64(i) / 90)) }
			return view.Pose{
				Position: centre.Add(mgl32.Vec3{wave(7), wave(9), wave(5)}.Mul(float32(reach))),
				Rotation: mgl32.AnglesToQuat(3*wave(2), 1.5*wave(3), 3*wave(1), mgl32.YXZ),
			}
		}
		r.Times = append(r.Times, time.Duration(i)*time.Second/90)
		r.Rigs = append(r.Rigs, view.Rig{Head: pose(0.4, 0.2, eyes), Hands: [2]view.Hand{
			{Pose: pose(1.1, 0.7, mgl32.Vec3{-0.3, 1.2, -0.2}), Tracked: true}, {Pose: pose(1.3, 0.7, hand), Tracked: true},
		}})
	}
	return r
}

// apart returns the worst difference between a rig in tracking space and one that was received.
func apart(space view.Pose, made, got view.Rig) (millimetres, degrees float64) {
	for _, pair := range [][2]view.Pose{{made.Head, got.Head}, {made.Hands[0].Pose, got.Hands[0].Pose}, {made.Hands[1].Pose, got.Hands[1].Pose}} {
		want := pilot.Within(space, pair[0])
		a, b := want.Rotation.Normalize(), pair[1].Rotation.Normalize()
		millimetres = max(millimetres, 1000*float64(want.Position.Sub(pair[1].Position).Len()))
		degrees = max(degrees, 4*math.Asin(float64(min(a.Sub(b).Len(), a.Add(b).Len()))/2)*180/math.Pi)
	}
	return millimetres, degrees
}

// With TANDEM_MOTION naming a motion file, it plays that and also measures what a receiver pays.
func TestMotionReachesAnotherPlayerWithinAMillimetreIn20Kilobits(t *testing.T) {
	t.Parallel()
	recording, path := flailing(), os.Getenv("TANDEM_MOTION")
	if path != "" {
		text, err := os.ReadFile(path)
		if err != nil {
			t.Fatal(err)
		}
		if recording, err = motion.Parse(string(text), motion.Layout{}); err != nil {
			t.Fatal(err)
		}
	}
	invite := host(t, "park")
	var sent, received emulate.Meter
	// The limit is on the poses, so the numbers and receipts of datagrams are left out.
	computer := machine.Machine{NoDatagrams: true}
	w, other := wear(t, joinFrom(emulate.Metered(computer, &sent), t, invite, "ana"), ""), joinFrom(emulate.Metered(computer, &received), t, invite, "bo")
	var mu sync.Mutex
	var rigs []view.Rig
	other.Listen(client.Listener{Pose: func(_ view.PlayerID, rig view.Rig) {
		mu.Lock()
		defer mu.Unlock()
		// Hands are not tracked before the motion starts, nor while a stalled machine holds it up.
		if rig.Hands[0].Tracked && rig.Hands[1].Tracked {
			rigs = append(rigs, rig)
		}
	}})
	// rates returns the kilobits a second that the sender sends and the receiver gets, meanwhile.
	rates := func(meanwhile func()) (up, down float64) {
		start := time.Now()
		up0, _ := sent.Bytes()
		_, down0 := received.Bytes()
		meanwhile()
		up1, _ := sent.Bytes()
		_, down1 := received.Bytes()
		seconds := time.Since(start).Seconds()
		return float64(up1-up0) * 8 / 1000 / seconds, float64(down1-down0) * 8 / 1000 / seconds
	}

	s := connect(t, w, nil)
	up, down := rates(func() {
		start := time.Now()
		for i, rig := range recording.Rigs {
			time.Sleep(recording.Times[i] - time.Since(start))
			s.must(&pb.FromBridge{Input: &pb.Controls{
				Head: wire.EncodePose(rig.Head), Left: &pb.Controller{Grip: wire.EncodePose(rig.Hands[0].Pose)}, Right: &pb.Controller{Grip: wire.EncodePose(rig.Hands[1].Pose)},
			}})
		}
	})
	space := w.pilot.State().Space
	w.pilot.Close()
	if path != "" {
		_, idle := rates(func() { time.Sleep(5 * time.Second) })
		t.Logf("the avatar costs a receiver %.1f kbit/s", down-idle)
		if down-idle > 20 {
			t.Error("that is more than 20")
		}
	}

	mu.Lock()
	defer mu.Unlock()
	var worstMM, worstDegrees float64
	for _, rig := range rigs {
		least, itsDegrees := math.Inf(1), 0.0
		// Poses carry no sample number, so each is matched to the nearest sample.
		near := space.Rotation.Conjugate().Rotate(rig.Hands[1].Position.Sub(space.Position))
		for _, made := range recording.Rigs {
			if made.Hands[1].Position.Sub(near).LenSqr() > 0.01*0.01 {
				continue
			}
			if mm, degrees := apart(space, made, rig); mm < least {
				least, itsDegrees = mm, degrees
			}
		}
		worstMM, worstDegrees = max(worstMM, least), max(worstDegrees, itsDegrees)
	}
	t.Logf("%d poses in %v: at worst %.2f mm and %.2f°; the sender sent %.1f kbit/s in all", len(rigs), recording.Length(), worstMM, worstDegrees, up)
	if len(rigs) < 10 || worstMM > 1 || worstDegrees > 0.5 || up > 20 {
		t.Error("want poses within 1 mm and 0.5°, in 20 kbit/s")
	}
}
