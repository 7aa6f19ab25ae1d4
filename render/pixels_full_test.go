//go:build full

package render_test

import (
	"fmt"
	"image"
	"image/color"
	"math"
	"math/rand/v2"
	"os"
	"os/exec"
	"runtime"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/render/internal/studio"
	"github.com/tandem-vr/tandem/scene/view"
)

var (
	window *studio.Studio
	size   = image.Pt(320, 200)
	level  = render.Camera{Pose: at(0, 1.5, 0)}
)

func TestMain(m *testing.M) {
	if runtime.GOOS == "linux" && os.Getenv("DISPLAY") == "" {
		again := exec.Command("xvfb-run", append([]string{"-a"}, os.Args...)...)
		again.Stdout, again.Stderr = os.Stdout, os.Stderr
		if err := again.Run(); err != nil {
			fmt.Fprintln(os.Stderr, "xvfb-run:", err)
			os.Exit(1)
		}
		return
	}
	status := 1
	if err := studio.Run(func(s *studio.Studio) { window = s; status = m.Run() }); err != nil {
		fmt.Fprintln(os.Stderr, err)
		status = 1
	}
	os.Exit(status)
}

func newRenderer(t testing.TB, stage *view.Stage) *render.Renderer {
	r, err := render.New(stage)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(r.Close)
	r.Scale = 1
	return r
}

func shoot(r *render.Renderer, c render.Camera, instances ...view.Instance) *image.RGBA {
	return window.Shoot(size, func(dst *ebiten.Image) { r.Draw(dst, &view.View{Instances: instances}, c) })
}

func colourAt(picture *image.RGBA, c render.Camera, x, y, z float32) color.RGBA {
	pixel, _ := c.Project(mgl32.Vec3{x, y, z}, size)
	return picture.RGBAAt(int(pixel[0]), int(pixel[1]))
}

func like(a color.RGBA, b color.NRGBA) bool {
	return math.Abs(float64(a.R)-float64(b.R))+math.Abs(float64(a.G)-float64(b.G))+math.Abs(float64(a.B)-float64(b.B)) < 40
}

// trace returns the instance that a ray enters first above the ground, or -1.
func trace(from, way mgl32.Vec3, instances []view.Instance) int {
	first, nearest := -1, float32(math.Inf(1))
	if way[1] < 0 {
		nearest = -from[1] / way[1]
	}
	for i, in := range instances {
		o, d := in.Rotation.Inverse().Rotate(from.Sub(in.Position)), in.Rotation.Inverse().Rotate(way)
		enter, leave := float32(0), float32(math.Inf(1))
		if in.Mesh == view.MeshSphere {
			along := -o.Dot(d)
			enter = along - float32(math.Sqrt(float64(along*along-o.Dot(o)+in.Scale[0]*in.Scale[0])))
		} else {
			for axis := range 3 {
				a, b := (-in.Scale[axis]-o[axis])/d[axis], (in.Scale[axis]-o[axis])/d[axis]
				enter, leave = max(enter, min(a, b)), min(leave, max(a, b))
			}
		}
		if enter > 0 && enter < leave && enter < nearest {
			first, nearest = i, enter
		}
	}
	return first
}

func TestFullEachPixelShowsWhatARayMeetsFirst(t *testing.T) {
	r, random := newRenderer(t, bareStage()), rand.New(rand.NewPCG(1, 2))
	between := func(low, high float32) float32 { return low + (high-low)*random.Float32() }
	for round := range 4 {
		// The wall and the large ball cross the near plane; the rest cross each other and the ground.
		instances := []view.Instance{box(at(-1.2, 1, 0), mgl32.Vec3{0.1, 1, 30}, yellow), ball(at(1.3, 1.9, -0.6), 1, yellow)}
		for i := range 80 {
			pose := at(between(-3, 4), between(0, 3), between(-12, -4))
			pose.Rotation = mgl32.AnglesToQuat(between(0, 6), between(0, 6), between(0, 6), mgl32.XYZ)
			colour := []color.NRGBA{red, green, blue, {255, 0, 255, 255}, {0, 255, 255, 255}}[i%5]
			if i%2 == 0 {
				instances = append(instances, ball(pose, between(0.2, 0.7), colour))
			} else {
				instances = append(instances, box(pose, mgl32.Vec3{between(0.1, 1.5), between(0.1, 0.5), between(0.05, 0.3)}, colour))
			}
		}
		c := level
		c.Rotation = mgl32.AnglesToQuat(between(-0.2, 0.2), between(-0.2, 0.1), between(-0.4, 0.4), mgl32.YXZ)
		picture := shoot(r, c, instances...)
		seen := make(map[image.Point]int)
		for i := range size.X * size.Y {
			seen[image.Pt(i%size.X, i/size.X)] = trace(c.Position, c.Ray(mgl32.Vec2{float32(i%size.X) + 0.5, float32(i/size.X) + 0.5}, size), instances)
		}
		checked, wrong := 0, 0
	pixels:
		for p, want := range seen {
			// Edges are smoothed.
			for i := range 25 {
				if other, ok := seen[p.Add(image.Pt(i%5-2, i/5-2))]; !ok || other != want {
					continue pixels
				}
			}
			got := picture.RGBAAt(p.X, p.Y)
			checked++
			if want >= 0 && !like(got, instances[want].Colour) || want < 0 && max(got.R, got.G, got.B)-min(got.R, got.G, got.B) > 40 {
				wrong++
			}
		}
		if wrong > 0 || checked < size.X*size.Y/2 {
			t.Errorf("round %d: %d of %d pixels are wrong", round, wrong, checked)
		}
	}
}

