//go:build full

package main

import (
	"math"
	"slices"
	"sync"
	"testing"
	"time"

	"golang.org/x/time/rate"

	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

func percentile(values []float64, share float64) float64 {
	return slices.Sorted(slices.Values(values))[int(share*float64(len(values)-1))]
}

// BenchmarkVisit follows a link twice at 50 Mbit/s, to a relay whose certificate is not trusted. The guest
// presses Enter as soon as it is there. They stand in the park once its first frame has been handed to WebGL.
func BenchmarkVisit(b *testing.B) {
	for _, world := range []string{"park", "studio"} {
		b.Run(world, func(b *testing.B) { benchmarkVisit(b, world) })
	}
}

func benchmarkVisit(b *testing.B, world string) {
	r := openRoom(b, relay.Config{World: world})
	var bytes, seconds [2][]float64
	for b.Loop() {
		p, browser := newProxy(r, rate.NewLimiter(50e6/8, 64<<10)), chromium.Start(b, chromium.Desk)
		browser.Drive(`await page.addInitScript(%q)`, `new MutationObserver((_, observer) => {
			if (document.body?.dataset.phase !== "door") return;
			observer.disconnect();
			document.querySelector("#name").value = "guest";
			document.querySelector("#enter").click();
		}).observe(document, {subtree: true, attributes: true})`)
		// Chromium is busy for a while after it starts.
		time.Sleep(2 * time.Second)
		for visit := range 2 {
			var took float64
			browser.Open(p.link)
			browser.Run(&took, "afterFrames(0).then(async () => { while (!watched.firstFrameAt) await afterFrames(1); return watched.firstFrameAt - performance.timeOrigin })")
			bytes[visit], seconds[visit] = append(bytes[visit], float64(p.sent.Swap(0))), append(seconds[visit], took/1000)
			browser.Press("Menu")
			browser.Press("Leave the room")
			browser.Sees("Check the microphone")
			browser.Open("about:blank")
			p.sent.Store(0)
		}
	}
	b.ReportMetric(percentile(bytes[0], 0.5)/1e6, "MB-first")
	b.ReportMetric(percentile(bytes[1], 0.5)/1e6, "MB-second")
	b.ReportMetric(percentile(seconds[0], 0.5), "s-first")
	b.ReportMetric(percentile(seconds[1], 0.5), "s-second")
}

// BenchmarkHaptics compares the instant at which a phone is told to vibrate with that at which a native player is handed the same rumble.
// A second native player is the baseline. Each iteration is one rumble.
func BenchmarkHaptics(b *testing.B) {
	r := openRoom(b, relay.Config{Pinned: true})
	other := must(client.Join(b.Context(), r.relay.Invite(), client.Options{Name: "Ben"}))
	defer other.Close()
	browser := chromium.Start(b, chromium.Phone)
	browser.Open(r.link)
	browser.Enter(guestName)
	browser.Until("watched.calls > 0")
	// This is time for the browser to optimise the program.
	time.Sleep(10 * time.Second)

	var mu sync.Mutex
	var felt [2][]float64
	for i, c := range []*client.Client{r.Client, other} {
		c.Listen(client.Listener{Event: func(e view.Event) {
			if now := time.Now(); e.Kind == view.Rumbled {
				mu.Lock()
				defer mu.Unlock()
				felt[i] = append(felt[i], float64(now.UnixMicro())/1000)
			}
		}})
	}
	for b.Loop() {
		r.check(r.Send(rumble))
		time.Sleep(137 * time.Millisecond)
	}
	time.Sleep(time.Second)
	var page, waits []float64
	browser.Run(&page, "watched.pulses.map((p) => p.at)")
	browser.Run(&waits, "watched.waits")
	mu.Lock()
	defer mu.Unlock()
	for unit, times := range map[string][]float64{"ms-p95-page": page, "ms-p95-native": felt[1]} {
		// A rumble that was never felt counts by how far off the nearest other was.
		apart := make([]float64, len(felt[0]))
		for i, at := range felt[0] {
			apart[i] = math.Inf(1)
			for _, other := range times {
				apart[i] = min(apart[i], math.Abs(other-at))
			}
		}
		b.ReportMetric(percentile(apart, 0.95), unit)
	}
	b.ReportMetric(percentile(waits, 0.5), "ms/list")
}
