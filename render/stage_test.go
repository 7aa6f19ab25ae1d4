package render_test

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

var (
	red    = color.NRGBA{255, 0, 0, 255}
	green  = color.NRGBA{0, 255, 0, 255}
	blue   = color.NRGBA{0, 0, 255, 255}
	yellow = color.NRGBA{255, 255, 0, 255}
	white  = color.NRGBA{255, 255, 255, 255}
	grey   = color.NRGBA{128, 128, 128, 255}
	black  = color.NRGBA{0, 0, 0, 255}
)

// bareStage has a black sky, a grey ground, a sun overhead and no haze.
func bareStage(scenery ...view.Instance) *view.Stage {
	var cube view.Mesh
	for axis := range 3 {
		for _, side := range []float32{-1, 1} {
			var n, u, v mgl32.Vec3
			n[axis], u[(axis+1)%3], v[(axis+2)%3] = side, side, 1
			first := uint16(len(cube.Vertices))
			for _, p := range []mgl32.Vec3{n.Sub(u).Sub(v), n.Add(u).Sub(v), n.Add(u).Add(v), n.Sub(u).Add(v)} {
				cube.Vertices = append(cube.Vertices, view.Vertex{Position: p, Normal: n, Colour: white})
			}
			cube.Indices = append(cube.Indices, first, first+1, first+2, first, first+2, first+3)
		}
	}
	return &view.Stage{
		Meshes:  []view.Mesh{view.MeshSphere: cube, view.MeshBox: cube},
		Scenery: scenery,
		Sky:     view.Sky{Zenith: black, Horizon: black, Sunlight: white, Sun: mgl32.Vec3{0, 1, 0}},
		Ground:  view.Ground{Base: view.Surface{Colour: grey, Accent: grey}},
		Min:     mgl32.Vec3{-10, 0, -10}, Max: mgl32.Vec3{10, 5, 10},
	}
}

func at(x, y, z float32) view.Pose {
	return view.Pose{Position: mgl32.Vec3{x, y, z}, Rotation: mgl32.QuatIdent()}
}

func box(pose view.Pose, half mgl32.Vec3, colour color.NRGBA) view.Instance {
	return view.Instance{Pose: pose, Scale: half, Colour: colour, Mesh: view.MeshBox, Finish: view.Glowing}
}

func ball(pose view.Pose, radius float32, colour color.NRGBA) view.Instance {
	return view.Instance{Pose: pose, Scale: mgl32.Vec3{radius, radius, radius}, Colour: colour, Mesh: view.MeshSphere, Finish: view.Glowing}
}
