package shaders_test

import (
	"fmt"
	"strings"

	"github.com/tandem-vr/tandem/assets/shaders"
)

func ExampleLookGLSL() {
	for line := range strings.Lines(shaders.LookGLSL()) {
		if strings.HasPrefix(line, "uniform") {
			fmt.Print(line)
		}
	}
	// Output:
	// uniform vec3 Eye;
	// uniform vec3 Sun;
	// uniform vec3 Zenith;
	// uniform vec3 Horizon;
	// uniform vec3 Sunlight;
	// uniform vec3 Air;
	// uniform vec3 Paints[8];
}
