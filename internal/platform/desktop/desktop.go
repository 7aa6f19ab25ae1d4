// Package desktop reaches someone who started Tandem with a double click, and so sees no standard error.
package desktop

import "os"

// Variable is set by the desktop entry and the macOS bundle.
const Variable = "TANDEM_DESKTOP"

// Launched reports whether Tandem was started from a desktop, not a terminal or a script.
func Launched() bool { return os.Getenv(Variable) != "" || !hasStandardError() }

func hasStandardError() bool {
	_, err := os.Stderr.Stat()
	return err == nil
}

// Alert shows a sentence in a box and waits for it to be dismissed, if Tandem
// was launched from a desktop that has a way to show one.
func Alert(sentence string) {
	if Launched() {
		alert(sentence)
	}
}
