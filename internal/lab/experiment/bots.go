package experiment

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"sync"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

// Rehearsal describes one group of bots.
type Rehearsal struct {
	Topology      *emulate.Topology
	Players       int
	Seed          uint64
	Group, Folder string
	// Finished is told of each trial's end.
	Finished func(State)
	// Markers, unless nil, gets each marker as well as the file does.
	Markers io.Writer
}

// Rehearse takes a group of bots through all of its trials.
func (p *Plan) Rehearse(ctx context.Context, r Rehearsal) (err error) {
	ctx, stop := context.WithCancelCause(ctx)
	defer stop(nil)
	group := &botGroup{Rehearsal: r, plan: p, failed: stop}
	defer group.close()
	host, err := group.enter(ctx, "", nil)
	if err != nil {
		return err
	}
	session, err := Start(host, p, r.Group, r.Folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	session.venue = group
	session.Echo(r.Markers)
	return session.Run(ctx, r.Finished)
}

// botGroup is the venue of bots, which get a new continent each time that the world changes. The first bot is the host.
type botGroup struct {
	Rehearsal
	plan   *Plan
	failed func(error)

	world string
	host  *client.Client
	// leave ends the continent and the bots, unless it is nil.
	leave func()
}

func (g *botGroup) enter(ctx context.Context, world string, _ *pb.Conditions) (*client.Client, error) {
	if g.leave != nil && world == g.world {
		return g.host, nil
	}
	g.close()
	// The room outlives ctx, so that an interrupted trial is saved.
	room, cancel := context.WithCancel(context.WithoutCancel(ctx))
	defer context.AfterFunc(ctx, cancel)()
	continent, err := emulate.Start(room, emulate.Config{Topology: g.Topology, World: cmp.Or(world, g.plan.World), Delay: usualDelay, Seed: g.Seed})
	if err != nil {
		cancel()
		return nil, err
	}
	seats := bots.Spread(continent, g.Players)
	seats[0].Invite = continent.Relay(continent.Topology().Sites()[0]).HostInvite()
	for i, id := range g.plan.ParticipantIDs(g.Group) {
		seats[i].Name = id
	}
	crowd, err := bots.Start(room, bots.Config{Seats: seats, Seed: g.Seed, RumbleEvery: time.Second, AllSimulate: true, InOrder: true})
	if err != nil {
		continent.Close()
		cancel()
		return nil, err
	}
	present, dismiss := context.WithCancel(room)
	var answering sync.WaitGroup
	for i, bot := range crowd.Bots() {
		answering.Go(func() { answerAtRandom(present, bot.Client, rand.New(rand.NewPCG(g.Seed, uint64(i)))) })
	}
	answering.Go(func() {
		select {
		case <-crowd.Done():
			g.failed(fmt.Errorf("the group %s stopped: %w", g.Group, crowd.Err()))
		case <-present.Done():
		}
	})
	g.world, g.host, g.leave = world, crowd.Bots()[0].Client, func() {
		dismiss()
		answering.Wait()
		crowd.Close()
		continent.Close()
		cancel()
	}
	return g.host, nil
}

func (g *botGroup) close() {
	if g.leave != nil {
		g.leave()
		g.leave = nil
	}
}

// answerAtRandom answers for a bot, which always consents, until it leaves or ctx ends.
func answerAtRandom(ctx context.Context, bot *client.Client, random *rand.Rand) {
	for last := ""; ctx.Err() == nil && bot.Err() == nil; time.Sleep(pollEvery) {
		q := bot.Status().Question
		switch choices := q.GetChoices(); {
		case q == nil:
			last = ""
			continue
		case q.GetId() == last || choices == nil && !q.GetTyped():
			continue
		case q.GetTyped():
			bot.Answer(q.GetId(), "A bot has nothing to say.")
		case choices[0] == agree:
			bot.Answer(q.GetId(), agree)
		default:
			bot.Answer(q.GetId(), choices[random.IntN(len(choices))])
		}
		last = q.GetId()
	}
}
