package measure

import (
	"context"
	"errors"
	"math/rand/v2"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/lab/condition"
	"github.com/tandem-vr/tandem/internal/lab/load"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	poseRate    = 60
	rumbleEvery = time.Second
	// warmUp lets clocks settle after joining. settleLimit bounds the wait for the arbiter to stop moving.
	warmUp, settleLimit = time.Second, 10 * time.Second
	// openLimit covers a handshake for datagrams that loses a few packets.
	openLimit = 4 * time.Second
	// drain is how long after the room's delay an event still counts as delivered.
	drain = 400 * time.Millisecond
	// samplePeriod is that of progress and of disagreement. It is no multiple of the tick.
	samplePeriod = 103 * time.Millisecond
)

// run is one model's measurement.
type run struct {
	model, arbiter string
	delay          time.Duration
	players        []*player
	// relays has a tape for each site, unless the relays are in other processes.
	relays map[string]*tape
	// lightInvites seat load bots beside the players, and light is what they saw.
	lightInvites []string
	light        load.Stats

	recorder     *recorder
	meter        emulate.Meter
	hashes       hashes
	disagreement disagreement
	links        []linkSample

	from, to           time.Duration
	upBytes, downBytes int64
	divergences        int
	events             []*event
	// Of the grabs made while watching, taken got their thing.
	grabs    int
	taken    atomic.Int64
	watching atomic.Bool
}

// play seats bots with these invites, lets them settle and watches them. If ctx ends while
// they are being watched, what was seen so far is kept.
func (r *run) play(ctx context.Context, config Config, s *series, invites []string) error {
	room, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	keep := context.AfterFunc(ctx, leave)
	crowd, err := bots.Start(room, bots.Config{
		Seats: r.seats(config, invites), Seed: config.Seed, Motion: config.Motion,
		PoseRate: poseRate, RumbleEvery: rumbleEvery, AllSimulate: !config.ShareSimulation,
	})
	if err != nil {
		return err
	}
	defer crowd.Close()
	for i, bot := range crowd.Bots() {
		r.players[i].name, r.players[i].site = bot.Name, bot.Site
		bot.Client.Listen(client.Listener{Hash: r.hashes.add, Event: func(e view.Event) {
			if e.Kind == view.Possession && slices.Contains(e.Holders, bot.ID) && r.watching.Load() {
				r.taken.Add(1)
			}
		}})
	}
	restore, err := s.apply(crowd.Bots()[0].Client)
	if err != nil {
		return err
	}
	restore = sync.OnceFunc(restore)
	defer restore()
	// From here the bots outlive ctx, or they could not give the room its own conditions back.
	if !keep() {
		return ctx.Err()
	}
	light, err := load.Start(room, r.lightInvites)
	if err != nil {
		return err
	}
	defer light.Close()
	// The garbage of starting up is not what is being measured.
	runtime.GC()
	if err := settle(ctx, crowd, config.Transport); err != nil {
		return err
	}
	light.Take()
	if err := r.watch(ctx, config, s.label(config), crowd); err != nil {
		return err
	}
	if r.light = light.Take(); light.Err() != nil {
		return light.Err()
	}
	status := crowd.Bots()[0].Client.Status()
	r.model, r.arbiter, r.delay = status.Model, status.Arbiter, status.Delay
	time.Sleep(r.delay + condition.Longest(s.settings) + drain)
	r.recorder.senders.Store(nil)
	for _, bot := range crowd.Bots() {
		r.divergences += int(bot.Client.Status().Divergences)
	}
	restore()
	crowd.Close()
	r.divergences = max(r.divergences, r.hashes.differed)
	r.events = assemble(r.players, r.relays, r.from, r.to)
	if !slices.ContainsFunc(r.events, func(e *event) bool { return len(e.deliveries) > 0 }) {
		return errors.Join(ctx.Err(), errors.New("no event was delivered in the time measured; give a longer --duration"))
	}
	return nil
}

func (r *run) seats(config Config, invites []string) []bots.Seat {
	seats := make([]bots.Seat, len(invites))
	for i, invite := range invites {
		p, random := new(player), rand.New(rand.NewPCG(config.Seed, uint64(1+i)))
		hop := config.lastHop(i, len(invites), random)
		r.players = append(r.players, p)
		seats[i] = bots.Seat{Invite: invite, Machine: emulate.Metered(config.machine(random), &r.meter), LastHop: hop}
		seats[i].Machine.Probe = r.recorder.probe(&p.tape)
	}
	return seats
}

// settle waits until the room's arbiter and delay have stayed the same through a warm-up. It gives datagrams a while to begin.
func settle(ctx context.Context, crowd *bots.Crowd, transport client.Transport) error {
	var last client.Status
	for start, since := time.Now(), time.Now(); time.Since(since) < warmUp && time.Since(start) < settleLimit; {
		select {
		case <-crowd.Done():
			return crowd.Err()
		case <-ctx.Done():
			return ctx.Err()
		case <-time.After(samplePeriod):
		}
		opening := transport != client.WebSocket && time.Since(start) < openLimit && sampleLinks(0, crowd.Bots()).datagrams < 1
		if now := crowd.Bots()[0].Client.Status(); opening || now.Arbiter != last.Arbiter || (now.Delay-last.Delay).Abs() > time.Millisecond {
			last, since = now, time.Now()
		}
	}
	return nil
}

func (r *run) watch(ctx context.Context, config Config, step string, crowd *bots.Crowd) error {
	senders := map[uint32]bool{}
	for _, bot := range crowd.Bots() {
		senders[uint32(bot.Client.Me())] = true
	}
	r.recorder.senders.Store(&senders)
	r.from, r.grabs = r.recorder.now(), -crowd.Grabs()
	r.watching.Store(true)
	up, down := r.meter.Bytes()
	defer func() {
		r.to, r.grabs = r.recorder.now(), r.grabs+crowd.Grabs()
		r.watching.Store(false)
		upNow, downNow := r.meter.Bytes()
		r.upBytes, r.downBytes = upNow-up, downNow-down
	}()
	ticker, end := time.NewTicker(samplePeriod), time.After(config.Duration)
	defer ticker.Stop()
	all, random := crowd.Bots(), rand.New(rand.NewPCG(config.Seed, 0))
	for {
		select {
		case <-ticker.C:
			if len(all) > 1 && !config.ShareSimulation {
				a := random.IntN(len(all))
				r.disagreement.sample(all[a].Client, all[(a+1+random.IntN(len(all)-1))%len(all)].Client)
			}
			r.links = append(r.links, sampleLinks(r.recorder.now()-r.from, all))
			config.progress(step, r.recorder.now()-r.from, config.Duration)
		case <-crowd.Done():
			return crowd.Err()
		case <-end:
			config.progress(step, config.Duration, config.Duration)
			return nil
		case <-r.recorder.full:
			return nil
		case <-ctx.Done():
			return nil
		}
	}
}
