package shaders_test

import (
	"fmt"
	"strings"

	"github.com/tandem-vr/tandem/assets/shaders"
)

func ExampleLook() {
	lawn := shaders.Look([4]uint8{1, 0, 0, 0})
	fmt.Println(strings.Contains(lawn, "grass(Paints[0]"))
	// Output: true
}
