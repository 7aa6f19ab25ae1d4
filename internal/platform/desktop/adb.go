package desktop

import (
	"os"
	"os/exec"
	"path/filepath"
)

// ADB returns the path of Android's adb, or its bare name if it is not to be found. An app
// that is started from the Finder or a menu lacks the shell's PATH, so the usual places are tried too.
func ADB() string {
	home, _ := os.UserHomeDir()
	candidates := []string{"adb"}
	for _, sdk := range []string{
		os.Getenv("ANDROID_HOME"), os.Getenv("ANDROID_SDK_ROOT"), filepath.Join(home, "Library", "Android", "sdk"),
		filepath.Join(home, "Android", "Sdk"), filepath.Join(os.Getenv("LocalAppData"), "Android", "Sdk"), home,
	} {
		candidates = append(candidates, filepath.Join(sdk, "platform-tools", "adb"))
	}
	for _, candidate := range append(candidates, "/opt/homebrew/bin/adb", "/usr/local/bin/adb", "/opt/local/bin/adb") {
		// A variable that is not set leaves a relative path, which must not be run.
		if path, err := exec.LookPath(candidate); err == nil && filepath.IsAbs(path) {
			return path
		}
	}
	return "adb"
}
