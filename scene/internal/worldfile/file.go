// Package worldfile turns a world's TOML into checked, plain data: defaults are
// filled in, copies are laid out and names have become indices. Every number in
// it has the same bits on every machine. docs/world-file.md describes the format.
//
// Lengths are metres, angles radians, times seconds. An index of None names nothing.
package worldfile

import (
	"image/color"

	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// Version is the newest format that this package reads.
const Version = 1

// None is the index of nothing.
const None = -1

// File is a world. Nobody may modify one.
type File struct {
	// Warnings say what was left out of its meshes and textures, or reduced.
	Warnings []string

	Title, Summary, Instructions string
	// Gravity pulls down, in m/s².
	Gravity float64
	// Min and Max bound where players can go. A body outside them is lost.
	Min, Max vec.Vec
	Sky      view.Sky
	// Indoors bakes the Lamps, and the shade that things give each other, into the scenery within the bounds.
	Indoors bool
	Lamps   []Lamp
	Ground  Ground
	Models  []Model
	Scenery []Piece
	Solids  []physics.Solid
	Signs   []Sign
	// Spawns is never empty.
	Spawns []Spawn
	Bodies []Body
	Paths  []Path

	Sockets  []Socket
	Controls []Control
	Zones    []Zone
	Vehicles []Vehicle
	Props    []Prop
	Steps    []Step
	Fixtures []Fixture
	// Laps, Tag and Arena are nil in a world without them.
	Laps  *Laps
	Tag   *Tag
	Arena *Arena
}

// Pose is a place and a rotation.
type Pose struct {
	Position vec.Vec
	Rotation vec.Quat
}

// Look is how a thing appears: instances about its own origin, with no IDs.
type Look []view.Instance

// Spawn is where a player may start.
type Spawn struct {
	Position vec.Vec
	// Heading is the turn about y: 0 faces -z, and a quarter turn faces -x.
	Heading float64
}

// Body is a thing that moves and can be held.
type Body struct {
	// Name is unique, as in "ball-3". Title is for people, as in "Beach ball".
	Name, Title string
	Pose
	// Spheres is never empty. Radius bounds them about the origin.
	Spheres                []physics.Sphere
	Radius                 float64
	Mass, Bounce, Friction float64
	// Box is what the spheres fill, or zero if the file lists them or the body is a ball.
	Box Filled
	// Holders is how many players it takes to lift, and the most who may hold it.
	Holders int
	Look    Look
}

// Filled is the box round a body's model. It is Sharp if the model reaches its corners.
type Filled struct {
	Centre, Half vec.Vec
	Sharp        bool
}

// Fixture is a screen, a board or a turntable. Its pose is the middle of its face, which looks along +z, or of a turntable's top.
type Fixture struct {
	Kind view.ItemKind
	// Name is unique among fixtures.
	Name, Title string
	Pose
	// A turntable's Width is its diameter, and it has no Height.
	Width, Height float64
	// Look is a frame round the face, or the plate that turns.
	Look Look
}

// Sign is text that floats in the world.
type Sign struct {
	Text     string
	Position vec.Vec
	Colour   color.NRGBA
}

// Path is a line through the world.
type Path struct {
	Name string
	// Points are the author's. Curve is a line of short segments through them,
	// smooth unless the author said otherwise; a closed one ends on its first point.
	Points, Curve []vec.Vec
	Closed        bool
}

// Ground is the plane y = 0.
type Ground struct {
	view.Surface
	// Deep ground, such as the sea, bears nothing: what reaches it is lost.
	Deep   bool
	Layers []Layer
}

// Layer is a surface painted over the ground.
type Layer struct {
	view.Surface
	// Deep is as for the ground. Ground.DeepAt answers for a point.
	Deep    bool
	Patches []Patch
}

// Patch is all that lies within Radius of a line, or of a polygon if Filled.
type Patch struct {
	Points []vec.Vec
	Radius float64
	Filled bool
	// Centre and Half bound it.
	Centre, Half vec.Vec
}

// Arena makes a world a ball arena, centred on the origin.
type Arena struct {
	Radius float64
	arena.Config
}
