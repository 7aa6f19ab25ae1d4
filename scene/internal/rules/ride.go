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

// rides moves the file's vehicles, and takes players on and off them and its seats.
type rides struct {
	*room
	holds   *holds
	walkers *walkers

	all []ride
}

// ride is a vehicle. A tour uses only the position, heading and speed of its frame.
type ride struct {
	thing
	spec  *worldfile.Vehicle
	frame vehicle.Bicycle
	// A tour is travelled metres into its round, and has waited so many ticks at its start.
	travelled float64
	waited    int
}

func (rs *rides) layOut() {
	rs.all = make([]ride, len(rs.file.Vehicles))
	for i := range rs.all {
		r, spec := &rs.all[i], &rs.file.Vehicles[i]
		r.spec, r.frame = spec, vehicle.Bicycle{Position: spec.Position, Heading: spec.Heading}
		r.thing = thing{
			name: spec.Name, title: spec.Title, radius: spec.Radius + grabMargin, reach: rideReach + spec.Radius,
			capacity: len(spec.Seats), position: spec.Position.Add(up(saddleHeight)),
		}
		rs.holds.add(&r.thing)
	}
}

func (r *ride) isBicycle() bool { return r.spec.Kind == worldfile.Bicycle }

func (r *ride) seat(n int) vec.Vec {
	return r.frame.Position.Add(vec.Yaw(r.frame.Heading).Rotate(r.spec.Seats[n]))
}

// board puts a player on the first free seat. It takes a rider off, unless their grab was made before they saw that they were on.
func (rs *rides) board(p *player, r *ride, seen uint64) {
	if p.rides == r.id {
		if seen >= p.boarded {
			rs.alight(p)
		}
		return
	}
	if len(r.holders) == r.capacity {
		rs.tell(p.id, r.title+" is taken by "+rs.names(r.holders)+".")
		return
	}
	rs.holds.unseat(p)
	taken := make([]bool, r.capacity)
	for _, id := range r.holders {
		taken[rs.player(id).seat] = true
	}
	for taken[p.seat] {
		p.seat++
	}
	rs.walkers.put(p, r.seat(p.seat))
	p.rides, p.boarded, p.heading = r.id, rs.tick, r.frame.Heading
	r.addHolder(p.id)
	rs.holds.announce(&r.thing)
	switch r.spec.Kind {
	case worldfile.Bicycle:
		rs.tell(p.id, "Forward pedals, left and right steer, back brakes. Grab again to get off.")
	case worldfile.Seat:
		rs.tell(p.id, "Walk to stand up.")
	case worldfile.Tour:
		rs.tell(p.id, "Enjoy the ride. Grab again to get off.")
	}
}

// alight takes a rider off, and stands them beside their vehicle.
func (rs *rides) alight(p *player) {
	r := rs.byID(p.rides)
	if r == nil {
		return
	}
	if r.isSeat() {
		rs.rise(p, r)
		return
	}
	left := vec.Forward(r.frame.Heading + math.Pi/2).Scale(r.spec.Radius + 0.5)
	for _, aside := range [...]vec.Vec{left, left.Neg(), {}} {
		if feet, ok := rs.stand(p.position.Add(aside)); ok {
			rs.walkers.put(p, feet)
			return
		}
	}
	// A tour may be over the sea.
	rs.walkers.start(p)
}

func (rs *rides) step() {
	for i := range rs.all {
		r := &rs.all[i]
		switch {
		case r.isSeat():
			rs.sit(r)
		case r.owner != 0:
		case r.isBicycle():
			rs.load.walking.spend(func() { rs.cycle(r) })
		default:
			rs.tour(r)
		}
		r.position = r.frame.Position.Add(up(saddleHeight))
	}
	for i := range rs.all {
		if r := &rs.all[i]; r.frame.Speed != 0 || r.frame.Skid != 0 {
			rs.collide(r)
		}
		if r := &rs.all[i]; r.spec.Kind == worldfile.Tour {
			rs.makeWay(r)
		}
	}
}

func (rs *rides) cycle(r *ride) {
	if len(r.holders) == 0 {
		rs.bump(r, r.frame.Park(rs.road, dt))
		return
	}
	rs.bump(r, r.frame.Ride(rs.road, rs.steerer(r).walk.Limit(fullPedal).Scale(r.spec.Speed/fullPedal), dt))
}

// steerer is whichever of a bicycle's riders has the first of its seats.
func (rs *rides) steerer(r *ride) *player {
	first := rs.player(r.holders[0])
	for _, id := range r.holders[1:] {
		if p := rs.player(id); p.seat < first.seat {
			first = p
		}
	}
	return first
}

