package wire

import (
	"fmt"
	"slices"
	"strings"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Models are those that a room on a relay can have, the default first.
var Models = []string{"synchronous", "relay-held", "total", "eventual", "predicted"}

// OnArrival says whether a model applies frames as they come, with no delay.
func OnArrival(model string) bool { return model == "total" || Owned(model) }

// Owned says whether each body of a model has an owner, who simulates it.
func Owned(model string) bool { return model == "eventual" || model == "predicted" }

// CheckConditions names the first of a room's conditions that is out of range.
func CheckConditions(c *pb.Conditions) error {
	if model := c.GetModel(); model != "" && !slices.Contains(Models, model) {
		return fmt.Errorf("there is no model %.20q; choose %s", model, strings.Join(Models, ", "))
	}
	for _, field := range []struct {
		name, unit         string
		value, least, most uint32
		perUnit            float64
	}{
		{"delay", "ms", c.GetDelayUs(), 20_000, 250_000, 1000},
		{"added latency", "ms", c.GetLatencyUs(), 0, 300_000, 1000},
		{"jitter", "ms", c.GetJitterUs(), 0, 200_000, 1000},
		{"loss", "%", c.GetLossPermille(), 0, 100, 10},
		{"time to act", "ms", c.GetActUs(), 0, 500_000, 1000},
		{"update rate", "Hz", c.GetRateHz(), 1, 50, 1},
		{"threshold", "mm", c.GetThresholdMm(), 1, 5000, 1},
		{"heartbeat", "s", c.GetHeartbeatUs(), 100_000, 60_000_000, 1e6},
	} {
		if field.value != 0 && (field.value < field.least || field.value > field.most) {
			in := func(n uint32) float64 { return float64(n) / field.perUnit }
			return fmt.Errorf("the %s is %g %s, and must be from %g to %g", field.name, in(field.value), field.unit, in(field.least), in(field.most))
		}
	}
	return nil
}
