package modelfile

import (
	"bytes"
	"cmp"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// This follows the glTF 2.0 specification of the Khronos Group.

const (
	glbMark            = "glTF"
	glbJSON, glbBinary = 0x4e4f534a, 0x004e4942
	// maxListed bounds the objects in the JSON, each of which takes far more memory than its text may.
	maxListed = 2_000_000
	// maxPrimitives bounds how often meshes are looked at, which a mesh that many nodes share multiplies.
	maxPrimitives = 2_000_000
	maxDepth      = 256
)

// The modes of a primitive that make triangles.
const triangles, strip, fan = 4, 5, 6

// understood are the extensions that are read, or that change nothing that Tandem draws.
var understood = []string{
	"KHR_texture_transform", "KHR_mesh_quantization", "KHR_materials_unlit", "KHR_materials_pbrSpecularGlossiness",
	"KHR_materials_transmission", "KHR_materials_ior", "KHR_materials_specular", "KHR_xmp_json_ld",
}

// compressions are the extensions without which there is no geometry.
var compressions = map[string]string{"KHR_draco_mesh_compression": "Draco", "EXT_meshopt_compression": "meshopt", "KHR_meshopt_compression": "meshopt"}

type document struct {
	Asset                              struct{ Version string }
	ExtensionsUsed, ExtensionsRequired []string
	Scene                              int
	Scenes                             []struct{ Nodes []int }
	Nodes                              []node
	Meshes                             []mesh
	Accessors                          []accessor
	BufferViews                        []bufferView
	Buffers                            []struct{ URI string }
	Materials                          []gltfMaterial
	Textures                           []texture
	Samplers                           []struct{ WrapS, WrapT int }
	Images                             []gltfImage
	Animations, Skins                  []struct{}
}

type node struct {
	Name               string
	Children           []int
	Mesh, Skin         *int
	Matrix             *[16]float64
	Translation, Scale *[3]float64
	Rotation           *[4]float64
}

type mesh struct {
	Name       string
	Primitives []primitive
}

type primitive struct {
	Attributes              map[string]int
	Indices, Material, Mode *int
	Targets                 []struct{}
}

type gltfReader struct {
	*reader
	document
	// binary is a GLB's own buffer, and buffers are those that have been loaded.
	binary  []byte
	buffers map[int][]byte
	looks   map[int]look
	visited map[int]bool
	work    int
}

func isGLTF(data []byte) bool {
	start := bytes.TrimSpace(text(data[:min(len(data), 256)]))
	return !isExactBinarySTL(data) && (bytes.HasPrefix(data, []byte(glbMark)) || bytes.HasPrefix(start, []byte("{")) && bytes.Contains(data, []byte(`"asset"`)))
}

func (r *reader) readGLTF(data []byte) (err error) {
	g := &gltfReader{reader: r, buffers: map[int][]byte{}, looks: map[int]look{}, visited: map[int]bool{}}
	if bytes.HasPrefix(data, []byte(glbMark)) {
		if data, g.binary, err = splitGLB(data); err != nil {
			return err
		}
	}
	if data = text(data); bytes.Count(data, []byte("{"))+bytes.Count(data, []byte(","))/8 > maxListed {
		return fmt.Errorf("it lists more than %d things; join some of its parts", maxListed)
	}
	if err = g.parse(data); strings.HasPrefix(g.Asset.Version, "1") {
		return errOldGLTF
	} else if err != nil {
		return fmt.Errorf("this is not glTF, or it is damaged: %w", err)
	}
	if err := g.checkExtensions(); err != nil {
		return err
	}
	for _, root := range g.roots() {
		if err := g.readNode(root, identity, "", 0); err != nil {
			return err
		}
	}
	return nil
}

// parse takes an integer that is written as 1.0, as the specification allows. Writing the JSON again makes that 1.
func (d *document) parse(data []byte) error {
	err := json.Unmarshal(data, d)
	var tree any
	if wrong, ok := errors.AsType[*json.UnmarshalTypeError](err); ok && strings.HasPrefix(wrong.Value, "number ") && json.Unmarshal(data, &tree) == nil {
		data, _ = json.Marshal(tree) // It came from JSON.
		return json.Unmarshal(data, d)
	}
	return err
}

var errOldGLTF = errors.New("this is glTF 1, which Tandem cannot read; export it as glTF 2")

func splitGLB(data []byte) (document, buffer []byte, err error) {
	const header, chunkHeader = 12, 8
	if len(data) >= header && binary.LittleEndian.Uint32(data[4:]) < 2 {
		return nil, nil, errOldGLTF
	} else if len(data) < header || uint64(binary.LittleEndian.Uint32(data[8:])) > uint64(len(data)) {
		return nil, nil, errors.New("the file is cut short")
	}
	for rest := data[header:max(header, binary.LittleEndian.Uint32(data[8:]))]; len(rest) >= chunkHeader; {
		length, kind := binary.LittleEndian.Uint32(rest), binary.LittleEndian.Uint32(rest[4:])
		if rest = rest[chunkHeader:]; uint64(length) > uint64(len(rest)) {
			return nil, nil, errors.New("a chunk is longer than the file")
		}
		if kind == glbJSON && document == nil {
			document = rest[:length]
		} else if kind == glbBinary && buffer == nil {
			buffer = rest[:length]
		}
		rest = rest[length:]
	}
	return document, buffer, nil
}

func (g *gltfReader) checkExtensions() error {
	for _, name := range g.ExtensionsRequired {
		if compression := compressions[name]; compression != "" {
			return fmt.Errorf("it is compressed with %s, which Tandem cannot read; export it without compression", compression)
		}
	}
	for _, name := range slices.Concat(g.ExtensionsRequired, g.ExtensionsUsed) {
		if !slices.Contains(understood, name) && compressions[name] == "" {
			g.warn("The extension %s was left out.", label(name))
		}
	}
	if len(g.Animations)+len(g.Skins) > 0 {
		g.warn("Animation was left out.")
	}
	return nil
}

// roots are those of the scene or, in a file with none, the nodes that are nobody's child.
func (g *gltfReader) roots() (roots []int) {
	if scene := at(g.Scenes, &g.Scene); scene != nil {
		if len(g.Scenes) > 1 {
			g.warn("Only one of the file's %d scenes is shown.", len(g.Scenes))
		}
		return scene.Nodes
	}
	isChild := map[int]bool{}
	for _, n := range g.Nodes {
		for _, child := range n.Children {
			isChild[child] = true
		}
	}
	for i := range g.Nodes {
		if !isChild[i] {
			roots = append(roots, i)
		}
	}
	return roots
}

// at returns nil if there is no index, or nothing has it.
func at[T any](list []T, index *int) *T {
	if index == nil || *index < 0 || *index >= len(list) {
		return nil
	}
	return &list[*index]
}

// readNode gives a node with no name of its own its mesh's, or else its parent's.
func (g *gltfReader) readNode(index int, parent affine, parentName string, depth int) error {
	n := at(g.Nodes, &index)
	switch {
	case n == nil:
		return fmt.Errorf("it names node %d, and has %d", index, len(g.Nodes))
	case g.visited[index] || depth > maxDepth:
		return fmt.Errorf("node %d has two parents, is its own ancestor, or is more than %d deep", index, maxDepth)
	}
	g.visited[index] = true
	place := parent.times(n.local())
	if m := at(g.Meshes, n.Mesh); m != nil {
		g.beginPart(cmp.Or(n.Name, m.Name, parentName))
		own := place
		if n.Skin != nil {
			// A skinned mesh is placed by its joints alone.
			own = identity
		}
		for i := range m.Primitives {
			if err := g.readPrimitive(&m.Primitives[i], own); err != nil {
				return fmt.Errorf("mesh %d: %w", *n.Mesh, err)
			}
		}
	} else if n.Mesh != nil {
		return fmt.Errorf("it names mesh %d, and has %d", *n.Mesh, len(g.Meshes))
	}
	for _, child := range n.Children {
		if err := g.readNode(child, place, cmp.Or(n.Name, parentName), depth+1); err != nil {
			return err
		}
	}
	return nil
}

func (g *gltfReader) readPrimitive(p *primitive, place affine) error {
	if g.work++; g.work > maxPrimitives {
		return fmt.Errorf("the model has more than %d pieces; join some", maxPrimitives)
	}
	mode := *cmp.Or(p.Mode, new(triangles))
	if mode < triangles || mode > fan {
		g.warn("Lines and points were left out.")
		return nil
	} else if len(p.Targets) > 0 {
		g.warn("Morph targets were left out.")
	}
	positions, err := g.attribute(p, "POSITION")
	if positions == nil {
		return err
	}
	indices, err := g.indices(p, positions.count)
	if len(indices) < 3 {
		return err
	}
	look := g.look(p.Material)
	corner, err := g.addVertices(p, positions, int(slices.Min(indices)), int(slices.Max(indices)), place, look)
	step, flipped := 1, place.determinant() < 0
	if mode == triangles {
		step = 3
	}
	for i := 0; err == nil && i+2 < len(indices); i += step {
		picked := [3]int32(indices[i:])
		if mode == fan {
			picked[0] = indices[0]
		}
		if flipped != (mode == strip && i%2 == 1) {
			picked[1], picked[2] = picked[2], picked[1]
		}
		err = g.addTriangle([3]Corner{corner(picked[0]), corner(picked[1]), corner(picked[2])}, look.material)
	}
	return err
}

// addVertices adds those from one index to another, and returns how to find the corner of each.
func (g *gltfReader) addVertices(p *primitive, positions *values, low, high int, place affine, look look) (func(int32) Corner, error) {
	normals, badNormals := g.attribute(p, "NORMAL")
	colours, badColours := g.attribute(p, "COLOR_0")
	uvs, badUVs := g.attribute(p, fmt.Sprint("TEXCOORD_", look.uvSet))
	if err := cmp.Or(badNormals, badColours, badUVs, g.roomFor(high+1-low)); err != nil {
		return nil, err
	}
	for _, other := range []*values{normals, colours, uvs} {
		if other != nil && other.count <= high {
			return nil, errors.New("its attributes have different lengths")
		}
	}
	start, turn := Corner{int32(len(g.Positions) - low), int32(len(g.Normals) - low), int32(len(g.UVs) - low)}, place.forNormals()
	for i := low; i <= high; i++ {
		colour := white
		if colours != nil {
			colour = sRGB(colours.at(i))
		}
		if err := g.addPosition(place.apply(positions.at(i)), colour); err != nil {
			return nil, err
		}
		if normals != nil {
			g.Normals = append(grown(g.Normals), finite(turn.apply(normals.at(i)).Unit()))
		}
		if uvs != nil {
			uv := finite(look.uv.apply(uvs.at(i)))
			g.UVs = append(grown(g.UVs), [2]float32{float32(uv.X), float32(uv.Y)})
		}
	}
	return func(i int32) Corner {
		c := Corner{start.Position + i, None, None}
		if normals != nil {
			c.Normal = start.Normal + i
		}
		if uvs != nil {
			c.UV = start.UV + i
		}
		return c
	}, nil
}

func finite(v vec.Vec) vec.Vec {
	if inReach(v) {
		return v
	}
	return vec.Vec{}
}

// affine is where the three axes and the origin go.
type affine struct{ x, y, z, origin vec.Vec }

var identity = affine{x: vec.New(1, 0, 0), y: vec.New(0, 1, 0), z: vec.New(0, 0, 1)}

func (n *node) local() affine {
	if m := n.Matrix; m != nil {
		return affine{vec.New(m[0], m[1], m[2]), vec.New(m[4], m[5], m[6]), vec.New(m[8], m[9], m[10]), vec.New(m[12], m[13], m[14])}
	}
	t, s, r := cmp.Or(n.Translation, new([3]float64)), cmp.Or(n.Scale, &[3]float64{1, 1, 1}), cmp.Or(n.Rotation, &[4]float64{3: 1})
	q := vec.Quat{X: r[0], Y: r[1], Z: r[2], W: r[3]}.Unit()
	return affine{q.Rotate(vec.New(s[0], 0, 0)), q.Rotate(vec.New(0, s[1], 0)), q.Rotate(vec.New(0, 0, s[2])), vec.New(t[0], t[1], t[2])}
}

func (a affine) turn(v vec.Vec) vec.Vec {
	return a.x.Scale(v.X).AddScaled(a.y, v.Y).AddScaled(a.z, v.Z)
}
func (a affine) apply(v vec.Vec) vec.Vec { return a.turn(v).Add(a.origin) }
func (a affine) determinant() float64    { return a.x.Dot(a.y.Cross(a.z)) }

func (a affine) times(b affine) affine {
	return affine{a.turn(b.x), a.turn(b.y), a.turn(b.z), a.apply(b.origin)}
}

// forNormals is the inverse transpose, but for its length.
func (a affine) forNormals() affine {
	n := affine{x: a.y.Cross(a.z), y: a.z.Cross(a.x), z: a.x.Cross(a.y)}
	if a.determinant() < 0 {
		return affine{x: n.x.Neg(), y: n.y.Neg(), z: n.z.Neg()}
	}
	return n
}