func (rs *rides) steers(p *player) bool {
	r := rs.byID(p.rides)
	return r != nil && r.isBicycle() && rs.steerer(r) == p
}

// makeWay moves whoever is on foot within a tour's box out by its nearest side, so that they slide along it or are pushed aside.
func (rs *rides) makeWay(r *ride) {
	const girth, height = 0.25, 1.7 // a walker's, in metres
	turn, box := vec.Yaw(r.frame.Heading), r.spec.Box
	centre, half := r.frame.Position.Add(turn.Rotate(box.Centre)), box.Half.Add(vec.New(girth, height/2, girth))
	for _, p := range rs.players {
		at := p.position.Add(up(height / 2)).Sub(centre)
		if p.rides != 0 || p.remote || at.LenSqr() > half.LenSqr() {
			continue
		}
		at = turn.Inverse().Rotate(at)
		x, z := half.X-math.Abs(at.X), half.Z-math.Abs(at.Z)
		if min(x, z, half.Y-math.Abs(at.Y)) <= 1e-6 {
			continue
		}
		out := vec.Vec{X: math.Copysign(x, at.X)}
		if z < x {
			out = vec.Vec{Z: math.Copysign(z, at.Z)}
		}
		rs.load.walking.spend(func() {
			if next := rs.bounded(rs.scenery.Walk(p.position, turn.Rotate(out))); !rs.sunk(next) {
				p.position, p.falling = next, max(p.falling, startOfFall)
			}
		})
	}
}

// tour waits at its start until someone is aboard, and then goes once round.
func (rs *rides) tour(r *ride) {
	if r.travelled == 0 && r.waited < boardingTicks {
		if r.waited++; len(r.holders) == 0 {
			r.waited = 0
		}
		return
	}
	line := rs.tours[r.spec.Path]
	// It brakes so as to stop at the end.
	stopping := math.Sqrt(vec.Mul(2*tourPull, max(line.Length()-r.travelled, 0))) + 0.05
	r.frame.Speed = min(r.frame.Speed+tourPull*dt, r.spec.Speed, stopping)
	if r.travelled += vec.Mul(r.frame.Speed, dt); r.travelled >= line.Length() {
		r.travelled, r.waited, r.frame.Speed = 0, 0, 0
		rs.sound(view.SoundBell, r.position, 1)
	}
	r.frame.Position, r.frame.Heading = line.At(r.travelled)
}

// collide bounces a moving vehicle off the others, and a bicycle off walkers. Tours and walkers do not give way.
func (rs *rides) collide(r *ride) {
	for i := range rs.all {
		other := &rs.all[i]
		switch apart := r.spec.Radius + other.spec.Radius; {
		case other == r:
		case r.isBicycle() && other.isBicycle():
			speed := vehicle.Collide(&r.frame, &other.frame, apart)
			rs.bump(r, speed)
			rs.bump(other, speed)
		case r.isBicycle():
			rs.bump(r, r.frame.Rebound(other.frame.Position, other.frame.Velocity(), apart))
		case other.isBicycle():
			rs.bump(other, other.frame.Rebound(r.frame.Position, r.frame.Velocity(), apart))
		}
	}
	if !r.isBicycle() {
		return
	}
	for _, p := range rs.players {
		if apart := r.spec.Radius + 0.15; p.rides == 0 && !p.away && within(p.position.Sub(r.frame.Position), apart) {
			speed := r.frame.Rebound(p.position, p.velocity, apart)
			if rs.bump(r, speed); speed >= leastBump {
				rs.feelInBothHands(p.id, snapPulse)
			}
		}
	}
}

func (rs *rides) bump(r *ride, speed float64) {
	if speed < leastBump || rs.tick < r.quietUntil {
		return
	}
	r.quietUntil = rs.tick + 3*contactPause
	strength := min(0.2+speed/r.spec.Speed, 1)
	rs.sound(view.SoundClank, r.position, strength)
	for _, id := range r.holders {
		rs.feelInBothHands(id, pulse{float32(strength), snapPulse.length})
	}
}

func (rs *rides) paint(out *painter, r *ride) {
	out.reserve(len(r.spec.Look))
	castShadow(out.look(r.spec.Look, r.frame.Position, r.frame.Rotation()), r.frame.Position.Y)
	hint := "Ride"
	switch taken := len(r.holders) > 0; {
	case r.isSeat() && taken:
		hint = "Taken"
	case r.isSeat():
		hint = "Sit"
	case taken:
		hint = "Get on or off"
	}
	out.offer(&r.thing, hint, r.frame.Velocity())
}

func (rs *rides) byID(id view.ThingID) *ride {
	return numbered(rs.all, 1+len(rs.file.Bodies)+len(rs.file.Controls), id)
}
