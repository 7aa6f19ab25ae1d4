//go:build unix

package native

import "github.com/ebitengine/purego"

func open(name string) (Library, error) {
	handle, err := purego.Dlopen(name, purego.RTLD_NOW|purego.RTLD_GLOBAL)
	return Library(handle), err
}

// Find returns a function's address, or 0.
func (l Library) Find(name string) uintptr {
	address, _ := purego.Dlsym(uintptr(l), name)
	return address
}
