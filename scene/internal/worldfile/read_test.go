package worldfile

import (
	"fmt"
	"io/fs"
	"math"
	"reflect"
	"strings"
	"testing"

	"golang.org/x/text/encoding/unicode"

	"github.com/tandem-vr/tandem/assets"
	"github.com/tandem-vr/tandem/scene/asset/assettest"
	"github.com/tandem-vr/tandem/scene/internal/physics"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// parse reads a world whose second line is the first of text.
func parse(text string) (*File, error) {
	return Parse("w.toml", []byte("version = 1\n"+text), func(name string, _ bool) ([]byte, error) {
		switch name {
		case "slab.obj":
			return []byte("v 0 0 0\nv 2 0 0\nv 0 0 -4\nf 1 2 3\n"), nil
		case "long.png":
			return assettest.VastPNG(8192, 4097), nil
		case "torn.obj":
			return []byte("v 0 0 0\nf 1 2 3\n"), nil
		}
		return nil, fs.ErrNotExist
	})
}

func mustParse(t *testing.T, text string) *File {
	t.Helper()
	f, err := parse(text)
	if err != nil {
		t.Fatal(err)
	}
	return f
}

func near(a, b vec.Vec) bool { return a.Sub(b).Len() < 1e-6 }

const (
	cube     = "[[scenery]]\nshape = 'box'\nsize = [1, 1, 1]\n"
	twoBalls = "[[body]]\nname = 'a'\nradius = 1\n[[body]]\nname = 'b'\nradius = 1\n"
)

func TestAMistakeIsReportedWithItsLineAndCause(t *testing.T) {
	for _, c := range []struct {
		text  string
		line  int
		cause string
	}{
		{"title = 'unclosed\n", 2, "not valid TOML"},
		{"\n\ntitle = ", 4, "not valid TOML"},
		{"title = 'a'\ntitle = 'b'", 3, `"title" was already given on line 2`},
		{"[sky]\n[sky]", 3, "already given on line 2"},
		{"[body]\n[[body]]", 3, "already given on line 2"},
		{"title = 3", 2, `"title" must be text, not a number`},
		{`title = "a\u0007"`, 2, "control character"},
		{"sky = 2024-01-01", 2, "must be a table, not a date"},
		{"weather = 1", 2, `the file has no key "weather"; it takes version, title`},
		{cube + "color = '#ffffff'", 5, `did you mean "colour"?`},
		{cube + "radius = 2", 5, `this "scenery" has no key "radius"`},
		{"[[body]]\nname = 'a'\nradus = 1", 4, `no key "radus"; did you mean "radius"?`},
		{"[[body]]\nradius = 1", 2, `this "body" needs "name"`},
		{"gravity = nan", 2, "must be from 0 to 50, not nan"},
		{"gravity = 1e999", 2, "must be from 0 to 50"},
		{cube + "at = [1, 2, 3, 4]", 5, "must be written [x, y, z] or [x, z]"},
		{cube + "at = [\n1,\n'two',\n3]", 7, "must be a number, not text"},
		{"[[scenery]]\nshape = 'box'\nsize = [1, 0, 1]", 4, "must be from 0.001 to 2000, not 0"},
		{"[[scenery]]\nshape = 'cube'", 3, "must be one of box, cylinder"},
		{cube + "model = 'x'", 2, "give only one of"},
		{cube + "ring = { count = 2.5 }", 5, "must be a whole number"},
		{"[colours]\nwood = '#aa8855'\n" + cube + "colour = ['wood', 'wod']", 7, `"wod" is not a colour: write "#rrggbb", or a name from [colours]; did you mean "wood"?`},
		{"[model.bench]\nparts = [\n{ shape = 'sphere', radius = 1 },\n{ model = 'bench' }]", 5, `the model "bench" contains itself`},
		{"[model.bench]\nparts = []", 2, "has no parts"},
		{"[[scenery]]\nmodel = 'tree'", 3, `there is no model named "tree"`},
		{"[[scenery]]\nmesh = 'gone.obj'", 3, `cannot read the mesh "gone.obj"`},
		{"[[scenery]]\nmesh = 'torn.obj'", 3, `torn.obj:2: a face names vertex "2"`},
		{cube + "scatter = { count = 50, radius = 1, spacing = 1 }", 5, "of 50 copies fit"},
		{"[[path]]\nname = 'p'\nclosed = true\npoints = [[0, 0], [1, 1], [0, 0]]", 5, "same point twice"},
		{"[[spawn]]\nat = [60, 0]", 2, `outside the world's "bounds"`},
		{"[ground]\ndeep = true", 1, "needs a [[spawn]]"},
		{"[sky]\nsun = [1, -1, 0]", 3, "above the horizon"},
		{twoBalls + "[[body]]\nname = 'a'\nradius = 1", 8, `already a body named "a"`},
		{twoBalls + "[[socket]]\nbody = 'c'\nat = [0, 0]", 9, `there is no body named "c"`},
		{twoBalls + "[[socket]]\nbody = 'a'\nat = [0, 0]\ntool = 'a'", 8, "cannot be a tool and also have a socket"},
		{twoBalls + "[[socket]]\nbody = 'a'\nat = [0, 0]\n[[socket]]\nbody = 'b'\nat = [0, 0]\nafter = 'a'\n" +
			"[[step]]\ntext = 'x'\nfit = 'b'\n[[step]]\ntext = 'y'\nfit = 'a'", 15, `could never be finished: "b" comes after "a"`},
		{"[[screen]]\nsize = [4, 2]", 2, `this "screen" needs "at"`},
		{"[[board]]\nat = [0, 1, 0]\nsize = [4, 2, 1]", 4, "must be written [width, height]"},
		{"[[board]]\nat = [0, 1, 0]\nname = 'a'\n[[turntable]]\nat = [0, 1, 0]\nname = 'a'", 5, `already a screen, board or turntable named "a"`},
		{"[[turntable]]\nat = [0, 1, 0]\nradius = 0", 4, "must be from 0.1 to 20"},
		{"[[seat]]\nat = [99, 0]", 2, `outside the world's "bounds"`},
		{"[[lamp]]\nat = [0, 2, 0]", 2, "only in a world that has an [indoors] table"},
		{cube + "texture = 'oak'", 5, "must be one of wood, planks"},
		{cube + "texture = 'gone.png'", 5, `cannot read the texture "gone.png"`},
		{cube + "texture = 'slab.obj'", 5, "not a PNG or JPEG"},
		{cube + "texture = 'long.png'", 5, "is 8192 by 4097 pixels, which is more than can be reduced"},
		{cube + "tile = 2", 5, `has no key "tile"`},
		{"[[step]]\ntext = 'x'", 2, `needs "fit", "turn", "reach", "handover" or "wait"`},
		{"[[step]]\ntext = 'x'\nwait = 5\nwithin = 1", 5, "two or more valves"},
		{"[[step]]\ntext = 'x'\nwait = 5\nlimit = 4", 5, "longer than"},
	} {
		_, err := parse(c.text)
		if err == nil || !strings.HasPrefix(err.Error(), fmt.Sprintf("w.toml:%d: ", c.line)) || !strings.Contains(err.Error(), c.cause) {
			t.Errorf("%q\n got %v\nwant line %d: %s", c.text, err, c.line, c.cause)
		}
	}
}

func TestAWorldMustStateAVersionThatWeRead(t *testing.T) {
	for text, want := range map[string]string{"": `must begin with "version = 1"`, "version = 2\nportals = 3": "update Tandem"} {
		if _, err := Parse("w.toml", []byte(text), nil); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %s", text, err, want)
		}
	}
}

