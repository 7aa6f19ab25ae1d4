package voice

import (
	"context"
	"runtime"
	"time"

	"github.com/tandem-vr/tandem/internal/player/sound"
)

const (
	// retryEvery is how often a microphone is checked, one that failed is tried again, and devices are listed.
	retryEvery = 2 * time.Second
	// closePatience is how long Close waits for a driver, which may never answer.
	closePatience = time.Second
	// warmUp is how long a microphone that has just opened may be silent. Bluetooth ones take seconds.
	warmUp = 3 * sound.Stall
)

// tendMicrophone keeps the chosen device open exactly while it is wanted, and opens it
// again if it falls silent. Drivers can take seconds to answer, so nothing else calls them.
func (v *Voice) tendMicrophone(ctx context.Context) {
	// On Windows a connection must be closed by the thread that opened it.
	runtime.LockOSThread()
	defer runtime.UnlockOSThread()
	var (
		system            microphones
		shut              func()
		chosen            string
		cancelling        *sound.Mixer
		triedAt, listedAt time.Time
	)
	for {
		v.mu.Lock()
		wanted, name := v.state.Mode != Muted && !v.diverted && ctx.Err() == nil, v.state.Device
		played := v.mixer
		if v.keepsEcho {
			played = nil
		}
		lost := shut != nil && v.silent() && time.Since(triedAt) > warmUp
		list := v.listDevices && time.Since(listedAt) >= retryEvery
		v.listDevices = false
		if !wanted {
			v.state.Problem = microphoneProblem
		}
		v.mu.Unlock()

		if !wanted || name != chosen || played != cancelling || lost {
			if shut != nil {
				shut()
			}
			shut, chosen, cancelling, triedAt = nil, name, played, time.Time{}
		}
		if ctx.Err() != nil && shut == nil {
			return
		}
		if wanted && shut == nil && time.Since(triedAt) >= retryEvery {
			var problem string
			shut, problem = system.open(name, played, v.Feed)
			triedAt = time.Now()
			v.mu.Lock()
			v.state.Problem = problem
			v.mu.Unlock()
		}
		if list {
			names := system.names()
			listedAt = time.Now()
			v.mu.Lock()
			v.devices = names
			v.mu.Unlock()
		}

		var again <-chan time.Time
		if wanted {
			again = time.After(retryEvery)
		}
		select {
		case <-v.changed:
		case <-again:
		case <-ctx.Done():
		}
	}
}

// silent says that a microphone is wanted, and has stopped giving samples or never began. It needs v.mu.
func (v *Voice) silent() bool { return v.state.Mode != Muted && time.Since(v.fedAt) > sound.Stall }
