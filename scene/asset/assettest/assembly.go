// Package assettest makes files such as people add, for tests and benchmarks.
package assettest

import (
	"encoding/binary"
	"encoding/json"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

// AssemblyParts is how many named parts an Assembly has.
const AssemblyParts = 60

type object = map[string]any

// outline is a closed line of radii and heights, anticlockwise, which is turned about the y axis.
type outline []mgl32.Vec2

// The materials.
const aluminium, steel, paint, brass, glass = 0, 1, 2, 3, 4

// Assembly returns a GLB file of a nine-cylinder radial engine, about a metre across. It has no normals, and one part is glass.
// It has 120,000 triangles if asked for those, and otherwise about as many as asked, from 20,000.
func Assembly(triangles int) []byte {
	along := 20 * max(1, int(math.Sqrt(float64(triangles)/120_000)))
	g := glb{along: along, around: max(8, triangles/(2*AssemblyParts*along))}
	// The engine's shaft is along z, and its cylinders point out from that.
	forward := mgl32.HomogRotate3DX(math.Pi / 2)
	g.add("Crankcase", paint, forward, outline{{.04, -.09}, {.15, -.09}, {.19, -.06}, {.19, .06}, {.15, .09}, {.04, .09}}, 0)
	g.add("Shaft", steel, forward, outline{{.01, -.2}, {.035, -.2}, {.035, .24}, {.025, .25}, {.025, .33}, {.01, .33}}, 0)
	g.add("Reduction gear", brass, forward, tube(.035, .105, .11, .14), 0.12)
	g.add("Gear cover", glass, forward, outline{{.135, .09}, {.14, .09}, {.135, .16}, {.09, .2}, {.04, .21}, {.04, .205}, {.088, .195}, {.13, .158}}, 0)
	g.add("Flywheel", steel, forward, outline{{.035, -.15}, {.17, -.15}, {.17, -.17}, {.22, -.17}, {.22, -.11}, {.17, -.11}, {.17, -.13}, {.035, -.13}}, 0.03)
	g.add("Exhaust ring", brass, forward, ring(.4, -.125, .022, along), 0)
	fins := outline{{.035, .18}}
	for i := range 4 {
		y := .2 + .045*float32(i)
		fins = append(fins, mgl32.Vec2{.046, y}, mgl32.Vec2{.068, y + .008}, mgl32.Vec2{.068, y + .018}, mgl32.Vec2{.046, y + .026})
	}
	for i := range 9 {
		out, name := mgl32.HomogRotate3DZ(2*math.Pi*float32(i)/9), func(part string) string { return fmt.Sprint(part, " ", i+1) }
		at := func(x, y, z float32) mgl32.Mat4 { return out.Mul4(mgl32.Translate3D(x, y, z)) }
		g.add(name("Cylinder"), aluminium, out, append(fins[:len(fins):len(fins)], mgl32.Vec2{.035, .37}), 0)
		g.add(name("Piston"), steel, out, tube(.01, .034, .26, .32), 0)
		g.add(name("Head"), paint, out, outline{{.008, .37}, {.062, .37}, {.066, .38}, {.066, .42}, {.055, .445}, {.03, .458}, {.008, .46}}, 0)
		g.add(name("Spark plug"), brass, out, outline{{.002, .45}, {.012, .45}, {.012, .475}, {.007, .478}, {.007, .505}, {.002, .51}}, 0)
		g.add(name("Push rod"), steel, at(0, 0, .075), tube(.003, .007, .15, .41), 0)
		g.add(name("Exhaust pipe"), brass, at(0, .4, 0).Mul4(forward), tube(.012, .016, -.12, -.06), 0)
	}
	return g.file()
}

func tube(inner, outer, low, high float32) outline {
	return outline{{inner, low}, {outer, low}, {outer, high}, {inner, high}}
}

func ring(radius, height, thickness float32, points int) (o outline) {
	for i := range points {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / float64(points))
		o = append(o, mgl32.Vec2{radius + thickness*float32(cos), height + thickness*float32(sin)})
	}
	return o
}

