// Package passes draws batches on the GPU.
//
// Ebitengine has no depth buffer, so each solid list is drawn three times: its
// coarse depth, its exact depth where the coarse one matches, and its colour
// where that matches. Only textures add to the number of draw calls.
package passes

import (
	"fmt"
	"image"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/assets/shaders"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/render/internal/batch"
	"github.com/tandem-vr/tandem/scene/view"
)

type pass int

const (
	meshCoarse pass = iota
	ballCoarse
	cutCoarse
	meshExact
	ballExact
	cutExact
	sky
	land
	water
	mesh
	ball
	textured
	shadow
	glass
	smooth
	stretch
)

var names = [...]string{
	"meshCoarse", "ballCoarse", "cutCoarse", "meshExact", "ballExact", "cutExact", "sky", "land", "water", "mesh", "ball", "textured", "shadow", "glass", "smooth", "stretch",
}

// shaderFormat makes a whole shader of the look, the window's own source and the name of a pass.
const shaderFormat = `//kage:unit pixels
package main
%s%s
func Fragment(at vec4, src vec2, colour vec4, custom vec4) vec4 { return %sPass(at, src, colour, custom) }
`

var keepNearest = ebiten.Blend{
	BlendFactorSourceRGB: ebiten.BlendFactorOne, BlendFactorDestinationRGB: ebiten.BlendFactorOne, BlendOperationRGB: ebiten.BlendOperationMax,
	BlendFactorSourceAlpha: ebiten.BlendFactorOne, BlendFactorDestinationAlpha: ebiten.BlendFactorOne, BlendOperationAlpha: ebiten.BlendOperationMax,
}

// over blends colours as usual, but only multiplies the alpha that is there, by which the last pass knows what not to smooth.
func over(alpha ebiten.BlendFactor) ebiten.Blend {
	blend := ebiten.BlendSourceOver
	blend.BlendFactorSourceAlpha, blend.BlendFactorDestinationAlpha = ebiten.BlendFactorZero, alpha
	return blend
}

// Passes holds a stage's shaders and textures.
type Passes struct {
	// Calls counts draw calls. Whoever reads it resets it.
	Calls int

	shaders      [len(names)]*ebiten.Shader
	options      ebiten.DrawTrianglesShaderOptions
	main, mirror target
	backdrop     batch.Triangles

	// The uniforms that change. The options hold slices of them.
	eye, air mgl32.Vec3
	rays     mgl32.Mat3
	sizes    mgl32.Vec4
	coat     mgl32.Vec3
	wrap     mgl32.Vec2
	texels   mgl32.Vec4
}

// New compiles the shaders for a stage and bakes its textures.
func New(stage *view.Stage) (*Passes, error) {
	look := drawlist.LookOf(stage)
	p := &Passes{air: look.Air}
	source := shaders.Look
	for i, texture := range look.Surfaces {
		source = strings.ReplaceAll(source, fmt.Sprintf("surface%d(", i), texture+"(")
	}
	for i, name := range names {
		var err error
		if p.shaders[i], err = ebiten.NewShader(fmt.Appendf(nil, shaderFormat, source, shaders.Window, name)); err != nil {
			return nil, fmt.Errorf("compiling the %s shader: %w", name, err)
		}
	}
	sun := newSunMap(stage, &look)
	p.options.Images = [...]*ebiten.Image{nil, upload(noise()), upload(look.Map), upload(sun.heights)}
	p.sizes[0], p.sizes[1] = look.Extent, sun.cell
	p.options.Uniforms = map[string]any{
		"Eye": p.eye[:], "Air": p.air[:], "Rays": p.rays[:], "Sizes": p.sizes[:], "SunMap": sun.matrix[:], "Coat": p.coat[:], "Wrap": p.wrap[:], "Texels": p.texels[:],
	}
	for name, value := range look.Uniforms {
		p.options.Uniforms[name] = value
	}
	return p, nil
}

// Mirror draws what water will reflect in the next picture.
func (p *Passes) Mirror(b *batch.Batch) {
	p.measure(&p.mirror, b)
	p.clear(p.mirror.colour)
	p.solids(&p.mirror, b)
	p.mirror.fresh = true
}

