package client

import (
	"cmp"

	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Visitor is someone without a seat: an observer, or a newcomer who waits to be let in.
type Visitor struct {
	// ID is for [Client.Moderate]. No player has the same one.
	ID view.PlayerID
	// Name may be empty for an Observer.
	Name     string
	Observer bool
}

// Moderate kicks, mutes or unmutes a player, kicks a visitor, or admits one who waits. It also allows
// a player to add and delete while [Client.SetAddingRestricted] is on, or takes that back.
// It makes a player the presenter, or with player 0 nobody.
// A kick also turns the waiting room on, so that nobody can come back under another name.
//
// Like the methods below, it needs the host's rights, and its effect shows in [Client.Status] a moment later.
func (c *Client) Moderate(player view.PlayerID, action pb.Moderation) error {
	return c.asHost(&pb.ClientMessage{Body: &pb.ClientMessage_Moderate{Moderate: &pb.Moderate{Player: uint32(player), Action: action}}})
}

// SetLocked says whether the room refuses newcomers. Hosts, and those who are inside, can always come back.
func (c *Client) SetLocked(locked bool) error {
	if locked {
		return c.Moderate(0, pb.Moderation_MODERATION_LOCK)
	}
	return c.Moderate(0, pb.Moderation_MODERATION_UNLOCK)
}

// SetWaitingRoom says whether newcomers wait to be let in. Turning it off lets in all who wait.
func (c *Client) SetWaitingRoom(on bool) error {
	if on {
		return c.Moderate(0, pb.Moderation_MODERATION_WAITING_ROOM_ON)
	}
	return c.Moderate(0, pb.Moderation_MODERATION_WAITING_ROOM_OFF)
}

// SetAddingRestricted says whether only hosts, and the players whom they allow, may add and delete.
func (c *Client) SetAddingRestricted(on bool) error {
	if on {
		return c.Moderate(0, pb.Moderation_MODERATION_RESTRICT_ADDING)
	}
	return c.Moderate(0, pb.Moderation_MODERATION_OPEN_ADDING)
}

// NewInvite ends every earlier guest's invite, except for those who are inside. [Client.Invite] then gives the new one.
func (c *Client) NewInvite() error { return c.Moderate(0, pb.Moderation_MODERATION_NEW_INVITE) }

// UnbanAll lets everyone who was kicked come back as a newcomer.
func (c *Client) UnbanAll() error { return c.Moderate(0, pb.Moderation_MODERATION_UNBAN_ALL) }

// Invite returns the invite that this client joined with, with the room's present key.
// A host's has the host's rights: share what [GuestInvite] makes of it.
func (c *Client) Invite() string { return c.connector.currentInvite().String() }

// Lobby returns one on this client's machine.
func (c *Client) Lobby() Lobby { return Lobby{c.connector.options.Machine} }

// CheckConditions names the first of a room's conditions that is out of range.
func CheckConditions(conditions *pb.Conditions) error { return wire.CheckConditions(conditions) }

// SetConditions changes the room's model, delay and network for everyone. It
// needs the host's rights. They are in force once [Status] shows them.
func (c *Client) SetConditions(conditions *pb.Conditions) error {
	if err := wire.CheckConditions(conditions); err != nil {
		return err
	}
	return c.asHost(&pb.ClientMessage{Body: &pb.ClientMessage_Conditions{Conditions: cmp.Or(conditions, new(pb.Conditions))}})
}

// MaxAnswer is in characters.
const MaxAnswer = 1000

// Answer answers the question of [Status] that has this id. Only hosts are told. Text beyond MaxAnswer is left off.
func (c *Client) Answer(question, text string) {
	letters := []rune(text)
	answer := &pb.Answer{Question: question, Text: string(letters[:min(len(letters), MaxAnswer)])}
	c.driver.do(func(s *session.Session, _ int64) { s.Answer(answer) })
}

func (c *Client) asHost(message *pb.ClientMessage) (err error) {
	c.driver.do(func(s *session.Session, _ int64) { err = s.SendAsHost(message) })
	return err
}

func visitors(listed []*pb.Visitor) (all []Visitor) {
	for _, v := range listed {
		all = append(all, Visitor{ID: view.PlayerID(v.GetId()), Name: v.GetName(), Observer: v.GetObserver()})
	}
	return all
}
