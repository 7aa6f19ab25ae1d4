package rules

import (
	"image/color"

	"github.com/tandem-vr/tandem/scene/view"
)

func (g *Game) View(v *view.View) {
	v.Set(&view.View{Tick: g.tick, Paused: g.paused})
	for _, p := range g.players {
		v.Players = append(v.Players, view.Player{
			ID: p.id, Name: p.name, Site: p.site, Colour: p.tint(), Position: p.position.View(), Heading: float32(p.heading), Away: p.away,
		})
	}
}

func (p *player) tint() color.NRGBA {
	return color.NRGBA{R: uint8(p.colour >> 16), G: uint8(p.colour >> 8), B: uint8(p.colour), A: 255}
}
