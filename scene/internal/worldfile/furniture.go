package worldfile

import (
	"strconv"

	"github.com/tandem-vr/tandem/internal/format/tomltree"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A frame stands frameLip metres before its face. Its back runs from frameGap to frameDepth behind it.
	frameLip, frameGap, frameDepth = 0.003, 0.01, 0.04
	// plateHeight is a turntable's, and seatGirth what a bicycle keeps from a seat, in metres.
	plateHeight, seatGirth = 0.04, 0.1
)

// furniture reads what a meeting needs.
func (r *reader) furniture(root *tomltree.Value) {
	each(root.Get("screen"), MaxFixtures, func(v *tomltree.Value) { r.face(v, view.ScreenItem, 3.2, 1.8, 0x24272b) })
	each(root.Get("board"), MaxFixtures, func(v *tomltree.Value) { r.face(v, view.BoardItem, 2.4, 1.2, 0xc9ccd0) })
	each(root.Get("turntable"), MaxFixtures, r.turntable)
	each(root.Get("seat"), maxEntries, r.seat)
}

// face reads a screen or a board, given its default size and the default colour of its frame.
func (r *reader) face(v *tomltree.Value, kind view.ItemKind, width, height float64, colour uint32) {
	if size := v.Get("size"); size.Given() {
		width, height = pair(size, 0.1, 50)
	}
	rim := v.Get("frame").Number(0.03, minLength, 1)
	bar := func(w, h, x, y float64) Piece {
		return box(vec.New(w, h, frameLip+frameDepth), vec.New(x, y, (frameLip-frameDepth)/2))
	}
	x, y, across := vec.Mul(width+rim, 0.5), vec.Mul(height+rim, 0.5), width+vec.Mul(2, rim)
	r.fixture(v, Fixture{Kind: kind, Pose: r.pose(v), Width: width, Height: height}, colour,
		bar(across, rim, 0, y), bar(across, rim, 0, -y), bar(rim, height, x, 0), bar(rim, height, -x, 0),
		box(vec.New(width, height, frameDepth-frameGap), vec.Vec{Z: -(frameDepth + frameGap) / 2}))
}

func (r *reader) turntable(v *tomltree.Value) {
	radius := v.Get("radius").Number(0.6, 0.1, 20)
	width := vec.Mul(2, radius)
	plate := Piece{
		Form:   Form{Shape: Cylinder, Size: vec.New(width, plateHeight, width), Taper: 1, Sides: 48, Smooth: true},
		Places: []Place{placeAt(vec.Vec{Y: -plateHeight / 2}, 0)},
	}
	// Marks round the rim show that an empty plate is turning.
	marks := box(vec.New(0.012, plateHeight, vec.Mul(radius, 0.1)), vec.Vec{})
	marks.Places = nil
	for i := range 12 {
		heading := vec.Radians(vec.Mul(30, float64(i)))
		at := placeAt(vec.Forward(heading).Scale(vec.Mul(radius, 0.94)).Add(vec.Vec{Y: 0.001 - plateHeight/2}), heading)
		at.Colour = view.RGB(0x8b8f94)
		marks.Places = append(marks.Places, at)
	}
	pose := Pose{r.inside(v, point(v.Need("at"))), vec.Identity()}
	r.fixture(v, Fixture{Kind: view.TurntableItem, Pose: pose, Width: width}, 0xe8e6e1, plate, marks)
}

func box(size, at vec.Vec) Piece {
	return Piece{Form: Form{Shape: Box, Size: size, Taper: 1}, Places: []Place{placeAt(at, 0)}}
}

// fixture names one, and gives it the look of some pieces.
func (r *reader) fixture(v *tomltree.Value, f Fixture, colour uint32, pieces ...Piece) {
	r.spend(v, &r.spent.fixtures, 1, MaxFixtures, "screens, boards and turntables")
	f.Name, f.Title = r.fixtures.optional(v, 1)
	at := Place{Scale: 1, Colour: r.colour(v.Get("colour"), view.RGB(colour))}
	if model := r.addModel(v, f.Name, pieces); !v.Failed() {
		f.Look = r.look(v, appearance{model: model, copies: 1}, at)
		r.file.Fixtures = append(r.file.Fixtures, f)
	}
}

// seat reads places to sit. One that has a shape, a mesh or a model is scenery too.
func (r *reader) seat(v *tomltree.Value) {
	var places []Place
	if hasForm(v) {
		places = r.scenery(v)
	} else {
		places = r.places(v)
	}
	if r.spend(v, &r.spent.seats, len(places), maxEntries, "seats"); v.Failed() {
		return
	}
	for _, at := range places {
		s := Vehicle{Kind: Seat, Position: r.inside(v, at.Position), Heading: at.heading(), Radius: seatGirth, Path: None, Seats: []vec.Vec{{}}}
		s.Name, s.Title = r.vehicles.optional(v, len(places))
		r.file.Vehicles = append(r.file.Vehicles, s)
	}
}

// optional names one copy of an entry that needs no name. With none it is called after its kind, as in "seat-2".
func (n names) optional(v *tomltree.Value, copies int) (name, title string) {
	name = words(v.Get("name"), v.Key(), maxName)
	title = titleOf(v, name)
	if _, taken := n.indices[name]; taken && !v.Get("name").Given() {
		for number := 2; taken; number++ {
			name, copies = v.Key()+"-"+strconv.Itoa(number), 1
			_, taken = n.indices[name]
		}
	}
	return n.numbered(v, name, copies), title
}
