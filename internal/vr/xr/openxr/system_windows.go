package openxr

import (
	"os"
	"path/filepath"
	"unsafe"

	"golang.org/x/sys/windows"
)

const extensionClock = "XR_KHR_win32_convert_performance_counter_time"

// loaders ends with SteamVR's copy, which works with any runtime. Windows has none of its own.
func loaders() (files []string, advice string, err error) {
	const name = "openxr_loader.dll"
	files = []string{name}
	if programs := os.Getenv("ProgramFiles(x86)"); programs != "" {
		files = append(files, filepath.Join(programs, `Steam\steamapps\common\SteamVR\bin\win64`, name))
	}
	return files, "put " + name + " from Khronos's OpenXR SDK beside tandem.exe, or install SteamVR", nil
}

var performanceCounter = windows.NewLazySystemDLL("kernel32.dll").NewProc("QueryPerformanceCounter")

type clock struct {
	ConvertWin32PerformanceCounterToTimeKHR func(handle, *int64, *Time) result
}

func (c *clock) now(instance handle) (now Time, err error) {
	var count int64
	if ok, _, err := performanceCounter.Call(uintptr(unsafe.Pointer(&count))); ok == 0 {
		return 0, err
	}
	err = c.ConvertWin32PerformanceCounterToTimeKHR(instance, &count, &now).err("tell the time")
	return now, err
}
