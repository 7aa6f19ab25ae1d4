package echo

import (
	"math"
	"sync"
	"testing"
)

// talk is five seconds of someone far away, a little to the right, and what a living room makes of it.
var talk = sync.OnceValues(func() (played [2][]float64, echo []float64) {
	played = panned(speech(1, 120, 5), aside)
	return played, livingRoom.echo(played)
})

func wantLess(t *testing.T, name string, heard, clean []float64, from, to float64) {
	t.Helper()
	got := less(heard, clean, from, to)
	if t.Logf("%s: %.0f dB less from %v to %v s", name, got, from, to); !(got >= 25) {
		t.Errorf("%s: that is too little", name)
	}
}

func TestAtLeast25DecibelsLessComesBackAfterThreeSeconds(t *testing.T) {
	played, echo := talk()
	heard := mixed(echo)
	wantLess(t, "a living room", heard, cancel(New(), played, heard), 3, 5)
}

func TestALongDelayAndAnotherClockAreFollowed(t *testing.T) {
	played, _ := talk()
	c, heard := New(), mixed(room{seed: 2, delay: 0.5, ringing: 0.5, gain: 2, drift: 150}.echo(played))
	wantLess(t, "a loud hall, 500 ms late", heard, cancel(c, played, heard), 3, 5)
	if drift := c.reference.drift / block * 1e6; math.Abs(drift-150) > 20 {
		t.Errorf("the clocks are taken to differ by %.0f parts in a million", drift)
	}
}

func TestNearSpeechStaysIntelligibleWhileBothTalk(t *testing.T) {
	played, echo := talk()
	near := after(2, speech(2, 200, 5))
	heard, from := mixed(echo, echo, echo, near), samples(2)
	clean := cancel(New(), played, heard)
	before, now := intelligibility(near[from:], heard[from:]), intelligibility(near[from:], clean[from:])
	if t.Logf("STOI is %.2f, and %.2f unprocessed, with an echo %.0f dB louder", now, before, less(heard, near, 2, 5)); !(now > 0.85 && now > before+0.2) {
		t.Fail()
	}
	if lost := less(near, clean, 2, 5); math.Abs(lost) > 2 {
		t.Errorf("the speech is %.1f dB weaker", lost)
	}
}

func TestSpeechWithHeadphonesIsUntouched(t *testing.T) {
	played, _ := talk()
	heard := mixed(speech(5, 120, 5))
	for n, sample := range cancel(New(), played, heard)[:samples(4.9)] {
		if math.Abs(sample-heard[n]) > 1e-6 {
			t.Fatalf("sample %d is %v, and was %v", n, sample, heard[n])
		}
	}
}

func TestSpeakersThatPlayToNoMicrophoneTakeBoundedMemory(t *testing.T) {
	c := New()
	for range 1000 {
		c.Play(make([]float32, 2*block+1))
	}
	if len(c.incoming) > 3*kept || len(c.Clean(nil, make([]float32, 3*block+1))) != 3*block {
		t.Errorf("%d samples wait", len(c.incoming))
	}
}

// BenchmarkCanceller gives the share of one core that a canceller takes.
func BenchmarkCanceller(b *testing.B) {
	played, echo := talk()
	near := mixed(speech(2, 200, 5))
	for _, c := range []struct {
		name   string
		played [2][]float64
		heard  []float64
	}{{"speakers", played, mixed(echo)}, {"headphones", played, near}, {"nothing played", [2][]float64{}, near}} {
		b.Run(c.name, func(b *testing.B) {
			for b.Loop() {
				cancel(New(), c.played, c.heard)
			}
			b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/5, "%-of-a-core")
		})
	}
}
