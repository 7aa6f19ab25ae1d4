package invite

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base32"
	"fmt"
	"strconv"
	"strings"
)

// Keys are a room's own. Each new invite has a key that is derived from them, as
// "ROOMTAG-NUMBER-PROOF", so any relay can check one without the room's state.
type Keys struct {
	// First is the key of invite 0, with which the room was made.
	First, Host string
}

// renewed takes apart a key that [Keys.Key] could have made.
func renewed(key string) (tag, number string, ok bool) {
	const letters = "ABCDEFGHIJKLMNOPQRSTUVWXYZ234567"
	tag, rest, _ := strings.Cut(key, "-")
	number, proof, _ := strings.Cut(rest, "-")
	return tag, number, len(tag) == 16 && len(proof) == 32 && only(tag+proof, letters) && number != "" && len(number) <= 10 && only(number, digits)
}

const digits = "0123456789"

// only stands in for a regular expression, whose package would add 0.1 MB to a browser's download.
func only(text, letters string) bool { return strings.Trim(text, letters) == "" }

// Key returns the key of an invite. Only one who has the host's key can work it out.
func (k Keys) Key(number uint32) string {
	if number == 0 {
		return k.First
	}
	proof := derive([]byte(k.Host), "invite", fmt.Sprint(number))
	return fmt.Sprintf("%s-%d-%s", roomTag(k.First), number, base32.StdEncoding.EncodeToString(proof[:20]))
}

// Number says which of a room's invites a key claims to be. [Keys.IsGuest] checks the claim.
func Number(key string) uint32 {
	_, claimed, ok := renewed(key)
	if !ok {
		return 0
	}
	number, _ := strconv.ParseUint(claimed, 10, 32) // One that is out of range is the number of no key.
	return uint32(number)
}

// IsGuest says whether this is the key of any of the room's invites, old or new.
func (k Keys) IsGuest(key string) bool {
	return same(k.First, key) || k.Host != "" && same(k.Key(Number(key)), key)
}

// IsHost says whether this is the host's key.
func (k Keys) IsHost(key string) bool { return same(k.Host, key) }

func same(a, b string) bool { return a != "" && hmac.Equal([]byte(a), []byte(b)) }

// roomTag is the same for every key of one room.
func roomTag(key string) string {
	if tag, _, ok := renewed(key); ok {
		return tag
	}
	return base32.StdEncoding.EncodeToString(derive([]byte(key), "room tag")[:10])
}

// Identity returns what an installation shows to the invite's room, or nil if it has no key.
// It stays the same through new invites and changes of address. The pin is part of it, so
// that another relay cannot collect it by copying the room's name and key.
func (in Invite) Identity(installation []byte) []byte {
	if len(installation) == 0 {
		return nil
	}
	pin := ""
	if len(in.Pins) > 0 {
		pin = in.Pins[0]
	}
	return derive(installation, "identity", in.Room, roomTag(in.Key), pin)[:16]
}

func derive(key []byte, purpose ...string) []byte {
	mac := hmac.New(sha256.New, key)
	fmt.Fprintf(mac, "%q", purpose)
	return mac.Sum(nil)
}
