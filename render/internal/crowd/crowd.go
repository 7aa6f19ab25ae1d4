// Package crowd makes up views full of avatars and balls, for previews and benchmarks.
package crowd

import (
	"fmt"
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

var colours = []color.NRGBA{
	{235, 87, 72, 255}, {52, 140, 235, 255}, {250, 190, 50, 255}, {70, 190, 120, 255},
	{170, 105, 225, 255}, {245, 135, 50, 255}, {60, 195, 205, 255}, {240, 115, 170, 255},
}

// Crowd stands on a spiral round a centre.
type Crowd struct {
	Centre         mgl32.Vec3
	Avatars, Balls int
	// Heading is the way that the first avatar faces. The rest face roughly that way.
	Heading float32
}

// Join adds the crowd to a view, as players who have no avatars yet and as instances.
func (c Crowd) Join(v *view.View) {
	random := rand.New(rand.NewPCG(1, 1))
	var looks []view.Appearance
	for i := range c.Avatars {
		looks = append(looks, view.Unlike(looks, uint32(i)))
		turn := mgl32.QuatRotate(c.Heading+float32(math.Sin(float64(i)*2.1)), mgl32.Vec3{0, 1, 0})
		pose := func(x, y, z float32) view.Pose {
			return view.Pose{Position: turn.Rotate(mgl32.Vec3{x, y, z}), Rotation: turn}
		}
		left, right := view.Hand{Pose: pose(-0.28, 1.1, -0.3), Tracked: true}, view.Hand{Pose: pose(0.28, 1.2, -0.35), Tracked: true, Shape: view.Shape(i % 4)}
		if right.Shape == view.Wave {
			right.Pose = pose(0.4, 1.75, -0.15)
			right.Rotation = turn.Mul(mgl32.QuatRotate(math.Pi/2, mgl32.Vec3{1, 0, 0}))
		}
		v.Players = append(v.Players, view.Player{
			ID: view.PlayerID(i + 1), Name: fmt.Sprint("player ", i+1), Colour: colours[i%len(colours)], Position: c.place(i, 1.3),
			Appearance: looks[i], Posed: true, Rig: view.Rig{Head: pose(0, 1.65, 0), Hands: [2]view.Hand{left, right}},
		})
	}
	for i := range c.Balls {
		const radius = 0.25
		v.Instances = append(v.Instances, view.Instance{
			Pose: view.Pose{
				Position: c.place(i+2, 0.5).Add(mgl32.Vec3{0, radius + max(random.Float32()*6-5, 0), 0}),
				Rotation: mgl32.AnglesToQuat(random.Float32()*6, random.Float32()*6, 0, mgl32.XYZ),
			},
			Scale: mgl32.Vec3{radius, radius, radius}, Colour: colours[i%len(colours)], Accent: color.NRGBA{250, 248, 240, 255},
			Mesh: view.MeshSphere, Finish: view.Striped + view.Finish(i%3), Shadow: true, Floor: c.Centre[1],
		})
	}
}

func (c Crowd) place(i int, spacing float32) mgl32.Vec3 {
	const goldenAngle = 2.39996
	x, z := math.Sincos(float64(i) * goldenAngle)
	return c.Centre.Add(mgl32.Vec3{float32(x), 0, float32(z)}.Mul(spacing * float32(math.Sqrt(float64(i)))))
}
