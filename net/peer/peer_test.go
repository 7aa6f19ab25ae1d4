package peer

import (
	"crypto/tls"
	"errors"
	"io"
	"net"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"testing"

	"github.com/gorilla/websocket"
	"go.uber.org/goleak"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestMain(m *testing.M) { goleak.VerifyTestMain(m) }

const balls = 60

func start(t *testing.T, join string) *Peer {
	t.Helper()
	p, err := Start(t.Context(), Config{Listen: "127.0.0.1:0", Join: join, Balls: balls})
	if err != nil {
		t.Error(err)
		return nil
	}
	t.Cleanup(func() { p.Close() })
	return p
}

// shared reports whether all are connected, and have each ball once, in about equal shares.
func shared(peers ...*Peer) func() bool {
	return func() bool {
		var all []int
		for _, p := range peers {
			owned, _, count := p.Holdings()
			if count != len(peers) || len(owned) < balls/len(peers)-3 {
				return false
			}
			all = append(all, owned...)
		}
		slices.Sort(all)
		return len(all) == balls && len(slices.Compact(all)) == balls
	}
}

func TestPeersWhoJoinAtOnceThroughAnyOtherFindEachOther(t *testing.T) {
	t.Parallel()
	peers := make([]*Peer, 5)
	peers[0] = start(t, "")
	peers[1] = start(t, peers[0].Invite())
	var joining sync.WaitGroup
	for i := 2; i < len(peers); i++ {
		joining.Go(func() { peers[i] = start(t, peers[i%2].Invite()) })
	}
	joining.Wait()
	await.Until(t, "five shares", shared(peers...))

	var heard atomic.Bool
	defer peers[4].Listen(client.Listener{Event: func(e view.Event) {
		if e.Kind == view.Rumbled && e.Player == peers[3].Me() {
			heard.Store(true)
		}
	}})()
	if err := peers[3].Send(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}}); err != nil {
		t.Fatal(err)
	}
	await.Until(t, "the rumble", heard.Load)

	peers[0].Close()
	await.Until(t, "four shares", shared(peers[1:]...))
	if err := peers[0].Send(&pb.Input{}); !errors.Is(err, client.ErrClosed) || peers[0].Err() == nil {
		t.Errorf("after leaving, a send gives %v", err)
	}
}

func TestALostConnectionIsMadeAgain(t *testing.T) {
	t.Parallel()
	a := start(t, "")
	b := start(t, a.Invite())
	await.Until(t, "two shares", shared(a, b))
	current := func() *link {
		a.mu.Lock()
		defer a.mu.Unlock()
		return a.links[b.Me()]
	}
	old := current()
	old.conn.Close()
	await.Until(t, "a new connection", func() bool { l := current(); return l != nil && l != old })
	await.Until(t, "two shares again", shared(a, b))
}

func TestEachWayOfFailingToStartHasItsSentence(t *testing.T) {
	t.Parallel()
	first, gone := start(t, ""), start(t, "")
	gone.Close()
	for want, c := range map[string]Config{
		"key is not":                 {Join: first.Invite() + "x"},
		"no peer answers":            {Join: gone.Invite()},
		"leads to a relay's room":    {Join: "tandem://127.0.0.1:1/main"},
		"is not an invite":           {Join: "nonsense"},
		"from 0 to 10000, not 10001": {Balls: MaxBalls + 1},
		"control character":          {Name: "a\nb"},
		"choose another":             {Listen: first.invite.Addresses[0]},
	} {
		if c.Listen == "" {
			c.Listen = "127.0.0.1:0"
		}
		if _, err := Start(t.Context(), c); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %q", err, want)
		}
	}
	if !IsInvite(" "+first.Invite()+"\n") || IsInvite("127.0.0.1:7650") {
		t.Error("invites are told apart wrongly")
	}
}

