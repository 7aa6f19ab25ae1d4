package rules

import (
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
)

// sittingTicks is how long a walk leaves a player in a seat that they have just taken, so that they can sit as they arrive.
const sittingTicks = 50

// isSeat says whether a ride, which may be nil, is one that stays where it is.
func (r *ride) isSeat() bool { return r != nil && r.spec.Kind == worldfile.Seat }

// sit keeps a player in a seat until they walk.
func (rs *rides) sit(r *ride) {
	if len(r.holders) == 0 {
		return
	}
	if p := rs.player(r.holders[0]); p.walk != (vec.Vec{}) && rs.tick >= p.boarded+sittingTicks {
		rs.alight(p)
	}
}

// rise stands a player where their seat is, or on the floor beside it if it is solid.
func (rs *rides) rise(p *player, r *ride) {
	const pace, kerb = 0.7, 0.15 // metres
	turn := vec.Yaw(r.spec.Heading)
	for _, aside := range [...]vec.Vec{{}, {Z: -pace}, {X: -pace}, {X: pace}, {Z: pace}} {
		if feet, ok := rs.stand(p.position.Add(turn.Rotate(aside))); ok && feet.Y < r.spec.Position.Y+kerb {
			rs.walkers.put(p, feet)
			return
		}
	}
	// Whoever is inside the scenery can walk out of it.
	rs.walkers.put(p, p.position)
}
