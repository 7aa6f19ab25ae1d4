package scene

import (
	"math"
	"testing"
)

func TestThousandthsRoundToTheNearestAndNeverOverflow(t *testing.T) {
	for x, want := range map[float64]int32{0.0019: 2, -0.0019: -2, 0.0014: 1, 0.7: 700, 3e9: 1e8, math.Inf(-1): -1e8, math.NaN(): 0} {
		if got := Thousandths(float32(x)); got != want {
			t.Errorf("%v gives %d, want %d", x, got, want)
		}
	}
}
