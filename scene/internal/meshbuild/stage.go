// Package meshbuild builds what is drawn of a world: its meshes, scenery and
// ground map. Nothing here reaches the simulation, so any arithmetic will do.
package meshbuild

import (
	"cmp"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/arena"
	"github.com/tandem-vr/tandem/scene/internal/avatar"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// batchTriangles is the size of the meshes into which loose scenery is joined:
// larger ones take fewer draw calls, and smaller ones are more often out of sight.
const batchTriangles = 4000

type builder struct {
	stage     *view.Stage
	skins     skins
	materials map[worldfile.Surface]*view.Material
	reduced   map[*view.Picture]*view.Picture
	work      int // spent on occlusion
}

// Build makes a world's stage.
func Build(f *worldfile.File) *view.Stage {
	b := &builder{stage: &view.Stage{Title: f.Title, Sky: f.Sky, Min: f.Min.View(), Max: f.Max.View()}, skins: skins{}}
	b.materials, b.reduced = map[worldfile.Surface]*view.Material{}, map[*view.Picture]*view.Picture{}
	count := int(worldfile.FirstMesh)
	for _, m := range f.Models {
		count += len(m.Coats)
	}
	b.stage.Meshes = make([]view.Mesh, count)
	if f.Arena != nil {
		b.stage.Meshes = append(b.stage.Meshes, arena.SkinMesh())
	}
	b.standard()
	// No view names these, but a renderer loads every mesh.
	for unused := view.MeshDisc + 1; unused < worldfile.FirstMesh; unused++ {
		b.stage.Meshes[unused] = b.stage.Meshes[view.MeshBox]
	}
	for _, m := range f.Models {
		crowd := b.crowd(m.Parts)
		for _, coat := range m.Coats {
			b.set(coat.Mesh, m.Name, coat.Parts, crowd, mgl32.Vec3{})
		}
	}
	b.scenery(f)
	b.stage.Ground = b.ground(f)
	b.stage.Meshes = avatar.AppendMeshes(b.stage.Meshes)
	return b.stage
}

// scenery shows each model with its own meshes, and joins all else into a few.
func (b *builder) scenery(f *worldfile.File) {
	var loose, baked []worldfile.Part
	var materials []worldfile.Material // in order of appearance, so that every build is alike
	groups := map[worldfile.Material][]worldfile.Part{}
	for i := range f.Scenery {
		piece := &f.Scenery[i]
		for _, at := range piece.Places {
			if f.Shared(piece, at) {
				b.stage.Scenery = append(b.stage.Scenery, f.Models[piece.Model].Instances(at)...)
				continue
			}
			for _, part := range f.Parts(piece, at) {
				switch {
				case part.Detail > worldfile.NearOnly: // joined scenery has no coarse mesh
				case f.Baked(at):
					baked = append(baked, part)
				default:
					loose = append(loose, part)
				}
			}
		}
	}
	b.bake(f.Lamps, baked)
	for _, part := range slices.Concat(baked, loose) {
		material := part.Material()
		if groups[material] == nil {
			materials = append(materials, material)
		}
		groups[material] = append(groups[material], part)
	}
	crowd := b.crowd(loose)
	for _, material := range materials {
		b.batch(groups[material], crowd)
	}
}

// batch halves parts of one material across their widest spread until they make a small enough mesh.
func (b *builder) batch(parts []worldfile.Part, crowd *crowd) {
	middle := func(p *worldfile.Part) mgl32.Vec3 { return blockerOf(p).centre }
	low, triangles := middle(&parts[0]), 0
	high := low
	for i := range parts {
		triangles += max(parts[i].Triangles(), len(b.skins.of(parts[i].Piece, false).indices)/3)
		for axis, x := range middle(&parts[i]) {
			low[axis], high[axis] = min(low[axis], x), max(high[axis], x)
		}
	}
	if spread := high.Sub(low); triangles > batchTriangles && len(parts) > 1 {
		axis := slices.Index(spread[:], slices.Max(spread[:]))
		slices.SortStableFunc(parts, func(p, q worldfile.Part) int { return cmp.Compare(middle(&p)[axis], middle(&q)[axis]) })
		b.batch(parts[:len(parts)/2], crowd)
		b.batch(parts[len(parts)/2:], crowd)
		return
	}
	id, origin, colour := b.reserve(), low.Add(high).Mul(0.5), white
	b.stage.Meshes[id] = b.mesh("scenery", parts, crowd, origin, false)
	colour.A = parts[0].Material().Alpha
	b.stage.Scenery = append(b.stage.Scenery, view.Instance{
		Pose: view.Pose{Position: origin, Rotation: mgl32.QuatIdent()}, Scale: mgl32.Vec3{1, 1, 1},
		Colour: colour, Mesh: id, Finish: parts[0].Finish,
	})
}
