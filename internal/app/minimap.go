package app

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/pilot"
)

const (
	// minimapMetres is the most of a world that the minimap shows at once.
	minimapMetres = 56
	maxRoster     = 10
	maxMapThings  = 64
)

func (h *hud) drawMinimap(box ui.Rect) {
	c := h.ui
	c.Panel(box, palette.Glass)
	window := box.Inset(7, 7)
	here := h.me.Position
	if !h.can.act {
		here = h.play.Flying
	}
	// The whole picture is laid under the window, with the player as near its middle as the edges allow.
	metre := h.overhead.Project(mgl32.Vec3{1, 0, 0})[0] - h.overhead.Project(mgl32.Vec3{})[0]
	zoom := window.W / min(overheadPixels, minimapMetres*metre)
	size, centre := overheadPixels*zoom, h.overhead.Project(here).Mul(zoom)
	picture := ui.Rect{
		X: window.X - mgl32.Clamp(centre[0]-window.W/2, 0, max(0, size-window.W)),
		Y: window.Y - mgl32.Clamp(centre[1]-window.H/2, 0, max(0, size-window.H)), W: size, H: size,
	}
	place := func(p mgl32.Vec3) ui.Point {
		pixel, in := h.overhead.Project(p).Mul(zoom), window.Inset(5, 5)
		return ui.Pt(mgl32.Clamp(picture.X+pixel[0], in.X, in.Right()), mgl32.Clamp(picture.Y+pixel[1], in.Y, in.Bottom()))
	}
	if c.Sense("minimap", window).Clicked && h.can.act && window.Contains(c.In.Pointer) {
		spot := h.overhead.Point(mgl32.Vec2{c.In.Pointer.X - picture.X, c.In.Pointer.Y - picture.Y}.Mul(1 / zoom))
		spot[1] = h.me.Position[1]
		h.play.Travel(spot)
	}
	edge := palette.Fade(palette.Black, 0.6)
	c.Clip(window, func() {
		c.Picture(picture, h.minimap)
		for _, thing := range h.view.Things[:min(len(h.view.Things), maxMapThings)] {
			if at := place(thing.Position); window.Inset(6, 6).Contains(at) {
				c.Disc(at, 1.6, palette.White)
			}
		}
		for _, goal := range h.play.Goals() {
			c.Ring(place(h.play.GoalPlace(goal)), 5, 2, palette.Warn)
		}
		for i := range h.view.Players {
			if p := &h.view.Players[i]; p.ID != h.me.ID {
				c.Disc(place(p.Position), 4.4, edge)
				c.Disc(place(p.Position), 3.2, p.Colour)
			}
		}
		facing := h.play.Camera.Rotation
		if h.can.act {
			facing = h.play.State.Rig.Head.Rotation
		}
		at, angle := place(here), -pilot.Yaw(facing)-math.Pi/2
		c.Polygon(palette.Fade(palette.White, 0.4), at, at.Add(ui.Polar(22, angle-0.6)), at.Add(ui.Polar(24, angle)), at.Add(ui.Polar(22, angle+0.6)))
		c.Disc(at, 5.5, palette.White)
		c.Disc(at, 3.8, h.me.Colour)
	})
}

func (h *hud) drawRoster(area *ui.Rect) {
	c, players := h.ui, h.shown.Roster
	// No screen is so calm that it hides who is listening.
	if len(players) == 0 && len(h.status.Observers) == 0 {
		return
	}
	apart := h.pages.Apart()
	c.Card(area, palette.Glass, func(in *ui.Rect) {
		for _, p := range players[:min(len(players), maxRoster)] {
			row := in.CutTop(19)
			row.CutLeft(h.drawName(row, &p, ui.Body.Sized(12.5)) + 6)
			if site := ui.Caption.In(palette.Muted).Righted(); apart && c.Width(p.Site, site) <= row.W {
				c.Text(row, p.Site, site)
			}
		}
		if more := len(players) - maxRoster; more > 0 {
			c.Text(in.CutTop(19), fmt.Sprintf("and %d more", more), ui.Small)
		}
		if observers := h.status.Observers; len(observers) == 1 {
			c.Text(in.CutTop(19), panel.VisitorName(observers[0])+" is watching", ui.Small)
		} else if len(observers) > 1 {
			c.Text(in.CutTop(19), fmt.Sprintf("%d are watching", len(observers)), ui.Small)
		}
	})
}
