// Package picture lays out the draw list's batch for the page's renderer.js, which only uploads and draws it.
//
// WebGL is slow at draw calls, so the stage's meshes lie in one texture and models' in another, cut into strips of a few triangles.
// A strip is one GL instance, and one call draws any number of different meshes that have the same paint.
package picture

import (
	"image"
	"image/draw"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/vr/sight"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

// Fields become an object in JavaScript, and their slices ArrayBuffers. assets/page/static/messages.js has their types.
type Fields = map[string]any

const (
	stripTexels = 2 * 3 * drawlist.StripTriangles
	// textureWidth is that of a texture of data, in texels. The shaders know it too.
	textureWidth = 2048
	// screenTriangles are those of the ground, the sky and the vignette, which each cover the screen with two.
	screenTriangles = 6
)

// Textures are the two squares that every stage uses, from their pixels.
func Textures(noise, grain []byte) Fields {
	size := int(math.Sqrt(float64(len(noise) / 4)))
	return Fields{"noise": Fields{"width": size, "height": size, "pixels": noise}, "grain": Fields{"width": size, "height": size, "pixels": grain}}
}

func imageFields(picture *image.NRGBA) Fields {
	size := picture.Rect.Size()
	if picture.Stride != 4*size.X {
		tight := image.NewNRGBA(picture.Rect)
		draw.Draw(tight, tight.Rect, picture, tight.Rect.Min, draw.Src)
		picture = tight
	}
	return Fields{"width": size.X, "height": size.Y, "pixels": picture.Pix}
}

// Packer packs the pictures of one stage after another.
type Packer struct {
	device *device
	store  *drawlist.Store

	stage *view.Stage
	// mirror is nil in a stage with no water.
	batch, mirror *drawlist.Batch
	// firstStrips says where each mesh starts. The last is where they end.
	firstStrips []uint32
	lastEntries int
	// plain says that the page has the scenery without some of its textures.
	plain bool
}

// NewPacker makes one for a page that has been sent nothing.
func NewPacker(decode Decoder) *Packer {
	d := &device{decode: decode}
	return &Packer{device: d, store: drawlist.NewStore(d, limits)}
}

// Pack lays out a scene within a budget of triangles. The first of a stage also has all that never changes there.
func (p *Packer) Pack(scene *sight.Scene, from drawlist.Viewpoint, triangles int) (Fields, error) {
	var patches []any
	for _, patch := range scene.Patches {
		fields := imageFields((*image.NRGBA)(patch))
		fields["left"], fields["top"] = patch.Rect.Min.X, patch.Rect.Min.Y
		patches = append(patches, fields)
	}
	picture := Fields{"patches": patches}
	if scene.Stage == nil {
		return picture, nil
	}
	p.store.Next()
	defer p.device.flush(picture)
	if scene.Stage != p.stage {
		stage, err := p.load(scene.Stage)
		if err != nil {
			return picture, err
		}
		picture["stage"] = stage
	} else if p.plain {
		picture["scenery"] = p.scenery()
	}
	p.batch.Discs, p.batch.Budget, from.ModelTriangles = true, triangles-screenTriangles, modelTriangles
	p.batch.Fill(from, scene.Instances, scene.Quads)
	picture["list"] = p.list(p.batch)
	picture["held"], picture["origin"], picture["seconds"], picture["vignette"] = p.held(scene.Held), place(scene.Origin), scene.Seconds, scene.Vignette
	return picture, nil
}

// Reflect adds to a picture what its water mirrors, if the stage has any.
func (p *Packer) Reflect(picture Fields, scene *sight.Scene, from drawlist.Viewpoint, triangles int) {
	if p.mirror == nil || scene.Stage != p.stage {
		return
	}
	from.Eye[1], from.Ahead[1], from.Sides = -from.Eye[1], -from.Ahead[1], slices.Clone(from.Sides)
	for i := range from.Sides {
		from.Sides[i].Normal[1] *= -1
	}
	from.Focal, from.Detail, from.SolidOnly, p.mirror.Budget = from.Focal/4, from.Detail/4, true, triangles
	p.mirror.Fill(from, scene.Instances, nil)
	picture["mirror"] = p.list(p.mirror)
	p.device.flush(picture)
}

// Square is the middle, in x and z, and the side of what the page's map shows of a stage.
func Square(stage *view.Stage) (centre mgl32.Vec2, metres float32) {
	size, middle := stage.Max.Sub(stage.Min), stage.Max.Add(stage.Min).Mul(0.5)
	return mgl32.Vec2{middle[0], middle[2]}, max(size[0], size[2], 1) * 1.04
}

func (p *Packer) load(stage *view.Stage) (Fields, error) {
	batch, err := drawlist.NewBatch(stage)
	if err != nil {
		return nil, err
	}
	p.stage, p.batch, batch.Store = stage, batch, p.store
	look := drawlist.LookOf(stage)
	if p.mirror = nil; look.Wet {
		p.mirror, _ = drawlist.NewBatch(stage) // The stage has just been checked.
		p.mirror.Store = p.store
	}
	centre, metres := Square(stage)
	// From this high, the page's map sees just that square.
	overhead := view.Pose{Position: mgl32.Vec3{centre[0], 4 * metres, centre[1]}, Rotation: mgl32.QuatRotate(-math.Pi/2, mgl32.Vec3{1, 0, 0})}
	sunMap := look.SunMap()
	uniforms := Fields{"SunMap": sunMap[:]}
	for name, value := range look.Uniforms {
		uniforms[name] = value
	}
	corners := p.corners()
	return Fields{
		"source": look.GLSL(), "uniforms": uniforms, "air": look.Air[:], "extent": look.Extent, "sunRadius": look.SunRadius,
		"map": imageFields(look.Map), "corners": corners, "scenery": p.scenery(), "overhead": place(overhead),
	}, nil
}

// scenery lists all of it in full detail, for its shadows and for the map.
func (p *Packer) scenery() Fields {
	b := p.batch
	b.Discs, b.Budget = false, 0
	b.Fill(drawlist.Viewpoint{Eye: p.stage.Min.Add(p.stage.Max).Mul(0.5), Detail: 1e4, SolidOnly: true}, nil, nil)
	list := p.list(b)
	b.Texels, p.plain = nil, p.store.Waiting()
	return list
}

// corners lays out the stage's meshes.
func (p *Packer) corners() []uint32 {
	p.firstStrips = []uint32{0}
	for i := range p.batch.Meshes {
		p.firstStrips = append(p.firstStrips, p.firstStrips[i]+uint32(drawlist.Strips(&p.batch.Meshes[i])))
	}
	words := make([]uint32, 4*wholeRows(stripTexels*int(p.firstStrips[len(p.batch.Meshes)])))
	for i := range p.batch.Meshes {
		writeCorners(words[4*stripTexels*p.firstStrips[i]:], &p.batch.Meshes[i])
	}
	return words
}

// wholeRows rounds some texels up to fill the rows of a texture, of which it has at least one.
func wholeRows(texels int) int { return max((texels+textureWidth-1)/textureWidth, 1) * textureWidth }

// list gives each pass its entries: an instance's first texel, and a strip of its mesh.
func (p *Packer) list(b *drawlist.Batch) Fields {
	entries := make([]uint32, 0, p.lastEntries)
	add := func(run *drawlist.Run, spans ...span) {
		for instance := run.First; instance < run.First+run.Count; instance++ {
			for _, s := range spans {
				for strip := s.first; strip < s.end; strip++ {
					entries = append(entries, uint32(instance*drawlist.InstanceTexels), strip)
				}
			}
		}
	}
	squares := func(runs []drawlist.Run) []any {
		start := len(entries)
		for i := range runs {
			add(&runs[i], span{0, 1})
		}
		return []any{start / 2, (len(entries) - start) / 2}
	}
	meshes := func(runs []drawlist.Run) (calls []float32) {
		count := 0
		for i := range runs {
			run, start := &runs[i], len(entries)
			if i == 0 || run.Paint != runs[i-1].Paint || (run.Loaded == nil) != (runs[i-1].Loaded == nil) {
				count, calls = len(calls)+1, appendCall(calls, start/2, run)
			}
			if run.Loaded != nil {
				add(run, run.Loaded.(*mesh).spans...)
			} else {
				add(run, span{p.firstStrips[run.Mesh], p.firstStrips[run.Mesh+1]})
			}
			calls[count] += float32((len(entries) - start) / 2)
		}
		return calls
	}
	list := Fields{"solid": meshes(b.Solid), "glass": meshes(b.Glass), "balls": squares(b.Balls), "shadows": squares(b.Shadows), "quads": squares(b.Quads)}
	b.Texels = append(b.Texels, make([]mgl32.Vec4, wholeRows(len(b.Texels))-len(b.Texels))...)
	list["texels"], list["entries"] = b.Texels, entries
	p.lastEntries = len(entries)
	return list
}

// appendCall appends the numbers of one that has no entries yet, as messages.js describes them.
func appendCall(calls []float32, first int, run *drawlist.Run) []float32 {
	var model, twoSided, skin float32
	if run.Loaded != nil {
		model = 1
	}
	if run.TwoSided {
		twoSided = 1
	}
	switch t := run.Texture.(type) {
	case *texture:
		skin = float32(t.id)
	case Remote:
		skin = -float32(t)
	}
	coat := run.Coat()
	return append(calls, float32(first), 0, model, twoSided, skin, float32(run.Wrap[0]), float32(run.Wrap[1]), coat[0], coat[1])
}

// held lists what the page moves to a controller's newest pose: for each its first texel, its anchor and its place from there.
func (p *Packer) held(all []sight.Held) (numbers []float32) {
	if len(all) == 0 {
		return nil
	}
	instances := map[uint32]int{}
	for i, item := range p.batch.Items {
		if item.Finish == view.Glowing {
			instances[item.ID] = i
		}
	}
	for _, h := range all {
		instance, drawn := instances[h.ID]
		if h.ID == 0 {
			instance, drawn = int(p.batch.Quads[0].First)+h.Quad, true
		}
		if drawn {
			numbers = append(append(numbers, float32(instance*drawlist.InstanceTexels), float32(h.Anchor)), place(h.Pose)...)
		}
	}
	return numbers
}

func place(pose view.Pose) []float32 {
	p, q := pose.Position, pose.Rotation.Normalize()
	return []float32{p[0], p[1], p[2], q.V[0], q.V[1], q.V[2], q.W}
}
