package rules

import (
	"image/color"
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// View fills v, reusing its lists. It changes no state.
func (g *Game) View(v *view.View) {
	g.scenery.Work = 0
	v.Set(&view.View{Tick: g.tick, Paused: g.paused, Shooting: g.file.Tag != nil})
	out := &painter{View: v}
	for _, p := range g.players {
		v.Players = append(v.Players, view.Player{
			ID: p.id, Name: p.name, Site: p.site, Colour: p.tint(), Position: p.position.View(), Heading: float32(p.heading), Away: p.away,
			Holds: [2]view.ThingID{p.hands[view.Left].thing, p.hands[view.Right].thing}, Region: p.regionView(),
			Rides: p.rides, Recording: p.recording, Consents: p.consents,
		})
	}
	for i := range g.bodies {
		g.paintBody(out, &g.bodies[i])
	}
	for i := range g.controls {
		g.paintControl(out, &g.controls[i])
	}
	for i := range g.rides {
		g.paintRide(out, &g.rides[i])
	}
	for i := range g.file.Props {
		g.paintProp(out, &g.file.Props[i])
	}
	for _, sign := range g.file.Signs {
		out.label(sign.Text, sign.Position, sign.Colour)
	}
	g.paintHints(out)
	g.hintLaps(out)
	g.hintJourneys(out)
	g.paintShots(out)
	g.fillBoard(&v.Board)
	if g.hasTask() {
		v.Commands = append(v.Commands, view.Command{Name: resetCommand, Label: "Start again"})
	}
	if g.arena != nil {
		g.arena.View(v)
	}
}

func (p *player) tint() color.NRGBA {
	return color.NRGBA{R: uint8(p.colour >> 16), G: uint8(p.colour >> 8), B: uint8(p.colour), A: 255}
}

func (p *painter) offer(t *thing, hint string, velocity vec.Vec) {
	p.Things = append(p.Things, view.Thing{
		ID: t.id, Name: t.name, Title: t.title, Hint: hint, Position: t.position.View(), Velocity: velocity.View(),
		Radius: float32(t.radius), Reach: float32(t.reach), Holders: t.holders,
	})
}

func (g *Game) paintBody(out *painter, b *body) {
	solid := g.solid(b)
	out.reserve(len(b.spec.Look) + b.room)
	// What floats goes under, just before it comes back.
	sunk := vec.Mul(b.radius, float64(b.wet)/(sinkTicks/2))
	look := out.look(b.spec.Look, b.position.Sub(up(sunk)), solid.Rotation)
	if b.seated {
		return
	}
	if b.wet == 0 {
		castShadow(look, g.shadowHeight(b))
	}
	out.offer(&b.thing, b.hint(), solid.Velocity)
	for i, id := range b.holders {
		colour := g.player(id).tint()
		if len(look) == 1 && look[0].Mesh == view.MeshSphere && b.room == 1 {
			look[0].Colour, look[0].Accent = colour, white
		} else {
			out.ring(b.position.Add(up(vec.Mul(float64(i), 0.06))), b.radius+0.05, colour)
		}
	}
}

func (b *body) hint() string {
	switch {
	case b.room > 1 && len(b.holders) > 0:
		return "Help to lift"
	case b.room > 1:
		return "Lift together"
	case len(b.holders) > 0:
		return "Take"
	}
	return "Pick up"
}

func (g *Game) paintControl(out *painter, c *control) {
	out.reserve(len(c.spec.Look) + 1)
	out.look(c.spec.Look, c.spec.Position, c.rotation())
	if len(c.holders) > 0 {
		out.orb(c.lastGrip, 0.05, g.player(c.holders[0]).tint())
	}
	hint := "Turn"
	if g.locked(c) {
		hint = "Locked"
	} else if c.spec.Kind == worldfile.Lever {
		hint = "Pull"
	}
	out.offer(&c.thing, hint, vec.Vec{})
}

func (g *Game) paintProp(out *painter, prop *worldfile.Prop) {
	copies := max(prop.Puffs, 1)
	out.reserve(len(prop.Look) * copies)
	if g.task.step < prop.First || g.task.step > prop.Last {
		return
	}
	seconds := vec.Mul(float64(g.tick), dt)
	turn := prop.Rotation.Mul(vec.Yaw(vec.Mul(prop.Spin, seconds)))
	if prop.Drift == (vec.Vec{}) {
		out.look(prop.Look, prop.Position, turn)
		return
	}
	for i := range copies {
		_, age := math.Modf(seconds/prop.Period + float64(i)/float64(copies))
		// Each puff strays its own way.
		stray := vec.Forward(vec.Mul(float64(i), 2.4)).Scale(vec.Mul(prop.Drift.Len(), 0.12))
		puff := out.look(prop.Look, prop.Position.AddScaled(prop.Drift.Add(stray), age), turn)
		for j := range puff {
			puff[j].Scale = scaled(puff[j].Scale, 1+vec.Mul(age, 3))
			opacity := vec.Mul(1-age, min(vec.Mul(age, 10), 1))
			puff[j].Colour = faded(puff[j].Colour, vec.Mul(opacity, float64(puff[j].Colour.A)/255))
		}
	}
}

func (g *Game) paintShots(out *painter) {
	// A shot keeps its ids while others come and go, so that no beam is blended into another.
	first := out.end
	out.reserve(shotTicks * maxShots * 3)
	for slot := uint64(0); slot < shotTicks && len(g.shots) > 0; slot++ {
		out.id = first + uint32(slot)*maxShots*3
		for _, s := range g.shots {
			if s.tick%shotTicks == slot {
				g.paintShot(out, s)
			}
		}
	}
}

func (g *Game) paintShot(out *painter, s shot) {
	left, colour := 1-float64(g.tick-s.tick)/shotTicks, white
	if p := g.player(s.shooter); p != nil {
		colour = p.tint()
	}
	out.beam(s.from, s.to, 0.004+vec.Mul(left, 0.016), faded(colour, left+0.3))
	out.orb(s.to, 0.25-vec.Mul(left, 0.18), faded(colour, left))
	if victim := g.player(s.victim); victim != nil {
		out.ring(victim.position.Add(up(1.9-vec.Mul(left, 1.7))), 0.55, colour)
	}
}

// shadowHeight returns that of the floor under a body, or the ground's if the view has had its share of work.
func (g *Game) shadowHeight(b *body) float64 {
	if g.scenery.Work > viewWork {
		return 0
	}
	return g.scenery.Floor(b.position)
}
