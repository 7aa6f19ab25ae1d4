package native

import (
	"fmt"
	"path/filepath"

	"golang.org/x/sys/windows"
)

// Open looks beside the program and in the system's folder, never in the current one.
// A library that is given by its full path may also need others from its own folder.
func Open(name string) (Library, error) {
	flags := uintptr(windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if filepath.IsAbs(name) {
		flags |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	handle, err := windows.LoadLibraryEx(name, 0, flags)
	if err != nil && filepath.IsAbs(name) {
		// This also looks along PATH, where Quest Link puts its libraries.
		handle, err = windows.LoadLibraryEx(name, 0, windows.LOAD_WITH_ALTERED_SEARCH_PATH)
	}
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
