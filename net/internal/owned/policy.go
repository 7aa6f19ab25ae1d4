package owned

import (
	"cmp"

	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Times are microseconds of room time.
const (
	second = 1_000_000
	tick   = second / 100
	// convergeOver is how long a predicted thing takes to get from a guess to the truth.
	convergeOver = 150_000
	// longestTwine bounds a stretch of motion, and so is how far behind twines are shown.
	longestTwine = second / 2
	// leastSilence is the shortest for which a player must be unheard to time out.
	leastSilence = 2 * second
)

// policy is a room's conditions, with defaults filled in.
type policy struct {
	// period is the time between updates in the model eventual, and 0 in predicted.
	period      int64
	heartbeat   int64
	threshold   float32
	secondOrder bool
	convergence pb.Convergence
	sending     pb.Sending
	// compensates is true if a shot is judged as its shooter saw it.
	compensates bool
}

func policyOf(c *pb.Conditions) policy {
	if !model.Named(c.GetModel()).Predicts {
		return policy{period: second / int64(min(cmp.Or(c.GetRateHz(), 10), 100)), heartbeat: second, compensates: !c.GetNoLagCompensation()}
	}
	return policy{
		heartbeat: int64(cmp.Or(c.GetHeartbeatUs(), second)), threshold: float32(cmp.Or(c.GetThresholdMm(), 100)) / 1000,
		secondOrder: c.GetSecondOrder(), convergence: c.GetConvergence(), sending: c.GetSending(), compensates: !c.GetNoLagCompensation(),
	}
}

func (p policy) predicts() bool { return p.period == 0 }

// silence is how long a player may be unheard. It lets one heartbeat go missing.
func (p policy) silence() int64 { return max(leastSilence, p.heartbeat*5/2, p.period*5/2) }

func seconds(us int64) float32 { return float32(us) / second }
