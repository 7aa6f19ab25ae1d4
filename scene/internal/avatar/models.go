// Package avatar draws players. It builds their meshes, each at three levels of detail, and poses them from a head and two hands.
package avatar

import (
	"fmt"
	"sync"

	"github.com/tandem-vr/tandem/scene/view"
)

// The finest level of each model, counted from the first of the avatars' meshes. Where there are several, they are in the order of their table, and hands go left then right.
const (
	meshHead view.MeshID = iota
	meshOpenEyes
	meshShutEyes
	meshLaughingEyes
	meshIrises
	meshLimb
	meshSleeve
	meshShortSleeve
	meshShoe
	meshMouths
	meshGlasses = meshMouths + view.MeshID(len(mouths))
	meshHair    = meshGlasses + view.MeshID(len(spectacles))
	meshTorsos  = meshHair + view.MeshID(len(hairstyles))
	meshHands   = meshTorsos + view.MeshID(len(outfits))
	meshEmblems = meshHands + view.MeshID(2*len(gestures))
	meshCoarser = meshEmblems + view.MeshID(len(emblems))
)

// MeshCount is how many meshes AppendMeshes appends.
const MeshCount = levels * int(meshCoarser)

var (
	// mouths open ever wider.
	mouths = [...]func(*builder){buildSmile, openMouth(0.032, 0.012), openMouth(0.028, 0.023), openMouth(0.035, 0.033)}
	// spectacles are the trait's options, less the first, which is none.
	spectacles = [...]func(*builder){
		glasses(0xB08A4A, 0.04, 2, 0, 0.0034, false), glasses(0x22242A, 0.031, 4, 0, 0.0052, false),
		glasses(0xC8323C, 0.032, 2.6, 0.014, 0.005, false), glasses(0x1A1A1E, 0.033, 3, 0.005, 0.005, true),
	}
)

// A draw list goes by a mesh's radius when it chooses a level, and by that alone a face would be coarse at two paces.
// So these parts claim a radius, in metres, with a vertex that is in no triangle.
const faceRadius, hairRadius, handRadius = 0.68, 0.76, 0.34

// AppendMeshes ends a stage's meshes with the avatars'.
func AppendMeshes(to []view.Mesh) []view.Mesh {
	first := view.MeshID(len(to))
	for _, m := range meshes() {
		if m.Far != 0 {
			m.Far += first
		}
		to = append(to, m)
	}
	return to
}

var meshes = sync.OnceValue(func() []view.Mesh {
	all := make([]view.Mesh, MeshCount)
	build := func(id view.MeshID, level int, name string, radius float32, model func(*builder)) *view.Mesh {
		b := builder{mesh: view.Mesh{Name: name}, level: level, colour: tinted(1)}
		model(&b)
		m := &all[id]
		if *m = b.mesh; radius > 0 {
			m.Vertices = append(m.Vertices, view.Vertex{Position: up.Mul(radius), Normal: up})
		}
		for _, v := range m.Vertices {
			m.Radius = max(m.Radius, v.Position.Len())
		}
		return m
	}
	add := func(id view.MeshID, name string, radius float32, models ...func(*builder)) {
		for i, model := range models {
			for level := range levels {
				id, name := id+view.MeshID(i)+view.MeshID(level)*meshCoarser, name
				if len(models) > 1 {
					name = fmt.Sprint(name, " ", i)
				}
				if m := build(id, level, name, radius, model); level < far {
					m.Far = id + meshCoarser
				}
			}
		}
	}
	add(meshHead, "head", faceRadius, buildHead)
	add(meshOpenEyes, "open eyes", faceRadius, buildOpenEyes)
	add(meshShutEyes, "shut eyes", faceRadius, shutEyes(-0.009))
	add(meshLaughingEyes, "laughing eyes", faceRadius, shutEyes(0.015))
	add(meshIrises, "irises", faceRadius/2, buildIrises)
	add(meshLimb, "limb", 0, buildLimb)
	add(meshSleeve, "sleeve", 0, sleeve(1))
	add(meshShortSleeve, "short sleeve", limbLength, sleeve(0.55))
	add(meshShoe, "shoe", handRadius, buildShoe)
	add(meshMouths, "mouth", faceRadius/2, mouths[:]...)
	add(meshGlasses, "glasses", faceRadius, spectacles[:]...)
	add(meshHair, "hair", hairRadius, hairstyles[:]...)
	for i, o := range outfits {
		add(meshTorsos+view.MeshID(i), fmt.Sprint("torso ", i), 0, o.model)
	}
	for i, g := range gestures {
		add(meshHands+view.MeshID(2*i), [...]string{"open", "fist", "point", "wave", "thumb"}[i], handRadius, g.model(-1), g.model(1))
	}
	for i, paint := range emblems {
		add(meshEmblems+view.MeshID(i), fmt.Sprint("emblem ", i), 3, emblem(paint))
	}
	return all
})
