package render_test

import (
	"image"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestAPixelsRayProjectsBackToIt(t *testing.T) {
	c := render.Camera{Pose: view.Pose{Position: mgl32.Vec3{3, 2, -1}, Rotation: mgl32.AnglesToQuat(0.7, -0.3, 0.2, mgl32.YXZ)}}
	size := image.Pt(800, 450)
	for _, pixel := range []mgl32.Vec2{{0, 0}, {400, 225}, {799, 13}} {
		ray := c.Ray(pixel, size)
		if got, ahead := c.Project(c.Position.Add(ray.Mul(7)), size); ahead <= 0 || got.Sub(pixel).Len() > 0.01 {
			t.Errorf("pixel %v came back as %v, %v ahead", pixel, got, ahead)
		}
		if _, ahead := c.Project(c.Position.Sub(ray), size); ahead > 0 {
			t.Errorf("a point behind the camera is %v ahead", ahead)
		}
	}
}

func TestUpAndRightAreTheTopRightCorner(t *testing.T) {
	c := render.Camera{FieldOfView: math.Pi / 2}
	if got, _ := c.Project(mgl32.Vec3{2, 1, -1}, image.Pt(200, 100)); got.Sub(mgl32.Vec2{200, 0}).Len() > 0.01 {
		t.Errorf("got %v", got)
	}
}

func TestOverheadShowsTheHighestThingAtEachPlace(t *testing.T) {
	o := render.NewOverhead(bareStage(box(at(5, 3, -5), mgl32.Vec3{1, 1, 1}, red), box(at(5, 1, -5), mgl32.Vec3{3, 1, 3}, blue)), 100)
	for point, want := range map[mgl32.Vec3][3]uint8{{5, 0, -5}: {255, 0, 0}, {7, 0, -7}: {0, 0, 255}, {5, 0, 5}: {128, 128, 128}} {
		pixel := o.Project(point)
		if c := o.Image.RGBAAt(int(pixel[0]), int(pixel[1])); [3]uint8{c.R, c.G, c.B} != want {
			t.Errorf("%v is %v, want %v", point, c, want)
		}
		if back := o.Point(pixel); back.Sub(point).Len() > 0.001 {
			t.Errorf("%v came back as %v", point, back)
		}
	}
}

func TestShadersCompileForEveryTexture(t *testing.T) {
	stage := bareStage()
	stage.Ground.Layers = [3]view.Surface{{Texture: view.Grass}, {Texture: view.Water}, {Texture: 200}}
	if _, err := render.New(stage); err != nil {
		t.Fatal(err)
	}
}

func TestADamagedMeshIsRefusedByName(t *testing.T) {
	for _, mesh := range []view.Mesh{{Name: "kite", Indices: []uint16{0, 1, 2}}, {Name: "kite", Far: 9}} {
		stage := bareStage()
		stage.Meshes = append(stage.Meshes, mesh)
		if _, err := render.New(stage); err == nil || !strings.Contains(err.Error(), `"kite"`) {
			t.Errorf("got %v", err)
		}
	}
}
