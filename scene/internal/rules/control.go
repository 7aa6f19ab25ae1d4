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

// controls turns the file's valves and levers.
type controls struct {
	*room
	holds *holds
	task  *task

	all []control
}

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

func (cs *controls) layOut() {
	cs.all = make([]control, len(cs.file.Controls))
	for i := range cs.all {
		c, spec := &cs.all[i], &cs.file.Controls[i]
		c.spec = spec
		c.thing = thing{name: spec.Name, title: spec.Title, radius: spec.Radius, reach: controlReach + spec.Radius, capacity: 1, position: c.handle()}
		if spec.Kind == worldfile.Lever {
			c.radius = knobRadius
		}
		cs.holds.add(&c.thing)
	}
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

func (cs *controls) index(c *control) int { return int(c.id) - 1 - len(cs.file.Bodies) }

// due reports whether the current step asks for a control.
func (cs *controls) due(c *control) bool {
	step := cs.task.currentStep()
	return step != nil && slices.Contains(step.Controls, cs.index(c))
}

func (cs *controls) locked(c *control) bool { return cs.inTask[cs.index(c)] && !cs.due(c) }

// turn moves a control by what its holder's hand, or its spring, did in a tick.
func (cs *controls) turn(c *control) {
	if cs.locked(c) {
		return
	}
	by := cs.handTurn(c)
	switch {
	case c.owner != 0:
		c.recoil = 0
		return
	case c.recoil > 0:
		by = -min(c.recoil, springRate*dt)
		c.recoil += by
	case len(c.holders) == 0 && c.spec.Springs:
		by = -springRate * dt
	case c.progress == 1 && cs.due(c):
		// An unsteady hand does not undo it.
		return
	case c.spec.Kind == worldfile.Lever && by > 0 && c.progress+by >= overCentre:
		by = 1
	}
	cs.turnTo(c, vec.Clamp(c.progress+by, 0, 1))
}

func (cs *controls) turnTo(c *control, progress float64) {
	was, detent := c.progress, c.detent()
	if c.progress = progress; progress == was {
		return
	}
	c.position = c.handle()
	if c.progress == 1 && len(c.movers()) > 0 {
		c.turner, c.endedAt = c.movers()[0], cs.task.clock
		cs.holds.feelThrough(&c.thing, snapPulse)
		cs.sound(view.SoundSnap, c.position, 1)
	} else if c.detent() != detent {
		cs.holds.feelThrough(&c.thing, detentPulse)
		cs.sound(view.SoundDetent, c.position, 0.7)
	}
}

// handTurn returns the share of its travel by which its holder's hand went round
// a control. Near the axis a hand has little leverage, so a tremor does not spin it.
func (cs *controls) handTurn(c *control) float64 {
	if len(c.holders) == 0 {
		return 0
	}
	p := cs.player(c.holders[0])
	if !p.remote && !within(c.position.Sub(p.position), c.reach+2*reachSlack) {
		cs.holds.letGo(p, p.sideOn(&c.thing))
		return 0
	}
	_, point := cs.holds.grip(p.id, &c.thing)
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
func (cs *controls) turnedTogether(step *worldfile.Step) bool {
	all := true
	var turners []view.PlayerID
	for _, i := range step.Controls {
		c := &cs.all[i]
		switch {
		case c.progress < 1 || c.recoil > 0:
			all = false
		case step.Within > 0 && c.owner == 0 && (cs.task.clock > c.endedAt+ticks(step.Within) || slices.Contains(turners, c.turner)):
			all, c.recoil = false, kickBack
			cs.holds.feelThrough(&c.thing, joltPulse)
			cs.sound(view.SoundClank, c.position, 1)
			cs.tell(everyone, fmt.Sprintf("%s kicked back. %d players must each finish turning one, within %g s of each other.",
				c.title, len(step.Controls), step.Within))
		default:
			turners = append(turners, c.turner)
		}
	}
	return all
}

func (cs *controls) hint(out *painter, c *control, step *worldfile.Step) {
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
	out.label(cs.label(c, step), above, colour)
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

func (cs *controls) label(c *control, step *worldfile.Step) string {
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
		if other := &cs.all[i]; other != c && len(step.Controls) <= 3 {
			text += " · " + other.title + " " + percent(other.progress)
		}
	}
	return text
}

func (cs *controls) byID(id view.ThingID) *control {
	return numbered(cs.all, 1+len(cs.file.Bodies), id)
}

func (cs *controls) paint(out *painter, c *control) {
	out.reserve(len(c.spec.Look) + 1)
	out.look(c.spec.Look, c.spec.Position, c.rotation())
	if len(c.holders) > 0 {
		out.orb(c.lastGrip, 0.05, cs.player(c.holders[0]).tint())
	}
	hint := "Turn"
	if cs.locked(c) {
		hint = "Locked"
	} else if c.spec.Kind == worldfile.Lever {
		hint = "Pull"
	}
	out.offer(&c.thing, hint, vec.Vec{})
}
