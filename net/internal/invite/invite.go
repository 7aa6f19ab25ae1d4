// Package invite reads and writes the one word that holds all that is needed to join:
//
//	tandem://ADDRESS[,ADDRESS…]/ROOM[/key=KEY][/host=KEY][/name=NAME][/pin=PIN][/path=PATH[,PATH…]]
//
// and its link, which a browser opens. A browser sends nothing after the # to any server:
//
//	http[s]://HOST[:PORT][/PATH]/#ROOM[/key=KEY][/host=KEY][/name=NAME][/pin=PIN]
//
// The scheme tandems means TLS. A pin is the unpadded base64url SHA-256 of a
// certificate's public key, and may be repeated. A path is where a proxy serves the
// relay, one for each address. Parts with other names are ignored, so that later
// releases can add some. No shell treats any of it specially, but for the brackets
// round an IPv6 address.
package invite

import (
	"crypto/sha256"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"strconv"
	"strings"
)

const (
	maxLength = 4096
	// MaxAddresses is the most that an invite may name.
	MaxAddresses = 32
)

// Invite leads to a room.
type Invite struct {
	// Addresses are host:port, then a path if a proxy serves the relay at one. The preferred one is first.
	Addresses          []string
	Room, Key, HostKey string
	TLS                bool
	// Name, unless empty, is a participant's id in a study, which replaces their own name.
	Name string
	// Pins, unless empty, take the place of the system's certificate authorities.
	Pins []string
}

// Parse reads an invite or a link, with whatever spaces, quotes and full stop it was
// pasted with. A bare host:port leads to the room "main".
func Parse(text string) (Invite, error) {
	if len(text) > maxLength {
		return Invite{}, fmt.Errorf("an invite has at most %d characters, and this has %d", maxLength, len(text))
	}
	text = strings.Trim(text, " \t\r\n\u00a0\u200b\ufeff\"'`<>“”‘’.")
	if text == "" {
		return Invite{}, errors.New("the invite is empty; paste one that starts with tandem:// or https://")
	}
	scheme, rest, found := strings.Cut(text, "://")
	if !found {
		scheme, rest = "tandem", text
	}
	scheme = strings.ToLower(scheme)
	in := Invite{Room: "main", TLS: scheme == "tandems" || scheme == "https"}
	var err error
	switch scheme {
	case "tandem", "tandems":
		text, rest, _ = strings.Cut(rest, "/")
		in.Addresses, err = parseAddresses(text)
	case "http", "https":
		if !strings.Contains(text, "#") {
			// Some mail programs escape it. The keys must not become part of a path, which proxies log.
			text = strings.Replace(text, "/%23", "/#", 1)
		}
		text, rest, _ = strings.Cut(text, "#")
		in.Addresses = make([]string, 1)
		in.Addresses[0], err = AddressOf(text)
	default:
		err = fmt.Errorf("an invite starts with tandem://, tandems:// or https://, and this starts with %.24q", scheme+"://")
	}
	if err == nil {
		err = in.parseParts(rest)
	}
	if err != nil {
		return Invite{}, err
	}
	return in, nil
}

func parseAddresses(text string) ([]string, error) {
	addresses := strings.Split(text, ",")
	if len(addresses) > MaxAddresses {
		return nil, fmt.Errorf("an invite names at most %d addresses, and this names %d", MaxAddresses, len(addresses))
	}
	for _, address := range addresses {
		if !ValidAddress(address) {
			return nil, fmt.Errorf("%.60q is not an invite: it needs a host and a port, as in tandem://127.0.0.1:7650/main", address)
		}
	}
	return addresses, nil
}

var errDamaged = errors.New("the invite is damaged after its address; ask for it again")

// parseParts reads the room and all that follows it.
func (in *Invite) parseParts(text string) error {
	for i, part := range strings.Split(text, "/") {
		name, value, named := strings.Cut(part, "=")
		if !named {
			value = name
		}
		value, err := url.PathUnescape(value)
		switch {
		case err != nil:
			return errDamaged
		case !named && i == 0 && value != "":
			in.Room = value
		case named && name == "key":
			in.Key = value
		case named && name == "host":
			in.HostKey = value
		case named && name == "name":
			in.Name = value
		case named && name == "pin":
			if sum, err := base64.RawURLEncoding.DecodeString(value); err != nil || len(sum) != sha256.Size {
				return errors.New("the invite is cut short or damaged in its pin; ask for it again")
			}
			in.Pins, in.TLS = append(in.Pins, value), true
		case named && name == "path":
			paths := strings.Split(value, ",")
			for i := range min(len(paths), len(in.Addresses)) {
				if !validPath(paths[i]) {
					return errDamaged
				}
				in.Addresses[i] = HostPort(in.Addresses[i]) + paths[i]
			}
		}
	}
	return nil
}

// ValidAddress reports whether address is a host and a port.
func ValidAddress(address string) bool {
	host, port, err := net.SplitHostPort(address)
	number, portErr := strconv.ParseUint(port, 10, 16)
	return err == nil && portErr == nil && number != 0 && host != "" && !strings.ContainsAny(host, " \t\r\n/?#@,")
}

func (in Invite) String() string {
	text := "tandem://"
	if in.TLS {
		text = "tandems://"
	}
	var hosts, paths []string
	for _, address := range in.Addresses {
		host, path := splitPath(address)
		hosts, paths = append(hosts, host), append(paths, path)
	}
	text += strings.Join(hosts, ",") + "/" + in.parts()
	if strings.Join(paths, "") != "" {
		text += "/path=" + escape(strings.Join(paths, ","))
	}
	return text
}

// parts is the room and its keys, which an invite and a link write alike.
func (in Invite) parts() string {
	text := escape(in.Room)
	if in.Key != "" {
		text += "/key=" + escape(in.Key)
	}
	if in.HostKey != "" {
		text += "/host=" + escape(in.HostKey)
	}
	if in.Name != "" {
		text += "/name=" + escape(in.Name)
	}
	for _, pin := range in.Pins {
		text += "/pin=" + pin
	}
	return text
}

func escape(s string) string {
	return strings.NewReplacer("+", "%20", ".", "%2E").Replace(url.QueryEscape(s))
}
