//go:build full

package e2e

import (
	"flag"
	"fmt"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/load"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

var (
	sizes     = flag.String("players", "256,320,384,448,512,640,768", "the sizes of room that BenchmarkOneRoom tries")
	lossySize = flag.Int("lossy-players", 100, "the size of BenchmarkLossyRoom")
	settleFor = flag.Duration("settle", 15*time.Second, "how long each load runs before it is measured")
	loadFor   = flag.Duration("load", 10*time.Second, "how long each load is measured")
)

// startPinned runs a relay on the first processor. Run the benchmark itself under "taskset -c 1".
func startPinned(b *testing.B, args ...string) *process {
	if runtime.NumCPU() > 1 {
		b.Log(`the bots share the relay's processor; run under "taskset -c 1"`)
	}
	p := newProcess(b, "bench", freeAddresses(b, 1)[0], args...)
	p.prefix = []string{"taskset", "-c", "0"}
	cluster{p}.start()
	return p
}

// measureLoad reports whether the relay held: 99% of poses and frames on time at 65 ms, with the bots keeping their rate.
// Frames that never come count as late.
func measureLoad(b *testing.B, p *process, invites []string) bool {
	crowd, err := load.Start(b.Context(), invites)
	if err != nil {
		b.Log(err)
		return false
	}
	defer crowd.Close()
	// A crowded relay takes this long to choose each player's transport.
	time.Sleep(*settleFor)
	const cpu = "process_cpu_seconds_total"
	before := p.metrics()
	crowd.Take()
	time.Sleep(*loadFor)
	s, after := crowd.Take(), p.metrics()
	perPlayer := func(count uint64) float64 { return float64(count) / float64(len(invites)) / s.Elapsed.Seconds() }
	poses, frames := 1-float64(s.LatePoses)/float64(s.Poses), min(1, perPlayer(s.Frames-s.LateFrames)*scene.Tick.Seconds())
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(100*poses, "%poses-on-time")
	b.ReportMetric(100*frames, "%frames-on-time")
	b.ReportMetric(float64(s.P99.Milliseconds()), "ms-p99")
	b.ReportMetric(perPlayer(s.Sent), "Hz-sent")
	b.ReportMetric(perPlayer(s.Poses), "poses/s-each")
	b.ReportMetric(float64(s.MostBytes)*8/1e6/s.Elapsed.Seconds(), "Mbit/s-down")
	b.ReportMetric(100*(after[cpu]-before[cpu])/s.Elapsed.Seconds(), "%relay-core")
	b.ReportMetric(after["tandem_players_on_datagrams"], "on-datagrams")
	if err := crowd.Err(); err != nil {
		b.Log(err)
	}
	return crowd.Err() == nil && poses >= 0.99 && frames >= 0.99 && perPlayer(s.Sent) >= 59
}

// pinnedRoom makes a room whose delay cannot rise, so that a relay which falls behind shows as late.
func pinnedRoom(b *testing.B, p *process, name string, size int) []string {
	invite, err := client.CreateRoom(b.Context(), p.invite, client.RoomOptions{Name: name, World: "park", Pinned: true, Size: size})
	if err != nil {
		b.Fatal(err)
	}
	return slices.Repeat([]string{invite}, size)
}

// BenchmarkOneRoom tries larger and larger rooms, until the relay or the bots cannot keep up. Give -benchtime 1x.
func BenchmarkOneRoom(b *testing.B) {
	for size := range strings.SplitSeq(*sizes, ",") {
		players, err := strconv.Atoi(size)
		if err != nil {
			b.Fatal(err)
		}
		held := true
		b.Run(size, func(b *testing.B) {
			p := startPinned(b, "--max-players", size)
			if held = measureLoad(b, p, pinnedRoom(b, p, "bench", players)); !held {
				b.Log("this size was not held")
			}
		})
		if !held {
			break
		}
	}
}

// BenchmarkLossyRoom is one room, with the kernel dropping 2% of all packets. Give -benchtime 1x.
func BenchmarkLossyRoom(b *testing.B) {
	here := isolate(b)
	if here == nil {
		return
	}
	p := startPinned(b)
	invites := pinnedRoom(b, p, "bench", *lossySize)
	here.run("ip", "link", "set", "lo", "mtu", "1500")
	here.filter("table inet lossy { chain input { type filter hook input priority 0; numgen random mod 100 < 2 drop; }; }")
	if !measureLoad(b, p, invites) {
		b.Log("this room was not held")
	}
}

func BenchmarkFiftyRoomsOfEight(b *testing.B) {
	p := startPinned(b)
	var invites []string
	for room := range 50 {
		invites = append(invites, pinnedRoom(b, p, fmt.Sprint("room", room), 8)...)
	}
	if !measureLoad(b, p, invites) {
		b.Log("these rooms were not held")
	}
}

// BenchmarkLateJoiner times joining an arena of 5,000 moving balls across the continent, until its first view.
func BenchmarkLateJoiner(b *testing.B) {
	continent, err := emulate.Start(b.Context(), emulate.Config{World: "arena"})
	if err != nil {
		b.Fatal(err)
	}
	defer continent.Close()
	first, err := client.Join(b.Context(), continent.Invite("DFW"), client.Options{Name: "first", Simulation: pb.Simulation_SIMULATION_NONE})
	if err != nil {
		b.Fatal(err)
	}
	defer first.Close()
	for _, input := range []*pb.Input{
		{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: "balls", Thousandths: 5000 * 1000}}},
		{Action: &pb.Input_Influence{Influence: &pb.Influence{RadiusMm: 8000, Strength: 1000}}},
	} {
		if err := first.Send(input); err != nil {
			b.Fatal(err)
		}
	}
	time.Sleep(time.Second)
	var longest time.Duration
	for v := new(view.View); b.Loop(); {
		start := time.Now()
		late, err := client.Join(emulate.WithLastHop(b.Context(), emulate.LastHop{Delay: 5 * time.Millisecond}), continent.Invite("NYC"), client.Options{Name: "late"})
		if err != nil {
			b.Fatal(err)
		}
		if late.View(v); len(v.Instances) < 5000 {
			b.Fatalf("the first view has %d instances", len(v.Instances))
		}
		longest = max(longest, time.Since(start))
		b.StopTimer()
		_ = late.Close()
		b.StartTimer()
	}
	b.ReportMetric(longest.Seconds(), "s-longest")
}

