//go:build full

package script

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"strings"
	"testing"
)

func output(t *testing.T, environment []string, command ...string) string {
	t.Helper()
	cmd := exec.CommandContext(t.Context(), command[0], command[1:]...)
	var complaints bytes.Buffer
	cmd.Env, cmd.Stderr = append(os.Environ(), environment...), &complaints
	out, err := cmd.Output()
	if err != nil {
		t.Fatalf("%s: %v\n%s", strings.Join(command, " "), err, &complaints)
	}
	return string(out)
}

func buildHashes(t *testing.T, arch, level string) string {
	t.Helper()
	program := filepath.Join(t.TempDir(), "hashes")
	output(t, []string{"CGO_ENABLED=0", "GOARCH=" + arch, "GOAMD64=" + level}, "go", "build", "-o", program, "./hashes")
	return program
}

func TestFullEveryProcessorGivesTheSameHashes(t *testing.T) {
	cases, err := Cases()
	if err != nil {
		t.Fatal(err)
	}
	var first string
	for _, target := range []struct{ arch, level, emulator string }{
		{"amd64", "v1", "qemu-x86_64-static"}, {"amd64", "v3", "qemu-x86_64-static"}, {"arm64", "v1", "qemu-aarch64-static"},
	} {
		command := []string{target.emulator, buildHashes(t, target.arch, target.level)}
		if target.arch == runtime.GOARCH {
			command = command[1:]
		}
		hashes := output(t, nil, command...)
		if first == "" {
			first = hashes
		}
		if hashes != first || strings.Count(hashes, "\n") != len(cases) {
			t.Errorf("%s %s gives\n%s\nand amd64 v1\n%s", target.arch, target.level, hashes, first)
		}
	}
}

func TestFullARestoredWorldGoesOnExactlyAsTheOriginal(t *testing.T) {
	eachCase(t, func(t *testing.T, c Case) { restoreAtEveryTick(t, c, 3000) })
}

// Equal hashes cover only the lines that the players reach. This reads all of
// them, as compiled for arm64, which fuses wherever it may.
func TestFullTheSimulationNeverFusesNorCallsInexactFunctions(t *testing.T) {
	const (
		simulation = `tandem/(scene|scene/internal|internal/format)/(vec|grid|physics|arena|nav|vehicle|rules|worldfile|tomltree|modelfile|polygon)\.`
		inexact    = `\bFN?M(ADD|SUB)D\b|CALL math\.(arch)?(?i:a?(sin|cos|tan)|exp|log|pow|hypot|cbrt)`
	)
	code := output(t, nil, "go", "tool", "objdump", "-s", simulation, buildHashes(t, "arm64", "v1"))
	if !strings.Contains(code, "FMULD") || !strings.Contains(code, "physics.(*World).Step") {
		t.Fatal("the listing does not hold the simulation")
	}
	fault, function := regexp.MustCompile(inexact), ""
	for line := range strings.Lines(code) {
		if strings.HasPrefix(line, "TEXT") {
			function = strings.Fields(line)[1]
		} else if fault.MatchString(line) && !strings.Contains(function, "sRGB") { // The rules never read a colour.
			t.Errorf("%s: %s; see package vec", function, strings.Join(strings.Fields(line), " "))
		}
	}
}
