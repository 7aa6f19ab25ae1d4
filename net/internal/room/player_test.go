package room_test

import (
	"bytes"
	"fmt"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/replica"
	"github.com/tandem-vr/tandem/net/internal/room"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// player is a client made of the real outbox, frame log, clock estimator and rules.
type player struct {
	*cluster
	name string
	home *relay
	host bool
	// hop is one way to any relay, and hopJitter the most that is added to it.
	hop, hopJitter int64
	// Nothing passes its link before stalledUntil.
	stalledUntil int64
	playing      bool

	link        *link
	connections uint32
	heardAt     int64
	refusal     *wire.Refusal
	welcomed    bool
	id          uint32
	seats       int
	status      *pb.RoomStatus
	estimate    clock.Estimator
	outbox      replica.Outbox
	log         replica.Log
	state       *scene.State
	view        view.View
	report      *pb.Report

	// made has each input, with the number that marks it.
	made                      []*pb.Input
	snapshots, received, late int
	// writes counts the messages that brought frames.
	writes                      int
	framedAt, longestGap, beats int64
}

func (c *cluster) join(home *relay) *player {
	p := &player{cluster: c, name: fmt.Sprint("p", len(c.players)), home: home, hop: ms, playing: true, report: new(pb.Report)}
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
}

// delay keeps one direction in order.
func (l *link) delay(last *int64) int64 {
	p := l.player
	*last = max(*last, max(p.now, p.stalledUntil)+p.hop+p.between(0, p.hopJitter))
	return *last - p.now
}

func (l *link) toPlayer(run func()) {
	l.player.after(l.delay(&l.down), func() {
		if l.player.link == l {
			run()
		}
	})
}

func (l *link) Stream([]byte)        {}
func (l *link) Order(encoded []byte) { l.batch = append(l.batch, encoded...) }

func (l *link) Apart(head, tail []byte) {
	l.Flush()
	l.batch = slices.Concat(head, tail)
}

func (l *link) Flush() {
	if batch := l.batch; len(batch) > 0 && !l.dead {
		l.toPlayer(func() {
			message := new(pb.ServerMessage)
			if err := proto.Unmarshal(batch, message); err != nil {
				l.player.t.Fatal(err)
			}
			l.player.writes += min(1, len(message.GetFrames()))
			l.player.take(message)
		})
	}
	l.batch = nil
}

func (l *link) Pong(pong *pb.Pong, _ int64) {
	pong.SentUs = pong.GetReceivedUs()
	l.Order(wire.Encode(&pb.ServerMessage{Pong: pong}))
	l.Flush()
}

func (l *link) Close(refusal *wire.Refusal) {
	l.dead = true
	l.toPlayer(func() {
		if l.player.link = nil; !refusal.Reason.Retry() {
			l.player.refusal = refusal
		}
	})
}

// cut ends the connection, and both ends notice.
func (l *link) cut() {
	l.player.link, l.dead = nil, true
	l.relay.later(l.delay(&l.up), func() {
		if l.guest != nil {
			l.relay.room.Drop(l.relay.clock(), l.guest)
		}
	})
}

func (p *player) connect(r *relay) {
	if r.room == nil {
		return
	}
	l := &link{player: p, relay: r}
	p.link, p.heardAt, p.welcomed = l, p.now, false
	p.connections++
	hello := &pb.Hello{Name: p.name, Secret: bytes.Repeat([]byte(p.name), 16)[:16], Connection: p.connections, RulesVersion: scene.RulesVersion}
	r.later(l.delay(&l.up), func() {
		l.guest = r.room.Admit(r.clock(), hello, p.host, l)
		for range 8 {
			l.measure()
		}
	})
}

func (l *link) measure() {
	l.guest.RoundTrip(2*l.player.hop + l.player.between(0, l.player.hopJitter) + l.player.between(0, l.player.hopJitter))
}

func (p *player) send(message *pb.ClientMessage) {
	if l := p.link; l != nil {
		message = proto.CloneOf(message)
		l.relay.later(l.delay(&l.up), func() {
			if refusal := room.CheckMessage(message); refusal != nil {
				p.t.Fatal(refusal)
			}
			l.relay.room.Handle(l.relay.clock(), l.guest, message)
		})
	}
}

func (p *player) roomTime() int64 { return p.estimate.Remote(p.now) }

func (p *player) beat() {
	p.after(50*ms, p.beat)
	switch p.beats++; {
	case p.refusal != nil:
		return
	case p.link == nil && p.beats%2 == 0:
		p.connect(p.relays[p.random.IntN(len(p.relays))])
	case p.link != nil && p.now-p.heardAt > 2500*ms:
		// The relay is not told, so the old connection lives on there.
		p.link = nil
	case p.link != nil && p.welcomed && p.beats%5 == 0:
		p.ping()
		p.link.measure()
		if p.beats%20 == 0 {
			p.send(&pb.ClientMessage{Body: &pb.ClientMessage_Report{Report: p.report}})
			p.report = new(pb.Report)
		}
	}
	if p.playing && p.estimate.Settled() && p.random.IntN(2) == 0 {
		p.act()
	}
	p.sendInputs()
}

func (p *player) ping() {
	p.send(&pb.ClientMessage{Body: &pb.ClientMessage_Ping{Ping: &pb.Ping{ClientUs: p.now}}})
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
	p.do(input)
}

func (p *player) do(input *pb.Input) {
	if _, err := p.outbox.Add(input, p.roomTime()); err != nil {
		p.t.Fatal(err)
	}
	p.made = append(p.made, input)
	p.sendInputs()
}

func (p *player) sendInputs() {
	if p.link != nil && p.welcomed {
		if due := p.outbox.Due(p.roomTime()); len(due) > 0 {
			p.send(&pb.ClientMessage{Body: &pb.ClientMessage_Inputs{Inputs: &pb.Inputs{Inputs: due}}})
		}
	}
}

func (p *player) take(m *pb.ServerMessage) {
	p.heardAt = p.now
	if w := m.GetWelcome(); w != nil {
		if w.GetPlayer() != p.id {
			p.outbox, p.made = replica.Outbox{}, nil
			p.seats++
		}
		p.welcomed, p.id, p.state, p.estimate = true, w.GetPlayer(), nil, clock.Estimator{}
		p.outbox.Resume(w.GetSequence())
		p.ping()
	}
	if pong := m.GetPong(); pong != nil {
		if p.estimate.Add(pong.GetClientUs(), pong.GetReceivedUs(), pong.GetSentUs(), p.now); !p.estimate.Settled() {
			p.ping()
		}
	}
	if m.GetStatus() != nil {
		p.status = m.GetStatus()
	}
	for _, part := range m.GetParts() {
		if part.GetKind() == pb.PartKind_PART_KIND_SNAPSHOT {
			p.restore(part)
		}
	}
	for _, frame := range m.GetFrames() {
		if !p.log.Add(frame) {
			p.t.Fatalf("at %d ms, %s was sent a frame that undoes its last", p.now/ms, p.name)
		}
		if next, _ := p.log.Next(); next == nil || p.state == nil {
			p.t.Fatalf("at %d ms, %s was sent frame (%d, %d) out of order", p.now/ms, p.name, frame.GetEpoch(), frame.GetTick())
		}
		p.step(frame)
	}
}

func (p *player) restore(part *pb.Part) {
	var err error
	if p.state, err = scene.Restore(p.world, part.GetData()); err != nil {
		p.t.Fatal(err)
	}
	p.snapshots++
	p.log = replica.Log{}
	p.log.Reset(part.GetEpoch(), part.GetTick())
	p.outbox.Resume(part.GetSequence())
}

func (p *player) step(frame *pb.Frame) {
	p.state.Step(frame.GetInputs())
	if frame.GetPreviousEpoch() != 0 {
		p.outbox.Resend()
	}
	age := p.roomTime() - frame.GetStartUs()
	for _, in := range frame.GetInputs() {
		if in.GetPlayer() == p.id {
			p.outbox.Seen(in.GetSequence(), p.roomTime())
		}
		if p.received++; in.GetLate() || p.roomTime() > in.GetStampUs()+int64(frame.GetDelayUs()) {
			p.late++
		}
	}
	if p.estimate.Settled() {
		p.report.Frames++
		p.report.FrameAgeUs = max(p.report.GetFrameAgeUs(), uint32(min(max(age, 0), 1e9)))
	}
	p.longestGap, p.framedAt = max(p.longestGap, p.now-p.framedAt), p.now
	if tick := frame.GetTick(); tick%100 == 0 {
		p.hashed(frameID{frame.GetEpoch(), tick}, p.state.Hash())
	}
	if len(frame.GetInputs()) > 0 {
		p.checkHolders()
	}
}

func (p *player) checkHolders() {
	p.state.View(&p.view)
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
func (p *player) forget() { p.snapshots, p.received, p.late, p.writes, p.longestGap = 0, 0, 0, 0, 0 }

// sees returns another player as this one last saw them, or nil.
func (p *player) sees(other *player) *view.Player {
	p.state.View(&p.view)
	return p.view.Player(view.PlayerID(other.id))
}

// agree stops the play, and requires one world with each input in it exactly once.
func (c *cluster) agree() {
	c.t.Helper()
	for _, p := range c.players {
		p.playing = false
	}
	c.run(2 * second)
	order := c.order()
	for _, p := range c.players {
		if p.refusal != nil {
			continue
		}
		if epoch, tick := p.log.Last(); p.link == nil || p.state == nil || epoch != c.newest.GetEpoch() || tick+20 < c.newest.GetTick() || c.now-p.framedAt > 200*ms {
			c.t.Fatalf("%s is at (%d, %d), and the room at (%d, %d); status %v", p.name, epoch, tick, c.newest.GetEpoch(), c.newest.GetTick(), p.status)
		}
		var applied []*pb.Input
		for _, frame := range order {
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
	}
}
