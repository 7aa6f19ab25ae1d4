package ui

import (
	"math"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
)

// seriesLength is how many samples a plot shows.
const seriesLength = 60

// Series is the recent history of a number.
type Series struct {
	values [seriesLength]float64
	count  int
}

// Add appends a sample, forgetting the oldest. One that is not finite counts as 0.
func (s *Series) Add(value float64) {
	if math.IsNaN(value) || math.IsInf(value, 0) {
		value = 0
	}
	copy(s.values[:], s.values[1:])
	s.values[seriesLength-1] = value
	s.count = min(s.count+1, seriesLength)
}

// Last is the newest sample.
func (s *Series) Last() float64 { return s.values[seriesLength-1] }

// Peak is the largest sample, or 0 if that is larger.
func (s *Series) Peak() float64 {
	peak := 0.0
	for _, v := range s.values {
		peak = max(peak, v)
	}
	return peak
}

// Plot draws a series, newest at the right, on a scale from 0 to top.
func (c *Canvas) Plot(r Rect, s *Series, top float64, colour Colour) {
	var buffer [seriesLength]Point
	points := buffer[:0]
	for i := seriesLength - s.count; i < seriesLength; i++ {
		height := float32(min(max(s.values[i]/max(top, 1e-9), 0), 1))
		points = append(points, Pt(r.X+r.W*float32(i)/(seriesLength-1), r.Bottom()-1-(r.H-2)*height))
	}
	c.Box(Rect{r.X, r.Bottom() - 1, r.W, 1}, 0, palette.Rule)
	c.Under(points, r.Bottom(), palette.Fade(colour, 0.25))
	c.Line(1.4, colour, points...)
}
