package emulate

import (
	"strings"
	"testing"
	"testing/synctest"
	"time"
)

func TestPathsGoRoundSlowAndCutLinks(t *testing.T) {
	n := newNetwork(DefaultTopology())
	for _, step := range []struct {
		a, b         string
		oneWay, want time.Duration
		path         string
	}{
		{"NYC", "WAS", 3e6, 33e6, "NYC CHI DEN SJC"},
		{"DEN", "CHI", Cut, 33.5e6, "NYC SJC"},
		{"NYC", "SJC", 80e6, 35e6, "NYC WAS DFW LAX SJC"},
		{"CHI", "DEN", 12.5e6, 33e6, "NYC CHI DEN SJC"},
	} {
		if err := n.setLink(step.a, step.b, step.oneWay); err != nil {
			t.Fatal(err)
		}
		now := n.state.Load()
		if got := strings.Join(now.Path("NYC", "SJC"), " "); got != step.path || now.OneWay("SJC", "NYC") != step.want {
			t.Errorf("after %+v the path is %s, and takes %v", step, got, now.OneWay("SJC", "NYC"))
		}
	}
	if n.setLink("NYC", "LAX", 0) == nil || n.setLink("NYC", "SJC", -time.Second) == nil {
		t.Error("a link that is not there, or a negative delay, was taken")
	}
}

func TestTrafficWithNoPathWaitsForOne(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		topology, _ := NewTopology([]Link{{"A", "B", time.Millisecond}})
		n, start := newNetwork(topology), time.Now()
		_ = n.setLink("A", "B", Cut)
		if now := n.state.Load(); now.Path("A", "B") != nil || now.OneWay("A", "B") != Cut {
			t.Error("a path is left")
		}
		time.AfterFunc(time.Minute, func() { _ = n.setLink("B", "A", time.Millisecond) })
		if err := n.awaitPath(t.Context(), 0, 1); err != nil || time.Since(start) != time.Minute {
			t.Error(err, time.Since(start))
		}
	})
}
