package experiment

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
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
	for session.State().Upcoming != "" {
		if err := session.Next(); err != nil {
			return err
		}
		for session.State().Running {
			select {
			case <-time.After(pollEvery):
			case <-ctx.Done():
				return ctx.Err()
			case <-crowd.Done():
				return fmt.Errorf("the group %s stopped: %w", r.Group, crowd.Err())
			}
		}
		r.Finished(session.State())
	}
	return nil
}
