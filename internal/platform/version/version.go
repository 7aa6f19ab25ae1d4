// Package version says which Tandem this is.
package version

import (
	"fmt"
	"runtime"
	"runtime/debug"

	"github.com/tandem-vr/tandem/scene"
)

// Release names the packages. Windows and macOS need it to be three numbers.
const Release = "0.2.0"

// Line is the release and all else that tells two builds of it apart.
func Line() string {
	settings := map[string]string{}
	if build, ok := debug.ReadBuildInfo(); ok {
		for _, setting := range build.Settings {
			settings[setting.Key] = setting.Value
		}
	}
	commit, microphone := "", "no microphone"
	if revision := settings["vcs.revision"]; revision != "" {
		commit = fmt.Sprintf("commit %.12s, ", revision)
		if settings["vcs.modified"] == "true" {
			commit = "changed since " + commit
		}
	}
	if settings["CGO_ENABLED"] == "1" {
		microphone = "with microphone"
	}
	return fmt.Sprintf("%s (%srules %d, %s/%s, %s)", Release, commit, scene.RulesVersion, runtime.GOOS, runtime.GOARCH, microphone)
}
