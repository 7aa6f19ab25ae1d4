package gallery

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

const (
	// A bend is rounded over at most roundedWidths of its stroke's width each way, so that a drawn square stays one.
	roundedWidths = 8
	// A curve may stray from the true one by flatness widths.
	flatness = 0.06
	// A turn whose cosine is below sharpTurn is a corner, and is kept.
	sharpTurn = 0.1
)

func root(x float32) float32 { return float32(math.Sqrt(float64(x))) }

// smooth appends a stroke's points, with each bend replaced by a piece of a parabola. No two in a row are the same.
func smooth(curve, points []mgl32.Vec3, width float32) []mgl32.Vec3 {
	add := func(x, y, z float32) {
		if n := len(curve) - 1; n < 0 || abs(curve[n][0]-x)+abs(curve[n][1]-y)+abs(curve[n][2]-z) > 1e-6 {
			curve = append(curve, mgl32.Vec3{x, y, z})
		}
	}
	// Components are spelt out, since this is run for every point of a full board and Go keeps no array in registers.
	for i := range points {
		p, before, after := &points[i], &points[max(i-1, 0)], &points[min(i+1, len(points)-1)]
		ax, ay, az, bx, by, bz := before[0]-p[0], before[1]-p[1], before[2]-p[2], after[0]-p[0], after[1]-p[1], after[2]-p[2]
		in, out := root(ax*ax+ay*ay+az*az), root(bx*bx+by*by+bz*bz)
		cosine := -(ax*bx + ay*by + az*bz) / (in * out)
		reach, _ := ordered(in/2, roundedWidths*width, 0)
		reach, _ = ordered(out/2, reach, 0)
		// The parabola passes this many times flatness from the point.
		gap := reach * root(abs(2-2*cosine)) / 4 / (flatness * width)
		if !(cosine > sharpTurn && gap > 1) {
			add(p[0], p[1], p[2])
			continue
		}
		steps := int(root(gap)) + 1
		for step := range steps + 1 {
			t := float32(step) / float32(steps)
			a, b := (1-t)*(1-t)*reach/in, t*t*reach/out
			add(p[0]+a*ax+b*bx, p[1]+a*ay+b*by, p[2]+a*az+b*bz)
		}
	}
	return curve
}

func abs(x float32) float32 { return math.Float32frombits(math.Float32bits(x) &^ (1 << 31)) }

// thin appends fewer points, which stray by about a tolerance. It is Reumann and Witkam's method, in one pass.
func thin(curve, points []mgl32.Vec3, tolerance float32) []mgl32.Vec3 {
	var along mgl32.Vec3
	var furthest float32
	for i, p := range points {
		if i == 0 {
			curve = append(curve, p)
			continue
		}
		offset := p.Sub(curve[len(curve)-1])
		if t := offset.Dot(along); furthest > 0 && (t < furthest-tolerance || offset.Sub(along.Mul(t)).Len() > tolerance) {
			curve, offset, furthest = append(curve, points[i-1]), p.Sub(points[i-1]), 0
		}
		if length := offset.Len(); furthest == 0 && length > tolerance {
			along, furthest = offset.Mul(1/length), length
		} else if furthest > 0 {
			furthest = max(furthest, offset.Dot(along))
		}
	}
	if n := len(points) - 1; n > 0 && points[n] != curve[len(curve)-1] {
		curve = append(curve, points[n])
	}
	return curve
}
