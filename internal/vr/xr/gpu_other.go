//go:build !linux && !windows

package xr

import "context"

func restartOnFastGPU(_ context.Context, cause error, _ func(string)) error { return cause }
