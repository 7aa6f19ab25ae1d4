package picture

import (
	"image"
	"math"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// modelStrips fill the texture of models' corners, which is 32 MB. renderer.js knows its rows too.
	modelRows   = 1024
	modelStrips = modelRows * textureWidth / stripTexels
	// modelTriangles leaves room in that texture for the coarser levels of what is drawn.
	modelTriangles = 200_000
)

var limits = drawlist.Limits{Triangles: modelStrips * drawlist.StripTriangles, FrameTriangles: 8000, TextureBytes: 256 << 20}

// Decoder has the browser make an ImageBitmap of a PNG or JPEG, at a size. If premultiply is true, its alpha multiplies its colours.
type Decoder func(file []byte, size image.Point, premultiply bool) (any, error)

// device makes resources in the page, by what it adds to the next picture.
type device struct {
	decode Decoder
	// taken marks the strips that meshes have. The search for more goes on from next, so that most meshes get one span.
	taken        [modelStrips]bool
	next         uint32
	lastTexture  int
	corners, set []any
}

// span is the strips from first to before end.
type span struct{ first, end uint32 }

type mesh struct {
	device *device
	spans  []span
}

type texture struct {
	device *device
	id     int
}

func (d *device) Cost(m *view.Mesh) int { return drawlist.Strips(m) * drawlist.StripTriangles }

// Load always finds room, since the store's limit is that of the texture.
func (d *device) Load(from *view.Mesh) drawlist.Resource {
	m := &mesh{device: d}
	for range drawlist.Strips(from) {
		for d.taken[d.next] {
			d.next = (d.next + 1) % modelStrips
		}
		if n := len(m.spans); n == 0 || m.spans[n-1].end != d.next {
			m.spans = append(m.spans, span{d.next, d.next})
		}
		m.spans[len(m.spans)-1].end++
		d.taken[d.next] = true
	}
	words := make([]uint32, 4*stripTexels*drawlist.Strips(from))
	writeCorners(words, from)
	for _, s := range m.spans {
		n := 4 * stripTexels * (s.end - s.first)
		d.corners, words = append(d.corners, Fields{"first": int(s.first) * stripTexels, "texels": words[:n]}), words[n:]
	}
	return m
}

func (m *mesh) Free() {
	for _, s := range m.spans {
		clear(m.device.taken[s.first:s.end])
	}
}

func (d *device) TextureBytes(size image.Point) int { return 4 * size.X * size.Y * 4 / 3 }

func (d *device) Decode(from drawlist.Source, size image.Point) (func() drawlist.Resource, error) {
	fields := Fields{"width": size.X, "height": size.Y}
	var err error
	switch {
	case from.Pixels == nil:
		fields["bitmap"], err = d.decode(from.File, size, from.Clear)
	case from.Pixels.Rect.Size() == size:
		fields = imageFields(from.Pixels)
		fields["premultiply"] = from.Clear
	default:
		// Only a file can be damaged.
		reduced, _ := from.Decode(size)
		fields["pixels"] = reduced.Pix
	}
	if err != nil {
		return nil, err
	}
	return func() drawlist.Resource {
		d.lastTexture++
		d.set = append(d.set, Fields{"id": d.lastTexture, "image": fields})
		return &texture{d, d.lastTexture}
	}, nil
}

func (t *texture) Free() { t.device.set = append(t.device.set, Fields{"id": t.id}) }

// Remote is a moving picture that the page decodes by itself, and knows by this number. Its skin's id is minus that.
type Remote int

func (Remote) Changes(uint64, func(int, *image.RGBA)) uint64 { return 0 }
func (Remote) Patch(int, *image.RGBA)                        {}
func (Remote) Free()                                         {}

// Surface takes only a Remote, since pixels are too many to pass through the session's thread.
func (d *device) Surface(p *view.Picture) drawlist.Surface { return p.Moving.(Remote) }

// flush adds to a picture what has changed since the last flush.
func (d *device) flush(picture Fields) {
	for name, changes := range map[string]*[]any{"corners": &d.corners, "skins": &d.set} {
		if earlier, _ := picture[name].([]any); len(*changes) > 0 {
			picture[name], *changes = append(earlier, *changes...), nil
		}
	}
}

// writeCorners gives each corner of each triangle two texels: position and colour; then the normal and the vertex's number in 16 bits each, and UV.
func writeCorners(words []uint32, m *view.Mesh) {
	vertices := make([][8]uint32, len(m.Vertices))
	for i := range m.Vertices {
		v, w := &m.Vertices[i], &vertices[i]
		length := math.MaxInt16 / (v.Normal.Len() + 1e-30)
		normal := func(axis int) uint32 { return uint32(uint16(int32(v.Normal[axis] * length))) }
		w[0], w[1], w[2] = math.Float32bits(v.Position[0]), math.Float32bits(v.Position[1]), math.Float32bits(v.Position[2])
		w[3] = uint32(v.Colour.R) | uint32(v.Colour.G)<<8 | uint32(v.Colour.B)<<16 | uint32(v.Colour.A)<<24
		if w[4], w[5] = normal(0)|normal(1)<<16, normal(2)|uint32(i)<<16; i < len(m.UVs) {
			w[6], w[7] = math.Float32bits(m.UVs[i][0]), math.Float32bits(m.UVs[i][1])
		}
	}
	for i, index := range m.Indices[:len(m.Indices)/3*3] {
		*(*[8]uint32)(words[8*i:]) = vertices[index]
	}
}
