package gallery

import (
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// What lies flat on something is lifted from it by liftAngle for each metre to the eye, and by at least
	// leastLift metres. The window's depth tells apart about 0.00013 of a distance.
	liftAngle, leastLift = 0.00016, 0.0002
	// A page's face, its painted ink and its fresh ink take a lift each. What is stuck to it starts above them.
	liftsOfAPage = 4
	// What is made ready ahead is drawn inside its item's box, at this share of its size, so that the renderer has it too.
	hiddenScale = 0.05
	// The card above a model is cardAngle radians wide, within these metres.
	cardAngle, narrowestCard, widestCard = 0.3, 0.35, 2
	crowded                              = "There is too much here to show at once. Come closer to see this."
)

var (
	boardColour           = palette.RGB(0xFAFBFC)
	screenColour          = palette.RGB(0x12161D)
	backColour            = palette.RGB(0xE4E2DC)
	boardFace, screenFace = plainSquare(boardColour), plainSquare(screenColour)
)

// exhibit is an item in its place.
type exhibit struct {
	*view.Item
	box   *view.Instance
	frame view.Frame
	// distance is from the eye to its middle, and rank its place in the budget.
	distance, rank float32
}

func place(v *view.View, item *view.Item, eye mgl32.Vec3) (exhibit, bool) {
	frame, placed := v.Frame(item.ID)
	if !placed || item.ID == 0 || !(item.Size > 0) {
		return exhibit{}, false
	}
	box := v.Box(item.ID)
	return exhibit{Item: item, box: box, frame: frame, distance: box.Position.Sub(eye).Len()}, true
}

// half is that of a flat item's face, in metres.
func (e *exhibit) half() mgl32.Vec2 { return e.Half.Vec2().Mul(e.Size) }

// above is a pose some lifts in front of a flat item's face.
func (e *exhibit) above(lifts float32) view.Pose {
	if e.On != 0 {
		lifts += liftsOfAPage
	}
	lift := max(liftAngle*(e.distance+e.Size/2), leastLift)
	return shifted(e.box.Pose, mgl32.Vec3{0, 0, e.box.Scale[2] + lifts*lift})
}

func shifted(p view.Pose, by mgl32.Vec3) view.Pose {
	return view.Pose{Position: p.Position.Add(p.Rotation.Rotate(by)), Rotation: p.Rotation}
}

// frame is one call of Show.
type frame struct {
	*Gallery
	view  *view.View
	eye   mgl32.Vec3
	added []view.Instance
	// left is what remains of the budget. The models that have been counted are true if they fitted.
	left    int64
	counted map[view.Digest]bool
	// carded are the models that are apart and have a card already.
	carded []view.ThingID
}

func (f *frame) add(model *view.Model, pose view.Pose, scale mgl32.Vec3) {
	f.added = append(f.added, view.Instance{Pose: pose, Scale: scale, Colour: palette.White, Mesh: view.MeshBox, Model: model})
}

// afford takes bytes from the budget. The nearest item is shown whatever it takes.
func (f *frame) afford(bytes int64) bool {
	if bytes > f.left && f.left < f.budget {
		return false
	}
	f.left -= bytes
	return true
}

func (f *frame) show(e *exhibit) {
	switch e.Kind {
	case view.ModelItem:
		f.showModel(e)
	case view.PictureItem, view.DocumentItem:
		f.showPages(e)
	case view.NoteItem:
		e.box.Colour = opaque(e.Colour)
		if f.crowdedOut[e.ID] = !f.afford(noteSide * noteSide * pixelBytes); !f.crowdedOut[e.ID] {
			f.addFace(f.cache.note(e.Item, e.distance), e.above(1), e.half())
		}
	case view.BoardItem:
		f.add(boardFace, e.above(1), e.half().Vec3(1))
		f.showInk(e, 0)
		if half := e.Size / 8; f.ink.problem != "" {
			f.addFace(f.cache.card("Some older ink is missing", f.ink.problem, e.distance), shifted(e.above(7), mgl32.Vec3{0, half/2 - e.half()[1], 0}), mgl32.Vec2{half, half})
		}
	case view.ShareItem:
		f.showShare(e)
	case view.ScreenItem:
		f.add(screenFace, e.above(1), e.half().Vec3(1))
		if !slices.ContainsFunc(f.view.Items, func(on view.Item) bool { return on.On == e.ID && (on.Kind.TakesInk() || on.Kind == view.ShareItem) }) {
			f.addFace(f.cache.hint(e.distance), e.above(2), e.half().Mul(0.7))
		}
	}
}

func (f *frame) showModel(e *exhibit) {
	file, p := f.cache.file(e.File, e.distance)
	var model *view.Model
	if file != nil {
		if _, counted := f.counted[e.File]; !counted {
			f.counted[e.File] = f.afford(file.modelBytes)
		}
		if f.crowdedOut[e.ID] = !f.counted[e.File]; f.crowdedOut[e.ID] {
			p.problem = crowded
		} else {
			model, p = f.cache.model(e.Item, file, e.distance)
		}
	}
	if model == nil {
		if e.Whole == 0 || !slices.Contains(f.carded, e.Whole) {
			f.carded = append(f.carded, e.Whole)
			f.showCardAbove(e, p)
		}
		return
	}
	shown := *e.box
	shown.Pose, shown.Scale, shown.Colour, shown.Model = e.frame.Pose, mgl32.Vec3{e.Size, e.Size, e.Size}, palette.White, model
	if e.Centre == (mgl32.Vec3{}) {
		*e.box = shown
		return
	}
	// A part is drawn from its frame's origin, but its box must stay where it is, since the frame is found from that.
	shown.ID, e.box.Colour.A = 0, 0
	f.added = append(f.added, shown)
}

