//go:build full

package main

import (
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"testing"

	"github.com/tandem-vr/tandem/assets/page"
)

// This is the program as "go run" compresses it. A package's is smaller.
func TestFullAFirstVisitDownloadsAtMost5MB(t *testing.T) {
	const most, headersAndRoom = 5_000_000, 60_000
	names, total := []string{"tandem.wasm", "wasm_exec.js"}, headersAndRoom
	if err := fs.WalkDir(os.DirFS("../../../assets/page/static"), ".", func(name string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			names = append(names, name)
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	for _, name := range names {
		request, answer := httptest.NewRequest(http.MethodGet, "/"+name, nil), httptest.NewRecorder()
		request.Header.Set("Accept-Encoding", "gzip, br")
		if page.Handler().ServeHTTP(answer, request); answer.Code != http.StatusOK {
			t.Fatalf("%s has the status %d", name, answer.Code)
		}
		total += answer.Body.Len()
	}
	if t.Logf("a first visit downloads %d bytes", total); total > most {
		t.Errorf("that is %d too many", total-most)
	}
}
