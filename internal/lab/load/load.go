// Package load is a crowd of players that cost as little as possible, for finding what a relay holds.
// Each is a real client with no simulation. It sends poses at 60 Hz, walks about, and times all that it is sent.
package load

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"image/color"
	"math"
	"sync"
	"sync/atomic"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/sync/errgroup"

	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	poseRate = 60
	// A player turns a corner of their square once in this many poses.
	posesPerTurn = 2 * poseRate
	// phases is how many groups take turns to send, so that poses do not all come at once.
	phases = 8
	// joiningAtOnce spares a relay's limit on handshakes.
	joiningAtOnce = 16
)

var errClosed = errors.New("the load was closed")

// Crowd is the players of one load.
type Crowd struct {
	players []player
	ctx     context.Context
	stop    context.CancelCauseFunc
	sending sync.WaitGroup
	since   time.Time
}

// Stats is what all of a crowd's players saw over a time.
type Stats struct {
	Elapsed time.Duration
	// Sent counts poses. Poses and Frames count arrivals, of which some were after their due time.
	Sent, Poses, LatePoses, Frames, LateFrames uint64
	// MostBytes is what the player who received most did receive.
	MostBytes uint64
	// P50 and P99 are the ages of poses on arrival, to a millisecond.
	P50, P99 time.Duration
}

// Start seats a player with each invite. They play until Close, or until ctx is done.
func Start(ctx context.Context, invites []string) (*Crowd, error) {
	c := &Crowd{players: make([]player, len(invites))}
	c.ctx, c.stop = context.WithCancelCause(ctx)
	if len(invites) > 0 {
		c.sending.Go(c.send)
	}
	joining, joinCtx := errgroup.WithContext(c.ctx)
	joining.SetLimit(joiningAtOnce)
	for i, invite := range invites {
		joining.Go(func() error {
			joined, err := client.Join(joinCtx, invite, client.Options{
				Name: fmt.Sprint("Load ", i+1), Colour: color.NRGBA{0x8A, 0x96, 0xA8, 0xFF}, Simulation: pb.Simulation_SIMULATION_NONE, Arrived: c.players[i].count,
			})
			if err != nil {
				return fmt.Errorf("player %d of %d could not join: %w", i+1, len(invites), err)
			}
			c.players[i].client.Store(joined)
			return nil
		})
	}
	if err := joining.Wait(); err != nil {
		c.Close()
		return nil, err
	}
	c.Take()
	return c, nil
}

// send is the one goroutine that sends for everyone.
func (c *Crowd) send() {
	const every = time.Second / (poseRate * phases)
	ticker := time.NewTicker(every)
	defer ticker.Stop()
	start := time.Now()
	for turn := 0; ; {
		select {
		case <-ticker.C:
		case <-c.ctx.Done():
			return
		}
		// After a stall each player sends once, and the rest is never sent: see Stats.Sent.
		due := int(time.Since(start) / every)
		for turn = max(turn, due-phases); turn < due; turn++ {
			for i := turn % phases; i < len(c.players); i += phases {
				c.players[i].step(i)
			}
		}
	}
}

// Take returns what was seen since the last call, or since the start. Call it from one goroutine.
func (c *Crowd) Take() Stats {
	stats := Stats{Elapsed: time.Since(c.since)}
	c.since = time.Now()
	var ages ageCounts
	for i := range c.players {
		p := &c.players[i]
		p.mu.Lock()
		stats.Sent += p.seen.Sent
		stats.LatePoses += p.seen.LatePoses
		stats.Frames += p.seen.Frames
		stats.LateFrames += p.seen.LateFrames
		stats.MostBytes = max(stats.MostBytes, p.seen.MostBytes)
		for age, count := range p.ages {
			ages[age] += count
			stats.Poses += count
		}
		p.seen, p.ages = Stats{}, ageCounts{}
		p.mu.Unlock()
	}
	stats.P50, stats.P99 = ages.below(stats.Poses/2), ages.below(stats.Poses*99/100)
	return stats
}

// Err is nil while no player has lost their connection.
func (c *Crowd) Err() error {
	for i := 0; i < len(c.players) && c.ctx.Err() == nil; i++ {
		if s := c.players[i].client.Load().Status(); !s.Connected || s.Reconnections > 0 {
			c.stop(fmt.Errorf("player %d of %d was dropped: %s", i+1, len(c.players), cmp.Or(s.Problem, "it has come back since")))
		}
	}
	return context.Cause(c.ctx)
}

// Close has every player leave.
func (c *Crowd) Close() {
	c.stop(errClosed)
	c.sending.Wait()
	var leaving sync.WaitGroup
	for i := range c.players {
		if joined := c.players[i].client.Load(); joined != nil {
			leaving.Go(func() { _ = joined.Close() })
		}
	}
	leaving.Wait()
}

type player struct {
	// client is nil until the player has joined.
	client atomic.Pointer[client.Client]
	steps  int

	mu   sync.Mutex
	seen Stats
	ages ageCounts
}

// step nods and waves, and now and then turns.
func (p *player) step(index int) {
	joined := p.client.Load()
	if joined == nil {
		return
	}
	p.steps++
	beat := p.steps + 7*index
	swing := float32(math.Sin(2 * math.Pi * float64(beat) / poseRate))
	turned := mgl32.QuatRotate(swing/4, mgl32.Vec3{0, 1, 0})
	at := func(x, y, z float32) view.Pose { return view.Pose{Position: mgl32.Vec3{x, y, z}, Rotation: turned} }
	joined.SendPose(view.Rig{Head: at(0, 1.65, 0), Hands: [2]view.Hand{
		{Pose: at(-0.3, 0.9, swing/5), Tracked: true}, {Pose: at(0.3, 0.9, -swing/5), Tracked: true},
	}})
	if beat%posesPerTurn == 0 {
		x, z := math.Sincos(float64(index) + float64(beat/posesPerTurn)*math.Pi/2)
		_ = joined.Send(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: int32(1200 * x), ZMmS: int32(1200 * z)}}}) // Err tells of a failure.
	}
	p.mu.Lock()
	defer p.mu.Unlock()
	p.seen.Sent++
}

// count calls a frame late if it came after its first stamp could be due.
func (p *player) count(a client.Arrival) {
	p.mu.Lock()
	defer p.mu.Unlock()
	p.seen.MostBytes += uint64(a.Bytes)
	for _, age := range a.Frames {
		if p.seen.Frames++; age > a.Delay {
			p.seen.LateFrames++
		}
	}
	for _, age := range a.Poses {
		if p.ages[min(max(int(age.Milliseconds()), 0), len(p.ages)-1)]++; age > a.Delay {
			p.seen.LatePoses++
		}
	}
}

// ageCounts counts poses by their age in milliseconds. The last takes all that are older.
type ageCounts [512]uint64

func (a *ageCounts) below(rank uint64) time.Duration {
	for age, count := range a {
		if count > rank {
			return time.Duration(age+1) * time.Millisecond
		}
		rank -= count
	}
	return 0
}
