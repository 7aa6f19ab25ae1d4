package avatar

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// A head's origin is the middle of its skull, and it faces -z. These are in metres.
const (
	headHeight  = 0.158 // above and below the origin
	eyeX, eyeY  = 0.056, -0.004
	mouthY      = -0.079
	eyesForward = 0.06 // from the origin to where its player sees from
)

// section is a level cut through the head: half of its width and depth, and the z of its middle.
func section(y float32) (width, depth, z float32) {
	const squareness = 2.35
	t := y / headHeight
	size, jaw := pow(1-pow(mgl32.Abs(t), squareness), 1/squareness), min(t, 0)*min(t, 0)
	return 0.138 * size * (1 - 0.17*jaw), 0.146 * size * (1 - 0.14*jaw), -0.028 * jaw
}

// skull is a point of the head, or lift above it: so far round from the nose towards +x, and down from the crown, in radians.
func skull(round, down, lift float32) vec {
	y := headHeight * cos(down)
	width, depth, z := section(y)
	p := vec{width * sin(round), y, z - depth*cos(round)}
	return p.Add(direction(p).Mul(lift))
}

// downTo is how far down from the crown a height is.
func downTo(y float32) float32 { return float32(math.Acos(float64(mgl32.Clamp(y/headHeight, -1, 1)))) }

func onFace(x, y, lift float32) vec {
	width, depth, z := section(y)
	return vec{x, y, z - depth*sqrt(1-x*x/(width*width)) - lift}
}

func buildHead(b *builder) {
	b.shade = func(p vec) vec {
		blush := max(1-p.Sub(onFace(0.082*float32(math.Copysign(1, float64(p[0]))), -0.052, 0)).Len()/0.045, 0)
		// The jaw is in shade, as the even light of a room would not show.
		shade := pow(-p[1]/headHeight, 3)
		return vec{1 - 0.08*shade, 1 - 0.15*blush - 0.13*shade, 1 - 0.13*blush - 0.14*shade}
	}
	b.surface(b.of(26, 16, 10), b.of(18, 11, 6), func(u, v float32) vec { return skull(turn*(u-0.5), math.Pi*v, 0) })
	b.shade, b.colour = nil, color.NRGBA{R: 252, G: 234, B: 228, A: 255}
	b.blob(b.of(12, 7, 4), onFace(0, -0.04, -0.003), vec{0.02, 0.017, 0.021})
	for _, s := range sides {
		b.blob(b.of(10, 6, 4), vec{s * 0.137, -0.018, 0.008}, vec{0.018, 0.033, 0.021})
	}
}

var lashes = own(0x241A1A)

// The brows are the instance's colour, which is the hair's.
func (b *builder) brow(s, raised float32) {
	b.colour = tinted(0.8)
	b.line(onFace, 0.002, []float32{0.0058, 0.0062, 0.0034}, s*0.033, 0.043+raised, s*0.058, 0.049+raised, s*0.084, 0.04+raised)
}

func buildOpenEyes(b *builder) {
	for _, s := range sides {
		b.brow(s, 0)
		b.colour = own(0xFFFFFF)
		b.oval(onFace, b.of(16, 10, 6), s*eyeX, eyeY, 0.0265, 0.0215, 0.0025)
		if b.colour = lashes; b.level < far {
			b.line(onFace, 0.006, []float32{0.0016, 0.0036, 0.004, 0.003},
				s*(eyeX-0.027), eyeY+0.001, s*(eyeX-0.016), eyeY+0.017, s*eyeX, eyeY+0.0215, s*(eyeX+0.017), eyeY+0.017, s*(eyeX+0.029), eyeY+0.002)
		}
	}
}

// shutEyes are arcs: sagging in a blink or in sleep, and arched in a laugh.
func shutEyes(arch float32) func(*builder) {
	return func(b *builder) {
		for _, s := range sides {
			b.brow(s, arch/3)
			b.colour = lashes
			b.line(onFace, 0.002, []float32{0.003, 0.0048, 0.003}, s*(eyeX-0.024), eyeY-0.003, s*eyeX, eyeY-0.003+arch, s*(eyeX+0.024), eyeY-0.003)
		}
	}
}

