package xr

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"unsafe"

	"golang.org/x/sys/windows"
	"golang.org/x/sys/windows/registry"

	"github.com/tandem-vr/tandem/internal/platform/desktop"
)

// restartOnFastGPU chooses "High performance" for this program, as Windows's graphics
// settings do, and runs it again, since that choice is read only at the start.
func restartOnFastGPU(ctx context.Context, cause error, say func(string)) error {
	program, err := os.Executable()
	if err == nil {
		err = preferFastGPU(program)
	}
	if err != nil {
		return fmt.Errorf("%w: in Windows's Settings, under Display and then Graphics, choose the headset's card for Tandem (%w)", cause, err)
	}
	say("moving to the headset's graphics card")
	again := exec.CommandContext(ctx, program, os.Args[1:]...)
	again.Stderr = os.Stderr
	desktop.KeepConsoleShut(again)
	if err := again.Start(); err != nil {
		return err
	}
	_ = endWithUs(again.Process) // Failing that, it ends when the app does.
	err = again.Wait()
	if failed, ok := errors.AsType[*exec.ExitError](err); ok && ctx.Err() == nil {
		// It has said why.
		os.Exit(failed.ExitCode())
	}
	return err
}

func preferFastGPU(program string) error {
	key, _, err := registry.CreateKey(registry.CURRENT_USER, `Software\Microsoft\DirectX\UserGpuPreferences`, registry.QUERY_VALUE|registry.SET_VALUE)
	if err != nil {
		return err
	}
	defer key.Close()
	settings, _, _ := key.GetStringValue(program)
	// 0 leaves the choice to Windows.
	others := strings.ReplaceAll(settings, "GpuPreference=0;", "")
	if strings.Contains(others, "GpuPreference=") {
		return errors.New("a card is already chosen there")
	}
	return key.SetStringValue(program, "GpuPreference=2;"+others)
}

// endWithUs is needed because the app stops this process by killing it. What the child starts, such as SteamVR, lives on.
func endWithUs(child *os.Process) error {
	job, err := windows.CreateJobObject(nil, nil)
	if err != nil {
		return err
	}
	var limits windows.JOBOBJECT_EXTENDED_LIMIT_INFORMATION
	limits.BasicLimitInformation.LimitFlags = windows.JOB_OBJECT_LIMIT_KILL_ON_JOB_CLOSE | windows.JOB_OBJECT_LIMIT_SILENT_BREAKAWAY_OK
	if _, err := windows.SetInformationJobObject(job, windows.JobObjectExtendedLimitInformation, uintptr(unsafe.Pointer(&limits)), uint32(unsafe.Sizeof(limits))); err != nil {
		return err
	}
	return child.WithHandle(func(handle uintptr) { _ = windows.AssignProcessToJobObject(job, windows.Handle(handle)) })
}
