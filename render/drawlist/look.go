package drawlist

import (
	"fmt"
	"image"
	"image/color"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
)

// Scenery casts shadows up to sunMargin beyond the players' bounds, and sunCeiling above their bottom, in metres.
const sunMargin, sunCeiling = 6, 24

// textureNames are the functions of look.kage, in the order of [view.Texture].
var textureNames = []string{"plain", "grass", "gravel", "water", "tiles"}

// Look is what a stage gives the shaders.
type Look struct {
	// Uniforms are those of look.kage that never change. Each is of one or more vec3.
	Uniforms map[string][]float32
	// Air is that uniform, at time 0.
	Air mgl32.Vec3
	// Surfaces names the function for each of surface0 to surface3.
	Surfaces [4]string
	Wet      bool
	// Map is the ground's, or a bare one, and Extent is its reach in metres.
	Map    *image.NRGBA
	Extent float32
	// SunView takes the world to a space whose z is towards the sun. Whatever can be in shadow is within SunRadius of its origin.
	SunView   mgl32.Mat4
	SunRadius float32
}

// LookOf returns a stage's look.
func LookOf(stage *view.Stage) Look {
	sky, ground, sun := &stage.Sky, &stage.Ground, mgl32.Vec3{0, 1, 0}
	if sky.Sun.Len() > 0 {
		sun = sky.Sun.Normalize()
	}
	l := Look{
		Uniforms: map[string][]float32{"Sun": sun[:], "Zenith": rgb(sky.Zenith), "Horizon": rgb(sky.Horizon), "Sunlight": rgb(sky.Sunlight), "Fill": rgb(sky.Fill)},
		Air:      mgl32.Vec3{0, sky.Clouds, 0}, Map: ground.Map, Extent: max(ground.Extent, 0.01),
	}
	if sky.Haze > 0 {
		l.Air[0] = 1 / sky.Haze
	}
	for i, s := range [...]view.Surface{ground.Base, ground.Layers[0], ground.Layers[1], ground.Layers[2]} {
		if l.Surfaces[i] = textureNames[0]; int(s.Texture) < len(textureNames) {
			l.Surfaces[i] = textureNames[s.Texture]
		}
		l.Uniforms["Paints"] = append(append(l.Uniforms["Paints"], rgb(s.Colour)...), rgb(s.Accent)...)
		l.Wet = l.Wet || s.Texture == view.Water
	}
	if l.Map == nil || l.Map.Rect.Dx() < 2 || l.Map.Rect.Dy() < 2 {
		l.Map = image.NewNRGBA(image.Rect(0, 0, 2, 2))
		for i := range 4 {
			l.Map.SetNRGBA(i%2, i/2, color.NRGBA{A: 255})
		}
	}
	half := stage.Max.Sub(stage.Min).Mul(0.5)
	half[1] = min(half[1], sunCeiling/2)
	l.SunView = mgl32.QuatBetweenVectors(sun, mgl32.Vec3{0, 0, 1}).Mat4().Mul4(mgl32.Translate3D(stage.Min.Add(half).Mul(-1).Elem()))
	l.SunRadius = half.Len() + sunMargin
	return l
}

func rgb(c color.NRGBA) []float32 {
	return []float32{float32(c.R) / 255, float32(c.G) / 255, float32(c.B) / 255}
}

// GLSL returns every shader of a headset and of the page, for GLSL 3.30 and ES 3.00. Its first lines say what to define before it.
func (l *Look) GLSL() string {
	var source strings.Builder
	for i, texture := range l.Surfaces {
		fmt.Fprintf(&source, "#define surface%d %s\n", i, texture)
	}
	return source.String() + glsl()
}

// SunMap takes the world to the map of how high scenery stands towards the sun.
// That is twice as deep as it is wide, for tall things that cast their shadows in from outside.
func (l *Look) SunMap() mgl32.Mat4 {
	return mgl32.Scale3D(1/l.SunRadius, 1/l.SunRadius, -0.5/l.SunRadius).Mul4(l.SunView)
}
