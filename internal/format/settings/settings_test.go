package settings

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"
)

var sample = Settings{
	Name: "Zoë", Colour: 0x45B7FF, Site: "SJC", World: "arena", Port: 7700, DelayMs: 65, Size: 32, Width: 1000, Height: 640,
	ThirdPerson: true, Plots: true, Sensitivity: 1.5, InvertLook: true, Toured: true,
	Volume: 0.5, Voice: VoicePushToTalk, Microphone: "USB microphone",
}

func folderWith(t *testing.T, text string) string {
	t.Helper()
	dir := t.TempDir()
	if err := os.WriteFile(filepath.Join(dir, fileName), []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
	return dir
}

func TestVersionOneOpensHoweverAnEditorSavedIt(t *testing.T) {
	data, err := os.ReadFile("testdata/settings.json")
	if err != nil {
		t.Fatal(err)
	}
	wide, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(string(data))
	for _, text := range []string{string(data), "\uFEFF" + string(data), strings.ReplaceAll(string(data), "\n", "\r\n"), wide} {
		if got, err := Load(folderWith(t, text)); got != sample || err != nil {
			t.Errorf("got %+v, %v", got, err)
		}
	}
}

func TestSettingsAreRemembered(t *testing.T) {
	dir := filepath.Join(t.TempDir(), "new")
	if got, err := Load(dir); err != nil || got.Voice != VoiceMuted {
		t.Fatalf("a first start gave %+v, %v", got, err)
	}
	if err := Save(dir, Settings{}, sample); err != nil {
		t.Fatal(err)
	}
	if got, err := Load(dir); got != sample || err != nil {
		t.Errorf("got %+v, %v", got, err)
	}
}

func TestDamagedFileIsKeptAndDefaultsAreUsed(t *testing.T) {
	for _, text := range []string{"", "\x00\x00\x00", `{"name": "a`, "[1]", `{"width": "wide"}`, strings.Repeat("[", 1<<20)} {
		dir := folderWith(t, text)
		got, err := Load(dir)
		if err == nil || got.Width != 1280 || got.Name == "" {
			t.Errorf("%.20q gave %+v, %v", text, got, err)
		}
		if kept, _ := os.ReadFile(filepath.Join(dir, fileName+".damaged")); string(kept) != text {
			t.Errorf("%.20q was not kept", text)
		}
	}
}

func TestDamageIsNamedWithItsLine(t *testing.T) {
	for text, want := range map[string]string{
		"":                           "line 1: unexpected end",
		"[1]":                        "line 1: the file cannot hold this array",
		"{\n\"width\": \"wide\"\n}":  "line 2: width cannot hold this string",
		"{\n\"width\": 1000.0\n}":    "line 2: width cannot hold this number 1000.0",
		"{\n\"name\": \"ana\",\n}\n": "line 3: invalid character '}'",
	} {
		if _, err := Load(folderWith(t, text)); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q gave %v", text, err)
		}
	}
}

func TestOneBadValueCostsNoOther(t *testing.T) {
	got, _ := Load(folderWith(t, `{"width": "wide", "port": 70000, "volume": -3, "voice": "loud", "name": "ana"}`))
	if got.Name != "ana" || got.Port != 7650 || got.Volume != 0.8 || got.Voice != VoiceMuted {
		t.Errorf("got %+v", got)
	}
}

func TestSaveKeepsWhatALaterReleaseWrote(t *testing.T) {
	dir := folderWith(t, `{"version": 7, "hat": "tall"}`)
	if err := Save(dir, Settings{}, sample); err != nil {
		t.Fatal(err)
	}
	data, _ := os.ReadFile(filepath.Join(dir, fileName))
	for _, want := range []string{`"version": 7`, `"hat": "tall"`, `"name": "Zoë"`} {
		if !strings.Contains(string(data), want) {
			t.Errorf("%s is missing from %s", want, data)
		}
	}
}

func TestTwoWindowsKeepEachOthersChanges(t *testing.T) {
	dir, first, second := t.TempDir(), sample, sample
	first.Address, second.Plots = "example.com:7650", false
	if err := errors.Join(Save(dir, sample, first), Save(dir, sample, second)); err != nil {
		t.Fatal(err)
	}
	if got, _ := Load(dir); got.Address != first.Address || got.Plots {
		t.Errorf("got %+v", got)
	}
}

func TestSecretsLastAndOnlyTheirOwnerCanReadThem(t *testing.T) {
	dir := t.TempDir()
	key, _ := Key(dir)
	again, _ := Key(dir)
	if other, _ := Key(t.TempDir()); len(key) < 32 || !bytes.Equal(key, again) || bytes.Equal(key, other) {
		t.Errorf("the keys are %q, %q and %q", key, again, other)
	}
	for i := range 2 * MaxRooms {
		if _, err := EditRooms(dir, func(rooms []Room) []Room { return slices.Insert(rooms, 0, Room{Name: strconv.Itoa(i), Host: i == 0}) }); err != nil {
			t.Fatal(err)
		}
	}
	if rooms, _ := Rooms(dir); len(rooms) != MaxRooms || rooms[0].Name != "99" || !rooms[MaxRooms-1].Host {
		t.Errorf("the latest room or the host's is missing from %v", rooms)
	}
	for _, name := range []string{keyFile, roomsFile} {
		if info, err := os.Stat(filepath.Join(dir, name)); err != nil || runtime.GOOS != "windows" && info.Mode().Perm() != 0o600 {
			t.Errorf("%s: %v, %v", name, info, err)
		}
	}
}

func TestDamagedRoomsAreKeptAside(t *testing.T) {
	dir := t.TempDir()
	if err := replace(filepath.Join(dir, roomsFile), []byte(`{"rooms": [{"invite": "tandem://`)); err != nil {
		t.Fatal(err)
	}
	_, err := Rooms(dir)
	if kept, _ := os.ReadFile(filepath.Join(dir, roomsFile+".damaged")); err == nil || !bytes.Contains(kept, []byte("tandem://")) {
		t.Errorf("got %v, and kept %q", err, kept)
	}
}

func FuzzDecode(f *testing.F) {
	f.Add([]byte(`{"name": " a\u0000b ", "width": 1e9, "colour": 4000000000}`))
	f.Add([]byte("null"))
	f.Fuzz(func(t *testing.T, data []byte) {
		s, _ := decode(data)
		again := s
		if again.mend(Default()); again != s {
			t.Errorf("%+v cannot be used", s)
		}
	})
}

func TestANameKeepsItsSpellingAndLosesWhatCouldSpoilOthers(t *testing.T) {
	const family, scotland = "👨\u200d👩\u200d👧\u200d👦", "🏴\U000e0067\U000e0062\U000e0073\U000e0063\U000e0074\U000e007f"
	for _, name := range []string{"Nguyễn", "Zoe\u0308", "علی\u200cرضا", family + scotland + "❤\ufe0f", "\U0001fae9", strings.Repeat("张", MaxName)} {
		if got := CleanName(name); got != name {
			t.Errorf("%+q became %+q", name, got)
		}
	}
	long := strings.Repeat("a", MaxName-3)
	for name, want := range map[string]string{"山田\u3000さくら": "山田 さくら", "\u202ea\u2067b\u2029\n": "ab", "\u200d \u200b": "", long + family: long} {
		if got := CleanName(name); got != want {
			t.Errorf("%+q became %+q", name, got)
		}
	}
}
