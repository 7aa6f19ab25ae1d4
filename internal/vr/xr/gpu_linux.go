package xr

import (
	"context"
	"fmt"
	"os"
	"slices"
	"syscall"
)

// restartOnFastGPU starts this process again with PRIME's variables, which a driver reads only as it loads.
func restartOnFastGPU(_ context.Context, cause error, say func(string)) error {
	if os.Getenv("DRI_PRIME") != "" || os.Getenv("__NV_PRIME_RENDER_OFFLOAD") != "" {
		return fmt.Errorf("%w: set DRI_PRIME to the card that the headset's software uses", cause)
	}
	prime := []string{"DRI_PRIME=1"}
	if _, err := os.Stat("/proc/driver/nvidia"); err == nil {
		prime = []string{"__NV_PRIME_RENDER_OFFLOAD=1", "__GLX_VENDOR_LIBRARY_NAME=nvidia"}
	}
	program, err := os.Executable()
	if err == nil {
		say("moving to the headset's graphics card")
		// Of two variables with one name, the first counts.
		err = syscall.Exec(program, os.Args, slices.Concat(prime, os.Environ()))
	}
	return fmt.Errorf("%w, which cannot start again on that one: %w", cause, err)
}
