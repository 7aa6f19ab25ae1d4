package emulate

import (
	"context"
	"errors"
	"fmt"
	"sync"
	"time"

	"golang.org/x/sync/errgroup"

	"github.com/tandem-vr/tandem/net/internal/clock"
	"github.com/tandem-vr/tandem/net/internal/invite"
)

const (
	loadRate = 60
	// loadPhases is how many groups take turns to send, so that poses do not all come at once.
	loadPhases = 8
	// joiningAtOnce spares a relay's limit on handshakes.
	joiningAtOnce = 16
)

// Load is a crowd of players that cost as little as possible, for finding what a relay holds.
// Each sends poses at 60 Hz, walks about, keeps room time and reads all that it is sent.
// None simulates, decodes more than the times of what it gets, or reconnects.
type Load struct {
	bots    []*loadBot
	ctx     context.Context
	stop    context.CancelCauseFunc
	running sync.WaitGroup

	mu    sync.Mutex
	since time.Time
}

// LoadStats is what all of a load's players saw over a time.
type LoadStats struct {
	Elapsed time.Duration
	// Sent counts poses. Poses and Frames count arrivals, of which some were after their due time.
	Sent, Poses, LatePoses, Frames, LateFrames uint64
	// MostBytes is what the player who received most did receive.
	MostBytes uint64
	// P50 and P99 are the ages of poses on arrival, to a millisecond.
	P50, P99 time.Duration
}

// StartLoad seats a player with each invite. They play until Close, or until ctx is done.
func StartLoad(ctx context.Context, invites []string) (*Load, error) {
	l := &Load{bots: make([]*loadBot, len(invites))}
	l.ctx, l.stop = context.WithCancelCause(ctx)
	local := clock.New(0, 0)
	for i := range l.bots {
		l.bots[i] = newLoadBot(i, local)
	}
	if len(l.bots) > 0 {
		l.running.Go(l.send)
	}
	joining, joinCtx := errgroup.WithContext(l.ctx)
	joining.SetLimit(joiningAtOnce)
	for i, bot := range l.bots {
		joining.Go(func() error {
			in, err := invite.Parse(invites[i])
			if err != nil {
				return err
			}
			if err := bot.join(joinCtx, in); err != nil {
				return fmt.Errorf("player %d of %d could not join: %w", i+1, len(invites), err)
			}
			l.running.Go(func() { l.stop(fmt.Errorf("player %d of %d was dropped: %w", i+1, len(invites), bot.listen())) })
			return nil
		})
	}
	if err := joining.Wait(); err != nil {
		l.Close()
		return nil, err
	}
	l.Take()
	return l, nil
}

// send is the one goroutine that sends for everyone.
func (l *Load) send() {
	ticker := time.NewTicker(time.Second / (loadRate * loadPhases))
	defer ticker.Stop()
	start := time.Now()
	for turn := 0; ; {
		select {
		case <-ticker.C:
		case <-l.ctx.Done():
			return
		}
		// After a stall each player sends once, and the rest is never sent: see LoadStats.Sent.
		due := int(time.Since(start) / (time.Second / (loadRate * loadPhases)))
		for turn = max(turn, due-loadPhases); turn < due; turn++ {
			for i := turn % loadPhases; i < len(l.bots); i += loadPhases {
				l.bots[i].step()
			}
		}
	}
}

// Take returns what was seen since the last call, or since the start.
func (l *Load) Take() LoadStats {
	l.mu.Lock()
	defer l.mu.Unlock()
	stats := LoadStats{Elapsed: time.Since(l.since)}
	l.since = time.Now()
	var ages ageCounts
	for _, bot := range l.bots {
		t := bot.take()
		stats.Sent += t.sent
		stats.LatePoses += t.latePoses
		stats.Frames += t.frames
		stats.LateFrames += t.lateFrames
		stats.MostBytes = max(stats.MostBytes, t.bytes)
		for age, count := range t.ages {
			ages[age] += count
			stats.Poses += count
		}
	}
	stats.P50, stats.P99 = ages.below(stats.Poses/2), ages.below(stats.Poses*99/100)
	return stats
}

// ageCounts counts poses by their age in milliseconds. The last takes all that are older.
type ageCounts [512]uint64

func (a *ageCounts) below(rank uint64) time.Duration {
	for age, count := range a {
		if count > rank {
			return clock.Duration(int64(age+1) * 1000)
		}
		rank -= count
	}
	return 0
}

var errLoadClosed = errors.New("the load was closed")

// Err is nil while every player is still in their room.
func (l *Load) Err() error { return context.Cause(l.ctx) }

// Close has every player leave.
func (l *Load) Close() {
	l.stop(errLoadClosed)
	var leaving sync.WaitGroup
	for _, bot := range l.bots {
		leaving.Go(bot.leave)
	}
	leaving.Wait()
	l.running.Wait()
}