func TestFullACentimetreDecidesAtFiftyMetres(t *testing.T) {
	r := newRenderer(t, bareStage())
	near, far := box(at(0, 5, -50), mgl32.Vec3{9, 4, 1}, red), box(at(0, 5, -50.01), mgl32.Vec3{9, 4, 1}, blue)
	for _, picture := range []*image.RGBA{shoot(r, level, near, far), shoot(r, level, far, near)} {
		if got := colourAt(picture, level, 0, 5, -49); !like(got, red) {
			t.Errorf("got %v", got)
		}
	}
}

func TestFullGlassTintsOnlyWhatIsBehindIt(t *testing.T) {
	picture := shoot(newRenderer(t, bareStage()), level,
		box(at(0, 2, -5), mgl32.Vec3{3, 1, 0.1}, color.NRGBA{0, 0, 255, 128}), ball(at(-1, 2, -3), 0.3, red), ball(at(1, 2, -7), 0.5, red))
	if got := colourAt(picture, level, -1, 2, -3); !like(got, red) {
		t.Errorf("the ball in front is %v", got)
	}
	if got := colourAt(picture, level, 1, 2, -7); !like(got, color.NRGBA{127, 0, 128, 255}) {
		t.Errorf("the ball behind is %v", got)
	}
}

func TestFullAPatternTurnsWithItsBall(t *testing.T) {
	r, b := newRenderer(t, bareStage()), ball(at(0, 1.5, -4), 1, red)
	b.Finish, b.Accent = view.Banded, blue
	// The belt starts level. Rolled an eighth of a turn anticlockwise, it rises to the right.
	b.Rotation = mgl32.QuatRotate(math.Pi/4, mgl32.Vec3{0, 0, 1})
	picture := shoot(r, level, b)
	if right, left := colourAt(picture, level, 0.5, 2, -3.3), colourAt(picture, level, -0.5, 2, -3.3); right.B <= right.R || left.R <= left.B {
		t.Errorf("its top right is %v and its top left %v", right, left)
	}
}

func TestFullPointsMoveAMesh(t *testing.T) {
	stage, b := bareStage(), box(at(20, 2, -5), mgl32.Vec3{1, 1, 1}, red)
	for _, v := range stage.Meshes[view.MeshBox].Vertices {
		b.Points = append(b.Points, v.Position.Sub(mgl32.Vec3{20, 0, 0}))
	}
	if got := colourAt(shoot(newRenderer(t, stage), level, b), level, 0, 2, -4); !like(got, red) {
		t.Errorf("got %v", got)
	}
}

func TestFullSceneryAndBallsShadeADeck(t *testing.T) {
	deck := box(at(0, 0.25, -5), mgl32.Vec3{5, 0.25, 2}, white)
	deck.Finish = view.Matt
	b := ball(at(2, 1.4, -5), 0.4, red)
	b.Shadow, b.Floor = true, 0.5
	picture := shoot(newRenderer(t, bareStage(deck, box(at(-2, 4, -5), mgl32.Vec3{1, 0.1, 1}, blue))), level, b)
	open := colourAt(picture, level, 0, 0.5, -5)
	for _, x := range []float32{-2, 2} {
		if got := colourAt(picture, level, x, 0.5, -5); int(got.G) > int(open.G)-50 {
			t.Errorf("at x = %v it is %v, and in the open %v", x, got, open)
		}
	}
}

func TestFullWaterReflects(t *testing.T) {
	stage := bareStage(box(at(3, 2, -14), mgl32.Vec3{2, 2, 1}, red))
	stage.Ground.Base = view.Surface{Texture: view.Water, Colour: black, Accent: black}
	picture := shoot(newRenderer(t, stage), level)
	if under, beside := colourAt(picture, level, 3, -1.5, -13), colourAt(picture, level, -3, -1.5, -13); under.R < 70 || beside.R > 30 {
		t.Errorf("under the box it is %v, and beside it %v", under, beside)
	}
}

func TestFullAnySizeAndScaleFillsItsDestination(t *testing.T) {
	r, nan := newRenderer(t, bareStage()), float32(math.NaN())
	v := &view.View{Instances: []view.Instance{
		box(at(0, 0, -1), mgl32.Vec3{500, 500, 0.1}, red), ball(at(nan, 0, 0), nan, blue), {Mesh: 999, Colour: blue},
	}}
	for _, scale := range []float32{0, 0.4, 1.5, -1, nan} {
		for _, part := range []image.Rectangle{image.Rect(3, 3, 4, 4), image.Rect(10, 20, 310, 23), image.Rect(50, 0, 111, 199)} {
			r.Scale = scale
			picture := window.Shoot(size, func(dst *ebiten.Image) {
				r.Draw(dst.SubImage(part).(*ebiten.Image), v, render.Camera{Pose: at(0, 200, 0)})
			})
			for i := range size.X * size.Y {
				if p := image.Pt(i%size.X, i/size.X); like(picture.RGBAAt(p.X, p.Y), red) != p.In(part) {
					t.Fatalf("at scale %v in %v, %v is %v", scale, part, p, picture.At(p.X, p.Y))
				}
			}
		}
	}
}
