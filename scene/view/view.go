package view

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
)

// PlayerID names a player for as long as they keep their seat. 0 is nobody.
type PlayerID uint32

// ThingID names a thing for as long as it exists. 0 is nothing.
type ThingID uint32

// View is one moment of a world. Its slices are reused when it is filled again.
type View struct {
	Tick      uint64
	Paused    bool
	Instances []Instance
	// Players and Things ascend by ID.
	Players []Player
	Things  []Thing
	Labels  []Label
	Board   Board
	// Items, Strokes and Chat ascend by ID. Older strokes and chat are in Archives. Erased
	// ascends too, and covers strokes of both kinds.
	Items    []Item
	Strokes  []Stroke
	Chat     []Line
	Archives []Archive
	Erased   []Span
	// Regions is true in a world where players have regions of influence.
	Regions bool
	// Shooting is true in a world where a trigger with nothing to grab shoots.
	Shooting bool
	Settings []Setting
	Commands []Command
	Gauges   []Gauge
}

// Player is someone in the room.
type Player struct {
	ID         PlayerID
	Name, Site string
	Colour     color.NRGBA
	// Position is the floor under the player.
	Position mgl32.Vec3
	// Heading is the turn about y, in radians, that the world gives the player:
	// the way they first face, or their vehicle's. Their own turning adds to it.
	Heading float32
	Away    bool
	Holds   [2]ThingID
	// Rides is the vehicle or seat that the player is on. In a seat they are Seated, and at the handlebars they are who Steers.
	Rides          ThingID
	Seated, Steers bool
	Region         Region
	// Recording is true while they record the room, and Consents if others may record their voice.
	Recording, Consents bool
	Appearance          Appearance
	Reaction            Reaction
	HandRaised          bool
	// Camera says where their camera is shown, and Shares is the item that shows their screen, if either is on.
	Camera Camera
	Shares ThingID
	// Rig, Speaking and Loudness, which is from 0 to 1, come from the stream lane. Posed is false until a rig has come.
	Rig             Rig
	Posed, Speaking bool
	Loudness        float32
	// Presenting is true of the player whom the host has made the presenter. Like the rig, it does not come from the rules.
	Presenting bool
}

// Camera is where a player's camera is shown.
type Camera uint8

// The places of a camera.
const (
	CameraOff Camera = iota
	CameraAbove
	CameraAsFace
)

// SeatedEyeHeight is above the floor, in metres.
const SeatedEyeHeight = 1.25

// Region is a player's circle of influence.
type Region struct {
	Centre mgl32.Vec3
	Radius float32
	// Strength is from -1, repelling, to 1, attracting.
	Strength float32
}

// Thing is something that a player can grab.
type Thing struct {
	ID ThingID
	// Name is unique, as in "ball-3". Title is for people, as in "Beach ball".
	Name, Title string
	// Hint says what grabbing it does, as in "Pick up".
	Hint               string
	Position, Velocity mgl32.Vec3
	Radius             float32
	// Reach is the furthest from the body that it can be grabbed.
	Reach   float32
	Holders []PlayerID
	// One that is Full has no room for another holder. It can be taken from no further over the floor than TakeWithin, if that is not 0.
	Full       bool
	TakeWithin float32
}

// Label is text that floats in the world and faces the viewer.
type Label struct {
	Text     string
	Position mgl32.Vec3
	Colour   color.NRGBA
	// Player is set on a name tag.
	Player PlayerID
}

// Board is a world's instructions, checklist and scores.
type Board struct {
	Title, Instructions string
	// Seconds is the world's timer, if Timed.
	Timed   bool
	Seconds float32
	Done    bool
	Rows    []Row
	// Goals are what the current step still needs.
	Goals []Goal
}

// GoalKind says what a goal asks for.
type GoalKind uint8

// The kinds of goal.
const (
	// Bring the thing to the position.
	Bring GoalKind = iota + 1
	// Turn the thing: hold it, and move the hand anticlockwise about the axis.
	Turn
	// Visit the position.
	Visit
	// Ride past the position. The goals of this kind, in order, make a lap.
	Ride
	// HandOver the thing: one player holds it, and another takes it from their hand.
	HandOver
)

// Goal is one thing to do next. The view's instances and labels already show it.
type Goal struct {
	Kind  GoalKind
	Thing ThingID
	// Radius is how near the position is near enough.
	Position mgl32.Vec3
	Radius   float32
	// Players is how many it takes at once.
	Players int
	// Axis, and Progress from 0 to 1, are those of a thing to turn.
	Axis     mgl32.Vec3
	Progress float32
}

// Row is a line of a board: a step of a checklist, or a score.
type Row struct {
	Text, Value string
	Mark        Mark
	Player      PlayerID
}

// Mark is how far a step has got.
type Mark uint8

// The marks. A row that is no step is Unmarked.
const (
	Unmarked Mark = iota
	Waiting
	Current
	Finished
)

// Setting is a number or a choice that any player can change for all.
type Setting struct {
	Name, Label, Unit     string
	Value, Min, Max, Step float64
	// Choices, unless empty, name the values 0, 1 and so on.
	Choices []string
}

// Command is a button that any player can press for all.
type Command struct{ Name, Label string }

// Gauge is a quantity worth plotting.
type Gauge struct {
	Label, Unit string
	Value       float64
}

// Player finds a player, or returns nil.
func (v *View) Player(id PlayerID) *Player {
	for i := range v.Players {
		if v.Players[i].ID == id {
			return &v.Players[i]
		}
	}
	return nil
}

// Thing finds a thing, or returns nil.
func (v *View) Thing(id ThingID) *Thing {
	for i := range v.Things {
		if v.Things[i].ID == id {
			return &v.Things[i]
		}
	}
	return nil
}
