package scene

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/tandem-vr/tandem/assets"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/meshbuild"
	"github.com/tandem-vr/tandem/scene/internal/rules"
	"github.com/tandem-vr/tandem/scene/internal/worldfile"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

// World is a checked world file and its meshes. It never changes, and any
// number of goroutines and states may share it.
type World struct {
	file   *worldfile.File
	bundle worldfile.Bundle
	// Each is built when first needed.
	stage  func() *view.Stage
	layout func() *rules.Layout
}

// Builtin names the worlds that are built in, the default first.
func Builtin() []string {
	names := []string{"park"}
	files, _ := fs.Glob(assets.Worlds, "worlds/*.toml") // only a bad pattern fails
	for _, file := range files {
		if name := stem(file); name != names[0] {
			names = append(names, name)
		}
	}
	return names
}

func stem(file string) string { return strings.TrimSuffix(path.Base(file), path.Ext(file)) }

// Load reads a built-in world by name, or a world file by path. A world's meshes
// must lie in its own folder. A mistake is reported as "file:line: cause".
func Load(nameOrPath string) (*World, error) {
	if slices.Contains(Builtin(), nameOrPath) {
		folder, err := fs.Sub(assets.Worlds, "worlds")
		if err != nil {
			return nil, err
		}
		return loadFrom(folder, nameOrPath+".toml", nameOrPath+".toml")
	}
	// The world's own path is its user's choice, so it may be a link to anywhere.
	actual, err := filepath.EvalSymlinks(nameOrPath)
	if errors.Is(err, fs.ErrNotExist) || nameOrPath == "" {
		return nil, fmt.Errorf("there is no world %q: give a TOML file, or one of %s", nameOrPath, strings.Join(Builtin(), ", "))
	} else if err != nil {
		return nil, fmt.Errorf("cannot read the world %s: %w", nameOrPath, cause(err))
	}
	if info, err := os.Stat(actual); err == nil && info.IsDir() {
		return nil, fmt.Errorf("cannot read the world %s: it is a folder; give the TOML file in it", nameOrPath)
	}
	if slices.Contains(modelfile.Extensions, strings.ToLower(filepath.Ext(nameOrPath))) {
		return nil, fmt.Errorf("%s is a model, and a world is a TOML file: add the model to a room, or name it as a mesh in a world", nameOrPath)
	}
	root, err := os.OpenRoot(filepath.Dir(actual))
	if err != nil {
		return nil, fmt.Errorf("cannot read the folder of the world %s: %w", nameOrPath, cause(err))
	}
	defer root.Close()
	return loadFrom(root.FS(), filepath.Base(actual), nameOrPath)
}

// loadFrom reads a file in a folder. Errors call it shown.
func loadFrom(folder fs.FS, name, shown string) (*World, error) {
	world, err := loadWith(folder, name, shown, true)
	if err != nil {
		// A world whose meshes fit its limits is not refused for their materials and textures.
		if plain, again := loadWith(folder, name, shown, false); again == nil {
			return plain, nil
		}
	}
	return world, err
}

func loadWith(folder fs.FS, name, shown string, extras bool) (*World, error) {
	text, err := modelfile.Folder(folder, worldfile.MaxFileBytes)(name)
	if err != nil {
		return nil, fmt.Errorf("cannot read the world %s: %w", shown, err)
	}
	bundle := worldfile.Bundle{Name: worldfile.CleanName(stem(name)), Text: text, Meshes: map[string][]byte{}}
	room := worldfile.MaxBytes - len(text)
	file, err := worldfile.Parse(shown, text, func(name string, extra bool) ([]byte, error) {
		within := path.Clean(strings.ReplaceAll(name, `\`, "/"))
		switch data, packed := bundle.Meshes[name]; {
		case packed:
			return data, nil
		case !fs.ValidPath(within):
			return nil, errors.New("it is outside the world's folder")
		case extra && !extras:
			return nil, errors.New("with its materials and textures the world is past its limits")
		case len(bundle.Meshes) == worldfile.MaxMeshFiles || len(name) > worldfile.MaxMeshName:
			return nil, fmt.Errorf("a world has at most %d files, with names of at most %d bytes", worldfile.MaxMeshFiles, worldfile.MaxMeshName)
		}
		data, err := modelfile.Folder(folder, worldfile.MaxBytes)(within)
		if err != nil {
			return nil, err
		} else if len(data) > room {
			return nil, fmt.Errorf("it takes the world and its meshes past their limit of %d KiB", worldfile.MaxBytes>>10)
		}
		bundle.Meshes[name], room = data, room-len(data)
		return data, nil
	})
	if err != nil {
		return nil, err
	}
	return newWorld(file, bundle), nil
}

// cause drops the name of a system call and of its file, which our errors give already.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// DecodeWorld reads what Bytes wrote. It checks all that Load does, and touches no file.
func DecodeWorld(data []byte) (*World, error) {
	bundle, err := worldfile.DecodeBundle(data)
	if err != nil {
		return nil, err
	}
	file, err := worldfile.Parse(bundle.Name+".toml", bundle.Text, func(mesh string, _ bool) ([]byte, error) {
		if data, ok := bundle.Meshes[mesh]; ok {
			return data, nil
		}
		return nil, errors.New("it did not come with the world")
	})
	if err != nil {
		return nil, err
	}
	return newWorld(file, bundle), nil
}

func newWorld(file *worldfile.File, bundle worldfile.Bundle) *World {
	if file.Title == "" {
		file.Title = bundle.Name
	}
	return &World{
		file: file, bundle: bundle,
		stage:  sync.OnceValue(func() *view.Stage { return meshbuild.Build(file) }),
		layout: sync.OnceValue(func() *rules.Layout { return rules.NewLayout(file) }),
	}
}

// Name is a built-in world's name, or its file's without folder or extension.
func (w *World) Name() string { return w.bundle.Name }

// Title is what people call the world.
func (w *World) Title() string { return w.file.Title }

// Summary says in a sentence what the world is for.
func (w *World) Summary() string { return w.file.Summary }

// Warnings say, in sentences, what was left out of its meshes and textures, or reduced.
func (w *World) Warnings() []string { return slices.Clone(w.file.Warnings) }

// Stage is all that never changes, ready to draw. The first call builds it.
func (w *World) Stage() *view.Stage { return w.stage() }

// Bytes is the world and its meshes in one piece, for DecodeWorld: at most 4.1 MiB.
func (w *World) Bytes() []byte { return w.bundle.Encode() }

// CheckParameter says why a host's reset could not vary the world by this parameter.
func (w *World) CheckParameter(parameter *pb.Setting) error {
	return rules.CheckParameter(NewState(w).game, parameter)
}

// MaxParameters bounds those of one reset.
const MaxParameters = rules.MaxParameters
