package avatar

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// hairstyles are in the order of the trait's options. They are about the head's origin.
var hairstyles = [...]func(*builder){
	buildShort, buildBob, buildCurls, buildPonytail, buildCropped, buildLong, buildQuiff, buildBun, buildBraids,
	func(b *builder) { buildShort(b); buildBeard(b) }, buildBeard, func(*builder) {}, buildHeadscarf,
}

// headscarf is the style that takes its player's colour.
const headscarf = len(hairstyles) - 1

// A hairline has a height for each 15° from the nose to the nape.
var (
	aboveEars = []float32{0.098, 0.098, 0.096, 0.085, 0.05, -0.012, 0.018, 0.004, -0.05, -0.08, -0.095, -0.1, -0.1}
	parted    = []float32{0.118, 0.1, 0.08, 0.056, 0.028, 0.008, 0.014, 0, -0.05, -0.08, -0.095, -0.1, -0.1}
	fringed   = []float32{0.056, 0.056, 0.054, 0.048, 0.02, 0, 0, 0, -0.05, -0.08, -0.095, -0.1, -0.1}
)

// slack is how far a coarse mesh must stand off, for its flat faces to clear the head.
func (b *builder) slack() float32 { return float32(b.of(2, 5, 14)) / 1000 }

// sheen gives hair strands, and makes it darker low down, where less light gets into it.
func sheen(p vec) vec {
	light := mgl32.Clamp(0.88+0.8*p[1], 0.8, 1) * (0.95 + 0.05*cos(9*atan2(p[0], p[2])))
	return vec{light, light, light}
}

// scalp covers the head down to a hairline, with hair of some thickness that is fuller on top.
func (b *builder) scalp(hairline []float32, thickness, fuller float32) {
	b.colour, b.shade = tinted(1), sheen
	b.surface(b.of(36, 24, 12), b.of(8, 6, 4), func(u, v float32) vec {
		round, along := turn*(u-0.5), 1-pow(1-v, 1.7)
		down := along * downTo(spline(mgl32.Abs(round)/math.Pi, hairline...))
		return skull(round, down, b.slack()*(1-0.6*pow(v, 6))+(thickness+fuller*max(cos(down), 0))*sqrt(1-pow(along, 10)))
	})
}

// lock lays a flat tress through points of the head, each as degrees round, a height and a lift.
func (b *builder) lock(width float32, points ...vec) {
	t := tube{radii: []float32{0.55 * width, width, 0.85 * width, 0.18 * width}, flat: 0.55, sides: b.of(8, 6, 4), steps: b.of(8, 5, 3)}
	for _, p := range points {
		t.path = append(t.path, skull(p[0]*degree, downTo(p[1]), p[2]))
	}
	b.tube(t)
}

// curtain hangs round the back of the head, from so many degrees beside the nose, to a length below the eyes.
func (b *builder) curtain(from, length, flare float32) {
	const outside, crown = 0.75, 0.25
	b.surface(b.of(32, 16, 12), b.of(12, 8, 5), func(u, v float32) vec {
		// It goes round the outside, and back along the inside.
		angle := math.Pi * min(u/outside, 1+(u-outside)/(1-outside))
		round, bulge := math.Pi-(180-from)*degree*cos(angle), sin(angle)
		bulge = float32(math.Copysign(float64(pow(mgl32.Abs(bulge), 0.45)), float64(bulge)))
		along := (crown + length) * (1 - pow(1-v, 1.35))
		hung := max(along-crown, 0) / length
		p := skull(round, min(along/crown, 1)*math.Pi/2, 0.002+b.slack()/2+(0.03+0.003*cos(9*round))*bulge*sqrt(1-pow(hung, 7)))
		spread := 1 + flare*hung - 0.13*pow(hung, 3)
		return vec{p[0] * spread, p[1] - hung*length, p[2]*spread + 0.25*hung*max(length-0.15, 0)}
	})
}

func buildCropped(b *builder) { b.scalp(aboveEars, 0.003, 0.009) }

func buildShort(b *builder) {
	b.scalp(aboveEars, 0.01, 0.018)
	b.lock(0.04, vec{-42, 0.122, 0.012}, vec{-8, 0.112, 0.018}, vec{30, 0.088, 0.014}, vec{62, 0.055, 0.008})
	if b.level < far {
		b.lock(0.04, vec{-55, 0.138, 0.016}, vec{0, 0.142, 0.026}, vec{48, 0.118, 0.024}, vec{78, 0.07, 0.014})
		b.lock(0.026, vec{-46, 0.124, 0.012}, vec{-56, 0.092, 0.014}, vec{-68, 0.045, 0.008})
	}
}

func buildQuiff(b *builder) {
	b.scalp(aboveEars, 0.004, 0.02)
	for i, round := range []float32{0, -26, 26}[:b.of(3, 3, 1)] {
		high := 0.05 - 0.009*float32(i)
		b.lock(float32(b.of(40, 40, 70))/1000, vec{round, 0.108, 0}, vec{round + 6, 0.126, high}, vec{1.5*round + 16, 0.15, high}, vec{90 + 2*round, 0.157, high - 0.014})
	}
}

func buildBob(b *builder) {
	b.scalp(fringed, 0.015, 0.012)
	b.curtain(56, 0.135, 0.1)
}

