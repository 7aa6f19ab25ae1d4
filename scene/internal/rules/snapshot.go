package rules

import (
	"math"
	"unicode/utf8"

	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/nav"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/vehicle"
)

// Write adds the whole state to a snapshot.
func (g *Game) Write(w *snap.Writer) {
	g.physics.Write(w)
	if g.regions.arena != nil {
		g.regions.arena.Write(w)
	}
	g.load.list(fields{w: w})
	listAdditions(fields{w: w}, g)
	listTrial(fields{w: w}, g)
	g.list(fields{w: w})
	listLooks(fields{w: w}, g.players)
	g.shares.list(fields{w: w})
}

// Read is the inverse of Write. The caller checks r before using the game.
func Read(r *snap.Reader, s *Layout) *Game {
	g := newGame(s)
	g.addThings()
	g.physics = physics.ReadWorld(r, g.scenery)
	if s.file.Arena != nil {
		g.regions.arena = arena.Read(r, s.file.Arena.Config, g.physics)
	}
	g.load.list(fields{r: r})
	listAdditions(fields{r: r}, g)
	listTrial(fields{r: r}, g)
	g.sockets.vary(g.sockets.variation)
	if g.list(fields{r: r}); r.Err() == nil {
		listLooks(fields{r: r}, g.players)
		g.shares.list(fields{r: r})
		g.relink(r)
	}
	return g
}

func listTrial(f fields, g *Game) {
	h := &g.task.handover
	f.message(g.sockets.variation)
	f.flag(&h.done)
	f.player(&h.giver)
	f.count(&h.heldAt)
}

// list must keep its layout, since ReadVersion1 reads by it too.
func (g *Game) list(f fields) {
	things := len(g.holds.all)
	upTo(f, &things, math.MaxInt32)
	f.check(things == len(g.holds.all), "it is of another world")
	f.count(&g.tick, &g.walkers.nextSearch)
	f.flag(&g.paused)
	list(f, &g.players, maxPlayer, func(p **player) {
		if *p == nil {
			*p = &player{}
		}
		g.listPlayer(f, *p)
	})
	for _, t := range g.holds.all {
		f.vec(&t.position)
		f.trail(&t.trail)
		f.count(&t.quietUntil)
		upTo(f, &t.stranded, math.MaxUint8)
	}
	for i := range g.bodies.all {
		b := &g.bodies.all[i]
		f.flag(&b.seated, &b.lifted)
		f.count(&b.unkickedUntil)
		upTo(f, &b.wet, sinkTicks)
	}
	for i := range g.controls.all {
		c := &g.controls.all[i]
		f.number(&c.progress, 0, 1)
		f.number(&c.recoil, 0, 1)
		f.vec(&c.lastGrip)
		f.player(&c.turner)
		f.count(&c.endedAt)
	}
	for i := range g.rides.all {
		r := &g.rides.all[i]
		transfer(f, vehicle.WriteBicycle, vehicle.ReadBicycle, &r.frame)
		f.number(&r.travelled, 0, furthest)
		upTo(f, &r.waited, boardingTicks)
	}
	for i := range g.sockets.all {
		s := &g.sockets.all[i]
		f.flag(&s.filled)
		upTo(f, &s.gliding, glideTicks)
		upTo(f, &s.worked, fastenTicks)
	}
	g.listTask(f, g.task)
	f.count(&g.tag.round.clock, &g.tag.round.rested)
	f.flag(&g.tag.round.won)
	list(f, &g.tag.shots, maxShots, func(s *shot) {
		f.vec(&s.from, &s.to)
		f.count(&s.tick)
		f.player(&s.shooter)
		f.player(&s.victim)
	})
}

func (g *Game) listPlayer(f fields, p *player) {
	f.player(&p.id)
	f.text(&p.name, utf8.UTFMax*MaxName)
	f.text(&p.site, utf8.UTFMax*MaxName)
	upTo(f, &p.colour, 0xFFFFFF)
	upTo(f, &p.place, maxPlayer)
	f.count(&p.sequence, &p.arrived, &p.loadedAt)
	f.flag(&p.away, &p.recording, &p.consents)
	f.vec(&p.position, &p.walk, &p.velocity)
	f.number(&p.heading, -furthest, furthest)
	f.number(&p.falling, 0, maxFall)
	f.trail(&p.trail)
	for side := range p.hands {
		h := &p.hands[side]
		if upTo(f, &h.thing, int(lastAdded)); h.thing != 0 {
			f.check(g.holds.thing(h.thing) != nil && g.rides.byID(h.thing) == nil, "a hand holds nothing that can be held")
			f.count(&h.since)
			f.signed(&h.stamp)
			f.vec(&h.point, &h.goal, &h.anchor)
			f.quat(&h.rotation, &h.goalRotation, &h.attitude)
		}
	}
	if upTo(f, &p.rides, len(g.holds.all)); p.rides != 0 {
		upTo(f, &p.seat, maxPlayer)
		upTo(f, &p.lap.next, maxPlayer)
		f.count(&p.boarded, &p.lap.clock)
	}
	if f.count(&p.lap.best, &p.journey.asked); p.journey.asked != 0 {
		f.vec(&p.journey.goal)
	}
	list(f, &p.journey.way, nav.MaxPoints, func(corner *vec.Vec) { f.vec(corner) })
	upTo(f, &p.journey.stuck, stuckTicks)
	if g.regions.arena != nil {
		f.player(&p.region.Player)
		f.vec(&p.region.Centre)
		f.number(&p.region.Radius, arena.MinRegion, furthest)
		f.number(&p.region.Strength, -1, 1)
	}
	upTo(f, &p.hits, math.MaxInt32)
	upTo(f, &p.taken, math.MaxInt32)
}

func (g *Game) listTask(f fields, t *task) {
	f.count(&t.clock, &t.began)
	f.flag(&t.begun)
	list(f, &t.doers, maxDoers, f.player)
	list(f, &t.visitors, maxDoers, f.player)
	list(f, &t.ends, len(g.file.Steps), func(end *uint64) { f.count(end) })
	t.step = len(t.ends)
	list(f, &t.deeds, maxDeeds, func(d *deed) {
		f.text(&d.text, maxDeedBytes)
		f.player(&d.player)
		f.count(&d.at)
	})
}

// relink works out who holds what, and checks all that a step takes for granted.
func (g *Game) relink(r *snap.Reader) {
	solids := g.physics.Bodies()
	r.Check(len(solids) >= len(g.bodies.all), "bodies are missing")
	for i := range min(len(solids), len(g.bodies.all)) {
		r.Check(solids[i].ID == physics.ID(i+1), "a body is missing")
	}
	for i, p := range g.players {
		r.Check(p.id != 0 && (i == 0 || g.players[i-1].id < p.id), "players are out of order")
		if ride := g.rides.byID(p.rides); p.rides != 0 && r.Check(ride != nil && p.seat < ride.capacity && len(ride.holders) < ride.capacity, "a rider has no seat") {
			ride.addHolder(p.id)
		}
		for _, h := range p.hands {
			if t := g.holds.thing(h.thing); t != nil && r.Check(len(t.holders) < t.capacity && !t.heldBy(p.id), "a thing has too many holders") {
				t.addHolder(p.id)
			}
		}
	}
}
