//go:build unix

package pages

import (
	"os/exec"
	"syscall"
)

// startIdle gives the child a group of its own, since on Linux only a group's priority is that of all its threads.
func startIdle(child *exec.Cmd) error {
	const leastPriority = 19
	child.SysProcAttr = &syscall.SysProcAttr{Setpgid: true}
	err := child.Start()
	if err == nil {
		_ = syscall.Setpriority(syscall.PRIO_PGRP, child.Process.Pid, leastPriority) // It still renders if this is not allowed.
	}
	return err
}
