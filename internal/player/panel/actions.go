package panel

import (
	"math"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Command is the input of one of a world's buttons.
func Command(name string) *pb.Input {
	return &pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: name}}}
}

// Setting is the input that changes one of a world's settings for everyone.
func Setting(name string, value float64) *pb.Input {
	return &pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: name, Thousandths: int64(math.Round(value * 1000))}}}
}

// Consent is the input that says whether recordings may have the player's voice.
func Consent(agree bool) *pb.Input {
	return &pb.Input{Action: &pb.Input_Consent{Consent: &pb.Consent{Agree: agree}}}
}
