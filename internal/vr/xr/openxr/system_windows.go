package openxr

import (
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"
)

const (
	extensionClock = "XR_KHR_win32_convert_performance_counter_time"
	systemLoader   = "openxr_loader.dll"
)

func activeManifest() (string, error) {
	key, err := registry.OpenKey(registry.LOCAL_MACHINE, `SOFTWARE\Khronos\OpenXR\1`, registry.QUERY_VALUE)
	if err != nil {
		return "", ErrNoRuntime
	}
	defer key.Close()
	file, _, err := key.GetStringValue("ActiveRuntime")
	if err != nil {
		return "", ErrNoRuntime
	}
	return registry.ExpandString(file)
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
