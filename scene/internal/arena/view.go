package arena

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

type look struct {
	finish  view.Finish
	colours []color.NRGBA
	accent  color.NRGBA
}

// looks make weight plain to see: a beach ball, a billiard ball and one of iron.
var looks = [...]look{
	light:  {view.Striped, []color.NRGBA{{255, 200, 60, 255}, {255, 130, 110, 255}, {110, 215, 190, 255}}, color.NRGBA{255, 252, 244, 255}},
	medium: {view.Banded, []color.NRGBA{{40, 110, 220, 255}, {30, 140, 200, 255}}, color.NRGBA{225, 235, 250, 255}},
	heavy:  {view.Spotted, []color.NRGBA{{52, 54, 64, 255}}, color.NRGBA{215, 160, 70, 255}},
}

// SkinMesh returns the mesh of a deformable ball at rest: the instance's colour, with twelve white spots.
func SkinMesh() view.Mesh {
	rest := physics.RestingSkin()
	mesh := view.Mesh{Name: "deformable ball", Radius: 1.1}
	for i, p := range rest.Points {
		colour := color.NRGBA{255, 255, 255, 255}
		if i < 12 {
			colour.A = 0
		}
		mesh.Vertices = append(mesh.Vertices, view.Vertex{Position: p.View(), Normal: p.View(), Colour: colour})
	}
	for _, t := range rest.Triangles {
		mesh.Indices = append(mesh.Indices, t[:]...)
	}
	return mesh
}

// View adds the balls, the regions of the view's players, and the panel.
func (a *Arena) View(v *view.View) {
	balls := a.balls()
	for i := range balls {
		v.Instances = append(v.Instances, a.instance(&balls[i]))
	}
	a.viewPanel(v)
	v.Gauges = append(v.Gauges, view.Gauge{Label: "Total energy", Unit: "J", Value: a.world.Energy()})
}

func (a *Arena) viewPanel(v *view.View) {
	v.Regions = true
	for i := range v.Players {
		viewRegion(v, &v.Players[i], uint32(i))
	}
	for i, s := range settings {
		v.Settings = append(v.Settings, view.Setting{
			Name: s.name, Label: s.label, Unit: s.unit, Choices: s.choices,
			Value: a.number(i), Max: float64(s.most) / 1000, Step: float64(s.step) / 1000,
		})
	}
	pause := view.Command{Name: "pause", Label: "Pause"}
	if a.paused {
		pause.Label = "Resume"
	}
	v.Commands = append(v.Commands, pause, view.Command{Name: "step", Label: "Single step"}, view.Command{Name: "reset", Label: "Reset"})
}

func (a *Arena) instance(b *physics.Body) view.Instance {
	look := &looks[light]
	for weight, mass := range masses {
		if b.Mass() == mass {
			look = &looks[weight]
		}
	}
	radius := float32(b.Radius())
	instance := view.Instance{
		ID: uint32(b.ID), Pose: view.Pose{Position: b.Position.View(), Rotation: b.Rotation.View()},
		Scale: mgl32.Vec3{radius, radius, radius}, Mesh: view.MeshSphere, Shadow: true,
		Finish: look.finish, Colour: look.colours[int(b.ID)%len(look.colours)], Accent: look.accent,
	}
	if b.Deformable() {
		instance.Mesh, instance.Finish = a.config.SkinMesh, view.Glossy
		// Copies of a view share its points, so these are never reused.
		instance.Points = make([]mgl32.Vec3, physics.SkinPoints)
		for i := range instance.Points {
			instance.Points[i] = b.SkinPoint(i).View()
		}
	}
	return instance
}

// viewRegion draws a circle. While it acts, it has a tint, and ripples that run the way that it pushes.
func viewRegion(v *view.View, p *view.Player, place uint32) {
	const (
		ripples     = 2
		rippleTicks = 120
		// lift keeps a circle clear of the floor and of the other circles, in metres.
		lift = 0.02
	)
	if p.Region.Radius <= 0 || p.Away {
		return
	}
	id := firstRegion + place*(2+ripples)
	add := func(mesh view.MeshID, share float64, alpha uint8) {
		radius, colour := float32(vec.Mul(float64(p.Region.Radius), share)), p.Colour
		colour.A = alpha
		centre := vec.New(float64(p.Region.Centre[0]), lift+float64(place%8)/500, float64(p.Region.Centre[2]))
		v.Instances = append(v.Instances, view.Instance{
			ID: id, Pose: view.Pose{Position: centre.View(), Rotation: mgl32.QuatIdent()},
			Scale: mgl32.Vec3{radius, 1, radius}, Mesh: mesh, Finish: view.Glowing, Colour: colour,
		})
		id++
	}
	add(view.MeshRing, 1, 255)
	if p.Region.Strength == 0 {
		return
	}
	add(view.MeshDisc, 1, 48)
	for i := range uint64(ripples) {
		share := float64((v.Tick+i*rippleTicks/ripples)%rippleTicks+1) / (rippleTicks + 1)
		if p.Region.Strength > 0 {
			share = 1 - share
		}
		add(view.MeshRing, share, 150)
	}
}
