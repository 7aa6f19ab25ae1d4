package mesh

import "testing"

func TestBeaconsMeasurePathsBetweenUnequalClocksAndNoticeSilence(t *testing.T) {
	a, b := New(Site{Name: "a"}, 1, 3), New(Site{Name: "b", Addresses: []string{"b:1"}}, 2, 3)
	const path, ahead = 18_000, 7e9
	now := int64(0)
	for ; now < 1e6; now += 200_000 {
		b.Receive(now+path+ahead, "a", a.Beacon(now))
		a.Receive(now+50_000+path, "b", b.Beacon(now+50_000+ahead))
	}
	known := a.Map(now)
	if known.Path("b", "a") != path || known.Path("a", "c") != Unknown || known.Majority() != 2 || known.Nearest("a")[0].Addresses[0] != "b:1" {
		t.Errorf("got %+v", known)
	}
	if later := a.Map(now + aliveFor); later.Alive() != 1 || later.Size != 3 || len(later.Nearest("a")) != 0 {
		t.Errorf("after a silence: %+v", later)
	}
}

func TestOnlyAMajorityForgetsARelay(t *testing.T) {
	for heard, want := range map[bool]int{false: 3, true: 2} {
		m := New(Site{Name: "a"}, 1, 1)
		beacon := New(Site{}, 2, 1).Beacon(0)
		m.Receive(0, "b", beacon)
		m.Receive(0, "c", beacon)
		if heard {
			m.Receive(2*forgetAfter, "b", beacon)
		}
		if m.Beacon(2 * forgetAfter); m.Map(2*forgetAfter).Size != want {
			t.Errorf("with another relay heard %v, the size is %d", heard, m.Map(2*forgetAfter).Size)
		}
	}
}

func TestANewcomerTakesThePlaceOfOneSilentRelay(t *testing.T) {
	for name, c := range map[string]struct {
		before, after []string
		least, want   int
	}{
		"one replaced":            {[]string{"b", "c"}, []string{"b", "d"}, 3, 3},
		"one replaced, on --nats": {[]string{"b", "c"}, []string{"b", "d"}, 1, 3},
		"one down":                {[]string{"b", "c", "d"}, []string{"b", "c"}, 1, 4},
		"two down, one replaced":  {[]string{"b", "c", "d", "e"}, []string{"b", "c", "f"}, 1, 5},
		"in a minority":           {[]string{"b", "c"}, []string{"d"}, 3, 4},
	} {
		m, beacon := New(Site{Name: "a"}, 1, c.least), New(Site{}, 2, 1).Beacon(0)
		for _, site := range c.before {
			m.Receive(0, site, beacon)
		}
		for now := int64(1); now < 10*aliveFor; now += slowBeacon {
			for _, site := range c.after {
				m.Receive(now, site, beacon)
			}
			m.Beacon(now)
		}
		if size := m.Map(10 * aliveFor).Size; size != c.want {
			t.Errorf("%s: the size is %d, and should be %d", name, size, c.want)
		}
	}
}
