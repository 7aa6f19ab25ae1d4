package repair

import (
	"math/rand/v2"
	"testing"
)

func TestAWindowTakesEachNumberOnce(t *testing.T) {
	var w Window
	random, seen := rand.New(rand.NewPCG(1, 0)), map[uint64]bool{0: true}
	for range 100_000 {
		n := max(w.Highest()+random.Uint64N(40), 30) - 30
		if random.IntN(5000) == 0 {
			n += 3 * windowSize
		}
		if w.Add(n) == seen[n] {
			t.Fatalf("%d had been seen: %v", n, seen[n])
		}
		seen[n] = true
		if back := random.Uint64N(64); back < w.Highest() && (w.Missing()>>back&1 == 0) != seen[w.Highest()-back] {
			t.Fatalf("%d behind %d is wrong in %b", back, w.Highest(), w.Missing())
		}
	}
	if w.Add(w.Highest() - windowSize) {
		t.Error("a number that is too old to tell was taken")
	}
}

func TestCopiesFollowTheLossAndStopWithIt(t *testing.T) {
	var loss Loss
	for now := range int64(1000) {
		loss.Add(now*100_000, 49, 1)
	}
	if share := loss.Share(); share < 0.019 || share > 0.021 || Copies(share) != 3 {
		t.Errorf("a loss of %v gets %d copies", share, Copies(share))
	}
	if loss.Add(100_000_000+lossFor, 1, 0); Copies(loss.Share()) != 1 || Copies(1) != maxCopies {
		t.Errorf("a clean path gets %d copies, and a dead one %d", Copies(loss.Share()), Copies(1))
	}
}
