package worldfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"unicode"
)

// A bundle is bundleMark, a version byte, and then pairs of a name and its
// contents, each after its length as a uvarint: the world first, then its meshes.
const (
	bundleMark    = "tandem world\n"
	bundleVersion = 1
	// MaxMeshName bounds the path of a mesh file, in bytes.
	MaxMeshName = 255
)

// Bundle is a world's files, as their author saved them.
type Bundle struct {
	Name   string
	Text   []byte
	Meshes map[string][]byte
}

// CleanName makes a file's name short and safe to show.
func CleanName(name string) string {
	letters := slices.DeleteFunc([]rune(name), func(r rune) bool { return !unicode.IsPrint(r) })
	if name = strings.TrimSpace(string(letters[:min(len(letters), maxName)])); name == "" {
		return "world"
	}
	return name
}

func (b Bundle) Encode() []byte {
	out := append([]byte(bundleMark), bundleVersion)
	add := func(name string, data []byte) {
		out = append(binary.AppendUvarint(out, uint64(len(name))), name...)
		out = append(binary.AppendUvarint(out, uint64(len(data))), data...)
	}
	add(b.Name, b.Text)
	for _, name := range slices.Sorted(maps.Keys(b.Meshes)) {
		add(name, b.Meshes[name])
	}
	return out
}

// DecodeBundle keeps no reference to data.
func DecodeBundle(data []byte) (Bundle, error) {
	rest, marked := bytes.CutPrefix(data, []byte(bundleMark))
	if !marked || len(rest) < 2 {
		return Bundle{}, errors.New("this is not a Tandem world")
	}
	if rest[0] != bundleVersion {
		return Bundle{}, fmt.Errorf("this world was packed in version %d, and this Tandem reads version %d; update Tandem", rest[0], bundleVersion)
	}
	rest = rest[1:]
	next := func(limit int) ([]byte, bool) {
		n, width := binary.Uvarint(rest)
		if width <= 0 || n > uint64(min(limit, len(rest)-width)) {
			return nil, false
		}
		field := bytes.Clone(rest[width:][:n])
		rest = rest[width+int(n):]
		return field, true
	}
	b := Bundle{Meshes: map[string][]byte{}}
	for room, files := MaxBytes, 0; len(rest) > 0; files++ {
		name, named := next(MaxMeshName)
		contents, whole := next(room)
		if !named || !whole || files > MaxMeshFiles {
			return Bundle{}, errors.New("this world is cut short, damaged or past its limits")
		}
		if room -= len(contents); files == 0 {
			b.Name, b.Text = CleanName(string(name)), contents
		} else {
			b.Meshes[string(name)] = contents
		}
	}
	return b, nil
}
