package scene

import (
	"fmt"
	"os"
	"strings"
	"testing"
)

// Recordings and relays keep the packed form, and people the TOML.
func TestAWorldOfTheFirstReleaseStillMeansTheSame(t *testing.T) {
	packed, err := os.ReadFile("testdata/version1/world.packed")
	if err != nil {
		t.Fatal(err)
	}
	decoded, err := DecodeWorld(packed)
	if err != nil {
		t.Fatal(err)
	}
	const want = `Café yard 9 {[1 0]} {30 1 5}
solid 0 {15.91 1.00 0.83} {1.00 1.00 1.00}
solid 2 {15.60 0.25 2.29} {0.50 0.25 0.50}
solid 0 {-15.91 1.00 -0.83} {1.00 1.00 1.00}
solid 2 {-15.60 0.25 -2.29} {0.50 0.25 0.50}
solid 0 {0.57 0.32 6.21} {0.47 0.32 0.40}
solid 0 {7.42 0.27 0.43} {0.40 0.27 0.33}
solid 0 {2.20 0.39 -4.91} {0.59 0.39 0.49}
ball-1 {0.00 0.20 1.00} [{{0.00 0.00 0.00} 0.20}] 1 1
ball-2 {0.50 0.20 1.00} [{{0.00 0.00 0.00} 0.20}] 1 1
wedge {1.00 0.00 -1.00} [{{0.20 0.15 0.15} 0.15}] 40 2
tap 0.30 -12.57 12 false
switch 0.40 1.57 2 true
Fit the parts [0 1] [] -1 false 0 0 0
Close both [] [0 1] -1 false 2 0 60
Gather [] [] 0 true 0 1 0
`
	for _, w := range []*World{decoded, loadWorld(t, "testdata/version1/world.toml")} {
		exercise(t, w)
		var got strings.Builder
		f := w.file
		fmt.Fprintln(&got, w.Title(), f.Gravity, *f.Laps, *f.Tag)
		for _, s := range f.Solids {
			fmt.Fprintf(&got, "solid %d %.2f %.2f\n", s.Kind, s.Position, s.Half)
		}
		for _, b := range f.Bodies {
			fmt.Fprintf(&got, "%s %.2f %.2f %g %d\n", b.Name, b.Position, b.Spheres, b.Mass, b.Holders)
		}
		for _, c := range f.Controls {
			fmt.Fprintf(&got, "%s %.2f %.2f %d %t\n", c.Name, c.Radius, c.Travel, c.Detents, c.Springs)
		}
		for _, s := range f.Steps {
			fmt.Fprintln(&got, s.Text, s.Sockets, s.Controls, s.Zone, s.Everyone, s.Within, s.Wait, s.Limit)
		}
		if got.String() != want {
			t.Errorf("got\n%s", got.String())
		}
	}
}
