package physics

// Work is counted, not timed, so that every machine reaches a limit at the same
// point. A unit is about a nanosecond on the machine of docs/figures.md.
const (
	bodyWork    = 40
	movingWork  = 140
	contactWork = 280
	cornerWork  = 80
	skinWork    = 4000
	pressWork   = 400
	// These are for giving a body its shape, and for moving one along the list to make room.
	shapeWork, shiftWork = 200, 20
	// These are for testing one pair: bounds in an index, two spheres, a sphere or a ray and a solid, and two boxes.
	boundsWork = 4
	sphereWork = 15
	solidWork  = 50
	boxWork    = 600
)

// The limits of one step. Bodies that start inside each other reach them; a heap does not.
const (
	// searchWork is the most spent on finding contacts between bodies, and again on those with
	// the scenery. Beyond it, further pairs pass through each other, and further bodies stand still.
	searchWork = 20_000_000
	// Each of those two searches also ends at spareContacts, plus so many for each body.
	spareContacts                 = 16_000
	bodyContacts, sceneryContacts = 6, 3
	// Two bodies keep their pairContacts deepest contacts, and a sphere meets at most sphereContacts solids.
	pairContacts, sphereContacts = 12, 8
	// A walker keeps out of at most walkerSolids at once.
	walkerSolids = 64
	// maxRemembered bounds the contacts of one body that the next step starts from.
	maxRemembered = 64
)

// allowance is where one search for contacts ends.
type allowance struct{ work, contacts int }

func (w *World) allow(contactsEach int) allowance {
	return allowance{w.scenery.Work + searchWork, len(w.contacts) + len(w.presses) + spareContacts + contactsEach*len(w.bodies)}
}

func (w *World) exceeds(a allowance) bool {
	return w.scenery.Work > a.work || len(w.contacts)+len(w.presses) > a.contacts
}
