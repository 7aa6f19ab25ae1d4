package session

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/replica"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/model"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// maxPartsBytes bounds a world or a snapshot.
const maxPartsBytes = 128 << 20

// connection is the state that starts afresh with each connection.
type connection struct {
	beatAt             int64
	beats, silentBeats int
	parts              []byte
}

// Receive takes a batch that arrived at now, or one with only the packet of a datagram, and keeps references into it.
// Unless it is nil, took is called with each batch that is handled: first those in the packet that are new, then this one.
func (s *Session) Receive(now int64, m *pb.ServerMessage, took func(*pb.ServerMessage)) {
	if s.link.at(now); !s.link.open {
		return
	}
	end := s.link.end
	handle := func(batch *pb.ServerMessage) {
		if s.link.open {
			if s.takeBatch(now, batch); took != nil {
				took(batch)
			}
		}
	}
	if m.GetPacket() != nil {
		end.Receive(now, m.GetPacket(), func(data []byte) {
			batch := new(pb.ServerMessage)
			if err := proto.Unmarshal(data, batch); err != nil {
				s.link.hangUp(Unreadable("a packet", err))
			}
			handle(batch)
		})
	}
	// Datagrams that wait for a dead WebSocket are no sign of life.
	if isDatagram := m.GetPacket().GetSequence() != 0; !isDatagram || !end.Blocked() {
		s.connection.silentBeats = 0
	}
	if m.GetWithdrawn() {
		end.Close()
	} else if m.GetOffer() != "" {
		end.Open()
	}
	if m.GetPacket().GetSequence() == 0 {
		handle(m)
	}
}

func (s *Session) takeBatch(now int64, m *pb.ServerMessage) {
	if m.GetWelcome() != nil {
		s.takeWelcome(m.GetWelcome())
	}
	switch {
	case s.link.welcomed:
		if err := s.take(now, m); err != nil {
			s.link.hangUp(err)
		}
		s.simulate()
	case m.GetWaiting():
		s.link.outlet.Tell(Waiting{})
	default:
		s.link.hangUp(Unreadable("a message", errors.New("it came before the welcome")))
	}
}

func (s *Session) take(arrived int64, m *pb.ServerMessage) *Error {
	if m.GetPong() != nil {
		s.link.pong(m.GetPong(), arrived)
	}
	if m.GetStatus() != nil {
		if s.takeStatus(m.GetStatus()); s.mustOwn() && s.welcome.GetSimulation() == pb.Simulation_SIMULATION_NONE {
			return &Error{Reason: "model", Sentence: "the room's model needs every player to simulate", Passing: true}
		}
	}
	for _, part := range m.GetParts() {
		if err := s.takePart(part); err != nil {
			return err
		}
	}
	for _, cue := range m.GetCues() {
		s.frames.cue(cue)
	}
	for _, frame := range m.GetFrames() {
		s.frames.add(frame, s.takeFrame)
	}
	if len(s.shares) > 0 && len(m.GetFrames()) > 0 {
		s.checkShares()
	}
	for _, prefix := range m.GetPrefixes() {
		s.frames.addPrefix(prefix, s.takeFrame)
	}
	for _, check := range m.GetChecks() {
		s.queue(work{check: check})
	}
	for _, data := range m.GetViews() {
		if err := s.followed.take(data, s.frames.delay, s.frames.own(s.status.GetDelayUs())-int64(s.status.GetDelayUs())); err != nil {
			return Unreadable("a view", err)
		}
	}
	for _, update := range m.GetUpdates() {
		s.takeUpdate(update)
	}
	if !s.link.settled() {
		return nil
	}
	for _, records := range m.GetPoses() {
		s.takePoses(records)
	}
	for _, voice := range m.GetVoices() {
		if voice.GetPlayer() != s.link.me {
			s.hear(view.PlayerID(voice.GetPlayer()), voice)
		}
	}
	return nil
}

