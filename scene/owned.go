package scene

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/rules"
	"github.com/tandem-vr/tandem/scene/view"
)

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

// Stance returns a player's, or the zero value if they have no seat.
func (s *State) Stance(player view.PlayerID) Stance { return Stance(s.game.Stance(player)) }

// Motion returns a thing's, and whether there is such a thing. Their ids count up from 1.
func (s *State) Motion(thing view.ThingID) (Motion, bool) {
	m, ok := s.game.Motion(thing)
	return Motion(m), ok
}

// SetStance puts a player where their own machine says, and steps no longer move
// them. A hand of theirs holds a thing if there is room on it, or they own it.
//
// It and SetMotion are for rooms in which each thing has an owner. A state that
// they have touched is one player's own, and its hashes and snapshots mean nothing.
func (s *State) SetStance(player view.PlayerID, stance Stance) {
	s.game.SetStance(player, rules.Stance(stance))
}

// SetMotion puts a thing where its owner says. Steps then leave it there, and it
// only pushes other things. With the owner 0, steps move it on from there.
func (s *State) SetMotion(thing view.ThingID, owner view.PlayerID, motion Motion) {
	s.game.SetMotion(thing, owner, rules.Motion(motion))
}
