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