func (s *Session) takeWelcome(w *pb.Welcome) {
	if w.GetPlayer() != s.link.me {
		s.outbound.outbox, s.link.saved = replica.Outbox{}, 0
	}
	s.outbound.outbox.Resume(w.GetSequence())
	if s.welcomes++; s.welcomes > 1 {
		reason := "the connection came back"
		if s.mustFollow != "" && !s.following() {
			reason = s.mustFollow + ", so the relay now simulates for it"
		}
		s.link.reloading = &reason
	}
	s.welcome, s.link.me, s.link.welcomed, s.link.outdated = w, w.GetPlayer(), true, true
	if s.presenter.freshAt = s.link.now; s.following() {
		s.ordered.stop()
		s.owned.stop()
	}
	s.link.ping()
}

func (s *Session) takeStatus(status *pb.RoomStatus) {
	if s.status.GetStalled() != "" {
		s.presenter.freshAt = s.link.now
	}
	if wire.CheckConditions(status.GetConditions()) != nil {
		status.Conditions = nil
	}
	s.status, s.link.spare = status, (int64(status.GetDelayUs())-int64(status.GetNeededDelayUs()))/2
	row, conditions := s.model(), status.GetConditions()
	s.link.setDelays(wire.DelaysOf(conditions, s.link.me))
	s.frames.holder = row.Holds
	s.frames.delay = s.frames.own(status.GetDelayUs())
	s.presenter.delay = s.frames.delay
	s.outbound.takeTurns(row.Turns && conditions.GetAcknowledged() && !s.link.observer, int64(conditions.GetActUs()))
	s.presenter.setTrial(conditions.GetTrial())
	s.owned.configure(row, conditions)
}

func (s *Session) takePart(p *pb.Part) *Error {
	c := &s.connection
	if p.GetOffset() == 0 {
		c.parts = nil
	}
	total, end := int(p.GetTotal()), len(c.parts)+len(p.GetData())
	if int(p.GetOffset()) != len(c.parts) || total > maxPartsBytes || end > total {
		return Unreadable("a world or snapshot", fmt.Errorf("bytes %d to %d of %d came after %d", p.GetOffset(), end, total, len(c.parts)))
	}
	if c.parts = append(c.parts, p.GetData()...); end < total {
		return nil
	}
	data := c.parts
	c.parts = nil
	switch p.GetKind() {
	case pb.PartKind_PART_KIND_WORLD:
		return s.takeWorld(data)
	case pb.PartKind_PART_KIND_SNAPSHOT:
		s.takeSnapshot(p, data)
	}
	return nil
}

// takeWorld keeps the first stage that it has, since that is being drawn. A client that begins
// as a follower uses the relay's, whose meshes are those that its views name, whatever its version.
func (s *Session) takeWorld(data []byte) *Error {
	sum, known := sha256.Sum256(data), s.worldSum != [sha256.Size]byte{}
	if known && sum != s.worldSum {
		return &Error{Reason: "world-changed", Sentence: "the room has been started again with another world; join it again"}
	}
	if s.world == nil {
		if s.world, _ = scene.DecodeWorld(data); s.world == nil && !s.following() {
			return s.follow("this version of Tandem cannot read the world")
		}
	}
	switch s.worldSum = sum; {
	case known:
	case s.following():
		s.link.outlet.Tell(NeedStage{})
	default:
		s.followed.stage = s.world.Stage
	}
	return nil
}

// follow has the client come back as a follower.
func (s *Session) follow(why string) *Error {
	s.mustFollow = why
	return &Error{Reason: "follow", Sentence: why, Passing: true}
}

func (s *Session) takeSnapshot(p *pb.Part, data []byte) {
	reason := ""
	if s.link.reloading != nil {
		reason, s.link.reloading = *s.link.reloading, nil
	} else if s.frames.loaded {
		reason = "the relay could not continue from this player's last frame"
	}
	s.frames.load(p.GetEpoch(), p.GetTick())
	s.outbound.outbox.Resume(p.GetSequence())
	s.outbound.flush()
	if s.queue(work{snapshot: data}); reason != "" {
		s.link.outlet.Tell(Resync{reason})
	}
}

