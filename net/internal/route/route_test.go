package route

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/internal/tally"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const ms = 1000

// overlay is routers on virtual time. Each site is a letter, and a link is named by its two.
type overlay struct {
	t        testing.TB
	now      int64
	runs     uint64
	routers  map[string]*Router
	profiles map[string]*netem.Profile
	paths    map[string]*netem.Path
	flying   []flight
	// took has how long each message took to each site, and crossed counts the packets with a payload on each link.
	took    map[string][]int64
	crossed map[string]int
	// tap, unless nil, sees each packet.
	tap func([]byte)
}

type flight struct {
	at       int64
	from, to string
	packet   []byte
}

var payload = []byte("payload!")

// diamond has a short way from A to D through B, a longer one through C, and a long direct link.
func diamond(t testing.TB) *overlay {
	return newOverlay(t, map[string]int64{"AB": 5, "BD": 5, "AC": 8, "CD": 8, "AD": 30, "DE": 2})
}

func newOverlay(t testing.TB, links map[string]int64) *overlay {
	o := &overlay{t: t, routers: map[string]*Router{}, profiles: map[string]*netem.Profile{}, paths: map[string]*netem.Path{}}
	for link, delay := range links {
		profile := &netem.Profile{Delay: time.Duration(delay) * time.Millisecond}
		hop := netem.NewHop(uint64(hash(link)), func() netem.Profile { return *profile })
		o.profiles[link], o.paths[link], o.paths[link[1:]+link[:1]] = profile, hop.Up, hop.Down
	}
	for _, site := range o.sites() {
		o.start(site)
	}
	o.run(1000 * ms)
	return o
}

func (o *overlay) sites() (sites []string) {
	for link := range o.paths {
		sites = append(sites, link[:1])
	}
	slices.Sort(sites)
	return slices.Compact(sites)
}

func (o *overlay) start(site string) {
	o.runs++
	peers := slices.DeleteFunc(o.sites(), func(other string) bool { return o.paths[site+other] == nil })
	o.routers[site] = New(o.now, Config{Site: site, Run: o.runs, Peers: peers, Counts: new(tally.Counts), Write: func(to string, packet []byte) {
		if o.tap != nil {
			o.tap(packet)
		}
		if len(packet) > 1200-37 {
			o.t.Fatalf("a packet of %d bytes leaves DTLS no room", len(packet))
		} else if bytes.Contains(packet, payload) {
			o.crossed[site+to]++
		}
		for _, takes := range o.paths[site+to].Pass(clock.Duration(o.now), len(packet)) {
			f := flight{o.now + takes.Microseconds(), site, to, bytes.Clone(packet)}
			at, _ := slices.BinarySearchFunc(o.flying, f.at+1, func(f flight, at int64) int { return cmp.Compare(2*f.at, 2*at-1) })
			o.flying = slices.Insert(o.flying, at, f)
		}
	}})
}

func (o *overlay) run(span int64) {
	sites := o.sites()
	for end := o.now + span; o.now < end; {
		next := end
		for _, site := range sites {
			if r := o.routers[site]; r.Next() <= o.now {
				r.Advance(o.now)
			}
		}
		for len(o.flying) > 0 && o.flying[0].at <= o.now {
			f := o.flying[0]
			o.flying = o.flying[1:]
			for _, m := range o.routers[f.to].Receive(o.now, f.from, f.packet) {
				if want := bytes.Repeat(payload, len(m.Data)/8-1); cmp.Or(m.Site, "A") != "A" || !bytes.Equal(m.Data[8:], want) {
					o.t.Fatalf("%s got %d bytes from %q that were not sent", f.to, len(m.Data), m.Site)
				}
				o.took[f.to] = append(o.took[f.to], o.now-int64(binary.BigEndian.Uint64(m.Data)))
			}
		}
		for _, r := range o.routers {
			next = min(next, r.Next())
		}
		if len(o.flying) > 0 {
			next = min(next, o.flying[0].at)
		}
		o.now = max(next, o.now+1)
	}
}

// flow has A send a message of so many bytes every 10 ms, and waits for the last.
func (o *overlay) flow(m Message, count, size int) {
	o.took, o.crossed = map[string][]int64{}, map[string]int{}
	for range count {
		m.Data = append(binary.BigEndian.AppendUint64(nil, uint64(o.now)), bytes.Repeat(payload, size/8)...)
		o.routers["A"].Send(o.now, m)
		o.run(10 * ms)
	}
	o.run(300 * ms)
}

func (o *overlay) want(site string, count int, slowest int64) {
	o.t.Helper()
	if took := o.took[site]; len(took) != count || count > 0 && slices.Max(took) > slowest {
		o.t.Errorf("%s got %d messages, the slowest in %d µs; want %d within %d", site, len(took), slices.Max(append(took, 0)), count, slowest)
	}
}

func (o *overlay) wantCrossed(links string) {
	o.t.Helper()
	var got []string
	for link, count := range o.crossed {
		got = append(got, fmt.Sprint(link, count))
	}
	if slices.Sort(got); strings.Join(got, " ") != links {
		o.t.Errorf("it crossed %v, and not %s", got, links)
	}
}

var ordered = Message{Within: within(65 * ms)}

