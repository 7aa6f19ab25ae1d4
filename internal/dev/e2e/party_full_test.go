//go:build full

package e2e

import (
	"sync"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/scene/view"
)

// party is a bot at each of some invites. All play ball, simulate and rumble often.
type party struct {
	t     testing.TB
	crowd *bots.Crowd

	mu     sync.Mutex
	hashes []map[uint64]uint64
	inputs []flow
	// poses is by receiver, and then by sender.
	poses []map[view.PlayerID]*flow
	// onTime counts who felt each rumble in time, of those that were made while counting was set.
	onTime   map[[2]uint64]int
	counting bool
}

// flow notes the longest pause in a stream of arrivals.
type flow struct {
	last    time.Time
	longest time.Duration
}

func (f *flow) note() {
	if !f.last.IsZero() {
		f.longest = max(f.longest, time.Since(f.last))
	}
	f.last = time.Now()
}

func startParty(t testing.TB, invites []string) *party {
	p := &party{t: t, inputs: make([]flow, len(invites))}
	var seats []bots.Seat
	for i, invite := range invites {
		p.hashes, p.poses = append(p.hashes, map[uint64]uint64{}), append(p.poses, map[view.PlayerID]*flow{})
		seats = append(seats, bots.Seat{Invite: invite, Machine: machine.Machine{Probe: func(m machine.Mark) { p.note(i, m) }}})
	}
	var err error
	if p.crowd, err = bots.Start(t.Context(), bots.Config{Seats: seats, AllSimulate: true, RumbleEvery: 150 * time.Millisecond}); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(p.crowd.Close)
	for i, bot := range p.crowd.Bots() {
		bot.Client.Listen(client.Listener{Hash: func(tick, hash uint64) {
			p.mu.Lock()
			defer p.mu.Unlock()
			p.hashes[i][tick] = hash
		}})
	}
	p.agree()
	p.forget()
	return p
}

func (p *party) note(receiver int, m machine.Mark) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if rumble := [2]uint64{uint64(m.Sender), m.Sequence}; m.Kind == "haptic" {
		if _, counted := p.onTime[rumble]; counted && m.Stage == machine.Applied && !m.Late {
			p.onTime[rumble]++
		} else if p.counting && m.Stage == machine.Made {
			p.onTime[rumble] = 0
		}
	}
	switch sender := view.PlayerID(m.Sender); {
	case m.Stage != machine.Received:
	case m.Kind != "pose":
		p.inputs[receiver].note()
	case p.poses[receiver][sender] == nil:
		p.poses[receiver][sender] = new(flow)
	default:
		p.poses[receiver][sender].note()
	}
}

// countLate counts the deliveries of the rumbles that are made in a span, which begins with a change. One that never comes is late.
func (p *party) countLate(span time.Duration, change func()) (late, all int) {
	p.mu.Lock()
	p.onTime, p.counting = map[[2]uint64]int{}, true
	p.mu.Unlock()
	change()
	time.Sleep(span)
	p.mu.Lock()
	p.counting = false
	p.mu.Unlock()
	time.Sleep(time.Second)
	p.mu.Lock()
	defer p.mu.Unlock()
	for _, count := range p.onTime {
		late, all = late+len(p.inputs)-count, all+len(p.inputs)
	}
	return late, all
}

// forget starts the pauses afresh.
func (p *party) forget() {
	p.mu.Lock()
	defer p.mu.Unlock()
	for i := range p.inputs {
		p.inputs[i].longest = 0
		for _, f := range p.poses[i] {
			f.longest = 0
		}
	}
}

func (p *party) player(i int) *client.Client { return p.crowd.Bots()[i].Client }

// pauses returns the longest that a player went without any input, and without another's poses.
func (p *party) pauses(receiver, sender int) (inputs, poses time.Duration) {
	id := p.crowd.Bots()[sender].ID
	p.mu.Lock()
	defer p.mu.Unlock()
	if f := p.poses[receiver][id]; f != nil {
		poses = max(f.longest, time.Since(f.last))
	}
	return p.inputs[receiver].longest.Round(time.Millisecond), poses.Round(time.Millisecond)
}

// agree waits until these players, or all, have each hashed one tick from now on. The hashes
// must be equal, and each player must have kept their seat and never diverged.
func (p *party) agree(players ...int) {
	p.t.Helper()
	if len(players) == 0 {
		for i := range p.hashes {
			players = append(players, i)
		}
	}
	p.mu.Lock()
	for _, hashes := range p.hashes {
		clear(hashes)
	}
	p.mu.Unlock()
	await.Until(p.t, "a tick that all have hashed", func() bool {
		if err := p.crowd.Err(); err != nil {
			p.t.Fatal(err)
		}
		return p.shareAHash(players)
	})
	for _, i := range players {
		if bot, status := p.crowd.Bots()[i], p.player(i).Status(); status.Divergences > 0 || bot.Client.Me() != bot.ID {
			p.t.Errorf("%s was player %d and is player %d, with %d divergences", bot.Name, bot.ID, bot.Client.Me(), status.Divergences)
		}
	}
}

func (p *party) shareAHash(players []int) bool {
	p.mu.Lock()
	defer p.mu.Unlock()
	for tick, first := range p.hashes[players[0]] {
		count := 0
		for _, i := range players {
			if hash, ok := p.hashes[i][tick]; ok && hash != first {
				p.t.Errorf("the hashes of tick %d differ", tick)
			} else if ok {
				count++
			}
		}
		if count == len(players) {
			return true
		}
	}
	return false
}

func (p *party) tick(i int) uint64 {
	var v view.View
	p.player(i).View(&v)
	return v.Tick
}
