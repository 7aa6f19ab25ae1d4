package emulate

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/gorilla/websocket"
	"google.golang.org/protobuf/encoding/protowire"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	loadPatience, goodbyePatience = 10 * time.Second, time.Second
	// A load bot pings and turns once in this many poses.
	posesPerPing, posesPerTurn = loadRate / 2, 2 * loadRate
	maxLoadMessage             = 16 << 20
)

// Field numbers in wire.proto.
const (
	clientPose                            = 1
	serverPoses, serverFrames, serverPong = 1, 2, 5
	frameStart, frameDelay                = 3, 4
)

// loadPoses is one second of nodding and waving, already framed as a ClientMessage.
var loadPoses = sync.OnceValue(func() (messages [loadRate][]byte) {
	for i := range messages {
		swing := float32(math.Sin(2 * math.Pi * float64(i) / loadRate))
		at := func(x, y, z float32) view.Pose {
			return view.Pose{Position: mgl32.Vec3{x, y, z}, Rotation: mgl32.QuatRotate(swing/4, mgl32.Vec3{0, 1, 0})}
		}
		rig := view.Rig{Head: at(0, 1.65, 0), Hands: [2]view.Hand{
			{Pose: at(-0.3, 0.9, swing/5), Tracked: true}, {Pose: at(0.3, 0.9, -swing/5), Tracked: true},
		}}
		messages[i] = protowire.AppendBytes(protowire.AppendTag(nil, clientPose, protowire.BytesType), pose.Encode(rig, 0, 0))
	}
	return messages
})

type tally struct {
	sent, latePoses, frames, lateFrames, bytes uint64
	ages                                       ageCounts
}

type loadBot struct {
	index int
	clock *clock.Clock
	// playing is set once the bot knows room time.
	playing atomic.Bool

	// The reader's own.
	buffer bytes.Buffer
	delay  int64

	// writing guards the socket's writes and what follows.
	writing         sync.Mutex
	socket          *websocket.Conn
	steps, sequence uint64

	mu        sync.Mutex
	estimator clock.Estimator
	tally     tally
}

func newLoadBot(index int, c *clock.Clock) *loadBot { return &loadBot{index: index, clock: c} }

// join returns when the bot is seated and its clock has settled.
func (b *loadBot) join(ctx context.Context, in invite.Invite) error {
	ctx, cancel := context.WithTimeout(ctx, loadPatience)
	defer cancel()
	scheme := "ws://"
	if in.TLS {
		scheme = "wss://"
	}
	dialer := websocket.Dialer{NetDialContext: machine.Machine{}.Dial, TLSClientConfig: in.TLSConfig(), ReadBufferSize: 16 << 10}
	socket, _, err := dialer.DialContext(ctx, scheme+in.Addresses[0]+wire.RoomPath, nil)
	if err != nil {
		return err
	}
	defer context.AfterFunc(ctx, func() { _ = socket.Close() })()
	socket.SetReadLimit(maxLoadMessage)
	b.writing.Lock()
	b.socket = socket
	b.writing.Unlock()
	secret := make([]byte, wire.SecretSize)
	_, _ = rand.Read(secret) // It never fails.
	b.send(&pb.ClientMessage{Body: &pb.ClientMessage_Hello{Hello: &pb.Hello{
		Protocol: wire.Protocol, RulesVersion: scene.RulesVersion, Room: in.Room, Key: in.Key, Secret: secret, Connection: 1,
		Name: fmt.Sprint("Load ", b.index+1), Colour: 0x8A96A8, Simulation: pb.Simulation_SIMULATION_NONE,
	}}})
	if err := b.read(); err != nil {
		return err
	}
	b.ping()
	for !b.playing.Load() {
		if err := b.read(); err != nil {
			return err
		}
	}
	return nil
}

func (b *loadBot) listen() error {
	for {
		if err := b.read(); err != nil {
			return err
		}
	}
}

func (b *loadBot) read() error {
	_, reader, err := b.socket.NextReader()
	if closed := new(websocket.CloseError); errors.As(err, &closed) && closed.Text != "" {
		return errors.New(closed.Text)
	} else if err != nil {
		return err
	}
	b.buffer.Reset()
	if _, err := b.buffer.ReadFrom(reader); err != nil {
		return err
	}
	pingAgain, err := b.scan(b.buffer.Bytes(), b.clock.Now())
	if pingAgain {
		b.ping()
	}
	return err
}

