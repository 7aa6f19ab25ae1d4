package rules

import (
	"slices"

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

type socket struct {
	filled bool
	// gliding counts down while the part settles, and worked up while a tool is on it.
	gliding, worked int
}

// done reports whether a socket is filled and, if it needs to be, fastened.
func (g *Game) done(i int) bool {
	return g.sockets[i].filled && (g.file.Sockets[i].Tool == worldfile.None || g.sockets[i].worked >= fastenTicks)
}

func (g *Game) allDone(sockets []int) bool {
	return !slices.ContainsFunc(sockets, func(i int) bool { return !g.done(i) })
}

// open reports whether it is a socket's turn, or was.
func (g *Game) open(i int) bool {
	return g.socketStep[i] <= g.task.step && g.allDone(g.file.Sockets[i].After)
}

// socketFor returns the first empty socket that a body fits, or -1.
func (g *Game) socketFor(b *body) int {
	for i := range g.file.Sockets {
		if g.file.Sockets[i].Body == int(b.id)-1 && !g.sockets[i].filled {
			return i
		}
	}
	return -1
}

// wanted returns the body that a socket needs now, and how near it must come; or nil.
func (g *Game) wanted(i int) (*body, float64) {
	spec := &g.file.Sockets[i]
	if g.done(i) || !g.open(i) {
		return nil, 0
	}
	b, reach := &g.bodies[spec.Body], spec.Reach
	if g.sockets[i].filled {
		b, reach = &g.bodies[spec.Tool], reach+b.radius
	}
	if b.seated {
		return nil, 0
	}
	return b, reach
}

func (g *Game) fit(i int) {
	s, spec := &g.sockets[i], &g.file.Sockets[i]
	if s.gliding > 0 {
		g.glide(s, spec)
		return
	}
	b, reach := g.wanted(i)
	switch {
	case b == nil || !b.lifted || len(b.holders) == 0 || !g.offered(b, spec.Position, reach):
	case s.filled:
		g.fasten(s, spec, b)
	case b.owner == 0:
		g.snap(i)
		g.glide(s, spec)
	}
}

func (g *Game) snap(i int) {
	s, spec := &g.sockets[i], &g.file.Sockets[i]
	b := &g.bodies[spec.Body]
	s.filled, s.gliding, b.seated = true, glideTicks, true
	g.solid(b).Ghost = true
	g.feelThrough(&b.thing, snapPulse)
	g.sound(view.SoundSnap, spec.Position, 1)
	g.credit(b.title, "fitted", b.movers())
	if spec.Tool != worldfile.None {
		g.tell(everyone, b.title+" is in place. Now hold this against it: "+g.bodies[spec.Tool].title+".")
	}
	g.free(&b.thing)
}

// offered reports whether a carried body is near enough to a point.
func (g *Game) offered(b *body, to vec.Vec, reach float64) bool {
	offset := to.Sub(b.position)
	sight := b.position.Sub(g.player(b.holders[0]).position.Add(up(eyeHeight))).Unit()
	return within(offset.AddScaled(sight, vec.Mul(offset.Dot(sight), 1/depthHelp-1)), reach)
}

func (g *Game) glide(s *socket, spec *worldfile.Socket) {
	b := &g.bodies[spec.Body]
	solid, share := g.solid(b), 1/float64(s.gliding)
	if s.gliding--; s.gliding == 0 {
		g.place(b, spec.Position, spec.Rotation)
		return
	}
	turn := solid.Rotation.Turn(solid.Rotation.To(spec.Rotation).Scale(share))
	g.physics.Drive(physics.ID(b.id), b.position.Lerp(spec.Position, share), turn)
}

func (g *Game) fasten(s *socket, spec *worldfile.Socket, tool *body) {
	switch s.worked++; {
	case s.worked == fastenTicks:
		g.feelThrough(&tool.thing, snapPulse)
		g.sound(view.SoundSnap, spec.Position, 1)
		g.credit(g.bodies[spec.Body].title, "fastened", tool.holders)
	case s.worked%ratchetTicks == 1:
		g.feelThrough(&tool.thing, detentPulse)
		g.sound(view.SoundDetent, spec.Position, 0.7)
	}
}
