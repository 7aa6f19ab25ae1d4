package rules

import (
	"math"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// maxWalk is the fastest that anyone walks, and maxLadenWalk the fastest with a heavy part, in m/s.
	maxWalk, maxLadenWalk = 6, 2.5
	// startOfFall and maxFall are in m/s, and fallRate in m/s² whatever the world's gravity.
	startOfFall, maxFall, fallRate = 0.1, 30, 9.81
)

// shoreTurns are the angles tried by someone who would step into deep water, so that they follow its edge.
var shoreTurns = [...]float64{0.5, -0.5, 1, -1, 1.4, -1.4}

// walkers moves players over the scenery: by walking, by teleporting and along a way that is found for them.
type walkers struct {
	*room
	holds   *holds
	regions *regions
	bodies  *bodies

	// nextSearch is the first tick in which a way may be searched for.
	nextSearch uint64
}

func (p *player) setWalk(walk *pb.Walk) {
	p.walk = metres(&pb.Millis{X: walk.GetXMmS(), Z: walk.GetZMmS()}).Limit(maxWalk)
	if p.walk != (vec.Vec{}) {
		p.journey = journey{}
	}
}

// move takes a player and their hands through one tick. The ride is theirs, or nil.
func (ws *walkers) move(p *player, r *ride) {
	from := p.position
	if r != nil {
		p.position, p.heading = r.seat(p.seat), r.frame.Heading
	} else if pace := p.pace(); !p.remote && (pace != (vec.Vec{}) || p.falling > 0) {
		if !ws.load.walking.spend(func() { ws.stride(p, pace) }) {
			ws.slowed()
		}
	}
	p.velocity = p.position.Sub(from).Scale(TicksPerSecond).Limit(maxFall)
	ws.physics.Drive(p.walker(), p.position, vec.Identity())
	if p.rides == 0 && p.falling == 0 && p.position.Y < from.Y && (ws.sunk(p.position) || p.position.Y < ws.file.Min.Y) {
		ws.sound(view.SoundSplash, p.position, 1)
		ws.tell(p.id, "You fell, and are back at the start.")
		ws.holds.dropAll(p)
		ws.start(p)
	}
	for side := range p.hands {
		p.hands[side].ease()
	}
}

func (ws *walkers) stride(p *player, velocity vec.Vec) {
	if ws.bodies.laden(p) {
		velocity = velocity.Limit(maxLadenWalk)
	}
	falling := min(p.falling+fallRate*dt, maxFall)
	by, drop := velocity.Scale(dt), up(-vec.Mul(falling, dt))
	next := ws.bounded(ws.scenery.Walk(p.position, by.Add(drop)))
	if p.falling == 0 && ws.sunk(next) && !ws.sunk(p.position) {
		next = ws.alongShore(p.position, by)
	}
	// Anyone who came down as far as they were allowed to is still in the air.
	if p.falling = 0; math.Abs(next.Y-p.position.Y-drop.Y) < 1e-9 && next.Y > ws.scenery.Floor(next.Add(up(1e-6)))+1e-6 {
		p.falling = falling
	}
	p.position = next
}

func (ws *walkers) alongShore(from, by vec.Vec) vec.Vec {
	for _, angle := range shoreTurns {
		turned := vec.Yaw(angle).Rotate(by)
		turned = turned.Scale(turned.Unit().Dot(by.Unit()))
		if next := ws.bounded(ws.scenery.Walk(from, turned)); !ws.sunk(next) {
			return next
		}
	}
	return from
}

// teleport finds the floor itself, since a client may know only its own level.
func (ws *walkers) teleport(p *player, to vec.Vec) {
	if feet, ok := ws.floorAt(to); ok {
		ws.put(p, feet)
	} else {
		ws.tell(p.id, "There is nowhere to stand there.")
	}
}

func (ws *walkers) floorAt(point vec.Vec) (vec.Vec, bool) {
	for _, rise := range [...]float64{0, 0.8, 1.6} {
		if feet, ok := ws.stand(point.Add(up(rise))); ok {
			return feet, true
		}
	}
	return vec.Vec{}, false
}

// put moves a player at once, and ends any ride or journey. What they can carry alone comes too.
func (ws *walkers) put(p *player, feet vec.Vec) {
	for side := range p.hands {
		if b := ws.bodies.byID(p.hands[side].thing); b != nil && b.spec.Holders == 1 {
			ws.bodies.place(b, b.position.Add(feet.Sub(p.position)), ws.bodies.solid(b).Rotation)
		} else {
			ws.holds.letGo(p, view.Side(side))
		}
	}
	ws.holds.unseat(p)
	p.position, p.falling, p.journey = feet, 0, journey{}
	ws.physics.Place(p.walker(), feet, vec.Identity())
}

// start puts a player at their spawn, or near it if they have to share one.
func (ws *walkers) start(p *player) {
	spawns := ws.file.Spawns
	spawn := spawns[p.place%len(spawns)]
	ws.physics.Add(p.walker(), physics.Walker(), spawn.Position).Group = unkickedGroup
	ws.put(p, ws.placeNear(spawn.Position, p.place/len(spawns)))
	// The rest of the way down, if the spawn is above its floor.
	p.falling = startOfFall
	p.heading, p.arrived = spawn.Heading, ws.tick
	p.trail.restart(p.position)
	ws.regions.place(p, p.position.AddScaled(vec.Forward(p.heading), firstRegion), firstRegion, 0)
}

// placeNear is standNear, or the centre itself if there is no time to look for a place.
func (ws *walkers) placeNear(centre vec.Vec, n int) vec.Vec {
	ws.load.walking.spend(func() { centre = ws.standNear(centre, n) })
	return centre
}

// gather brings everyone to the host, or to their starts if the host has no seat.
func (ws *walkers) gather(host *player) {
	ws.tell(everyone, "The host gathered everyone.")
	for i, p := range ws.players {
		if host == nil {
			ws.start(p)
		} else if p != host {
			ws.put(p, ws.placeNear(host.position, i+1))
		}
	}
}
