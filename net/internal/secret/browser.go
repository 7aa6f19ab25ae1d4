package secret

import (
	"crypto/ecdsa"
	"crypto/elliptic"
	"crypto/rand"
	"crypto/tls"
	"crypto/x509"
	"crypto/x509/pkix"
	"encoding/pem"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"time"

	"github.com/tandem-vr/tandem/net/internal/lan"
)

const (
	day = 24 * time.Hour
	// certificateLife is within the 825 days that the strictest browsers allow.
	certificateLife = 800 * day
)

// BrowserCertificate returns a self-signed certificate of a kind that browsers take after a warning, which they give again for
// any other. It is the one kept at path, unless that is missing, damaged or about to expire. With no path, it is not kept.
func BrowserCertificate(path string, now time.Time, logger *slog.Logger) (tls.Certificate, error) {
	if path != "" {
		if kept, err := tls.LoadX509KeyPair(path, path); err == nil && now.Add(day).Before(kept.Leaf.NotAfter) {
			return kept, nil
		}
	}
	text, err := newCertificate(now)
	if err != nil {
		return tls.Certificate{}, err
	}
	if path != "" {
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			logger.Warn("the browsers' certificate was not kept, so they will warn again next time", "error", err)
		}
	}
	return tls.X509KeyPair(text, text)
}

// newCertificate returns a self-signed certificate and its key, as PEM.
func newCertificate(now time.Time) ([]byte, error) {
	key, err := ecdsa.GenerateKey(elliptic.P256(), rand.Reader)
	if err != nil {
		return nil, err
	}
	template := &x509.Certificate{
		Subject: pkix.Name{CommonName: "Tandem"}, NotBefore: now.Add(-day), NotAfter: now.Add(certificateLife),
		KeyUsage: x509.KeyUsageDigitalSignature, ExtKeyUsage: []x509.ExtKeyUsage{x509.ExtKeyUsageServerAuth},
		DNSNames: []string{"localhost"},
	}
	for _, ip := range lan.Machine() {
		template.IPAddresses = append(template.IPAddresses, ip.AsSlice())
	}
	certificate, err := x509.CreateCertificate(rand.Reader, template, template, key.Public(), key)
	if err != nil {
		return nil, err
	}
	secret, err := x509.MarshalPKCS8PrivateKey(key)
	if err != nil {
		return nil, err
	}
	text := pem.EncodeToMemory(&pem.Block{Type: "CERTIFICATE", Bytes: certificate})
	return append(text, pem.EncodeToMemory(&pem.Block{Type: "PRIVATE KEY", Bytes: secret})...), nil
}
