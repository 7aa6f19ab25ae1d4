package rules

import (
	"fmt"
	"image/color"
	"math"
	"strconv"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// maxScores is the most players that a board lists.
const maxScores = 16

// View fills v, reusing its lists. It changes no state.
func (g *Game) View(v *view.View) {
	g.scenery.Work = 0
	v.Set(&view.View{Tick: g.tick, Paused: g.paused, Shooting: g.file.Tag != nil})
	out := &painter{View: v}
	for _, p := range g.players {
		v.Players = append(v.Players, view.Player{
			ID: p.id, Name: p.name, Site: p.site, Colour: p.tint(), Position: p.position.View(), Heading: float32(p.heading), Away: p.away,
			Holds: [2]view.ThingID{p.hands[view.Left].thing, p.hands[view.Right].thing}, Region: p.regionView(),
			Rides: p.rides, Seated: g.rides.byID(p.rides).isSeat(), Steers: g.rides.steers(p), Recording: p.recording, Consents: p.consents, Camera: p.feeds.camera, Shares: p.feeds.screen,
		})
		p.looks.show(&v.Players[len(v.Players)-1], g.tick)
	}
	for i := range g.bodies.all {
		g.bodies.paint(out, &g.bodies.all[i])
	}
	for i := range g.controls.all {
		g.controls.paint(out, &g.controls.all[i])
	}
	for i := range g.rides.all {
		g.rides.paint(out, &g.rides.all[i])
	}
	for i := range g.file.Props {
		g.paintProp(out, &g.file.Props[i])
	}
	for _, sign := range g.file.Signs {
		out.label(sign.Text, sign.Position, sign.Colour)
	}
	g.mover.paintFixtures(out)
	g.steps.hint(out)
	g.laps.hint(out)
	g.walkers.hint(out)
	g.tag.paint(out)
	g.fillBoard(&v.Board)
	if g.hasTask() {
		v.Commands = append(v.Commands, view.Command{Name: resetCommand, Label: "Start again"})
	}
	if g.regions.arena != nil {
		g.regions.arena.View(v)
	}
	g.mover.paint(out)
	for i := range g.ink.strokes {
		v.Strokes = append(v.Strokes, g.ink.strokes[i].shown)
	}
	v.Chat, v.Archives, v.Erased = append(v.Chat, g.chat.lines...), g.archives.all, g.ink.erased
}

func (p *player) tint() color.NRGBA { return view.RGB(p.colour) }

func (p *painter) offer(t *thing, hint string, velocity vec.Vec) {
	thing := view.Thing{
		ID: t.id, Name: t.name, Title: t.title, Hint: hint, Position: t.position.View(), Velocity: velocity.View(),
		Radius: float32(t.radius), Reach: float32(t.reach), Holders: t.holders, Full: len(t.holders) > 0 && len(t.holders) == t.capacity,
	}
	if thing.Full && t.yields() {
		thing.TakeWithin = armsLength
	}
	p.Things = append(p.Things, thing)
}

func (b *body) hint() string {
	switch {
	case b.capacity > 1 && len(b.holders) > 0:
		return "Help to lift"
	case b.capacity > 1:
		return "Lift together"
	case len(b.holders) > 0:
		return "Take"
	}
	return "Pick up"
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
			puff[j].Scale = vec.From(puff[j].Scale).Scale(1 + vec.Mul(age, 3)).View()
			opacity := vec.Mul(1-age, min(vec.Mul(age, 10), 1))
			puff[j].Colour = faded(puff[j].Colour, vec.Mul(opacity, float64(puff[j].Colour.A)/255))
		}
	}
}

// bounds is a box a little larger than a body's spheres, about its origin.
func (b *body) bounds() (centre, half vec.Vec) {
	low := b.spec.Spheres[0].Centre
	high := low
	for _, s := range b.spec.Spheres {
		r := s.Radius + 0.04
		low, high = low.Min(s.Centre.Sub(vec.New(r, r, r))), high.Max(s.Centre.Add(vec.New(r, r, r)))
	}
	return low.Lerp(high, 0.5), high.Sub(low).Scale(0.5)
}

func minutes(ticks uint64) string {
	tenths := ticks / (TicksPerSecond / 10)
	return fmt.Sprintf("%d:%02d.%d", tenths/600, tenths/10%60, tenths%10)
}

func percent(share float64) string { return strconv.Itoa(int(vec.Mul(share, 100))) + "%" }

func (g *Game) fillBoard(b *view.Board) {
	b.Title, b.Instructions = g.file.Title, g.file.Instructions
	if len(g.file.Steps) > 0 {
		g.steps.list(b)
	}
	if g.file.Tag != nil {
		g.tag.list(b)
	}
	if g.file.Laps != nil {
		g.laps.list(b)
	}
}