// Picture draws a batch over sky and ground, as they are at a time in seconds.
// All water is within a box. The image is valid until the next call.
func (p *Passes) Picture(b *batch.Batch, wet batch.Box, seconds float32) *ebiten.Image {
	t := &p.main
	p.measure(t, b)
	p.air[2], p.sizes[3] = seconds, 0
	reflection := t.depth
	if p.mirror.fresh {
		reflection, p.sizes[3], p.mirror.fresh = p.mirror.colour, float32(p.mirror.colour.Bounds().Dy())/b.Height, false
	}
	b.Backdrop(&p.backdrop, 1, b.Whole())
	p.draw(sky, t.colour, t.depth, &p.backdrop, ebiten.BlendCopy)
	dry := b.Whole().Around(wet)
	b.Backdrop(&p.backdrop, -1, dry[:]...)
	p.draw(land, t.colour, t.depth, &p.backdrop, ebiten.BlendCopy)
	b.Backdrop(&p.backdrop, -1, wet)
	p.draw(water, t.colour, reflection, &p.backdrop, ebiten.BlendCopy)
	p.solids(t, b)
	p.draw(shadow, t.colour, t.depth, &b.Shadows, ebiten.BlendSourceOver)
	for i := range b.Glass {
		if l := &b.Glass[i]; l.Texture != nil {
			p.layer(textured, t.colour, t.depth, l, over(ebiten.BlendFactorOne))
		} else {
			p.draw(glass, t.colour, t.depth, &l.Triangles, ebiten.BlendSourceOver)
		}
	}
	p.backdrop.Cover(b.Whole())
	p.draw(smooth, t.spare, t.colour, &p.backdrop, ebiten.BlendCopy)
	return t.spare
}

// measure turns to a batch's lens, and finds the nearest depth at each pixel.
func (p *Passes) measure(t *target, b *batch.Batch) {
	p.eye, p.rays, p.sizes[2] = b.Eye, b.Rays(), 1/b.Focal
	t.resize(image.Pt(int(b.Width), int(b.Height)))
	p.clear(t.spare)
	p.draw(meshCoarse, t.spare, nil, &b.Meshes, keepNearest)
	p.draw(ballCoarse, t.spare, nil, &b.Balls, keepNearest)
	p.depths(meshCoarse, cutCoarse, t.spare, nil, b.Textured)
	p.clear(t.depth)
	p.draw(meshExact, t.depth, t.spare, &b.Meshes, keepNearest)
	p.draw(ballExact, t.depth, t.spare, &b.Balls, keepNearest)
	p.depths(meshExact, cutExact, t.depth, t.spare, b.Textured)
}

// depths draws one half of the depth of some layers. Only those with a cutoff need their textures for it.
func (p *Passes) depths(whole, cut pass, dst, src *ebiten.Image, layers batch.Layers) {
	for i := range layers {
		if l := &layers[i]; l.Cutoff > 0 {
			p.layer(cut, dst, src, l, keepNearest)
		} else {
			p.draw(whole, dst, src, &l.Triangles, keepNearest)
		}
	}
}

func (p *Passes) solids(t *target, b *batch.Batch) {
	p.draw(mesh, t.colour, t.depth, &b.Meshes, ebiten.BlendSourceOver)
	p.draw(ball, t.colour, t.depth, &b.Balls, ebiten.BlendSourceOver)
	for i := range b.Textured {
		l, blend := &b.Textured[i], ebiten.BlendSourceOver
		if l.Finish > float32(view.Glowing) && !b.Mirror {
			blend = over(ebiten.BlendFactorOneMinusSourceAlpha)
		}
		p.layer(textured, t.colour, t.depth, l, blend)
	}
}

// layer draws with a texture in the place of the noise, which no mesh needs.
func (p *Passes) layer(which pass, dst, src *ebiten.Image, l *batch.Layer, blend ebiten.Blend) {
	t, noise := l.Texture.(*texture), p.options.Images[1]
	p.coat, p.wrap, p.texels = l.Coat().Vec3(l.Finish), mgl32.Vec2{float32(l.Wrap[0]), float32(l.Wrap[1])}, t.texels
	p.options.Images[1] = t.image
	p.draw(which, dst, src, &l.Triangles, blend)
	p.options.Images[1] = noise
}

func (p *Passes) clear(img *ebiten.Image) {
	img.Clear()
	p.Calls++
}

func (p *Passes) draw(which pass, dst, src *ebiten.Image, t *batch.Triangles, blend ebiten.Blend) {
	if len(t.Indices) == 0 {
		return
	}
	p.options.Images[0], p.options.Blend = src, blend
	dst.DrawTrianglesShader32(t.Vertices, t.Indices, p.shaders[which], &p.options)
	p.Calls++
}

// Close frees the shaders and textures.
func (p *Passes) Close() {
	for _, s := range p.shaders {
		s.Deallocate()
	}
	for _, img := range p.options.Images[1:] {
		img.Deallocate()
	}
	p.main.free()
	p.mirror.free()
}

// Stretch covers dst with a picture.
func (p *Passes) Stretch(dst, picture *ebiten.Image) {
	to, from := dst.Bounds(), picture.Bounds()
	p.backdrop.Cover(batch.Box{Left: float32(to.Min.X), Top: float32(to.Min.Y), Right: float32(to.Max.X), Bottom: float32(to.Max.Y)})
	for i := range p.backdrop.Vertices {
		v := &p.backdrop.Vertices[i]
		v.SrcX = (v.DstX - float32(to.Min.X)) * float32(from.Dx()) / float32(to.Dx())
		v.SrcY = (v.DstY - float32(to.Min.Y)) * float32(from.Dy()) / float32(to.Dy())
	}
	p.draw(stretch, dst, picture, &p.backdrop, ebiten.BlendCopy)
}
