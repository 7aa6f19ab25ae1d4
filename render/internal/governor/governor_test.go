package governor

import (
	"testing"
	"time"
)

// machine takes a fixed time for a frame, plus a time for native resolution that goes with the pixels.
type machine struct{ fixed, native time.Duration }

// run returns the last scale and rest of a minute, and how often the scale changed in its second half.
func (m machine) run(g *Governor) (scale float32, rest time.Duration, changes int) {
	scale = 1
	for now := time.Duration(0); now < time.Minute; {
		took, before := max(m.fixed+time.Duration(float32(m.native)*scale*scale), time.Second/60), scale
		scale, rest = g.Frame(took)
		if now += took + rest; scale != before && now > time.Minute/2 {
			changes++
		}
	}
	return scale, rest, changes
}

func TestEachMachineSettlesAtWhatItCanAfford(t *testing.T) {
	const ms = time.Millisecond
	for m, want := range map[machine]float32{
		{ms, ms}: 2, {2 * ms, 7 * ms}: 1.5, {33 * ms, 0}: 1, {20 * ms, 80 * ms}: 0.625, {100 * ms, 300 * ms}: 0.25,
	} {
		scale, rest, changes := m.run(new(Governor))
		if scale != want || (rest > 0) != (want < 1) || changes > 2 {
			t.Errorf("%v: scale %v, want %v; rests %v; changed %d times", m, scale, want, rest, changes)
		}
	}
}

func TestResolutionComesBackWithTheMachine(t *testing.T) {
	var g Governor
	machine{time.Second, 0}.run(&g)
	if scale, _, _ := (machine{}).run(&g); scale != 2 {
		t.Errorf("scale %v", scale)
	}
}

func TestOneStallChangesNothing(t *testing.T) {
	var g Governor
	machine{}.run(&g)
	for i := range 100 {
		took := time.Second / 60
		if i%7 == 0 {
			took = 2 * time.Second
		}
		if scale, _ := g.Frame(took); scale != 2 {
			t.Fatalf("scale %v at frame %d", scale, i)
		}
	}
}