// divided has n points, and keeps the corners.
func (o outline) divided(n int) (all outline) {
	for i, from := range o {
		steps := (i+1)*n/len(o) - i*n/len(o)
		for step := range steps {
			all = append(all, from.Add(o[(i+1)%len(o)].Sub(from).Mul(float32(step)/float32(steps))))
		}
	}
	return all
}

type glb struct {
	along, around                   int
	nodes, meshes, accessors, views []object
	buffer                          []byte
}

// add gives the outer side of a part teeth, which are some share of its radius.
func (g *glb) add(name string, material int, place mgl32.Mat4, o outline, teeth float32) {
	outermost := slices.MaxFunc(o, func(a, b mgl32.Vec2) int { return int(1e6 * (a[0] - b[0])) })[0]
	var points []mgl32.Vec3
	var indices []uint32
	low, high := mgl32.Vec3{9, 9, 9}, mgl32.Vec3{-9, -9, -9}
	for i, p := range o.divided(g.along) {
		for j := range g.around {
			radius := p[0]
			if radius == outermost && j*24/g.around%2 == 0 {
				radius *= 1 + teeth
			}
			sin, cos := math.Sincos(2 * math.Pi * float64(j) / float64(g.around))
			points = append(points, mgl32.Vec3{radius * float32(sin), p[1], radius * float32(cos)})
			for axis, at := range points[len(points)-1] {
				low[axis], high[axis] = min(low[axis], at), max(high[axis], at)
			}
			index := func(i, j int) uint32 { return uint32(i%g.along*g.around + j%g.around) }
			indices = append(indices, index(i, j), index(i, j+1), index(i+1, j+1), index(i, j), index(i+1, j+1), index(i+1, j))
		}
	}
	g.nodes = append(g.nodes, object{"name": name, "mesh": len(g.meshes)})
	if place != mgl32.Ident4() {
		g.nodes[len(g.meshes)]["matrix"] = place
	}
	g.meshes = append(g.meshes, object{"primitives": []object{{
		"attributes": object{"POSITION": g.accessor(points, 34962, object{"type": "VEC3", "componentType": 5126, "count": len(points), "min": low, "max": high})},
		"indices":    g.accessor(indices, 34963, object{"type": "SCALAR", "componentType": 5125, "count": len(indices)}),
		"material":   material,
	}}})
}

func (g *glb) accessor(values any, target int, described object) int {
	start := len(g.buffer)
	g.buffer, _ = binary.Append(g.buffer, binary.LittleEndian, values) // They are of a fixed size.
	described["bufferView"] = len(g.views)
	g.views = append(g.views, object{"buffer": 0, "byteOffset": start, "byteLength": len(g.buffer) - start, "target": target})
	g.accessors = append(g.accessors, described)
	return len(g.accessors) - 1
}

func (g *glb) file() []byte {
	var materials []object
	for _, colour := range [][4]float32{{.6, .62, .65, 1}, {.2, .22, .25, 1}, {.04, .16, .45, 1}, {.7, .42, .1, 1}, {.6, .85, .9, .3}} {
		materials = append(materials, object{"pbrMetallicRoughness": object{"baseColorFactor": colour, "metallicFactor": 0, "roughnessFactor": 0.4}})
	}
	materials[glass]["alphaMode"] = "BLEND"
	roots := make([]int, len(g.nodes))
	for i := range roots {
		roots[i] = i
	}
	text, _ := json.Marshal(object{ // It is only numbers and names.
		"asset": object{"version": "2.0"}, "scene": 0, "scenes": []object{{"nodes": roots}}, "nodes": g.nodes, "meshes": g.meshes,
		"materials": materials, "accessors": g.accessors, "bufferViews": g.views, "buffers": []object{{"byteLength": len(g.buffer)}},
	})
	text = append(text, "   "[:-len(text)&3]...)
	word := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	return slices.Concat([]byte("glTF"), word(2), word(28+len(text)+len(g.buffer)), word(len(text)), []byte("JSON"), text, word(len(g.buffer)), []byte("BIN\x00"), g.buffer)
}