func TestAWorldPastALimitIsRefused(t *testing.T) {
	// Each model holds so many of the one before.
	tower := func(levels int, keys string) string {
		text := "[model.m0]\nparts = { shape = 'box', size = [1, 1, 1] }\n"
		for i := range levels {
			text += fmt.Sprintf("[model.m%d]\nparts = { model = 'm%d', %s }\n", i+1, i, keys)
		}
		return text
	}
	many := "ring = { count = 2000 }\n"
	for want, text := range map[string]string{
		"512 KiB":                       strings.Repeat("# padding\n", 60_000),
		"4000000 copies":                "[[spawn]]\nring = { count = 2000 }\nrow = [{ count = 1, step = [0, 0] }]\nplaces = [" + strings.Repeat("[0,0],", 2000) + "]",
		"20000 copies of things":        strings.Repeat(cube+many, 11),
		"4000 solids":                   strings.Repeat(cube+many+"solid = true\n", 3),
		"1000 bodies":                   "[[body]]\nname = 'a'\nradius = 1\n" + many,
		"256 spawn points":              "[[spawn]]\n" + many,
		"64 screens, boards":            strings.Repeat("[[screen]]\nat = [0, 0]\n[[board]]\nat = [0, 0]\n", 33),
		"256 seats":                     "[[seat]]\n" + many,
		"64 lamps":                      "[indoors]\n[[lamp]]\n" + many,
		"nested at most 8":              tower(9, "scale = 1"),
		"and the limit is 60000":        tower(7, "ring = { count = 100 }"),
		"this shape has":                "[[scenery]]\nshape = 'ring'\nradius = 1\nthickness = 1\nsides = 128\nsegments = 128",
		"300000 triangles in its":       "[[scenery]]\nshape = 'sphere'\nradius = 1\nsides = 20\n" + many,
		"1000000 triangles on show":     tower(1, "ring = { count = 100 }") + "[[body]]\nname = 'a'\nmodel = 'm1'\nring = { count = 900 }",
		"more than 8000 m":              tower(3, "scale = 1000"),
		"multiply to":                   tower(3, "scale = 0.001"),
		"4000 segments":                 "[[ground.layer]]\npaint = [" + strings.Repeat("{ smooth = true, outline = [[0,0],[1,0],[0,1]] },", 200) + "]",
		"measurements":                  strings.Repeat(cube+"scatter = { count = 2000, radius = 2000, spacing = 60 }\n", 9),
		"4 entries, and the limit is 3": strings.Repeat("[[ground.layer]]\n", 4),
		"41 characters":                 "title = '" + strings.Repeat("é", 41) + "'",
		"at most 16 parts":              strings.Repeat("a.", 1000) + "a = 1",
		"not valid TOML":                "a = " + strings.Repeat("[", 100_000),
	} {
		if _, err := parse(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("got %v, want %s", err, want)
		}
	}
}

