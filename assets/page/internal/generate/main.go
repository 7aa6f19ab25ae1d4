// Generate builds the program for browsers into the folder that package page embeds. Run it with "go generate".
package main

import (
	"flag"
	"log"
	"os"
	"path/filepath"

	"github.com/tandem-vr/tandem/assets/page/internal/compile"
)

func main() {
	smallest, quality := flag.Bool("smallest", false, "take a minute or two longer, for the smallest download"), compile.Quick
	if flag.Parse(); *smallest {
		quality = compile.Smallest
	}
	files, err := compile.Files("../..", quality)
	if err != nil {
		log.Fatal(err)
	}
	for name, data := range files {
		if err := os.WriteFile(filepath.Join("built", name), data, 0o644); err != nil {
			log.Fatal(err)
		}
	}
}
