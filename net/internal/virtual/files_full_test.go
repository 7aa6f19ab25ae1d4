//go:build full

package virtual

import (
	"testing"

	"github.com/tandem-vr/tandem/net/internal/netem"
)

func TestFullWhile50MBGoesToEightPlayersTheOrderLaneIsNoLater(t *testing.T) {
	wantBehind(t, 8, 50e6, netem.Profile{Delay: 10 * ms, Rate: 20e6})
}

func TestFullFilesFindTheRateOfAFastLink(t *testing.T) {
	wantBehind(t, 2, 10e6, netem.Profile{Delay: 2 * ms, Rate: 100e6})
}

func TestFullOnASlowPathOrOneWithNoDelayToSpareAFileMakesFewInputsLate(t *testing.T) {
	for _, link := range []netem.Profile{{Delay: 10 * ms, Rate: 2e6}, {Delay: 40 * ms, Rate: 20e6}} {
		idle, up, down := sendToAll(t, 2, link.Rate, link)
		if 100*(up.late+down.late) > up.applied+down.applied || down.delay > idle.delay+10*ms {
			t.Error("over 1% were late, or the delay rose far")
		}
	}
}
