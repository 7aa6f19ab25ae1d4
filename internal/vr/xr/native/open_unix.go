//go:build unix

package native

import "github.com/ebitengine/purego"

// Open loads a library.
func Open(name string) (Library, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_LAZY|purego.RTLD_GLOBAL)
	return Library(handle), err
}

// Find returns a function's address, or 0.
func (l Library) Find(name string) uintptr {
	address, _ := purego.Dlsym(uintptr(l), name)
	return address
}
