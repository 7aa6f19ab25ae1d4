//go:build full

package voice

import (
	"encoding/binary"
	"math"
	"os"
	"os/exec"
	"slices"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/format/netfile"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/internal/player/sound"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

func samplesOf(pcm []byte) []float32 { return sound.AppendSamples(nil, pcm) }

func spoken(t testing.TB) []float32 {
	wav, err := exec.Command("espeak-ng", "--stdout", "Lift your end when I say now, and we will carry it over to the helicopter.").Output()
	if err != nil {
		t.Fatalf("espeak-ng: %v", err)
	}
	const header = 44
	slow, step := samplesOf(wav[header:]), float64(binary.LittleEndian.Uint32(wav[24:]))/sound.Rate
	var speech []float32
	for at := 0.0; int(at)+1 < len(slow); at += step {
		i := int(at)
		speech = append(speech, 0.6*(slow[i]+(slow[i+1]-slow[i])*float32(at-float64(i))))
	}
	return speech
}

// callAcrossTheContinent speaks at NYC and listens at SJC, facing so that the speaker is to the right.
func callAcrossTheContinent(t testing.TB, speech []float32, hop emulate.LastHop) (left, right []float32) {
	continent, err := emulate.Start(t.Context(), emulate.Config{})
	if err != nil {
		t.Fatal(err)
	}
	defer continent.Close()
	join := func(site string, hop emulate.LastHop) *client.Client {
		c, err := client.Join(emulate.WithLastHop(t.Context(), hop), continent.Invite(site), client.Options{Name: site})
		if err != nil {
			t.Fatal(err)
		}
		return c
	}
	speaker := join("NYC", emulate.LastHop{Delay: 5 * time.Millisecond})
	defer speaker.Close()
	listener := join("SJC", hop)
	defer listener.Close()
	time.Sleep(2 * time.Second)
	var seen view.View
	listener.View(&seen)
	toSpeaker := seen.Player(speaker.Me()).Position.Sub(seen.Player(listener.Me()).Position)
	return call(speaker, listener, speech, func(_, v *Voice) {
		v.Enter(listener, func() view.Pose { return withToTheRight(toSpeaker) })
	})
}

func TestFullSpeechCrossesTheContinent(t *testing.T) {
	speech := spoken(t)
	left, right := callAcrossTheContinent(t, speech, emulate.LastHop{Delay: 5 * time.Millisecond})
	// A busy machine may move the lag mid-sentence, so each second is looked for by itself.
	best := 0.0
	for at := 0; at+sound.Rate < len(speech); at += sound.Rate {
		_, likeness, _ := compare(speech[at:][:sound.Rate], right[at:])
		best = max(best, likeness)
	}
	if best < 0.9 || rootMeanSquare(right) < 2*rootMeanSquare(left) {
		t.Errorf("likeness %.2f, levels %.3f left and %.3f right", best, rootMeanSquare(left), rootMeanSquare(right))
	}
}

// lastHop is the trace named by TANDEM_TRACE, or else one like a mobile network's.
func lastHop(t testing.TB) (trace emulate.Trace) {
	if path := os.Getenv("TANDEM_TRACE"); path != "" {
		file, err := table.Load(path, func(text string) (netfile.Trace, error) { return netfile.ParseTrace(text, table.Layout{}) })
		if err != nil {
			t.Fatal(err)
		}
		return file.Samples
	}
	for i := range 200 {
		trace = append(trace, emulate.Sample{At: time.Duration(i) * 50 * time.Millisecond, OneWay: time.Duration(6+i*7%8+i%67/66*20) * time.Millisecond})
	}
	return trace
}

func TestFullSpeechHasNoGapsOnAMobileLastHop(t *testing.T) {
	// The speaker's last hop, NYC to SJC, and the longest wait for the relay's next write.
	const restOfThePath = (5 + 33 + 10) * time.Millisecond
	speech, trace, worst := spoken(t), lastHop(t), time.Duration(0)
	for from := time.Duration(0); from < trace.Length(); from += lengthOf(len(speech)) {
		synctest.Test(t, func(t *testing.T) {
			room := &wire{path: func(_ uint32, since time.Duration) time.Duration { return restOfThePath + trace.At(from+since) }}
			_, right := call(room, room, speech, nil)
			lag, likeness, gaps := compare(speech, right)
			if worst = max(worst, lag); lag > 150*time.Millisecond || likeness < 0.9 || gaps > 0 {
				t.Errorf("from %v: lag %v, likeness %.2f, %d gaps", from, lag, likeness, gaps)
			}
		})
	}
	t.Logf("at most %v from capture to mix, over %v of trace", worst, trace.Length())
}

func TestFullSpeechHasNoGapsWhenBothLastHopsLoseTwoPercent(t *testing.T) {
	speech := slices.Repeat(spoken(t), 5)
	synctest.Test(t, func(t *testing.T) {
		computer := emulate.InMemory()
		r, err := relay.Start(t.Context(), relay.Config{Site: "home", Listen: "127.0.0.1:7650", Machine: computer})
		if err != nil {
			t.Fatal(err)
		}
		defer time.Sleep(time.Minute) // Timers that were left running must end inside the bubble.
		defer r.Close()
		var players [2]*client.Client
		for i := range players {
			hop := emulate.LastHop{Delay: 15 * time.Millisecond, Loss: 0.02, Seed: uint64(i)}
			if players[i], err = client.Join(emulate.WithLastHop(t.Context(), hop), r.Invite(), client.Options{Name: "ana", Machine: computer}); err != nil {
				t.Fatal(err)
			}
			defer players[i].Close()
		}
		var sent, came atomic.Int64
		players[0].Listen(client.Listener{Voice: func(client.VoicePacket) { sent.Add(1) }})
		players[1].Listen(client.Listener{Voice: func(client.VoicePacket) { came.Add(1) }})
		time.Sleep(2 * time.Second)
		if delay := players[0].Status().Delay; delay != 65*time.Millisecond {
			t.Errorf("joining over lossy paths raised the delay to %v", delay)
		}
		_, right := call(players[0], players[1], speech, nil)
		lag, likeness, gaps := compare(speech, right)
		lost := int(sent.Load() - came.Load())
		t.Logf("%d of %d packets were lost: lag %v, likeness %.2f, %d gaps", lost, sent.Load(), lag, likeness, gaps)
		// Only the first of two packets that are lost together has to be made up.
		if lost < 20 || gaps > lost/6 || likeness < 0.98 || lag > 150*time.Millisecond {
			t.Fail()
		}
	})
}

func BenchmarkSpeechAcrossTheContinent(b *testing.B) {
	speech := spoken(b)
	for b.Loop() {
		_, right := callAcrossTheContinent(b, speech, emulate.LastHop{Trace: lastHop(b)})
		lag, likeness, gaps := compare(speech, right)
		b.ReportMetric(float64(lag.Milliseconds()), "ms-capture-to-mix")
		b.ReportMetric(likeness, "likeness")
		b.ReportMetric(float64(gaps), "gaps")
	}
}

func withToTheRight(direction mgl32.Vec3) view.Pose {
	yaw := float32(math.Atan2(float64(-direction.Z()), float64(direction.X())))
	return view.Pose{Position: standingHead, Rotation: mgl32.QuatRotate(yaw, mgl32.Vec3{0, 1, 0})}
}
