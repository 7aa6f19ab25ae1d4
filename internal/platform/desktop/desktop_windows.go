package desktop

import (
	"os/exec"
	"syscall"

	"golang.org/x/sys/windows"
)

func alert(sentence string) {
	if text, err := windows.UTF16PtrFromString(sentence); err == nil {
		_, _ = windows.MessageBox(0, text, windows.StringToUTF16Ptr("Tandem"), windows.MB_ICONERROR|windows.MB_SETFOREGROUND) // there is nobody left to tell
	}
}

// KeepConsoleShut stops a command from opening a console window when we have none for it to share.
func KeepConsoleShut(cmd *exec.Cmd) {
	if _, err := windows.GetConsoleCP(); err != nil {
		cmd.SysProcAttr = &syscall.SysProcAttr{CreationFlags: windows.DETACHED_PROCESS}
	}
}
