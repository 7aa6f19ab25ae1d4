package bridge

import (
	"bufio"
	"context"
	"crypto/tls"
	"errors"
	"io"
	"net"
	"time"
)

const (
	// tlsHandshake is the first byte that a TLS client sends.
	tlsHandshake = 0x16
	// mostSilent connections may be waiting to send their first byte.
	mostSilent = 64
)

// sniffer accepts both TLS and plain connections on one port, so that someone
// who types an address without "https://" can be redirected.
type sniffer struct {
	net.Listener
	secure *tls.Config
	ready  chan net.Conn
	ctx    context.Context
	stop   context.CancelFunc
}

func newSniffer(listener net.Listener, secure *tls.Config) *sniffer {
	s := &sniffer{Listener: listener, secure: secure, ready: make(chan net.Conn)}
	s.ctx, s.stop = context.WithCancel(context.Background())
	go s.run()
	return s
}

func (s *sniffer) run() {
	silent := make(chan struct{}, mostSilent)
	for {
		c, err := s.Listener.Accept()
		if errors.Is(err, net.ErrClosed) {
			return
		}
		if err != nil {
			// Out of descriptors, most likely, which passes.
			time.Sleep(100 * time.Millisecond)
			continue
		}
		silent <- struct{}{}
		go func() {
			s.sniff(c)
			<-silent
		}()
	}
}

func (s *sniffer) sniff(c net.Conn) {
	reader := bufio.NewReader(c)
	_ = c.SetReadDeadline(time.Now().Add(patience))
	keep := context.AfterFunc(s.ctx, func() { c.Close() })
	first, err := reader.Peek(1)
	if keep(); err != nil {
		c.Close()
		return
	}
	var sniffed net.Conn = peeked{c, reader}
	if first[0] == tlsHandshake {
		sniffed = tls.Server(sniffed, s.secure)
	}
	select {
	case s.ready <- sniffed:
	case <-s.ctx.Done():
		c.Close()
	}
}

func (s *sniffer) Accept() (net.Conn, error) {
	select {
	case c := <-s.ready:
		return c, nil
	case <-s.ctx.Done():
		return nil, net.ErrClosed
	}
}

func (s *sniffer) Close() error {
	s.stop()
	return s.Listener.Close()
}

type peeked struct {
	net.Conn
	reader io.Reader
}

func (p peeked) Read(b []byte) (int, error) { return p.reader.Read(b) }
