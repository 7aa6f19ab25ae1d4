// Package drawtest has what the tests of all three renderers draw.
package drawtest

import (
	"bytes"
	"image"
	"image/color"
	"image/draw"
	"image/png"
	"os"
	"path/filepath"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene/view"
)

var (
	red, green, blue = color.NRGBA{255, 0, 0, 255}, color.NRGBA{0, 255, 0, 255}, color.NRGBA{0, 0, 255, 255}
	white, beige     = color.NRGBA{255, 255, 255, 255}, color.NRGBA{250, 235, 200, 255}
	// hole would be green if its alpha were ignored.
	hole = color.NRGBA{0, 255, 0, 0}
)

// Pixels is a picture in which each colour is a square of eight pixels a side, with so many to a row.
func Pixels(across int, colours ...color.NRGBA) *view.Picture {
	p := &view.Picture{Width: 8 * across, Height: 8 * len(colours) / across}
	p.Pixels = image.NewNRGBA(image.Rect(0, 0, p.Width, p.Height))
	for i := range p.Width * p.Height {
		x, y := i%p.Width, i/p.Width
		p.Pixels.SetNRGBA(x, y, colours[y/8*across+x/8])
	}
	return p
}

// File is the same picture as a PNG.
func File(p *view.Picture) *view.Picture {
	var file bytes.Buffer
	_ = png.Encode(&file, p.Pixels) // A buffer takes all.
	return &view.Picture{Width: p.Width, Height: p.Height, File: file.Bytes()}
}

// Unlit is an opaque material in its picture's true colours.
func Unlit(p *view.Picture) *view.Material {
	return &view.Material{Picture: p, Wrap: [2]view.Wrap{view.Clamp, view.Clamp}, Opacity: 255, Finish: view.Glowing}
}

// Card is a model of one white square that faces +z, and reaches half from its middle.
func Card(pose view.Pose, half float32, material *view.Material) view.Instance {
	mesh := &view.Mesh{UVs: []mgl32.Vec2{{0, 1}, {1, 1}, {1, 0}, {0, 0}}, Indices: []uint16{0, 1, 2, 0, 2, 3}, Material: material}
	for _, corner := range []mgl32.Vec3{{-1, -1}, {1, -1}, {1, 1}, {-1, 1}} {
		mesh.Vertices = append(mesh.Vertices, view.Vertex{Position: corner, Normal: mgl32.Vec3{0, 0, 1}, Colour: white})
	}
	return view.Instance{Pose: pose, Scale: mgl32.Vec3{half, half, half}, Colour: white, Model: &view.Model{Meshes: []*view.Mesh{mesh}, Radius: 1.42}}
}

// Chart is a card for each thing that a material can do, before a blue wall and in thick haze.
type Chart struct {
	Stage     *view.Stage
	Instances []view.Instance
	Eye       view.Pose
	cards     []card
	// canvas, unless nil, is a picture that moves.
	canvas *drawlist.Canvas
}

// card has the colours that are wanted in its quarters, row by row.
type card struct {
	name   string
	centre mgl32.Vec3
	want   [4]color.NRGBA
}

const cardHalf = 0.4

// ChartSize is that of the pictures which a chart checks.
var ChartSize = image.Pt(480, 300)

