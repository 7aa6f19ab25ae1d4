package arena

import (
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// MinRegion is the least radius of a region, in metres. The most is the wall's.
	MinRegion  = 1
	maxRegions = 4096
	// fullPull is the acceleration, in m/s², of a medium ball in a region at full
	// strength. Lighter balls get more and heavier ones less, by the root of their mass.
	fullPull = 7
	// The pull fades over this share of the radius at the rim and at the centre, so that balls can rest at both.
	fade = 0.15
	// These are for one region and one ball. See physics.Scenery.Work.
	pullWork, wakeWork = 8, 3
)

// Region is a player's circle of influence.
type Region struct {
	Player view.PlayerID
	Centre vec.Vec
	Radius float64
	// Strength is from -1, repelling, to 1, attracting.
	Strength float64
}

// Clamp returns the nearest region that the arena allows.
func (a *Arena) Clamp(r Region) Region {
	wall := a.world.Scenery().Wall()
	r.Centre = r.Centre.Flat().Limit(wall)
	r.Radius, r.Strength = vec.Clamp(r.Radius, MinRegion, max(wall, MinRegion)), vec.Clamp(r.Strength, -1, 1)
	return r
}

// field is the sum of the regions that pull or push.
type field struct{ regions, before []Region }

// set takes this step's regions, and wakes the balls under those that changed.
func (f *field) set(a *Arena, regions []Region) {
	f.before, f.regions = f.regions, f.before[:0]
	for _, r := range regions {
		if r.Strength != 0 && len(f.regions) < maxRegions {
			r.Player = 0
			f.regions = append(f.regions, a.Clamp(r))
		}
	}
	if slices.Equal(f.before, f.regions) {
		return
	}
	for _, pair := range [...][2][]Region{{f.before, f.regions}, {f.regions, f.before}} {
		for i, r := range pair[0] {
			if i >= len(pair[1]) || pair[1][i] != r {
				a.wakeUnder(r)
			}
		}
	}
}

func (a *Arena) wakeUnder(r Region) {
	bodies := a.world.Bodies()
	a.world.Scenery().Work += wakeWork * len(bodies)
	for i := range bodies {
		if b := &bodies[i]; b.Position.Flat().Sub(r.Centre).LenSqr() < vec.Mul(r.Radius, r.Radius) {
			b.Wake()
		}
	}
}

func (f *field) Acceleration(position vec.Vec, mass float64) vec.Vec {
	var sum vec.Vec
	for i := range f.regions {
		r := &f.regions[i]
		inwards := r.Centre.Sub(position.Flat())
		if sqr := inwards.LenSqr(); sqr < vec.Mul(r.Radius, r.Radius) && sqr > 0 {
			distance := math.Sqrt(sqr)
			share := min(1, min(distance, r.Radius-distance)/vec.Mul(fade, r.Radius))
			sum = sum.AddScaled(inwards, vec.Mul(r.Strength, share)/distance)
		}
	}
	if sum == (vec.Vec{}) {
		return sum
	}
	return sum.Scale(vec.Mul(fullPull, math.Sqrt(masses[medium]/mass)))
}
