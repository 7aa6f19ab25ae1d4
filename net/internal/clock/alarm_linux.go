package clock

import (
	"os"
	"time"

	"golang.org/x/sys/unix"
)

// alarm is a timerfd in the runtime's poller. Nobody reads it: setting it clears it.
type alarm struct {
	fd   int
	file *os.File
}

// newAlarm returns nil if the system has none to spare.
func newAlarm() *alarm {
	fd, err := unix.TimerfdCreate(unix.CLOCK_MONOTONIC, unix.TFD_NONBLOCK|unix.TFD_CLOEXEC)
	if err != nil {
		return nil
	}
	return &alarm{fd, os.NewFile(uintptr(fd), "timerfd")}
}

func (a *alarm) set(d time.Duration) {
	// On failure the timer still fires, a little later.
	_ = unix.TimerfdSettime(a.fd, 0, &unix.ItimerSpec{Value: unix.NsecToTimespec(int64(d))}, nil)
}

func (a *alarm) close() { _ = a.file.Close() }
