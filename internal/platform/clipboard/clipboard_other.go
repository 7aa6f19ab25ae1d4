//go:build !linux

package clipboard

import "github.com/atotto/clipboard"

// System is the system's clipboard.
type System struct{}

func (*System) Read() (string, error) {
	text, err := clipboard.ReadAll()
	return text[:min(len(text), maxBytes)], err
}

func (*System) Write(text string) error { return clipboard.WriteAll(text) }
