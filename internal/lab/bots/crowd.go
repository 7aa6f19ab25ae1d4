// Package bots plays in a room as people do: through a client, with the same inputs.
// Bots walk, look about, wave, and fetch and throw balls; in the arena they move regions.
package bots

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// thoughtPeriod keeps a bot's continuous inputs to 30 a second.
	thoughtPeriod = time.Second / 30
	// The bots share one view for this long. An arena's is costly and has nothing to catch, so it is taken less often.
	viewLasts, regionViewLasts = 20 * time.Millisecond, 200 * time.Millisecond
	// joiningAtOnce spares a relay's limit on handshakes.
	joiningAtOnce = 8
)

// Config describes a crowd. All of its seats must be in one room.
type Config struct {
	Seats []Seat
	Seed  uint64
	// PoseRate is in poses a second. The default is 30.
	PoseRate int
	// Motion, if set, moves the bots' heads and hands.
	Motion *motion.Recording
	// RumbleEvery is the mean time between one bot's rumbles. At 0 they send none.
	RumbleEvery time.Duration
	// AllSimulate has every bot step the world, so that their hashes can be compared.
	// Otherwise only the first does, and all see by it.
	AllSimulate bool
	// InOrder has them join one by one, so that their ids ascend with their seats.
	InOrder bool
}

// Bot is one player of a crowd.
type Bot struct {
	Name, Site string
	ID         view.PlayerID
	Colour     color.NRGBA
	Client     *client.Client
}

// Crowd is a group of running bots.
type Crowd struct {
	config  Config
	bots    []Bot
	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup
	// alarms wake each bot for a race.
	alarms []*time.Timer
	began  time.Time

	mu       sync.Mutex
	pitch    *pitch
	minds    []*mind
	viewedAt time.Duration

	rumbles rumbleWatch
	grabs   atomic.Int64
}

var errClosed = errors.New("the bots have left")

// Start returns when every bot has joined. They play until Close, or until ctx is done.
func Start(ctx context.Context, config Config) (*Crowd, error) {
	c := &Crowd{config: config, bots: make([]Bot, len(config.Seats)), pitch: newPitch()}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	if len(c.bots) == 0 {
		return c, nil
	}
	if err := c.join(); err != nil {
		c.Close()
		return nil, err
	}
	c.began = time.Now()
	c.bots[0].Client.View(&c.pitch.view)
	c.pitch.findCentre()
	if c.pitch.view.Regions {
		stage := c.bots[0].Client.Stage()
		c.pitch.radius = (stage.Max.X() - stage.Min.X()) / 2
	}
	for i, bot := range c.bots {
		m := newMind(bot.ID, c.pitch, rand.New(rand.NewPCG(config.Seed, uint64(i))))
		if m.body.recording = config.Motion; config.Motion != nil {
			m.body.from = config.Motion.Length() * time.Duration(i) / time.Duration(len(c.bots))
		}
		c.minds, c.alarms = append(c.minds, m), append(c.alarms, time.NewTimer(time.Hour))
	}
	for i := range c.bots {
		c.rumbles.listen(c.bots, i)
		c.running.Go(func() { c.play(i) })
	}
	return c, nil
}

func (c *Crowd) join() error {
	joining, ctx := errgroup.WithContext(c.ctx)
	if joining.SetLimit(joiningAtOnce); c.config.InOrder {
		joining.SetLimit(1)
	}
	for i, seat := range c.config.Seats {
		joining.Go(func() error {
			options := client.Options{Name: cmp.Or(seat.Name, nameOf(i)), Colour: cmp.Or(seat.Colour, colours[i%len(colours)])}
			if i > 0 && !c.config.AllSimulate {
				options.Simulation = pb.Simulation_SIMULATION_NONE
			}
			player, err := seat.Join(ctx, options)
			if err == nil {
				c.bots[i] = Bot{options.Name, player.Status().Site, player.Me(), options.Colour, player}
			}
			return err
		})
	}
	return joining.Wait()
}

