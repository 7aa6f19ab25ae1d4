package app

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
)

// drawLabels draws name tags and the world's own labels, leaving out any that a nearer one would hide.
func (h *hud) drawLabels() {
	c := h.ui
	taken := h.panels[:]
	for _, label := range h.play.Labels(sizeOf(c.Bounds)) {
		opacity, style, site := label.Opacity, ui.Strong.Sized(13), label.Site
		if !label.Near {
			style.Size = 11.5
		}
		width := c.Width(label.Text, style) + 31
		if site != "" {
			width += c.Width(site, ui.Caption) + 6
		}
		tag := ui.Around(h.play.inPane(label.At), width, style.Size+10)
		if slices.ContainsFunc(taken, func(t ui.Rect) bool { both := t.Intersect(tag); return both.W > 4 && both.H > 4 }) {
			continue
		}
		taken = append(taken, tag)
		c.Box(tag, 12, palette.Fade(palette.Glass, 0.85*opacity))
		mark := tag.CutLeft(21).Centre().Add(ui.Pt(1, 0))
		if label.Speaking {
			c.Icon(ui.IconSpeaker, mark, 12, palette.Fade(label.Colour, opacity))
		} else {
			c.Disc(mark, 4, palette.Fade(label.Colour, opacity))
		}
		tag.CutLeft(c.Text(tag, typeface.Isolate(label.Text), style.In(palette.Fade(palette.Ink, opacity))) + 6)
		c.Text(tag, site, ui.Caption.In(palette.Muted))
	}
}

// drawGoals points the way to whatever the board, or the tour, wants next and is out of sight.
func (h *hud) drawGoals() {
	if ball := h.view.Thing(h.tour.ball); ball != nil && !h.play.Holding() {
		h.drawWay(ball.Position.Add(up.Mul(ball.Radius)), true)
	}
	for _, goal := range h.play.Goals() {
		h.drawWay(h.play.GoalPlace(goal), false)
	}
}

// besidePanel returns an arrow that points at a spot from the edge of the panel that covers it, if one does.
func (h *hud) besidePanel(spot ui.Point) (tip, way ui.Point, covered bool) {
	switch left, right := h.panels[0], h.panels[1]; {
	case left.Inset(-margin, -margin).Contains(spot):
		return ui.Pt(left.Right()+margin, spot.Y), ui.Pt(-1, 0), true
	case right.Inset(-margin, -margin).Contains(spot):
		return ui.Pt(right.X-margin, spot.Y), ui.Pt(1, 0), true
	}
	return tip, way, false
}

// drawWay draws an arrow towards a place that is out of sight and, if always is set, over one that is not.
func (h *hud) drawWay(place mgl32.Vec3, always bool) {
	c := h.ui
	at, towards, inSight := h.play.Arrow(place, sizeOf(c.Bounds))
	tip, way := h.play.inPane(at), ui.Pt(towards.Elem())
	if beside, sideways, covered := h.besidePanel(tip); inSight && covered {
		tip, way = beside, sideways
	} else if inSight && !always {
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
