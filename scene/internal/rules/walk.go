package rules

import (
	"math"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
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

func (p *player) setWalk(walk *pb.Walk) {
	p.walk = metres(&pb.Millis{X: walk.GetXMmS(), Z: walk.GetZMmS()}).Limit(maxWalk)
	if p.walk != (vec.Vec{}) {
		p.journey = journey{}
	}
}

// move takes a player and their hands through one tick.
func (g *Game) move(p *player) {
	from := p.position
	if r := g.ride(p.rides); r != nil {
		p.position, p.heading = r.seat(p.seat), r.frame.Heading
	} else if pace := p.pace(); !p.puppet && (pace != (vec.Vec{}) || p.falling > 0) {
		if !g.load.walking.spend(func() { g.stride(p, pace) }) {
			g.slowed()
		}
	}
	p.velocity = p.position.Sub(from).Scale(TicksPerSecond).Limit(maxFall)
	g.physics.Drive(p.walker(), p.position, vec.Identity())
	if p.rides == 0 && p.falling == 0 && p.position.Y < from.Y && (g.sunk(p.position) || p.position.Y < g.file.Min.Y) {
		g.sound(view.SoundSplash, p.position, 1)
		g.tell(p.id, "You fell, and are back at the start.")
		g.dropAll(p)
		g.start(p)
	}
	for side := range p.hands {
		p.hands[side].ease()
	}
}

func (g *Game) stride(p *player, velocity vec.Vec) {
	if g.laden(p) {
		velocity = velocity.Limit(maxLadenWalk)
	}
	falling := min(p.falling+fallRate*dt, maxFall)
	by, drop := velocity.Scale(dt), up(-vec.Mul(falling, dt))
	next := g.bounded(g.scenery.Walk(p.position, by.Add(drop)))
	if p.falling == 0 && g.sunk(next) && !g.sunk(p.position) {
		next = g.alongShore(p.position, by)
	}
	// Anyone who came down as far as they were allowed to is still in the air.
	if p.falling = 0; math.Abs(next.Y-p.position.Y-drop.Y) < 1e-9 && next.Y > g.scenery.Floor(next.Add(up(1e-6)))+1e-6 {
		p.falling = falling
	}
	p.position = next
}

func (g *Game) alongShore(from, by vec.Vec) vec.Vec {
	for _, angle := range shoreTurns {
		turned := vec.Yaw(angle).Rotate(by)
		turned = turned.Scale(turned.Unit().Dot(by.Unit()))
		if next := g.bounded(g.scenery.Walk(from, turned)); !g.sunk(next) {
			return next
		}
	}
	return from
}

// teleport finds the floor itself, since a client may know only its own level.
func (g *Game) teleport(p *player, to vec.Vec) {
	if feet, ok := g.floorAt(to); ok {
		g.put(p, feet)
	} else {
		g.tell(p.id, "There is nowhere to stand there.")
	}
}

func (g *Game) floorAt(point vec.Vec) (vec.Vec, bool) {
	for _, rise := range [...]float64{0, 0.8, 1.6} {
		if feet, ok := g.stand(point.Add(up(rise))); ok {
			return feet, true
		}
	}
	return vec.Vec{}, false
}

// put moves a player at once, and ends any ride or journey. What they can carry alone comes too.
func (g *Game) put(p *player, feet vec.Vec) {
	for side := range p.hands {
		if b := g.body(p.hands[side].thing); b != nil && b.spec.Holders == 1 {
			g.place(b, b.position.Add(feet.Sub(p.position)), g.solid(b).Rotation)
		} else {
			g.letGo(p, view.Side(side))
		}
	}
	g.unseat(p)
	p.position, p.falling, p.journey = feet, 0, journey{}
	g.physics.Place(p.walker(), feet, vec.Identity())
}
