package certs

import (
	"crypto/tls"
	"crypto/x509"
	"errors"
	"log/slog"
	"net"
	"os"
	"path/filepath"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/secret"
)

var quiet = slog.New(slog.DiscardHandler)

func open(t *testing.T, c Config) *Source {
	t.Helper()
	c.Seed, c.Logger = secret.Seed("a seed"), quiet
	s, err := Open(t.Context(), c)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(s.Close)
	return s
}

// shown returns the certificate that a client gets, with pins or, with none, taking any.
func shown(s *Source, pins ...string) (*x509.Certificate, error) {
	near, far := net.Pipe()
	defer near.Close()
	go func() {
		defer far.Close()
		_, _ = tls.Server(far, s.TLSConfig()).Read(make([]byte, 1))
	}()
	config := invite.Invite{TLS: true, Pins: pins}.TLSConfig()
	config.InsecureSkipVerify = true
	_ = near.SetDeadline(time.Now().Add(time.Minute))
	conn := tls.Client(near, config)
	if err := conn.Handshake(); err != nil {
		return nil, err
	}
	return conn.ConnectionState().PeerCertificates[0], nil
}

func TestABrowserGetsAnECDSACertificateThatLastsAndAnyOtherClientThePinnedOne(t *testing.T) {
	data := t.TempDir()
	var seen []*x509.Certificate
	for range 2 {
		s := open(t, Config{Data: data})
		got, err := s.choose(&tls.ClientHelloInfo{SignatureSchemes: []tls.SignatureScheme{tls.ECDSAWithP256AndSHA256, tls.PSSWithSHA256}})
		if err != nil || got.Leaf.PublicKeyAlgorithm != x509.ECDSA {
			t.Fatalf("a browser got %v, %v", got, err)
		}
		seen = append(seen, got.Leaf)
		// A client of the first release checks its pin, but does not ask for it.
		if leaf, err := shown(s); err != nil || invite.Pin(leaf) != s.Pins([]string{"a:1"})[0] {
			t.Errorf("an app did not get the pinned certificate: %v", err)
		}
	}
	if !seen[0].Equal(seen[1]) {
		t.Error("a browser would warn again after a restart")
	}
}

func TestAFileIsReadAgainWhenItChangesAndEarlierInvitesStillWork(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		path := filepath.Join(t.TempDir(), "pair.pem")
		renew := func() *x509.Certificate {
			_ = os.Remove(path)
			made, err := secret.BrowserCertificate(path, time.Now(), quiet)
			if err != nil {
				t.Fatal(err)
			}
			return made.Leaf
		}
		before := open(t, Config{}).Pins([]string{"a:1"})
		first := renew()
		s := open(t, Config{File: path, KeyFile: path})
		expect := func(when string, want *x509.Certificate) {
			t.Helper()
			time.Sleep(rereadEvery)
			if got, err := shown(s); err != nil || !got.Equal(want) {
				t.Errorf("%s, another certificate was shown: %v", when, err)
			}
		}
		expect("at the start", first)
		if err := os.WriteFile(path, []byte("half written"), 0o600); err != nil {
			t.Fatal(err)
		}
		expect("with a damaged file", first)
		expect("after a renewal", renew())
		for _, pins := range [][]string{before, s.Pins([]string{"a:1"})} {
			if _, err := shown(s, pins...); err != nil {
				t.Errorf("an earlier invite: %v", err)
			}
		}
		if _, err := shown(s, "another"); !errors.Is(err, invite.ErrPin) {
			t.Errorf("a wrong pin: %v", err)
		}
	})
}
