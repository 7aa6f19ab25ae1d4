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

// MostDelay is the longest of any delay that conditions can give, in microseconds.
const MostDelay = 1_000_000

// Unset is a delay that stays as the model has it.
const Unset = -1

// Delays are one player's under some conditions, in microseconds. conditions.proto explains them.
type Delays struct{ Up, Down, Delay, Voice, Pose, Haptic int64 }

// DelaysOf returns a player's own delays where they have some, and otherwise everyone's.
func DelaysOf(c *pb.Conditions, player uint32) Delays {
	d := Delays{int64(c.GetLatencyUs()), int64(c.GetLatencyUs()), Unset, Unset, Unset, Unset}
	d.take(c.GetEveryone())
	for _, own := range c.GetPlayers() {
		if own.GetPlayer() == player {
			d.take(own)
		}
	}
	return d
}

func (d *Delays) take(from *pb.Delays) {
	if from == nil {
		return
	}
	to := [...]*int64{&d.Up, &d.Down, &d.Delay, &d.Voice, &d.Pose, &d.Haptic}
	for i, given := range [...]*uint32{from.UpUs, from.DownUs, from.DelayUs, from.VoiceUs, from.PoseUs, from.HapticUs} {
		if given != nil {
			*to[i] = int64(*given)
		}
	}
}

type bounded struct {
	name, unit         string
	value, least, most uint32
	perUnit            float64
}

// CheckConditions names the first of a room's conditions that is out of range.
func CheckConditions(c *pb.Conditions) error {
	const mostApart = 64
	if len(c.GetPlayers()) > mostApart {
		return fmt.Errorf("%d players have delays of their own, and at most %d can", len(c.GetPlayers()), mostApart)
	}
	if err := model.Check(c.GetModel()); err != nil {
		return err
	}
	fields := []bounded{
		{"delay", "ms", c.GetDelayUs(), 20_000, MostDelay, 1000},
		{"added latency", "ms", c.GetLatencyUs(), 0, MostDelay, 1000},
		{"jitter", "ms", c.GetJitterUs(), 0, 200_000, 1000},
		{"loss", "%", c.GetLossPermille(), 0, 100, 10},
		{"fraction of the loss", "ppm", c.GetLossPpm(), 0, 999, 1},
		{"time to act", "ms", c.GetActUs(), 0, 500_000, 1000},
		{"update rate", "Hz", c.GetRateHz(), 1, 50, 1},
		{"threshold", "mm", c.GetThresholdMm(), 1, 5000, 1},
		{"heartbeat", "s", c.GetHeartbeatUs(), 100_000, 60_000_000, 1e6},
	}
	for _, d := range append([]*pb.Delays{c.GetEveryone()}, c.GetPlayers()...) {
		for i, value := range []uint32{d.GetUpUs(), d.GetDownUs(), d.GetDelayUs(), d.GetVoiceUs(), d.GetPoseUs(), d.GetHapticUs()} {
			name := []string{"latency up", "latency down", "seat's delay", "delay of voice", "delay of poses", "delay of haptics"}[i]
			fields = append(fields, bounded{name, "ms", value, 0, MostDelay, 1000})
		}
	}
	for _, field := range fields {
		if field.value != 0 && (field.value < field.least || field.value > field.most) {
			in := func(n uint32) float64 { return float64(n) / field.perUnit }
			return fmt.Errorf("the %s is %g %s, and must be from %g to %g", field.name, in(field.value), field.unit, in(field.least), in(field.most))
		}
	}
	return nil
}
