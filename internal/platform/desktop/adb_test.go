//go:build unix

package desktop

import (
	"errors"
	"os"
	"path/filepath"
	"testing"
)

func TestADBIsFoundOffThePathButNeverInTheCurrentFolder(t *testing.T) {
	home := t.TempDir()
	for _, name := range []string{"PATH", "ANDROID_HOME", "ANDROID_SDK_ROOT"} {
		t.Setenv(name, "")
	}
	t.Setenv("HOME", home)
	t.Chdir(t.TempDir())
	want := filepath.Join(home, "Library/Android/sdk/platform-tools/adb")
	for _, file := range []string{want, "platform-tools/adb"} {
		if err := errors.Join(os.MkdirAll(filepath.Dir(file), 0o700), os.WriteFile(file, nil, 0o700)); err != nil {
			t.Fatal(err)
		}
	}
	if got := ADB(); got != want {
		t.Errorf("got %s", got)
	}
}
