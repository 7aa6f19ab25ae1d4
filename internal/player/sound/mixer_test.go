package sound

import (
	"math"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

func loudness(m *Mixer) (peak ears) {
	out := make([]float32, 2*Rate*2)
	m.Mix(out, time.Time{})
	for i, sample := range out {
		peak[i%2] = max(peak[i%2], mgl32.Abs(sample))
	}
	return peak
}

func TestASoundIsLouderOnItsOwnSideAndNearby(t *testing.T) {
	heard := func(yaw float32, at mgl32.Vec3) ears {
		m := NewMixer()
		m.SetListener(view.Pose{Rotation: mgl32.QuatRotate(yaw, mgl32.Vec3{0, 1, 0})})
		m.PlayAt("bounce", at, 1)
		return loudness(m)
	}
	right, turned, far := heard(0, mgl32.Vec3{2, 0, 0}), heard(math.Pi, mgl32.Vec3{2, 0, 0}), heard(0, mgl32.Vec3{12, 0, 0})
	if right[1] < 3*right[0] || turned[0] < 3*turned[1] || far[1] > right[1]/3 || far[1] == 0 {
		t.Errorf("to the right %v, after turning round %v, far off %v", right, turned, far)
	}
}

func TestEveryEffectIsAudibleEndsAndNeverClips(t *testing.T) {
	for name := range recipes {
		m := NewMixer()
		m.Play(name, 1)
		if one := loudness(m); one[0] < 0.05 {
			t.Errorf("%s peaks at %v", name, one)
		}
		for range 1000 {
			m.Play(name, 1)
		}
		if len(m.effects) != maxEffects || loudness(m)[0] >= 1 || loudness(m) != (ears{}) {
			t.Errorf("a thousand of %s are not bounded, clip or do not end", name)
		}
	}
}

func TestADivertedMixKeepsTimeAndSilencesTheSpeakers(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		m, bytes := NewMixer(), 0
		m.Play("alarm", 1)
		stop := m.Divert(func(pcm []byte) { bytes += len(pcm) })
		pcm := make([]byte, 400)
		if n, _ := (&speakers{mixer: m}).Read(pcm); n != 400 || string(pcm) != string(make([]byte, 400)) {
			t.Error("the speakers still play")
		}
		time.Sleep(time.Second - time.Millisecond)
		stop()
		if bytes != 4*Rate {
			t.Errorf("a second took %d bytes", bytes)
		}
	})
}