func TestAFileLoadsTheSameHoweverItWasSaved(t *testing.T) {
	plain, _ := assets.Worlds.ReadFile("worlds/tag.toml")
	text := strings.Replace(string(plain), `title = "Tag"`, "title = \"\"\"\nChat\nperché\"\"\"", 1)
	want, err := Parse("w.toml", []byte(text), nil)
	if err != nil || want.Title != "Chat perché" {
		t.Fatal(want, err)
	}
	windows := strings.ReplaceAll(text, "\n", "\r\n")
	little, _ := unicode.UTF16(unicode.LittleEndian, unicode.UseBOM).NewEncoder().String(windows)
	big, _ := unicode.UTF16(unicode.BigEndian, unicode.UseBOM).NewEncoder().String(text)
	for form, saved := range map[string]string{
		"CRLF": windows, "byte-order mark": "\ufeff" + text, "UTF-16LE": little, "UTF-16BE": big,
		"capitals": strings.NewReplacer("shape", "Shape", `"box"`, `"BOX "`, "[sky]", "[Sky]").Replace(text),
	} {
		if got, err := Parse("w.toml", []byte(saved), nil); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%s loads differently: %v", form, err)
		}
	}
}

func TestCopiesStandWhereTheirPatternSays(t *testing.T) {
	const path = "[[path]]\nname = 'p'\nsmooth = false\npoints = [[0, 0], [0, -4], [4, -4]]\n"
	for keys, want := range map[string][]vec.Vec{
		"at = [1, 2]": {{X: 1, Z: 2}},
		"at = [1, 2, 3]\nring = { count = 4, radius = 1 }":                      {{X: 1, Y: 2, Z: 4}, {X: 2, Y: 2, Z: 3}, {X: 1, Y: 2, Z: 2}, {Y: 2, Z: 3}},
		"row = [{ count = 2, step = [1, 0] }, { count = 2, step = [0, 2, 0] }]": {{}, {X: 1}, {Y: 2}, {X: 1, Y: 2}},
		"row = { count = 2, step = [1, 0] }\nplaces = [[5, 0, 0, 90]]":          {{X: 5}, {X: 5, Z: -1}},
		"at = [1, 2]\nmirror = ['x', 'z']":                                      {{X: 1, Z: 2}, {X: -1, Z: 2}, {X: 1, Z: -2}, {X: -1, Z: -2}},
		"along = { path = 'p', count = 2, aside = 1, start = 0.25 }":            {{X: 1, Z: -2}, {X: 4, Z: -3}},
	} {
		spawns := mustParse(t, path+"[[spawn]]\n"+keys).Spawns
		for i := range max(len(want), len(spawns)) {
			if len(spawns) != len(want) || !near(spawns[i].Position, want[i]) {
				t.Fatalf("%s: got %v, want %v", keys, spawns, want)
			}
		}
	}
	for _, s := range mustParse(t, "[[spawn]]\nring = { count = 5, radius = 1, start = 10 }").Spawns {
		if !near(vec.Forward(s.Heading), s.Position.Neg()) {
			t.Errorf("%v does not face the ring's centre", s)
		}
	}
}

