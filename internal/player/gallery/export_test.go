package gallery

import (
	"bytes"
	"encoding/xml"
	"errors"
	"image/color"
	"image/png"
	"maps"
	"slices"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/modelfile"
	"github.com/tandem-vr/tandem/scene/view"
)

func (r *room) export() (map[string][]byte, error) {
	files := map[string][]byte{}
	return files, Export(r.t.Context(), r.store, &r.view, func(name string, data []byte) error {
		files[name] = data
		return nil
	})
}

func TestExportSavesEverything(t *testing.T) {
	r := newRoom(t)
	const obj, mtl = "mtllib looks/m.mtl\nusemtl m\nv 0 0 0\nv 1 0 0\nv 0 1 1\nf 1 2 3\n", "newmtl m\nKd 1 0 0\n"
	model, _ := r.add("bracket.obj", []byte(obj), 2, map[string]string{"looks/m.mtl": mtl})
	r.place(*model, 4)
	r.add("photo.png", plain(8, 4, red), 3, nil)
	r.add("PHOTO.png", plain(8, 4, blue), 3, nil)
	slides, _ := r.slides(3)
	board := r.board()
	r.place(view.Item{Kind: view.NoteItem, By: "Ana", Text: "Too thin\nhere", On: model.ID}, 1)
	r.place(view.Item{Kind: view.RulerItem, By: "Ben", Text: "12.5 mm"}, 1)
	r.archive(r.draw(board.ID, 0, red, -25000, 0, 25000, 0), r.draw(board.ID, 0, green, 0, 9000), r.draw(slides.ID, 1, blue, -9000, 0, 9000, 0))
	r.draw(board.ID, 0, blue, 0, -9000)
	r.draw(0, 0, green, 0, 0, 100000, 0)
	r.view.Erased = []view.Span{{First: 2, Last: 2}}
	old := &pb.Archive{Lines: []*pb.Line{{Id: 1, Name: "Ana", Chat: &pb.Chat{Text: "Hello", UnixSeconds: 1_800_000_000}}}}
	r.view.Archives = append(r.view.Archives, view.Archive{File: r.put(must(proto.Marshal(old))), Lines: view.Span{First: 1, Last: 1}})
	r.view.Chat = []view.Line{{ID: 2, Name: "Ben", Text: "Bye"}}

	files := must(r.export())
	want := []string{
		"PHOTO (2).png", "Whiteboard.png", "Whiteboard.svg", "air-ink.mtl", "air-ink.obj", "bracket/bracket.obj", "bracket/looks/m.mtl",
		"chat.txt", "measurements.txt", "notes.txt", "photo.png", "slides page 2 with ink.png", "slides.pdf",
	}
	if got := slices.Sorted(maps.Keys(files)); !slices.Equal(got, want) {
		t.Fatalf("got %q\nwant %q", got, want)
	}
	for name, want := range map[string]string{
		"bracket/bracket.obj": obj, "bracket/looks/m.mtl": mtl, "PHOTO (2).png": string(plain(8, 4, blue)), "slides.pdf": "%PDF-1.7",
		"notes.txt": "Ana, on " + model.Title + ":\n    Too thin\n    here\n\n", "measurements.txt": "Ben: 12.5 mm\n",
	} {
		if got := string(files[name]); got != want {
			t.Errorf("%s is %q, want %q", name, got, want)
		}
	}
	if chat := string(files["chat.txt"]); !strings.HasPrefix(chat, "2027-01-1") || !strings.HasSuffix(chat, "  Ana: Hello\nBen: Bye\n") {
		t.Errorf("the chat is %q", chat)
	}
	for _, c := range []struct {
		name string
		x, y int
		want color.NRGBA
	}{
		{"Whiteboard.png", 1024, 512, red}, {"Whiteboard.png", 1024, 696, blue}, {"Whiteboard.png", 1024, 328, palette.White},
		{"slides page 2 with ink.png", 1024, 576, blue}, {"slides page 2 with ink.png", 2047, 1151, color.NRGBA{200, 200, 1, 255}},
	} {
		if got := color.NRGBAModel.Convert(must(png.Decode(bytes.NewReader(files[c.name]))).At(c.x, c.y)); got != c.want {
			t.Errorf("%+v: got %v", c, got)
		}
	}
	var svg struct {
		Paths []struct {
			D string `xml:"d,attr"`
		} `xml:"path"`
	}
	if err := xml.Unmarshal(files["Whiteboard.svg"], &svg); err != nil || len(svg.Paths) != 2 || svg.Paths[0].D != "M 512.0 512.0 1536.0 512.0" {
		t.Errorf("the SVG has %v, %v", svg, err)
	}
	ink := must(modelfile.Read("air-ink.obj", files["air-ink.obj"], func(name string) ([]byte, error) { return files[name], nil }, modelfile.MaxTriangles))
	if size := ink.Size(); abs(float32(size[0])-1.0025) > 0.001 || len(ink.Warnings) != 0 {
		t.Errorf("the ink in the air has the size %v and the warnings %q", size, ink.Warnings)
	}
}

func TestExportSavesTheRestAndNamesWhatIsMissing(t *testing.T) {
	inRoom(t, func(t *testing.T, r *room) {
		lost, _ := r.add("lost.png", plain(8, 4, red), 3, nil)
		r.lose(lost.File)
		r.add("kept.png", plain(8, 4, blue), 3, nil)
		if files, err := r.export(); err == nil || !strings.Contains(err.Error(), "lost") || files["kept.png"] == nil {
			t.Errorf("got %d files and %v", len(files), err)
		}
		full := errors.New("the disk is full")
		if err := Export(t.Context(), r.store, &r.view, func(string, []byte) error { return full }); !errors.Is(err, full) {
			t.Errorf("got %v", err)
		}
	})
}

func TestNamesAreSafeOnEveryDisk(t *testing.T) {
	var f folder
	for _, c := range [][2]string{
		{"plan.pdf", "plan.pdf"}, {"Plan.PDF", "Plan (2).PDF"}, {"plan (2).pdf", "plan (2) (2).pdf"}, {`..\a:b?.png`, "_a_b_.png"}, {"", "untitled"}, {"...", "untitled (2)"},
		{"con.tar.gz", "_con.tar.gz"}, {"LPT1", "_LPT1"}, {"company.png", "company.png"}, {"tab\tand\u202egnp.exe. ", "tab_and_gnp.exe"},
		{"café.png", "café.png"}, {"cafe\u0301.png", "cafe\u0301 (2).png"}, {"план.png", "план.png"}, {"фото.png", "фото.png"},
		{strings.Repeat("語", 200) + ".stl", strings.Repeat("語", 26) + ".stl"},
		{"../../etc/passwd", "etc/passwd"}, {"/etc/x", "etc/x"}, {"ETC/x", "ETC (2)/x"}, {"plan.pdf/x", "plan (3).pdf/x"},
	} {
		if got := f.nested(c[0]); got != c[1] {
			t.Errorf("%q is saved as %q, want %q", c[0], got, c[1])
		}
	}
}
