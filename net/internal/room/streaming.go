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

// streaming is the stream lane.
type streaming struct {
	hub       *stream.Hub
	publishAt int64
	// outgoing waits for the other relays.
	outgoing *rpb.Stream
}

func (r *Room) takePose(g *Guest, arrival int64, body []byte) {
	if !g.poses.Take(r.now, limit.Poses, 1) {
		r.Counts.Drop(tally.PoseRate, 1)
		return
	}
	var record [pose.RecordSize]byte
	binary.BigEndian.PutUint16(record[:], uint16(g.player))
	copy(record[2:], body)
	if pose.Stamp(body, arrival) > arrival+maxEarly {
		pose.SetStamp(record[2:], arrival)
	}
	r.Counts.Poses.Add(1)
	r.mark(machine.Ingested, "pose", g.player, uint64(pose.Sequence(body)))
	r.relayPose(record[:], arrival)
	if out := r.outbound(); out != nil {
		out.Poses = append(out.Poses, record[:]...)
		if r.held() {
			out.PoseArrivalsUs = append(out.PoseArrivalsUs, arrival)
		}
		r.publishSoon()
	}
}

func (r *Room) takeVoice(g *Guest, voice *pb.Voice) {
	switch {
	case r.roster.seats[g.player].GetMuted():
		r.Counts.Drop(tally.VoiceMuted, 1)
	case !g.voices.Take(r.now, limit.Voices, 1):
		r.Counts.Drop(tally.VoiceRate, 1)
	default:
		voice.Player, voice.StampUs = g.player, min(voice.GetStampUs(), r.Time()+maxEarly)
		r.mark(machine.Ingested, "voice", g.player, uint64(voice.GetSequence()))
		r.relayVoice(voice)
		if out := r.outbound(); out != nil {
			out.Voices = append(out.Voices, voice)
			r.publishSoon()
		}
	}
}

func (r *Room) takeUpdate(g *Guest, update *pb.Update) {
	bytes := limit.OtherUpdateBytes
	if r.model().Owned {
		bytes = limit.OwnedUpdateBytes
	}
	if !g.updates.Take(r.now, limit.Updates, 1) || !g.updateBytes.Take(r.now, bytes, proto.Size(update)) {
		r.Counts.Drop(tally.UpdateRate, 1)
		return
	}
	update.Inputs = slices.DeleteFunc(update.Inputs, func(in *pb.OrderedInput) bool {
		allowed := g.updateInputs.Take(r.now, in.GetInput())
		if !allowed && in.GetInput().GetRumble() != nil {
			r.Counts.Drop(tally.RumbleRate, 1)
		} else if !allowed {
			r.Counts.Drop(tally.InputRate, 1)
		}
		return !allowed
	})
	update.Player = g.player
	r.markUpdate(machine.Ingested, update)
	r.relayUpdate(update)
	if out := r.outbound(); out != nil {
		out.Updates = append(out.Updates, update)
		r.publishSoon()
	}
}

func (r *Room) relayUpdate(update *pb.Update) {
	r.markUpdate(machine.Relayed, update)
	r.hub.AddUpdate(update)
	r.flushSoon()
}

func (r *Room) markUpdate(stage machine.Stage, update *pb.Update) {
	for _, in := range update.GetInputs() {
		if r.Probe != nil && in.GetInput() != nil {
			r.mark(stage, machine.Kind(in.GetInput()), update.GetPlayer(), in.GetSequence())
		}
	}
}

// outbound returns nil at a relay that is alone.
func (r *Room) outbound() *rpb.Stream {
	if r.outgoing == nil && r.Outlet.Map().Size > 1 {
		r.outgoing = new(rpb.Stream)
	}
	return r.outgoing
}

func (r *Room) publishSoon() {
	if len(r.guests) <= fewGuests {
		r.publish()
	} else {
		r.publishAt = min(r.publishAt, r.now+publishWithin)
	}
}

func (r *Room) publish() {
	r.send(Everyone, &rpb.Envelope{Body: &rpb.Envelope_Stream{Stream: r.outgoing}})
	r.outgoing, r.publishAt = nil, Never
}

func (r *Room) takeStream(s *rpb.Stream) {
	if len(r.guests) == 0 || len(s.GetPoses())%pose.RecordSize != 0 {
		return
	}
	arrivals := s.GetPoseArrivalsUs()
	for record := range slices.Chunk(s.GetPoses(), pose.RecordSize) {
		arrival := pose.Stamp(record[2:], r.Time())
		if len(arrivals) > 0 {
			arrival, arrivals = arrivals[0], arrivals[1:]
		}
		r.relayPose(record, arrival)
	}
	for _, voice := range s.GetVoices() {
		r.relayVoice(voice)
	}
	for _, update := range s.GetUpdates() {
		r.relayUpdate(update)
	}
}

// relayPose leaves the sender's stamp in a pose, so that receivers can tell its whole delay.
func (r *Room) relayPose(record []byte, arrival int64) {
	r.mark(machine.Relayed, "pose", stream.Sender(record), uint64(pose.Sequence(record[2:])))
	if r.held() && r.timeKnown() {
		r.hub.HoldPose(record, min(arrival, r.Time())+int64(r.last.GetDelayUs()))
		return
	}
	r.hub.AddPose(record)
	r.flushSoon()
}

func (r *Room) relayVoice(voice *pb.Voice) {
	r.mark(machine.Relayed, "voice", voice.GetPlayer(), uint64(voice.GetSequence()))
	r.hub.AddVoice(r.Time(), voice)
	r.flushSoon()
}
