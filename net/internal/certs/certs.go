// Package certs chooses the certificate that a relay shows to each client.
//
// Every relay has a self-signed one that invites can pin. Browsers refuse its Ed25519 key, so
// they get a second. An operator's own, given or from a file or from an ACME authority, replaces both,
// except for a client that asks for another by its pin: so earlier invites go on working.
package certs

import (
	"context"
	"crypto/tls"
	"crypto/x509"
	"fmt"
	"log/slog"
	"net"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"github.com/mholt/acmez/v3"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/secret"
)

// In a relay's data folder, these keep the browsers' certificate, and the ACME account with its certificates.
const browserFile, acmeFolder = "browser.pem", "acme"

// Config has at most one of Fixed, File and Domain.
type Config struct {
	Seed secret.Seed
	// Data is the relay's folder, or empty if it keeps nothing.
	Data string

	Fixed         *tls.Certificate
	File, KeyFile string
	// Domain is certified by the authority whose directory is at the URL ACME, or else by Let's Encrypt.
	Domain, ACME string

	Logger *slog.Logger
}

// Source is safe for concurrent use.
type Source struct {
	selfSigned  *tls.Certificate
	forBrowsers func() (*tls.Certificate, error)
	// first is the operator's certificate as it was at the start, and own gives it as it is now. Both may be nil.
	first *tls.Certificate
	own   func() *tls.Certificate
	// managed is nil without a Domain.
	managed *managed
}

// Open does not wait for an authority: see [Source.Problem].
func Open(ctx context.Context, c Config) (_ *Source, err error) {
	s := &Source{forBrowsers: sync.OnceValues(func() (*tls.Certificate, error) {
		path := ""
		if c.Data != "" {
			path = filepath.Join(c.Data, browserFile)
		}
		certificate, err := secret.BrowserCertificate(path, time.Now(), c.Logger)
		return &certificate, err
	})}
	if s.selfSigned, err = c.Seed.Certificate("relay.tandem.invalid"); err != nil {
		return nil, err
	}
	switch {
	case c.Domain != "":
		s.managed, err = manage(ctx, c)
	case c.File != "":
		s.own, err = watch(c.File, c.KeyFile, c.Logger)
	case c.Fixed != nil:
		fixed := *c.Fixed
		if fixed.Leaf, err = x509.ParseCertificate(slices.Concat(fixed.Certificate[:min(1, len(fixed.Certificate))]...)); err != nil {
			return nil, fmt.Errorf("the certificate cannot be read: %w", err)
		}
		s.own = func() *tls.Certificate { return &fixed }
	}
	if err != nil {
		return nil, err
	}
	if s.own != nil {
		s.first = s.own()
	}
	return s, nil
}

// TLSConfig is for the relay's listener.
func (s *Source) TLSConfig() *tls.Config {
	config := &tls.Config{MinVersion: tls.VersionTLS12, GetCertificate: s.choose}
	if s.managed != nil {
		config.NextProtos = []string{"http/1.1", acmez.ACMETLS1Protocol}
	}
	return config
}

func (s *Source) choose(hello *tls.ClientHelloInfo) (*tls.Certificate, error) {
	for _, pinned := range []*tls.Certificate{s.first, s.selfSigned} {
		if pinned != nil && invite.AsksFor(hello, pinned.Leaf) {
			return pinned, nil
		}
	}
	switch {
	case s.managed.covers(hello):
		return s.managed.config.GetCertificate(hello)
	case s.own != nil:
		return s.own(), nil
	case slices.Contains(hello.SignatureSchemes, tls.Ed25519):
		return s.selfSigned, nil
	}
	return s.forBrowsers()
}

// Pins are for invites to these addresses. There are none if clients will trust
// the certificate by themselves, so that invites outlive its renewal.
func (s *Source) Pins(addresses []string) []string {
	untrusted := func(address string) bool {
		host, _, _ := net.SplitHostPort(address)
		return !s.managed.isFor(host) && !trusted(s.first, host)
	}
	switch {
	case !slices.ContainsFunc(addresses, untrusted):
		return nil
	case s.first != nil:
		return []string{invite.Pin(s.first.Leaf)}
	}
	return []string{invite.Pin(s.selfSigned.Leaf)}
}

func trusted(certificate *tls.Certificate, host string) bool {
	if certificate == nil {
		return false
	}
	options := x509.VerifyOptions{DNSName: host, Intermediates: x509.NewCertPool()}
	for _, der := range certificate.Certificate[1:] {
		if parsed, err := x509.ParseCertificate(der); err == nil {
			options.Intermediates.AddCert(parsed)
		}
	}
	_, err := certificate.Leaf.Verify(options)
	return err == nil
}

// Problem says why the domain has no good certificate, or is nil.
func (s *Source) Problem() error {
	if s.managed == nil {
		return nil
	}
	return s.managed.problem()
}

// Close stops renewals.
func (s *Source) Close() {
	if s.managed != nil {
		s.managed.cache.Stop()
	}
}
