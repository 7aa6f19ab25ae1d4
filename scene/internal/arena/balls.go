package arena

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// The weights of ball.
const (
	light = iota
	medium
	heavy
)

// masses are in kg.
var masses = [...]float64{light: 1, medium: 3, heavy: 9}

const (
	// cover is the most of the floor that rigid balls take up. Beyond it they are made smaller.
	cover = 0.3
	// A deformable ball is skinSize times as wide as a rigid one, and its hard core coreSize times.
	skinSize = 2.4
	coreSize = 1.3
	friction = 0.4
	rolling  = 0.02
	// startSpeed is the most that a new ball has, in m/s.
	startSpeed = 3
)

// Reset scatters the balls afresh, and keeps the settings.
func (a *Arena) Reset() {
	a.world.RemoveFrom(FirstID, firstRegion)
	a.random = 0
	a.stock()
}

// Restock applies to the balls the settings and resets that have come since it was last
// called. However many those were, it visits each ball once.
func (a *Arena) Restock() {
	if a.resetDue {
		a.Reset()
	} else if a.stale {
		a.stock()
	}
	a.stale, a.resetDue = false, false
}

// stock makes the balls match the settings. Those that remain stay where they are.
func (a *Arena) stock() {
	total := a.count(balls)
	soft := min(a.count(deformable), total)
	radius := a.radius()
	// New balls fall from above any that are there.
	height := 0.0
	if len(a.balls()) > 0 {
		height = 3
	}
	for _, group := range []struct {
		first, end physics.ID
		count      int
	}{{FirstID, firstRigid, soft}, {firstRigid, firstRegion, total - soft}} {
		a.world.RemoveFrom(group.first+physics.ID(group.count), group.end)
		shapes := a.shapes(radius, group.first == FirstID)
		for i := range group.count {
			id, shape := group.first+physics.ID(i), shapes[a.weight(i)]
			switch {
			case a.world.Body(id) != nil:
				a.world.Reshape(id, shape)
			case a.shared:
			case group.first == FirstID:
				a.drop(id, shape, sunflower(i, group.count, vec.Mul(a.room(), 0.6)), height+2.5)
			default:
				a.drop(id, shape, a.place(i, group.count), height)
			}
		}
	}
}

// radius is that of a rigid ball.
func (a *Arena) radius() float64 {
	return min(a.config.BallRadius, vec.Mul(a.world.Scenery().Wall(), math.Sqrt(cover/float64(max(a.count(balls), 1)))))
}

// room is how far from the centre a ball may start.
func (a *Arena) room() float64 {
	return max(0, a.world.Scenery().Wall()-vec.Mul(a.radius(), skinSize))
}

// place is where a rigid ball starts.
func (a *Arena) place(i, count int) vec.Vec { return sunflower(i*spread%count, count, a.room()) }

// spread is a prime beyond MaxBalls. Multiplying by it shuffles the places, so
// that the balls that go when there are fewer come from all over.
const spread = 20011

// sunflower returns one of count places that cover a disc evenly.
func sunflower(i, count int, radius float64) vec.Vec {
	const goldenAngle = 2 * math.Pi / (math.Phi * math.Phi)
	distance := vec.Mul(radius, math.Sqrt((float64(i)+0.5)/float64(count)))
	return vec.Forward(vec.Mul(float64(i), goldenAngle)).Scale(distance)
}

func (a *Arena) drop(id physics.ID, shape physics.Shape, place vec.Vec, height float64) {
	r := &a.random
	b := a.world.Add(id, shape, place)
	b.Position.Y = b.Radius() + height + r.Between(0, 1.5)
	b.Velocity = vec.Forward(r.Between(-math.Pi, math.Pi)).Scale(r.Between(0, startSpeed))
	b.Rotation = vec.Quat{X: r.Between(-1, 1), Y: r.Between(-1, 1), Z: r.Between(-1, 1), W: r.Between(-1, 1)}.Unit()
}

// shapes returns a ball of each weight.
func (a *Arena) shapes(radius float64, soft bool) (shapes [len(masses)]physics.Shape) {
	for weight, mass := range masses {
		s := physics.Shape{Mass: mass, Friction: friction, Rolling: rolling, Bounce: a.number(bounce), Drag: a.number(drag)}
		s.Spheres = []physics.Sphere{{Radius: radius}}
		if soft {
			s.Skin, s.Spheres[0].Radius = vec.Mul(radius, skinSize), vec.Mul(radius, coreSize)
		}
		shapes[weight] = s
	}
	return shapes
}

// weight deals the weights out in turn, by their parts. With no parts at all, they are equal.
func (a *Arena) weight(ball int) int {
	lights, mediums := a.count(lightShare), a.count(mediumShare)
	all := lights + mediums + a.count(heavyShare)
	switch {
	case all == 0:
		return ball % len(masses)
	case ball%all < lights:
		return light
	case ball%all < lights+mediums:
		return medium
	}
	return heavy
}
