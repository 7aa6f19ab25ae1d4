// Package page serves the one page that a browser is given: by a relay to a
// guest, and by the app to a headset that pairs with it. The page is plain
// WebGL2 and ES modules round a worker that runs internal/cli/browser.
//
//	mux.Handle("GET /", page.Handler())
//
// It loads nothing from elsewhere and names its files by relative URLs, so a
// proxy may put it under any path that ends with a slash.
package page

import (
	"bytes"
	"compress/gzip"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"net/http"
	"path"
	"strconv"
	"strings"
	"sync"

	"github.com/andybalholm/brotli"

	"github.com/tandem-vr/tandem/assets/page/internal/compile"
)

//go:embed static
var static embed.FS

// The names of the program's files, in the folder that [program] returns.
const programFile, runtimeFile = compile.Program, compile.Runtime

const policyHeader = "Content-Security-Policy"

var headers = map[string]string{
	policyHeader: "default-src 'none'; script-src 'self' 'wasm-unsafe-eval'; style-src 'self'; img-src 'self' data:; " +
		"connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'",
	// These two isolate the page, without which a browser blurs performance.now() to a millisecond.
	"Cross-Origin-Opener-Policy":   "same-origin",
	"Cross-Origin-Embedder-Policy": "require-corp",
	// The page asks for these three only at a press, and nothing that it might be made to embed gets them.
	"Permissions-Policy":     "camera=(self), microphone=(self), display-capture=(self), geolocation=()",
	"Referrer-Policy":        "no-referrer",
	"X-Content-Type-Options": "nosniff",
	// A browser keeps each file but asks whether it has changed, so an upgraded relay never runs an old page.
	"Cache-Control": "no-cache",
	"Vary":          "Accept-Encoding",
}

// contentTypes is our own table, because Windows lets other programs change the one in package mime.
var contentTypes = map[string]string{
	".html": "text/html; charset=utf-8",
	".css":  "text/css; charset=utf-8",
	".js":   "text/javascript; charset=utf-8",
	".svg":  "image/svg+xml",
	".wasm": "application/wasm",
}

// file is kept compressed, as nearly every client wants it.
type file struct {
	gzipped func() ([]byte, error)
	// brotli is set for the program, which is gzipped only once a browser cannot take that.
	brotli []byte
	etag   string
}

func etagOf(data []byte) string {
	sum := sha256.Sum256(data)
	return fmt.Sprintf(`W/"%x"`, sum[:12])
}

func newProgram(packed []byte) file {
	return file{brotli: packed, etag: etagOf(packed), gzipped: sync.OnceValues(func() ([]byte, error) {
		return gzipOf(brotli.NewReader(bytes.NewReader(packed)))
	})}
}

func compressed(folder fs.FS, name string) (file, error) {
	data, err := fs.ReadFile(folder, name)
	if err != nil {
		return file{}, err
	}
	return compress(data)
}

func compress(data []byte) (file, error) {
	gzipped, err := gzipOf(bytes.NewReader(data))
	return file{etag: etagOf(data), gzipped: func() ([]byte, error) { return gzipped, nil }}, err
}

func gzipOf(plain io.Reader) ([]byte, error) {
	var gzipped bytes.Buffer
	w := gzip.NewWriter(&gzipped)
	_, err := io.Copy(w, plain)
	err = errors.Join(err, w.Close())
	return gzipped.Bytes(), err
}

// handler reads each file once, when it is first asked for.
type handler map[string]func() (file, error)

var shared = sync.OnceValue(func() handler { return newHandler(program) })

// Handler serves the page at /, and its files beside it. If this build of
// Tandem has no program for browsers, the page tells its visitor so.
func Handler() http.Handler { return shared() }

// Paired is [Handler] for the app's bridge. Its page pairs a headset with the app, and joins no room itself.
func Paired() http.Handler {
	h := maps.Clone(shared())
	h["/server.js"] = func() (file, error) { return compress([]byte("export const paired = true;\n")) }
	return h
}

func newHandler(program func() (fs.FS, error)) handler {
	program = sync.OnceValues(program)
	h := handler{
		"/tandem.wasm": sync.OnceValues(func() (file, error) {
			folder, err := program()
			if err != nil {
				return file{}, err
			}
			packed, err := fs.ReadFile(folder, programFile)
			return newProgram(packed), err
		}),
		"/" + runtimeFile: sync.OnceValues(func() (file, error) {
			folder, err := program()
			if err != nil {
				return file{}, err
			}
			return compressed(folder, runtimeFile)
		}),
	}
	_ = fs.WalkDir(static, "static", func(name string, entry fs.DirEntry, _ error) error {
		if !entry.IsDir() {
			h[strings.TrimPrefix(name, "static")] = sync.OnceValues(func() (file, error) { return compressed(static, name) })
		}
		return nil
	})
	return h
}

func (h handler) ServeHTTP(w http.ResponseWriter, r *http.Request) {
	for name, value := range headers {
		w.Header().Set(name, value)
	}
	name := r.URL.Path
	if name == "/" {
		name = "/index.html"
	}
	if name == "/worker.js" {
		// A player may move to any of the room's relays, and is moved to another when theirs fails.
		w.Header().Set(policyHeader, strings.Replace(headers[policyHeader], "connect-src 'self'", "connect-src 'self' ws: wss:", 1))
	}
	read := h[name]
	if read == nil {
		http.NotFound(w, r)
		return
	}
	f, err := read()
	if err != nil {
		http.Error(w, errNoProgram.Error(), http.StatusNotImplemented)
		return
	}
	w.Header().Set("ETag", f.etag)
	if strings.Contains(r.Header.Get("If-None-Match"), f.etag) {
		w.WriteHeader(http.StatusNotModified)
		return
	}
	w.Header().Set("Content-Type", contentTypes[path.Ext(name)])
	accepted, encoding, body := r.Header.Get("Accept-Encoding"), "br", f.brotli
	if body == nil || !strings.Contains(accepted, encoding) {
		encoding = "gzip"
		if body, err = f.gzipped(); err != nil {
			http.Error(w, errNoProgram.Error(), http.StatusNotImplemented)
			return
		}
	}
	if strings.Contains(accepted, encoding) {
		w.Header().Set("Content-Encoding", encoding)
		w.Header().Set("Content-Length", strconv.Itoa(len(body)))
		_, _ = w.Write(body)
	} else if plain, err := gzip.NewReader(bytes.NewReader(body)); err == nil {
		_, _ = io.Copy(w, plain)
	}
}
