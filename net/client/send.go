package client

import (
	"context"
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/video"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

var errRelaysOnly = errors.New("only a relay makes that input")

// Send stamps an input and has it ordered exactly once. While the connection is
// down, inputs wait for it. An input that a relay would refuse is an error.
func (c *Client) Send(input *pb.Input) (err error) {
	if scene.RelaysOnly(input) {
		return errRelaysOnly
	}
	if err := scene.CheckInput(input); err != nil {
		return err
	}
	if c.ctx.Err() != nil {
		return c.Err()
	}
	if input = proto.CloneOf(input); input.GetChat() != nil && input.GetChat().GetUnixSeconds() == 0 {
		input.GetChat().UnixSeconds = time.Now().Unix()
	}
	if share := input.GetShare(); share != nil {
		// Before and after, so that a feed never starts with the last picture of an earlier one.
		c.video.forget(video.Kind(share.GetFeed()))
		defer c.video.forget(video.Kind(share.GetFeed()))
	}
	c.driver.do(func(s *session.Session, now int64) { err = s.Send(now, input) })
	return err
}

// Saved waits until all that this player has sent would survive a crash of every relay. That takes about a second after an Add, and otherwise up to four.
func (c *Client) Saved(ctx context.Context) error {
	var first, me view.PlayerID
	var sent, saved uint64
	c.driver.read(func(s *session.Session, _ int64) {
		first = s.Me()
		sent, _ = s.Sequences()
	})
	for {
		c.driver.read(func(s *session.Session, _ int64) {
			me = s.Me()
			_, saved = s.Sequences()
		})
		switch {
		case me != first:
			return &Error{Reason: string(wire.SeatLost), Sentence: "the room lost this player's seat before it had saved what they did"}
		case saved >= sent:
			return nil
		case c.ctx.Err() != nil:
			return c.Err()
		case !clock.Sleep(ctx, firstBackoff):
			return ctx.Err()
		}
	}
}

// SendPose stamps the player's head and hands and streams them, at most 120
// times a second. A pose that cannot go now is dropped.
func (c *Client) SendPose(rig view.Rig) {
	c.driver.do(func(s *session.Session, now int64) { s.SendPose(now, rig) })
}

// SendVoice streams one Opus packet, whose first sample was captured at the
// given time. A packet of more than 512 bytes is dropped.
func (c *Client) SendVoice(opus []byte, captured time.Time) { c.SendSpeech(opus, captured, -1) }

// SendSpeech is SendVoice for a packet whose loudness is known, from 0 to 1. The player's mouth moves with it.
func (c *Client) SendSpeech(opus []byte, captured time.Time, loudness float32) {
	c.driver.do(func(s *session.Session, now int64) {
		s.SendVoice(now, opus, time.Since(captured).Microseconds(), loudness)
	})
}
