// Package native calls C libraries without cgo.
package native

import (
	"fmt"
	"reflect"

	"github.com/ebitengine/purego"
)

// Bind points each field of a struct of functions at the C function whose name
// is a prefix and the field's. Find returns 0 for one that is missing.
func Bind[Table any](table *Table, prefix string, find func(name string) uintptr) error {
	for field, value := range reflect.ValueOf(table).Elem().Fields() {
		address := find(prefix + field.Name)
		if address == 0 {
			return fmt.Errorf("%s%s is missing", prefix, field.Name)
		}
		purego.RegisterFunc(value.Addr().Interface(), address)
	}
	return nil
}

// Library is an open shared library. It stays loaded for the life of the process.
type Library uintptr

// Load opens a library and binds a table to it.
func Load[Table any](name string, table *Table, prefix string) (Library, error) {
	library, err := Open(name)
	if err != nil {
		return 0, err
	}
	return library, Bind(table, prefix, library.Find)
}