func TestScatterKeepsItsDistancesAndFollowsItsSeed(t *testing.T) {
	scatter := func(seed int) []Spawn {
		return mustParse(t, fmt.Sprintf("[[ground.layer]]\npaint = { line = [[5, -40], [5, 40]], width = 4 }\n"+
			"[[spawn]]\nat = [5, 0]\nscatter = { count = 60, radius = [10, 20], spacing = 2, clear = 1, seed = %d }", seed)).Spawns
	}
	spawns := scatter(1)
	if len(spawns) != 60 || !reflect.DeepEqual(spawns, scatter(1)) || reflect.DeepEqual(spawns, scatter(2)) {
		t.Fatal("a seed does not decide the 60 places")
	}
	for i, s := range spawns {
		if out := s.Position.Sub(vec.Vec{X: 5}); out.Len() < 10 || out.Len() > 20 || math.Abs(out.X) < 3 {
			t.Errorf("%v is outside the band, or too near the paint", s.Position)
		}
		for _, other := range spawns[:i] {
			if s.Position.Sub(other.Position).Len() < 2 {
				t.Errorf("%v and %v are too close", s.Position, other.Position)
			}
		}
	}
}

func TestSolidsFollowTheirModelsScaleTurnAndMirror(t *testing.T) {
	f := mustParse(t, `
[[scenery]]
model = "wing"
scale = 2
at = [10, 0]
mirror = "x"
[[scenery]]
mesh = "slab.obj"
solid = true
[model.wing]
parts = [{ shape = "ramp", size = [1, 2, 3], at = [1, 1, 0], turn = -90, solid = true }, { shape = "sphere", radius = 9 }]`)
	if len(f.Solids) != 3 {
		t.Fatalf("got %d solids", len(f.Solids))
	}
	for i, x := range []float64{1, -1} {
		s := f.Solids[i]
		if rises := s.Rotation.Rotate(vec.Vec{Z: -1}); s.Kind != physics.Ramp || !near(s.Position, vec.New(12*x, 2, 0)) ||
			!near(s.Half, vec.New(1, 2, 3)) || !near(rises, vec.Vec{X: x}) {
			t.Errorf("ramp %d is %+v, rising towards %v", i, s, rises)
		}
	}
	if s := f.Solids[2]; !near(s.Position, vec.New(1, 0, -2)) || !near(s.Half, vec.New(1, minLength, 2)) {
		t.Errorf("the flat mesh collides as %+v", s)
	}
}

