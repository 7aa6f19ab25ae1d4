package drawlist

import (
	"strings"

	"github.com/tandem-vr/tandem/assets/shaders"
)

func glsl() string {
	lines := strings.Split(shaders.Look, "\n")
	for i, line := range lines {
		lines[i] = kageToGLSL(strings.TrimSpace(line))
	}
	return strings.Replace(shaders.Headset, "#include <look>", strings.Join(lines, "\n"), 1)
}

// kageToGLSL rewrites a line of look.kage. It does without package regexp, which would add 0.1 MB to a browser's download.
func kageToGLSL(line string) string {
	keyword, rest, _ := strings.Cut(line, " ")
	switch {
	case line == "" || strings.HasPrefix(line, "//"):
		return ""
	case keyword == "var":
		declared, value, local := strings.Cut(rest, " = ")
		if local {
			return typeFirst(declared) + " = " + value + ";"
		}
		return "uniform " + typeFirst(declared) + ";"
	case keyword == "func":
		name, rest, _ := strings.Cut(rest, "(")
		list, result, _ := strings.Cut(strings.TrimSuffix(rest, " {"), ") ")
		parameters := strings.Split(list, ", ")
		for i, p := range parameters {
			parameters[i] = typeFirst(p)
		}
		return result + " " + name + "(" + strings.Join(parameters, ", ") + ") {"
	case keyword == "if":
		return "if (" + strings.TrimSuffix(rest, " {") + ") {"
	case strings.HasSuffix(line, "{") || strings.HasSuffix(line, "}"):
		return line
	}
	return line + ";"
}

// typeFirst turns "a [2]vec3" into "vec3 a[2]".
func typeFirst(declared string) string {
	name, kind, _ := strings.Cut(declared, " ")
	element := strings.IndexByte(kind, ']') + 1
	return strings.TrimSpace(kind[element:] + " " + name + kind[:element])
}
