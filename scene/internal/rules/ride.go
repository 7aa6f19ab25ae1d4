package rules

import (
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/vehicle"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	rideReach = 4
	// saddleHeight is that of the point by which a vehicle is grabbed, and grabMargin
	// what its size as a thing adds to its girth, in metres.
	saddleHeight, grabMargin = 0.7, 0.25
	// fullPedal is the Walk, in m/s, that asks for a bicycle's greatest speed.
	fullPedal = 5.5
	// A tour waits boardingTicks for more riders, and changes speed by tourPull m/s².
	boardingTicks, tourPull = 3 * TicksPerSecond, 1
	// leastBump is the gentlest collision that is felt, in m/s.
	leastBump = 0.7
)

// ride is a vehicle. A tour uses only the position, heading and speed of its frame.
type ride struct {
	thing
	spec  *worldfile.Vehicle
	frame vehicle.Bicycle
	// A tour is travelled metres into its round, and has waited so many ticks at its start.
	travelled float64
	waited    int
}

func (g *Game) addRide(r *ride, index int) {
	spec := &g.file.Vehicles[index]
	r.spec, r.frame = spec, vehicle.Bicycle{Position: spec.Position, Heading: spec.Heading}
	r.thing = thing{
		name: spec.Name, title: spec.Title, radius: spec.Radius + grabMargin, reach: rideReach + spec.Radius,
		room: len(spec.Seats), position: spec.Position.Add(up(saddleHeight)),
	}
	g.addThing(&r.thing)
}

func (r *ride) isBicycle() bool { return r.spec.Kind == worldfile.Bicycle }

func (r *ride) seat(n int) vec.Vec {
	return r.frame.Position.Add(vec.Yaw(r.frame.Heading).Rotate(r.spec.Seats[n]))
}

// board puts a player on the first free seat, or takes them off if they had seen themselves on it.
func (g *Game) board(p *player, r *ride, seen uint64) {
	if p.rides == r.id {
		if seen >= p.boarded {
			g.alight(p)
		}
		return
	}
	if len(r.holders) == r.room {
		g.tell(p.id, r.title+" is taken by "+g.names(r.holders)+".")
		return
	}
	g.unseat(p)
	taken := make([]bool, r.room)
	for _, id := range r.holders {
		taken[g.player(id).seat] = true
	}
	for taken[p.seat] {
		p.seat++
	}
	g.put(p, r.seat(p.seat))
	p.rides, p.boarded, p.heading = r.id, g.tick, r.frame.Heading
	r.addHolder(p.id)
	g.announceHolders(&r.thing)
	if r.isBicycle() {
		g.tell(p.id, "Forward pedals, left and right steer, back brakes. Grab again to get off.")
	} else {
		g.tell(p.id, "Enjoy the ride. Grab again to get off.")
	}
}

// alight takes a rider off, and stands them beside their vehicle.
func (g *Game) alight(p *player) {
	r := g.ride(p.rides)
	if r == nil {
		return
	}
	left := vec.Forward(r.frame.Heading + math.Pi/2).Scale(r.spec.Radius + 0.5)
	for _, aside := range [...]vec.Vec{left, left.Neg(), {}} {
		if feet, ok := g.stand(p.position.Add(aside)); ok {
			g.put(p, feet)
			return
		}
	}
	// A tour may be over the sea.
	g.start(p)
}

// unseat ends a ride, and leaves the player where they are.
func (g *Game) unseat(p *player) {
	if r := g.ride(p.rides); r != nil {
		p.rides, p.seat, p.lap.next, p.lap.clock = 0, 0, 0, 0
		r.removeHolder(p.id)
		g.announceHolders(&r.thing)
	}
}

func (g *Game) moveRides() {
	for i := range g.rides {
		r := &g.rides[i]
		switch {
		case r.owner != 0:
		case r.isBicycle():
			g.load.walking.spend(func() { g.cycle(r) })
		default:
			g.tour(r)
		}
		r.position = r.frame.Position.Add(up(saddleHeight))
	}
	for i := range g.rides {
		if r := &g.rides[i]; r.frame.Speed != 0 || r.frame.Skid != 0 {
			g.collide(r)
		}
	}
}

func (g *Game) cycle(r *ride) {
	if len(r.holders) == 0 {
		g.bump(r, r.frame.Park(g.road, dt))
		return
	}
	// On a bicycle made for several, whoever has the first of its seats steers.
	steerer := g.player(r.holders[0])
	for _, id := range r.holders[1:] {
		if p := g.player(id); p.seat < steerer.seat {
			steerer = p
		}
	}
	g.bump(r, r.frame.Ride(g.road, steerer.walk.Limit(fullPedal).Scale(r.spec.Speed/fullPedal), dt))
}

// tour waits at its start until someone is aboard, and then goes once round.
func (g *Game) tour(r *ride) {
	if r.travelled == 0 && r.waited < boardingTicks {
		if r.waited++; len(r.holders) == 0 {
			r.waited = 0
		}
		return
	}
	line := g.tours[r.spec.Path]
	// It brakes so as to stop at the end.
	stopping := math.Sqrt(vec.Mul(2*tourPull, max(line.Length()-r.travelled, 0))) + 0.05
	r.frame.Speed = min(r.frame.Speed+tourPull*dt, r.spec.Speed, stopping)
	if r.travelled += vec.Mul(r.frame.Speed, dt); r.travelled >= line.Length() {
		r.travelled, r.waited, r.frame.Speed = 0, 0, 0
		g.sound(view.SoundBell, r.position, 1)
	}
	r.frame.Position, r.frame.Heading = line.At(r.travelled)
}

// collide bounces a moving vehicle off the others, and a bicycle off walkers. Tours and walkers do not give way.
func (g *Game) collide(r *ride) {
	for i := range g.rides {
		other := &g.rides[i]
		switch apart := r.spec.Radius + other.spec.Radius; {
		case other == r:
		case r.isBicycle() && other.isBicycle():
			speed := vehicle.Collide(&r.frame, &other.frame, apart)
			g.bump(r, speed)
			g.bump(other, speed)
		case r.isBicycle():
			g.bump(r, r.frame.Rebound(other.frame.Position, other.frame.Velocity(), apart))
		case other.isBicycle():
			g.bump(other, other.frame.Rebound(r.frame.Position, r.frame.Velocity(), apart))
		}
	}
	if !r.isBicycle() {
		return
	}
	for _, p := range g.players {
		if apart := r.spec.Radius + 0.15; p.rides == 0 && !p.away && within(p.position.Sub(r.frame.Position), apart) {
			speed := r.frame.Rebound(p.position, p.velocity, apart)
			if g.bump(r, speed); speed >= leastBump {
				g.feelInBothHands(p.id, snapPulse)
			}
		}
	}
}

func (g *Game) bump(r *ride, speed float64) {
	if speed < leastBump || g.tick < r.quietUntil {
		return
	}
	r.quietUntil = g.tick + 3*contactPause
	strength := min(0.2+speed/r.spec.Speed, 1)
	g.sound(view.SoundClank, r.position, strength)
	for _, id := range r.holders {
		g.feelInBothHands(id, pulse{float32(strength), snapPulse.length})
	}
}

func (g *Game) paintRide(out *painter, r *ride) {
	out.reserve(len(r.spec.Look))
	castShadow(out.look(r.spec.Look, r.frame.Position, r.frame.Rotation()), r.frame.Position.Y)
	hint := "Ride"
	if len(r.holders) > 0 {
		hint = "Get on or off"
	}
	out.offer(&r.thing, hint, r.frame.Velocity())
}
