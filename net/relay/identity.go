package relay

import (
	"bytes"
	"context"
	"crypto/ed25519"
	"crypto/hkdf"
	"crypto/rand"
	"crypto/sha256"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/base32"
	"log/slog"
	"math/big"
	"net"
	"time"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/store"
)

const (
	seedFile = "identity"
	// secretFile has the same as text, to become the secret of a cluster that keeps this relay's invites.
	secretFile = "secret"
	// clusterName is the name in the certificate that relays show each other.
	clusterName = "cluster.tandem.invalid"
)

// seed is what a relay's keys and certificates are derived from: the cluster's
// secret, so that any relay honours any invite, or else random bytes in its folder.
type seed []byte

func loadSeed(ctx context.Context, secret []byte, folder *store.Folder, logger *slog.Logger) (seed, error) {
	kept, err := folder.Read(ctx, seedFile)
	switch {
	case err != nil:
		return nil, err
	case len(secret) > 0:
		if len(kept) > 0 && !bytes.Equal(kept, secret) {
			logger.Warn(`invites from before this relay had a secret do not work with it; to keep them, use the file "` + secretFile + `" of its data folder as the secret`)
		}
	case len(kept) == 0:
		kept = []byte(rand.Text() + rand.Text())
		err = folder.Write(ctx, seedFile, kept)
	}
	if len(kept) > 0 {
		// The relay itself never reads this, so it can start on a full disk.
		_ = folder.Publish(secretFile, string(kept))
	}
	if len(secret) > 0 {
		return secret, nil
	}
	return kept, err
}

func (s seed) derive(purpose string) []byte {
	// This fails only for lengths of thousands of bytes.
	derived, _ := hkdf.Key(sha256.New, s, []byte("tandem"), purpose, ed25519.SeedSize)
	return derived
}

// key returns 128 bits as text.
func (s seed) key(purpose string) string {
	return base32.StdEncoding.WithPadding(base32.NoPadding).EncodeToString(s.derive(purpose)[:16])
}

// certificate is self-signed. It is trusted for its key alone, so it never expires.
func (s seed) certificate(name string) (*tls.Certificate, error) {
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

// clusterTLS has both ends of a route prove that they hold the secret, without sending it.
func (s seed) clusterTLS() (*tls.Config, error) {
	certificate, err := s.certificate(clusterName)
	if err != nil {
		return nil, err
	}
	trusted := x509.NewCertPool()
	trusted.AddCert(certificate.Leaf)
	return &tls.Config{
		MinVersion: tls.VersionTLS13, Certificates: []tls.Certificate{*certificate},
		RootCAs: trusted, ClientCAs: trusted, ServerName: clusterName,
	}, nil
}

// pins is empty for a certificate that clients will trust by themselves, so that invites outlive its renewal.
func pins(certificate *tls.Certificate, addresses []string) []string {
	var leaf *x509.Certificate
	options := x509.VerifyOptions{Intermediates: x509.NewCertPool()}
	for _, der := range certificate.Certificate {
		if parsed, err := x509.ParseCertificate(der); err == nil && leaf == nil {
			leaf = parsed
		} else if err == nil {
			options.Intermediates.AddCert(parsed)
		}
	}
	for _, address := range addresses {
		if options.DNSName, _, _ = net.SplitHostPort(address); leaf == nil {
			break
		}
		if _, err := leaf.Verify(options); err != nil {
			return []string{invite.Pin(leaf)}
		}
	}
	return nil
}
