package client

import (
	"errors"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/internal/session"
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
	input = proto.CloneOf(input)
	c.driver.do(func(s *session.Session, now int64) { err = s.Send(now, input) })
	return err
}

// SendPose stamps the player's head and hands and streams them, at most 120
// times a second. A pose that cannot go now is dropped.
func (c *Client) SendPose(rig view.Rig) {
	c.driver.do(func(s *session.Session, now int64) { s.SendPose(now, rig) })
}

// SendVoice streams one Opus packet, whose first sample was captured at the
// given time. A packet of more than 512 bytes is dropped.
func (c *Client) SendVoice(opus []byte, captured time.Time) {
	c.driver.do(func(s *session.Session, now int64) { s.SendVoice(now, opus, time.Since(captured).Microseconds()) })
}
