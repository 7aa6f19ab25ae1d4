package netfile

import (
	"slices"
	"strings"
	"testing"
	"time"
)

// Each is A-B 10 ms and B-C 5 ms one way, with a direct A-C link that is longer than both.
var topologies = map[string]string{
	"one way":               "a,b,one_way_ms\nA,B,10\nB,C,5\nA,C,40",
	"round trips":           "From;To;RTT (ms)\nA;B;20,0\nB;C;10\nA;C;80",
	"both directions":       "a,b,one_way_ms\nA,B,8\nb,a,12\nB,C,5\nB,C,5\nA,C,40",
	"matrix":                ",A,B,C\nA,,18,80\nB,22,0,10\nC,80,10,-",
	"half a matrix":         "Round trips\nrtt_ms,A,B,C\nA,,20 ms,80 ms\nB,,,10 ms\nC",
	"matrix with no corner": "A\tB\tC\nA\t0\t20\t80\nB\t20\t0\t10\nC\t80\t10\t0",
	"shuffled matrix":       "C,site,A,notes,B\n80,A,,old,20\n10,B,20,new,\n,C,80,,10",
	"one-way matrix":        "one_way_ms,A,B,C\nA,,10,40\nB,10,,5\nC,40,5,",
}

func TestTopologiesGiveShortestPaths(t *testing.T) {
	for name, text := range topologies {
		topology, err := ParseTopology(text)
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		got := []time.Duration{topology.OneWay("B", "A"), topology.OneWay("B", "C"), topology.OneWay("A", "C")}
		if !slices.Equal(topology.Sites(), []string{"A", "B", "C"}) || !slices.Equal(got, []time.Duration{10e6, 5e6, 15e6}) {
			t.Errorf("%s: sites %v, paths %v", name, topology.Sites(), got)
		}
	}
}

func TestBadTopologiesAreNamed(t *testing.T) {
	for text, want := range map[string]string{
		"a,b,one_way_ms\nA,B,1\nC,D,1":     "disconnected: no path leads from A to C, D",
		",A,B,C\nA,,1,\nB,1,,\nC,,,":       "line 4: the topology is disconnected: C has no link",
		"a,b,one_way_ms\nA,B,1\nB,C,-2":    "line 3: the delay -2 in \"one_way_ms\" is negative",
		"a,b,one_way_ms\nA,B,33000":        "check its unit",
		"a,b,latency_ms\nA,B,1":            "one way or round trips",
		"a,b,rtt_ms,one_way_ms\nA,B,2,1":   "remove one",
		"a,b,rtt_ms\nA,B,2\nA,B,3":         "line 3: line 2 gives another delay",
		"a,b,rtt_ms\nA,A,2":                "joins A to itself",
		"a,b,rtt_ms\nA,,2":                 "line 2: a site has no name",
		"a,b,rtt_ms\nA,\x1b[31mB,2":        "printable",
		",X,Y,Z\nX,,1,2\nY,1,,2":           "Z has a column but no row",
		",X,Y\nX,,1\nY,1,\nZ,1,1":          "line 4: the matrix is not square: Z has a row",
		",X,Y\nX,,1\nY,1,\nX,,1":           "line 4: X already has a row, on line 2",
		",X,Y,Z\nX,,1,soon\nY,1,,2\nZ,2,2": `line 2: "soon" in "Z" is not a number`,
	} {
		if _, err := ParseTopology(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func FuzzTopology(f *testing.F) {
	for _, text := range topologies {
		f.Add(text)
	}
	f.Fuzz(func(t *testing.T, text string) {
		topology, err := ParseTopology(text)
		if err != nil {
			return
		}
		for _, link := range topology.Links() {
			if path := topology.OneWay(link.B, link.A); path < 0 || path > link.OneWay {
				t.Errorf("the shortest path over %v is %v", link, path)
			}
		}
	})
}
