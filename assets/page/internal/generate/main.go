// Generate builds the program for browsers into the folder that package page embeds. Run it with "go generate".
package main

import (
	"log"
	"os"
	"path/filepath"

	"github.com/tandem-vr/tandem/assets/page/internal/compile"
)

func main() {
	files, err := compile.Files("../..")
	if err != nil {
		log.Fatal(err)
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join("built", name), data, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
