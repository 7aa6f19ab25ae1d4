// Package secret derives keys and certificates from random bytes, so that all who hold the same bytes have the same ones.
// It also keeps the one certificate that cannot be derived, which is for browsers.
package secret

import (
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base32"
	"math/big"
	"time"
)

// Seed is what they are derived from.
type Seed []byte

func (s Seed) derive(purpose string) []byte {
	// This fails only for lengths of thousands of bytes.
	derived, _ := hkdf.Key(sha256.New, s, []byte("tandem"), purpose, ed25519.SeedSize)
	return derived
}

// Key returns 128 bits as text.
func (s Seed) Key(purpose string) string {
	return base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(s.derive(purpose)[:16])
}

// Certificate is self-signed. It is trusted for its key alone, so it never expires.
func (s Seed) Certificate(name string) (*tls.Certificate, error) {
	key := ed25519.NewKeyFromSeed(s.derive("certificate " + name))
	template := &x509.Certificate{
		SerialNumber: big.NewInt(1), Subject: pkix.Name{CommonName: name}, DNSNames: []string{name},
		NotBefore: time.Unix(0, 0), NotAfter: time.Date(9999, 12, 31, 23, 59, 59, 0, time.UTC),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth, x509.ExtKeyUsageClientAuth},
	}
	der, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	leaf, err := x509.ParseCertificate(der)
	return &tls.Certificate{Certificate: [][]byte{der}, PrivateKey: key, Leaf: leaf}, err
}

// MutualTLS has both ends of a connection prove that they hold the seed, without sending it.
func (s Seed) MutualTLS(name string) (*tls.Config, error) {
	certificate, err := s.Certificate(name)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate.Leaf)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{*certificate},
		RootCAs: trusted, ClientCAs: trusted, ClientAuth: tls.RequireAndVerifyClientCert, ServerName: name,
	}, nil
}
