package wire

import (
	"encoding/binary"
	"fmt"
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// vertexSize is a position, a normal and a colour.
const vertexSize = 28

// maxMeshes leaves room for the avatars' meshes, which are added afterwards.
const maxMeshes = math.MaxUint16 - 1000

// EncodeStage returns a stage's wire form.
func EncodeStage(s *view.Stage) *pb.Stage {
	out := &pb.Stage{
		Title: s.Title, Min: encodeVector(s.Min), Max: encodeVector(s.Max),
		Sky: &pb.Sky{
			Zenith: encodeColour(s.Sky.Zenith), Horizon: encodeColour(s.Sky.Horizon), Sunlight: encodeColour(s.Sky.Sunlight),
			Fill: encodeColour(s.Sky.Fill), Sun: encodeVector(s.Sky.Sun), Haze: s.Sky.Haze, Clouds: s.Sky.Clouds,
		},
		Ground: &pb.Ground{Base: encodeSurface(s.Ground.Base), Extent: s.Ground.Extent},
	}
	for _, layer := range s.Ground.Layers {
		out.Ground.Layers = append(out.Ground.Layers, encodeSurface(layer))
	}
	if m := s.Ground.Map; m != nil {
		out.Ground.Map = EncodeImage(m.Pix, m.Stride, m.Rect.Dx(), m.Rect.Dy())
	}
	for i := range s.Meshes {
		out.Meshes = append(out.Meshes, encodeMesh(&s.Meshes[i]))
	}
	encodeMaterials(s.Meshes, out)
	for i := range s.Scenery {
		out.Scenery = append(out.Scenery, encodeInstance(&s.Scenery[i]))
	}
	return out
}

// DecodeStage returns a stage that is safe to draw, or says what is wrong with it.
func DecodeStage(in *pb.Stage) (*view.Stage, error) {
	var c checker
	sky, ground := in.GetSky(), in.GetGround()
	s := &view.Stage{
		Title: in.GetTitle(), Min: c.vector(in.GetMin()), Max: c.vector(in.GetMax()),
		Sky: view.Sky{
			Zenith: decodeColour(sky.GetZenith()), Horizon: decodeColour(sky.GetHorizon()), Sunlight: decodeColour(sky.GetSunlight()),
			Fill: decodeColour(sky.GetFill()), Sun: c.vector(sky.GetSun()), Haze: c.number(sky.GetHaze()), Clouds: c.number(sky.GetClouds()),
		},
		Ground: view.Ground{Base: c.surface(ground.GetBase()), Extent: c.number(ground.GetExtent())},
	}
	c.require(len(ground.GetLayers()) <= len(s.Ground.Layers), "the number of the ground's layers")
	for i := range min(len(ground.GetLayers()), len(s.Ground.Layers)) {
		s.Ground.Layers[i] = c.surface(ground.GetLayers()[i])
	}
	if m := ground.GetMap(); m != nil {
		pixels, err := DecodeImage(m)
		if err != nil {
			return nil, fmt.Errorf("reading a stage's ground: %w", err)
		}
		s.Ground.Map = &image.NRGBA{Pix: pixels, Stride: 4 * int(m.Width), Rect: image.Rect(0, 0, int(m.Width), int(m.Height))}
	}
	c.require(len(in.GetMeshes()) > int(view.MeshDisc) && len(in.GetMeshes()) <= maxMeshes, "the number of meshes")
	materials := c.materials(in)
	for _, mesh := range in.GetMeshes() {
		c.require(uint64(mesh.GetFar()) < uint64(len(in.GetMeshes())), "a far mesh")
		s.Meshes = append(s.Meshes, c.mesh(mesh, pick(&c, materials, mesh.GetMaterial(), "a mesh's material")))
	}
	for _, instance := range in.GetScenery() {
		s.Scenery = append(s.Scenery, c.instance(instance, s))
	}
	if c.err != nil {
		return nil, fmt.Errorf("reading a stage: %w", c.err)
	}
	return s, nil
}

func encodeSurface(s view.Surface) *pb.Surface {
	return &pb.Surface{Texture: uint32(s.Texture), Colour: encodeColour(s.Colour), Accent: encodeColour(s.Accent)}
}

func (c *checker) surface(s *pb.Surface) view.Surface {
	texture := view.Texture(c.choice(s.GetTexture(), uint8(view.Tiles), "a texture"))
	return view.Surface{Texture: texture, Colour: decodeColour(s.GetColour()), Accent: decodeColour(s.GetAccent())}
}

func encodeMesh(m *view.Mesh) *pb.Mesh {
	out := &pb.Mesh{Name: m.Name, Radius: m.Radius, Far: uint32(m.Far)}
	for _, v := range m.Vertices {
		for _, x := range append(v.Position[:], v.Normal[:]...) {
			out.Vertices = binary.LittleEndian.AppendUint32(out.Vertices, math.Float32bits(x))
		}
		out.Vertices = append(out.Vertices, v.Colour.R, v.Colour.G, v.Colour.B, v.Colour.A)
	}
	for _, uv := range m.UVs {
		out.Uvs = binary.LittleEndian.AppendUint32(binary.LittleEndian.AppendUint32(out.Uvs, math.Float32bits(uv[0])), math.Float32bits(uv[1]))
	}
	for _, index := range m.Indices {
		out.Indices = binary.LittleEndian.AppendUint16(out.Indices, index)
	}
	return out
}

func (c *checker) mesh(in *pb.Mesh, material *view.Material) view.Mesh {
	m := view.Mesh{Name: in.GetName(), Radius: c.number(in.GetRadius()), Far: view.MeshID(in.GetFar()), Material: material}
	c.require(len(in.GetVertices())%vertexSize == 0 && len(in.GetIndices())%6 == 0, "the length of a mesh")
	for b := in.GetVertices(); len(b) >= vertexSize; b = b[vertexSize:] {
		var x [6]float32
		for i := range x {
			x[i] = c.float(b[4*i:])
		}
		m.Vertices = append(m.Vertices, view.Vertex{Position: mgl32.Vec3(x[:3]), Normal: mgl32.Vec3(x[3:]), Colour: color.NRGBA{b[24], b[25], b[26], b[27]}})
	}
	for b := in.GetUvs(); len(b) >= 8; b = b[8:] {
		m.UVs = append(m.UVs, mgl32.Vec2{c.float(b), c.float(b[4:])})
	}
	c.require(len(in.GetUvs()) == 8*len(m.Vertices) || len(in.GetUvs()) == 0 && (material == nil || material.Picture == nil), "the number of a mesh's UVs")
	for b := in.GetIndices(); len(b) >= 2; b = b[2:] {
		index := binary.LittleEndian.Uint16(b)
		c.require(int(index) < len(m.Vertices), "a triangle's corner")
		m.Indices = append(m.Indices, index)
	}
	return m
}

func (c *checker) float(b []byte) float32 {
	return c.number(math.Float32frombits(binary.LittleEndian.Uint32(b)))
}
