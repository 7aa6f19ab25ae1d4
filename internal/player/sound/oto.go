package sound

import (
	"errors"
	"runtime"
	"sync"
	"time"

	"github.com/ebitengine/oto/v3"
)

// errSpent says that oto has failed. A process can have only one of its contexts, so that is final.
var errSpent = errors.New("the sound driver has failed")

// otoBuffers returns how much sound waits in the device, and how much waits to go there.
func otoBuffers(system string) (device, player time.Duration) {
	if system == "darwin" {
		// oto cuts the device's buffer in four, and says that a Mac needs 32 ms in each part.
		// A part is filled at one go, so the player must hold more than one.
		return 128 * time.Millisecond, 70 * time.Millisecond
	}
	return deviceBuffer, deviceBuffer
}

// otoContext does not use Ebitengine's own audio package, which ends the game when there is no device.
var otoContext = sync.OnceValues(func() (*oto.Context, error) {
	buffer, _ := otoBuffers(runtime.GOOS)
	context, ready, err := oto.NewContext(&oto.NewContextOptions{
		SampleRate: Rate, ChannelCount: 2, Format: oto.FormatSignedInt16LE, BufferSize: buffer, ApplicationName: "Tandem",
	})
	if err != nil {
		return nil, err
	}
	<-ready
	return context, nil
})

// otoDriver follows the default device by itself on Windows and macOS.
type otoDriver struct{}

func (otoDriver) present() bool { return speakersPresent() }

func (otoDriver) play(from *speakers) (stop func(), err error) {
	context, err := otoContext()
	if err != nil || context.Err() != nil || context.Resume() != nil {
		return nil, errSpent
	}
	_, buffer := otoBuffers(runtime.GOOS)
	player := context.NewPlayer(from)
	player.SetBufferSize(2 * blockSamples * int(buffer/block))
	player.Play()
	return func() {
		player.PauseAndStopReading()
		// On Windows oto gives up after ten seconds with no device, unless it is suspended.
		_ = context.Suspend() // A failure is met by the next play.
	}, nil
}