// BenchmarkAutoDelay reads the delay that auto gives a player at each site. It rises to cover the
// machine's own stalls, so the median of each second's longest is reported too. Give -benchtime 1x.
func BenchmarkAutoDelay(b *testing.B) {
	continent, err := emulate.Start(b.Context(), emulate.Config{Delay: client.AutoDelay})
	if err != nil {
		b.Fatal(err)
	}
	defer continent.Close()
	var last *client.Client
	for _, site := range continent.Topology().Sites() {
		machine := emulate.WithLastHop(b.Context(), emulate.LastHop{Delay: time.Millisecond})
		if last, err = client.Join(machine, continent.Invite(site), client.Options{Name: site, Simulation: pb.Simulation_SIMULATION_NONE}); err != nil {
			b.Fatal(err)
		}
		defer last.Close()
	}
	time.Sleep(10 * time.Second)
	var delays, stalls []float64
	for range max(1, *loadFor/time.Second) {
		stalls = append(stalls, 1000*longestStall(time.Second).Seconds())
		delays = append(delays, 1000*last.Status().Delay.Seconds())
	}
	b.ReportMetric(0, "ns/op")
	b.ReportMetric(median(delays), "ms-delay")
	b.ReportMetric(median(stalls), "ms-stall")
}

// longestStall returns the most by which a short sleep overran.
func longestStall(span time.Duration) (longest time.Duration) {
	for end := time.Now().Add(span); time.Now().Before(end); {
		due := time.Now().Add(time.Millisecond)
		time.Sleep(time.Millisecond)
		longest = max(longest, time.Since(due))
	}
	return longest
}
