package shaders

import (
	_ "embed" // for the sources
	"strconv"
	"strings"
)

var (
	//go:embed look.kage
	look string
	//go:embed window.kage
	window string
)

// textures are the look's functions, in the order of the view's ground textures.
var textures = [...]string{"plain", "grass", "gravel", "water", "tiles"}

// Look returns the Kage functions for sky, ground and lighting, given the
// textures of the ground's base and three layers. An unknown texture is plain.
func Look(surfaces [4]uint8) string {
	source := look
	for i, texture := range surfaces {
		if int(texture) >= len(textures) {
			texture = 0
		}
		source = strings.ReplaceAll(source, "surface"+strconv.Itoa(i)+"(", textures[texture]+"(")
	}
	return source
}

// Window returns a whole Kage shader for one of the window's passes.
func Window(pass string, surfaces [4]uint8) []byte {
	return []byte("//kage:unit pixels\npackage main\n" + Look(surfaces) + window +
		"func Fragment(at vec4, src vec2, colour vec4, custom vec4) vec4 { return " + pass + "Pass(at, src, colour, custom) }\n")
}
