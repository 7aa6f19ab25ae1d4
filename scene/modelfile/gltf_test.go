package modelfile

import (
	"encoding/json"
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

func glb(document, buffer string) string {
	document += strings.Repeat(" ", -len(document)&3)
	buffer += strings.Repeat("\x00", -len(buffer)&3)
	body := pack(uint32(len(document)), uint32(glbJSON)) + document + pack(uint32(len(buffer)), uint32(glbBinary)) + buffer
	return glbMark + pack(uint32(2), uint32(12+len(body))) + body
}

// oneMesh is a document with a node and a mesh of four corners, and with some of its keys replaced.
func oneMesh(keys string) string {
	document := map[string]json.RawMessage{}
	_ = json.Unmarshal([]byte(`{"asset":{"version":"2.0"},"nodes":[{"mesh":0}],"meshes":[{"primitives":[{"attributes":{"POSITION":0}}]}],
		"accessors":[{"bufferView":0,"componentType":5126,"type":"VEC3","count":4}],"bufferViews":[{"byteLength":48}],"buffers":[{}]}`), &document)
	_ = json.Unmarshal([]byte("{"+keys+"}"), &document)
	encoded, _ := json.Marshal(document)
	return string(encoded)
}

// assembly has one triangle twice: turned and moved in a group, and mirrored. Its vertices are interleaved, and one is replaced by a sparse value.
const assembly = `{"asset":{"version":"2.0"},"extensionsUsed":["KHR_texture_transform","KHR_lights_punctual"],"scene":0,"scenes":[{"nodes":[0,2]}],
"nodes":[{"name":"gearbox","translation":[10,0,0],"children":[1]},{"mesh":0,"rotation":[0,0,0.7071067811865476,0.7071067811865476],"scale":[2,1,1]},
 {"name":"mirror","mesh":0,"matrix":[-1,0,0,0, 0,1,0,0, 0,0,1,0, 0,0,5,1]}],
"meshes":[{"primitives":[{"attributes":{"POSITION":0,"NORMAL":1,"TEXCOORD_0":2},"indices":3,"material":0}]}],
"materials":[{"name":"pane","alphaMode":"BLEND","doubleSided":true,"pbrMetallicRoughness":{"baseColorFactor":[1,0.2159,0,0.5],"roughnessFactor":0.1,
 "baseColorTexture":{"index":0,"extensions":{"KHR_texture_transform":{"offset":[0.5,0],"rotation":1.5707963267948966,"scale":[2,1]}}}}}],
"textures":[{"source":0,"sampler":0}],"samplers":[{"wrapS":33071,"wrapT":33648}],"images":[{"uri":"my%20pane.png"}],
"accessors":[
 {"bufferView":0,"componentType":5126,"type":"VEC3","count":3,"min":[0,0,0],"max":[1,1,0],
  "sparse":{"count":1,"indices":{"bufferView":2,"componentType":5121},"values":{"bufferView":3}}},
 {"bufferView":0,"byteOffset":12,"componentType":5126,"type":"VEC3","count":3},
 {"bufferView":0,"byteOffset":24,"componentType":5123,"normalized":true,"type":"VEC2","count":3},
 {"bufferView":1,"componentType":5121,"type":"SCALAR","count":3}],
"bufferViews":[{"buffer":0,"byteLength":84,"byteStride":28,"target":34962},{"buffer":0,"byteOffset":84,"byteLength":3,"target":34963},
 {"buffer":0,"byteOffset":87,"byteLength":1},{"buffer":0,"byteOffset":88,"byteLength":12}],
"buffers":[{"byteLength":100}]}`

var assemblyData = pack(
	[]float32{0, 0, 0, 0, 0, 1}, []uint16{0, 0}, []float32{1, 0, 0, 0, 0, 1}, []uint16{65535, 0}, []float32{9, 9, 9, 0, 0, 1}, []uint16{0, 65535},
	[]uint8{0, 1, 2, 2}, []float32{0, 1, 0},
)

// With TANDEM_FIXTURES set to a folder, this leaves its files there, for the Khronos Group's validator.
func TestAnAssemblyKeepsItsNamesTransformsAndMaterials(t *testing.T) {
	fixtures := files{"a.glb": glb(assembly, assemblyData), "my pane.png": picture(2, 2)}
	for name, data := range fixtures {
		if folder := os.Getenv("TANDEM_FIXTURES"); folder != "" {
			_ = os.WriteFile(filepath.Join(folder, name), []byte(data), 0o600)
		}
	}
	m := load(t, "a.glb", fixtures)
	for i, want := range []vec.Vec{{X: 10}, {X: 10, Y: 2}, {X: 9}, {Z: 5}, {X: -1, Z: 5}, {Y: 1, Z: 5}} {
		if m.Positions[i].Sub(want).Len() > 1e-9 || m.Normals[i].Sub(vec.New(0, 0, 1)).Len() > 1e-9 {
			t.Errorf("vertex %d is at %v, with the normal %v", i, m.Positions[i], m.Normals[i])
		}
	}
	if got := fmt.Sprintf("%v %s %.1f", m.Parts, outline(m), m.UVs[:3]); strings.ReplaceAll(got, "-0.0", "0.0") != "[gearbox mirror] [[0 1 2] [3 5 4]] [[0.5 0.0] [0.5 -2.0] [1.5 0.0]]" {
		t.Errorf("got %s", got)
	}
	want := []Material{{Name: "pane", Colour: color.NRGBA{R: 255, G: 128, A: 128}, Wrap: [2]Wrap{Clamp, Mirror}, Blend: true, TwoSided: true, Glossy: true}}
	if wantWarnings(t, m, "KHR_lights_punctual was left out"); !reflect.DeepEqual(m.Materials, want) || len(m.Pictures) != 1 {
		t.Errorf("the materials are %+v", m.Materials)
	}
}

func TestStripsAndFansFaceOneWay(t *testing.T) {
	for mode, want := range map[int]string{4: "[[0 1 2]]", 5: "[[0 1 2] [1 3 2]]", 6: "[[0 1 2] [0 2 3]]"} {
		document := oneMesh(fmt.Sprintf(`"meshes":[{"primitives":[{"attributes":{"POSITION":0},"mode":%d.0},{"attributes":{"POSITION":0},"mode":1}]}],"animations":[{}]`, mode))
		m := load(t, "a.glb", files{"a.glb": glb(document, pack(make([]float32, 12)))})
		if wantWarnings(t, m, "Animation", "Lines and points"); outline(m) != want {
			t.Errorf("mode %d gives %s", mode, outline(m))
		}
	}
}
