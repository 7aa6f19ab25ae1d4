package rtc

import (
	"bytes"
	"context"
	"encoding/binary"
	"errors"
	"io"
	"net"
	"os"
	"regexp"
	"strconv"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/pion/stun/v4"
	"github.com/pion/webrtc/v4"
	"go.uber.org/goleak"

	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/netem"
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

// SCTP must not hold a message back for one that was lost, nor for its own idea of congestion.
func TestWhatIsNotLostTakesOnlyThePathsTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		const delay, count = 15 * time.Millisecond, 3000
		hop := netem.NewHop(1, func() netem.Profile { return netem.Profile{Delay: delay, Loss: 0.02} })
		network := netem.Network{Path: func(_, to string) *netem.Path {
			return map[string]*netem.Path{"192.0.2.1:1": hop.Up, "192.0.2.2:2": hop.Down}[to]
		}}
		far, near := newPort(must(network.Listen("192.0.2.1:1"))), newPort(must(network.Listen("192.0.2.2:2")))
		t.Cleanup(func() { _, _ = far.Close(), near.Close() })
		offer, accept, _ := far.Offer(t.Context())
		client := must(near.newChannel(func(*webrtc.SettingEngine) {}))
		defer client.Close()
		relay := must(accept(must(client.answer(wire.WithCandidate(offer, "192.0.2.1:1")))))
		time.Sleep(5 * time.Second)
		var onTime, late atomic.Int64
		for _, conn := range []io.Reader{client, relay} {
			go func() {
				buffer := make([]byte, datagram.MaxBytes)
				for _, err := conn.Read(buffer); err == nil; _, err = conn.Read(buffer) {
					if time.Now().UnixNano()-int64(binary.BigEndian.Uint64(buffer)) <= int64(delay) {
						onTime.Add(1)
					} else {
						late.Add(1)
					}
				}
			}()
		}
		for range count {
			message := append(binary.BigEndian.AppendUint64(nil, uint64(time.Now().UnixNano())), make([]byte, 500)...)
			must(client.Write(message))
			must(relay.Write(message))
			time.Sleep(3 * time.Millisecond)
		}
		if time.Sleep(time.Second); onTime.Load() < 2*count*97/100 || late.Load() > 0 {
			t.Errorf("%d of %d came on time, and %d late", onTime.Load(), 2*count, late.Load())
		}
	})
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
