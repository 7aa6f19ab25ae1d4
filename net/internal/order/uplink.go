package order

import "slices"

const (
	// clampMargin is how much older than its uplink a stamp may be. At 2 ms,
	// scheduling alone moves some honest stamps, which can reverse a race.
	clampMargin = 8_000
	// maxJitter bounds what a client gains by answering some pings slowly.
	maxJitter = 30_000

	uplinkWindow = 32
	// recentTrips are how many it takes to show that a path has become longer.
	recentTrips = 3
)

// Uplink measures the path from one client to its relay, from round trips that
// the relay times itself. Its zero value is a path of no length.
type Uplink struct {
	trips [uplinkWindow]int64
	count int
	// allowed is how old a stamp may be, without the margin.
	allowed, leg, path, slowest int64
}

// Observe adds a round trip.
func (u *Uplink) Observe(roundTrip int64) {
	u.trips[u.count%uplinkWindow] = max(0, roundTrip)
	u.count++
	sorted := u.trips
	trips := sorted[:min(u.count, uplinkWindow)]
	slices.Sort(trips)
	recent := roundTrip
	for back := range min(u.count, recentTrips) {
		recent = min(recent, u.trips[(u.count-1-back)%uplinkWindow])
	}
	// All of a round trip's jitter may be in one direction.
	u.allowed = recent/2 + min(trips[len(trips)-1]-trips[0], maxJitter)
	u.path = trips[0] / 2
	u.slowest = trips[len(trips)*9/10] - u.path + legMargin
	u.leg = trips[(len(trips)-1)*4/5] - u.path
}

// Samples returns how many round trips have been observed.
func (u *Uplink) Samples() int { return u.count }

// Leg returns what one way takes with its usual jitter, leaving out rare stalls.
func (u *Uplink) Leg() int64 { return u.leg }

// Path returns what one way takes at best.
func (u *Uplink) Path() int64 { return u.path }

// Slowest returns the most that one way can be believed to take often: as in the slowest tenth of round trips.
func (u *Uplink) Slowest() int64 { return u.slowest }

// Clamp moves a stamp to between its arrival, and arrival less the uplink and
// a margin, so that nobody wins a race by backdating.
func (u *Uplink) Clamp(stamp, arrival int64) int64 {
	return min(arrival, max(stamp, arrival-u.allowed-clampMargin))
}