func TestBodiesAreNumberedAndFilledWithSpheres(t *testing.T) {
	f := mustParse(t, `body = [
{ name = "ball", radius = 0.2, finish = "striped", colour = ["#ff0000", "#00ff00"], ring = { count = 2 } },
{ name = "ball", radius = 0.2, scale = 2 },
{ name = "long-plank", shape = "box", size = [2, 0.2, 1] }]`)
	for i, name := range []string{"ball-1", "ball-2", "ball-3", "long-plank"} {
		if f.Bodies[i].Name != name {
			t.Errorf("body %d is %q, want %q", i, f.Bodies[i].Name, name)
		}
	}
	if look := f.Bodies[1].Look[0]; look.Mesh != view.MeshSphere || look.Colour != view.RGB(0x00ff00) || look.Finish != view.Striped {
		t.Errorf("the second ball looks like %+v", look)
	}
	if b := f.Bodies[2]; b.Radius != 0.4 || b.Look[0].Scale[0] != 0.4 {
		t.Errorf("the scaled ball is %+v", b)
	}
	var reach vec.Vec
	for _, s := range f.Bodies[3].Spheres {
		reach = vec.New(max(reach.X, s.Centre.X+s.Radius), max(reach.Y, s.Centre.Y+s.Radius), max(reach.Z, s.Centre.Z+s.Radius))
	}
	if !near(reach, vec.New(1, 0.1, 0.5)) || f.Bodies[3].Title != "Long plank" {
		t.Errorf("the spheres of %q reach %v", f.Bodies[3].Title, reach)
	}
}

func TestTheTopmostSurfaceDecidesWhatIsDeep(t *testing.T) {
	f := mustParse(t, `ground.layer = [
{ deep = true, paint = { outline = [[0, 0], [10, 0], [10, 10], [5, 2], [0, 10]] } },
{ paint = { at = [9, 1], radius = 0.5 } }]`)
	for point, want := range map[vec.Vec]bool{{X: 1, Z: 5}: true, {X: 5, Z: 6}: false, {X: -1, Z: 5}: false, {X: 9, Z: 1}: false, {X: 9, Z: 2}: true} {
		if got, _ := f.Ground.DeepAt(point); got != want {
			t.Errorf("deep at %v is %v", point, got)
		}
	}
}

func TestFixturesAndSeatsNeedNoNamesOrSizes(t *testing.T) {
	f := mustParse(t, `
screen = [{ at = [0, 2, -4] }, { at = [4, 2, 0], turn = -90, size = [2, 1] }]
board = { name = "plan", at = [1, 1, 1] }
turntable = { at = [0, 0.5, 0], radius = 1 }
seat = { shape = "box", size = [1, 1, 1], ring = { count = 2, radius = 2 } }`)
	var got []string
	for _, x := range f.Fixtures {
		got = append(got, fmt.Sprint(x.Kind-view.ScreenItem, " ", x.Name, " ", x.Title, " ", x.Width, x.Height, len(x.Look)))
	}
	if want := []string{"0 screen Screen 3.2 1.8 1", "0 screen-2 Screen 2 1 1", "1 plan Plan 2.4 1.2 1", "2 turntable Turntable 2 0 1"}; !reflect.DeepEqual(got, want) {
		t.Errorf("the fixtures are %q", got)
	}
	if s := f.Vehicles[1]; s.Kind != Seat || s.Name != "seat-2" || !near(vec.Forward(s.Heading), vec.New(0, 0, 1)) || len(f.Scenery[0].Places) != 2 {
		t.Errorf("the second seat is %+v", s)
	}
}
