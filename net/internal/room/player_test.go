package room_test

import (
	"bytes"
	"fmt"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/datagram"
	"github.com/tandem-vr/tandem/net/internal/netem"
	"github.com/tandem-vr/tandem/net/internal/order"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/stream"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// player drives the real session and its simulator, as net/client does, and is its outlet.
type player struct {
	*cluster
	name string
	home *relay
	host bool
	// hop is one way to any relay, and hopJitter the most that is added to it.
	hop, hopJitter int64
	// trouble is what else its last hop does to packets, each way, and blocksUDP drops all its datagrams.
	trouble   netem.Profile
	blocksUDP bool
	up, down  *netem.Path
	// onWebSocket keeps it from asking for datagrams.
	onWebSocket bool
	// sent counts the bytes that have entered its last hop, up and down.
	sent int
	// Nothing passes its link before stalledUntil.
	stalledUntil int64
	playing      bool

	session   *session.Session
	simulator session.Simulator
	armed     int64
	// link is nil between connections. connections replaces the session's count in each hello.
	link        *link
	connections uint32
	refusal     *wire.Refusal
	welcomed    bool
	id          uint32
	seats       int
	status      *pb.RoomStatus
	// last is the last frame that came, or that a snapshot included.
	last *pb.Frame
	view view.View
	// posedAt and heardAt are when the session last handed over each player's pose and voice.
	posedAt, heardAt map[view.PlayerID]int64

	// made has each input, with the number that marks it.
	made                      []*pb.Input
	snapshots, received, late int
	// prefixed counts the inputs of the next frame that have come.
	prefixed int
	// writes counts the messages that brought frames.
	writes                      int
	framedAt, longestGap, beats int64
}

func (c *cluster) join(home *relay) *player {
	p := &player{cluster: c, name: fmt.Sprint("p", len(c.players)), home: home, hop: ms, playing: true}
	c.players = append(c.players, p)
	c.after(0, func() { p.connect(home) })
	c.after(c.between(ms, 50*ms), p.beat)
	return p
}

// link is a room.Link, and the way back.
type link struct {
	player   *player
	relay    *relay
	guest    *room.Guest
	batch    []byte
	up, down int64
	dead     bool
	// offered is true while the relay has a channel for datagrams, and answered while the player has.
	offered, answered bool
}

func (p *player) lastHop() netem.Profile {
	profile := p.trouble
	profile.Delay, profile.Jitter = profile.Delay+clock.Duration(p.hop), profile.Jitter+clock.Duration(p.hopJitter)
	return profile
}

// pass returns how long each copy of a packet takes.
func (p *player) pass(path *netem.Path, size int) (takes []int64) {
	p.sent += size
	for _, d := range path.Pass(clock.Duration(p.now), size) {
		takes = append(takes, max(0, p.stalledUntil-p.now)+d.Microseconds())
	}
	return takes
}

// spoilHop gives the player a bad last hop, or none for datagrams, for a time.
func (p *player) spoilHop(span int64) string {
	p.after(span, func() { p.trouble, p.blocksUDP = netem.Profile{}, false })
	if p.random.IntN(3) == 0 {
		p.blocksUDP = true
		return "no UDP for " + p.name
	}
	p.trouble = netem.Profile{
		Loss: p.random.Float64() / 3, Burst: clock.Duration(p.between(0, 1) * p.between(ms, 400*ms)), Jitter: clock.Duration(p.between(0, 40*ms)),
		Reorder: p.random.Float64() / 5, Repeat: p.random.Float64() / 5,
	}
	return fmt.Sprintf("a last hop of %+v for %s", p.trouble, p.name)
}

// delay is for the WebSocket. It keeps one direction in order, and sends what is lost again after TCP's shortest timeout.
func (l *link) delay(path *netem.Path, last *int64, size int) int64 {
	const timeout, mostTries = 200 * ms, 3
	p, takes := l.player, int64(0)
	for range mostTries {
		if copies := p.pass(path, size); len(copies) > 0 {
			takes += copies[0]
			break
		}
		takes += timeout + 2*p.hop
	}
	*last = max(*last, p.now+takes)
	return *last - p.now
}

func (l *link) toPlayer(size int, run func()) {
	l.player.after(l.delay(l.player.down, &l.down, size), func() {
		if l.player.link == l {
			run()
		}
	})
}

func (l *link) Stream(encoded []byte) { l.Order(encoded) }
func (l *link) Order(encoded []byte)  { l.batch = append(l.batch, encoded...) }

func (l *link) Apart(head, tail []byte) {
	l.Flush()
	l.batch = slices.Concat(head, tail)
}

func (l *link) Flush() {
	if batch := l.batch; len(batch) > 0 && !l.dead {
		l.toPlayer(len(batch), func() {
			message := new(pb.ServerMessage)
			if err := proto.Unmarshal(batch, message); err != nil {
				l.player.t.Fatal(err)
			}
			l.answered = message.GetOffer() != "" || l.answered && !message.GetWithdrawn()
			l.player.receive(message)
		})
	}
	l.batch = nil
}

func (l *link) Pong(pong *pb.Pong, _ int64) {
	pong.SentUs = pong.GetReceivedUs()
	l.Order(wire.Encode(&pb.ServerMessage{Pong: pong}))
	l.Flush()
}

func (l *link) Ping() {
	sent := l.player.now
	l.toPlayer(0, func() {
		l.relay.later(l.delay(l.player.up, &l.up, 0), func() { l.relay.room.RoundTrip(l.relay.clock(), l.guest, l.player.now-sent) })
	})
}

func (l *link) Offer() {
	l.offered = true
	l.Apart(wire.Encode(&pb.ServerMessage{Offer: "v=0"}), nil)
	l.Flush()
}

func (l *link) Withdraw() { l.offered = false }

func (l *link) Datagram(data []byte) {
	l.carry(l.player.down, data, l.player.after, func(packet *pb.Packet) {
		if l.player.link == l {
			l.player.receive(&pb.ServerMessage{Packet: packet})
		}
	})
}

// carry takes a datagram either way.
func (l *link) carry(path *netem.Path, data []byte, after func(int64, func()), take func(*pb.Packet)) {
	if len(data) > datagram.MaxBytes {
		l.player.t.Fatalf("a datagram has %d bytes", len(data))
	}
	if l.dead || !l.offered || !l.answered || l.player.blocksUDP {
		return
	}
	for _, takes := range l.player.pass(path, len(data)) {
		after(takes, func() {
			packet := new(pb.Packet)
			if err := proto.Unmarshal(data, packet); err != nil {
				l.player.t.Fatal(err)
			}
			take(packet)
		})
	}
}

func (l *link) Close(refusal *wire.Refusal) {
	l.dead = true
	l.toPlayer(0, func() {
		if l.player.disconnect(); !refusal.Reason.Retry() {
			l.player.refusal = refusal
		}
	})
}

// cut ends the connection, and both ends notice.
func (l *link) cut() {
	l.dead = true
	l.player.disconnect()
	l.relay.later(l.delay(l.player.up, &l.up, 0), func() {
		if l.guest != nil {
			l.relay.room.Drop(l.relay.clock(), l.guest)
		}
	})
}

func (p *player) connect(r *relay) {
	if r.room == nil {
		return
	}
	if p.session == nil {
		p.session = session.New(session.Config{Hello: &pb.Hello{
			// What is tampered with must go by the WebSocket.
			Name: p.name, Secret: bytes.Repeat([]byte(p.name), 16)[:16], Datagrams: !p.onWebSocket && p.tamper == nil,
		}, Outlet: p})
		p.up, p.down = netem.NewPath(p.random.Uint64(), p.lastHop), netem.NewPath(p.random.Uint64(), p.lastHop)
		p.armed, p.posedAt, p.heardAt = session.Never, map[view.PlayerID]int64{}, map[view.PlayerID]int64{}
	}
	p.disconnect()
	p.link, p.welcomed = &link{player: p, relay: r}, false
	p.connections++
	p.session.Connect(p.now)
	p.arm()
}

func (p *player) disconnect() {
	p.link = nil
	p.session.Disconnect()
}

// arm follows each use of the session.
func (p *player) arm() {
	if next := p.session.Next(); next < p.armed {
		p.armed = next
		p.after(max(0, next-p.now), func() {
			if p.armed == next {
				p.armed = session.Never
				p.session.Advance(p.now)
				p.arm()
			}
		})
	}
}

func (l *link) measure() {
	l.relay.room.RoundTrip(l.relay.clock(), l.guest, 2*l.player.hop+l.player.between(0, l.player.hopJitter)+l.player.between(0, l.player.hopJitter))
}

func (p *player) Send(message *pb.ClientMessage) bool {
	l := p.link
	if message = proto.CloneOf(message); l == nil {
		return true
	} else if p.tamper != nil {
		p.tamper(p, message)
	}
	if hello := message.GetHello(); hello != nil {
		hello.Connection = p.connections
	}
	l.relay.later(l.delay(p.up, &l.up, proto.Size(message)), func() {
		if hello := message.GetHello(); hello != nil {
			l.guest = l.relay.room.Admit(l.relay.clock(), hello, p.host, l)
			for range 8 {
				l.measure()
			}
		} else if refusal := room.CheckMessage(message); refusal != nil {
			p.t.Fatal(refusal)
		} else {
			l.relay.room.Handle(l.relay.clock(), l.guest, message)
		}
	})
	return true
}

func (p *player) Stream(message *pb.ClientMessage) bool { return p.Send(message) }

func (p *player) Datagram(data []byte) {
	if l := p.link; l != nil {
		l.carry(p.up, data, l.relay.later, func(packet *pb.Packet) {
			l.relay.room.Handle(l.relay.clock(), l.guest, &pb.ClientMessage{Body: &pb.ClientMessage_Packet{Packet: packet}})
		})
	}
}

// HangUp does not tell the relay, so the old connection lives on there.
func (p *player) HangUp(why *session.Error) {
	if why != session.Lost {
		p.t.Fatalf("at %d ms, %s hung up: %s", p.now/ms, p.name, why.Sentence)
	}
	p.link = nil
}

func (p *player) Simulate(job session.Job) {
	p.after(0, func() {
		result := p.simulator.Do(job)
		if job.Frame != nil && !job.Prefix && result.Tick%session.HashEvery == 0 {
			p.hashed(frameID{job.Frame.GetEpoch(), result.Tick}, result.Hash)
		}
		if len(job.Frame.GetInputs()) > 0 && !job.Prefix {
			p.checkHolders()
		}
		p.session.Simulated(p.now, result, 0)
		p.arm()
	})
}

// Tell counts only poses and voice that are their sender's own: each holds its sender's id.
func (p *player) Tell(news any) {
	if event, ok := news.(view.Event); ok && p.witness != nil {
		p.witness(p, event)
	}
	if n, ok := news.(session.Pose); ok && mgl32.Abs(100*n.Rig.Head.Position.X()-float32(n.Player)) < 0.2 {
		p.posedAt[n.Player] = p.now
	} else if n, ok := news.(session.Voice); ok && n.Packet.GetOpus()[0] == byte(n.Player) {
		p.heardAt[n.Player] = p.now
	}
}

func (p *player) beat() {
	p.after(50*ms, p.beat)
	switch p.beats++; {
	case p.refusal != nil:
		return
	case p.link == nil && p.beats%2 == 0:
		p.connect(p.relays[p.random.IntN(len(p.relays))])
	case p.link != nil && p.welcomed && p.beats%5 == 0:
		p.link.Ping()
	}
	if p.session == nil || !p.session.Ready() {
		return
	}
	if p.playing && p.random.IntN(2) == 0 {
		p.act()
	}
	p.session.SendPose(p.now, view.Rig{Head: view.Pose{Position: mgl32.Vec3{float32(p.id) / 100, 1.6, 0}, Rotation: mgl32.QuatIdent()}})
	p.session.SendVoice(p.now, []byte{byte(p.id)}, 0, 1)
	p.arm()
}

// act grabs at the ball, or lets go.
func (p *player) act() {
	mark := int32(len(p.made))
	input := &pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: pb.Hand_HAND_RIGHT, Velocity: &pb.Millis{Y: mark}}}}
	if me := p.view.Player(view.PlayerID(p.id)); me != nil && p.random.IntN(4) > 0 {
		reach := p.view.Things[0].Position.Sub(me.Position).Mul(1000)
		input.Action = &pb.Input_Grab{Grab: &pb.Grab{
			Hand: pb.Hand_HAND_RIGHT, Thing: uint32(p.view.Things[0].ID), SeenTick: p.view.Tick,
			Position: &pb.Millis{X: int32(reach.X()), Y: 500 + mark, Z: int32(reach.Z())},
		}}
	}
	if err := p.session.Send(p.now, input); err != nil {
		p.t.Fatal(err)
	}
	p.made = append(p.made, input)
}

