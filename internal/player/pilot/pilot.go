// Package pilot turns controls into a player's inputs and poses, so that
// keyboard, gamepad and headset all play by the same rules.
package pilot

import (
	"context"
	"sync"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Room is the part of a client that a pilot needs.
type Room interface {
	Me() view.PlayerID
	View(*view.View)
	Send(*pb.Input) error
	SendPose(view.Rig)
}

// Pilot plays one player. Its methods may be called from any goroutine.
type Pilot struct {
	start   time.Time
	stop    context.CancelFunc
	running sync.WaitGroup

	mu     sync.Mutex
	driver *driver
}

// New starts a pilot, which sends poses until it is closed.
func New(room Room) *Pilot {
	ctx, stop := context.WithCancel(context.Background())
	p := &Pilot{start: time.Now(), stop: stop, driver: newDriver(room)}
	p.running.Go(func() { p.run(ctx) })
	return p
}

func (p *Pilot) run(ctx context.Context) {
	ticker := time.NewTicker(posePeriod)
	defer ticker.Stop()
	for {
		select {
		case <-ctx.Done():
			p.with((*driver).rest)
			return
		case <-ticker.C:
			p.with((*driver).tick)
		}
	}
}

func (p *Pilot) with(do func(d *driver, now time.Duration)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	do(p.driver, time.Since(p.start))
}

// Set acts on the controls at once, so a press is never missed however short.
// It must be called at every frame: controls that fall silent go neutral.
func (p *Pilot) Set(c Controls) {
	p.with(func(d *driver, now time.Duration) { d.set(now, c) })
}

// Rest makes a headset's controls neutral without waiting for their silence.
func (p *Pilot) Rest() {
	p.with(func(d *driver, now time.Duration) {
		if d.headset() {
			d.rest(now)
		}
	})
}

// Reach moves what a hand holds farther by some metres, or nearer if negative.
func (p *Pilot) Reach(side view.Side, metres float32) {
	p.with(func(d *driver, _ time.Duration) { d.hands[side].reach(metres) })
}

// Teleport asks to stand at a point of the world.
func (p *Pilot) Teleport(to mgl32.Vec3) {
	p.with(func(d *driver, _ time.Duration) { d.teleport(to) })
}

// Recentre puts the head over the body, facing its way.
func (p *Pilot) Recentre() {
	p.with(func(d *driver, _ time.Duration) { d.recentre() })
}

// SetOptions changes how a headset's controls are read.
func (p *Pilot) SetOptions(o Options) {
	p.with(func(d *driver, _ time.Duration) { d.setOptions(o) })
}

// Follow takes the player from a view that is about to be drawn, so that the
// rig turns with a vehicle as smoothly as that view does.
func (p *Pilot) Follow(me *view.Player) {
	if me != nil {
		p.with(func(d *driver, _ time.Duration) { d.follow(me) })
	}
}

// State returns what the controls are doing now.
func (p *Pilot) State() (s State) {
	p.with(func(d *driver, _ time.Duration) { s = d.state() })
	return s
}

// Rig returns the player's own head and hands, turned and undelayed.
func (p *Pilot) Rig() (rig view.Rig) {
	p.with(func(d *driver, _ time.Duration) { rig = d.rig() })
	return rig
}

// Close stops walking, lets go and ends the pilot.
func (p *Pilot) Close() {
	p.stop()
	p.running.Wait()
}
