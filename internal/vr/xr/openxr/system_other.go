//go:build !linux && !windows

package openxr

import "errors"

const extensionClock, systemLoader = "", ""

var errNoOpenXR = errors.New("this system has no OpenXR, which needs Linux or Windows: use the headset's browser, from Connect a headset in the app")

func activeManifest() (string, error) { return "", errNoOpenXR }

type clock struct{}

func (*clock) now(handle) (Time, error) { return 0, errNoOpenXR }
