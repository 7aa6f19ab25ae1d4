package room

import (
	"encoding/binary"
	"slices"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/limit"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/stream"
	"github.com/tandem-vr/tandem/net/internal/tally"
	"github.com/tandem-vr/tandem/net/machine"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// Beyond fewGuests, poses wait up to publishWithin to share a message to the other relays.
	fewGuests     = 8
	publishWithin = 1_500
	// maxEarly is further ahead of its arrival than a wrong clock puts a stamp. Every player
	// holds a pose or a voice packet until it is due, so later stamps would fill their queues.
	maxEarly = 250_000
)

// streamLane carries poses, voice and updates between this relay's clients and the other relays.
type streamLane struct {
	*env
	log    *replication
	fanout *fanout

	hub       *stream.Hub
	publishAt int64
	// outgoing waits for the other relays.
	outgoing *rpb.Stream
}

func (l *streamLane) takePose(g *Guest, arrival int64, body []byte) {
	if !g.poses.Take(l.now, limit.Poses, 1) {
		l.Counts.Drop(tally.PoseRate, 1)
		return
	}
	var record [pose.RecordSize]byte
	binary.BigEndian.PutUint16(record[:], uint16(g.player))
	copy(record[2:], body)
	if pose.Stamp(body, arrival) > arrival+maxEarly {
		pose.SetStamp(record[2:], arrival)
	}
	l.Counts.Poses.Add(1)
	l.mark(machine.Ingested, "pose", g.player, uint64(pose.Sequence(body)))
	l.relayPose(record[:], arrival)
	if out := l.outbound(); out != nil {
		out.Poses = append(out.Poses, record[:]...)
		if l.log.held() {
			out.PoseArrivalsUs = append(out.PoseArrivalsUs, arrival)
		}
		l.publishSoon()
	}
}

func (l *streamLane) takeVoice(g *Guest, voice *pb.Voice) {
	switch {
	case l.log.roster.seats[g.player].GetMuted():
		l.Counts.Drop(tally.VoiceMuted, 1)
	case !g.voices.Take(l.now, limit.Voices, 1):
		l.Counts.Drop(tally.VoiceRate, 1)
	default:
		voice.Player, voice.StampUs = g.player, min(voice.GetStampUs(), l.log.time()+maxEarly)
		l.mark(machine.Ingested, "voice", g.player, uint64(voice.GetSequence()))
		l.relayVoice(voice)
		if out := l.outbound(); out != nil {
			out.Voices = append(out.Voices, voice)
			l.publishSoon()
		}
	}
}

func (l *streamLane) takeUpdate(g *Guest, update *pb.Update) {
	bytes := limit.OtherUpdateBytes
	if l.log.model().Owned {
		bytes = limit.OwnedUpdateBytes
	}
	if !g.updates.Take(l.now, limit.Updates, 1) || !g.updateBytes.Take(l.now, bytes, proto.Size(update)) {
		l.Counts.Drop(tally.UpdateRate, 1)
		return
	}
	update.Inputs = slices.DeleteFunc(update.Inputs, func(in *pb.OrderedInput) bool {
		allowed := g.updateInputs.Take(l.now, in.GetInput())
		if !allowed && in.GetInput().GetRumble() != nil {
			l.Counts.Drop(tally.RumbleRate, 1)
		} else if !allowed {
			l.Counts.Drop(tally.InputRate, 1)
		}
		return !allowed
	})
	update.Player = g.player
	l.markUpdate(machine.Ingested, update)
	l.relayUpdate(update)
	if out := l.outbound(); out != nil {
		out.Updates = append(out.Updates, update)
		l.publishSoon()
	}
}

func (l *streamLane) relayUpdate(update *pb.Update) {
	l.markUpdate(machine.Relayed, update)
	l.hub.AddUpdate(update)
	l.fanout.flushSoon()
}

func (l *streamLane) markUpdate(stage machine.Stage, update *pb.Update) {
	for _, in := range update.GetInputs() {
		if l.Probe != nil && in.GetInput() != nil {
			l.mark(stage, machine.Kind(in.GetInput()), update.GetPlayer(), in.GetSequence())
		}
	}
}

// outbound returns nil at a relay that is alone.
func (l *streamLane) outbound() *rpb.Stream {
	if l.outgoing == nil && l.Outlet.Map().Size > 1 {
		l.outgoing = new(rpb.Stream)
	}
	return l.outgoing
}

func (l *streamLane) publishSoon() {
	if len(l.fanout.guests) <= fewGuests {
		l.publish()
	} else {
		l.publishAt = min(l.publishAt, l.now+publishWithin)
	}
}

func (l *streamLane) publish() {
	l.send(Everyone, &rpb.Envelope{Body: &rpb.Envelope_Stream{Stream: l.outgoing}})
	l.outgoing, l.publishAt = nil, Never
}

func (l *streamLane) takeStream(s *rpb.Stream) {
	if len(l.fanout.guests) == 0 || len(s.GetPoses())%pose.RecordSize != 0 {
		return
	}
	arrivals := s.GetPoseArrivalsUs()
	for record := range slices.Chunk(s.GetPoses(), pose.RecordSize) {
		arrival := pose.Stamp(record[2:], l.log.time())
		if len(arrivals) > 0 {
			arrival, arrivals = arrivals[0], arrivals[1:]
		}
		l.relayPose(record, arrival)
	}
	for _, voice := range s.GetVoices() {
		l.relayVoice(voice)
	}
	for _, update := range s.GetUpdates() {
		l.relayUpdate(update)
	}
}

// relayPose leaves the sender's stamp in a pose, so that receivers can tell its whole delay.
func (l *streamLane) relayPose(record []byte, arrival int64) {
	l.mark(machine.Relayed, "pose", stream.Sender(record), uint64(pose.Sequence(record[2:])))
	if l.log.held() && l.log.timeKnown() {
		l.hub.HoldPose(record, min(arrival, l.log.time())+int64(l.log.last.GetDelayUs()))
		return
	}
	l.hub.AddPose(record)
	l.fanout.flushSoon()
}

func (l *streamLane) relayVoice(voice *pb.Voice) {
	l.mark(machine.Relayed, "voice", voice.GetPlayer(), uint64(voice.GetSequence()))
	l.hub.AddVoice(l.log.time(), voice, l.log.roster.precedence(voice.GetPlayer()))
	l.fanout.flushSoon()
}
