package sound

import "golang.org/x/sys/windows"

var countSpeakers = windows.NewLazySystemDLL("winmm.dll").NewProc("waveOutGetNumDevs")

func systemDriver() driver { return otoDriver{} }

// speakersPresent has to ask Windows, because oto goes on taking sound when there is no device.
func speakersPresent() bool {
	if countSpeakers.Find() != nil {
		return true
	}
	count, _, _ := countSpeakers.Call()
	return uint32(count) > 0
}