// play runs one bot. Each starts at its own phase, as players' machines do.
func (c *Crowd) play(i int) {
	player, random := c.bots[i].Client, rand.New(rand.NewPCG(c.config.Seed, ^uint64(i)))
	defer player.Close()
	period := time.Second / time.Duration(cmp.Or(c.config.PoseRate, 30))
	time.Sleep(time.Duration(random.Int64N(int64(period))))
	ticker := time.NewTicker(period)
	defer ticker.Stop()
	rumble := time.NewTimer(time.Duration(random.Float64() * float64(c.config.RumbleEvery)))
	defer rumble.Stop()
	if c.config.RumbleEvery == 0 {
		rumble.Stop()
	}
	for ticks := 0; ; {
		select {
		case <-ticker.C:
			ticks++
			player.SendPose(c.step(i, ticks%max(int(thoughtPeriod/period), 1) == 0))
		case <-c.alarms[i].C:
			c.step(i, true)
		case <-rumble.C:
			_ = player.Send(&pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}}) // As in step.
			rumble.Reset(time.Duration((0.5 + random.Float64()) * float64(c.config.RumbleEvery)))
		case <-player.Done():
			c.stop(fmt.Errorf("%s lost their seat: %w", c.bots[i].Name, player.Err()))
			return
		case <-c.ctx.Done():
			return
		}
	}
}

// step moves a bot's body, after letting it think and act if asked.
func (c *Crowd) step(i int, think bool) view.Rig {
	var inputs []*pb.Input
	m, player := c.minds[i], c.bots[i].Client
	c.mu.Lock()
	now := time.Since(c.began)
	if think {
		c.look(now, player)
		m.rename(player.Me())
		inputs = m.think(now)
	}
	rig := m.body.move(now, m.posture)
	c.mu.Unlock()
	for _, input := range inputs {
		if input.GetGrab() != nil {
			c.grabs.Add(1)
		}
		// A client refuses only once it has left, or the room has long stood still.
		_ = player.Send(input)
	}
	return rig
}

// look needs c.mu.
func (c *Crowd) look(now time.Duration, own *client.Client) {
	eyes, lasts := c.bots[0].Client, viewLasts
	if c.pitch.view.Regions {
		lasts = regionViewLasts
	} else if c.config.AllSimulate {
		// In some models players do not all see the same.
		eyes, lasts = own, 0
	}
	if now-c.viewedAt >= lasts {
		c.viewedAt = now
		eyes.View(&c.pitch.view)
		c.pitch.survey(now)
	}
}

// Bots returns the bots in the order of their seats. The caller must not change the list.
func (c *Crowd) Bots() []Bot { return c.bots }

// Grabs counts those that the bots have made.
func (c *Crowd) Grabs() int { return int(c.grabs.Load()) }

// Race sends the named bot to a ball, which the others then leave alone. It grabs at the
// given instant, and if it wins, throws the ball to the nearest human. A later race replaces this one.
func (c *Crowd) Race(name string, ball view.ThingID, at time.Time) {
	c.mu.Lock()
	defer c.mu.Unlock()
	for i, bot := range c.bots {
		if bot.Name == name {
			c.pitch.startRace(race{c.minds[i], ball, at.Sub(c.began)})
			c.alarms[i].Reset(time.Until(at))
		}
	}
}

// Done is closed when the crowd stops, as it does if any bot is put out of the room.
func (c *Crowd) Done() <-chan struct{} { return c.ctx.Done() }

// Err says why Done is closed.
func (c *Crowd) Err() error { return context.Cause(c.ctx) }

// Close has every bot leave the room.
func (c *Crowd) Close() {
	c.stop(errClosed)
	c.running.Wait()
	for _, bot := range c.bots {
		if bot.Client != nil {
			_ = bot.Client.Close()
		}
	}
}
