package openxr

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/tandem-vr/tandem/internal/vr/xr/native"
)

// NoLoader, as a loader's file, goes straight to the runtime.
const NoLoader = "none"

// entryPoint is xrGetInstanceProcAddr, which finds every other function.
type entryPoint func(instance handle, name string, address *uintptr) result

// load prefers Khronos's loader, which also runs the user's API layers. Quest Link
// installs none, so without one it does the rest of a loader's job itself.
func load(file string) (entryPoint, error) {
	if file != NoLoader && systemLoader != "" {
		// Unless asked to, the loader need not say at length what our errors say in a sentence.
		if _, set := os.LookupEnv("XR_LOADER_DEBUG"); !set {
			_ = os.Setenv("XR_LOADER_DEBUG", "none")
		}
		var loader struct{ GetInstanceProcAddr entryPoint }
		if _, err := native.Load(cmp.Or(file, systemLoader), &loader, "xr"); err == nil {
			return loader.GetInstanceProcAddr, nil
		} else if file != "" {
			return nil, fmt.Errorf("the OpenXR loader cannot be opened: leave out --loader, since none is needed (%w)", err)
		}
	}
	manifest, err := activeManifest()
	if chosen := os.Getenv("XR_RUNTIME_JSON"); chosen != "" {
		manifest = chosen
	} else if err != nil {
		return nil, err
	}
	find, err := loadRuntime(manifest)
	if err != nil {
		return nil, fmt.Errorf("%w (%s: %w)", ErrNoRuntime, manifest, err)
	}
	return find, nil
}

// loadRuntime opens the library that a manifest names.
func loadRuntime(file string) (entryPoint, error) {
	// The active manifest is often a link, and its library lies beside the real file.
	file, err := filepath.EvalSymlinks(file)
	if err != nil {
		return nil, err
	}
	data, err := os.ReadFile(file)
	if err != nil {
		return nil, err
	}
	var manifest struct {
		Runtime struct {
			Library string `json:"library_path"`
			// Functions gives other names to the library's functions.
			Functions map[string]string
		}
	}
	if err := json.Unmarshal(bytes.TrimPrefix(data, []byte("\ufeff")), &manifest); err != nil {
		return nil, err
	}
	name := manifest.Runtime.Library
	if name == "" {
		return nil, errors.New("it has no library_path")
	}
	// The system searches for a bare name. Any other relative one starts at the manifest.
	if !filepath.IsAbs(name) && filepath.Base(name) != name {
		if name, err = filepath.Abs(filepath.Join(filepath.Dir(file), name)); err != nil {
			return nil, err
		}
	}
	library, err := native.Open(name)
	if err != nil {
		return nil, err
	}
	const function = "xrNegotiateLoaderRuntimeInterface"
	return negotiate(library.Find(cmp.Or(manifest.Runtime.Functions[function], function)))
}

// negotiate agrees on version 1 of the loader's interface, and any version 1 of OpenXR.
func negotiate(function uintptr) (find entryPoint, err error) {
	if function == 0 {
		return nil, errors.New("its library is not an OpenXR runtime")
	}
	const kindLoaderInfo, kindRuntimeRequest = 1, 3
	offer := &loaderInfo{kindLoaderInfo, 1, unsafe.Sizeof(loaderInfo{}), 1, 1, 1 << 48, 1<<48 | 0x3ff<<32 | 0xfff}
	answer := &runtimeRequest{kind: kindRuntimeRequest, version: 1, size: unsafe.Sizeof(runtimeRequest{})}
	var ask func(*loaderInfo, *runtimeRequest) result
	purego.RegisterFunc(&ask, function)
	if r := ask(offer, answer); r < 0 || answer.entryPoint == 0 {
		return nil, fmt.Errorf("its library refused OpenXR 1, with XrResult %d", r)
	}
	purego.RegisterFunc(&find, answer.entryPoint)
	return find, nil
}
