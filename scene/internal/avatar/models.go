// Package avatar draws players: a few models, posed from a head and two hands.
package avatar

import (
	"iter"
	"sync"

	"github.com/tandem-vr/tandem/assets"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// The avatar's meshes follow the standard ones in every stage. The hands are in view.Shape's order.
const (
	meshFace = view.MeshDisc + 1 + iota
	meshAsleep
	meshCap
	meshBobbleHat
	meshTorso
	meshLimb
	meshShoe
	meshHands
)

var modelNames = [worldfile.FirstMesh - meshFace]string{
	"face", "asleep", "cap", "bobble-hat", "torso", "limb", "shoe", "open", "fist", "point", "wave",
}

var file = sync.OnceValue(func() *worldfile.File {
	f, err := worldfile.Parse("avatar.toml", assets.Avatar, nil)
	if err != nil {
		panic(err) // it is built in, and every test of a stage reads it
	}
	return f
})

// Models gives each of the avatar's models and the mesh that it becomes.
func Models() iter.Seq2[view.MeshID, *worldfile.Model] {
	return func(yield func(view.MeshID, *worldfile.Model) bool) {
		models := file().Models
		for i, name := range modelNames {
			for j := range models {
				if models[j].Name == name && !yield(meshFace+view.MeshID(i), &models[j]) {
					return
				}
			}
		}
	}
}
