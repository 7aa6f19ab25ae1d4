package voice

import (
	"context"
	"time"
)

// retryEvery is how often a microphone that failed is tried again, and devices are listed.
const retryEvery = 2 * time.Second

// tendMicrophone keeps the chosen device open exactly while it is wanted. Drivers
// can take seconds to answer, so nothing else calls them.
func (v *Voice) tendMicrophone(ctx context.Context) {
	var (
		system            microphones
		opened            *microphone
		chosen            string
		triedAt, listedAt time.Time
	)
	defer system.close()
	defer func() { opened.close() }()
	for {
		v.mu.Lock()
		wanted, name := v.state.Mode != Muted && !v.diverted, v.state.Device
		list := v.listDevices && time.Since(listedAt) >= retryEvery
		v.listDevices = false
		v.mu.Unlock()

		if !wanted || name != chosen || opened.stopped() {
			opened.close()
			opened, chosen, triedAt = nil, name, time.Time{}
		}
		if wanted && opened == nil && time.Since(triedAt) >= retryEvery {
			var problem string
			opened, problem = system.open(name, v.Feed)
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
			return
		}
	}
}
