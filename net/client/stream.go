package client

import (
	"encoding/binary"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// poses holds each of a batch of poses until it is due.
func (r *receiver) poses(records []byte, now int64) {
	c := r.Client
	if r.mode == pb.Simulation_SIMULATION_NONE && c.options.Machine.Probe == nil {
		return
	}
	var lateCount uint64
	for ; len(records) >= pose.RecordSize; records = records[pose.RecordSize:] {
		player, packed := view.PlayerID(binary.BigEndian.Uint16(records)), records[2:pose.RecordSize]
		s := sample{packed: [pose.Size]byte(packed), stamp: pose.Stamp(packed, now), arrived: now}
		s.due = s.stamp + r.delay
		late := !r.held && now > s.due
		if r.held {
			s.due = now
		}
		if late {
			lateCount++
		}
		sequence := pose.Sequence(packed)
		c.markPose(machine.Received, player, sequence, late)
		c.tracks.add(player, s)
		c.hold(s.due, func() {
			c.tracks.advance(player, s.due, c.Now())
			c.markPose(machine.Applied, player, sequence, late)
			c.handled(player, s.stamp, late)
			for _, l := range c.listeners.all() {
				if l.Pose != nil {
					l.Pose(player, pose.Decode(s.packed[:]))
				}
			}
		})
	}
	if lateCount > 0 {
		c.note(func(s *Status) { s.Late += lateCount })
	}
}

// voice passes a packet on at once: its jitter buffer is the listener's.
func (r *receiver) voice(v *pb.Voice, now int64) {
	player, due := view.PlayerID(v.GetPlayer()), v.GetStampUs()+r.delay
	if player != r.Me() {
		r.heard(player, v, due, now)
	}
}

func (c *Client) heard(player view.PlayerID, v *pb.Voice, due, now int64) {
	c.tracks.spoke(player, max(due, now))
	packet := VoicePacket{Player: player, Sequence: v.GetSequence(), Due: time.Now().Add(clock.Duration(due - now)), Opus: v.GetOpus()}
	for _, l := range c.listeners.all() {
		if l.Voice != nil {
			l.Voice(packet)
		}
	}
}
