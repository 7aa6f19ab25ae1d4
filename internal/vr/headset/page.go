package headset

import (
	"net/http"
	"sync"

	"github.com/tandem-vr/tandem/assets/page"
	"github.com/tandem-vr/tandem/render/drawlist"
)

// newPage serves the WebXR page, with the shaders and textures that give the window its look.
func newPage() http.Handler {
	mux := http.NewServeMux()
	mux.Handle("/", page.Handler())
	for path, content := range map[string]func() []byte{
		"/headset.glsl":  func() []byte { return []byte(drawlist.GLSL()) },
		"/drawlist.json": drawlist.Constants,
		"/noise.rgba":    func() []byte { return drawlist.Noise().Pix },
		"/grain.rgba":    func() []byte { return drawlist.Grain().Pix },
	} {
		once := sync.OnceValue(content)
		mux.HandleFunc(path, func(w http.ResponseWriter, _ *http.Request) { _, _ = w.Write(once()) })
	}
	return mux
}
