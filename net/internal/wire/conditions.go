package wire

import (
	"fmt"

	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Loss is the share of messages that are lost.
func Loss(c *pb.Conditions) float64 {
	return float64(1000*c.GetLossPermille()+c.GetLossPpm()) / 1e6
}

// CheckConditions names the first of a room's conditions that is out of range.
func CheckConditions(c *pb.Conditions) error {
	if err := model.Check(c.GetModel()); err != nil {
		return err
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
		{"fraction of the loss", "ppm", c.GetLossPpm(), 0, 999, 1},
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
