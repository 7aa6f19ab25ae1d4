package rtc

import (
	"bytes"
	"context"
	"errors"
	"io"
	"net"
	"os"
	"regexp"
	"strconv"
	"testing"
	"time"

	"github.com/pion/stun/v4"
	"go.uber.org/goleak"

	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/wire"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func offering(t testing.TB, address string) (port *net.UDPAddr, offer string, accept func(string) (io.ReadWriteCloser, error)) {
	p := must(Listen(t.Context(), address))
	t.Cleanup(func() { _ = p.Close() })
	offer, accept, err := p.Offer(t.Context())
	if err != nil {
		t.Fatal(err)
	}
	return p.mux.LocalAddr().(*net.UDPAddr), offer, accept
}

// crosses writes until a message has arrived whole.
func crosses(t *testing.T, from, to io.ReadWriter) {
	t.Helper()
	message, got := bytes.Repeat([]byte{7}, datagram.MaxBytes), make(chan []byte, 1)
	go func() {
		buffer := make([]byte, 2*datagram.MaxBytes)
		n, _ := to.Read(buffer)
		got <- buffer[:n]
	}()
	for timeout := time.After(time.Minute); ; {
		select {
		case read := <-got:
			if !bytes.Equal(read, message) {
				t.Fatalf("%d bytes came", len(read))
			}
			return
		case <-timeout:
			t.Fatal("nothing came")
		case <-time.After(20 * time.Millisecond):
			must(from.Write(message))
		}
	}
}

func TestAChannelOpensByAddressOrByName(t *testing.T) {
	for _, host := range []string{"127.0.0.1", "localhost"} {
		port, offer, accept := offering(t, "127.0.0.1:0")
		answer, client, err := Answer(t.Context(), offer, net.JoinHostPort(host, strconv.Itoa(port.Port)))
		if err != nil {
			t.Fatal(err)
		}
		defer client.Close()
		relay := must(accept(answer))
		crosses(t, relay, client)
		crosses(t, client, relay)
	}
}

// A router gives the client another address, and the relay another port than its own.
func TestAChannelOpensThroughNATAndNoPacketReaches1200Bytes(t *testing.T) {
	port, offer, accept := offering(t, "127.0.0.1:0")
	inside, outside := must(net.ListenPacket("udp", "127.0.0.1:0")), must(net.DialUDP("udp", nil, port))
	defer inside.Close()
	defer outside.Close()
	sender, largest := make(chan net.Addr, 1), make(chan int, 1000)
	go func() {
		buffer := make([]byte, 2000)
		for n, from, err := inside.ReadFrom(buffer); err == nil; n, from, err = inside.ReadFrom(buffer) {
			if _, _ = outside.Write(buffer[:n]); len(sender) == 0 {
				sender <- from
			}
		}
	}()
	go func() {
		var to net.Addr
		buffer := make([]byte, 2000)
		for n, err := outside.Read(buffer); err == nil; n, err = outside.Read(buffer) {
			if to == nil {
				to = <-sender
			}
			if n > datagram.MaxBytes && len(largest) < cap(largest) {
				largest <- n
			}
			_, _ = inside.WriteTo(buffer[:n], to)
		}
	}()
	answer, client, err := Answer(t.Context(), offer, inside.LocalAddr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	crosses(t, must(accept(answer)), client)
	for first := true; first || len(largest) > 0; first = false {
		if n := <-largest; n >= 1200 {
			t.Errorf("a packet has %d bytes", n)
		}
	}
}

func TestAStrangerIsNotAnsweredAndAGuestWithNoMoreThanItSent(t *testing.T) {
	port, offer, accept := offering(t, "127.0.0.1:0")
	hole := must(net.ListenPacket("udp", "127.0.0.1:0"))
	defer hole.Close()
	answer, client, err := Answer(t.Context(), offer, hole.LocalAddr().String())
	if err != nil {
		t.Fatal(err)
	}
	defer client.Close()
	stranger := must(net.DialUDP("udp", nil, port))
	defer stranger.Close()
	// Naming an address in an answer does not make the relay send to it.
	must(accept(wire.WithCandidate(answer, stranger.LocalAddr().String())))

	field := func(sdp, name string) string { return regexp.MustCompile(name + `:(\S+)`).FindStringSubmatch(sdp)[1] }
	user := stun.NewUsername(field(offer, "ice-ufrag") + ":" + field(answer, "ice-ufrag"))
	request := func(setters ...stun.Setter) []byte {
		return must(stun.Build(append([]stun.Setter{stun.BindingRequest, stun.TransactionID}, setters...)...)).Raw
	}
	replies := func(wait time.Duration) int {
		_ = stranger.SetReadDeadline(time.Now().Add(wait))
		n, err := stranger.Read(make([]byte, 2000))
		if err != nil && !errors.Is(err, os.ErrDeadlineExceeded) {
			t.Fatal(err)
		}
		return n
	}
	clientHello := append([]byte{22, 0xfe, 0xfd}, make([]byte, 100)...)
	for _, packet := range [][]byte{{}, {0}, clientHello, make([]byte, 9000), request(), request(user), request(user, stun.NewShortTermIntegrity("a guess"), stun.Fingerprint)} {
		must(stranger.Write(packet))
	}
	if n := replies(300 * time.Millisecond); n > 0 {
		t.Fatalf("a stranger was sent %d bytes", n)
	}
	right := request(user, stun.NewShortTermIntegrity(field(offer, "ice-pwd")), stun.Fingerprint)
	must(stranger.Write(right))
	if n := replies(time.Minute) + replies(300*time.Millisecond); n == 0 || n > len(right) {
		t.Errorf("%d bytes with the password were answered with %d", len(right), n)
	}
}

// Whatever a client answers, the relay neither crashes nor keeps anything.
func FuzzAccept(f *testing.F) {
	port, offer, _ := offering(f, "127.0.0.1:0")
	answer, client, err := Answer(f.Context(), offer, port.String())
	if err != nil {
		f.Fatal(err)
	}
	_ = client.Close()
	for _, seed := range []string{answer, offer, "v=0\r\n", answer + "m=audio 9 RTP/AVP 0\r\n"} {
		f.Add(seed)
	}
	p := must(Listen(f.Context(), "127.0.0.1:0"))
	defer p.Close()
	f.Fuzz(func(t *testing.T, answer string) {
		ctx, cancel := context.WithCancel(t.Context())
		defer cancel()
		_, accept, err := p.Offer(ctx)
		if err != nil {
			t.Fatal(err)
		}
		_, _ = accept(answer)
	})
}
