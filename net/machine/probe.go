package machine

import pb "github.com/tandem-vr/tandem/proto/tandem/v1"

// Stage is a point on a message's way from sender to receiver.
type Stage uint8

// The stages, in order.
const (
	// Made is at the sender.
	Made Stage = iota
	// Ingested is at the sender's relay, and Relayed at the receiver's.
	Ingested
	Relayed
	// Received is at the receiver, and Applied when the receiver's app is handed it.
	Received
	Applied
)

// Mark says that a message has just reached a stage.
type Mark struct {
	Stage Stage
	// Kind is "pose", "voice", "haptic" for a rumble, or the name of any other input's action.
	Kind   string
	Sender uint32
	// Sequence is an input's or a voice packet's. A pose's wraps at 256.
	Sequence uint64
	// Late, from Received on: it missed its frame, or came after it was due.
	Late bool
}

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
