package rules

import (
	"fmt"
	"image/color"
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// guideDots is the number of lights that run the way that something should go.
const guideDots = 8

// paintHints lists what the task needs next, and lights it up.
func (g *Game) paintHints(out *painter) {
	step := g.currentStep()
	shown := step == nil || g.task.clock-g.task.began >= ticks(step.HintAfter)
	for i := range g.file.Sockets {
		out.reserve(len(g.bodies[g.file.Sockets[i].Body].spec.Look) + 1 + guideDots + 2)
		if b, reach := g.wanted(i); b != nil && shown {
			g.hintSocket(out, i, b, reach)
		}
	}
	for i := range g.controls {
		out.reserve(guideDots + 1)
		if c := &g.controls[i]; g.due(c) && shown {
			g.hintControl(out, c, step)
		}
	}
	for i := range g.file.Zones {
		out.reserve(3)
		if step != nil && step.Zone == i && shown {
			g.hintZone(out, step)
		}
	}
}

// beacon is a column of light that can be seen from across the world.
func (p *painter) beacon(foot vec.Vec, height float64, colour color.NRGBA) {
	p.beam(foot, foot.Add(up(height)), 0.04, faded(colour, 0.55+vec.Mul(p.throb(), 0.3)))
}

func (g *Game) hintSocket(out *painter, i int, b *body, reach float64) {
	spec, filled := &g.file.Sockets[i], g.sockets[i].filled
	part := &g.bodies[spec.Body]
	out.Board.Goals = append(out.Board.Goals, view.Goal{
		Kind: view.Bring, Thing: b.id, Position: spec.Position.View(), Radius: float32(reach), Players: b.room,
	})
	// A model keeps its own colours whatever its tint, so the glow is a sleeve round its ghost.
	centre, half := part.bounds()
	length, radius := vec.Vec{Y: half.Y}, max(half.X, half.Z)
	if half.X > max(half.Y, half.Z) {
		length, radius = vec.Vec{X: half.X}, max(half.Y, half.Z)
	} else if half.Z > half.Y {
		length, radius = vec.Vec{Z: half.Z}, max(half.X, half.Y)
	}
	centre, length = spec.Position.Add(spec.Rotation.Rotate(centre)), spec.Rotation.Rotate(length)
	out.beam(centre.Sub(length), centre.Add(length), radius, faded(goalColour, 0.45+vec.Mul(out.throb(), 0.25)))
	above := spec.Position.Add(up(half.Y + 0.35))
	if filled {
		out.label(fmt.Sprintf("Hold here: %s %d%%", b.title, 100*g.sockets[i].worked/fastenTicks), above, goalColour)
	} else {
		ghost := out.look(part.spec.Look, spec.Position, spec.Rotation)
		for j := range ghost {
			ghost[j].Colour, ghost[j].Finish = faded(goalColour, 0.5), view.Glowing
		}
		out.label(b.title+" goes here", above, goalColour)
	}
	// Lights run from what is wanted to where it goes, so that seeing either leads to the other.
	out.id = out.end - guideDots - 2
	for dot := range guideDots {
		_, along := math.Modf(float64(out.Tick)/(6*TicksPerSecond) + vec.Mul(float64(dot), 1.0/guideDots))
		out.orb(b.position.Lerp(spec.Position, along), 0.05, fetchColour)
	}
	if b.lifted {
		return
	}
	foot := vec.New(b.position.X, g.shadowHeight(b)+0.03, b.position.Z)
	out.ring(foot, b.radius+0.15+vec.Mul(out.throb(), 0.1), fetchColour)
	out.beacon(b.position.Add(up(b.radius+0.5)), 3, fetchColour)
	text := b.title
	if b.room > 1 {
		text = fmt.Sprintf("%s: %d of %d carriers", b.title, len(b.holders), b.room)
	}
	out.label(text, b.position.Add(up(b.radius+0.3)), fetchColour)
}

func (g *Game) hintControl(out *painter, c *control, step *worldfile.Step) {
	spec := c.spec
	goal := view.Goal{
		Kind: view.Turn, Thing: c.id, Position: spec.Position.View(), Radius: float32(spec.Radius), Players: 1,
		Axis: c.axis().View(), Progress: float32(c.progress),
	}
	if step.Within > 0 {
		goal.Players = len(step.Controls)
	}
	out.Board.Goals = append(out.Board.Goals, goal)
	above, colour := spec.Position.Add(up(spec.Radius+0.35)), fetchColour
	if c.progress == 1 {
		colour = goalColour
	}
	out.beacon(above.Add(up(0.4)), 12, colour)
	out.label(g.controlLabel(c, step), above, colour)
	if c.progress == 1 {
		return
	}
	// A comet of lights runs ahead, the way to turn.
	sweep := vec.Clamp(spec.Travel, -vec.Radians(360), vec.Radians(360))
	lead := float64(out.Tick%(2*TicksPerSecond)) / (2 * TicksPerSecond)
	for dot := range guideDots {
		_, along := math.Modf(lead + 1 - vec.Mul(float64(dot), 0.03))
		arm := spec.Rotation.Mul(vec.AxisAngle(vec.Vec{Z: 1}, vec.Mul(along, sweep))).Rotate(vec.New(0, spec.Radius+0.1, 0.05))
		out.orb(spec.Position.Add(arm), 0.04-vec.Mul(float64(dot), 0.004), fetchColour)
	}
}

func (g *Game) controlLabel(c *control, step *worldfile.Step) string {
	if len(c.holders) == 0 && c.progress < 1 {
		how := "grab it and circle anticlockwise"
		if c.spec.Kind == worldfile.Lever {
			how = "grab it and follow the lights"
		} else if c.spec.Travel < 0 {
			how = "grab it and circle clockwise"
		}
		return c.title + ": " + how
	}
	text := c.title + " " + percent(c.progress)
	for _, i := range step.Controls {
		if other := &g.controls[i]; other != c && len(step.Controls) <= 3 {
			text += " · " + other.title + " " + percent(other.progress)
		}
	}
	return text
}

func (g *Game) hintZone(out *painter, step *worldfile.Step) {
	zone := &g.file.Zones[step.Zone]
	_, needed := g.headcount(step)
	out.Board.Goals = append(out.Board.Goals, view.Goal{
		Kind: view.Visit, Position: zone.Position.View(), Radius: float32(zone.Radius), Players: needed,
	})
	floor := zone.Position.Add(up(0.04))
	out.ring(floor, zone.Radius, goalColour)
	out.ring(floor.Add(up(vec.Mul(out.throb(), 0.8))), zone.Radius, faded(goalColour, 0.6))
	out.beacon(floor.Add(up(2.6)), 12, goalColour)
	out.label(zone.Title, floor.Add(up(2.3)), goalColour)
}

// bounds is a box a little larger than a body's spheres, about its origin.
func (b *body) bounds() (centre, half vec.Vec) {
	low := b.spec.Spheres[0].Centre
	high := low
	for _, s := range b.spec.Spheres {
		c, r := s.Centre, s.Radius+0.04
		low = vec.New(min(low.X, c.X-r), min(low.Y, c.Y-r), min(low.Z, c.Z-r))
		high = vec.New(max(high.X, c.X+r), max(high.Y, c.Y+r), max(high.Z, c.Z+r))
	}
	return low.Lerp(high, 0.5), high.Sub(low).Scale(0.5)
}
