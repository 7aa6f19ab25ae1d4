//go:build !linux && !windows

package sound

func systemDriver() driver  { return otoDriver{} }
func speakersPresent() bool { return true }
