package rules

import (
	"fmt"
	"math"
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	controlReach = 3
	// knobRadius is the size of the end of a lever, as something to grab.
	knobRadius = 0.2
	// A lever that is pulled past overCentre of its travel goes the rest of the way by itself.
	overCentre = 0.85
	// springRate is the share of its travel that a control turns back in a second.
	springRate = 1
	// kickBack is the share of its travel that a control loses if its partner is not turned in time.
	kickBack = 0.25
)

// control is a valve or a lever.
type control struct {
	thing
	spec *worldfile.Control
	// progress is from 0 to 1, and recoil how much of it is still to be kicked back.
	progress, recoil float64
	// lastGrip is where its holder's hand was a tick ago.
	lastGrip vec.Vec
	// While progress is 1: who turned it there, and when on the task's clock.
	turner  view.PlayerID
	endedAt uint64
}

func (g *Game) addControl(c *control, index int) {
	spec := &g.file.Controls[index]
	c.spec = spec
	c.thing = thing{name: spec.Name, title: spec.Title, radius: spec.Radius, reach: controlReach + spec.Radius, room: 1, position: c.handle()}
	if spec.Kind == worldfile.Lever {
		c.radius = knobRadius
	}
	g.addThing(&c.thing)
}

func (c *control) rotation() vec.Quat {
	return c.spec.Rotation.Mul(vec.AxisAngle(vec.Vec{Z: 1}, vec.Mul(c.progress, c.spec.Travel)))
}

// handle is the point by which it is grabbed: a valve's hub, or the end of a lever.
func (c *control) handle() vec.Vec {
	if c.spec.Kind == worldfile.Lever {
		return c.spec.Position.Add(c.rotation().Rotate(up(c.spec.Radius)))
	}
	return c.spec.Position
}

// axis is the one about which it advances anticlockwise.
func (c *control) axis() vec.Vec {
	return c.spec.Rotation.Rotate(vec.Vec{Z: math.Copysign(1, c.spec.Travel)})
}

func (c *control) detent() int { return int(vec.Mul(c.progress, float64(c.spec.Detents))) }

func (g *Game) controlIndex(c *control) int { return int(c.id) - 1 - len(g.bodies) }

// due reports whether the current step asks for a control.
func (g *Game) due(c *control) bool {
	step := g.currentStep()
	return step != nil && slices.Contains(step.Controls, g.controlIndex(c))
}

func (g *Game) locked(c *control) bool { return g.inTask[g.controlIndex(c)] && !g.due(c) }

// turn moves a control by what its holder's hand, or its spring, did in a tick.
func (g *Game) turn(c *control) {
	if g.locked(c) {
		return
	}
	by := g.handTurn(c)
	switch {
	case c.owner != 0:
		c.recoil = 0
		return
	case c.recoil > 0:
		by = -min(c.recoil, springRate*dt)
		c.recoil += by
	case len(c.holders) == 0 && c.spec.Springs:
		by = -springRate * dt
	case c.progress == 1 && g.due(c):
		// An unsteady hand does not undo it.
		return
	case c.spec.Kind == worldfile.Lever && by > 0 && c.progress+by >= overCentre:
		by = 1
	}
	g.turnTo(c, vec.Clamp(c.progress+by, 0, 1))
}

func (g *Game) turnTo(c *control, progress float64) {
	was, detent := c.progress, c.detent()
	if c.progress = progress; progress == was {
		return
	}
	c.position = c.handle()
	if c.progress == 1 && len(c.movers()) > 0 {
		c.turner, c.endedAt = c.movers()[0], g.task.clock
		g.feelThrough(&c.thing, snapPulse)
		g.sound(view.SoundSnap, c.position, 1)
	} else if c.detent() != detent {
		g.feelThrough(&c.thing, detentPulse)
		g.sound(view.SoundDetent, c.position, 0.7)
	}
}

// handTurn returns the share of its travel by which its holder's hand went round
// a control. Near the axis a hand has little leverage, so a tremor does not spin it.
func (g *Game) handTurn(c *control) float64 {
	if len(c.holders) == 0 {
		return 0
	}
	p := g.player(c.holders[0])
	if !p.puppet && !within(c.position.Sub(p.position), c.reach+2*reachSlack) {
		g.letGo(p, p.sideOn(&c.thing))
		return 0
	}
	_, point := g.grip(p.id, &c.thing)
	was, now := c.arm(c.lastGrip), c.arm(point)
	c.lastGrip = point
	least := vec.Mul(c.spec.Radius, 0.4)
	leverage := min(min(was.LenSqr(), now.LenSqr())/vec.Mul(least, least), 1)
	return vec.Mul(leverage, vec.Atan2(was.Cross(now).Dot(c.axis()), was.Dot(now))) / math.Abs(c.spec.Travel)
}

// arm is the shortest way from a control's axis to a point.
func (c *control) arm(point vec.Vec) vec.Vec {
	axis, offset := c.axis(), point.Sub(c.spec.Position)
	return offset.AddScaled(axis, -offset.Dot(axis))
}

// turnedTogether reports whether a step's controls are all at their ends. If
// they must get there at one moment, any that has waited too long kicks back.
func (g *Game) turnedTogether(step *worldfile.Step) bool {
	all := true
	var turners []view.PlayerID
	for _, i := range step.Controls {
		c := &g.controls[i]
		switch {
		case c.progress < 1 || c.recoil > 0:
			all = false
		case step.Within > 0 && c.owner == 0 && (g.task.clock > c.endedAt+ticks(step.Within) || slices.Contains(turners, c.turner)):
			all, c.recoil = false, kickBack
			g.feelThrough(&c.thing, joltPulse)
			g.sound(view.SoundClank, c.position, 1)
			g.tell(everyone, fmt.Sprintf("%s kicked back. %d players must each finish turning one, within %g s of each other.",
				c.title, len(step.Controls), step.Within))
		default:
			turners = append(turners, c.turner)
		}
	}
	return all
}
