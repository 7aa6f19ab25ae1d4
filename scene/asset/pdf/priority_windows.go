package pdf

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

// startBehind runs the engine at a lower priority than rooms.
func startBehind(engine *exec.Cmd) error {
	engine.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.BELOW_NORMAL_PRIORITY_CLASS}
	return engine.Start()
}
