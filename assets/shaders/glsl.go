package shaders

import "regexp"

// rewrites turn the look's lines of Kage into GLSL, in order.
var rewrites = []struct {
	from *regexp.Regexp
	to   string
}{
	{regexp.MustCompile(`(?m)^\s*//.*$`), ""},
	{regexp.MustCompile(`(?m)^var (\w+) (\[\d+\])?(\w+)$`), "uniform $3 $1$2"},
	{regexp.MustCompile(`(?m)^func (\w+)\((.*)\) (\w+) \{$`), "$3 $1($2) {"},
	{regexp.MustCompile(`(?:var )?(\w+) (float|vec[234])([,)]| =)`), "$2 $1$3"},
	{regexp.MustCompile(`(?m)^(\s*)if (.*) \{$`), "${1}if ($2) {"},
	{regexp.MustCompile(`(?m)([^{}\s])$`), "$1;"},
}

// LookGLSL returns the uniforms and functions for sky, ground and lighting, in
// GLSL that suits both 3.30 and ES 3.00. Before it, declare noiseAt, grainAt,
// mapAt, sunAt and mirrorAt, and define surface0 to surface3 as a [Texture] each.
func LookGLSL() string {
	source := look
	for _, r := range rewrites {
		source = r.from.ReplaceAllString(source, r.to)
	}
	return source
}
