package worldfile

import "github.com/tandem-vr/tandem/scene/internal/vec"

// Socket is where a body snaps home.
type Socket struct {
	Name, Title string
	// Pose is the body's once it is home.
	Pose
	// Body is the one that fits, and Reach how near it must come.
	Body  int
	Reach float64
	// Parameter, unless empty, is the name by which a host can set Reach. Spread is how far its seed may move it along each axis.
	Parameter string
	Spread    vec.Vec
	// After lists the sockets that must be filled first. They are earlier ones.
	After []int
	// Tool is a body that must then be brought within reach to fasten it, or None.
	Tool int
}

// ControlKind says how a control moves.
type ControlKind uint8

// A valve is a wheel and a lever an arm; both turn about their own z axis.
const (
	Valve ControlKind = iota
	Lever
)

// Control is a valve or a lever. It stays where it is, and turns from 0 to Travel.
type Control struct {
	Name, Title string
	Kind        ControlKind
	Pose
	// Radius is the wheel's, or the length of the arm, which starts along y.
	Radius float64
	// Travel is anticlockwise as seen from +z, and may be negative.
	Travel float64
	// Detents is how many clicks are felt over the whole travel.
	Detents int
	// Springs is true if it turns back when let go.
	Springs bool
	Look    Look
}

// Zone is an upright cylinder that stands on Position.
type Zone struct {
	Name, Title    string
	Position       vec.Vec
	Radius, Height float64
}

// VehicleKind says what moves a vehicle.
type VehicleKind uint8

// A bicycle is steered by its rider. A tour follows a path. A seat stays where it is, and has no look.
const (
	Bicycle VehicleKind = iota
	Tour
	Seat
)

// Vehicle is something to ride. Its origin is on the floor and it faces -z.
type Vehicle struct {
	Name, Title string
	Kind        VehicleKind
	Position    vec.Vec
	Heading     float64
	// Radius is its size in collisions, and Speed its greatest, in m/s.
	Radius, Speed float64
	// Path is a tour's, and otherwise None. Walkers are kept out of a tour's Box.
	Path int
	Box  Filled
	// Seats are the floor under each rider, about its origin. There is at least one.
	Seats []vec.Vec
	Look  Look
}

// Prop is scenery that is seen only during some steps, such as a leak.
type Prop struct {
	Pose
	Look Look
	// It shows while the current step is from First to Last. Once all are done, that is len(Steps).
	First, Last int
	// Spin turns it about its own y, in radians a second.
	Spin float64
	// Drift, unless zero, makes it a plume: Puffs copies that each travel this
	// far in Period seconds, growing and fading.
	Drift  vec.Vec
	Puffs  int
	Period float64
}

// Step is a line of the checklist. Steps are done in order; one is finished
// when all that it names holds.
type Step struct {
	Text string
	// Sockets must be filled, and Controls turned all the way.
	Sockets, Controls []int
	// Within, unless 0, is the most seconds between the first and the last of
	// the controls, which must then be turned by different players.
	Within float64
	// Handover, unless None, is a body that must pass from one player's hand to another's.
	Handover int
	// Zone, unless None, must hold a player, or all of them if Everyone.
	Zone     int
	Everyone bool
	// Wait is the least seconds that it lasts. Limit, unless 0, is the most,
	// after which the task starts again.
	Wait, Limit float64
	// HintAfter is the seconds before its glowing hints show.
	HintAfter float64
	// Say is told to everyone as the step begins. Alarm makes them all feel it.
	Say   string
	Alarm bool
}

// Laps times riders through zones, in order. The first is the start and finish.
type Laps struct{ Zones []int }

// Tag makes a world a game of point and shoot.
type Tag struct {
	// Range is a shot's, in metres. Reload is the seconds between a player's shots.
	Range, Reload float64
	// Score is the number of hits that wins a round.
	Score int
}
