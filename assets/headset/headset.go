// Package headset holds the WebXR page that a headset's browser is served. It is
// plain WebGL2 and ES modules, and loads nothing from elsewhere.
package headset

import (
	"embed"
	"io/fs"
)

//go:embed page
var files embed.FS

// Page returns the page's files. Whoever serves them adds headset.glsl,
// drawlist.json, noise.rgba and grain.rgba, from the package drawlist.
func Page() fs.FS {
	// Sub fails only on a malformed path.
	page, _ := fs.Sub(files, "page")
	return page
}
