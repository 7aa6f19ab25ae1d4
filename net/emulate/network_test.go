package emulate

import (
	"strings"
	"testing"
	"time"
)

func TestPathsGoRoundSlowAndCutLinks(t *testing.T) {
	c := &Continent{network: new(network)}
	c.network.current.Store(DefaultTopology())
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
		if err := c.SetLink(step.a, step.b, step.oneWay); err != nil {
			t.Fatal(err)
		}
		now := c.Current()
		if got := strings.Join(now.Path("NYC", "SJC"), " "); got != step.path || now.OneWay("SJC", "NYC") != step.want {
			t.Errorf("after %+v the path is %s, and takes %v", step, got, now.OneWay("SJC", "NYC"))
		}
	}
	if c.SetLink("NYC", "LAX", 0) == nil || c.SetLink("NYC", "SJC", -time.Second) == nil {
		t.Error("a link that is not there, or a negative delay, was taken")
	}
}
