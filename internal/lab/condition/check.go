package condition

import (
	"cmp"
	"fmt"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// In microseconds. The rules keep 640 ms of positions, and a player sees a few ticks behind the delay.
const leastDelay, mostRewound = 20_000, 600_000

func ms(us uint32) float64 { return float64(us) / 1000 }

// setting is one that only some models use.
type setting struct {
	name        string
	given, used bool
	needs       string
}

func particular(s *pb.Conditions, m model.Model) []setting {
	twines, poses := s.GetSending() == pb.Sending_SENDING_TWINES, false
	for _, d := range seats(s) {
		poses = poses || d.PoseUs != nil
	}
	return []setting{
		{"delay", s.GetDelayUs() != 0, m.Delayed(), "synchronous or relay-held; to slow another, give a latency"},
		{"pose_delay", poses, !m.Owned, "synchronous, relay-held or total, since the others send poses with the rest of an avatar"},
		{"acknowledged", s.GetAcknowledged(), m.Turns, "total"},
		{"time_to_act", s.GetActUs() != 0, m.Turns && s.GetAcknowledged(), "total, with acknowledged = true"},
		{"rate_hz", s.GetRateHz() != 0, m.Owned && !m.Predicts, "eventual"},
		{"threshold_mm", s.GetThresholdMm() != 0, m.Predicts, "predicted"},
		{"heartbeat", s.GetHeartbeatUs() != 0, m.Predicts, "predicted"},
		{"sending", s.GetSending() != 0, m.Predicts, "predicted"},
		{"second_order", s.GetSecondOrder(), m.Predicts && !twines, "predicted, sending states or destinations"},
		{"convergence", s.GetConvergence() != 0, m.Predicts && !twines, "predicted, sending states or destinations"},
	}
}

// Names lists the settings of a whole room.
func Names() []string {
	names := []string{"latency", "up", "down", "jitter", "loss_percent", "voice_delay", "haptic_delay", "lag_compensation"}
	for _, setting := range particular(nil, model.Model{}) {
		names = append(names, setting.name)
	}
	return names
}

// Unused says why a setting would have no effect under a model and some other settings, or is nil.
func Unused(name string, others *pb.Conditions, modelName string) error {
	m := model.Named(modelName)
	for _, setting := range particular(others, m) {
		if setting.name == name && !setting.used {
			return fmt.Errorf("%s would have no effect under %s: it needs the model %s", name, m.Name, setting.needs)
		}
	}
	return nil
}

// Room is what settings are checked against.
type Room struct {
	Model string
	// Delay is the room's own, or 0 if that is not known.
	Delay time.Duration
	Arena bool
}

// Check refuses settings that a room would not carry out in full.
func Check(s *pb.Conditions, room Room) error {
	m := model.Named(cmp.Or(s.GetModel(), room.Model))
	if m.Owned && room.Arena {
		return fmt.Errorf("an arena's balls have no owners, so it cannot run the model %s; choose another model or world", m.Name)
	}
	for _, setting := range particular(s, m) {
		if setting.given && !setting.used {
			return Unused(setting.name, s, m.Name)
		}
	}
	for _, d := range seats(s) {
		delay := cmp.Or(s.GetDelayUs(), uint32(max(room.Delay, 0).Microseconds()))
		switch held := max(delay, d.GetDelayUs()); {
		case d.DelayUs != nil && m.Holds != model.Client:
			return fmt.Errorf("a seat's own delay needs the model synchronous, in which each player holds what comes; under %s, give up and down", m.Name)
		case d.DelayUs != nil && (s.GetDelayUs() == 0 || d.GetDelayUs() < delay):
			return fmt.Errorf("seat %d cannot be ahead of the room; give the condition a delay of at most the seat's %g ms", d.GetPlayer(), ms(d.GetDelayUs()))
		case d.HapticUs != nil && m.Delayed() && d.GetHapticUs() < held:
			return fmt.Errorf("haptic_delay is %g ms, but under %s haptics come with the inputs, after the delay of %g ms; give a shorter delay", ms(d.GetHapticUs()), m.Name, ms(held))
		case d.PoseUs != nil && m.Holds == model.Relay && d.GetPoseUs() < held:
			return fmt.Errorf("pose_delay is %g ms, but under %s the relay holds poses for the delay of %g ms; give a shorter delay", ms(d.GetPoseUs()), m.Name, ms(held))
		}
	}
	return nil
}

// seats returns everyone's delays, and then those of each seat that has its own.
func seats(s *pb.Conditions) []*pb.Delays {
	all := []*pb.Delays{Of(s, 0)}
	for _, own := range s.GetPlayers() {
		all = append(all, Of(s, own.GetPlayer()))
	}
	return all
}

// Of returns a seat's delays: its own where it has some, and otherwise everyone's.
func Of(s *pb.Conditions, seat uint32) *pb.Delays {
	d := &pb.Delays{UpUs: proto.Uint32(s.GetLatencyUs()), DownUs: proto.Uint32(s.GetLatencyUs())}
	proto.Merge(d, s.GetEveryone())
	for _, own := range s.GetPlayers() {
		if own.GetPlayer() == seat {
			proto.Merge(d, own)
		}
	}
	return d
}

// Longest bounds what the settings add to a round trip between two players.
func Longest(s *pb.Conditions) (longest time.Duration) {
	for _, d := range seats(s) {
		held := max(s.GetDelayUs(), d.GetDelayUs(), d.GetVoiceUs(), d.GetPoseUs(), d.GetHapticUs())
		longest = max(longest, time.Duration(2*(d.GetUpUs()+d.GetDownUs()+s.GetJitterUs())+held)*time.Microsecond)
	}
	return longest
}

// Seated returns a copy of some settings for the players in these seats. An empty seat holds 0.
func Seated(s *pb.Conditions, players []view.PlayerID) (*pb.Conditions, error) {
	s = proto.CloneOf(s)
	for _, own := range s.GetPlayers() {
		seat := int(own.GetPlayer())
		if seat > len(players) || players[seat-1] == 0 {
			return nil, fmt.Errorf("it treats seat %d apart, and nobody is in that seat", seat)
		}
		own.Player = uint32(players[seat-1])
	}
	return s, nil
}
