package swarm

import (
	"image/color"
	"math"
)

// alike is the distance between two colours, in steps of 1 in 255, under which rings are hard to tell apart.
const alike = 80

// recolour gives each member the colour that it asked for, unless one with a
// lower ID has the like. Every peer works out the same.
func (r roster) recolour() {
	var taken []color.NRGBA
	var waiting []*member
	for _, m := range r {
		if nearest(taken, m.asked) < alike {
			waiting = append(waiting, m)
		} else {
			m.Colour, taken = m.asked, append(taken, m.asked)
		}
	}
	levels := [...]uint8{85, 170, 255}
	for _, m := range waiting {
		m.Colour = m.asked
		for i := range 27 {
			c := color.NRGBA{levels[i%3], levels[i/3%3], levels[i/9], 255}
			// Grey is the floor's, and white is for a ball with no owner.
			if (c.R != c.G || c.G != c.B) && nearest(taken, c) > nearest(taken, m.Colour) {
				m.Colour = c
			}
		}
		taken = append(taken, m.Colour)
	}
}

func nearest(colours []color.NRGBA, to color.NRGBA) float64 {
	least := math.Inf(1)
	for _, c := range colours {
		r, g, b := int(c.R)-int(to.R), int(c.G)-int(to.G), int(c.B)-int(to.B)
		least = min(least, math.Sqrt(float64(r*r+g*g+b*b)))
	}
	return least
}
