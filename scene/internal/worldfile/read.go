package worldfile

import (
	"fmt"
	"image/color"
	"slices"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

// Open gives the contents of a mesh's or a texture's file, by the name that the world uses for it.
// An extra file is one that a mesh names, such as its materials.
type Open func(name string, extra bool) ([]byte, error)

// reader holds what is known so far of one file.
type reader struct {
	file        *File
	open        Open
	palette     map[string]color.NRGBA
	meshes      map[string]Form
	pictures    map[string]*view.Picture
	definitions map[string]*tomltree.Value
	models      map[string]int
	reading     []string // the models being read, outermost first

	paths, bodies, sockets, controls, zones, vehicles, fixtures, steps names

	spent struct{ places, segments, work, stored, placed, meshes, solids, bodies, spawns, vehicles, seats, fixtures, pixels, reduced, lamps int }
}

// Parse reads a world. Its errors begin with the name and a line number.
func Parse(name string, data []byte, open Open) (*File, error) {
	if len(data) > MaxFileBytes {
		return nil, fmt.Errorf("%s is larger than the limit of %d KiB", name, MaxFileBytes>>10)
	}
	document, err := tomltree.Parse(name, plainText(data))
	if err != nil {
		return nil, err
	}
	r := &reader{
		file: &File{}, open: open, palette: map[string]color.NRGBA{}, meshes: map[string]Form{}, pictures: map[string]*view.Picture{},
		definitions: map[string]*tomltree.Value{}, models: map[string]int{},
		paths: newNames("path"), bodies: newNames("body"), sockets: newNames("socket"), controls: newNames("valve or lever"),
		zones: newNames("zone"), vehicles: newNames("vehicle or seat"), fixtures: newNames("screen, board or turntable"), steps: newNames("step"),
	}
	r.header(document.Root)
	r.setting(document.Root)
	r.things(document.Root)
	r.furniture(document.Root)
	r.task(document.Root)
	if err := document.Finish(); err != nil {
		return nil, err
	}
	return r.file, nil
}

// spend counts n more of something that the whole world has a limit on.
func (r *reader) spend(v *tomltree.Value, spent *int, n, limit int, what string) {
	if *spent += n; *spent > limit {
		v.Fail(fmt.Sprintf("this takes the world past its limit of %d %s", limit, what))
	}
}

func (r *reader) warn(format string, values ...any) {
	if sentence := fmt.Sprintf(format, values...); len(r.file.Warnings) < maxEntries && !slices.Contains(r.file.Warnings, sentence) {
		r.file.Warnings = append(r.file.Warnings, sentence)
	}
}

// each reads the entries of a list, until there is a mistake.
func each(v *tomltree.Value, limit int, read func(*tomltree.Value)) {
	for _, entry := range v.List(limit) {
		if v.Failed() {
			return
		}
		read(entry)
	}
}

func (r *reader) header(root *tomltree.Value) {
	f, version := r.file, root.Get("version")
	if !version.Given() {
		version.Fail(fmt.Sprintf(`a world file must begin with "version = %d"`, Version))
	} else if n := version.Whole(1, 1, 1<<30); n > Version {
		version.Fail(fmt.Sprintf("this world is of version %d, and this Tandem reads up to version %d; update Tandem", n, Version))
	}
	f.Title = words(root.Get("title"), "", maxName)
	f.Summary = words(root.Get("summary"), "", maxSentence)
	f.Instructions = words(root.Get("instructions"), "", maxSentence)
	f.Gravity = root.Get("gravity").Number(9.81, 0, 50)
	f.Min, f.Max = vec.New(-50, -1, -50), vec.New(50, 100, 50)
	if bounds := root.Get("bounds"); bounds.Given() {
		corner := func(key string) vec.Vec {
			n := numbers(bounds.Need(key), 3, 3, maxDistance, "[x, y, z]")
			return vec.New(n[0], n[1], n[2])
		}
		f.Min, f.Max = corner("min"), corner("max")
		if across := f.Max.Sub(f.Min); min(across.X, across.Y, across.Z) < 1 {
			bounds.Fail(`the bounds' "max" must be at least 1 m beyond their "min" on each axis`)
		}
	}
}

// setting reads all that stays still.
func (r *reader) setting(root *tomltree.Value) {
	for _, entry := range root.Get("colours").Fields(maxEntries) {
		r.palette[entry.Key()] = r.colour(entry, color.NRGBA{})
	}
	r.file.Sky = r.sky(root.Get("sky"))
	r.indoors(root)
	each(root.Get("path"), maxEntries, r.path)
	r.file.Ground = r.ground(root.Get("ground"))
	definitions := root.Get("model").Fields(maxModels)
	for _, v := range definitions {
		r.definitions[v.Key()] = v
	}
	for _, v := range definitions {
		r.model(v, v.Key())
	}
	each(root.Get("scenery"), maxCopies, func(v *tomltree.Value) { r.scenery(v) })
	each(root.Get("sign"), maxEntries, func(v *tomltree.Value) {
		r.file.Signs = append(r.file.Signs, Sign{
			words(v.Need("text"), "", 2*maxName), point(v.Need("at")), r.colour(v.Get("colour"), view.RGB(0xffffff)),
		})
	})
}