func buildLong(b *builder) {
	b.scalp(parted, 0.014, 0.012)
	b.curtain(60, 0.29, 0.06)
	b.lock(0.042, vec{-14, 0.132, 0.012}, vec{22, 0.1, 0.014}, vec{52, 0.045, 0.014}, vec{68, -0.05, 0.016})
	b.lock(0.032, vec{-20, 0.13, 0.012}, vec{-42, 0.088, 0.014}, vec{-60, 0.03, 0.014}, vec{-70, -0.05, 0.016})
}

func buildCurls(b *builder) {
	if b.level == far {
		b.scalp(aboveEars, 0.035, 0.03)
		return
	}
	b.scalp(aboveEars, 0.022, 0.016)
	const curls, goldenAngle = 64, 2.39996
	for i := range curls {
		y, round := headHeight*(1-(2*float32(i)+1)/curls), float32(math.Remainder(goldenAngle*float64(i), turn))
		if y > spline(mgl32.Abs(round)/math.Pi, aboveEars...)+0.008 {
			size := 0.046 + 0.006*sin(7*float32(i)) + 0.04*y
			b.blob(b.of(8, 6, 0), skull(round, downTo(y), 0.02+0.08*y), vec{size, size, size})
		}
	}
}

// band ties hair at a point.
func (b *builder) band(at, radii vec) {
	if b.colour = own(0xE8604C); b.level < far {
		b.blob(b.of(10, 6, 0), at, radii)
	}
	b.colour = tinted(1)
}

func buildPonytail(b *builder) {
	b.scalp(parted, 0.009, 0.012)
	b.lock(0.038, vec{22, 0.128, 0.008}, vec{-14, 0.104, 0.012}, vec{-48, 0.062, 0.01}, vec{-70, 0, 0.006})
	b.band(vec{0, 0.128, 0.122}, vec{0.036, 0.032, 0.032})
	b.tube(tube{
		path:  []vec{{0, 0.135, 0.13}, {0.012, 0.165, 0.19}, {0.03, 0.06, 0.235}, {0.05, -0.08, 0.21}, {0.075, -0.19, 0.21}},
		radii: []float32{0.022, 0.046, 0.054, 0.04, 0.01}, up: vec{1, 0, 0}, sides: b.of(10, 7, 4), steps: b.of(12, 8, 4),
	})
}

func buildBun(b *builder) {
	b.scalp(parted, 0.01, 0.01)
	b.band(vec{0, 0.162, 0.048}, vec{0.056, 0.022, 0.056})
	b.blob(b.of(14, 10, 6), vec{0, 0.208, 0.062}, vec{0.072, 0.06, 0.07})
}

func buildBraids(b *builder) {
	b.scalp(parted, 0.011, 0.012)
	for _, s := range sides {
		braid := tube{
			path: []vec{{s * 0.122, -0.01, 0.06}, {s * 0.132, -0.11, 0.01}, {s * 0.125, -0.2, -0.08}, {s * 0.115, -0.33, -0.128}},
			up:   vec{1, 0, 0}, sides: b.of(7, 5, 4), steps: b.of(28, 14, 3), radii: []float32{0.033, 0.024},
		}
		if b.level < far {
			braid.radii = nil
			for i := range 15 {
				braid.radii = append(braid.radii, (0.036-0.0008*float32(i))*(1-0.3*float32(i%2)))
			}
		}
		b.tube(braid)
		b.band(vec{s * 0.117, -0.308, -0.122}, vec{0.022, 0.011, 0.022})
	}
}

func buildBeard(b *builder) {
	b.colour, b.shade = tinted(0.88), nil
	b.surface(b.of(24, 12, 8), b.of(7, 5, 3), func(u, v float32) vec {
		across := 2*u - 1
		top := downTo(spline(mgl32.Abs(across), -0.116, -0.113, -0.09, -0.06, -0.046, -0.012, 0.004))
		thickness := 0.02 * sqrt(1-pow(mgl32.Abs(across), 3)) * sqrt(1-pow(1-v, 5))
		return skull(across*84*degree, lerp(top, math.Pi, pow(v, 1.4)), thickness+b.slack()/2)
	})
	b.line(onFace, 0.004, []float32{0.006, 0.009, 0.0075, 0.009, 0.006}, -0.06, -0.07, -0.032, -0.06, 0, -0.063, 0.032, -0.06, 0.06, -0.07)
}

func buildHeadscarf(b *builder) {
	// It runs from an oval round the face to the back of the head.
	b.surface(b.of(28, 16, 10), b.of(12, 8, 5), func(u, v float32) vec {
		back := lerp(spline(mgl32.Abs(2*u-1), 66, 60, 55, 47, 40)*degree, math.Pi, pow(v, 1.6))
		way := vec{sin(back) * sin(turn*u), sin(back) * cos(turn*u), cos(back)}
		return skull(atan2(way[0], way[2]), downTo(way[1]*headHeight), b.slack()/2+0.026*sqrt(1-pow(1-v, 10)))
	})
	b.blob(b.of(16, 10, 6), vec{0, -0.165, 0.005}, vec{0.118, 0.075, 0.118})
	b.colour = tinted(0.94)
	b.tube(tube{
		path:  []vec{{-0.115, -0.14, 0.04}, {-0.095, -0.2, -0.07}, {0, -0.24, -0.112}, {0.1, -0.21, -0.06}, {0.115, -0.17, 0.06}},
		radii: []float32{0.03, 0.045, 0.054, 0.045, 0.03}, flat: 0.55, sides: b.of(8, 6, 4), steps: b.of(12, 8, 4),
	})
}
