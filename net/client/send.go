package client

import (
	"errors"
	"slices"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/owned"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

var (
	errObserver   = errors.New("an observer can only watch")
	errNotHost    = errors.New("only the room's host can do that")
	errMuted      = errors.New("the host has muted you")
	errRelaysOnly = errors.New("only a relay makes that input")
	errOffline    = errors.New("the connection is down; try again when it is back")
)

// Send stamps an input and has it ordered exactly once. While the connection is
// down, inputs wait for it. An input that a relay would refuse is an error.
func (c *Client) Send(input *pb.Input) error {
	if input.GetJoin() != nil || input.GetLeave() != nil || input.GetPresence() != nil {
		return errRelaysOnly
	}
	if err := scene.CheckInput(input); err != nil {
		return err
	}
	switch input = proto.CloneOf(input); {
	case c.ctx.Err() != nil:
		return c.Err()
	case c.options.Observer:
		return errObserver
	case c.sendOwned(input):
		return nil
	}
	return c.sendOrdered(input)
}

func (c *Client) sendOrdered(input *pb.Input) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if input.GetHost() != nil && !c.status.Host {
		return errNotHost
	}
	if input.GetChat() != nil && slices.Contains(c.muted, c.me.Load()) {
		return errMuted
	}
	now := c.Now()
	sequence, err := c.outbox.Add(input, now)
	if err != nil {
		return err
	}
	c.markInput(machine.Made, &pb.OrderedInput{Player: c.me.Load(), Sequence: sequence, Input: input}, false)
	c.sendInputs(now)
	return nil
}

// sendInputs needs c.mu. What finds the queue full is sent again later.
func (c *Client) sendInputs(now int64) {
	if c.link == nil {
		return
	}
	c.takeTurn(now)
	if due := c.outbox.Due(now); len(due) > 0 {
		c.link.send(&pb.ClientMessage{Body: &pb.ClientMessage_Inputs{Inputs: &pb.Inputs{Inputs: due}}})
	}
}

// SendPose stamps the player's head and hands and streams them, at most 120
// times a second. A pose that cannot go now is dropped.
func (c *Client) SendPose(rig view.Rig) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link == nil || c.options.Observer || c.owning.with(func(r *owned.Replica) { r.Pose(rig) }) {
		return
	}
	c.poseSequence++
	c.markPose(machine.Made, c.Me(), c.poseSequence, false)
	c.stream(&pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: pose.Encode(rig, c.Now(), c.poseSequence)}})
}

// SendVoice streams one Opus packet, whose first sample was captured at the
// given time. A packet of more than 512 bytes is dropped.
func (c *Client) SendVoice(opus []byte, captured time.Time) {
	c.mu.Lock()
	if c.link == nil || c.options.Observer || len(opus) == 0 || len(opus) > wire.MaxVoice || slices.Contains(c.muted, c.me.Load()) {
		c.mu.Unlock()
		return
	}
	c.voiceSequence++
	now, delay := c.Now(), c.status.Delay.Microseconds()
	voice := &pb.Voice{Sequence: c.voiceSequence, StampUs: now - time.Since(captured).Microseconds(), Opus: opus}
	c.stream(&pb.ClientMessage{Body: &pb.ClientMessage_Voice{Voice: voice}})
	c.mu.Unlock()
	c.heard(c.Me(), voice, voice.GetStampUs()+delay, now)
}

// stream needs c.mu. The stream lane leaves most of the queue to the order lane.
func (c *Client) stream(message *pb.ClientMessage) {
	if len(c.link.queue) >= streamShare || !c.link.send(message) {
		c.status.Dropped++
	}
}

func (c *Client) asHost(message *pb.ClientMessage) error {
	c.mu.Lock()
	defer c.mu.Unlock()
	if !c.status.Host {
		return errNotHost
	}
	if c.link == nil || !c.link.send(message) {
		return errOffline
	}
	return nil
}

// reload asks for a snapshot. If the connection is down, the next brings one anyway.
func (c *Client) reload(reason string, diverged bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.link != nil && c.link.reloading.CompareAndSwap(nil, &reason) {
		if !c.link.send(&pb.ClientMessage{Body: &pb.ClientMessage_Reload{Reload: &pb.Reload{Reason: reason, Diverged: diverged}}}) {
			c.link.drop()
		}
	}
}

func (c *Client) markInput(stage machine.Stage, in *pb.OrderedInput, late bool) {
	if c.options.Machine.Probe != nil && in.GetSequence() != 0 {
		c.options.Machine.Probe(machine.Mark{Stage: stage, Kind: machine.Kind(in.GetInput()), Sender: in.GetPlayer(), Sequence: in.GetSequence(), Late: late})
	}
}

func (c *Client) markPose(stage machine.Stage, player view.PlayerID, sequence uint8, late bool) {
	if c.options.Machine.Probe != nil {
		c.options.Machine.Probe(machine.Mark{Stage: stage, Kind: "pose", Sender: uint32(player), Sequence: uint64(sequence), Late: late})
	}
}
