package rules

import "github.com/tandem-vr/tandem/scene/internal/physics"

// Work is in the units of physics.Scenery.Work, about a nanosecond each. It is
// counted and not timed, so every machine leaves out the same things.
const (
	// bodiesWork is a tick's share for moving bodies, and walkingWork for players, vehicles and shots.
	bodiesWork, walkingWork = 5_000_000, 2_000_000
	// searchWork is a tick's share for finding ways, and viewWork what one view may spend on finding floors.
	searchWork, viewWork = 3_000_000, 2_000_000
	// creditTicks of a share may be spent in advance, so that a brief peak slows nothing.
	creditTicks = 10
	// noticeTicks is the least between two notices that the world is slowed.
	noticeTicks = 60 * TicksPerSecond
)

// budget bounds the mean work of one part of a step. A part that has overspent
// is left out of the next ticks, so the world slows down and no machine falls behind.
type budget struct {
	meter   *physics.Scenery
	perTick uint64
	owed    uint64
}

func (b *budget) refill() { b.owed -= min(b.owed, b.perTick) }

// spend does some work and counts it, unless too much is owed. It reports whether it did.
func (b *budget) spend(work func()) bool {
	if b.owed > creditTicks*b.perTick {
		return false
	}
	owed, before := b.owed, b.meter.Work
	work()
	b.owed = owed + uint64(b.meter.Work-before)
	return true
}

// load is how hard a world works its machines.
type load struct {
	bodies, walking budget
	// resetDue is true while a reset waits for the bodies' budget.
	resetDue   bool
	nextNotice uint64
}

func newLoad(meter *physics.Scenery) load {
	return load{bodies: budget{meter: meter, perTick: bodiesWork}, walking: budget{meter: meter, perTick: walkingWork}}
}

func (l *load) list(f fields) {
	f.count(&l.bodies.owed, &l.walking.owed, &l.nextNotice)
	f.flag(&l.resetDue)
}

// slowed tells everyone, now and then, why the world is in slow motion.
func (rm *room) slowed() {
	if rm.tick >= rm.load.nextNotice {
		rm.load.nextNotice = rm.tick + noticeTicks
		rm.tell(everyone, "There is too much to move, so the world runs in slow motion for everyone.")
	}
}

// attempt does what a player asked for, or tells them that there is no time for it.
func (rm *room) attempt(p *player, act func()) {
	if !rm.load.walking.spend(act) {
		rm.tell(p.id, "The world is too busy for that. Try again.")
	}
}
