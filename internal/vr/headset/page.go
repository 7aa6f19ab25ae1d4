package headset

import (
	"net/http"
	"strings"
	"sync"

	"github.com/tandem-vr/tandem/assets/headset"
	"github.com/tandem-vr/tandem/render/drawlist"
)

// newPage serves the WebXR page, with the shaders and textures that give the window its look.
func newPage() http.Handler {
	mux, files := http.NewServeMux(), http.FileServerFS(headset.Page())
	mux.HandleFunc("/", func(w http.ResponseWriter, r *http.Request) {
		// Windows lets other programs change the type that Go gives this ending, and a module needs the right one.
		if strings.HasSuffix(r.URL.Path, ".js") {
			w.Header().Set("Content-Type", "text/javascript; charset=utf-8")
		}
		files.ServeHTTP(w, r)
	})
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
