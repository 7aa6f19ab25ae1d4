package overlay

import (
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"sync"
	"time"

	"github.com/pion/dtls/v3"
	"github.com/pion/logging"

	"github.com/tandem-vr/tandem/net/internal/clock"
)

const (
	handshakeWithin = 2 * time.Second
	// maxHandshakes bounds those that strangers can keep open. This relay's own, to its peers, are apart.
	maxHandshakes = 64
	// sessionIdle is well above the time after which a relay greets an address that has been silent.
	sessionIdle = 6 * time.Second
	redialAfter = 250 * time.Millisecond
)

var (
	errStranger = errors.New("not a relay of this cluster")
	// silentLog is for pion, which would write to standard error.
	silentLog = &logging.DefaultLoggerFactory{Writer: io.Discard}
)

// secure is the carrier of a cluster with a secret: a DTLS session to each peer, and one from each relay that has this one as a peer.
type secure struct {
	tls      *tls.Config
	peers    []string
	listener net.Listener
	// sessions are by address.
	sessions sync.Map

	ctx  context.Context
	stop context.CancelFunc
}

func listenSecurely(address string, peers []string, config *tls.Config) (*secure, error) {
	local, err := net.ResolveUDPAddr("udp", address)
	if err != nil {
		return nil, err
	}
	s := &secure{tls: config, peers: peers}
	s.listener, err = dtls.ListenWithOptions("udp", local,
		// The name comes from the secret, so a stranger is never sent the certificate, which is larger than any hello.
		// The library also asks with no hello at all, to learn the key's type.
		dtls.WithGetCertificate(func(hello *dtls.ClientHelloInfo) (*tls.Certificate, error) {
			if len(hello.CipherSuites) > 0 && hello.ServerName != config.ServerName {
				return nil, errStranger
			}
			return &config.Certificates[0], nil
		}),
		dtls.WithClientAuth(dtls.RequireAndVerifyClientCert), dtls.WithClientCAs(config.ClientCAs),
		dtls.WithExtendedMasterSecret(dtls.RequireExtendedMasterSecret), dtls.WithFlightInterval(redialAfter), dtls.WithLoggerFactory(silentLog),
	)
	if err != nil {
		return nil, err
	}
	s.ctx, s.stop = context.WithCancel(context.Background())
	return s, nil
}

func (s *secure) write(address string, packet []byte) {
	if session, found := s.sessions.Load(address); found {
		_, _ = session.(*dtls.Conn).Write(packet)
	}
}

func (s *secure) serve(receive func(string, []byte)) {
	var running sync.WaitGroup
	defer running.Wait()
	for _, peer := range s.peers {
		running.Go(func() { s.keepDialling(peer, receive) })
	}
	handshakes := make(chan struct{}, maxHandshakes)
	for s.ctx.Err() == nil {
		conn, err := s.listener.Accept()
		if err != nil {
			clock.Sleep(s.ctx, redialAfter)
			continue
		}
		select {
		case handshakes <- struct{}{}:
			running.Go(func() { s.run(conn.(*dtls.Conn), conn.RemoteAddr().String()+" in", func() { <-handshakes }, receive) })
		default:
			_ = conn.Close()
		}
	}
}

func (s *secure) keepDialling(peer string, receive func(string, []byte)) {
	for again := true; again; again = clock.Sleep(s.ctx, redialAfter) {
		remote, err := net.ResolveUDPAddr("udp", peer)
		if err != nil {
			continue
		}
		conn, err := dtls.DialWithOptions("udp", remote,
			dtls.WithCertificates(s.tls.Certificates...), dtls.WithRootCAs(s.tls.RootCAs), dtls.WithServerName(s.tls.ServerName),
			dtls.WithExtendedMasterSecret(dtls.RequireExtendedMasterSecret), dtls.WithFlightInterval(redialAfter), dtls.WithLoggerFactory(silentLog),
		)
		if err == nil {
			s.run(conn, peer, func() {}, receive)
		}
	}
}

// run serves a session until it fails or falls silent. It calls shaken when the handshake has ended, either way.
func (s *secure) run(conn *dtls.Conn, address string, shaken func(), receive func(string, []byte)) {
	defer conn.Close()
	defer context.AfterFunc(s.ctx, func() { _ = conn.Close() })()
	ctx, cancel := context.WithTimeout(s.ctx, handshakeWithin)
	err := conn.HandshakeContext(ctx)
	cancel()
	if shaken(); err != nil {
		return
	}
	s.sessions.Store(address, conn)
	defer s.sessions.CompareAndDelete(address, conn)
	idle := time.AfterFunc(sessionIdle, func() { _ = conn.Close() })
	defer idle.Stop()
	for buffer := make([]byte, datagramBytes); ; idle.Reset(sessionIdle) {
		n, err := conn.Read(buffer)
		if err != nil {
			return
		}
		receive(address, buffer[:n])
	}
}

func (s *secure) close() {
	s.stop()
	_ = s.listener.Close()
}
