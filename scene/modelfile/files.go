package modelfile

import (
	"archive/zip"
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
)

const (
	zipMark = "PK\x03\x04"
	// maxInflation is far beyond what a model or a picture compresses by, once a file is large enough to matter.
	maxInflation, harmlessBytes = 200, 16 << 20
)

var (
	errOutside = errors.New("it is outside the model's folder")
	errNoFile  = errors.New("there is no such file")
)

// Load reads a model from a path, and the files that it names from its folder.
func Load(name string) (*Model, error) {
	// The model's own path is its user's choice, so it may be a link to anywhere.
	actual, err := filepath.EvalSymlinks(name)
	var root *os.Root
	if err == nil {
		root, err = os.OpenRoot(filepath.Dir(actual))
	}
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, cause(err))
	}
	defer root.Close()
	open := Folder(root.FS(), MaxBytes)
	data, err := open(filepath.Base(actual))
	if err != nil {
		return nil, fmt.Errorf("cannot read %s: %w", name, err)
	}
	return Read(filepath.Base(name), data, open, MaxTriangles)
}

// Folder opens files until they come to so many bytes. A name may differ in case, as it may where many models are made.
func Folder(folder fs.FS, limit int64) Open {
	left := limit
	return func(name string) ([]byte, error) {
		info, err := fs.Stat(folder, name)
		if errors.Is(err, fs.ErrNotExist) {
			name = ignoringCase(folder, name)
			info, err = fs.Stat(folder, name)
		}
		switch {
		case errors.Is(err, fs.ErrNotExist):
			return nil, errNoFile
		case err != nil:
			return nil, cause(err)
		case info.IsDir():
			return nil, errors.New("it is a folder, not a file; choose the files in it, or zip it")
		case !info.Mode().IsRegular():
			// Opening a pipe would wait for ever.
			return nil, errors.New("it is a device, not a file")
		case info.Size() > left || info.Size() < 0:
			return nil, fmt.Errorf("it is larger than the limit of %s", bytesIn(limit))
		}
		left -= info.Size()
		file, err := folder.Open(name)
		if err != nil {
			return nil, cause(err)
		}
		defer file.Close()
		// Reading on to the end has a zip check its checksum.
		data := bytes.NewBuffer(make([]byte, 0, info.Size()+bytes.MinRead))
		_, err = data.ReadFrom(io.LimitReader(file, info.Size()+1))
		return data.Bytes(), cause(err)
	}
}

func bytesIn(size int64) string {
	if size >= 16<<20 {
		return fmt.Sprint(size>>20, " MiB")
	}
	return fmt.Sprint(size>>10, " KiB")
}

func ignoringCase(folder fs.FS, name string) string {
	found := "."
	for step := range strings.SplitSeq(name, "/") {
		entries, _ := fs.ReadDir(folder, found) // What cannot be listed has no match.
		at := slices.IndexFunc(entries, func(entry fs.DirEntry) bool { return strings.EqualFold(entry.Name(), step) })
		if at < 0 {
			return name
		}
		found = path.Join(found, entries[at].Name())
	}
	return found
}

// cause drops the name of a system call and of its file, which our errors give already.
func cause(err error) error {
	if failed, ok := errors.AsType[*fs.PathError](err); ok {
		return failed.Err
	}
	return err
}

// openBeside opens a file that another names, and returns its path. Exporters often write the
// path that it had on their own machine, so it is also looked for under its last name alone.
func (r *reader) openBeside(naming, name string) ([]byte, string, error) {
	name, folder := strings.ReplaceAll(name, `\`, "/"), path.Dir(naming)
	var failure error
	for _, tried := range slices.Compact([]string{name, path.Base(name), "textures/" + path.Base(name)}) {
		within := path.Join(folder, tried)
		if !fs.ValidPath(within) || path.IsAbs(tried) || strings.Contains(tried, ":") {
			failure = cmp.Or(failure, errOutside)
			continue
		}
		data, err := r.open(within)
		if err == nil {
			return data, within, nil
		}
		failure = cmp.Or(failure, err)
	}
	return nil, "", failure
}

// readZip reads the one model in an archive. Of one model in several formats, it takes the richest.
func readZip(name string, data []byte, maxTriangles int) (*Model, error) {
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("%s is not a whole zip file: %w", name, err)
	}
	var models []string
	var refusal error
	var inflated uint64
	for _, file := range archive.File {
		within := path.Clean(strings.ReplaceAll(file.Name, `\`, "/"))
		switch inflated += min(file.UncompressedSize64, MaxBytes+1); {
		case !fs.ValidPath(within):
			return nil, fmt.Errorf("%s holds %.80q, which reaches outside it", name, file.Name)
		case inflated > min(MaxBytes, harmlessBytes+maxInflation*uint64(len(data))):
			return nil, fmt.Errorf("%s inflates to more than a model does; the limits are %d MiB, and %d times its own size", name, MaxBytes>>20, maxInflation)
		case file.Flags&1 != 0:
			return nil, fmt.Errorf("%s has a password; zip it again without one", name)
		case strings.HasPrefix(path.Base(within), "._"):
			// macOS adds these beside the real files.
		case officeFiles[within] != "":
			return nil, formatOf(officeFiles[within], nil).refuse(name)
		case rank(within) >= 0:
			models = append(models, within)
		default:
			refusal = cmp.Or(refusal, Unreadable(label(within), nil))
		}
	}
	if len(models) == 0 {
		return nil, fmt.Errorf("%s: %w", name, cmp.Or(refusal, errors.New("there is no GLB, glTF, OBJ or STL file in it")))
	}
	slices.SortStableFunc(models, func(a, b string) int { return cmp.Compare(rank(a), rank(b)) })
	if len(models) > 1 && rank(models[0]) == rank(models[1]) {
		return nil, fmt.Errorf("%s holds several models, such as %.60q and %.60q; unzip it and add each", name, models[0], models[1])
	}
	open := Folder(archive, MaxBytes)
	if data, err = open(models[0]); err != nil {
		return nil, fmt.Errorf("%s: cannot read %.80q: %w", name, models[0], err)
	} else if bytes.HasPrefix(data, []byte(zipMark)) {
		return nil, fmt.Errorf("%s: %.80q is another zip file; unzip it first", name, models[0])
	}
	model, err := Read(models[0], data, open, maxTriangles)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	for _, other := range models[1:] {
		model.warn("%q was left out, since the zip also has %q.", label(other), label(models[0]))
	}
	return model, nil
}

// rank orders the formats by how much they keep. It is less than 0 for a file that is not a model.
func rank(name string) int {
	return slices.Index(Extensions[:len(Extensions)-1], strings.ToLower(path.Ext(name)))
}
