package experiment

import (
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

// Rehearse takes a group of bots through all of its trials, on a continent of their own.
func (p *Plan) Rehearse(ctx context.Context, r Rehearsal) (err error) {
	// The room outlives ctx, so that an interrupted trial is saved.
	room, leave := context.WithCancel(context.WithoutCancel(ctx))
	defer leave()
	keep := context.AfterFunc(ctx, leave)
	continent, err := emulate.Start(room, emulate.Config{Topology: r.Topology, World: p.World, Delay: usualDelay, Seed: r.Seed})
	if err != nil {
		return err
	}
	defer continent.Close()
	seats := bots.Spread(continent, r.Players)
	seats[0].Invite = continent.Relay(continent.Topology().Sites()[0]).HostInvite()
	for i, id := range p.ParticipantIDs(r.Group) {
		seats[i].Name = id
	}
	crowd, err := bots.Start(room, bots.Config{Seats: seats, Seed: r.Seed, RumbleEvery: time.Second, AllSimulate: true, InOrder: true})
	if err != nil {
		return err
	}
	defer crowd.Close()
	keep()
	session, err := Start(crowd.Bots()[0].Client, p, r.Group, r.Folder)
	if err != nil {
		return err
	}
	defer func() { err = errors.Join(err, session.Close()) }()
	session.Echo(r.Markers)
	ctx, stop := context.WithCancelCause(ctx)
	var answering sync.WaitGroup
	defer answering.Wait()
	defer stop(nil)
	for i, bot := range crowd.Bots() {
		answering.Go(func() { answerAtRandom(ctx, bot.Client, rand.New(rand.NewPCG(r.Seed, uint64(i)))) })
	}
	answering.Go(func() {
		select {
		case <-crowd.Done():
			stop(fmt.Errorf("the group %s stopped: %w", r.Group, crowd.Err()))
		case <-ctx.Done():
		}
	})
	return session.Run(ctx, r.Finished)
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
