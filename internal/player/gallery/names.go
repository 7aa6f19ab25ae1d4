package gallery

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"
	"unicode"
)

// longestStem and longestExtension are in bytes. They leave room for a folder within Windows's 260.
const longestStem, longestExtension = 80, 12

// folder gives out names that Windows, macOS and Linux all take, and that none of them confuses.
type folder struct {
	path  string
	taken []string
	// inner are the folders in it, by the names that were asked for.
	inner map[string]*folder
}

// file returns a new path in the folder, as like a name as it can be.
func (f *folder) file(name string) string {
	stem, extension := safeName(name)
	name = stem + extension
	for n := 2; slices.ContainsFunc(f.taken, func(other string) bool { return confusable(name, other) }); n++ {
		name = fmt.Sprintf("%s (%d)%s", stem, n, extension)
	}
	f.taken = append(f.taken, name)
	return path.Join(f.path, name)
}

// nested is file for a relative path. Its folders are kept, since a model names its textures by them.
func (f *folder) nested(name string) string {
	first, rest, deeper := strings.Cut(name, "/")
	switch {
	case !deeper:
		return f.file(name)
	case first == "" || first == "." || first == "..":
		return f.nested(rest)
	case f.inner == nil:
		f.inner = map[string]*folder{}
	}
	if f.inner[first] == nil {
		f.inner[first] = &folder{path: f.file(first)}
	}
	return f.inner[first].nested(rest)
}

func safeName(name string) (stem, extension string) {
	name = strings.Trim(strings.Map(func(r rune) rune {
		if strings.ContainsRune(`<>:"/\|?*`+string(unicode.ReplacementChar), r) || !unicode.IsPrint(r) {
			return '_'
		}
		return r
	}, name), ". ")
	if extension = path.Ext(name); len(extension) > longestExtension {
		extension = ""
	}
	stem = strings.TrimSuffix(name, extension)
	stem = cmp.Or(strings.TrimRight(strings.ToValidUTF8(stem[:min(len(stem), longestStem)], ""), ". "), "untitled")
	// Windows takes these for devices, whatever follows a dot.
	device, _, _ := strings.Cut(strings.ToUpper(stem), ".")
	device = strings.TrimSpace(device)
	port := strings.TrimRight(device, "0123456789¹²³")
	if slices.Contains([]string{"CON", "PRN", "AUX", "NUL", "CONIN$", "CONOUT$"}, device) || port != device && (port == "COM" || port == "LPT") {
		stem = "_" + stem
	}
	return stem, extension
}

// confusable says whether a disk may take two names for one. macOS also ignores whether an accent is a letter's
// own or follows it. Unicode's tables are too large for the browser's program, so such names are compared without those letters.
func confusable(a, b string) bool {
	follows := func(r rune) bool { return unicode.Is(unicode.Mn, r) || 0x1100 <= r && r <= 0x11FF }
	if !strings.ContainsFunc(a, follows) && !strings.ContainsFunc(b, follows) {
		return strings.EqualFold(a, b)
	}
	plain := func(name string) string {
		var kept []rune
		runes := []rune(name)
		for i, r := range runes {
			if r <= unicode.MaxASCII && (i+1 == len(runes) || !unicode.Is(unicode.Mn, runes[i+1])) {
				kept = append(kept, r)
			}
		}
		return string(kept)
	}
	return strings.EqualFold(plain(a), plain(b))
}
