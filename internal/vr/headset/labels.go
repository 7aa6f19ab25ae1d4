package headset

import (
	"cmp"
	"image"
	"image/color"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// mostLabels, the nearest, are shown. It leaves cells spare, so that none is repainted while in use.
	mostLabels = 32
	// newLabels are painted for one sight at most.
	newLabels = 4
	// A label is labelAngle radians tall, but no less than labelHeight metres. Beyond labelRange it is hidden.
	labelAngle, labelHeight, labelRange = 0.052, 0.09, 60
)

type labelKey struct {
	text   string
	colour color.NRGBA
	tag    bool
}

type cell struct {
	labelKey
	used image.Rectangle
	// shown is the number of the last sight that had it.
	shown uint64
}

// labels keeps pictures of the labels that were shown last.
type labels struct {
	canvas
	cells [cellColumns * cellRows]cell
	sight uint64
}

// quads sorts a view's labels, and turns the nearest to face an eye. It gives each new picture to send.
func (l *labels) quads(all []view.Label, eye mgl32.Vec3, send func(*image.RGBA)) (quads []*pb.Quad) {
	l.sight++
	slices.SortStableFunc(all, func(a, b view.Label) int {
		return cmp.Compare(a.Position.Sub(eye).LenSqr(), b.Position.Sub(eye).LenSqr())
	})
	painted := 0
	for _, label := range all[:min(len(all), mostLabels)] {
		distance := label.Position.Sub(eye).Len()
		if distance > labelRange || distance < 0.2 || label.Text == "" {
			continue
		}
		key := labelKey{typeface.Isolate(label.Text), label.Colour, label.Player != 0}
		i := slices.IndexFunc(l.cells[:], func(c cell) bool { return c.labelKey == key })
		if i < 0 {
			if painted++; painted > newLabels {
				continue
			}
			i = l.paint(key)
			send(l.picture)
		}
		l.cells[i].shown = l.sight
		q := quad(pb.Anchor_ANCHOR_UNSPECIFIED, facing(label.Position, eye), l.cells[i].used, max(distance*labelAngle, labelHeight)/cellHeight)
		// The world's own labels lead the way, so they show through walls.
		q.Id, q.OnTop = uint32(label.Player), !key.tag
		quads = append(quads, q)
	}
	slices.Reverse(quads)
	return quads
}

// paint puts a label in the cell that has gone longest unseen.
func (l *labels) paint(key labelKey) (oldest int) {
	for i := range l.cells {
		if l.cells[i].shown < l.cells[oldest].shown {
			oldest = i
		}
	}
	area, look, dot := cellArea(oldest), style{size: 40, colour: key.colour}, 0
	if key.tag {
		look.colour, dot = palette.Ink, 36
	} else if key.colour.A == 0 {
		look.colour = palette.Ink
	}
	room := area.Dx() - 56 - dot
	for look.size > 24 && l.width(key.text, look) > room {
		look.size -= 4
	}
	l.begin(area)
	used := cutLeft(&area, min(l.width(key.text, look), room)+56+dot)
	l.box(used.Inset(6), cellHeight, palette.Glass)
	r := used.Inset(28)
	if key.tag {
		l.disc(middle(cutLeft(&r, dot)).Sub(image.Pt(6, 0)), 12, key.colour)
	}
	l.text(r, key.text, look)
	l.cells[oldest] = cell{labelKey: key, used: used}
	return oldest
}

// facing returns an upright pose whose +z is towards an eye.
func facing(at, eye mgl32.Vec3) view.Pose {
	towards := eye.Sub(at)
	level := mgl32.Vec2{towards.X(), towards.Z()}.Len()
	return view.Pose{Position: at, Rotation: mgl32.QuatRotate(atan2(towards.X(), towards.Z()), up).Mul(mgl32.QuatRotate(-atan2(towards.Y(), level), across))}
}

func atan2(y, x float32) float32 { return float32(math.Atan2(float64(y), float64(x))) }
