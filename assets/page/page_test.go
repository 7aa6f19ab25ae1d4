package page

import (
	"bytes"
	"io"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/andybalholm/brotli"
)

func get(h http.Handler, path string, header ...string) *httptest.ResponseRecorder {
	r, w := httptest.NewRequest(http.MethodGet, path, nil), httptest.NewRecorder()
	for i := 0; i < len(header); i += 2 {
		r.Header.Set(header[i], header[i+1])
	}
	h.ServeHTTP(w, r)
	return w
}

func withProgram(text string) handler {
	var packed bytes.Buffer
	packer := brotli.NewWriter(&packed)
	_, _ = io.WriteString(packer, text)
	packer.Close()
	return newHandler(func() (fs.FS, error) {
		return fstest.MapFS{programFile: {Data: packed.Bytes()}, runtimeFile: {Data: []byte("runtime")}}, nil
	})
}

func TestEveryFileIsTypedGuardedAndSentOnlyOnce(t *testing.T) {
	h := withProgram("one")
	for path := range h {
		first := get(h, path, "Accept-Encoding", "gzip, deflate")
		header := first.Header()
		if first.Code != http.StatusOK || header.Get("Content-Type") == "" || header.Get("Content-Encoding") != "gzip" {
			t.Errorf("%s: status %d, headers %v", path, first.Code, header)
		}
		if !strings.HasPrefix(header.Get("Content-Security-Policy"), "default-src 'none'") || header.Get("Referrer-Policy") != "no-referrer" {
			t.Errorf("%s is not guarded: %v", path, header)
		}
		if second := get(h, path, "If-None-Match", header.Get("ETag")); second.Code != http.StatusNotModified || second.Body.Len() > 0 {
			t.Errorf("%s: a second visit got status %d and %d bytes", path, second.Code, second.Body.Len())
		}
	}
}

func TestTheProgramGoesAsBrotliToABrowserThatTakesIt(t *testing.T) {
	got := get(withProgram("one"), "/tandem.wasm", "Accept-Encoding", "gzip, deflate, br, zstd")
	if plain, err := io.ReadAll(brotli.NewReader(got.Body)); got.Header().Get("Content-Encoding") != "br" || string(plain) != "one" {
		t.Errorf("got %q, %v, with %v", plain, err, got.Header())
	}
}

func TestAnUpgradedProgramReplacesTheOneThatABrowserKept(t *testing.T) {
	kept := get(withProgram("one"), "/tandem.wasm").Header().Get("ETag")
	if got := get(withProgram("two"), "/tandem.wasm", "If-None-Match", kept).Body.String(); got != "two" {
		t.Errorf("the browser got %q", got)
	}
}

func TestThePageIsServedWithoutItsProgram(t *testing.T) {
	h := newHandler(func() (fs.FS, error) { return nil, fs.ErrNotExist })
	for path, want := range map[string]int{"/": http.StatusOK, "/tandem.wasm": http.StatusNotImplemented, "/worklet/": http.StatusNotFound} {
		if got := get(h, path).Code; got != want {
			t.Errorf("%s: status %d, want %d", path, got, want)
		}
	}
}
