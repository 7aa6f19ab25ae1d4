//go:build full

package render_test

import (
	"image"
	"image/draw"
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/goregular"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/tandem-vr/tandem/render"
	"github.com/tandem-vr/tandem/render/drawlist/drawtest"
	"github.com/tandem-vr/tandem/scene/view"
)

// settled shoots until nothing is lacking.
func settled(r *render.Renderer, c render.Camera, instances ...view.Instance) *image.RGBA {
	picture := shoot(r, c, instances...)
	for r.Stats().Waiting {
		picture = shoot(r, c, instances...)
	}
	return picture
}

func resize(t *testing.T, to image.Point) {
	was := size
	size = to
	t.Cleanup(func() { size = was })
}

func TestFullMaterialsLookAsTheyShould(t *testing.T) {
	resize(t, drawtest.ChartSize)
	chart := drawtest.NewChart()
	r := newRenderer(t, chart.Stage)
	for range 3 {
		chart.Check(t, "window", settled(r, render.Camera{Pose: chart.Eye}, chart.Instances...))
		chart.Move()
	}
}

func TestFullLayersAMillimetreApartDoNotFight(t *testing.T) {
	r := newRenderer(t, bareStage())
	for _, turn := range []float32{0, 0.02, 0.6, 1.1} {
		pose := view.Pose{Position: mgl32.Vec3{0, 5, -10}, Rotation: mgl32.QuatRotate(turn, mgl32.Vec3{0, 1, 0})}
		front := drawtest.Card(pose, 2, drawtest.Unlit(drawtest.Pixels(1, red)))
		pose.Position = pose.Position.Sub(pose.Rotation.Rotate(mgl32.Vec3{0, 0, 0.001}))
		// The newer texture is drawn later.
		picture := settled(r, level, front, drawtest.Card(pose, 2.5, drawtest.Unlit(drawtest.Pixels(1, blue))))
		for i := range 400 {
			p := pose.Position.Add(pose.Rotation.Rotate(mgl32.Vec3{float32(i%20)/7 - 1.4, float32(i/20)/7 - 1.4}))
			if got := colourAt(picture, level, p[0], p[1], p[2]); !like(got, red) {
				t.Fatalf("turned by %v, %v is %v", turn, p, got)
			}
		}
	}
}

// slide is a page 13⅓ inches wide, with lines of 18-point text.
func slide(t *testing.T) *image.NRGBA {
	page := image.NewNRGBA(image.Rect(0, 0, 2048, 1152))
	draw.Draw(page, page.Rect, image.White, image.Point{}, draw.Src)
	regular, _ := opentype.Parse(goregular.TTF)
	face, err := opentype.NewFace(regular, &opentype.FaceOptions{Size: 18, DPI: 2048 * 3 / 40.0})
	if err != nil {
		t.Fatal(err)
	}
	for y := 60; y < 1152; y += 56 {
		d := font.Drawer{Dst: page, Src: image.Black, Face: face, Dot: fixed.P(40, y)}
		d.DrawString("The quick brown fox jumps over the lazy dog, at 12.5 mm and 3,840 rpm. Pack my box with five dozen liquor jugs.")
	}
	return page
}

// The text is compared with the page's exact mean over each pixel, as the head turns by parts of a pixel.
// Blur or shimmer would each take it far from that.
func TestFullASlideIsSharpAndSteadyFromTheTable(t *testing.T) {
	// This is the middle of a picture of 1280 by 720.
	resize(t, image.Pt(240, 160))
	r, page := newRenderer(t, bareStage()), slide(t)
	material := drawtest.Unlit(&view.Picture{Width: 2048, Height: 1152, Pixels: page})
	for name, turn := range map[string]float32{"ahead": 0, "aslant": 0.9} {
		screen := drawtest.Card(view.Pose{Position: mgl32.Vec3{0, 1.5, -4}, Rotation: mgl32.QuatRotate(turn, mgl32.Vec3{0, 1, 0})}, 1.6, material)
		screen.Scale[1] = 0.9
		for step := range 3 {
			c := level
			c.FieldOfView = 2 * float32(math.Atan(80.0/599))
			c.Rotation = mgl32.QuatRotate(float32(step)/1500, mgl32.Vec3{0.6, 0.8, 0})
			picture := settled(r, c, screen)
			drawtest.Keep(t, "slide-"+name, picture)
			var wrong, contrast float64
			back := screen.Rotation.Inverse()
			for i := range 120 * 120 {
				x, y, want := 60+i%120, 20+i/120, 0.0
				for j := range 36 {
					from, way := back.Rotate(c.Position.Sub(screen.Position)), back.Rotate(c.Ray(mgl32.Vec2{float32(x) + (float32(j%6)+0.5)/6, float32(y) + (float32(j/6)+0.5)/6}, size))
					p := from.Sub(way.Mul(from[2] / way[2]))
					want += float64(page.NRGBAAt(int(1024+640*p[0]), int(576-640*p[1])).G) / 36
				}
				off := float64(picture.RGBAAt(x, y).G) - want
				wrong, contrast = wrong+off*off, contrast+(255-want)*(255-want)
			}
			off := math.Sqrt(wrong / contrast)
			if t.Logf("%s, step %d: %.2f", name, step, off); off > 0.25 {
				t.Errorf("%s, step %d: the text is off by %.2f of its contrast", name, step, off)
			}
		}
	}
}
