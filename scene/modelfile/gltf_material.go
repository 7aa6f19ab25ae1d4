package modelfile

import (
	"cmp"
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// glassAlpha stands for a material that lets all light through, which would otherwise not be seen.
const glassAlpha = 0.3

var wraps = map[int]Wrap{33071: Clamp, 33648: Mirror}

type gltfMaterial struct {
	Name                 string
	PBRMetallicRoughness struct {
		BaseColorFactor  *[4]float64
		BaseColorTexture *textureInfo
		RoughnessFactor  *float64
	}
	NormalTexture, OcclusionTexture, EmissiveTexture *struct{}

	AlphaMode   string
	AlphaCutoff *float32
	DoubleSided bool
	Extensions  struct {
		Unlit        *struct{}                            `json:"KHR_materials_unlit"`
		Transmission struct{ TransmissionFactor float64 } `json:"KHR_materials_transmission"`
		Specular     struct {
			DiffuseFactor  *[4]float64
			DiffuseTexture *textureInfo
		} `json:"KHR_materials_pbrSpecularGlossiness"`
	}
}

type textureInfo struct {
	Index, TexCoord int
	Extensions      struct {
		Transform struct {
			Offset   [2]float64
			Rotation float64
			Scale    *[2]float64
			TexCoord *int
		} `json:"KHR_texture_transform"`
	}
}

type texture struct{ Sampler, Source *int }

type gltfImage struct {
	Name, URI  string
	BufferView *int
}

// look is a material, and how a primitive's UVs are found for it.
type look struct {
	material int32
	uvSet    int
	uv       affine
}

func (g *gltfReader) look(index *int) look {
	m := at(g.Materials, index)
	if m == nil {
		return look{material: None, uv: identity}
	} else if l, known := g.looks[*index]; known {
		return l
	}
	pbr, extensions := &m.PBRMetallicRoughness, &m.Extensions
	factor := cmp.Or(extensions.Specular.DiffuseFactor, pbr.BaseColorFactor, &[4]float64{1, 1, 1, 1})
	c := sRGB(vec.New(factor[0], factor[1], factor[2]))
	made := Material{
		Name: m.Name, Colour: color.NRGBA{R: level(c.X), G: level(c.Y), B: level(c.Z), A: level(factor[3])}, Picture: None,
		Blend: m.AlphaMode == "BLEND", Unlit: extensions.Unlit != nil, TwoSided: m.DoubleSided, Glossy: *cmp.Or(pbr.RoughnessFactor, new(1.0)) < 0.5,
	}
	switch {
	case extensions.Transmission.TransmissionFactor > 0:
		made.Blend, made.Colour.A = true, level(max(glassAlpha, 1-extensions.Transmission.TransmissionFactor))
	case m.AlphaMode == "MASK":
		made.Cutoff = *cmp.Or(m.AlphaCutoff, new(float32(0.5)))
	case !made.Blend:
		made.Colour.A = 255
	}
	if cmp.Or(m.NormalTexture, m.OcclusionTexture, m.EmissiveTexture) != nil {
		g.warn(otherMaps)
	}
	l := look{uv: identity}
	if info := cmp.Or(extensions.Specular.DiffuseTexture, pbr.BaseColorTexture); info != nil {
		made.Picture, made.Wrap = g.texture(info.Index)
		l.uvSet, l.uv = *cmp.Or(info.Extensions.Transform.TexCoord, &info.TexCoord), info.transform()
	}
	l.material = g.addMaterial(made)
	g.looks[*index] = l
	return l
}

// transform scales, turns and then moves a UV. Its turn is anticlockwise on the picture, whose v runs down.
func (t *textureInfo) transform() affine {
	given := &t.Extensions.Transform
	sin, cos := vec.SinCos(given.Rotation)
	scale := cmp.Or(given.Scale, &[2]float64{1, 1})
	return affine{x: vec.New(cos, -sin, 0).Scale(scale[0]), y: vec.New(sin, cos, 0).Scale(scale[1]), origin: vec.New(given.Offset[0], given.Offset[1], 0)}
}

func (g *gltfReader) texture(index int) (picture int, wrap [2]Wrap) {
	t := cmp.Or(at(g.Textures, &index), new(texture))
	if sampler := at(g.Samplers, t.Sampler); sampler != nil {
		wrap = [2]Wrap{wraps[sampler.WrapS], wraps[sampler.WrapT]}
	}
	image := at(g.Images, t.Source)
	if image == nil {
		g.warn("A texture was left out, since it has no PNG or JPEG picture.")
		return None, wrap
	}
	key := fmt.Sprint("image ", *t.Source)
	name := cmp.Or(image.Name, key)
	if image.URI != "" && !strings.HasPrefix(image.URI, "data:") {
		name = image.URI
	}
	return g.addPicture(key, name, func() ([]byte, error) {
		if image.URI != "" {
			return g.load(image.URI)
		}
		data, _, err := g.view(image.BufferView)
		return data, err
	}), wrap
}

// sRGB encodes a colour that glTF gives in linear light.
func sRGB(linear vec.Vec) vec.Vec {
	encode := func(c float64) float64 {
		if c > 0.0031308 {
			return min(1, vec.Mul(1.055, math.Pow(c, 1/2.4))-0.055)
		} else if c > 0 {
			return 12.92 * c
		}
		return 0
	}
	return vec.New(encode(linear.X), encode(linear.Y), encode(linear.Z))
}