func TestOneWhoLacksTheKeyCannotDialIn(t *testing.T) {
	t.Parallel()
	a, stranger := start(t, ""), start(t, "")
	// Each stranger trusts the peer, so that only the peer's own check can stop it.
	withAnother, withNone := a.tls.Clone(), a.tls.Clone()
	withAnother.GetClientCertificate = func(*tls.CertificateRequestInfo) (*tls.Certificate, error) { return &stranger.tls.Certificates[0], nil }
	withNone.Certificates = nil
	for scheme, configs := range map[string][]*tls.Config{"wss://": {withAnother, withNone}, "ws://": {nil}} {
		for _, config := range configs {
			conn, response, err := (&websocket.Dialer{TLSClientConfig: config}).Dial(scheme+a.invite.Addresses[0]+path, nil)
			if response != nil {
				response.Body.Close()
			}
			if err == nil {
				conn.Close()
				t.Errorf("a stranger got in by %s", scheme)
			}
		}
	}
}

func TestAListenerAtAPeersAddressLearnsNothingAndIsNotAdmitted(t *testing.T) {
	t.Parallel()
	a, stranger := start(t, ""), start(t, "")
	anyClient := stranger.tls.Clone()
	anyClient.ClientAuth = tls.NoClientCert
	for _, config := range []*tls.Config{nil, anyClient} {
		listener, err := new(net.ListenConfig).Listen(t.Context(), "tcp", "127.0.0.1:0")
		if err != nil {
			t.Fatal(err)
		}
		heard := make(chan []byte)
		go func() {
			defer close(heard)
			conn, err := listener.Accept()
			if err != nil {
				return
			}
			defer conn.Close()
			if config != nil {
				conn = tls.Server(conn, config)
			}
			_, _ = io.WriteString(conn, "HTTP/1.1 101 Switching Protocols\r\n\r\n")
			all, _ := io.ReadAll(conn)
			heard <- all
		}()
		err = a.dial(t.Context(), listener.Addr().String())
		listener.Close()
		if !errors.Is(err, errKey) && !errors.Is(err, errNoTLS) {
			t.Errorf("dialling it gave %v", err)
		}
		if all := string(<-heard); strings.Contains(all, a.invite.Key) || strings.Contains(all, path) {
			t.Errorf("it heard %q", all)
		}
	}
}

func TestABadMessageClosesThatConnectionWithAReason(t *testing.T) {
	t.Parallel()
	a := start(t, "")
	b := start(t, a.Invite())
	hello := func(change func(*pb.PeerHello)) proto.Message {
		h := &pb.PeerHello{Protocol: protocol, Peer: &pb.PeerAddress{Id: 7, Address: b.invite.Addresses[0]}}
		change(h)
		return h
	}
	good := hello(func(*pb.PeerHello) {})
	for want, messages := range map[wire.Reason][]proto.Message{
		wire.Version:    {hello(func(h *pb.PeerHello) { h.Protocol++ })},
		wire.Malformed:  {hello(func(h *pb.PeerHello) { h.Peer.Id = 0 })},
		wire.OutOfRange: {good, &pb.PeerMessage{Handovers: []*pb.PeerBall{{Motion: []int32{1}}}}},
		wire.Silent:     {good},
	} {
		conn, response, err := (&websocket.Dialer{TLSClientConfig: b.tls}).Dial("wss://"+a.invite.Addresses[0]+path, nil)
		if err != nil {
			t.Fatal(err)
		}
		response.Body.Close()
		for _, m := range messages {
			if err := write(conn, m); err != nil {
				t.Fatal(err)
			}
		}
		if len(messages) > 1 || want == wire.Silent {
			err = read(conn, new(pb.PeerHello))
		}
		for err == nil {
			err = read(conn, new(pb.PeerMessage))
		}
		if why, ok := errors.AsType[*wire.Refusal](err); !ok || why.Reason != want {
			t.Errorf("got %v, want %s", err, want)
		}
		conn.Close()
	}
	await.Until(t, "two shares", shared(a, b))
}
