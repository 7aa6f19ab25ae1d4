package pose

import (
	"bytes"
	"math"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

func TestARigArrivesWithinAMillimetreAndHalfADegree(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	within := func(limit float32) float32 { return (random.Float32()*2 - 1) * limit }
	near := func(centre mgl32.Vec3) view.Pose {
		return view.Pose{
			Position: centre.Add(mgl32.Vec3{within(4), within(2), within(4)}),
			Rotation: mgl32.Quat{W: within(1), V: mgl32.Vec3{within(1), within(1), within(1)}}.Normalize(),
		}
	}
	for range 20_000 {
		sent := view.Rig{Head: near(mgl32.Vec3{0, 1, 0})}
		for side := range sent.Hands {
			sent.Hands[side] = view.Hand{Pose: near(sent.Head.Position), Tracked: random.IntN(2) == 0, Shape: view.Shape(random.IntN(4))}
		}
		got := Decode(Encode(sent, 0, 0))
		for _, pair := range [][2]view.Hand{{{Pose: sent.Head}, {Pose: got.Head}}, {sent.Hands[0], got.Hands[0]}, {sent.Hands[1], got.Hands[1]}} {
			a, b := pair[0], pair[1]
			degrees := 2 * math.Asin(float64(a.Rotation.Inverse().Mul(b.Rotation).V.Len())) * 180 / math.Pi
			if a.Position.Sub(b.Position).Len() > 0.001 || degrees > 0.5 || a.Tracked != b.Tracked || a.Shape != b.Shape {
				t.Fatalf("sent %v, got %v", a, b)
			}
		}
	}
}

func TestAStampSurvivesWrapping(t *testing.T) {
	for _, stamp := range []int64{0, -8, 1<<27 - 8, 1 << 27, 86_400e6} {
		p := Encode(view.Rig{}, stamp, 200)
		for _, off := range []int64{-60e6, 0, 60e6} {
			if got := Stamp(p, stamp+off); got != stamp || Sequence(p) != 200 {
				t.Errorf("stamp %d read %d µs away: got %d, sequence %d", stamp, off, got, Sequence(p))
			}
		}
	}
}

func FuzzAnyBytesAreAPose(f *testing.F) {
	nan := float32(math.NaN())
	f.Add(make([]byte, Size))
	f.Add(bytes.Repeat([]byte{255}, Size))
	f.Add(Encode(view.Rig{Head: view.Pose{Position: mgl32.Vec3{nan, 1e30, -1e30}, Rotation: mgl32.Quat{W: nan}}}, 0, 0))
	f.Fuzz(func(t *testing.T, data []byte) {
		rig := Decode(append(data, make([]byte, Size)...))
		for _, p := range []view.Pose{rig.Head, rig.Hands[0].Pose, rig.Hands[1].Pose} {
			if sound := p.Position.Len() < 13 && mgl32.Abs(p.Rotation.Len()-1) < 1e-3; !sound {
				t.Fatalf("decoded %v", p)
			}
		}
	})
}
