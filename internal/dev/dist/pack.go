package main

import (
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/tandem-vr/tandem/internal/platform/version"
)

//go:embed files
var templates embed.FS

// template is a file of ours, with the release filled in.
func template(name string) []byte {
	text, err := templates.ReadFile("files/" + name)
	if err != nil {
		panic(err) // the names are constants
	}
	return []byte(strings.ReplaceAll(string(text), "@RELEASE@", version.Release))
}

// pack gives a package's file name and contents.
func (b *builder) pack() (name string, data []byte, err error) {
	system, layout, archive, extension := b.system, b.linux, tarball, ".tar.gz"
	switch b.system {
	case "windows":
		layout, archive, extension = b.windows, zipped, ".zip"
	case "darwin":
		system, layout, archive, extension = "macos", b.macOS, zipped, ".zip"
	}
	program, err := layout()
	if err != nil {
		return "", nil, err
	}
	papers, err := b.papers()
	if err != nil {
		return "", nil, err
	}
	folder := fmt.Sprintf("tandem-%s-%s-%s", version.Release, system, b.arch)
	data, err = archive(folder, append(program, papers...))
	return folder + extension, data, err
}

// papers are the manual, the worlds that it refers to, and the licences.
func (b *builder) papers() ([]member, error) {
	notices, err := b.notices()
	papers, source := []member{{"NOTICES.txt", plain, notices}}, os.DirFS(b.source)
	pages, _ := fs.Glob(source, "*.md") // only a bad pattern fails
	for _, top := range append(pages, "LICENSE", "docs", "assets/worlds") {
		err = errors.Join(err, fs.WalkDir(source, top, func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(source, name)
			papers = append(papers, member{name, plain, data})
			return err
		}))
	}
	return papers, err
}

// program compiles Tandem, lets finish change the file, and reads it.
func (b *builder) program(name, linkFlags string, finish func(path string) error) (member, error) {
	path, err := b.compile(linkFlags)
	if err == nil && finish != nil {
		err = finish(path)
	}
	if err != nil {
		return member{}, err
	}
	data, err := os.ReadFile(path)
	return member{name, runnable, data}, err
}

func (b *builder) linux() ([]member, error) {
	program, err := b.program("tandem", "", nil)
	return []member{
		program, {"install.sh", runnable, template("install.sh")},
		{"tandem.desktop", plain, template("tandem.desktop")}, {"tandem.png", plain, iconPNG(256)},
	}, err
}

func (b *builder) macOS() ([]member, error) {
	const contents = "Tandem.app/Contents/"
	program, err := b.program(contents+"MacOS/tandem", "", nil)
	return []member{
		program, {contents + "Info.plist", plain, template("Info.plist")}, {contents + "Resources/tandem.icns", plain, iconICNS()},
	}, err
}

// windows has the program twice, because a program there either always opens a console
// or is never waited for by one. A terminal prefers tandem.com to tandem.exe.
func (b *builder) windows() ([]member, error) {
	resources := filepath.Join(b.scratch, "winres.json")
	err := errors.Join(os.WriteFile(resources, template("winres.json"), plain), os.WriteFile(filepath.Join(b.scratch, "icon.png"), iconPNG(256), plain))
	if err != nil {
		return nil, err
	}
	addResources := func(path string) error {
		_, err := b.run("go-winres", "patch", "--in", resources, "--no-backup", path)
		return err
	}
	// Linked statically, it needs none of the C compiler's DLLs.
	window, err := b.program("tandem.exe", "-extldflags=-static -H=windowsgui", addResources)
	if err != nil {
		return nil, err
	}
	console, err := b.program("tandem.com", "-extldflags=-static", addResources)
	return []member{window, console}, err
}
