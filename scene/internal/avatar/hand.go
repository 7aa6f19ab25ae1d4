package avatar

import "github.com/tandem-vr/tandem/scene/view"

// wristBack is how far behind a hand's origin its arm begins, in metres.
const wristBack = 0.068

// thumbUp is a shape that only a reaction gives.
const thumbUp = view.Wave + 1

// gesture is a right hand, whose fingers point along -z and whose palm faces -x.
type gesture struct {
	// curls are the radians by which each joint of a finger bends, from the first finger to the little one.
	curls [4]float32
	// spread is the radians between fingers.
	spread float32
	// thumb has its knuckle and its tip.
	thumb [2]vec
}

var (
	tucked   = [2]vec{{-0.026, 0.044, -0.008}, {-0.046, 0.026, -0.038}}
	gestures = [...]gesture{
		view.Open:  {[4]float32{0.16, 0.22, 0.28, 0.34}, 0.07, [2]vec{{-0.012, 0.054, 0}, {-0.022, 0.066, -0.034}}},
		view.Fist:  {[4]float32{1.2, 1.25, 1.25, 1.25}, 0, tucked},
		view.Point: {[4]float32{0, 1.25, 1.25, 1.25}, 0, tucked},
		view.Wave:  {[4]float32{0.02, 0.02, 0.02, 0.02}, 0.2, [2]vec{{-0.002, 0.058, 0.008}, {-0.002, 0.087, -0.014}}},
		thumbUp:    {[4]float32{1.2, 1.25, 1.25, 1.25}, 0, [2]vec{{-0.008, 0.062, 0.008}, {-0.008, 0.1, 0.012}}},
	}
)

// model makes the hand of the side with a sign. Its wrist is rounded off, so that it is whole without an arm.
func (g gesture) model(sign float32) func(*builder) {
	return func(b *builder) {
		part := func(t tube) {
			for i := range t.path {
				t.path[i][0] *= sign
			}
			b.tube(t)
		}
		across := vec{1, 0, 0}
		part(tube{
			path: []vec{{0, 0, wristBack + 0.004}, {0.001, 0.001, 0.038}, {0.003, 0.002, 0.01}, {0.004, 0, -0.018}}, radii: []float32{0.029, 0.032, 0.044, 0.044},
			flat: 0.52, up: across, sides: b.of(12, 8, 4), steps: b.of(6, 3, 2), rings: b.of(3, 2, 1),
		})
		finger := tube{sides: b.of(8, 5, 3), steps: b.of(4, 2, 1), rings: b.of(2, 1, 1), up: across}
		finger.path, finger.radii = []vec{{-0.006, 0.02, 0.028}, g.thumb[0], g.thumb[1]}, []float32{0.02, 0.0145, 0.0122}
		part(finger)
		finger.up, finger.steps = up, b.of(6, 3, 2)
		for i, curl := range g.curls {
			place, length := 1.5-float32(i), [...]float32{0.069, 0.076, 0.07, 0.056}[i]
			finger.radii = []float32{0.0125, 0.0116, 0.0102}
			if b.level == far && i > 0 {
				// From afar the last three are one.
				if finger.radii, finger.flat, finger.sides = []float32{0.013}, 2.5, 4; i != 2 {
					continue
				}
			}
			joint := vec{0.005, 0.0215 * place, -0.036 + 0.003*place*place}
			finger.path = []vec{joint}
			for j, share := range [...]float32{0.42, 0.32, 0.26} {
				bend := curl * (float32(j) + 0.85)
				joint = joint.Add(vec{-sin(bend), g.spread * place, -cos(bend)}.Mul(share * length))
				finger.path = append(finger.path, joint)
			}
			part(finger)
		}
	}
}
