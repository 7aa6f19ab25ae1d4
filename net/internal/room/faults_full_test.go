//go:build full

package room_test

import "testing"

func TestFullHundredsOfSeedsOfFaults(t *testing.T) { surviveSeeds(t, 12, 312) }

// BenchmarkLossAcrossTheContinent does the same with a million deliveries.
func TestFullTwoPercentLossOnEveryLinkAndHopMakesAlmostNothingLate(t *testing.T) {
	t.Parallel()
	c := rumbling(t)
	c.loseEverywhere(0.02, 0)
	c.run(3 * second)
	if d := c.deliver(250_000); d.onTime() < 99.99 {
		t.Fail()
	}
	c.agree()
}