func TestTheOrderLaneTakesTwoPathsAndEachLinkOnce(t *testing.T) {
	o := diamond(t)
	o.flow(Message{Site: "D", Within: 20 * ms}, 1, 8)
	o.want("D", 1, 10*ms)
	o.want("B", 0, 0)
	o.wantCrossed("AB1 AC1 BD1 CD1")

	o.flow(Message{Site: "D", Within: 15 * ms}, 1, 8)
	o.wantCrossed("AB1 BD1")

	o.flow(Message{Within: 17 * ms}, 1, 8)
	o.want("E", 1, 12*ms)
	o.wantCrossed("AB1 AC1 BD1 CD1 DE1")
}

func TestTheStreamLaneGoesOnlyToListenersAndRoundLoss(t *testing.T) {
	o, stream := diamond(t), Message{Room: "main", Kind: rpb.Kind_KIND_STREAM}
	o.routers["E"].Listen(o.now, "main", true)
	o.routers["C"].Listen(o.now, "other", true)
	o.run(100 * ms)
	o.flow(stream, 1, 8)
	o.wantCrossed("AB1 BD1 DE1")

	o.profiles["BD"].Loss = 0.1
	o.flow(stream, 200, 8)
	o.flow(stream, 100, 8)
	o.want("E", 100, 18*ms)

	o.routers["E"].Listen(o.now, "main", false)
	o.run(100 * ms)
	o.flow(stream, 1, 8)
	o.wantCrossed("")
}

func TestACutCostsTheOrderLaneNothingAndIsSoonRoutedRound(t *testing.T) {
	o := diamond(t)
	o.flow(ordered, 100, 8)
	o.profiles["BD"].Cut = true
	o.flow(ordered, 1, 8)
	o.want("D", 1, 16*ms)
	if paths := fmt.Sprint(o.routers["A"].Paths("D", 65*ms)); paths != "[[A C D] [A D]]" {
		t.Errorf("310 ms after the cut, the paths are %s", paths)
	}
	o.profiles["BD"].Cut = false
	o.run(1000 * ms)
	o.flow(ordered, 1, 8)
	o.want("D", 1, 10*ms)
}

func TestASiteWithNoPathIsLeftToTheCaller(t *testing.T) {
	o := diamond(t)
	o.flow(ordered, 100, 8)
	o.profiles["DE"].Cut = true
	o.routers["A"].Avoid([]string{"C"})
	o.flow(ordered, 1, 8)
	o.want("C", 0, 0)
	if served := slices.Sorted(slices.Values(o.routers["A"].Send(o.now, ordered))); !slices.Equal(served, []string{"B", "D"}) {
		t.Errorf("datagrams serve %v", served)
	}
	o.run(forgetAfter + 2000*ms)
	if a := o.routers["A"]; len(a.graph.adverts) != 4 || len(o.routers["D"].links) != 3 {
		t.Errorf("A knows %d sites, and D has %d links", len(a.graph.adverts), len(o.routers["D"].links))
	}
}

func TestALossyLinkGetsCopiesAndTheFirstLossIsRepaired(t *testing.T) {
	o := newOverlay(t, map[string]int64{"AB": 10})
	o.profiles["AB"].Loss = 0.05
	o.flow(ordered, 200, 8)
	o.want("B", 200, 100*ms)
	o.flow(ordered, 5000, 8)
	o.want("B", 5000, 13*ms)

	o.profiles["AB"].Loss = 0
	o.run(11_000 * ms)
	o.flow(ordered, 10, 8)
	o.wantCrossed("AB10")
}

func TestLargeMessagesComeWholeAndOnceOverBadLinks(t *testing.T) {
	o := diamond(t)
	for _, profile := range o.profiles {
		profile.Loss, profile.Jitter, profile.Reorder, profile.Repeat = 0.1, 3*time.Millisecond, 0.05, 0.1
	}
	o.flow(ordered, 100, 8)
	o.flow(ordered, 30, 20_000)
	for _, site := range []string{"B", "C", "D", "E"} {
		o.want(site, 30, 100*ms)
	}
}

func TestARelayThatStartsAgainIsReachedAtOnce(t *testing.T) {
	o := diamond(t)
	for _, site := range []string{"A", "D", "E"} {
		o.flow(ordered, 100, 8)
		o.start(site)
		o.run(200 * ms)
		o.flow(ordered, 1, 8)
		o.want("E", 1, 12*ms)
	}
}

func TestTheLongestRouteFitsADatagram(t *testing.T) {
	links := map[string]int64{}
	for site := range rune(MaxSites - 1) {
		links[string([]rune{'A' + site, 'B' + site})] = 1
	}
	o := newOverlay(t, links)
	o.flow(ordered, 1, MaxMessage-8)
	o.want(string(rune('A'+MaxSites-1)), 1, MaxSites*ms)
}

func FuzzReceive(f *testing.F) {
	o, count := diamond(f), 0
	o.tap = func(packet []byte) {
		if count++; count%8 == 0 {
			f.Add(bytes.Clone(packet))
		}
	}
	o.start("B")
	o.flow(ordered, 1, 1500)
	f.Fuzz(func(t *testing.T, packet []byte) {
		r := New(0, Config{Site: "D", Run: 4, Counts: new(tally.Counts), Write: func(_ string, packet []byte) {
			if len(packet) > 1200 {
				t.Errorf("it wrote %d bytes", len(packet))
			}
		}})
		for now := int64(0); now < 1000*ms; now += 300 * ms {
			r.Receive(now, "somewhere", packet)
			r.Advance(now)
			r.Send(now, Message{Data: payload})
			if r.Next() <= now {
				t.Fatal("the router would spin")
			}
		}
	})
}
