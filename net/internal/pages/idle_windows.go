package pages

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func startIdle(child *exec.Cmd) error {
	child.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.IDLE_PRIORITY_CLASS | windows.CREATE_NO_WINDOW}
	return child.Start()
}
