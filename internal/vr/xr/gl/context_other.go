//go:build !linux && !windows

package gl

import (
	"errors"
	"unsafe"
)

// platform cannot be opened, since no OpenXR runtime could use it here.
type platform struct{}

func (platform) open([]int32) error      { return errors.ErrUnsupported }
func (platform) find(string) uintptr     { return 0 }
func (platform) Binding() unsafe.Pointer { return nil }
func (platform) Rebind() error           { return errors.ErrUnsupported }
func (platform) Close()                  {}
