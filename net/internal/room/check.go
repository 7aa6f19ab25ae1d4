package room

import (
	"fmt"
	"strings"
	"unicode"
	"unicode/utf8"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/replica"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// maxReason bounds the text of a Reload, in bytes.
const maxReason = 256

func outOfRange(format string, limit int) *wire.Refusal {
	return wire.Refuse(wire.OutOfRange, fmt.Sprintf(format, limit))
}

// ValidName says whether text will do as the name of a player, a room or a site.
func ValidName(text string) bool {
	return strings.TrimSpace(text) != "" && utf8.ValidString(text) && utf8.RuneCountInString(text) <= wire.MaxName &&
		!strings.ContainsFunc(text, func(r rune) bool { return unicode.In(r, unicode.Cc, unicode.Zl, unicode.Zp, unicode.Bidi_Control) })
}

// CheckHello refuses a hello that no room would take.
func CheckHello(hello *pb.Hello) *wire.Refusal {
	switch {
	case hello == nil:
		return wire.Refuse(wire.Malformed, "The first message must be a hello.")
	case hello.GetProtocol() != wire.Protocol:
		return wire.Refuse(wire.Version, fmt.Sprintf("This relay speaks protocol %d, and you speak %d. Use the same release as its host.", wire.Protocol, hello.GetProtocol()))
	case len(hello.GetSecret()) != wire.SecretSize:
		return outOfRange("A secret is %d bytes.", wire.SecretSize)
	case len(hello.GetIdentity()) != 0 && len(hello.GetIdentity()) != wire.SecretSize:
		return outOfRange("An identity is %d bytes.", wire.SecretSize)
	case !ValidName(hello.GetName()) && (!hello.GetObserver() || hello.GetName() != ""):
		return outOfRange("A name is 1 to %d characters, with no control characters.", wire.MaxName)
	case hello.GetColour() > 0xffffff:
		return outOfRange("A colour is at most %#x.", 0xffffff)
	case pb.Simulation_name[int32(hello.GetSimulation())] == "":
		return outOfRange("There is no simulation %d.", int(hello.GetSimulation()))
	}
	return nil
}

// CheckMessage refuses a message after the hello that no room would take.
func CheckMessage(message *pb.ClientMessage) *wire.Refusal {
	switch body := message.GetBody().(type) {
	case nil:
		return wire.Refuse(wire.Malformed, "The message is empty, or of a kind that this relay does not know.")
	case *pb.ClientMessage_Hello:
		return wire.Refuse(wire.Malformed, "Only the first message may be a hello.")
	case *pb.ClientMessage_Pose:
		if len(body.Pose) != pose.Size {
			return wire.Refuse(wire.Malformed, fmt.Sprintf("A pose is %d bytes, not %d.", pose.Size, len(body.Pose)))
		}
	case *pb.ClientMessage_Voice:
		if size := len(body.Voice.GetOpus()); size == 0 || size > wire.MaxVoice {
			return outOfRange("A voice packet is 1 to %d bytes.", wire.MaxVoice)
		}
	case *pb.ClientMessage_Inputs:
		return checkInputs(body.Inputs.GetInputs())
	case *pb.ClientMessage_Update:
		if proto.Size(body.Update) > wire.MaxUpdate {
			return wire.Refuse(wire.Oversized, fmt.Sprintf("An update is at most %d bytes.", wire.MaxUpdate))
		}
	case *pb.ClientMessage_Conditions:
		if err := wire.CheckConditions(body.Conditions); err != nil {
			return wire.Refuse(wire.OutOfRange, err.Error())
		}
	case *pb.ClientMessage_Reload:
		if len(body.Reload.GetReason()) > maxReason {
			return outOfRange("A reason is at most %d bytes.", maxReason)
		}
	case *pb.ClientMessage_Moderate:
		if action := body.Moderate.GetAction(); action == 0 || pb.Moderation_name[int32(action)] == "" {
			return outOfRange("There is no moderation %d.", int(action))
		}
	}
	return nil
}

func checkInputs(inputs []*pb.OrderedInput) *wire.Refusal {
	if len(inputs) > replica.MaxBatch {
		return outOfRange("A message holds at most %d inputs.", replica.MaxBatch)
	}
	for _, in := range inputs {
		if scene.RelaysOnly(in.GetInput()) {
			return wire.Refuse(wire.Forbidden, "Only a relay says who joins, leaves or is away, and what is archived.")
		}
		if in.GetSequence() == 0 {
			return outOfRange("Sequences count from %d.", 1)
		}
		if in.Input == nil {
			in.Input = new(pb.Input)
		}
		if err := scene.CheckInput(in.GetInput()); err != nil {
			return wire.Refuse(wire.OutOfRange, err.Error())
		}
	}
	return nil
}
