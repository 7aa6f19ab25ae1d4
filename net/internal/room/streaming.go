package room

import (
	"encoding/binary"
	"slices"

	"github.com/tandem-vr/tandem/net/internal/hooks"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/stream"
	"github.com/tandem-vr/tandem/net/internal/tally"
	rpb "github.com/tandem-vr/tandem/proto/tandem/relay/v1"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const (
	// Beyond fewGuests, poses wait up to publishWithin to share a message to the other relays.
	fewGuests     = 8
	publishWithin = 1_500

	// These are a second, with as many again in a burst.
	maxPoses   = 150
	maxVoices  = 110
	maxUpdates = 200
)

// streaming is the stream lane.
type streaming struct {
	hub       *stream.Hub
	publishAt int64
	// outgoing waits for the other relays.
	outgoing *rpb.Stream
}

// allowance is a token bucket. Its zero value is full.
type allowance struct {
	begun bool
	// busyUntil is when the bucket will be full again.
	busyUntil int64
}

func (a *allowance) take(now, perSecond int64) bool {
	if !a.begun || a.busyUntil < now {
		a.begun, a.busyUntil = true, now
	}
	if a.busyUntil-now >= 1e6 {
		return false
	}
	a.busyUntil += 1e6 / perSecond
	return true
}

func (r *Room) takePose(g *Guest, arrival int64, body []byte) {
	if !g.poses.take(r.now, maxPoses) {
		r.Counts.Drop(tally.PoseRate, 1)
		return
	}
	var record [pose.RecordSize]byte
	binary.BigEndian.PutUint16(record[:], uint16(g.player))
	copy(record[2:], body)
	if r.restamps() {
		pose.SetStamp(record[2:], arrival)
	}
	r.Counts.Poses.Add(1)
	r.mark(hooks.Ingested, "pose", g.player, uint64(pose.Sequence(body)))
	r.relayPose(record[:])
	if out := r.outbound(); out != nil {
		out.Poses = append(out.Poses, record[:]...)
		r.publishSoon()
	}
}

func (r *Room) takeVoice(g *Guest, voice *pb.Voice) {
	switch {
	case r.roster.seats[g.player].GetMuted():
		r.Counts.Drop(tally.VoiceMuted, 1)
	case !g.voices.take(r.now, maxVoices):
		r.Counts.Drop(tally.VoiceRate, 1)
	default:
		voice.Player = g.player
		r.mark(hooks.Ingested, "voice", g.player, uint64(voice.GetSequence()))
		r.relayVoice(voice)
		if out := r.outbound(); out != nil {
			out.Voices = append(out.Voices, voice)
			r.publishSoon()
		}
	}
}

func (r *Room) takeUpdate(g *Guest, update *pb.Update) {
	if !g.updates.take(r.now, maxUpdates) {
		r.Counts.Drop(tally.UpdateRate, 1)
		return
	}
	update.Player = g.player
	r.markUpdate(hooks.Ingested, update)
	r.relayUpdate(update)
	if out := r.outbound(); out != nil {
		out.Updates = append(out.Updates, update)
		r.publishSoon()
	}
}

func (r *Room) relayUpdate(update *pb.Update) {
	r.markUpdate(hooks.Relayed, update)
	r.hub.AddUpdate(update)
	r.flushSoon()
}

func (r *Room) markUpdate(stage hooks.Stage, update *pb.Update) {
	for _, in := range update.GetInputs() {
		if r.Probe != nil && in.GetInput() != nil {
			r.mark(stage, hooks.Kind(in.GetInput()), update.GetPlayer(), in.GetSequence())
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
	for record := range slices.Chunk(s.GetPoses(), pose.RecordSize) {
		r.relayPose(record)
	}
	for _, voice := range s.GetVoices() {
		r.relayVoice(voice)
	}
	for _, update := range s.GetUpdates() {
		r.relayUpdate(update)
	}
}

func (r *Room) relayPose(record []byte) {
	r.mark(hooks.Relayed, "pose", stream.Sender(record), uint64(pose.Sequence(record[2:])))
	if r.held() && r.timeKnown() {
		r.hub.HoldPose(record, min(pose.Stamp(record[2:], r.Time()), r.Time())+int64(r.last.GetDelayUs()))
		return
	}
	r.hub.AddPose(record)
	r.flushSoon()
}

func (r *Room) relayVoice(voice *pb.Voice) {
	r.mark(hooks.Relayed, "voice", voice.GetPlayer(), uint64(voice.GetSequence()))
	r.hub.AddVoice(r.Time(), voice)
	r.flushSoon()
}
