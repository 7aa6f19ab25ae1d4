package rules

import (
	"cmp"
	"errors"
	"fmt"
	"unicode"
	"unicode/utf8"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Limits on inputs. They are far beyond what play needs: the rules themselves
// hold a walk, a reach or a throw to what the world allows.
const (
	maxOffsetMM   = 200_000
	maxSpeedMMS   = 200_000
	maxPointMM    = 10_000_000
	maxThousandth = 1_000_000_000_000
	maxWord       = 64
)

// MaxChat is the most characters in one chat message.
const MaxChat = 280

// CheckInput reports why an input is malformed or out of range.
func CheckInput(input *pb.Input) error {
	switch action := input.GetAction().(type) {
	case *pb.Input_Join:
		return cmp.Or(
			checkText("a player's name", action.Join.GetName(), MaxName),
			checkText("a site's name", action.Join.GetSite(), MaxName),
			checkRange("a player's colour", int64(action.Join.GetColour()), 0, 0xFFFFFF))
	case *pb.Input_Host:
		return cmp.Or(checkParameters(action.Host.GetParameters()), checkRange("a host's action", int64(action.Host.GetAction()),
			int64(pb.HostAction_HOST_ACTION_GATHER), int64(pb.HostAction_HOST_ACTION_RESET)))
	case *pb.Input_Walk:
		return checkMillis("a walk's velocity", &pb.Millis{X: action.Walk.GetXMmS(), Z: action.Walk.GetZMmS()}, maxSpeedMMS)
	case *pb.Input_Grab:
		return checkGrip(action.Grab.GetHand(), action.Grab.GetPosition(), action.Grab.GetRotation())
	case *pb.Input_Hold:
		return checkGrip(action.Hold.GetHand(), action.Hold.GetPosition(), action.Hold.GetRotation())
	case *pb.Input_Release:
		return cmp.Or(checkHand(action.Release.GetHand()), checkMillis("a throw's velocity", action.Release.GetVelocity(), maxSpeedMMS))
	case *pb.Input_Teleport:
		return checkMillis("a teleport's target", action.Teleport.GetTo(), maxPointMM)
	case *pb.Input_Travel:
		return checkMillis("a journey's target", action.Travel.GetTo(), maxPointMM)
	case *pb.Input_Spotlight:
		return checkMillis("a spotlight's position", action.Spotlight.GetPosition(), maxPointMM)
	case *pb.Input_Shoot:
		return cmp.Or(
			checkHand(action.Shoot.GetHand()),
			checkMillis("a shot's origin", action.Shoot.GetOrigin(), maxOffsetMM),
			checkMillis("a shot's muzzle", action.Shoot.GetMuzzle(), maxOffsetMM),
			checkMillis("a shot's direction", action.Shoot.GetDirection(), maxPointMM))
	case *pb.Input_Influence:
		return cmp.Or(
			checkMillis("a region's centre", action.Influence.GetCentre(), maxPointMM),
			checkRange("a region's radius", int64(action.Influence.GetRadiusMm()), 0, maxPointMM),
			checkRange("a region's strength", int64(action.Influence.GetStrength()), -1000, 1000))
	case *pb.Input_Setting:
		return cmp.Or(
			checkText("a setting's name", action.Setting.GetName(), maxWord),
			checkRange("a setting's value", action.Setting.GetThousandths(), -maxThousandth, maxThousandth))
	case *pb.Input_Command:
		return checkText("a command's name", action.Command.GetName(), maxWord)
	case *pb.Input_Appearance:
		return checkAppearance(action.Appearance)
	case *pb.Input_React:
		return checkRange("a reaction", int64(action.React.GetReaction()), 0, int64(view.Puzzled))
	case *pb.Input_Share:
		return checkShare(action.Share)
	case *pb.Input_Chat:
		return checkChat(action.Chat)
	case *pb.Input_Add:
		return checkAdd(action.Add)
	case *pb.Input_Edit:
		return checkEdit(action.Edit)
	case *pb.Input_Draw:
		return checkDraw(action.Draw, MaxDrawPoints)
	case *pb.Input_Erase:
		return checkSpans(action.Erase.GetStrokes(), MaxSpans)
	case *pb.Input_Archived:
		return checkArchived(action.Archived)
	}
	return nil
}

func checkChat(chat *pb.Chat) error {
	// The last second of the year 9999.
	const latest = 253_402_300_799
	return cmp.Or(checkText("a chat message", chat.GetText(), MaxChat), checkRange("a chat message's time", chat.GetUnixSeconds(), 0, latest))
}

func checkGrip(hand pb.Hand, position *pb.Millis, rotation *pb.Turn) error {
	return cmp.Or(checkHand(hand), checkMillis("a hand's position", position, maxOffsetMM), checkTurn("a hand's rotation", rotation))
}

func checkTurn(what string, t *pb.Turn) (err error) {
	for _, part := range [...]int32{t.GetX(), t.GetY(), t.GetZ(), t.GetW()} {
		err = cmp.Or(err, checkRange(what, int64(part), -TurnScale, TurnScale))
	}
	return err
}

func checkHand(hand pb.Hand) error {
	if hand != pb.Hand_HAND_LEFT && hand != pb.Hand_HAND_RIGHT {
		return errors.New("a hand must be the left or the right")
	}
	return nil
}

func checkMillis(what string, v *pb.Millis, most int64) error {
	return cmp.Or(
		checkRange(what, int64(v.GetX()), -most, most),
		checkRange(what, int64(v.GetY()), -most, most),
		checkRange(what, int64(v.GetZ()), -most, most))
}

func checkRange(what string, value, least, most int64) error {
	if value < least || value > most {
		return fmt.Errorf("%s has the value %d, outside %d to %d", what, value, least, most)
	}
	return nil
}

func checkText(what, text string, most int) error {
	if !utf8.ValidString(text) {
		return fmt.Errorf("%s is not UTF-8", what)
	}
	if length := utf8.RuneCountInString(text); length > most {
		return fmt.Errorf("%s has %d characters, and the most is %d", what, length, most)
	}
	for _, r := range text {
		if unicode.IsControl(r) {
			return fmt.Errorf("%s has the control character %U", what, r)
		}
	}
	return nil
}
