package app

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// ghostGap is the least error that gets a ghost, in metres. Two views are never read at quite one instant.
	ghostGap     = 0.03
	ghostOpacity = 0.4
)

var upright = mgl32.QuatIdent()

// truth compares two players' views. Each is right about themselves, and about what they last held.
type truth struct {
	// keeper is which of the two last held a thing, unless someone else has held it since.
	keeper map[view.ThingID]int
	// off is how far from the true place each view has the other player, in metres.
	off    [2]float32
	figure view.View
}

// haunt adds to each view a ghost of whatever the other is right about and it has elsewhere.
func (t *truth) haunt(views [2]*view.View, players [2]view.PlayerID, cameras [2]render.Camera) {
	if t.keeper == nil {
		t.keeper = map[view.ThingID]int{}
	}
	for i, right := range views {
		wrong := views[1-i]
		t.off[1-i] = 0
		if own, shown := right.Player(players[i]), wrong.Player(players[i]); own != nil && shown != nil {
			t.off[1-i] = own.Position.Sub(shown.Position).Len()
			// A ghost round the camera would hide everything.
			if t.off[1-i] >= ghostGap && own.Position.Add(own.Rig.Head.Position).Sub(cameras[1-i].Position).Len() > 0.5 {
				t.addFigure(wrong, own)
			}
		}
		for _, own := range right.Things {
			t.follow(&own, i, players)
			keeper, kept := t.keeper[own.ID]
			if shown := wrong.Thing(own.ID); kept && keeper == i && shown != nil && own.Position.Sub(shown.Position).Len() >= ghostGap {
				wrong.Instances = append(wrong.Instances, view.Instance{
					Pose: view.Pose{Position: own.Position, Rotation: upright}, Scale: mgl32.Vec3{1, 1, 1}.Mul(own.Radius),
					Colour: palette.Fade(palette.White, ghostOpacity), Mesh: view.MeshSphere, Finish: view.Glowing,
				})
			}
		}
	}
}

// follow believes a view about its own player's grabs, and about those of anyone outside the two.
func (t *truth) follow(thing *view.Thing, i int, players [2]view.PlayerID) {
	switch {
	case len(thing.Holders) == 0:
	case thing.Holders[0] == players[i]:
		t.keeper[thing.ID] = i
	case thing.Holders[0] != players[1-i]:
		delete(t.keeper, thing.ID)
	}
}

func (t *truth) addFigure(v *view.View, p *view.Player) {
	t.figure.Set(&view.View{Players: []view.Player{*p}})
	scene.AddAvatars(&t.figure, scene.AvatarOptions{})
	for _, part := range t.figure.Instances {
		part.Colour, part.Finish, part.Shadow = palette.Fade(palette.White, ghostOpacity), view.Glowing, false
		v.Instances = append(v.Instances, part)
	}
}
