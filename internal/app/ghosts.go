package app

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// ghostGap is the least error that gets a ghost, in metres. Two views are never read at quite one instant.
	ghostGap     = 0.03
	ghostOpacity = 0.4
)

var upright = mgl32.QuatIdent()

// comparison compares two players' views. A player's true place is in their own view, and a thing's in that of whoever last held it.
type comparison struct {
	// lastHolder is which of the two last held a thing, unless someone else has held it since.
	lastHolder map[view.ThingID]int
	// off is how far from the true place each view has the other player, in metres.
	off    [2]float32
	figure view.View
}

// addGhosts adds to each view a ghost at the true place of whatever it shows somewhere else.
func (c *comparison) addGhosts(stage *view.Stage, views [2]*view.View, players [2]view.PlayerID, cameras [2]drawlist.Camera) {
	if c.lastHolder == nil {
		c.lastHolder = map[view.ThingID]int{}
	}
	for i, right := range views {
		wrong := views[1-i]
		c.off[1-i] = 0
		if own, shown := right.Player(players[i]), wrong.Player(players[i]); own != nil && shown != nil {
			c.off[1-i] = own.Position.Sub(shown.Position).Len()
			// A ghost round the camera would hide everything.
			if c.off[1-i] >= ghostGap && own.Position.Add(own.Rig.Head.Position).Sub(cameras[1-i].Position).Len() > 0.5 {
				c.addFigure(stage, wrong, own)
			}
		}
		for _, own := range right.Things {
			c.follow(&own, i, players)
			lastHolder, kept := c.lastHolder[own.ID]
			if shown := wrong.Thing(own.ID); kept && lastHolder == i && shown != nil && own.Position.Sub(shown.Position).Len() >= ghostGap {
				wrong.Instances = append(wrong.Instances, view.Instance{
					Pose: view.Pose{Position: own.Position, Rotation: upright}, Scale: mgl32.Vec3{1, 1, 1}.Mul(own.Radius),
					Colour: palette.Fade(palette.White, ghostOpacity), Mesh: view.MeshSphere, Finish: view.Glowing,
				})
			}
		}
	}
}

// follow updates lastHolder from view i. It ignores the other player's grabs, which their own view shows first.
func (c *comparison) follow(thing *view.Thing, i int, players [2]view.PlayerID) {
	switch {
	case len(thing.Holders) == 0:
	case thing.Holders[0] == players[i]:
		c.lastHolder[thing.ID] = i
	case thing.Holders[0] != players[1-i]:
		delete(c.lastHolder, thing.ID)
	}
}

func (c *comparison) addFigure(stage *view.Stage, v *view.View, p *view.Player) {
	c.figure.Set(&view.View{Players: []view.Player{*p}})
	scene.AddAvatars(&c.figure, stage, scene.AvatarOptions{})
	for _, part := range c.figure.Instances {
		part.Colour, part.Finish, part.Shadow = palette.Fade(palette.White, ghostOpacity), view.Glowing, false
		v.Instances = append(v.Instances, part)
	}
}
