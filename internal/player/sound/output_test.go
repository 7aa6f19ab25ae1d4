package sound

import (
	"context"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"
)

// jack is speakers that can be unplugged.
type jack struct {
	// windows makes it go on reading with nothing plugged in, and say when that is.
	windows bool
	out     atomic.Bool
	playing atomic.Int32
}

func (j *jack) present() bool { return !j.windows || !j.out.Load() }

func (j *jack) play(from *speakers) (func(), error) {
	j.playing.Add(1)
	ctx, cancel := context.WithCancel(context.Background())
	go func() {
		for ; ctx.Err() == nil && (j.windows || !j.out.Load()); pause(ctx, block) {
			_, _ = from.Read(make([]byte, 2*blockSamples))
		}
	}()
	return func() { cancel(); j.playing.Add(-1) }, nil
}

func TestLostSpeakersAreReportedAndOpenedAgain(t *testing.T) {
	for _, j := range []*jack{{}, {windows: true}} {
		synctest.Test(t, func(t *testing.T) {
			j.out.Store(true)
			m := openOn(j)
			for _, out := range []bool{true, false, true, false} {
				j.out.Store(out)
				time.Sleep(20 * time.Second)
				if problem, playing := m.Problem(), j.playing.Load(); (problem != "") != out || !out && playing != 1 || out && j.windows && playing != 0 {
					t.Errorf("windows %v, unplugged %v: %d playing, and the problem is %q", j.windows, out, playing, problem)
				}
			}
			m.Close()
			if synctest.Wait(); j.playing.Load() != 0 {
				t.Error("it plays after Close")
			}
		})
	}
}

// oto's driver_darwin.go asks for four buffers of 12,288 bytes, of 32-bit stereo.
func TestAMacGetsTheBuffersThatOtoNeeds(t *testing.T) {
	const part = 12288 / 8 * time.Second / Rate
	if device, player := otoBuffers("darwin"); device < 4*part || player < 2*part {
		t.Errorf("the buffers are %v and %v, and one of the device's four parts is %v", device, player, part)
	}
}
