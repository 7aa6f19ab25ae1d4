package certs

import (
	"context"
	"crypto/tls"
	"fmt"
	"path/filepath"
	"strings"
	"sync/atomic"
	"time"

	"github.com/caddyserver/certmagic"
	"go.uber.org/zap"
)

// renewCheckEvery suits authorities whose certificates last only minutes. A check reads nothing but memory.
const renewCheckEvery = 2 * time.Second

// managed is a domain whose certificate certmagic gets and renews. For a challenge it listens on port 80 or 443, unless the relay itself does.
type managed struct {
	domain string
	config *certmagic.Config
	cache  *certmagic.Cache
	// failure is why the last try did not get a certificate.
	failure atomic.Pointer[string]
}

func manage(ctx context.Context, c Config) (*managed, error) {
	m, quiet := &managed{domain: c.Domain}, zap.NewNop()
	m.failure.Store(new("asking the authority"))
	m.cache = certmagic.NewCache(certmagic.CacheOptions{
		GetConfigForCert:   func(certmagic.Certificate) (*certmagic.Config, error) { return m.config, nil },
		RenewCheckInterval: renewCheckEvery, Logger: quiet,
	})
	m.config = certmagic.New(m.cache, certmagic.Config{
		Storage: &certmagic.FileStorage{Path: filepath.Join(c.Data, acmeFolder)}, Logger: quiet,
		OnEvent: func(_ context.Context, event string, data map[string]any) error {
			switch event {
			case "cert_obtained":
				c.Logger.Info("got a certificate", "domain", c.Domain, "renewal", data["renewal"])
			case "cert_failed":
				m.failure.Store(new(fmt.Sprint(data["error"])))
				c.Logger.Error("cannot get a certificate; the name must lead to this machine, and port 80 or 443 be open to it; trying again", "domain", c.Domain, "error", data["error"])
			}
			return nil
		},
	})
	m.config.Issuers = []certmagic.Issuer{certmagic.NewACMEIssuer(m.config, certmagic.ACMEIssuer{CA: c.ACME, Agreed: true, Logger: quiet})}
	if err := m.config.ManageAsync(ctx, []string{c.Domain}); err != nil {
		m.cache.Stop()
		return nil, fmt.Errorf("the certificate of %s: %w", c.Domain, err)
	}
	return m, nil
}

// isFor and covers are false of no domain at all.
func (m *managed) isFor(host string) bool { return m != nil && strings.EqualFold(host, m.domain) }

func (m *managed) covers(hello *tls.ClientHelloInfo) bool { return m.isFor(hello.ServerName) }

func (m *managed) problem() error {
	for _, certificate := range m.cache.AllMatchingCertificates(strings.ToLower(m.domain)) {
		if !certificate.Expired() {
			return nil
		}
	}
	return fmt.Errorf("no certificate for %s: %s", m.domain, *m.failure.Load())
}
