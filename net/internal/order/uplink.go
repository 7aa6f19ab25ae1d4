package order

import "slices"

const (
	// ClampMargin is how much older than its uplink a stamp may be. At 2 ms,
	// scheduling alone moves some honest stamps, which can reverse a race.
	ClampMargin = 8_000
	// maxJitter bounds what a client gains by answering some pings slowly.
	maxJitter = 30_000

	uplinkWindow = 32
	// recentTrips are how many it takes to show that a path has become longer.
	recentTrips = 3
)

// Uplink measures the path from one client to its relay, from round trips that
// the relay times itself. Its zero value is a path of no length.
type Uplink struct {
	// Path is what one way takes at best, and Leg what it takes with its usual jitter, leaving out rare stalls.
	Path, Leg int64
	// Slowest is what one way takes in the slowest tenth of round trips, with a margin.
	Slowest int64
	// Samples counts the round trips that have been observed.
	Samples int

	trips [uplinkWindow]int64
	// allowed is how old a stamp may be, without the margin.
	allowed int64
}

// Observe adds a round trip.
func (u *Uplink) Observe(roundTrip int64) {
	u.trips[u.Samples%uplinkWindow] = max(0, roundTrip)
	u.Samples++
	sorted := u.trips
	trips := sorted[:min(u.Samples, uplinkWindow)]
	slices.Sort(trips)
	recent := roundTrip
	for back := range min(u.Samples, recentTrips) {
		recent = min(recent, u.trips[(u.Samples-1-back)%uplinkWindow])
	}
	// All of a round trip's jitter may be in one direction.
	u.allowed = recent/2 + min(trips[len(trips)-1]-trips[0], maxJitter)
	u.Path = trips[0] / 2
	u.Slowest = trips[len(trips)*9/10] - u.Path + legMargin
	u.Leg = trips[(len(trips)-1)*4/5] - u.Path
}

// Clamp moves a stamp to between its arrival, and arrival less the uplink and
// a margin, so that nobody wins a race by backdating.
func (u *Uplink) Clamp(stamp, arrival int64) int64 {
	return min(arrival, max(stamp, arrival-u.allowed-ClampMargin))
}
