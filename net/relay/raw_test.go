package relay

import (
	"context"
	"crypto/rand"
	"errors"
	"net"
	"sync"
	"testing"
	"time"

	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/memnet"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// pipes is a listener whose connections hold nothing in between, so that a reader who stops is felt at once.
type pipes struct {
	accepted chan net.Conn
	closed   chan struct{}
	once     sync.Once
	// from is the address that the next connection seems to come from.
	from net.IP
}

type pipeEnd struct {
	net.Conn
	from net.IP
}

func (e pipeEnd) RemoteAddr() net.Addr { return &net.TCPAddr{IP: e.from, Port: 1} }
func (p *pipes) Addr() net.Addr        { return &net.TCPAddr{IP: net.IPv4(127, 0, 0, 1), Port: 7650} }

func (p *pipes) Close() error {
	p.once.Do(func() { close(p.closed) })
	return nil
}

func (p *pipes) Accept() (net.Conn, error) {
	select {
	case conn := <-p.accepted:
		return conn, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

func (p *pipes) dial(context.Context, string, string) (net.Conn, error) {
	near, far := net.Pipe()
	select {
	case p.accepted <- pipeEnd{far, p.from}:
		return near, nil
	case <-p.closed:
		return nil, net.ErrClosed
	}
}

// lone is a relay for a test on virtual time. Its lobby's machine leads clients to it.
type lone struct {
	*Relay
	t      *testing.T
	lobby  client.Lobby
	pipes  *pipes
	nearby *memnet.Network
}

func startLone(t *testing.T, config Config) *lone {
	t.Helper()
	p := &pipes{accepted: make(chan net.Conn), closed: make(chan struct{}), from: net.IPv4(127, 0, 0, 1)}
	nearby := new(memnet.Network)
	config.Machine = machine.Machine{Accepter: nearby.Accept, Answerer: nearby.Answer, Dialer: p.dial, Listener: func(string) (net.Listener, error) { return p, nil }}
	config.Site, config.Listen = "home", "127.0.0.1:7650"
	if config.World == "" {
		config.World = "testdata/ball.toml"
	}
	r, err := Start(context.Background(), config)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() {
		if err := r.Close(); err != nil {
			t.Error(err)
		}
	})
	return &lone{r, t, client.Lobby{Machine: config.Machine}, p, nearby}
}

func (l *lone) seat(invitation string, options client.Options) (*client.Client, error) {
	options.Machine = l.lobby.Machine
	return client.Join(l.t.Context(), invitation, options)
}

// raw is a client that sends whatever it is told to, and keeps all that it gets.
type raw struct {
	t       *testing.T
	socket  *websocket.Conn
	writing sync.Mutex
	frozen  chan struct{}
	ended   chan struct{}
	// refusal is set before ended is closed.
	refusal *wire.Refusal

	mu     sync.Mutex
	got    pb.ServerMessage
	offset int64
	// worstAge is of frames on arrival, from their start.
	worstAge int64
	writes   int
}

func (l *lone) connect() *raw {
	l.t.Helper()
	in, _ := invite.Parse(l.Invite())
	dialer, scheme := websocket.Dialer{NetDialContext: l.pipes.dial, TLSClientConfig: in.TLSConfig()}, "ws"
	if in.TLS {
		scheme = "wss"
	}
	socket, _, err := dialer.Dial(scheme+"://127.0.0.1:7650"+wire.RoomPath, nil) //nolint:bodyclose // the dialer closes it
	if err != nil {
		l.t.Fatal(err)
	}
	c := &raw{t: l.t, socket: socket, frozen: make(chan struct{}), ended: make(chan struct{})}
	thawed := make(chan struct{})
	// A pong that waited for the relay to read would hold up this end's reading.
	socket.SetPingHandler(func(data string) error {
		go func() { _ = socket.WriteControl(websocket.PongMessage, []byte(data), time.Now().Add(time.Second)) }()
		return nil
	})
	go c.read(thawed)
	l.t.Cleanup(func() {
		close(thawed)
		_ = socket.NetConn().SetDeadline(time.Now())
		<-c.ended
	})
	return c
}

func (l *lone) hello(invitation string) *pb.Hello {
	in, _ := invite.Parse(invitation)
	return &pb.Hello{
		Protocol: wire.Protocol, Room: in.Room, Key: in.Key, HostKey: in.HostKey, Name: "ana",
		Secret: []byte(rand.Text())[:wire.SecretSize], Connection: 1, Simulation: pb.Simulation_SIMULATION_NONE,
	}
}

// enter says hello, and then pings as a client does.
func (l *lone) enter(hello *pb.Hello) *raw {
	c := l.connect()
	c.send(&pb.ClientMessage{Body: &pb.ClientMessage_Hello{Hello: hello}})
	time.Sleep(100 * time.Millisecond)
	go func() {
		for {
			c.send(&pb.ClientMessage{Body: &pb.ClientMessage_Ping{Ping: new(pb.Ping)}})
			select {
			case <-time.After(250 * time.Millisecond):
			case <-c.ended:
				return
			}
		}
	}()
	time.Sleep(time.Millisecond)
	return c
}

func (l *lone) join() *raw { return l.enter(l.hello(l.Invite())) }

func (c *raw) read(thawed <-chan struct{}) {
	defer close(c.ended)
	defer c.socket.Close()
	for {
		_, data, err := c.socket.ReadMessage()
		if closed, ok := errors.AsType[*websocket.CloseError](err); ok {
			c.refusal = wire.ParseRefusal(closed.Text)
		}
		message := new(pb.ServerMessage)
		if err != nil || proto.Unmarshal(data, message) != nil {
			return
		}
		c.mu.Lock()
		if message.GetPong() != nil {
			c.offset = message.GetPong().GetSentUs() - time.Now().UnixMicro()
		} else {
			c.writes++
		}
		for _, frame := range message.GetFrames() {
			c.worstAge = max(c.worstAge, time.Now().UnixMicro()+c.offset-frame.GetStartUs())
		}
		if message.GetStatus() != nil {
			c.got.Status = nil
		}
		proto.Merge(&c.got, message)
		c.mu.Unlock()
		select {
		case <-c.frozen:
			<-thawed
		default:
		}
	}
}

func (c *raw) write(kind int, data []byte) bool {
	// A lock that is waited for would stop virtual time.
	for !c.writing.TryLock() {
		time.Sleep(time.Millisecond)
	}
	defer c.writing.Unlock()
	return c.socket.WriteMessage(kind, data) == nil
}

func (c *raw) send(message *pb.ClientMessage) bool {
	return c.write(websocket.BinaryMessage, wire.Encode(message))
}

func (c *raw) now() int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	return time.Now().UnixMicro() + c.offset
}

// take returns all that has come since it was last called, as one message.
func (c *raw) take() (got *pb.ServerMessage, worstAge int64, writes int) {
	c.mu.Lock()
	defer c.mu.Unlock()
	got, worstAge, writes = proto.CloneOf(&c.got), c.worstAge, c.writes
	c.got.Reset()
	c.worstAge, c.writes = 0, 0
	return got, worstAge, writes
}

func (c *raw) messages() *pb.ServerMessage {
	got, _, _ := c.take()
	return got
}

// closedFor returns why the connection has ended, or "open".
func (c *raw) closedFor() wire.Reason {
	select {
	case <-c.ended:
		if c.refusal == nil {
			return "no reason"
		}
		return c.refusal.Reason
	default:
		return "open"
	}
}

func inputs(sequence uint64, stamp int64, input *pb.Input) *pb.ClientMessage {
	return &pb.ClientMessage{Body: &pb.ClientMessage_Inputs{Inputs: &pb.Inputs{Inputs: []*pb.OrderedInput{{Sequence: sequence, StampUs: stamp, Input: input}}}}}
}

func ordered(got *pb.ServerMessage) (all []*pb.OrderedInput) {
	for _, frame := range got.GetFrames() {
		for _, in := range frame.GetInputs() {
			if in.GetSequence() != 0 {
				all = append(all, in)
			}
		}
	}
	return all
}

var rumble = &pb.Input{Action: &pb.Input_Rumble{Rumble: new(pb.Rumble)}}
