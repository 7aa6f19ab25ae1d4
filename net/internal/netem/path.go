// Package netem is a seeded network that delays, loses, repeats and reorders packets, and limits their rate.
//
// A Path has no clock, so simulations drive it directly. A Hop puts a pair of them under a
// connection, and a Network between sockets, on the real clock or that of testing/synctest.
package netem

import (
	"math/rand/v2"
	"sync"
	"time"
)

const (
	// bottleneckQueue is the most that waits at a path with a rate, as in a home modem. Later packets are dropped.
	bottleneckQueue = 400 * time.Millisecond
	// headerBytes is what IP, and UDP or TCP, add to each packet.
	headerBytes = 48
	// reorderBy is the most that a reordered or repeated packet is held back.
	reorderBy = 30 * time.Millisecond
)

// Profile describes one direction of a path. The zero value is perfect.
type Profile struct {
	// Each packet takes Delay, and up to Jitter more.
	Delay, Jitter time.Duration
	// Loss is the share of packets that are lost: one by one or, if Burst is set, in outages of that length.
	Loss  float64
	Burst time.Duration
	// Reorder and Repeat are the shares of packets that are held back, and that arrive twice.
	Reorder, Repeat float64
	// Rate is in bits a second, and 0 for no limit.
	Rate int
	Cut  bool
}

// Path is one direction. It is safe for concurrent use.
type Path struct {
	profile func() Profile

	mu     sync.Mutex
	random *rand.Rand
	bytes  int
	// freeAt is when the bottleneck has sent all that it holds.
	freeAt time.Duration
	// outageAt is the start of the present or next outage, while hasOutage is set.
	outageAt  time.Duration
	hasOutage bool
}

// NewPath asks for the profile at each packet, so a path can change while it is in use.
func NewPath(seed uint64, profile func() Profile) *Path {
	return &Path{profile: profile, random: rand.New(rand.NewPCG(seed, 0))}
}

// Pass takes a packet of so many bytes at now, which counts from any fixed moment.
// It returns how long each of its copies takes, so none if it is lost.
func (p *Path) Pass(now time.Duration, size int) []time.Duration {
	profile := p.profile()
	p.mu.Lock()
	defer p.mu.Unlock()
	p.bytes += size + headerBytes
	takes := profile.Delay + p.upTo(profile.Jitter)
	if profile.Rate > 0 {
		if p.freeAt-now > bottleneckQueue {
			return nil
		}
		p.freeAt = max(p.freeAt, now) + time.Duration(8*(size+headerBytes))*time.Second/time.Duration(profile.Rate)
		takes += p.freeAt - now
	}
	switch {
	case profile.Cut || p.loses(now, profile):
		return nil
	case p.chance(profile.Repeat):
		return []time.Duration{takes, takes + p.upTo(reorderBy)}
	case p.chance(profile.Reorder):
		takes += p.upTo(reorderBy)
	}
	return []time.Duration{takes}
}

// Bytes counts all that it has been given, with the packets' headers.
func (p *Path) Bytes() int {
	p.mu.Lock()
	defer p.mu.Unlock()
	return p.bytes
}

func (p *Path) loses(now time.Duration, profile Profile) bool {
	if profile.Burst <= 0 || profile.Loss <= 0 || profile.Loss >= 1 {
		p.hasOutage = false
		return p.chance(profile.Loss)
	}
	if !p.hasOutage {
		p.outageAt, p.hasOutage = now-profile.Burst, true
	}
	for meanGap := float64(profile.Burst) * (1 - profile.Loss) / profile.Loss; now >= p.outageAt+profile.Burst; {
		p.outageAt += profile.Burst + time.Duration(p.random.ExpFloat64()*meanGap)
	}
	return now >= p.outageAt
}

func (p *Path) chance(share float64) bool { return share > 0 && p.random.Float64() < share }

func (p *Path) upTo(most time.Duration) time.Duration {
	if most <= 0 {
		return 0
	}
	return time.Duration(p.random.Int64N(int64(most)))
}

// backlog returns how long the bottleneck needs for what it holds.
func (p *Path) backlog(now time.Duration) time.Duration {
	p.mu.Lock()
	defer p.mu.Unlock()
	return max(0, p.freeAt-now)
}