func (s *Session) takeFrame(f timedFrame) {
	simulating := s.queue(work{frame: f})
	for _, in := range f.GetInputs()[f.applied:] {
		if in.GetInput().GetLeave() != nil {
			delete(s.tracks, view.PlayerID(in.GetPlayer()))
		}
		if presence := in.GetInput().GetPresence(); in.GetPlayer() == s.link.me && presence.GetAway() && !presence.GetHolding() {
			s.absences++
		}
		if f.isNew(in) && !simulating && in.GetInput().GetRumble() == nil {
			s.presenter.applied(f, in)
		}
	}
}

// queue gives the simulation work, or returns false if this client has none.
// One that falls too far behind follows, since after a reload it would only fall behind again.
func (s *Session) queue(w work) bool {
	simulating := s.welcome.GetSimulation() == pb.Simulation_SIMULATION_UNSPECIFIED && s.link.open
	if simulating && !s.ordered.add(w) {
		s.link.hangUp(s.follow("this machine cannot step the world as fast as it runs"))
	}
	return simulating
}

// takeUpdate takes what another client has said to all.
func (s *Session) takeUpdate(u *pb.Update) {
	player := view.PlayerID(u.GetPlayer())
	if u.GetAnswer() != nil {
		s.link.outlet.Tell(Answered{player, u.GetAnswer()})
		return
	}
	if u.GetTimings() != nil {
		s.link.outlet.Tell(Timings{player, u.GetTimings()})
	}
	if u.GetAcknowledgedTick() != 0 {
		s.outbound.acknowledged(u.GetPlayer(), u.GetAcknowledgedTick())
	}
	if u.GetTimings() == nil && u.GetAcknowledgedTick() == 0 && s.owned.receive(u) {
		s.tracks.updated(player, s.link.time()-u.GetStampUs())
	}
}

// takePoses holds each of a batch of poses until it is due.
func (s *Session) takePoses(records []byte) {
	p, now := s.presenter, s.link.time()
	if s.welcome.GetSimulation() == pb.Simulation_SIMULATION_NONE && !p.probed {
		return
	}
	for ; len(records) >= pose.RecordSize; records = records[pose.RecordSize:] {
		player, packed := view.PlayerID(binary.BigEndian.Uint16(records)), records[2:pose.RecordSize]
		stamp, due := pose.Stamp(packed, now), now
		if set := s.link.delays.Pose; set != wire.Unset {
			due = stamp + set
		} else if s.frames.holder == model.Client {
			due = stamp + s.frames.delay
		}
		late := now > due
		if s.tracks.overtaken(player, stamp) {
			continue
		} else if late {
			s.link.counts.Late++
		}
		p.markPose(machine.Received, player, pose.Sequence(packed), late)
		s.tracks.add(player, sample{packed: [pose.Size]byte(packed), stamp: stamp, arrived: now, due: due})
		p.hold(due, func() {
			if !s.tracks.advance(player, stamp, s.link.time()) {
				return
			}
			p.markPose(machine.Applied, player, pose.Sequence(packed), late)
			p.handled("pose", uint32(player), stamp, late)
			s.link.outlet.Tell(Pose{player, pose.Decode(packed)})
		})
	}
}

// hear passes a packet on at once: its jitter buffer is the listener's.
func (s *Session) hear(player view.PlayerID, v *pb.Voice) {
	due, now := v.GetStampUs()+s.frames.delay, s.link.time()
	if set := s.link.delays.Voice; set != wire.Unset {
		due = v.GetStampUs() + set
	}
	s.presenter.tally("voice", uint32(player), max(due, now)-v.GetStampUs())
	s.tracks.track(player).speech.add(now, due, v.GetLoudness())
	s.link.outlet.Tell(Voice{player, v, due - now})
}
