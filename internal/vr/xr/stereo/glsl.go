package stereo

import (
	_ "embed" // for the shaders
	"fmt"
	"strings"

	"github.com/tandem-vr/tandem/assets/shaders"
)

//go:embed stereo.glsl
var stereoSource string

// source returns the whole of stereo.glsl for a ground's textures.
func source(textures [4]uint8) string {
	// The two eyes are drawn at once, so the eye's place comes with each vertex.
	look := strings.Replace(shaders.LookGLSL(), "uniform vec3 Eye;", "", 1)
	for i, texture := range textures {
		look = fmt.Sprintf("#define surface%d %s\n", i, shaders.Texture(texture)) + look
	}
	return strings.Replace(stereoSource, "#include <look>", look, 1)
}
