// Package polygon cuts flat polygons into triangles.
package polygon

import (
	"slices"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Triangulate clips ears off a polygon in any plane, which may be concave. It returns two triangles
// fewer than there are corners, which run the way that the corners do. A convex polygon gives a fan
// from its first corner, and so does what is left of one that crosses itself.
//
// It takes from *work the number of corners that it tests, and returns nil if that runs out.
func Triangulate(corners []vec.Vec, work *int) (triangles [][3]int) {
	var normal vec.Vec
	left := make([]int, len(corners))
	for i, p := range corners {
		left[i], normal = i, normal.Add(p.Sub(corners[0]).Cross(corners[(i+1)%len(corners)].Sub(corners[0])))
	}
	// turn is positive if a way through three corners bends as the whole polygon does, and 0 if
	// it is straight to within the rounding of a file's numbers.
	normal = normal.Unit()
	turn := func(a, b, c int) float64 {
		u, v := corners[b].Sub(corners[a]), corners[c].Sub(corners[a])
		if area := u.Cross(v).Dot(normal); vec.Mul(area, area) > vec.Mul(1e-10, vec.Mul(u.LenSqr(), v.LenSqr())) {
			return area
		}
		return 0
	}
	// Only a corner that is not convex can lie inside an ear.
	dents := slices.DeleteFunc(slices.Clone(left), func(i int) bool {
		return turn((i+len(left)-1)%len(left), i, (i+1)%len(left)) > 0
	})
	for i, missed := 1, 0; len(left) > 3 && len(dents) > 0 && missed < len(left); {
		if *work -= len(left); *work < 0 {
			return nil
		}
		n := len(left)
		i %= n
		a, b, c := left[(i+n-1)%n], left[i], left[(i+1)%n]
		inside := func(p int) bool {
			shared := corners[p] == corners[a] || corners[p] == corners[b] || corners[p] == corners[c]
			return !shared && turn(a, b, p) >= 0 && turn(b, c, p) >= 0 && turn(c, a, p) >= 0
		}
		if bend := turn(a, b, c); bend < 0 || bend > 0 && slices.ContainsFunc(dents, inside) {
			i, missed = i+1, missed+1
			continue
		}
		triangles, left, missed = append(triangles, [3]int{a, b, c}), slices.Delete(left, i, i+1), 0
		dents = slices.DeleteFunc(dents, func(p int) bool { return p == b })
	}
	for i := 2; i < len(left); i++ {
		triangles = append(triangles, [3]int{left[0], left[i-1], left[i]})
	}
	return triangles
}
