//go:build unix

package pdf

import (
	"os/exec"
	"syscall"
)

// startBehind runs the engine at a lower priority than rooms. It gets a group of its own, since on Linux only a group's priority is that of all its threads.
func startBehind(engine *exec.Cmd) error {
	const niceness = 12
	engine.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err := engine.Start()
	if err == nil {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, engine.Process.Pid, niceness) // It still renders if this is not allowed.
	}
	return err
}
