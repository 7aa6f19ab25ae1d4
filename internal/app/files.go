package app

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/tools"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/asset/pdf"
	"github.com/tandem-vr/tandem/scene/view"
)

// files takes the user's files into the room, and saves the room's.
type files struct {
	*visit
	play      *play
	transfers *tools.Transfers
	picker    browser
}

// allowed says whether this player may add files now, and tells them if not.
func (f *files) allowed() bool {
	switch {
	case !f.can.addFiles:
		f.transfers.Refuse(errors.New("only a player in a room on a relay can add files"))
	case !f.status.MayAdd:
		f.transfers.Refuse(errors.New(f.status.CannotAdd))
	default:
		return true
	}
	return false
}

// pick opens the picker, in the folder where it last was.
func (f *files) pick() {
	if !f.allowed() {
		return
	}
	add := func(path string) error {
		if _, err := os.Stat(path); err != nil {
			return fmt.Errorf("there is no file %s", path)
		}
		f.add([]string{path})
		return nil
	}
	folder := f.picker.folder
	if folder == "" {
		folder, _ = os.UserHomeDir()
	}
	f.picker = browser{
		words:      "A model (GLB, glTF, OBJ or STL, also zipped), a PNG or JPEG, or a PDF. You can also drop files on the window.",
		extensions: asset.Extensions, open: add, openFolder: add,
	}
	f.picker.start(folder)
	// What is typed replaces the folder's path, but the key that opened the picker is not typed.
	f.picker.path.SelectAll()
	f.play.page, f.ui.In.Runes = addPage, nil
	f.ui.Focus("path")
}

func (f *files) drawPicker() {
	if in, closed := f.ui.Dialogue("Add a file", 680, 520); f.picker.draw(f.ui, in) || closed {
		f.play.page = noPage
	}
}

// add takes files and folders that were dropped or picked together.
func (f *files) add(paths []string) {
	if len(paths) == 0 || !f.allowed() {
		return
	}
	f.play.page = noPage
	store, transfers, pilot := f.client, f.transfers, f.play.Pilot
	// A folder may be on a slow disk.
	go func() {
		if names, convert, err := onDisk(paths); err != nil {
			transfers.Refuse(err)
		} else {
			transfers.Add(store, names, convert, func() mgl32.Quat { return pilot.Rig().Head.Rotation })
		}
	}()
}

// onDisk lists some files, and those in some folders. A model finds its other files in its own folder, or in the one that was given.
func onDisk(paths []string) (names []string, _ tools.Converter, err error) {
	folders := map[string]string{}
	for _, path := range paths {
		folder := filepath.Dir(path)
		if !isFolder(path) {
			names, folders[filepath.Base(path)] = append(names, filepath.Base(path)), folder
			continue
		}
		err := fs.WalkDir(os.DirFS(path), ".", func(name string, e fs.DirEntry, err error) error {
			switch hidden := name != "." && err == nil && strings.HasPrefix(e.Name(), "."); {
			case len(names) > tools.MaxDropped:
				return tools.ErrTooMany
			case hidden && e.IsDir():
				return fs.SkipDir
			case err == nil && !hidden && e.Type().IsRegular():
				names, folders[name] = append(names, name), path
			}
			return err
		})
		if err != nil {
			return nil, nil, err
		}
	}
	return names, func(ctx context.Context, name string, progress func(float32)) (*asset.Asset, error) {
		return asset.ConvertFile(ctx, folders[name], asset.Input{Name: name, Pages: pdf.Render, Progress: progress})
	}, nil
}

func (f *files) drawItems(in *ui.Rect) {
	var save func()
	if source, stores := f.feed.(asset.Source); stores {
		save = func() { f.save(source) }
	}
	f.drawRows(in, f.play.Tools.List(&f.view, save, func() { f.play.page = noPage })...)
}

// save makes a new folder among the user's downloads or, if they have none, in the app's own.
func (f *files) save(source asset.Source) {
	parent := filepath.Join(f.app.dir, "saved")
	if home, err := os.UserHomeDir(); err == nil && isFolder(filepath.Join(home, "Downloads")) {
		parent = filepath.Join(home, "Downloads")
	}
	folder, room := filepath.Join(parent, tools.SavedName(f.now)), new(view.View)
	f.feed.View(room)
	f.transfers.Save(func(ctx context.Context) (string, error) {
		if err := os.MkdirAll(folder, 0o777); err != nil {
			return "", fmt.Errorf("cannot %w", err)
		}
		root, err := os.OpenRoot(folder)
		if err != nil {
			return "", fmt.Errorf("cannot %w", err)
		}
		defer root.Close()
		return "Saved in " + folder, gallery.Export(ctx, source, room, func(name string, data []byte) error {
			name = filepath.FromSlash(name)
			return errors.Join(root.MkdirAll(filepath.Dir(name), 0o777), root.WriteFile(name, data, 0o666))
		})
	})
}
