//go:build !js

package invite

import (
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"encoding/base64"
	"errors"
	"slices"
)

// Pin returns a certificate's pin.
func Pin(certificate *x509.Certificate) string {
	sum := sha256.Sum256(certificate.RawSubjectPublicKeyInfo)
	return base64.RawURLEncoding.EncodeToString(sum[:])
}

// pinProtocol and a pin are offered by ALPN, so that a relay with several certificates knows which to show. It is never chosen.
const pinProtocol = "tandem-pin/"

// AsksFor says whether a client's invite pins this certificate.
func AsksFor(hello *tls.ClientHelloInfo, certificate *x509.Certificate) bool {
	return slices.Contains(hello.SupportedProtos, pinProtocol+Pin(certificate))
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
		config.InsecureSkipVerify, config.NextProtos = true, []string{"http/1.1"}
		for _, pin := range in.Pins {
			config.NextProtos = append(config.NextProtos, pinProtocol+pin)
		}
		config.VerifyConnection = func(state tls.ConnectionState) error {
			if len(state.PeerCertificates) == 0 || !slices.Contains(in.Pins, Pin(state.PeerCertificates[0])) {
				return ErrPin
			}
			return nil
		}
	}
	return config
}
