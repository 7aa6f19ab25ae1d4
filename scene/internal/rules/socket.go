package rules

import (
	"fmt"
	"math"
	"slices"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// glideTicks is how long a part takes to settle into its socket.
	glideTicks = 18
	// A tool fastens a part in fastenTicks, and clicks every ratchetTicks.
	fastenTicks, ratchetTicks = 90, 15
	// depthHelp multiplies a socket's reach along a holder's line of sight, since
	// depth is hard to judge on a flat screen.
	depthHelp = 2.5
)

// sockets takes carried parts into the file's sockets, and fastens them.
type sockets struct {
	*room
	holds  *holds
	bodies *bodies
	task   *task

	all []socket
	// specs are the file's, as the variation has changed them.
	specs     []worldfile.Socket
	variation *pb.Host
}

type socket struct {
	filled bool
	// gliding counts down while the part settles, and worked up while a tool is on it.
	gliding, worked int
}

// done reports whether a socket is filled and, if it needs to be, fastened.
func (ss *sockets) done(i int) bool {
	return ss.all[i].filled && (ss.specs[i].Tool == worldfile.None || ss.all[i].worked >= fastenTicks)
}

func (ss *sockets) allDone(sockets []int) bool {
	return !slices.ContainsFunc(sockets, func(i int) bool { return !ss.done(i) })
}

// open reports whether it is a socket's turn, or was.
func (ss *sockets) open(i int) bool {
	return ss.socketStep[i] <= ss.task.step && ss.allDone(ss.specs[i].After)
}

// forBody returns the first empty socket that a body fits, or -1.
func (ss *sockets) forBody(b *body) int {
	for i := range ss.specs {
		if ss.specs[i].Body == int(b.id)-1 && !ss.all[i].filled {
			return i
		}
	}
	return -1
}

// wanted returns the body that a socket needs now, and how near it must come; or nil.
func (ss *sockets) wanted(i int) (*body, float64) {
	spec := &ss.specs[i]
	if ss.done(i) || !ss.open(i) {
		return nil, 0
	}
	b, reach := &ss.bodies.all[spec.Body], spec.Reach
	if ss.all[i].filled {
		b, reach = &ss.bodies.all[spec.Tool], reach+b.radius
	}
	if b.seated {
		return nil, 0
	}
	return b, reach
}

func (ss *sockets) fit(i int) {
	s, spec := &ss.all[i], &ss.specs[i]
	if s.gliding > 0 {
		ss.glide(s, spec)
		return
	}
	b, reach := ss.wanted(i)
	switch {
	case b == nil || !b.lifted || len(b.holders) == 0 || !ss.offered(b, spec.Position, reach):
	case s.filled:
		ss.fasten(s, spec, b)
	case b.owner == 0:
		ss.snap(i)
		ss.glide(s, spec)
	}
}

func (ss *sockets) snap(i int) {
	s, spec := &ss.all[i], &ss.specs[i]
	b := &ss.bodies.all[spec.Body]
	s.filled, s.gliding, b.seated = true, glideTicks, true
	ss.bodies.solid(b).Ghost = true
	ss.holds.feelThrough(&b.thing, snapPulse)
	ss.sound(view.SoundSnap, spec.Position, 1)
	ss.task.credit(b.title, "fitted", b.movers())
	if spec.Tool != worldfile.None {
		ss.tell(everyone, b.title+" is in place. Now hold this against it: "+ss.bodies.all[spec.Tool].title+".")
	}
	ss.holds.free(&b.thing)
}

// offered reports whether a carried body is near enough to a point.
func (ss *sockets) offered(b *body, to vec.Vec, reach float64) bool {
	offset := to.Sub(b.position)
	gaze := b.position.Sub(ss.player(b.holders[0]).position.Add(up(eyeHeight))).Unit()
	return within(offset.AddScaled(gaze, vec.Mul(offset.Dot(gaze), 1/depthHelp-1)), reach)
}

func (ss *sockets) glide(s *socket, spec *worldfile.Socket) {
	b := &ss.bodies.all[spec.Body]
	solid, share := ss.bodies.solid(b), 1/float64(s.gliding)
	if s.gliding--; s.gliding == 0 {
		ss.bodies.place(b, spec.Position, spec.Rotation)
		return
	}
	turn := solid.Rotation.Turn(solid.Rotation.To(spec.Rotation).Scale(share))
	ss.physics.Drive(physics.ID(b.id), b.position.Lerp(spec.Position, share), turn)
}

func (ss *sockets) fasten(s *socket, spec *worldfile.Socket, tool *body) {
	switch s.worked++; {
	case s.worked == fastenTicks:
		ss.holds.feelThrough(&tool.thing, snapPulse)
		ss.sound(view.SoundSnap, spec.Position, 1)
		ss.task.credit(ss.bodies.all[spec.Body].title, "fastened", tool.holders)
	case s.worked%ratchetTicks == 1:
		ss.holds.feelThrough(&tool.thing, detentPulse)
		ss.sound(view.SoundDetent, spec.Position, 0.7)
	}
}

func (ss *sockets) hint(out *painter, i int, b *body, reach float64) {
	spec, filled := &ss.specs[i], ss.all[i].filled
	part := &ss.bodies.all[spec.Body]
	out.Board.Goals = append(out.Board.Goals, view.Goal{
		Kind: view.Bring, Thing: b.id, Position: spec.Position.View(), Radius: float32(reach), Players: b.capacity,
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
	if spec.Parameter != "" {
		// A study varies this target's size, so that must be seen.
		out.orb(spec.Position, reach, faded(goalColour, 0.3))
	} else {
		out.beam(centre.Sub(length), centre.Add(length), radius, faded(goalColour, 0.45+vec.Mul(out.throb(), 0.25)))
	}
	above := spec.Position.Add(up(half.Y + 0.35))
	if filled {
		out.label(fmt.Sprintf("Hold here: %s %d%%", b.title, 100*ss.all[i].worked/fastenTicks), above, goalColour)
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
	foot := vec.New(b.position.X, ss.bodies.shadowHeight(b)+0.03, b.position.Z)
	out.ring(foot, b.radius+0.15+vec.Mul(out.throb(), 0.1), fetchColour)
	out.beacon(b.position.Add(up(b.radius+0.5)), 3, fetchColour)
	text := b.title
	if b.capacity > 1 {
		text = fmt.Sprintf("%s: %d of %d carriers", b.title, len(b.holders), b.capacity)
	}
	out.label(text, b.position.Add(up(b.radius+0.3)), fetchColour)
}
