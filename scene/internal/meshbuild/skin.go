package meshbuild

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/modelfile"
)

// Faces share a vertex if the cosine of the angle between them is above this.
const (
	smoothCrease = 0.35
	flatCrease   = 0.9995
	// maxFan bounds the faces round one point that are compared with each other.
	maxFan = 128
	// mostRepeats bounds a UV.
	mostRepeats = 1e6
)

// skin is a piece's triangles with their normals, about its own origin.
type skin struct {
	corners []corner
	indices []uint16
	// baked says that its tones have the light of its place in them.
	baked bool
}

type corner struct {
	position, normal mgl32.Vec3
	// inward is the middle of a face that it belongs to.
	inward mgl32.Vec3
	// tone multiplies the part's colour. Height is 0 at the piece's foot and 1 at its top.
	tone   mgl32.Vec3
	height float32
	uv     mgl32.Vec2
}

// skins remembers each piece's skin, fine and coarse.
type skins map[skinKey]*skin

type skinKey struct {
	piece  *worldfile.Piece
	coarse bool
}

func (cache skins) of(piece *worldfile.Piece, coarse bool) *skin {
	key := skinKey{piece, coarse && piece.Shape != worldfile.Imported}
	if cache[key] == nil {
		cache[key] = skinOf(piece, shellOf(piece.Form, key.coarse))
	}
	return cache[key]
}

func skinOf(piece *worldfile.Piece, s *shell) *skin {
	normals, middles, fans := s.survey()
	centre, half := piece.Bounds()
	foot, tall := float32(centre.Y-half.Y), float32(math.Max(2*half.Y, 1e-6))
	crease, random := float32(flatCrease), vec.Random(piece.Seed+7)
	if piece.Smooth {
		crease = smoothCrease
	}
	type key struct {
		point    int
		normal   mgl32.Vec3
		uv       mgl32.Vec2
		material int32
	}
	out, known := &skin{}, map[key]uint16{}
	for f, face := range s.faces {
		if normals[f] == (mgl32.Vec3{}) {
			continue
		}
		shade := 1 + float32(piece.Mottle*random.Between(-0.5, 0.5))
		indices, project := make([]uint16, len(face)), projection(piece, normals[f])
		for i, point := range face {
			var sum mgl32.Vec3
			for _, other := range fans[point] {
				if normals[other].Dot(normals[f]) > crease {
					sum = sum.Add(normals[other])
				}
			}
			if sum == (mgl32.Vec3{}) {
				sum = normals[f]
			}
			c := corner{position: s.points[point], normal: unit(sum), inward: middles[f], tone: mgl32.Vec3{shade, shade, shade}}
			c.height, c.uv = mgl32.Clamp((c.position[1]-foot)/tall, 0, 1), project(c.position)
			material := int32(modelfile.None)
			if m := piece.Mesh; m != nil {
				t := &m.Triangles[piece.Faces[f]]
				c.tone, c.uv = m.Colours[t.Corners[i].Position].View().Mul(shade), mgl32.Vec2{}
				if given := t.Corners[i].UV; given >= 0 && piece.Surface.File != nil {
					c.uv = mgl32.Vec2{mgl32.Clamp(m.UVs[given][0], -mostRepeats, mostRepeats), mgl32.Clamp(m.UVs[given][1], -mostRepeats, mostRepeats)}
				}
				if material = t.Material; material != modelfile.None {
					own := m.Materials[material].Colour
					c.tone = mgl32.Vec3{c.tone[0] * float32(own.R), c.tone[1] * float32(own.G), c.tone[2] * float32(own.B)}.Mul(1.0 / 255)
				}
				if given := t.Corners[i].Normal; given >= 0 && m.Normals[given].LenSqr() > 0 {
					c.normal = unit(m.Normals[given].View())
				}
			}
			index, ok := known[key{point, c.normal, c.uv, material}]
			if !ok {
				index, out.corners = uint16(len(out.corners)), append(out.corners, c)
				known[key{point, c.normal, c.uv, material}] = index
			}
			if indices[i] = index; i >= 2 {
				out.indices = append(out.indices, indices[0], indices[i-1], index)
			}
		}
	}
	return out
}

// survey finds each face's normal, which is zero if it has no area, its middle, and the faces round each point.
func (s *shell) survey() (normals, middles []mgl32.Vec3, fans [][]int) {
	normals, middles, fans = make([]mgl32.Vec3, len(s.faces)), make([]mgl32.Vec3, len(s.faces)), make([][]int, len(s.points))
	for f, face := range s.faces {
		var area mgl32.Vec3
		first := s.points[face[0]]
		for i, point := range face {
			area = area.Add(s.points[point].Sub(first).Cross(s.points[face[(i+1)%len(face)]].Sub(first)))
			middles[f] = middles[f].Add(s.points[point].Mul(1 / float32(len(face))))
			if len(fans[point]) < maxFan {
				fans[point] = append(fans[point], f)
			}
		}
		if area.Len() > 1e-12 {
			normals[f] = unit(area)
		}
	}
	return normals, middles, fans
}

// frame is a place in the form that is quickest to apply.
type frame struct {
	axes   mgl32.Mat3 // unit length, and left-handed if mirrored
	origin mgl32.Vec3
	scale  float32
}

func frameOf(at worldfile.Place) frame {
	f := frame{at.Rotation.View().Mat4().Mat3(), at.Position.View(), float32(at.Scale)}
	if at.Mirrored {
		f.axes.SetCol(0, f.axes.Col(0).Mul(-1))
	}
	return f
}

func (f *frame) apply(p mgl32.Vec3) mgl32.Vec3 { return f.origin.Add(f.axes.Mul3x1(p).Mul(f.scale)) }
