//go:build amd64 || arm64

package sound

import "github.com/ebitengine/purego"

// quietenDrivers stops ALSA from filling the terminal while it looks for a device.
func quietenDrivers() {
	alsa, err := purego.Dlopen("libasound.so.2", purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	if err != nil {
		return
	}
	// The handler is a C function that does nothing with its arguments.
	harmless, err := purego.Dlsym(alsa, "snd_asoundlib_version")
	if err != nil {
		return
	}
	if set, err := purego.Dlsym(alsa, "snd_lib_error_set_handler"); err == nil {
		purego.SyscallN(set, harmless)
	}
	// ALSA's JACK plug-in has a voice of its own.
	if jack, err := purego.Dlopen("libjack.so.0", purego.RTLD_LAZY|purego.RTLD_GLOBAL); err == nil {
		if set, err := purego.Dlsym(jack, "jack_set_error_function"); err == nil {
			purego.SyscallN(set, harmless)
		}
	}
}
