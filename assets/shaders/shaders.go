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

// Texture names the function that computes a texture of the ground, given its
// number in a stage. An unknown one is plain.
func Texture(number uint8) string {
	if names := [...]string{"plain", "grass", "gravel", "water", "tiles"}; int(number) < len(names) {
		return names[number]
	}
	return "plain"
}

// Window returns a whole Kage shader for one of the window's passes, given the
// textures of the ground's base and its three layers.
func Window(pass string, textures [4]uint8) []byte {
	source := look
	for i, texture := range textures {
		source = strings.ReplaceAll(source, "surface"+strconv.Itoa(i)+"(", Texture(texture)+"(")
	}
	return []byte("//kage:unit pixels\npackage main\n" + source + window +
		"func Fragment(at vec4, src vec2, colour vec4, custom vec4) vec4 { return " + pass + "Pass(at, src, colour, custom) }\n")
}