func (p *player) receive(m *pb.ServerMessage) {
	last := p.last
	if p.session.Receive(p.now, m, p.take); p.last != last {
		p.writes++
	}
	p.arm()
}

// take checks and counts what the session has been sent.
func (p *player) take(m *pb.ServerMessage) {
	if w := m.GetWelcome(); w != nil {
		if w.GetPlayer() != p.id {
			p.made = nil
			p.seats++
		}
		p.welcomed, p.id, p.last = true, w.GetPlayer(), nil
	}
	if m.GetStatus() != nil {
		p.status = m.GetStatus()
	}
	for _, part := range m.GetParts() {
		if part.GetKind() == pb.PartKind_PART_KIND_SNAPSHOT {
			p.last = &pb.Frame{Epoch: part.GetEpoch(), Tick: part.GetTick()}
			p.snapshots++
		}
	}
	for _, frame := range m.GetFrames() {
		if p.last == nil || !order.Follows(p.last, frame) {
			p.t.Fatalf("at %d ms, %s was sent frame (%d, %d) out of order", p.now/ms, p.name, frame.GetEpoch(), frame.GetTick())
		}
		p.count(frame)
		p.prefixed = 0
		p.last, p.longestGap, p.framedAt = frame, max(p.longestGap, p.now-p.framedAt), p.now
	}
	for _, prefix := range m.GetPrefixes() {
		p.count(prefix)
		p.prefixed = len(prefix.GetInputs())
	}
}

