package room

import (
	"bytes"
	"crypto/sha256"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/wire"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
)

const (
	// maxRemembered bounds each of a room's lists of people. It is twice the largest room.
	maxRemembered = 2048
	// hashSize is the length of a token, of an identity and of a hashed name.
	hashSize = 16
)

// verdict is what becomes of a newcomer.
type verdict int

const (
	mayEnter verdict = iota
	mustWait
	isBanned
	isLockedOut
	hasOldInvite
)

var refusals = map[verdict]*wire.Refusal{
	isBanned:     wire.Refuse(wire.Kicked, "The host has removed you from this room."),
	isLockedOut:  wire.Refuse(wire.Locked, "The host has locked this room."),
	hasOldInvite: OldInvite,
}

// OldInvite refuses a key that was once the room's.
var OldInvite = wire.Refuse(wire.WrongKey, "The host has replaced this invite. Ask them for the new one.")

// person is a claim, a seat or a visitor. A token stands for one run of a client,
// and an identity, which may be empty, for its installation.
type person interface {
	GetToken() []byte
	GetIdentity() []byte
	GetName() string
}

// access is the part of a roster that says who may come in, and who is muted or may add when they do.
type access struct {
	locked, waitingRoom bool
	// While adding is restricted, only hosts and adders may add and delete.
	addingRestricted bool
	// invite is the number of the room's present invite.
	invite uint32
	// Each of banned is a token, followed by its identity if it had one.
	banned                hashes
	passes, muted, adders hashes
}

// judge decides on a client that has no seat.
func (a *access) judge(c *rpb.Claim) verdict {
	for _, ban := range a.banned {
		// A host who is kicked by another loses that connection, and can join afresh.
		if bytes.HasPrefix(ban, c.GetToken()) || !c.GetHost() && len(c.GetIdentity()) > 0 && bytes.HasSuffix(ban, c.GetIdentity()) {
			return isBanned
		}
	}
	switch {
	case c.GetHost() || a.passes.has(passOf(c)):
		return mayEnter
	case c.GetInvite() < a.invite:
		return hasOldInvite
	case a.locked:
		return isLockedOut
	case a.waitingRoom:
		return mustWait
	}
	return mayEnter
}

func (a *access) ban(p person) {
	a.banned.add(slices.Concat(p.GetToken(), p.GetIdentity()))
	a.passes.remove(passOf(p))
	a.adders.remove(passOf(p))
}

// entered lets someone who has come into a guarded room come back to it.
func (a *access) entered(p person) {
	if a.locked || a.waitingRoom {
		a.passes.add(passOf(p))
	}
}

// setMuted remembers a client with no identity by its name, which is all that outlasts its run.
func (a *access) setMuted(p person, muted bool) {
	switch {
	case !muted:
		a.muted.remove(p.GetIdentity())
		a.muted.remove(nameHash(p))
	case len(p.GetIdentity()) > 0:
		a.muted.add(p.GetIdentity())
	default:
		a.muted.add(nameHash(p))
	}
}

func (a *access) isMuted(p person) bool {
	return a.muted.has(p.GetIdentity()) || a.muted.has(nameHash(p))
}

func passOf(p person) []byte {
	if len(p.GetIdentity()) > 0 {
		return p.GetIdentity()
	}
	return p.GetToken()
}

func nameHash(p person) []byte { return hash([]byte("name " + p.GetName())) }

// hash keeps clients' secrets out of what relays share and store. It is nil for no data.
func hash(data []byte) []byte {
	if len(data) == 0 {
		return nil
	}
	sum := sha256.Sum256(data)
	return sum[:hashSize]
}

// hashes is a set that forgets its oldest member when it is full.
type hashes [][]byte

func (h hashes) has(member []byte) bool {
	return slices.ContainsFunc(h, func(other []byte) bool { return bytes.Equal(other, member) })
}

func (h *hashes) remove(member []byte) {
	*h = slices.DeleteFunc(*h, func(other []byte) bool { return bytes.Equal(other, member) })
}

func (h *hashes) add(member []byte) {
	h.remove(member)
	*h = appendBounded(*h, member, maxRemembered)
}

// appendBounded drops the first item if the list would otherwise be longer than limit.
func appendBounded[S ~[]T, T any](list S, item T, limit int) S {
	return append(list[max(0, len(list)+1-limit):], item)
}
