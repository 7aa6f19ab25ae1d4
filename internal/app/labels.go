package app

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A label fades out at labelRange metres, and only the nearest maxLabels are drawn.
	labelRange = 45
	maxLabels  = 24
	// Beyond nearLabel metres a name tag drops its site.
	nearLabel = 16
)

type placedLabel struct {
	*view.Label
	at       ui.Point
	distance float32
}

// drawLabels draws name tags and the world's own labels, leaving out any that a nearer one would hide.
func (h *hud) drawLabels() {
	c := h.ui
	var labels []placedLabel
	for i := range h.view.Labels {
		label := &h.view.Labels[i]
		at, ahead := h.play.project(label.Position)
		if h.play.eye.mode == above {
			ahead, at.Y = nearLabel+1, at.Y-10
		}
		if ahead > 0.3 && ahead < labelRange && c.Bounds.Inset(-60, -20).Contains(at) {
			labels = append(labels, placedLabel{label, at, ahead})
		}
	}
	slices.SortStableFunc(labels, func(a, b placedLabel) int { return cmp.Compare(a.distance, b.distance) })
	taken := h.panels[:]
	for _, label := range labels[:min(len(labels), maxLabels)] {
		opacity := min(1, (labelRange-label.distance)/8)
		style, player := ui.Strong.Sized(13), h.view.Player(label.Player)
		if label.distance > nearLabel {
			style.Size = 11.5
		}
		width, site := c.Width(label.Text, style)+31, ""
		if player != nil && label.distance <= nearLabel && player.Site != "" {
			site = player.Site
			width += c.Width(site, ui.Caption) + 6
		}
		tag := ui.Around(label.at.Sub(ui.Pt(0, 8)), width, style.Size+10)
		if slices.ContainsFunc(taken, func(t ui.Rect) bool { both := t.Intersect(tag); return both.W > 4 && both.H > 4 }) {
			continue
		}
		taken = append(taken, tag)
		c.Box(tag, 12, palette.Fade(palette.Glass, 0.85*opacity))
		mark := tag.CutLeft(21).Centre().Add(ui.Pt(1, 0))
		if player != nil && player.Speaking {
			c.Icon(ui.IconSpeaker, mark, 12, palette.Fade(label.Colour, opacity))
		} else {
			c.Disc(mark, 4, palette.Fade(label.Colour, opacity))
		}
		tag.CutLeft(c.Text(tag, label.Text, style.In(palette.Fade(palette.Ink, opacity))) + 6)
		c.Text(tag, site, ui.Caption.In(palette.Muted))
	}
}

// drawGoals points the way to whatever the board, or the tour, wants next and is out of sight.
func (h *hud) drawGoals() {
	if ball := h.view.Thing(h.tour.ball); ball != nil && !h.play.holding() {
		h.drawWay(ball.Position.Add(up.Mul(ball.Radius)), true)
	}
	for _, goal := range h.view.Board.Goals {
		h.drawWay(h.goalPlace(goal), false)
	}
}

// goalPlace is a goal's thing, until someone has it, and then where it must go.
func (h *hud) goalPlace(goal view.Goal) mgl32.Vec3 {
	if thing := h.view.Thing(goal.Thing); thing != nil && !slices.Contains(thing.Holders, h.me.ID) {
		return thing.Position
	}
	return goal.Position
}

// drawWay draws an arrow towards a place that is out of sight and, if always is set, over one that is not.
func (h *hud) drawWay(place mgl32.Vec3, always bool) {
	c := h.ui
	at, ahead := h.play.project(place)
	way, tip := ui.Pt(0, 1), at.Sub(ui.Pt(0, 14))
	if ahead <= 0 || !c.Bounds.Inset(20, 20).Contains(at) {
		local := h.play.camera.Rotation.Conjugate().Rotate(place.Sub(h.play.camera.Position))
		way = ui.Polar(1, float32(math.Atan2(float64(-local[1]), float64(local[0]))))
		tip = c.Bounds.Centre().Add(way.Mul(c.Bounds.H * 0.3))
	} else if !always {
		return
	}
	side := ui.Pt(-way.Y, way.X)
	arrow := func(tip ui.Point, size float32, colour ui.Colour) {
		back := tip.Sub(way.Mul(1.3 * size))
		c.Line(size-4, colour, back.Add(way), back.Sub(way.Mul(13)))
		c.Polygon(colour, tip, back.Add(side.Mul(size)), back.Sub(side.Mul(size)))
	}
	arrow(tip.Add(way.Mul(3)), 13, palette.Fade(palette.Black, 0.35))
	arrow(tip, 10, palette.Warn)
}
