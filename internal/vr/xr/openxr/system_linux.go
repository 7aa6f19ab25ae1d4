package openxr

import "golang.org/x/sys/unix"

const extensionClock = "XR_KHR_convert_timespec_time"

func loaders() (files []string, advice string, err error) {
	return []string{"libopenxr_loader.so.1"}, "install your system's package of it, which on Debian and Ubuntu is libopenxr-loader1", nil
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
