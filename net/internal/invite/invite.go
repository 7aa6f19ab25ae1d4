// Package invite reads and writes the one word that holds all that is needed to join:
//
//	tandem://ADDRESS[,ADDRESS…]/ROOM[/key=KEY][/host=KEY][/pin=PIN]
//
// The scheme tandems means TLS. A pin is the unpadded base64url SHA-256 of a
// certificate's public key, and may be repeated. Parts with other names are
// ignored, so that later releases can add some. No shell treats any of it specially,
// but for the brackets round an IPv6 address.
package invite

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"fmt"
	"net"
	"net/url"
	"slices"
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
	// Addresses are host:port, the preferred one first.
	Addresses          []string
	Room, Key, HostKey string
	TLS                bool
	// Pins, unless empty, take the place of the system's certificate authorities.
	Pins []string
}

// Parse reads an invite, with whatever spaces, quotes and full stop it was
// pasted with. A bare host:port leads to the room "main".
func Parse(text string) (Invite, error) {
	if len(text) > maxLength {
		return Invite{}, fmt.Errorf("an invite has at most %d characters, and this has %d", maxLength, len(text))
	}
	text = strings.Trim(text, " \t\r\n\u00a0\u200b\ufeff\"'`<>“”‘’.")
	if text == "" {
		return Invite{}, errors.New("the invite is empty; paste one that starts with tandem://")
	}
	in := Invite{Room: "main"}
	if scheme, rest, found := strings.Cut(text, "://"); found {
		in.TLS = strings.EqualFold(scheme, "tandems")
		if !in.TLS && !strings.EqualFold(scheme, "tandem") {
			return Invite{}, fmt.Errorf("an invite starts with tandem:// or tandems://, and this starts with %.24q", scheme+"://")
		}
		text = rest
	}
	parts := strings.Split(text, "/")
	in.Addresses = strings.Split(parts[0], ",")
	if len(in.Addresses) > MaxAddresses {
		return Invite{}, fmt.Errorf("an invite names at most %d addresses, and this names %d", MaxAddresses, len(in.Addresses))
	}
	for _, address := range in.Addresses {
		if !ValidAddress(address) {
			return Invite{}, fmt.Errorf("%.60q is not an invite: it needs a host and a port, as in tandem://127.0.0.1:7650/main", address)
		}
	}
	for i, part := range parts[1:] {
		name, value, named := strings.Cut(part, "=")
		if !named {
			value = name
		}
		value, err := url.PathUnescape(value)
		switch {
		case err != nil:
			return Invite{}, errors.New("the invite is damaged after its address; ask for it again")
		case !named && i == 0 && value != "":
			in.Room = value
		case named && name == "key":
			in.Key = value
		case named && name == "host":
			in.HostKey = value
		case named && name == "pin":
			if sum, err := base64.RawURLEncoding.DecodeString(value); err != nil || len(sum) != sha256.Size {
				return Invite{}, errors.New("the invite is cut short or damaged in its pin; ask for it again")
			}
			in.Pins, in.TLS = append(in.Pins, value), true
		}
	}
	return in, nil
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
	text += strings.Join(in.Addresses, ",") + "/" + escape(in.Room)
	if in.Key != "" {
		text += "/key=" + escape(in.Key)
	}
	if in.HostKey != "" {
		text += "/host=" + escape(in.HostKey)
	}
	for _, pin := range in.Pins {
		text += "/pin=" + pin
	}
	return text
}

func escape(s string) string {
	return strings.NewReplacer("+", "%20", ".", "%2E").Replace(url.QueryEscape(s))
}

// Pin returns a certificate's pin.
func Pin(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// ErrPin is the cause when a relay shows another certificate than its invite names.
var ErrPin = errors.New("its certificate is not the one in the invite")

// TLSConfig returns how to check the invite's relays, or nil if they use no TLS.
func (in Invite) TLSConfig() *tls.Config {
	if !in.TLS {
		return nil
	}
	config := &tls.Config{MinVersion: tls.VersionTLS12}
	if len(in.Pins) > 0 {
		// The pin is checked in place of the chain and the name.
		config.InsecureSkipVerify = true
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !slices.Contains(in.Pins, Pin(state.PeerCertificates[0])) {
				return ErrPin
			}
			return nil
		}
	}
	return config
}
