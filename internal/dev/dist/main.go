// Dist builds Tandem's packages and their checksums. Run it with "make dist".
package main

import (
	"crypto/sha256"
	"flag"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
)

var everyTarget = []string{"linux/amd64", "linux/arm64", "windows/amd64", "darwin/arm64", "darwin/amd64"}

func main() {
	out := flag.String("out", "dist", "the folder for the packages")
	flag.Parse()
	targets := flag.Args()
	if len(targets) == 0 {
		targets = everyTarget
	}
	if err := release(".", *out, targets, true, "-trimpath"); err != nil {
		fmt.Fprintln(os.Stderr, "dist:", err)
		os.Exit(1)
	}
}

// release packs the checkout at source for each target. With smallest, it takes the time to make the browsers' download so.
func release(source, out string, targets []string, smallest bool, buildFlags ...string) error {
	if err := os.MkdirAll(out, 0o755); err != nil {
		return err
	}
	scratch, err := os.MkdirTemp("", "tandem-dist")
	if err != nil {
		return err
	}
	defer os.RemoveAll(scratch)
	builders := make([]*builder, len(targets))
	for i, name := range targets {
		if builders[i], err = newBuilder(name, source, scratch, buildFlags); err != nil {
			return err
		}
	}
	// Left in the checkout, the browsers' program would be built into later versions too.
	defer removeGenerated(source)
	generate := exec.Command("go", "run", "./internal/generate", fmt.Sprint("-smallest=", smallest))
	generate.Dir, generate.Stderr = filepath.Join(source, "assets/page"), os.Stderr
	if err := generate.Run(); err != nil {
		return fmt.Errorf("building the program for browsers: %w", err)
	}
	var sums strings.Builder
	for i, b := range builders {
		file, data, err := b.pack()
		if err != nil {
			return fmt.Errorf("%s: %w", targets[i], err)
		}
		if err := os.WriteFile(filepath.Join(out, file), data, 0o644); err != nil {
			return err
		}
		fmt.Fprintf(&sums, "%x  %s\n", sha256.Sum256(data), file)
		fmt.Printf("%s  %.0f MB, %s\n", filepath.Join(out, file), float64(len(data))/1e6, b.microphone())
	}
	return os.WriteFile(filepath.Join(out, "SHA256SUMS"), []byte(sums.String()), 0o644)
}

func removeGenerated(source string) {
	files, _ := filepath.Glob(filepath.Join(source, "assets/page/built/[^.]*")) // only a bad pattern fails
	for _, file := range files {
		_ = os.Remove(file)
	}
}
