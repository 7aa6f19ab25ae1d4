package tools

import (
	"image/color"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// inkPeriod spaces the inputs of the pen and the eraser.
	inkPeriod = time.Second / 20
	// maxWaiting inputs is ten seconds' worth, which only clicking faster than they go could reach.
	maxWaiting = 200
	// A line is flatWidth of its item's longest side wide, or airWidth metres.
	flatWidth, airWidth = 0.003, 0.008
	// The rules go on with a stroke for a second, so after a longer rest than penRest it is begun again.
	penRest = 700 * time.Millisecond
	// The last maxFresh points are drawn here for freshTime, which outlasts any delay.
	freshTime, maxFresh = 700 * time.Millisecond, 64
)

var inks = [...]namedColour{{"Blue", 0x1F6FEB}, {"Red", 0xE5383B}, {"Green", 0x1A9B4B}, {"Orange", 0xF59F00}, {"Black", 0x1B1F27}, {"White", 0xFFFFFF}}

// surface is a page of an item or, with no item, the air.
type surface struct {
	on   view.ThingID
	page int
}

func surfaceOf(item *view.Item) surface {
	if item == nil {
		return surface{}
	}
	return surface{item.ID, item.Page}
}

func surfaceName(item *view.Item) string {
	return map[view.ItemKind]string{view.BoardItem: "the board", view.PictureItem: "the picture", view.DocumentItem: "this page"}[item.Kind]
}

func (s surface) width() float32 {
	if s.on == 0 {
		return airWidth
	}
	return flatWidth
}

// pen turns a hand's path into strokes.
type pen struct {
	colour int
	// inAir draws in the air even with a board behind.
	inAir  bool
	outbox outbox

	// drawing lasts while the trigger is down, and joined while the line is unbroken.
	drawing, joined bool
	surface
	last  inkPoint
	fresh []inkPoint
	// draw is the newest input, which takes more points until it is sent.
	draw *pb.Draw
}

// inkPoint is in the frame of its surface.
type inkPoint struct {
	surface
	point  mgl32.Vec3
	colour color.NRGBA
	joined bool
	at     time.Time
}

// inkable is the item that the pen would draw on, or nil for the air.
func (k *Kit) inkable(v *view.View) *view.Item {
	if item := k.Aimed(v); item != nil && item.Kind.TakesInk() && !(k.pen.inAir && k.hand.Tip > 0) {
		return item
	}
	return nil
}

// airPoint is at the pen's tip, or just short of whatever is nearer.
func (k *Kit) airPoint() mgl32.Vec3 {
	if k.aiming {
		return k.hand.Ray.At(min(k.hand.Tip, k.aim.Distance-airWidth))
	}
	return k.hand.Ray.At(k.hand.Tip)
}

func (k *Kit) draw(v *view.View) {
	p, h := &k.pen, &k.hand
	under := surfaceOf(k.inkable(v))
	// Where there is no air, a stroke that starts beside a surface begins when it gets there.
	if h.Pressed || p.drawing && p.on == 0 && h.Tip == 0 {
		p.drawing, p.joined, p.surface = true, false, under
	}
	if p.drawing = p.drawing && k.tool == panel.Pen; !p.drawing {
		return
	}
	p.drawing = h.Down
	// A stroke keeps to the surface that it began on, and breaks where it leaves that.
	switch frame, _ := v.Frame(p.on); {
	case p.on == 0 && h.Tip == 0:
	case p.on == 0:
		p.extend(h.Now, k.airPoint())
	case under == p.surface:
		p.extend(h.Now, frame.Local(k.aim.Position).Vec2().Vec3(0))
	default:
		p.joined = false
	}
}

func (p *pen) extend(now time.Time, point mgl32.Vec3) {
	if p.joined && point.Sub(p.last.point).Len() < p.width()/2 {
		return
	}
	next := inkPoint{p.surface, point, palette.RGB(inks[p.colour].rgb), p.joined, now}
	begin := func(at mgl32.Vec3, more bool) {
		first := scene.Point(at)
		p.draw = &pb.Draw{
			On: uint32(p.on), Page: uint32(p.page), Colour: inks[p.colour].rgb, Width: uint32(scene.Point(right.Mul(p.width())).X),
			Points: []int32{first.X, first.Y, first.Z}, More: more,
		}
		p.outbox.add(&pb.Input{Action: &pb.Input_Draw{Draw: p.draw}})
	}
	step := func() {
		from, to := scene.Point(p.last.point), scene.Point(point)
		p.draw.Points = append(p.draw.Points, to.X-from.X, to.Y-from.Y, to.Z-from.Z)
	}
	switch {
	case !p.joined:
		begin(point, false)
	case now.Sub(p.last.at) > penRest || next.colour != p.last.colour:
		begin(p.last.point, false)
		step()
	case p.outbox.newest().GetDraw() == p.draw && len(p.draw.Points) < 3*scene.MaxDrawPoints:
		step()
	default:
		begin(point, true)
	}
	p.last, p.joined = next, true
	p.fresh = append(slices.Delete(p.fresh, 0, max(0, len(p.fresh)+1-maxFresh)), next)
}

// tip is the newest ink, which the room has yet to show.
func (p *pen) tip(v *view.View, now time.Time) (shapes []view.Instance) {
	for i, to := range p.fresh {
		frame, found := v.Frame(to.on)
		if now.Sub(to.at) > freshTime || !found || surfaceOf(v.Item(to.on)) != to.surface {
			continue
		}
		from := to
		if to.joined && i > 0 {
			from = p.fresh[i-1]
		}
		shapes = append(shapes, rod(frame.World(from.point), frame.World(to.point), 0.45*to.width()*frame.Size, to.colour))
	}
	return shapes
}

// outbox sends inputs in order, one in each inkPeriod.
type outbox struct {
	waiting []*pb.Input
	nextAt  time.Time
}

func (o *outbox) add(input *pb.Input) {
	if len(o.waiting) < maxWaiting {
		o.waiting = append(o.waiting, input)
	}
}

func (o *outbox) newest() *pb.Input {
	if len(o.waiting) == 0 {
		return nil
	}
	return o.waiting[len(o.waiting)-1]
}

func (o *outbox) flush(now time.Time, send func(*pb.Input) bool) {
	if len(o.waiting) > 0 && !now.Before(o.nextAt) {
		send(o.waiting[0])
		o.waiting, o.nextAt = o.waiting[1:], now.Add(inkPeriod)
	}
}
