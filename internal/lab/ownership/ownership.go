// Package ownership is the part of package scene that only the owned models and peers use: a
// world of which each machine moves a part. It is here, and not in scene, so that it can change.
package ownership

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// Package scene sets these as it starts. It imports this package, so they cannot name its types.
var (
	// StateOf takes a *scene.State.
	StateOf func(state any) State
	// NewShare takes a *scene.World that is an arena, and returns a share with no balls in it.
	NewShare func(world any) (Share, error)
)

// State reads and sets the players and things of one player's own scene.State. Once
// any has been set, that state's hashes and snapshots mean nothing.
type State interface {
	// Stance returns a player's, or the zero value if they have no seat.
	Stance(player view.PlayerID) Stance
	// SetStance puts a player where their own machine says, and steps no longer move
	// them. A hand of theirs holds a thing if there is room on it, or they own it.
	SetStance(player view.PlayerID, stance Stance)
	// Motion returns a thing's, and whether there is such a thing. Their ids count up from 1.
	Motion(thing view.ThingID) (Motion, bool)
	// SetMotion puts a thing where its owner says. Steps then leave it there, and it
	// only pushes other things. With the owner 0, steps move it on from there.
	SetMotion(thing view.ThingID, owner view.PlayerID, motion Motion)
}

// Stance is all that the rules need to know of a player whom another state steps.
type Stance struct {
	Position mgl32.Vec3
	Heading  float32
	// Grips are the points by which the hands hold their things, relative to the position.
	Holds [2]view.ThingID
	Grips [2]mgl32.Vec3
	Rides view.ThingID
	Seat  int
	// Hits is the score in a game of tag.
	Hits int
	// Way is the corners of a journey still to be walked, at Pace m/s. SetStance ignores both.
	Way  []mgl32.Vec3
	Pace float32
}

// Motion is all that the rules need to know of a thing that another state steps.
type Motion struct {
	view.Pose
	// Spin is an axis of the world times radians a second.
	Velocity, Spin mgl32.Vec3
	// Progress is the share of its travel that a control has turned, the metres
	// that a tour has gone, or 1 for a part that is in its socket.
	Progress float32
}

// Share is the part of an arena that one peer knows: the balls that it owns and
// moves, and others' balls, which only push. Balls are numbered from 0, and a
// number that is not in the share is ignored. It is not safe for concurrent use.
type Share interface {
	// Wall returns the arena's radius.
	Wall() float32
	// Count returns the number of balls in the whole arena, which is the setting "balls".
	Count() int
	// Set changes one of the settings that View lists, or says why it cannot.
	Set(name string, thousandths int64) error
	// Start owns a ball, and puts it where it is at the start.
	Start(ball int)
	// Put adds or moves a ball, and says whether it is owned here.
	Put(ball int, to Ball, own bool)
	// Remove forgets a ball.
	Remove(ball int)
	// Ball returns a ball as it is now. Another's has gone on as it was last put.
	Ball(ball int) Ball
	// Pull returns the acceleration that a region gives a ball.
	Pull(region view.Region, ball int) mgl32.Vec3
	// Push changes a ball's velocity.
	Push(ball int, change mgl32.Vec3)
	// Step moves the owned balls by one tick, under a region. Players kick them.
	// The hits are valid until the next step.
	Step(region view.Region, players []view.Player) []Hit
	// View adds some of the balls, given in ascending order, and then the regions
	// of the view's players and the arena's panel.
	View(v *view.View, balls []int)
}

// Ball is how a ball of a [Share] moves.
type Ball struct {
	view.Pose
	// Spin is an axis times radians a second.
	Velocity, Spin mgl32.Vec3
}

// Hit says that a ball which is owned here changed the velocity of another's.
type Hit struct {
	By, Ball int
	Change   mgl32.Vec3
}
