package main

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"slices"
	"strings"
)

// builder compiles for one target.
type builder struct {
	system, arch    string
	source, scratch string
	flags           []string
	// compiler is the C compiler that the microphone needs. It is at hand if cgo is true.
	compiler string
	cgo      bool
}

var crossCompilers = map[string]string{
	"linux/amd64": "x86_64-linux-gnu-gcc", "linux/arm64": "aarch64-linux-gnu-gcc", "windows/amd64": "x86_64-w64-mingw32-gcc",
	"darwin/arm64": "oa64-clang", "darwin/amd64": "o64-clang", // as osxcross names them
}

func newBuilder(target, source, scratch string, flags []string) (*builder, error) {
	if !slices.Contains(everyTarget, target) {
		return nil, fmt.Errorf("there is no package for %q; choose from %s", target, strings.Join(everyTarget, ", "))
	}
	b := &builder{source: source, scratch: scratch, flags: flags, compiler: crossCompilers[target]}
	b.system, b.arch, _ = strings.Cut(target, "/")
	if native := b.system == runtime.GOOS; native && b.system == "darwin" {
		b.compiler = "clang" // Apple's builds for both processors
	} else if native && b.arch == runtime.GOARCH {
		b.compiler = cmp.Or(os.Getenv("CC"), "gcc")
	}
	_, err := exec.LookPath(b.compiler)
	b.cgo = err == nil
	return b, nil
}

func (b *builder) microphone() string {
	if b.cgo {
		return "with microphone"
	}
	return "no microphone (" + b.compiler + " was not found)"
}

// oldestMacOS is also in Info.plist.
const oldestMacOS = "12.0"

func (b *builder) environment() []string {
	env := []string{"GOOS=" + b.system, "GOARCH=" + b.arch, "GOAMD64=v1", "CGO_ENABLED=0"}
	if b.cgo {
		env = append(env, "CGO_ENABLED=1", "CC="+b.compiler)
	}
	if b.cgo && b.system == "darwin" {
		// Otherwise clang builds for the builder's own macOS. Go's cache heeds flags, but not MACOSX_DEPLOYMENT_TARGET.
		flags := "-O2 -g -mmacosx-version-min=" + oldestMacOS
		env = append(env, "CGO_CFLAGS="+flags, "CGO_LDFLAGS="+flags)
	}
	return env
}

// run gives a tool's standard output, with the environment set for the target.
func (b *builder) run(tool string, args ...string) ([]byte, error) {
	cmd := exec.Command(tool, args...)
	cmd.Dir, cmd.Stderr, cmd.Env = b.source, os.Stderr, append(os.Environ(), b.environment()...)
	out, err := cmd.Output()
	if err != nil {
		return nil, fmt.Errorf("%s %s: %w", tool, args[0], err)
	}
	return out, nil
}

// compile builds the program, and returns its path.
func (b *builder) compile(linkFlags string) (string, error) {
	program := filepath.Join(b.scratch, "tandem")
	// Go would keep an up-to-date program that an earlier step has since changed.
	if err := os.RemoveAll(program); err != nil {
		return "", err
	}
	_, err := b.run("go", slices.Concat([]string{"build", "-o", program, "-ldflags=-s -w " + linkFlags}, b.flags, []string{"."})...)
	return program, err
}

var licenceName = regexp.MustCompile(`(?i)^(licen[cs]e|copying|notice|patents)[^.]*(\.(md|txt))?$`)

// notices gathers the licences of all that is linked into the program, as those licences ask.
func (b *builder) notices() ([]byte, error) {
	list, err := b.run("go", "list", "-deps", "-f", "{{if .Standard}}Go\t{{.Root}}{{else if not .Module.Main}}{{.Module.Path}}\t{{.Module.Dir}}{{end}}", ".")
	if err != nil {
		return nil, err
	}
	out := bytes.NewBufferString("Tandem contains the following software.\n")
	for _, line := range slices.Compact(slices.Sorted(strings.Lines(string(list)))) {
		module, folder, _ := strings.Cut(strings.TrimSpace(line), "\t")
		entries, err := os.ReadDir(folder)
		if err != nil {
			return nil, fmt.Errorf("the licence of %s: %w", module, err)
		}
		fmt.Fprintf(out, "\n======== %s\n", module)
		for _, entry := range entries {
			if entry.IsDir() || !licenceName.MatchString(entry.Name()) {
				continue
			}
			text, err := os.ReadFile(filepath.Join(folder, entry.Name()))
			if err != nil {
				return nil, err
			}
			fmt.Fprintf(out, "\n%s", text)
		}
	}
	// The module that has PDFium has only its own licence.
	return append(out.Bytes(), template("pdfium.txt")...), nil
}
