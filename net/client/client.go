package client

import (
	"context"
	"crypto/rand"
	"fmt"
	"image/color"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/delay"
	"github.com/tandem-vr/tandem/net/internal/invite"
	"github.com/tandem-vr/tandem/net/internal/replica"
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
}

// Client is one player's place in a room.
type Client struct {
	// Fixed by Join.
	options Options
	invite  invite.Invite
	secret  []byte
	ctx     context.Context
	end     context.CancelCauseFunc
	workers sync.WaitGroup
	// progress is signalled whenever the client may have become ready.
	progress signal
	// waiting is signalled whenever the relay says that the host has yet to let this player in.
	waiting signal

	// Each has its own lock.
	clock      roomClock
	listeners  listeners
	releases   releases
	simulation simulation
	views      views
	followed   followed
	tracks     tracks
	owning     owning
	impairment delay.Impairment
	me         atomic.Uint32
	world      atomic.Pointer[scene.World]
	// stage is the relay's, if this client began as a follower.
	stage atomic.Pointer[view.Stage]
	// freshAt is the local time at which the view was last up to date, or had a known reason not to be.
	freshAt atomic.Int64

	mu        sync.Mutex
	link      *link
	outbox    replica.Outbox
	status    Status
	muted     []uint32
	newKey    string
	report    report
	lab       lab
	hasStatus bool
	// mustFollow says why this client cannot simulate, or is empty.
	mustFollow    string
	poseSequence  uint8
	voiceSequence uint32
}

// Join enters the room that an invite leads to, and returns once there is a
// view of it. The context bounds only the joining. If the relay refuses or
// cannot be reached, the error is an [*Error].
func Join(ctx context.Context, invitation string, options Options) (*Client, error) {
	parsed, err := invite.Parse(invitation)
	if err != nil {
		return nil, &Error{Reason: ReasonInvite, Sentence: err.Error()}
	}
	c := &Client{options: options, invite: parsed, secret: make([]byte, 16), progress: newSignal(), waiting: newSignal()}
	_, _ = rand.Read(c.secret) // It never fails.
	c.clock.local = clock.New(options.Machine.ClockOffset, options.Machine.ClockDrift)
	c.releases.wake, c.simulation.wake, c.owning.wake = newSignal(), newSignal(), newSignal()
	c.ctx, c.end = context.WithCancelCause(context.WithoutCancel(ctx))
	c.workers.Go(c.stayConnected)
	c.workers.Go(c.release)
	c.workers.Go(c.simulate)
	c.workers.Go(c.stepOwned)

	patience := time.NewTimer(joinTimeout)
	defer patience.Stop()
	for !c.ready() {
		select {
		case <-c.progress:
			continue
		case <-c.waiting:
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
	return c, nil
}

func (c *Client) ready() bool {
	c.mu.Lock()
	defer c.mu.Unlock()
	players, following := c.followed.roster()
	viewed := c.views.show(c.Me()) || following && (c.options.Observer || slices.Contains(players, c.Me()))
	return c.hasStatus && c.clock.settled() && (viewed || c.options.Simulation == pb.Simulation_SIMULATION_NONE)
}

// Me returns the player's id, or 0 for an observer. It changes only if the
// player was gone so long that the room gave up their seat.
func (c *Client) Me() view.PlayerID { return view.PlayerID(c.me.Load()) }

// Now returns this client's estimate of room time, in microseconds.
func (c *Client) Now() int64 { return c.clock.now() }

// World returns the room's world. It is nil for a client with no simulation,
// and for a follower whose version of Tandem cannot read it.
func (c *Client) World() *scene.World { return c.world.Load() }

// Stage returns what never changes in the room's world, or nil for a client with no simulation.
func (c *Client) Stage() *view.Stage {
	if stage := c.stage.Load(); stage != nil {
		return stage
	} else if world := c.World(); world != nil {
		return world.Stage()
	}
	return nil
}

// View fills v with the world as it is at this instant, with each player's rig.
// [scene.AddAvatars] adds their avatars.
func (c *Client) View(v *view.View) {
	now := c.Now()
	if !c.followed.read(v, now) {
		c.views.read(v, now)
	}
	c.tracks.pose(v.Players, now)
}

// Done is closed when the client has left the room for good.
func (c *Client) Done() <-chan struct{} { return c.ctx.Done() }

// Err says why Done is closed: [ErrClosed], or an [*Error].
func (c *Client) Err() error { return context.Cause(c.ctx) }

// Close gives up the seat and waits for the client's goroutines, so a listener must not call it.
func (c *Client) Close() error {
	c.end(ErrClosed)
	c.workers.Wait()
	return nil
}

// signal wakes one goroutine, however often it is raised.
type signal chan struct{}

func newSignal() signal { return make(signal, 1) }

func (s signal) raise() {
	select {
	case s <- struct{}{}:
	default:
	}
}
