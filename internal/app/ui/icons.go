package ui

import (
	"math"

	"github.com/tandem-vr/tandem/internal/player/panel"
)

// Icon is a small drawing.
type Icon uint8

const (
	IconLeft Icon = iota
	IconRight
	IconCross
	IconTick
	IconWarning
	IconLock
	IconMicrophone
	IconMuted
	IconSpeaker
)

// Icon draws an icon that is size across.
func (c *Canvas) Icon(icon Icon, centre Point, size float32, colour Colour) {
	// Icons are drawn on a square from -1 to 1.
	unit, width := size/2, max(1.4, size/9)
	at := func(x, y float32) Point { return centre.Add(Pt(x, y).Mul(unit)) }
	switch icon {
	case IconLeft:
		c.Line(width, colour, at(0.35, -0.8), at(-0.4, 0), at(0.35, 0.8))
	case IconRight:
		c.Line(width, colour, at(-0.35, -0.8), at(0.4, 0), at(-0.35, 0.8))
	case IconCross:
		c.Line(width, colour, at(-0.8, -0.8), at(0.8, 0.8))
		c.Line(width, colour, at(0.8, -0.8), at(-0.8, 0.8))
	case IconTick:
		c.Line(width*1.3, colour, at(-0.8, 0.05), at(-0.25, 0.6), at(0.85, -0.6))
	case IconWarning:
		c.Ring(centre, unit, width, colour)
		c.Line(width, colour, at(0, -0.55), at(0, 0.15))
		c.Disc(at(0, 0.48), width*0.7, colour)
	case IconLock:
		c.Arc(at(0, -0.25), unit*0.5, math.Pi-0.4, 2*math.Pi+0.4, width, colour)
		c.Box(Around(at(0, 0.42), size*0.78, size*0.56), 2, colour)
	case IconMicrophone, IconMuted:
		c.Box(Around(at(0, -0.35), size*0.36, size*0.64), size, colour)
		c.Arc(at(0, -0.1), unit*0.7, 0, math.Pi, width*0.8, colour)
		c.Line(width*0.8, colour, at(0, 0.6), at(0, 1))
		if icon == IconMuted {
			c.Line(width, colour, at(-0.9, -0.9), at(0.9, 0.9))
		}
	case IconSpeaker:
		c.Polygon(colour, at(-0.95, -0.3), at(0, -0.8), at(0, 0.8), at(-0.95, 0.3))
		c.Arc(centre, unit*0.5, -0.8, 0.8, width*0.9, colour)
		c.Arc(centre, unit*0.98, -0.8, 0.8, width*0.9, colour)
	}
}

// Drawing draws one of the panel's icons, size across.
func (c *Canvas) Drawing(icon panel.Icon, centre Point, size float32, colour Colour) {
	var points []Point
	for _, line := range icon {
		points = points[:0]
		for i := 0; i < len(line); i += 2 {
			points = append(points, centre.Add(Pt(line[i]-12, line[i+1]-12).Mul(size/24)))
		}
		c.Line(size/13, colour, points...)
	}
}
