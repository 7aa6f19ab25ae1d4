package rules

import (
	"image/color"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

var (
	white = color.NRGBA{255, 255, 255, 255}
	// fetchColour marks what to take, and goalColour where it or a player should go.
	fetchColour = color.NRGBA{255, 206, 64, 255}
	goalColour  = color.NRGBA{72, 240, 168, 255}
)

// guideDots is the number of lights that run the way that something should go.
const guideDots = 8

// painter adds instances to a view. Everything that can be seen reserves a run of
// ids whether it shows or not, so that ids ascend and stay the same from view to view.
type painter struct {
	*view.View
	id, end uint32
}

func (p *painter) reserve(ids int) { p.id, p.end = p.end, p.end+uint32(ids) }

func (p *painter) add(instance view.Instance) {
	p.id++
	instance.ID = p.id
	p.Instances = append(p.Instances, instance)
}

// look adds a thing's instances at a pose, and returns them to be adjusted.
func (p *painter) look(look worldfile.Look, position vec.Vec, rotation vec.Quat) []view.Instance {
	origin, turn := position.View(), rotation.View()
	for _, instance := range look {
		instance.Position, instance.Rotation = origin.Add(turn.Rotate(instance.Position)), turn.Mul(instance.Rotation)
		instance.Shadow = false
		p.add(instance)
	}
	return p.Instances[len(p.Instances)-len(look):]
}

func (p *painter) glow(mesh view.MeshID, position vec.Vec, rotation vec.Quat, scale vec.Vec, colour color.NRGBA) {
	p.add(view.Instance{
		Mesh: mesh, Finish: view.Glowing, Colour: colour,
		Pose: view.Pose{Position: position.View(), Rotation: rotation.View()}, Scale: scale.View(),
	})
}

func (p *painter) orb(centre vec.Vec, radius float64, colour color.NRGBA) {
	p.glow(view.MeshSphere, centre, vec.Identity(), vec.New(radius, radius, radius), colour)
}

func (p *painter) ring(centre vec.Vec, radius float64, colour color.NRGBA) {
	p.glow(view.MeshRing, centre, vec.Identity(), vec.New(radius, radius, radius), colour)
}

func (p *painter) beam(from, to vec.Vec, radius float64, colour color.NRGBA) {
	line := to.Sub(from)
	direction := line.Unit()
	// Half way between y and the line is the half angle that a quaternion wants.
	turn := vec.Quat{X: direction.Z, Z: -direction.X, W: 1 + direction.Y}.Unit()
	p.glow(view.MeshCylinder, from.Lerp(to, 0.5), turn, vec.New(radius, vec.Mul(line.Len(), 0.5), radius), colour)
}

// beacon is a column of light that can be seen from across the world.
func (p *painter) beacon(foot vec.Vec, height float64, colour color.NRGBA) {
	p.beam(foot, foot.Add(up(height)), 0.04, faded(colour, 0.55+vec.Mul(p.throb(), 0.3)))
}

func (p *painter) label(text string, at vec.Vec, colour color.NRGBA) {
	p.Labels = append(p.Labels, view.Label{Text: text, Position: at.View(), Colour: colour})
}

// throb goes from 0 to 1 and back, once a second.
func (p *painter) throb() float64 {
	sin, _ := vec.SinCos(vec.Radians(vec.Mul(float64(p.Tick%TicksPerSecond), 360/float64(TicksPerSecond))))
	return vec.Mul(sin+1, 0.5)
}

// faded returns a colour with a share of full opacity.
func faded(c color.NRGBA, share float64) color.NRGBA {
	c.A = uint8(vec.Mul(vec.Clamp(share, 0.004, 1), 255))
	return c
}

func castShadow(look []view.Instance, floor float64) {
	if len(look) > 0 {
		look[0].Shadow, look[0].Floor = true, float32(floor)
	}
}
