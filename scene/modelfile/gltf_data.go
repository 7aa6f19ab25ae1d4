package modelfile

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"net/url"
	"sort"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// The types of a component, by OpenGL's numbers.
const (
	signedByte    = 5120
	unsignedByte  = 5121
	signedShort   = 5122
	unsignedShort = 5123
	unsignedInt   = 5125
	float         = 5126
)

var (
	componentBytes = map[int]int{signedByte: 1, unsignedByte: 1, signedShort: 2, unsignedShort: 2, unsignedInt: 4, float: 4}
	componentCount = map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4}
)

type accessor struct {
	BufferView                       *int
	ByteOffset, ComponentType, Count int
	Type                             string
	Normalized                       bool
	Sparse                           *struct {
		Count           int
		Indices, Values accessor
	}
}

type bufferView struct {
	Buffer, ByteOffset, ByteLength, ByteStride int
}

// values reads an accessor in place. With no data, they are all 0.
type values struct {
	data                          []byte
	count, stride, kind, size, of int
	normalized                    bool
	// replaced has the indices, which ascend, whose values are those of replacements.
	replaced, replacements *values
}

// load returns what a URI names: its own data, or a file in the model's folder. Nothing is fetched.
func (g *gltfReader) load(uri string) ([]byte, error) {
	if strings.HasPrefix(uri, "data:") {
		_, encoded, found := strings.Cut(uri, ";base64,")
		if !found {
			return nil, errors.New("its data is not base64")
		}
		return base64.RawStdEncoding.DecodeString(strings.TrimRight(encoded, "="))
	}
	// Exporters often leave a name unescaped.
	if unescaped, err := url.PathUnescape(uri); err == nil {
		uri = unescaped
	}
	data, _, err := g.openBeside(g.name, uri)
	return data, err
}

func (g *gltfReader) view(index *int) (data []byte, stride int, err error) {
	v := at(g.BufferViews, index)
	if v == nil || at(g.Buffers, &v.Buffer) == nil {
		return nil, 0, errors.New("it names a buffer that it does not have")
	}
	data, loaded := g.buffers[v.Buffer]
	if uri := g.Buffers[v.Buffer].URI; uri == "" {
		data = g.binary
	} else if !loaded {
		if data, err = g.load(uri); err != nil {
			return nil, 0, fmt.Errorf("cannot read its buffer %.60q: %w; keep the two together, or export one GLB file", uri, err)
		}
		g.buffers[v.Buffer] = data
	}
	if v.ByteOffset < 0 || v.ByteLength < 0 || v.ByteOffset > len(data) || v.ByteLength > len(data)-v.ByteOffset {
		return nil, 0, errors.New("a buffer is shorter than the file says")
	}
	return data[v.ByteOffset:][:v.ByteLength], v.ByteStride, nil
}

func (g *gltfReader) values(a accessor) (v *values, err error) {
	v = &values{count: a.Count, kind: a.ComponentType, size: componentBytes[a.ComponentType], of: componentCount[a.Type], normalized: a.Normalized}
	if v.size*v.of == 0 || a.Count < 0 || a.Count > math.MaxInt32 || a.ByteOffset < 0 {
		return nil, fmt.Errorf("an accessor has %d of the type %.10q and %d", a.Count, a.Type, a.ComponentType)
	}
	if a.BufferView != nil {
		if v.data, v.stride, err = g.view(a.BufferView); err != nil {
			return nil, err
		}
		v.stride = cmp.Or(v.stride, v.size*v.of)
		if v.stride < 0 || v.stride > 252 || a.ByteOffset > len(v.data) || int64(a.Count-1)*int64(v.stride)+int64(v.size*v.of) > int64(len(v.data)-a.ByteOffset) {
			return nil, errors.New("an accessor reaches past its buffer")
		}
		v.data = v.data[a.ByteOffset:]
	}
	if s := a.Sparse; s != nil {
		v.replaced, err = g.values(accessor{BufferView: s.Indices.BufferView, ByteOffset: s.Indices.ByteOffset, ComponentType: s.Indices.ComponentType, Count: s.Count, Type: "SCALAR"})
		if err == nil {
			v.replacements, err = g.values(accessor{BufferView: s.Values.BufferView, ByteOffset: s.Values.ByteOffset, ComponentType: v.kind, Count: s.Count, Type: a.Type, Normalized: a.Normalized})
		}
	}
	if err != nil {
		return nil, err
	}
	return v, nil
}

func (g *gltfReader) accessor(index int) (*values, error) {
	a := at(g.Accessors, &index)
	if a == nil {
		return nil, fmt.Errorf("it names accessor %d, and has %d", index, len(g.Accessors))
	}
	return g.values(*a)
}

// attribute returns nil if the primitive does not have it.
func (g *gltfReader) attribute(p *primitive, name string) (*values, error) {
	if index, found := p.Attributes[name]; found {
		return g.accessor(index)
	}
	return nil, nil
}

// indices counts through the vertices if the primitive has none.
func (g *gltfReader) indices(p *primitive, vertices int) (indices []int32, err error) {
	listed := &values{count: vertices}
	if p.Indices != nil {
		if listed, err = g.accessor(*p.Indices); err != nil {
			return nil, err
		}
	}
	if listed.count > 3*g.maxTriangles+2 {
		return nil, fmt.Errorf("a mesh may have at most %d triangles; simplify it", g.maxTriangles)
	}
	indices = make([]int32, listed.count)
	for i := range indices {
		index := float64(i)
		if p.Indices != nil {
			index = listed.at(i).X
		}
		if !(index >= 0 && index < float64(vertices)) {
			return nil, fmt.Errorf("it names vertex %v, and has %d", index, vertices)
		}
		indices[i] = int32(index)
	}
	return indices, nil
}

// at returns the first three components of a value.
func (v *values) at(i int) vec.Vec {
	if r := v.replaced; r != nil {
		if j := sort.Search(r.count, func(j int) bool { return r.at(j).X >= float64(i) }); j < r.count && r.at(j).X == float64(i) {
			return v.replacements.at(j)
		}
	}
	var n [3]float64
	for c := 0; c < min(v.of, 3) && v.data != nil; c++ {
		n[c] = v.component(v.data[i*v.stride+c*v.size:])
	}
	return vec.New(n[0], n[1], n[2])
}

func (v *values) component(data []byte) float64 {
	var n, most float64
	switch v.kind {
	case signedByte:
		n, most = float64(int8(data[0])), math.MaxInt8
	case unsignedByte:
		n, most = float64(data[0]), math.MaxUint8
	case signedShort:
		n, most = float64(int16(binary.LittleEndian.Uint16(data))), math.MaxInt16
	case unsignedShort:
		n, most = float64(binary.LittleEndian.Uint16(data)), math.MaxUint16
	case unsignedInt:
		return float64(binary.LittleEndian.Uint32(data))
	default:
		return float64(math.Float32frombits(binary.LittleEndian.Uint32(data)))
	}
	if v.normalized {
		return max(n/most, -1)
	}
	return n
}