// NewChart makes one.
func NewChart() *Chart {
	stage := view.Stage{Meshes: make([]view.Mesh, 1), Sky: view.Sky{Haze: 10}, Max: mgl32.Vec3{1, 1, 1}}
	c := &Chart{Stage: &stage, Eye: view.Pose{Position: mgl32.Vec3{0, 3, 0}, Rotation: mgl32.QuatIdent()}}
	c.Instances = []view.Instance{Card(view.Pose{Position: mgl32.Vec3{0, 3, -4.01}}, 2.9, Unlit(nil))}
	c.Instances[0].Colour = blue
	add := func(name string, p *view.Picture, want [4]color.NRGBA, change func(in *view.Instance, mesh *view.Mesh, m *view.Material)) {
		centre := mgl32.Vec3{float32(len(c.cards)%5) - 2, 4 - float32(len(c.cards)/5), -4}
		in := Card(view.Pose{Position: centre, Rotation: mgl32.QuatIdent()}, cardHalf, Unlit(p))
		if mesh := in.Model.Meshes[0]; change != nil {
			change(&in, mesh, mesh.Material)
		}
		c.cards, c.Instances = append(c.cards, card{name, centre, want}), append(c.Instances, in)
	}
	all := func(c color.NRGBA) [4]color.NRGBA { return [4]color.NRGBA{c, c, c, c} }
	four, holed := [4]color.NRGBA{red, green, white, beige}, Pixels(2, red, hole, color.NRGBA{255, 0, 0, 102}, color.NRGBA{255, 0, 0, 204})
	quarters := Pixels(2, four[:]...)
	wrapped := func(u, v view.Wrap) func(*view.Instance, *view.Mesh, *view.Material) {
		return func(_ *view.Instance, mesh *view.Mesh, m *view.Material) {
			for i := range mesh.UVs {
				mesh.UVs[i] = mesh.UVs[i].Add(mgl32.Vec2{1, -1})
			}
			m.Wrap = [2]view.Wrap{u, v}
		}
	}
	about := mgl32.Quat{V: mgl32.Vec3{0, 1, 0}}

	add("pixels", quarters, four, nil)
	add("a file", File(quarters), four, nil)
	add("repeated", quarters, four, wrapped(view.Repeat, view.Repeat))
	add("clamped across and mirrored down", quarters, [4]color.NRGBA{beige, beige, green, green}, wrapped(view.Clamp, view.Mirror))
	add("mirrored across and clamped down", quarters, [4]color.NRGBA{green, red, green, red}, wrapped(view.Mirror, view.Clamp))
	add("alpha ignored", File(holed), [4]color.NRGBA{red, green, red, red}, nil)
	add("cut off", holed, [4]color.NRGBA{red, blue, blue, red}, func(_ *view.Instance, _ *view.Mesh, m *view.Material) { m.Cutoff = 0.5 })
	for _, p := range []*view.Picture{holed, File(holed)} {
		add("blended", p, [4]color.NRGBA{red, blue, {102, 0, 153, 255}, {204, 0, 51, 255}}, func(_ *view.Instance, _ *view.Mesh, m *view.Material) { m.Blend = true })
	}
	add("half opaque", nil, all(color.NRGBA{128, 128, 255, 255}), func(_ *view.Instance, _ *view.Mesh, m *view.Material) { m.Opacity = 128 })
	add("from behind", quarters, all(blue), func(in *view.Instance, _ *view.Mesh, _ *view.Material) { in.Rotation = about })
	add("two-sided", quarters, [4]color.NRGBA{green, red, beige, white}, func(in *view.Instance, _ *view.Mesh, m *view.Material) { in.Rotation, m.TwoSided = about, true })
	add("a damaged file", &view.Picture{Width: 8, Height: 8, File: []byte("no picture")}, all(white), nil)
	add("tinted", quarters, [4]color.NRGBA{red, {A: 255}, {255, 0, 255, 255}, {250, 0, 200, 255}}, func(in *view.Instance, _ *view.Mesh, _ *view.Material) { in.Colour.G = 0 })
	add("on the stage", quarters, four, func(in *view.Instance, mesh *view.Mesh, _ *view.Material) {
		in.Model, in.Mesh, in.Finish = nil, view.MeshID(len(stage.Meshes)), view.Glowing
		stage.Meshes = append(stage.Meshes, *mesh)
	})
	return c
}

// Move makes the first card a picture that changes. Each later call changes one quarter of it.
func (c *Chart) Move() {
	// At this size it is drawn from its reductions.
	const width, height = 333, 201
	card := &c.cards[0]
	paint := func(quarter int) {
		part := image.NewRGBA(image.Rect(0, 0, width/2+1, height/2+1).Add(image.Pt(quarter%2*(width/2), quarter/2*(height/2))))
		draw.Draw(part, part.Rect, image.NewUniform(card.want[quarter]), image.Point{}, draw.Src)
		c.canvas.Paint(part, part.Rect)
	}
	if c.canvas != nil {
		card.want[3].R, card.want[3].B = card.want[3].B, card.want[3].R
		paint(3)
		return
	}
	c.canvas, card.name = drawlist.NewCanvas(image.Pt(width, height)), "moving"
	for quarter := range card.want {
		paint(quarter)
	}
	c.Instances[1] = Card(c.Instances[1].Pose, cardHalf, Unlit(&view.Picture{Width: width, Height: height, Moving: c.canvas}))
}

// Keep saves a picture, if TANDEM_SCREENSHOTS names a folder.
func Keep(t testing.TB, name string, picture image.Image) {
	if folder := os.Getenv("TANDEM_SCREENSHOTS"); folder != "" {
		var file bytes.Buffer
		_ = png.Encode(&file, picture) // A buffer takes all.
		if err := os.WriteFile(filepath.Join(folder, name+".png"), file.Bytes(), 0o644); err != nil {
			t.Error(err)
		}
	}
}

// Check compares the chart with a renderer's picture of it, from its eye and with the usual field of view.
func (c *Chart) Check(t testing.TB, renderer string, picture image.Image) {
	t.Helper()
	Keep(t, "chart-"+renderer, picture)
	seen := func(point mgl32.Vec3) color.Color {
		pixel, _ := drawlist.Camera{Pose: c.Eye}.Project(point, mgl32.Vec2{float32(ChartSize.X), float32(ChartSize.Y)})
		return picture.At(int(pixel[0]), int(pixel[1]))
	}
	for _, card := range c.cards {
		for i, want := range card.want {
			got := color.NRGBAModel.Convert(seen(card.centre.Add(mgl32.Vec3{float32(i%2) - 0.5, 0.5 - float32(i/2)}.Mul(cardHalf)))).(color.NRGBA)
			if off := (mgl32.Vec3{float32(got.R) - float32(want.R), float32(got.G) - float32(want.G), float32(got.B) - float32(want.B)}); off.Len() > 3 {
				t.Errorf("%s: quarter %d is %v, want %v", card.name, i, got, want)
			}
		}
	}
}