func (p *player) count(frame *pb.Frame) {
	for _, in := range frame.GetInputs()[min(p.prefixed, len(frame.GetInputs())):] {
		if p.received++; in.GetLate() || p.session.Time(p.now) > in.GetStampUs()+int64(frame.GetDelayUs()) {
			p.late++
		}
	}
}

func (p *player) checkHolders() {
	p.simulator.State.View(&p.view)
	holding := 0
	for _, other := range p.view.Players {
		if other.Holds != [2]view.ThingID{} {
			holding++
		}
	}
	if holders := p.view.Things[0].Holders; len(holders) > 1 || holding > 1 {
		p.t.Fatalf("at %d ms, %s sees the ball held by %v, and %d players holding", p.now/ms, p.name, holders, holding)
	}
}

// forget starts the counts again.
func (p *player) forget() {
	p.snapshots, p.received, p.late, p.writes, p.longestGap, p.sent = 0, 0, 0, 0, 0, 0
}

// sees returns another player as this one last saw them, or nil.
func (p *player) sees(other *player) *view.Player {
	p.simulator.State.View(&p.view)
	return p.view.Player(view.PlayerID(other.id))
}

// agree stops the play, and requires one world with each input in it exactly once, and a stream lane that flows.
func (c *cluster) agree() {
	c.t.Helper()
	for _, p := range c.players {
		p.playing = false
	}
	c.run(2 * second)
	frames := c.order()
	for _, p := range c.players {
		if p.refusal != nil {
			continue
		}
		if epoch, tick := p.last.GetEpoch(), p.last.GetTick(); p.link == nil || p.simulator.State == nil || p.simulator.State.Tick()+30 < tick || epoch != c.newest.GetEpoch() || tick+20 < c.newest.GetTick() || c.now-p.framedAt > 200*ms {
			c.t.Fatalf("%s is at (%d, %d), and the room at (%d, %d); status %v", p.name, epoch, tick, c.newest.GetEpoch(), c.newest.GetTick(), p.status)
		}
		var applied []*pb.Input
		for _, frame := range frames {
			for _, in := range frame.GetInputs() {
				if in.GetPlayer() == p.id && in.GetSequence() != 0 {
					applied = append(applied, in.GetInput())
				}
			}
		}
		if !slices.EqualFunc(applied, p.made, func(a, b *pb.Input) bool { return proto.Equal(a, b) }) {
			c.t.Fatalf("%s made %d inputs, and the order has %d, or others", p.name, len(p.made), len(applied))
		}
		if seen := p.sees(p); seen == nil || seen.Away {
			c.t.Fatalf("%s is not present in their own world", p.name)
		}
		if divergences := p.session.Status(c.now).Divergences; divergences > 0 {
			c.t.Fatalf("%s has diverged %d times", p.name, divergences)
		}
		p.wantStreams()
	}
}

// wantStreams requires a recent pose of everyone, and recent voice of all or of as many as a relay passes on.
func (p *player) wantStreams() {
	p.t.Helper()
	present, heard := 0, 0
	for _, other := range p.players {
		if other.refusal != nil {
			continue
		}
		if p.now-p.posedAt[view.PlayerID(other.id)] > 200*ms {
			p.t.Fatalf("%s has no recent pose of %s", p.name, other.name)
		}
		if present++; p.now-p.heardAt[view.PlayerID(other.id)] < 200*ms {
			heard++
		}
	}
	if heard < min(present, 1+stream.MaxSpeakers) {
		p.t.Fatalf("%s hears %d of %d", p.name, heard, present)
	}
}
