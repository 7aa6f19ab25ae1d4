package native

import (
	"fmt"

	"golang.org/x/sys/windows"
)

// open looks beside the program and in the system's folder, never in the current one.
func open(name string) (Library, error) {
	handle, err := windows.LoadLibraryEx(name, 0, windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if err != nil {
		return 0, fmt.Errorf("%s: %w", name, err)
	}
	return Library(handle), nil
}

// Find returns a function's address, or 0.
func (l Library) Find(name string) uintptr {
	address, _ := windows.GetProcAddress(windows.Handle(l), name)
	return address
}
