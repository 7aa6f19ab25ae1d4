// Package tools decides what a player does to add, review and write: the bar, the pen, eraser, notes and
// measuring, an item's card, and files on their way into a room. It has no pixels, keys or clock, so
// the window, the page and a headset only give it a ray and a trigger, and paint its rows.
package tools

import (
	"image/color"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/raycast"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// aimRange is the furthest that a tool reaches, in metres.
const aimRange = 30

var (
	up      = mgl32.Vec3{0, 1, 0}
	right   = mgl32.Vec3{1, 0, 0}
	forward = mgl32.Vec3{0, 0, -1}
)

// Items is the part of a gallery that tools need.
type Items interface {
	Cast(v *view.View, ray raycast.Ray, limit float32) (gallery.Hit, bool)
	File(view.Digest) *pb.File
	Strokes(v *view.View, on view.ThingID, page int) []view.Stroke
}

// Hand is one moment of the hand that has the tool, in the world.
type Hand struct {
	Now time.Time
	Ray raycast.Ray
	// Tip is how many metres along the ray the pen draws in the air. With 0 it does not.
	Tip     float32
	Looking mgl32.Quat
	// A quick click is Pressed but not Down.
	Pressed, Down bool
}

// Kit is one player's tools at one screen or headset. It is not safe for concurrent use.
type Kit struct {
	// Pick, unless nil, asks for files to add. Face, unless nil, brings a flat item before the player.
	Pick func()
	Face func(view.ThingID)

	stage *view.Stage
	items Items
	send  func(*pb.Input) bool

	tool panel.Tool
	hand Hand
	// aim is what the hand's ray meets, if aiming. Scenery has no Thing.
	aim    gallery.Hit
	aiming bool

	pen    pen
	eraser eraser
	ruler  ruler
	notes  notes
	card   card
}

// New returns a kit with the hand chosen. send tells the player of any refusal, and is nil for one who only watches.
func New(stage *view.Stage, items Items, send func(*pb.Input) bool) *Kit {
	return &Kit{stage: stage, items: items, send: send, hand: Hand{Looking: mgl32.QuatIdent()}}
}

// Tool is the one in the hand.
func (k *Kit) Tool() panel.Tool { return k.tool }

// Armed says whether a click works a tool, in place of grabbing.
func (k *Kit) Armed() bool { return k.tool != panel.Hand }

// Reach is how far along the ray the tool acts, or 0 if it meets nothing.
func (k *Kit) Reach(v *view.View) float32 {
	switch {
	case k.tool == panel.Pen && k.inkable(v) == nil:
		return k.hand.Tip
	case k.aiming:
		return k.aim.Distance
	}
	return 0
}

// Aimed is the item that the hand points at, or nil.
func (k *Kit) Aimed(v *view.View) *view.Item { return v.Item(k.aim.Thing) }

// Spot is where the hand points, on a surface or far off.
func (k *Kit) Spot(v *view.View) mgl32.Vec3 {
	if k.aiming {
		return k.aim.Position
	}
	hit, _ := cast(k.stage, k.items, v, k.hand.Ray)
	return hit.Position
}

// Press does what a button of the bar does. Choosing the pen again takes its next colour.
func (k *Kit) Press(tool panel.Tool) {
	switch {
	case k.send == nil, tool == panel.Add && k.Pick == nil:
	case tool == panel.Undo:
		k.undo()
	case tool == panel.Add:
		k.Pick()
	case tool == panel.Pen && k.tool == panel.Pen:
		k.pen.colour = (k.pen.colour + 1) % len(inks)
	default:
		k.tool, k.ruler = tool, ruler{}
		k.Close()
	}
}

func (k *Kit) undo() {
	if k.ruler.begun {
		k.ruler = ruler{}
		return
	}
	k.pen.drawing, k.pen.fresh = false, nil
	k.pen.outbox.add(&pb.Input{Action: &pb.Input_Undo{Undo: &pb.Undo{}}})
}

// Bar is the bar as it is now. Someone who only watches has none.
func (k *Kit) Bar() (bar []panel.BarButton) {
	for i, b := range panel.Bar {
		tool := panel.Tool(i)
		if k.send == nil || tool == panel.Add && k.Pick == nil {
			continue
		}
		if b.On, b.Press = tool == k.tool, func() { k.Press(tool) }; b.On {
			b.Press = func() {}
		}
		bar = append(bar, b)
	}
	return bar
}

// Options are those of the tool in the hand.
func (k *Kit) Options(v *view.View) []panel.BarButton {
	switch k.tool {
	case panel.Pen:
		options := swatches(inks[:], &k.pen.colour)
		if k.hand.Tip > 0 {
			options = append(options, option("In the air", k.pen.inAir, func() { k.pen.inAir = !k.pen.inAir }))
		}
		return options
	case panel.Eraser:
		if item := k.Aimed(v); item != nil && item.Kind.TakesInk() {
			k.eraser.last = item.ID
		}
		options := []panel.BarButton{option("Clear the air", false, func() { k.clear(v, nil) })}
		if item := v.Item(k.eraser.last); item != nil {
			options = append(options, panel.BarButton{Button: k.clearButton(v, *item)})
		}
		return options
	case panel.Note:
		return swatches(papers[:], &k.notes.colour)
	case panel.Measure:
		return []panel.BarButton{option("Remove the rulers", false, func() { k.removeRulers(v) })}
	}
	return nil
}

func option(label string, on bool, press func()) panel.BarButton {
	return panel.BarButton{Button: button(label, press), On: on}
}

func button(label string, press func()) panel.Button {
	return panel.Button{ID: label, Label: label, Press: press}
}

type namedColour struct {
	name string
	rgb  uint32
}

func swatches(colours []namedColour, chosen *int) (options []panel.BarButton) {
	for i, c := range colours {
		options = append(options, panel.BarButton{Button: button(c.name, func() { *chosen = i }), On: i == *chosen, Colour: palette.RGB(c.rgb)})
	}
	return options
}

// Does says what a click does with the tool in the hand, in a sentence's worth and in a button's. The hand has no words here.
func (k *Kit) Does(v *view.View) (hint, label string) {
	switch on := k.inkable(v); {
	case k.tool == panel.Pen && on != nil:
		return "Hold to draw on " + surfaceName(on), "Draw"
	case k.tool == panel.Pen && k.hand.Tip == 0:
		return "Hold to draw", "Draw"
	case k.tool == panel.Pen:
		return "Hold to draw in the air", "Draw"
	case k.tool == panel.Eraser:
		return "Hold to erase strokes", "Erase"
	case k.tool == panel.Note:
		return "Stick a note here", "Note here"
	case k.tool == panel.Measure && !k.aiming:
		return "Aim at a surface to measure", "Measure"
	case k.tool == panel.Measure && k.ruler.begun:
		return "Measure to here", "To here"
	case k.tool == panel.Measure:
		return "Measure from here", "From here"
	}
	return "", ""
}

// Use aims the tool and works it. It must be called at every frame, since ink waits here for its turn to be sent.
func (k *Kit) Use(v *view.View, h Hand) {
	k.hand = h
	k.aim, k.aiming = gallery.Hit{}, false
	// The usual frame of a world with no items casts no ray.
	if len(v.Items) > 0 || k.tool != panel.Hand {
		k.aim, k.aiming = cast(k.stage, k.items, v, h.Ray)
	}
	k.card.follow(v)
	if k.send == nil {
		return
	}
	k.draw(v)
	k.erase(v)
	switch {
	case !h.Pressed:
	case k.tool == panel.Note:
		k.beginNote(v)
	case k.tool == panel.Measure:
		k.measure(v)
	}
	k.pen.outbox.flush(h.Now, k.send)
}

// cast finds the nearest item or scenery. It gives no normal for scenery.
func cast(stage *view.Stage, items Items, v *view.View, ray raycast.Ray) (gallery.Hit, bool) {
	// A board lies against its wall, so an item wins a tie.
	const tie = 0.01
	distance := ray.Cast(stage, aimRange)
	if hit, found := items.Cast(v, ray, distance+tie); found {
		return hit, true
	}
	return gallery.Hit{Distance: distance, Position: ray.At(distance)}, distance < aimRange
}

// Preview returns what only this player sees: the tool's spot, ink that is still on its way, and a ruler with one end. It adds that ruler's label to the view.
func (k *Kit) Preview(v *view.View) []view.Instance {
	shapes := append(k.pen.tip(v, k.hand.Now), k.previewRuler(v)...)
	switch reach := k.aim.Distance; {
	case k.notes.writing:
		if k.notes.edited == 0 {
			shapes = append(shapes, dot(k.notes.at.world(v), 0.02, palette.RGB(papers[k.notes.colour].rgb)))
		}
	case k.hand.Tip == 0:
	case k.tool == panel.Pen && k.inkable(v) == nil:
		shapes = append(shapes, dot(k.airPoint(), airWidth*0.7, palette.RGB(inks[k.pen.colour].rgb)))
	case k.tool == panel.Pen:
		shapes = append(shapes, dot(k.aim.Position, 0.003*reach, palette.RGB(inks[k.pen.colour].rgb)))
	case k.tool != panel.Hand && k.aiming:
		shapes = append(shapes, dot(k.aim.Position, 0.004*reach, palette.Accent))
	}
	return shapes
}

func dot(at mgl32.Vec3, radius float32, colour color.NRGBA) view.Instance {
	return view.Instance{
		Pose: view.Pose{Position: at, Rotation: mgl32.QuatIdent()}, Scale: mgl32.Vec3{radius, radius, radius},
		Colour: colour, Mesh: view.MeshSphere, Finish: view.Glowing,
	}
}

// rod joins two points.
func rod(from, to mgl32.Vec3, radius float32, colour color.NRGBA) view.Instance {
	along, turn := to.Sub(from), mgl32.QuatIdent()
	if along.Len() > 1e-6 {
		turn = mgl32.QuatBetweenVectors(forward, along)
	}
	return view.Instance{
		Pose: view.Pose{Position: from.Add(along.Mul(0.5)), Rotation: turn.Normalize()}, Scale: mgl32.Vec3{radius, radius, along.Len()/2 + radius/2},
		Colour: colour, Mesh: view.MeshBox, Finish: view.Glowing,
	}
}
