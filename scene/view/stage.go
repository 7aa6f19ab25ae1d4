package view

import (
	"image"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"
)

// Stage is the part of a world that never changes. Nobody may modify one.
type Stage struct {
	Title   string
	Meshes  []Mesh
	Scenery []Instance
	Sky     Sky
	Ground  Ground
	// Min and Max bound where players can go.
	Min, Max mgl32.Vec3
}

// MeshID indexes a stage's meshes.
type MeshID uint16

// Every stage starts with these meshes, in white.
const (
	// MeshSphere has radius 1. It may be drawn as a true sphere.
	MeshSphere MeshID = iota
	// MeshBox spans -1 to 1 on each axis.
	MeshBox
	// MeshCylinder has radius 1, and spans -1 to 1 in y.
	MeshCylinder
	// MeshRing is a thin band of radius 1 that lies flat at y = 0.
	MeshRing
	// MeshDisc has radius 1 and lies flat at y = 0.
	MeshDisc
)

// Mesh is a list of triangles, anticlockwise as seen from outside.
type Mesh struct {
	Name     string
	Vertices []Vertex
	Indices  []uint16
	// Radius bounds the mesh about its origin.
	Radius float32
	// Far, unless 0, is a coarser mesh for when this one looks small.
	Far MeshID
	// Material, unless nil, gives it a picture or makes it see-through. With a picture there
	// is a UV for each vertex, from 0 at the picture's top left corner to 1 at its bottom right.
	Material *Material
	UVs      []mgl32.Vec2
}

// Material is what a mesh has beyond its vertices' colours. Nobody may modify one.
type Material struct {
	// Picture, unless nil, multiplies the colour.
	Picture *Picture
	// Wrap is for each axis of a UV.
	Wrap [2]Wrap
	// A mesh whose Opacity is below 255, or whose picture's alpha is to Blend, is see-through.
	// Otherwise only what has less alpha than Cutoff is left out.
	Opacity uint8
	Blend   bool
	Cutoff  float32
	// TwoSided is drawn from behind too.
	TwoSided bool
	// Finish takes the place of the instance's, in a Model.
	Finish Finish
}

// Wrap is what a picture does beyond its edges.
type Wrap uint8

// The ways to wrap.
const (
	Repeat Wrap = iota
	Clamp
	Mirror
)

// MaxPictureSide is in pixels.
const MaxPictureSide = 2048

// Picture is sRGB. Nobody may modify one, so a renderer knows it by its address, and makes its reductions once.
type Picture struct {
	Width, Height int
	// It has either a PNG or JPEG File, which a browser decodes much faster than we could there, or its Pixels.
	File   []byte
	Pixels *image.NRGBA
	// A picture that changes, such as a shared screen, has Moving in place of both.
	Moving Moving
}

// Moving is opaque pixels that change, with their reductions. Level 0 is the picture, and each next one is half as wide and high.
type Moving interface {
	// Changes gives patch all that has changed since a version, or everything if that is 0, and returns the version that results.
	// A part's rows have no gaps, and patch must not keep it.
	Changes(since uint64, patch func(level int, part *image.RGBA)) uint64
}

// Model is meshes that are no part of a stage, as a tree of levels of detail. Nobody may modify one.
//
// Renderers know meshes and pictures by their addresses, so a new model should reuse those that have not changed. A frame takes about three new
// pictures of 512 by 512 Pixels at once. Any other takes some frames, during which the picture that was last in the same place is shown.
//
// Layers that are 1 mm apart keep their order as far away as 15 m. List them from back to front: see-through meshes
// whose material is Glowing are drawn in the order of the tree, and of their instances if those have one position.
type Model struct {
	// Meshes stand for all of Finer, and stray from the finest by about Error. With none, Finer are always drawn.
	Meshes []*Mesh
	Error  float32
	Finer  []*Model
	// Centre and Radius bound it and all of Finer.
	Centre mgl32.Vec3
	Radius float32
}

// Vertex is a corner of a mesh.
type Vertex struct {
	Position, Normal mgl32.Vec3
	// Colour is sRGB. Its alpha is how much the instance's colour multiplies it.
	Colour color.NRGBA
}

// RGB is the opaque colour 0xRRGGBB.
func RGB(hex uint32) color.NRGBA {
	return color.NRGBA{uint8(hex >> 16), uint8(hex >> 8), uint8(hex), 255}
}

// Finish is how an instance takes the light.
type Finish uint8

// The finishes. On MeshSphere, the last three are patterns in the accent colour
// that turn with the ball; on other meshes they are Glossy.
const (
	Matt Finish = iota
	Glossy
	// Glowing ignores the light.
	Glowing
	// Striped has six gores like a beach ball.
	Striped
	// Banded has one belt.
	Banded
	// Spotted has six spots.
	Spotted
)

// Instance is a mesh in a place.
type Instance struct {
	// ID is the same from view to view, and ascends within one. It is 0 for
	// scenery and avatars.
	ID uint32
	Pose
	Scale mgl32.Vec3
	// Colour's alpha below 255 makes the instance see-through.
	Colour, Accent color.NRGBA
	Mesh           MeshID
	Finish         Finish
	// Shadow asks for a soft round shadow on the surface at height Floor.
	Shadow bool
	Floor  float32
	// Points, unless empty, replace the positions of the mesh's vertices.
	Points []mgl32.Vec3
	// Model, unless nil, is drawn in place of Mesh. It is never sent: whoever draws makes it from a view's items.
	Model *Model
}

// Sky is the light of a world.
type Sky struct {
	Zenith, Horizon, Sunlight color.NRGBA
	// Fill is light that comes from all round, as in a bright room.
	Fill color.NRGBA
	// Sun is the unit vector towards the sun.
	Sun mgl32.Vec3
	// Haze is the distance over which 63% of a colour fades into the horizon's.
	Haze float32
	// Clouds is the share of the sky that they cover.
	Clouds float32
}

// Ground is the endless plane y = 0: a base surface, with three more painted over it.
type Ground struct {
	Base   Surface
	Layers [3]Surface
	// Map covers x and z from -Extent to Extent. Red, green and blue are each
	// layer's signed distance: 128 at its edge and 255 at GroundReach inside.
	// Alpha is sunlight: 0 in the full shadow of scenery. The channels are independent.
	Map    *image.NRGBA
	Extent float32
}

// GroundReach is the largest distance that a ground map records, in metres.
const GroundReach = 2

// Surface is a texture in two colours.
type Surface struct {
	Texture        Texture
	Colour, Accent color.NRGBA
}

// Texture is a pattern that whoever draws the ground computes.
type Texture uint8

// The textures.
const (
	Plain Texture = iota
	Grass
	Gravel
	Water
	Tiles
)
