package swarm

import (
	"fmt"
	"image/color"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A ball's ring and the sectors' borders have IDs beyond any of the arena's.
	firstRing = 1 << 28
	// ringSize is a ring's radius, in radii of its ball.
	ringSize = 1.45
	// borderWidth is in metres.
	borderWidth = 0.14

	instructions = "You see the balls in your circle, each ringed in the colour of the peer that moves it. " +
		"The lines on the floor are the borders of the peers' shares."
)

// View fills v, reusing its lists.
func (p *Peer) View(v *view.View) {
	*v = view.View{
		Tick: p.tick, Instances: v.Instances[:0], Players: v.Players[:0], Things: v.Things[:0], Labels: v.Labels[:0],
		Settings: v.Settings[:0], Commands: v.Commands[:0], Gauges: v.Gauges[:0],
		Board: view.Board{Title: "The arena, with no server", Instructions: instructions, Rows: v.Board.Rows[:0]},
	}
	for _, m := range p.members {
		if m.placed {
			v.Players = append(v.Players, m.Player)
			v.Board.Rows = append(v.Board.Rows, view.Row{Text: m.Name, Value: fmt.Sprint("owns ", m.owned), Player: m.ID})
		}
	}
	p.viewBalls(v)
	p.viewBorders(v)
	p.viewPanel(v)
}

func (p *Peer) viewBalls(v *view.View) {
	var balls []int
	var poses []view.Pose
	for i := range p.balls {
		var at view.Pose
		switch b := &p.balls[i]; {
		case b.owned:
			at = p.share.Ball(i).Pose
		case b.streamed != nil:
			at = p.shown(b.streamed)
		default:
			continue
		}
		if p.showAll || within(p.self.Region, at.Position, 0) {
			balls, poses = append(balls, i), append(poses, at)
		}
	}
	p.share.View(v, balls)
	for k, i := range balls {
		v.Instances[k].Pose = poses[k]
		// A ball whose owner has gone is ringed in white until another takes it.
		owner, colour := p.self, color.NRGBA{255, 255, 255, 255}
		if s := p.balls[i].streamed; s != nil {
			owner = p.members.member(s.claim.owner)
		}
		if owner != nil {
			colour = owner.Colour
		}
		radius := ringSize * v.Instances[k].Scale[0]
		v.Instances = append(v.Instances, view.Instance{
			ID: firstRing + uint32(i), Pose: view.Pose{Position: poses[k].Position, Rotation: mgl32.QuatIdent()},
			Scale: mgl32.Vec3{radius, 1, radius}, Mesh: view.MeshDisc, Finish: view.Glowing, Colour: colour,
		})
	}
}

// viewBorders lines both sides of each sector with its owner's colour.
func (p *Peer) viewBorders(v *view.View) {
	half := p.share.Wall() / 2
	for k, m := range p.members {
		start, end := p.sector(m.ID)
		if start == end || end-start == turn {
			continue
		}
		for side, angle := range [...]uint32{start, end} {
			inwards := direction(angle + turn/4).Mul(borderWidth / 2 * float32(1-2*side))
			v.Instances = append(v.Instances, view.Instance{
				ID: firstRing + MaxBalls + uint32(2*k+side),
				Pose: view.Pose{
					Position: direction(angle).Mul(half).Add(inwards),
					Rotation: mgl32.QuatRotate(-float32(angle)/turn*2*math.Pi, mgl32.Vec3{0, 1, 0}),
				},
				Scale: mgl32.Vec3{half, 0.012, borderWidth / 2}, Mesh: view.MeshBox, Finish: view.Glowing, Colour: m.Colour,
			})
		}
	}
}

func (p *Peer) viewPanel(v *view.View) {
	for i := range v.Settings {
		if s := &v.Settings[i]; s.Name == ballsSetting {
			s.Max = MaxBalls
		}
	}
	show := view.Setting{Name: showSetting, Label: "Only for me", Max: 1, Step: 1, Choices: []string{"Show my region", "Show all nearby"}}
	if p.showAll {
		show.Value = 1
	}
	v.Settings = slices.Insert(v.Settings, 0, show,
		view.Setting{Name: rateSetting, Label: "Updates", Unit: "Hz", Value: float64(p.rate()), Min: leastRate, Max: mostRate, Step: 1})
	for i := range v.Commands {
		if c := &v.Commands[i]; c.Name == "pause" && p.value(pausedSetting) != 0 {
			c.Label = "Resume"
		}
	}
	_, known, _ := p.Holdings()
	v.Gauges = append(v.Gauges, view.Gauge{Label: "Balls that I know", Value: float64(known)})
}
