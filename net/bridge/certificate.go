package bridge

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
	certificateFile = "headset.pem"
	day             = 24 * time.Hour
	// certificateLife is within the 825 days that the strictest browsers allow.
	certificateLife = 800 * day
)

// keptCertificate returns the one in dir, or replaces one that is missing, damaged
// or about to expire. Failing to keep it costs only another warning in the browser.
func keptCertificate(dir string, now time.Time, logger *slog.Logger) (tls.Certificate, error) {
	path := filepath.Join(dir, certificateFile)
	if dir != "" {
		if kept, err := tls.LoadX509KeyPair(path, path); err == nil && now.Add(day).Before(kept.Leaf.NotAfter) {
			return kept, nil
		}
	}
	text, err := newCertificate(now)
	if err != nil {
		return tls.Certificate{}, err
	}
	if dir != "" {
		if err := errors.Join(os.MkdirAll(dir, 0o700), os.WriteFile(path, text, 0o600)); err != nil {
			logger.Warn("the headset's certificate was not kept, so its browser will warn again next time", "error", err)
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
