// Package avatar draws players. It builds their meshes, each at three levels of detail, and poses them from a head and two hands.
package avatar

import (
	"fmt"
	"sync"

	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// First is the first of the avatar's meshes, which fill every stage from the standard ones to the world's own.
const First = view.MeshDisc + 1

// The finest level of each model. Where there are several, they are in the order of their table, and hands go left then right.
const (
	meshHead = First + view.MeshID(len(firstRelease)) + iota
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

var (
	// mouths open ever wider.
	mouths = [...]func(*builder){buildSmile, openMouth(0.032, 0.012), openMouth(0.028, 0.023), openMouth(0.035, 0.033)}
	// spectacles are the trait's options, less the first, which is none.
	spectacles = [...]func(*builder){
		glasses(0xB08A4A, 0.04, 2, 0, 0.0034, false), glasses(0x22242A, 0.031, 4, 0, 0.0052, false),
		glasses(0xC8323C, 0.032, 2.6, 0.014, 0.005, false), glasses(0x1A1A1E, 0.033, 3, 0.005, 0.005, true),
	}
)

// firstRelease are the meshes that a follower of that release takes from our stage. It puts them round a sphere of radius 0.19.
var firstRelease = [...]func(*builder){
	plainFace, plainFace, plainHat, plainHat, outfits[0].model, func(b *builder) { b.blob(8, vec{}, vec{1.15, 1.25, 1.15}) }, buildShoe,
	gestures[view.Open].model(1), gestures[view.Fist].model(1), gestures[view.Point].model(1), gestures[view.Wave].model(1),
}

func plainHat(b *builder) { b.blob(12, vec{0, 0.06, 0.02}, vec{0.2, 0.17, 0.2}) }

func plainFace(b *builder) {
	b.colour = lashes
	for _, s := range sides {
		b.blob(6, vec{s * 0.066, -0.01, -0.173}, vec{0.022, 0.03, 0.015})
	}
	b.blob(6, vec{0, -0.08, -0.168}, vec{0.035, 0.01, 0.012})
}

// A draw list goes by a mesh's radius when it chooses a level, and by that alone a face would be coarse at two paces.
// So these parts claim a radius, in metres, with a vertex that is in no triangle.
const faceRadius, hairRadius, handRadius = 0.68, 0.76, 0.34

// Meshes are those from First up to the world's own. Nobody may modify them.
var Meshes = sync.OnceValue(func() []view.Mesh {
	all := make([]view.Mesh, worldfile.FirstMesh-First)
	build := func(id view.MeshID, level int, name string, radius float32, model func(*builder)) *view.Mesh {
		b := builder{mesh: view.Mesh{Name: name}, level: level, colour: tinted(1)}
		model(&b)
		m := &all[id-First]
		if *m = b.mesh; radius > 0 {
			m.Vertices = append(m.Vertices, view.Vertex{Position: up.Mul(radius), Normal: up})
		}
		for _, v := range m.Vertices {
			m.Radius = max(m.Radius, v.Position.Len())
		}
		return m
	}
	for i, model := range firstRelease {
		build(First+view.MeshID(i), middle, "first release", 0, model)
	}
	add := func(id view.MeshID, name string, radius float32, models ...func(*builder)) {
		const stride = meshCoarser - meshHead
		for i, model := range models {
			for level := range levels {
				id, name := id+view.MeshID(i)+view.MeshID(level)*stride, name
				if len(models) > 1 {
					name = fmt.Sprint(name, " ", i)
				}
				if m := build(id, level, name, radius, model); level < far {
					m.Far = id + stride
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
