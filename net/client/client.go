package client

import (
	"cmp"
	"context"
	"crypto/rand"
	"fmt"
	"image/color"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/session"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// joinTimeout covers a room that is changing arbiter while its store changes leader.
const joinTimeout = 20 * time.Second

// Options say who joins, and how.
type Options struct {
	Name   string
	Colour color.NRGBA
	// Simulation's zero value steps the world here. A client that follows is sent
	// views instead, and one with none has no view, and no event but rumbles.
	Simulation pb.Simulation
	// An Observer takes no seat, and can only watch. Everyone sees it in [Status.Observers].
	Observer bool
	// Installation is a random key, of 16 bytes or more, that the program keeps between runs.
	// With it, a player who joins again after a crash gets their own seat back. A room is
	// shown only a value derived from the key and that room, so rooms cannot link people.
	Installation []byte
	// Waiting, unless nil, is called about once a second while the host has yet to
	// let this player in. Join does not return meanwhile. It must not block.
	Waiting func()
	// Machine defaults to this computer.
	Machine machine.Machine
	// Arrived, unless nil, is called with each message from the relay once room time is known, and must not block. It is
	// for players who only load a relay: with no simulation, they are then given none under an owned model either.
	Arrived func(Arrival)
}

// Arrival is one message from the relay. Its slices are good only during the call.
type Arrival struct {
	Bytes int
	// Frames and Poses are the age of each that it held. One older than Delay is late.
	Frames, Poses []time.Duration
	Delay         time.Duration
}

// Client is one player's place in a room. The protocol is its session's. The client gives that a
// clock and goroutines (its driver), and one connection after another (its connector).
type Client struct {
	ctx       context.Context
	end       context.CancelCauseFunc
	workers   sync.WaitGroup
	driver    *driver
	connector *connector
	files     *transfers
	video     *videoLink
}

// Join enters the room that an invite leads to, and returns once there is a
// view of it. The context bounds only the joining. If the relay refuses or
// cannot be reached, the error is an [*Error].
func Join(ctx context.Context, invitation string, options Options) (*Client, error) {
	parsed, err := invite.Parse(invitation)
	if err != nil {
		return nil, &Error{Reason: ReasonInvite, Sentence: err.Error()}
	}
	colour, secret := options.Colour, make([]byte, 16)
	_, _ = rand.Read(secret) // It never fails.
	c := &Client{driver: newDriver(options, &pb.Hello{
		Room: parsed.Room, Key: parsed.Key, HostKey: parsed.HostKey, Identity: parsed.Identity(options.Installation), Secret: secret,
		Name: cmp.Or(parsed.Name, options.Name), Colour: uint32(colour.R)<<16 | uint32(colour.G)<<8 | uint32(colour.B), Simulation: options.Simulation, Observer: options.Observer,
		Datagrams: answerer(options.Machine) != nil,
	})}
	c.connector = &connector{driver: c.driver, options: options, invite: parsed}
	c.ctx, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	c.files = newTransfers(c.ctx, c.connector, secret)
	c.video = newVideoLink(c.connector, secret)
	c.workers.Go(func() { c.video.run(c.ctx) })
	c.workers.Go(func() { c.end(c.connector.run(c.ctx)) })
	c.workers.Go(func() { c.end(c.connector.fetchStage(c.ctx)) })
	c.workers.Go(func() { c.driver.keepTime(c.ctx) })
	c.workers.Go(func() { c.driver.simulate(c.ctx) })

	patience := time.NewTimer(joinTimeout)
	defer patience.Stop()
	for {
		select {
		case <-c.driver.ready:
			return c, nil
		case <-c.driver.waiting:
			if patience.Reset(joinTimeout); options.Waiting != nil {
				options.Waiting()
			}
			continue
		case <-c.ctx.Done():
			err = c.Err()
		case <-ctx.Done():
			err = ctx.Err()
		case <-patience.C:
			err = &Error{Reason: ReasonUnreachable, Sentence: fmt.Sprintf("the room did not start within %v; try again, or ask whoever runs its relays", joinTimeout)}
		}
		_ = c.Close()
		return nil, err
	}
}

// Me returns the player's id, or 0 for an observer. It changes only if the
// player was gone so long that the room gave up their seat.
func (c *Client) Me() (me view.PlayerID) {
	c.driver.read(func(s *session.Session, _ int64) { me = s.Me() })
	return me
}

// Now returns this client's estimate of room time, in microseconds.
func (c *Client) Now() (room int64) {
	c.driver.read(func(s *session.Session, now int64) { room = s.Time(now) })
	return room
}

// World returns the room's world. It is nil for a client with no simulation,
// and for a follower whose version of Tandem cannot read it.
func (c *Client) World() (world *scene.World) {
	c.driver.read(func(s *session.Session, _ int64) { world, _ = s.World() })
	return world
}

// Stage returns what never changes in the room's world, or nil for a client with no simulation.
func (c *Client) Stage() *view.Stage {
	var stage func() *view.Stage
	if c.driver.read(func(s *session.Session, _ int64) { _, stage = s.World() }); stage == nil {
		return nil
	}
	return stage()
}

// View fills v with the world as it is at this instant, with each player's rig.
// [scene.AddAvatars] adds their avatars.
func (c *Client) View(v *view.View) {
	var fill func(*view.View)
	c.driver.read(func(s *session.Session, now int64) { fill = s.Look(now) })
	fill(v)
	c.driver.read(func(s *session.Session, now int64) { s.AddRigs(now, v) })
}

// Done is closed when the client has left the room for good.
func (c *Client) Done() <-chan struct{} { return c.ctx.Done() }

// Err says why Done is closed: [ErrClosed], or an [*Error].
func (c *Client) Err() error { return context.Cause(c.ctx) }

// Close gives up the seat and waits for the client's goroutines, so a listener must not call it.
func (c *Client) Close() error {
	c.driver.read(func(s *session.Session, _ int64) { s.Leave() })
	c.end(ErrClosed)
	c.workers.Wait()
	c.files.web.CloseIdleConnections()
	return nil
}
