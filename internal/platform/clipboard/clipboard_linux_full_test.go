//go:build full && linux

package clipboard

import (
	"os/exec"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/xvfb"
)

func TestFullTextCrossesToAndFromAnotherProgram(t *testing.T) {
	t.Setenv("DISPLAY", xvfb.Start(t, 64, 64))
	var system System
	if text, err := system.Read(); text != "" || err != nil {
		t.Errorf("an empty clipboard gave %q, %v", text, err)
	}

	const ours, theirs = "Zoë → tandem://127.0.0.1:7650/main", "São Paulo"
	if err := system.Write(ours); err != nil {
		t.Fatal(err)
	}
	if text, err := system.Read(); text != ours {
		t.Errorf("our own copy came back as %q, %v", text, err)
	}
	if text, err := exec.Command("xclip", "-selection", "clipboard", "-out").Output(); string(text) != ours {
		t.Errorf("xclip read %q, %v", text, err)
	}

	xclip := exec.CommandContext(t.Context(), "xclip", "-selection", "clipboard", "-quiet")
	xclip.Stdin = strings.NewReader(theirs)
	if err := xclip.Start(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = xclip.Wait() })
	await.Until(t, "the other program's text", func() bool {
		text, _ := system.Read()
		return text == theirs
	})
}
