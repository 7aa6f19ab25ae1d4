package table

import (
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"golang.org/x/text/encoding"
	"golang.org/x/text/encoding/charmap"
	"golang.org/x/text/encoding/unicode"
)

const plain = "site,delay_ms\nZürich,1.5\nSão Paulo,1200\n"

type entry struct {
	site  string
	delay time.Duration
}

func read(data string) ([]entry, error) {
	text, err := Decode([]byte(data))
	if err != nil {
		return nil, err
	}
	t, err := Parse(text, Named("site", "delay"), "site and delay")
	if err != nil {
		return nil, err
	}
	site, err := t.Need("site")
	if err != nil {
		return nil, err
	}
	delay, err := t.Need("delay")
	if err != nil {
		return nil, err
	}
	var entries []entry
	for row := range t.Rows() {
		d, err := t.Duration(row, delay)
		if err != nil {
			return nil, err
		}
		entries = append(entries, entry{row.Cell(site.Index), d})
	}
	return entries, t.CheckWidths()
}

func encoded(e encoding.Encoding) string {
	text, err := e.NewEncoder().String(plain)
	if err != nil {
		panic(err)
	}
	return text
}

var forms = map[string]string{
	"plain":              plain,
	"byte-order mark":    "\ufeff" + plain,
	"UTF-16LE":           encoded(unicode.UTF16(unicode.LittleEndian, unicode.UseBOM)),
	"UTF-16BE":           encoded(unicode.UTF16(unicode.BigEndian, unicode.UseBOM)),
	"Windows-1252":       encoded(charmap.Windows1252),
	"combining accents":  "site,delay_ms\nZu\u0308rich,1.5\nSa\u0303o Paulo,1200\n",
	"CRLF":               strings.ReplaceAll(plain, "\n", "\r\n"),
	"CR":                 strings.ReplaceAll(plain, "\n", "\r"),
	"tabs":               strings.ReplaceAll(plain, ",", "\t"),
	"decimal commas":     "sep=;\nsite;delay_ms\nZürich;1,5\nSão Paulo;1.200\n",
	"quoted commas":      "site,delay_ms\nZürich,\"1,5\"\nSão Paulo,\"1 200\"\n",
	"thousands":          "site,delay_ms\nZürich,1.5\nSão Paulo,\"1,200\"\n",
	"case and order":     "Delay (MS),SITE\n1.5,Zürich\n1200,São Paulo",
	"spaces":             " site , delay ms \n Zürich ,\u00a01.5 \n São  Paulo , 1200 \n",
	"aligned columns":    "site          delay_ms\nZürich        1.5\n\"São Paulo\"   1200\n",
	"titles and blanks":  "Delays, by site\n\n,,\nsite,delay_ms,\n\nZürich,1.5,\n,,\n# moved in May\nSão Paulo,1200,\n\n",
	"units in cells":     "site,delay\nZürich,1500 µs\nSão Paulo,1.2s\n",
	"a row of units":     "site,delay\n,[s]\nZürich,0.0015\nSão Paulo,1.2\n",
	"a header repeated":  "site,delay_ms\nZürich,1.5\nsite,delay_ms\nSão Paulo,1.2e3\n",
	"a commented header": "# " + plain,
}

func TestEveryWayOfSavingReadsTheSame(t *testing.T) {
	want := []entry{{"Zürich", 1500 * time.Microsecond}, {"São Paulo", 1200 * time.Millisecond}}
	for name, form := range forms {
		if got, err := read(form); err != nil || !slices.Equal(got, want) {
			t.Errorf("%s: got %v, %v", name, got, err)
		}
	}
}

func TestFaultsNameTheirLineAndCause(t *testing.T) {
	for text, want := range map[string]string{
		"":                                     "line 1: the file is empty",
		"x,y\n1,2":                             "found no header",
		"site,delay_ms\n":                      "line 1: there are no rows",
		"\nsite,speed\nA,1":                    `line 2: the header has no column "delay"`,
		"site,delay_ms,delay_s\nA,1,2":         "mean the same",
		"site;delay_ms\nA;1,234":               `line 2: "1,234" in "delay_ms" is ambiguous`,
		"site;delay_ms\nA;1.234":               "is ambiguous",
		"site;delay_ms\nA;1,5\nB;1.5\nC;1.234": "line 4",
		"site,delay_ms\nA,1\nB,1,5":            "line 3: it has 3 cells",
		"site,delay\nA,5":                      "has no unit",
		"site,delay_ms\nA,5 kg":                `"kg" is not a unit`,
		"site,delay_ms\nA,NaN":                 "is not a number",
		"site,delay_ms\nA,1e999":               "is not a number",
		"site,delay_ms\nA,1e30":                "is too large",
		"site,delay_ms\nA,1.2.3":               "is not a number",
		"delay_ms,site\n#DIV/0!,A":             "line 2",
		"site,delay_ms\nA,":                    "there is no value",
		"site,delay_ms\nA\x00,1":               "line 2: this is not text",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestLoadNamesTheFileAndItsLimit(t *testing.T) {
	path := filepath.Join(t.TempDir(), "huge.csv")
	if err := os.WriteFile(path, nil, 0o600); err != nil {
		t.Fatal(err)
	}
	if err := os.Truncate(path, MaxBytes+1); err != nil {
		t.Fatal(err)
	}
	if _, err := Load(path, read); err == nil || !strings.Contains(err.Error(), "huge.csv: the file is larger than the limit of 64 MiB") {
		t.Error(err)
	}
}

func TestNamesAreNeverFormulas(t *testing.T) {
	for name, want := range map[string]string{"=1+1": "'=1+1", "\t\t@x": "'\t\t@x", "-2": "'-2", "+a": "'+a", "ana": "ana", "": ""} {
		if got := Text(name); got != want {
			t.Errorf("Text(%q) = %q", name, got)
		}
	}
}

func FuzzTable(f *testing.F) {
	for _, form := range forms {
		f.Add(form)
	}
	f.Fuzz(func(t *testing.T, data string) {
		if entries, err := read(data); err == nil && len(entries) == 0 {
			t.Error("neither rows nor an error")
		}
	})
}

func TestAHugeRunOfNothingIsRefusedWithoutBeingHeld(t *testing.T) {
	for _, filler := range []string{",", "\n", "\"\n\","} {
		for head, want := range map[string]string{"": "found no header", plain: "line 4: no row ends within"} {
			text := head + strings.Repeat(filler, MaxBytes/4/len(filler))
			var before, after runtime.MemStats
			runtime.ReadMemStats(&before)
			_, err := Parse(text, Named("site", "delay"), "site and delay")
			runtime.ReadMemStats(&after)
			if used := after.TotalAlloc - before.TotalAlloc; err == nil || !strings.Contains(err.Error(), want) || used > 4*MaxBytes {
				t.Errorf("%q after %q: got %v, and allocated %d MiB", filler, head, err, used>>20)
			}
		}
	}
}

func TestTooManyLinesAreRefusedAndLongTextIsNormalisedWhole(t *testing.T) {
	if _, err := Decode([]byte(strings.Repeat("1\n", MaxLines+1))); err == nil || !strings.Contains(err.Error(), "4 million lines") {
		t.Errorf("got %v", err)
	}
	if text, err := Decode([]byte(strings.Repeat("\ufdfa", 10_000))); err != nil || len(text) != 33*10_000 {
		t.Errorf("got %d bytes and %v", len(text), err)
	}
}
