package overlay

import (
	"context"
	"net"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"github.com/pion/dtls/v3"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/internal/secret"
)

// listenWith returns a carrier that echoes nothing, and a count of what it has received.
func listenWith(t *testing.T, seed string, peers ...string) (*secure, *atomic.Int64) {
	config, err := secret.Seed(seed).MutualTLS("links.invalid")
	if err != nil {
		t.Fatal(err)
	}
	s, err := listenSecurely("127.0.0.1:0", peers, config)
	if err != nil {
		t.Fatal(err)
	}
	var serving sync.WaitGroup
	received := new(atomic.Int64)
	serving.Go(func() { s.serve(func(string, []byte) { received.Add(1) }) })
	t.Cleanup(func() {
		s.close()
		serving.Wait()
	})
	return s, received
}

func TestOnlyARelayWithTheSecretGetsALink(t *testing.T) {
	relay, received := listenWith(t, "ours")
	address := relay.listener.Addr().String()
	impostor, _ := listenWith(t, "theirs", address)
	peer, _ := listenWith(t, "ours", address)
	await.Until(t, "the peer's packets", func() bool {
		peer.write(address, []byte("hello"))
		return received.Load() > 20
	})
	if _, linked := impostor.sessions.Load(address); linked {
		t.Error("a relay with another secret has a session")
	}
}

// weighed notes any datagram that is larger than the one that it answers.
type weighed struct {
	net.PacketConn
	t             *testing.T
	last, answers atomic.Int64
}

func (w *weighed) WriteTo(p []byte, to net.Addr) (int, error) {
	w.last.Store(int64(len(p)))
	return w.PacketConn.WriteTo(p, to)
}

func (w *weighed) ReadFrom(p []byte) (int, net.Addr, error) {
	n, from, err := w.PacketConn.ReadFrom(p)
	if err == nil {
		if w.answers.Add(1); int64(n) > w.last.Swap(0) {
			w.t.Errorf("an answer of %d bytes was larger than what it answered", n)
		}
	}
	return n, from, err
}

func TestAStrangerIsSentNoMoreThanItSends(t *testing.T) {
	relay, _ := listenWith(t, "ours")
	for _, name := range []string{"", "cluster.tandem.invalid"} {
		socket, err := new(net.ListenConfig).ListenPacket(t.Context(), "udp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		stranger := &weighed{PacketConn: socket, t: t}
		conn, err := dtls.ClientWithOptions(stranger, relay.listener.Addr(), dtls.WithInsecureSkipVerify(true), dtls.WithServerName(name), dtls.WithFlightInterval(time.Minute))
		if err != nil {
			t.Fatal(err)
		}
		ctx, cancel := context.WithTimeout(t.Context(), 10*time.Second)
		if err := conn.HandshakeContext(ctx); err == nil || stranger.answers.Load() == 0 {
			t.Errorf("the handshake ended with %v after %d answers", err, stranger.answers.Load())
		}
		cancel()
		_ = conn.Close()
	}
}