func (f *frame) showPages(e *exhibit) {
	e.box.Colour = backColour
	file, p := f.cache.file(e.File, e.distance)
	var shown *face
	switch {
	case file == nil:
	case e.Page < 0 || e.Page >= len(file.Pages):
		p.fail(fmt.Errorf("its file has no page %d", e.Page+1))
	case !f.afford(sheetBytes(file.Pages[e.Page])):
		f.crowdedOut[e.ID], p.problem = true, crowded
	default:
		shown = f.cache.sheet(file.Pages[e.Page], e.distance, &p)
		f.prepare(e, file, e.Page+1)
		f.prepare(e, file, e.Page-1)
		// One more is fetched, for whoever turns two pages quickly.
		if e.Page+2 < len(file.Pages) {
			f.cache.sheet(file.Pages[e.Page+2], e.distance+2*aheadDistance, new(progress))
		}
	}
	if shown == nil {
		f.showCard(e, p, e.above(1), 0.8*min(e.half()[0], e.half()[1]*cardWidth/cardHeight))
		return
	}
	f.addFace(shown, e.above(1), e.half())
	f.showInk(e, e.Page)
}

// aheadDistance, in metres, puts pages that are not yet shown after the items around them.
const aheadDistance = 10

// prepare makes a page and its ink ready, so that it can be turned to in one frame.
func (f *frame) prepare(e *exhibit, file *file, page int) {
	if page < 0 || page >= len(file.Pages) || !f.afford(sheetBytes(file.Pages[page])) {
		return
	}
	f.addFace(f.cache.sheet(file.Pages[page], e.distance+aheadDistance, new(progress)), e.box.Pose, e.half().Mul(hiddenScale))
	if painted := f.ink.layer(f.view, surface{e.ID, page}, paperOf(e.Item)).painted; painted.model != nil {
		f.left -= painted.bytes
		f.add(painted.model, e.box.Pose, mgl32.Vec3{1, 1, 1}.Mul(e.Size*hiddenScale))
	}
}

func (f *frame) showInk(e *exhibit, page int) {
	l := f.ink.layer(f.view, surface{e.ID, page}, paperOf(e.Item))
	if l.painted.model != nil {
		f.left -= l.painted.bytes
		f.add(l.painted.model, e.above(2), mgl32.Vec3{e.Size, e.Size, e.Size})
	}
	// A fresh stroke is a tube, pressed flat. Each lies a little above the one before.
	lifts := float32(3)
	for model := range l.fresh {
		f.add(model, e.above(lifts), mgl32.Vec3{e.Size, e.Size, e.Size / 1000})
		lifts = min(lifts+1, 6)
	}
}

// addFace fits a picture, unless it is nil, inside a rectangle.
func (f *frame) addFace(face *face, pose view.Pose, half mgl32.Vec2) {
	if face != nil {
		half = fit(face.picture.Width, face.picture.Height, half)
		f.add(face.model, pose, half.Vec3(min(half[0], half[1])))
	}
}

// fit returns half the size of a picture that is as large as it can be within a rectangle.
func fit(width, height int, half mgl32.Vec2) mgl32.Vec2 {
	size := mgl32.Vec2{float32(width), float32(height)}
	return size.Mul(min(half[0]/size[0], half[1]/size[1]))
}

// showCardAbove stands a card over a box, facing the eye.
func (f *frame) showCardAbove(e *exhibit, p progress) {
	half := mgl32.Clamp(cardAngle*e.distance, narrowestCard, widestCard) / 2
	upright := e.frame.Rotation.Conjugate().Rotate(mgl32.Vec3{0, 1, 0})
	top := mgl32.Vec3{mgl32.Abs(upright[0]), mgl32.Abs(upright[1]), mgl32.Abs(upright[2])}.Dot(e.Half) * e.Size
	at := e.box.Position.Add(mgl32.Vec3{0, top + 1.4*half*cardHeight/cardWidth, 0})
	turn := math.Atan2(float64(f.eye[0]-at[0]), float64(f.eye[2]-at[2]))
	f.showCard(e, p, view.Pose{Position: at, Rotation: mgl32.QuatRotate(float32(turn), mgl32.Vec3{0, 1, 0})}, half)
}

// showCard gives an item's title, and either its problem or a bar. half is half the card's width.
func (f *frame) showCard(e *exhibit, p progress, pose view.Pose, half float32) {
	card := f.cache.card(e.Title, p.problem, e.distance)
	if f.addFace(card, pose, mgl32.Vec2{half, half}); card == nil || p.problem != "" {
		return
	}
	pixel, length := 2*half/cardWidth, float32(cardBar.Dx())*max(p.share(), 0.02)
	middle := mgl32.Vec3{float32(cardBar.Min.X) + length/2 - cardWidth/2, cardHeight/2 - float32(cardBar.Min.Y+cardBar.Max.Y)/2, 0}
	f.added = append(f.added, view.Instance{
		Pose: shifted(pose, middle.Mul(pixel)), Scale: mgl32.Vec3{pixel * length / 2, pixel * float32(cardBar.Dy()) / 2, 2 * max(liftAngle*e.distance, leastLift)},
		Colour: palette.Accent, Mesh: view.MeshBox, Finish: view.Glowing,
	})
}
