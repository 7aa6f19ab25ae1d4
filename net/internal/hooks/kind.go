package hooks

import pb "github.com/tandem-vr/tandem/proto/tandem/v1"

// Kind names an input for a Mark.
func Kind(input *pb.Input) string {
	if input.GetRumble() != nil {
		return "haptic"
	}
	message := input.ProtoReflect()
	if field := message.WhichOneof(message.Descriptor().Oneofs().Get(0)); field != nil {
		return string(field.Name())
	}
	return "idle"
}
