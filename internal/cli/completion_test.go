package cli

import (
	"io"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/internal/platform/version"
)

func TestVersionAndCompletionAnswerOnStandardOutput(t *testing.T) {
	for line, want := range map[string]string{
		"--version":                        "tandem " + version.Release + " (",
		"completion bash":                  "__start_tandem",
		"completion powershell":            "Register-ArgumentCompleter",
		"__complete sim":                   "simulate\t",
		"__complete simulate --world h":    "hangar\n:4",
		"__complete continent --world ./m": "toml\n:8",
		"__complete measure --model re":    "relay-held\n:4",
	} {
		var out strings.Builder
		if status := run(t.Context(), strings.Fields(line), &out, io.Discard); status != exitDone || !strings.Contains(out.String(), want) {
			t.Errorf("tandem %s: status %d and %.200q, want %q", line, status, out.String(), want)
		}
	}
}
