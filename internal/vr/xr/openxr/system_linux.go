package openxr

import (
	"cmp"
	"os"
	"path/filepath"
	"runtime"
	"slices"

	"golang.org/x/sys/unix"
)

const (
	extensionClock = "XR_KHR_convert_timespec_time"
	systemLoader   = "libopenxr_loader.so.1"
)

// activeManifest searches the configuration folders, the user's first.
func activeManifest() (string, error) {
	home, _ := os.UserConfigDir()
	processor := map[string]string{"amd64": "x86_64", "arm64": "aarch64"}[runtime.GOARCH]
	for _, folder := range slices.Concat([]string{home}, filepath.SplitList(cmp.Or(os.Getenv("XDG_CONFIG_DIRS"), "/etc/xdg")), []string{"/etc"}) {
		for _, name := range []string{"active_runtime." + processor + ".json", "active_runtime.json"} {
			file := filepath.Join(folder, "openxr", "1", name)
			if _, err := os.Stat(file); err == nil && filepath.IsAbs(file) {
				return file, nil
			}
		}
	}
	return "", ErrNoRuntime
}

type clock struct {
	ConvertTimespecTimeToTimeKHR func(handle, *unix.Timespec, *Time) result
}

func (c *clock) now(instance handle) (now Time, err error) {
	var monotonic unix.Timespec
	if err := unix.ClockGettime(unix.CLOCK_MONOTONIC, &monotonic); err != nil {
		return 0, err
	}
	err = c.ConvertTimespecTimeToTimeKHR(instance, &monotonic, &now).err("tell the time")
	return now, err
}
