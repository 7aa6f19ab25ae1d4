package wire_test

import (
	"fmt"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/scene/view"
	"github.com/tandem-vr/tandem/scene/wire"
)

// A ball is sent ten times a second, and read back between two of those.
func Example() {
	stage := &view.Stage{Meshes: make([]view.Mesh, 1)}
	var writer wire.Writer
	reader := wire.NewReader(stage)

	v := view.View{Instances: []view.Instance{{ID: 1, Mesh: view.MeshSphere}}}
	for _, at := range []time.Duration{0, 100 * time.Millisecond} {
		change := writer.Write(&v, mgl32.Vec3{}, at, 1024)
		if err := reader.Read(change, at); err != nil {
			fmt.Println(err)
		}
		v.Instances[0].Position[0]++
	}

	var seen view.View
	reader.View(&seen, 150*time.Millisecond)
	fmt.Println(seen.Instances[0].Position)
	// Output: [0.5 0 0]
}
