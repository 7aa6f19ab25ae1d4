//go:build !windows

package desktop

import "os/exec"

// alert uses the first of the usual helpers that is installed. Each takes the sentence as plain text.
func alert(sentence string) {
	for _, helper := range [][]string{
		{"osascript", "-e", "on run argv", "-e", `display alert "Tandem" message (item 1 of argv) as critical`, "-e", "end run", "--"},
		{"zenity", "--error", "--title=Tandem", "--no-markup", "--text"},
		{"kdialog", "--title", "Tandem", "--error"},
		{"notify-send", "--urgency=critical", "--", "Tandem"},
	} {
		if path, err := exec.LookPath(helper[0]); err == nil {
			_ = exec.Command(path, append(helper[1:], sentence)...).Run() // there is nobody left to tell
			return
		}
	}
}

// KeepConsoleShut stops a command from opening a console window of its own, as only Windows would.
func KeepConsoleShut(*exec.Cmd) {}
