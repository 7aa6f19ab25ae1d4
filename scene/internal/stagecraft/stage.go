// Package stagecraft builds what is drawn of a world: its meshes, scenery and
// ground map. Nothing here reaches the simulation, so any arithmetic will do.
package stagecraft

import (
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// Build makes a world's stage.
func Build(f *worldfile.File) *view.Stage {
	return &view.Stage{Title: f.Title, Sky: f.Sky, Min: f.Min.View(), Max: f.Max.View(), Ground: view.Ground{Base: f.Ground.Surface}}
}