// The irises slide over the whites when they are turned about the head's origin.
func buildIrises(b *builder) {
	for _, s := range sides {
		x, y := s*(eyeX-0.002), float32(eyeY+0.001)
		if b.level == far {
			b.colour = lashes
			b.oval(onFace, 6, x, y, 0.018, 0.021, 0.0055)
			continue
		}
		b.colour = own(0x4A2E1E)
		b.oval(onFace, b.of(13, 9, 0), x, y, 0.0168, 0.0188, 0.0042)
		b.colour = own(0x120D0D)
		b.oval(onFace, b.of(10, 6, 0), x, y+0.001, 0.0098, 0.011, 0.0052)
		b.colour = own(0xFFFFFF)
		b.oval(onFace, b.of(7, 4, 0), x+0.006, y+0.007, 0.0042, 0.0042, 0.0062)
	}
}

// lip is mostly the instance's colour, which is the skin's.
var lip = color.NRGBA{R: 222, G: 144, B: 142, A: 180}

// lips paints what lies between two depths below a smile of some half width. Both depths shrink to nothing at its corners.
func (b *builder) lips(width, from, to, lift float32) {
	b.surface(b.of(12, 6, 4), b.of(2, 1, 1), func(u, v float32) vec {
		x := -cos(math.Pi * u)
		return onFace(width*x, mouthY+9*width*width*x*x-lerp(from, to, v)*sqrt(1-x*x), lift)
	})
}

func buildSmile(b *builder) {
	if b.colour = lip; b.level < far {
		b.lips(0.03, 0.003, 0.015, 0.002)
	}
	b.colour = own(0x4A2020)
	b.line(onFace, 0.003, []float32{0.002, 0.0034, 0.002}, -0.037, mouthY+0.011, 0, mouthY-0.003, 0.037, mouthY+0.011)
}

func openMouth(width, height float32) func(*builder) {
	return func(b *builder) {
		b.colour = lip
		b.lips(width+0.003, -0.005, height+0.005, 0.003)
		b.colour = own(0x3E1418)
		b.lips(width, -0.001, height, 0.0045)
		b.colour = own(0xFFFFFF)
		b.lips(width*0.86, -0.001, min(0.008, height/2), 0.006)
		if b.colour = own(0xD9646C); b.level < far && height > 0.02 {
			b.oval(onFace, 10, 0, mouthY-height+0.007, width*0.45, 0.006, 0.006)
		}
	}
}

// glasses have rims of a half height, whose squareness is 2 for an ellipse, and whose outer corners are swept up.
func glasses(frame uint32, height, squareness, sweep, thickness float32, dark bool) func(*builder) {
	const width, x = 0.043, eyeX + 0.001
	onLens := func(x, y, lift float32) vec { return vec{x, y, -0.162 + 2.1*x*x - lift} }
	return func(b *builder) {
		radii := []float32{thickness * float32(b.of(10, 11, 15)) / 10}
		for _, s := range sides {
			rim := func(u, size float32) vec {
				across, high := -cos(turn*u), sin(turn*u)
				size /= pow(pow(mgl32.Abs(across), squareness)+pow(mgl32.Abs(high), squareness), 1/squareness)
				return onLens(s*(x+width*size*across), eyeY+size*(height*high+sweep*across*(0.5+0.5*high)), 0)
			}
			steps := b.of(20, 12, 6)
			ring := tube{radii: radii, up: vec{0, 0, 1}, sides: b.of(4, 3, 3), steps: steps}
			for i := range steps + 1 {
				ring.path = append(ring.path, rim(float32(i)/float32(steps), 1))
			}
			b.colour = own(frame)
			b.tube(ring)
			b.tube(tube{path: []vec{rim(0.46, 1), {s * 0.122, 0.012, -0.082}, {s * 0.141, 0.014, 0.005}}, radii: radii, up: up, sides: 3, steps: b.of(4, 2, 2)})
			if b.colour = own(0x232A36); dark {
				b.surface(steps, 1, rim)
			}
		}
		b.colour = own(frame)
		b.line(onLens, 0, radii, -0.016, eyeY+0.008, 0, eyeY+0.013, 0.016, eyeY+0.008)
	}
}
