package main

import (
	"archive/zip"
	"bytes"
	"encoding/binary"
	"image/png"
	"io/fs"
	"os"
	"strings"
	"testing"
)

func TestAZipKeepsItsProgramRunnable(t *testing.T) {
	data, err := zipped("top", []member{{"Tandem.app/tandem", runnable, []byte("program")}})
	if err != nil {
		t.Fatal(err)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		t.Fatal(err)
	}
	if got, _ := fs.ReadFile(archive, "top/Tandem.app/tandem"); string(got) != "program" || archive.File[0].Mode() != runnable {
		t.Errorf("got %q with mode %v", got, archive.File[0].Mode())
	}
}

func TestAppleIconHoldsEachSizeUnderItsType(t *testing.T) {
	icon, want := iconICNS(), map[string]int{"ic11": 32, "ic12": 64, "ic07": 128, "ic08": 256, "ic09": 512}
	if string(icon[:4]) != "icns" || int(binary.BigEndian.Uint32(icon[4:])) != len(icon) {
		t.Fatalf("the header is %q", icon[:8])
	}
	for rest := icon[8:]; len(rest) > 0; {
		kind, size := string(rest[:4]), binary.BigEndian.Uint32(rest[4:])
		if picture, err := png.DecodeConfig(bytes.NewReader(rest[8:size])); err != nil || picture.Width != want[kind] {
			t.Errorf("%s is %d wide: %v", kind, picture.Width, err)
		}
		delete(want, kind)
		rest = rest[size:]
	}
	if len(want) > 0 {
		t.Errorf("missing %v", want)
	}
}

func TestAnUnknownTargetIsRefusedWithTheChoices(t *testing.T) {
	if err := release(".", t.TempDir(), []string{"plan9/386"}, false); err == nil || !strings.Contains(err.Error(), "choose from linux/amd64") {
		t.Errorf("got %v", err)
	}
}

func TestAMacBuildIsCompiledAndLinkedForTheSystemThatItsBundleClaims(t *testing.T) {
	plist, err := os.ReadFile("files/Info.plist")
	if err != nil {
		t.Fatal(err)
	}
	_, claimed, _ := strings.Cut(string(plist), "LSMinimumSystemVersion</key><string>")
	claimed, _, _ = strings.Cut(claimed, "<")
	env := strings.Join((&builder{system: "darwin", cgo: true}).environment(), "\n") + "\n"
	if strings.Count(env, "-mmacosx-version-min="+claimed+"\n") != 2 {
		t.Errorf("the bundle claims %s, and the build has:\n%s", claimed, env)
	}
}