// scan reads the times in a ServerMessage, and skips the rest.
func (b *loadBot) scan(message []byte, arrived int64) (pingAgain bool, err error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.tally.bytes += uint64(len(message))
	now := b.estimator.Remote(arrived)
	for len(message) > 0 {
		field, kind, length := protowire.ConsumeField(message)
		if length < 0 || kind != protowire.BytesType {
			return false, errors.New("the relay sent a malformed message")
		}
		_, _, tag := protowire.ConsumeTag(message)
		body, _ := protowire.ConsumeBytes(message[tag:])
		message = message[length:]
		switch field {
		case serverPoses:
			b.countPoses(body, now)
		case serverFrames:
			b.countFrame(body, now)
		case serverPong:
			var pong pb.Pong
			if err := proto.Unmarshal(body, &pong); err != nil {
				return false, err
			}
			b.estimator.Add(pong.GetClientUs(), pong.GetReceivedUs(), pong.GetSentUs(), arrived)
			pingAgain = !b.estimator.Settled()
			b.playing.Store(!pingAgain)
		}
	}
	return pingAgain, nil
}

func (b *loadBot) countPoses(records []byte, now int64) {
	for ; len(records) >= pose.RecordSize; records = records[pose.RecordSize:] {
		age := now - pose.Stamp(records[2:], now)
		b.tally.ages[min(max(age/1000, 0), int64(len(b.tally.ages)-1))]++
		if age > b.delay {
			b.tally.latePoses++
		}
	}
}

// countFrame calls a frame late if it came after its first stamp could be due.
func (b *loadBot) countFrame(frame []byte, now int64) {
	var start int64
	for {
		field, kind, tag := protowire.ConsumeTag(frame)
		if tag < 0 || kind != protowire.VarintType {
			break
		}
		value, length := protowire.ConsumeVarint(frame[tag:])
		if length < 0 {
			break
		}
		switch frame = frame[tag+length:]; field {
		case frameStart:
			start = int64(value)
		case frameDelay:
			b.delay = int64(value)
		}
	}
	if b.tally.frames++; now > start+b.delay {
		b.tally.lateFrames++
	}
}

// step sends a pose, and now and then a ping or a turn round a square.
func (b *loadBot) step() {
	if !b.playing.Load() {
		return
	}
	b.mu.Lock()
	now := b.estimator.Remote(b.clock.Now())
	b.tally.sent++
	b.mu.Unlock()

	b.steps++
	beat := b.steps + uint64(b.index)*7
	var message [2 + pose.Size]byte
	copy(message[:], loadPoses()[beat%loadRate])
	pose.SetStamp(message[2:], now)
	message[2+3] = byte(b.steps)
	b.write(message[:])
	if beat%posesPerPing == 0 {
		b.ping()
	}
	if beat%posesPerTurn == 0 {
		b.sequence++
		x, z := math.Sincos(float64(b.index) + float64(b.sequence)*math.Pi/2)
		walk := &pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: int32(1200 * x), ZMmS: int32(1200 * z)}}}
		b.send(&pb.ClientMessage{Body: &pb.ClientMessage_Inputs{Inputs: &pb.Inputs{Inputs: []*pb.OrderedInput{{Sequence: b.sequence, StampUs: now, Input: walk}}}}})
	}
}

func (b *loadBot) ping() {
	b.send(&pb.ClientMessage{Body: &pb.ClientMessage_Ping{Ping: &pb.Ping{ClientUs: b.clock.Now()}}})
}

func (b *loadBot) send(message *pb.ClientMessage) {
	if data, err := proto.Marshal(message); err == nil {
		b.write(data)
	}
}

// write leaves a broken connection for the reader to report.
func (b *loadBot) write(data []byte) {
	b.writing.Lock()
	defer b.writing.Unlock()
	_ = b.socket.WriteMessage(websocket.BinaryMessage, data)
}

func (b *loadBot) take() tally {
	b.mu.Lock()
	defer b.mu.Unlock()
	t := b.tally
	b.tally = tally{}
	return t
}

// leave is called after join has returned, if it was called at all.
func (b *loadBot) leave() {
	if b.socket == nil {
		return
	}
	// A relay that has stopped reading must not hold up the goodbye.
	defer time.AfterFunc(goodbyePatience, func() { _ = b.socket.Close() }).Stop()
	b.playing.Store(false)
	b.send(&pb.ClientMessage{Body: &pb.ClientMessage_Goodbye{Goodbye: &pb.Goodbye{}}})
	_ = b.socket.Close()
}
