//go:build !linux && !windows

package openxr

import "errors"

const extensionClock = ""

var errNoOpenXR = errors.New("this system has no OpenXR, which needs Linux or Windows: use the headset's browser, from Connect a headset in the app")

func loaders() (files []string, advice string, err error) { return nil, "", errNoOpenXR }

type clock struct{}

func (*clock) now(handle) (Time, error) { return 0, errNoOpenXR }
