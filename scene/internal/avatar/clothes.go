package avatar

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// sleeves say how much of an arm is covered.
type sleeves uint8

const (
	longSleeves sleeves = iota
	rolledSleeves
	shortSleeves
)

// outfit is a torso, whose origin is the base of the neck, and what goes with it.
type outfit struct {
	build           func(*builder)
	sleeves         sleeves
	trousers, shoes uint32
	// The cloth is the player's colour, taken so far towards a wash.
	wash  uint32
	share float32
}

const denim, cream = 0x44608C, 0xF6F1E7

// outfits are in the order of the trait's options.
var outfits = [...]outfit{
	{buildTShirt, shortSleeves, denim, 0xF1F1F1, 0x707070, 0.12},
	{buildHoodie, longSleeves, 0x3B3F48, 0xF1F1F1, 0x606060, 0.2},
	{buildJacket, longSleeves, 0x30343F, 0x4A3226, 0x1C2030, 0.45},
	{buildJumper, longSleeves, 0xB59B78, 0x6B4630, 0x504038, 0.25},
	{buildShirt, rolledSleeves, 0x2F3C5A, 0x8A5A38, 0xF0F0F0, 0.3},
	{buildStripes, longSleeves, 0x384A6B, 0xC8503F, 0x505050, 0.18},
	{buildDungarees, shortSleeves, denim, 0xE0B040, 0x808080, 0.1},
}

// builds scale a torso's width and depth, and the thickness of limbs. They are in the order of the trait's options.
var builds = [...]struct{ width, depth, limbs float32 }{{1, 1, 1}, {0.87, 0.92, 0.88}, {1.15, 1.08, 1.12}, {1.14, 1.36, 1.17}}

// hem is the height at which a top ends.
const hem = -0.47

// girth is half the width and depth of a torso at a height.
func girth(y float32) (width, depth float32) {
	shoulders := 1 - min(-y/0.125, 1)
	round := pow(1-shoulders*shoulders, 0.55)
	return round * spline(y/hem, 0.2, 0.188, 0.168, 0.158, 0.168), pow(round, 0.85) * spline(y/hem, 0.1, 0.114, 0.114, 0.11, 0.114)
}

func onChest(x, y, lift float32) vec {
	width, depth := girth(y)
	p := vec{x, y, -depth * sqrt(1-x*x/(width*width))}
	return p.Add(direction(vec{p[0] / 2, max(y+0.09, 0), p[2]}).Mul(lift))
}

// cloth goes round the torso between two heights, and lift clear of it.
func (b *builder) cloth(top, bottom, lift float32) {
	rows := 1 + int((top-bottom)*float32(b.of(16, 9, 5)))
	crowding := float32(1)
	if top == 0 {
		rows, crowding = rows+b.of(4, 2, 1), 2.2
	}
	b.surface(b.of(20, 12, 8), rows, func(u, v float32) vec {
		y := lerp(top, bottom, pow(v, crowding))
		width, depth := girth(y)
		return vec{(width + lift) * sin(turn*u), y, (depth + lift) * cos(turn*u)}
	})
}

// patch paints the chest between two heights, at each of which it has a left and a right edge.
func (b *builder) patch(lift, top, topLeft, topRight, bottom, bottomLeft, bottomRight float32) {
	b.surface(b.of(4, 2, 2), 1+int((top-bottom)*float32(b.of(30, 18, 8))), func(u, v float32) vec {
		v *= 0.5 + v/2
		return onChest(lerp(lerp(topLeft, bottomLeft, v), lerp(topRight, bottomRight, v), u), lerp(top, bottom, v), lift+b.slack()/3)
	})
}

// collar is a ring round the neck, lower at the front, whose thickness runs from there to the back.
func (b *builder) collar(radius, y float32, thickness ...float32) {
	b.surface(b.of(16, 10, 6), b.of(6, 4, 3), func(u, v float32) vec {
		thick := spline(1-mgl32.Abs(2*u-1), thickness...)
		out := radius + thick*(0.6+cos(turn*v))
		return vec{out * sin(turn*u), y - 0.012*cos(turn*u) + thick*sin(turn*v), 0.004 - out*cos(turn*u)}
	})
}

func (b *builder) buttons(colour uint32, x float32, heights ...float32) {
	for i := 0; b.level < far && i < len(heights); i++ {
		b.colour = own(colour)
		b.oval(onChest, b.of(8, 5, 0), x, heights[i], 0.0085, 0.0085, 0.011)
	}
}

func (o outfit) model(b *builder) {
	// The arms shade the sides, which keeps them apart from the body in a room's even light.
	b.shade = func(p vec) vec {
		light := 1 - 0.2*pow(mgl32.Abs(p[0])/0.19, 3)*mgl32.Clamp(-p[1]/0.08-1, 0, 1)
		return vec{light, light, light}
	}
	o.build(b)
	b.colour = own(o.trousers)
	b.surface(b.of(20, 12, 8), b.of(5, 3, 2), func(u, v float32) vec {
		size := sqrt(cos(math.Pi / 2 * v))
		return vec{0.163 * size * sin(turn*u), hem + 0.02 - 0.17*sin(math.Pi/2*v), 0.11 * size * cos(turn*u)}
	})
}

func buildTShirt(b *builder) {
	b.cloth(0, hem, 0)
	b.colour = own(cream)
	b.collar(0.052, -0.008, 0.009)
	b.patch(0.002, -0.15, -0.115, -0.055, -0.215, -0.11, -0.058)
}

func buildHoodie(b *builder) {
	b.cloth(0, hem+0.04, 0)
	b.colour = tinted(0.86)
	b.cloth(hem+0.04, hem-0.01, -0.002)
	b.patch(0.005, -0.3, -0.07, 0.07, -0.41, -0.11, 0.11)
	b.colour = tinted(0.94)
	b.collar(0.056, -0.006, 0.017, 0.03, 0.038)
	b.blob(b.of(12, 8, 5), vec{0, -0.075, 0.105}, vec{0.105, 0.095, 0.055})
	b.colour = own(cream)
	for i := 0; b.level < far && i < len(sides); i++ {
		b.line(onChest, 0.008, []float32{0.005}, sides[i]*0.028, -0.04, sides[i]*0.034, -0.1, sides[i]*0.031, -0.2)
	}
}

// wings are the points of a shirt's collar.
func (b *builder) wings() {
	b.colour = own(0xFFFFFF)
	b.collar(0.05, 0.002, 0.007, 0.014, 0.016)
	for i := 0; b.level < far && i < len(sides); i++ {
		s := sides[i]
		b.patch(0.012, -0.018, s*0.002, s*0.072, -0.078, s*0.048, s*0.05)
	}
}

func buildJacket(b *builder) {
	b.cloth(0, hem, 0)
	b.cloth(hem, hem-0.05, 0)
	b.colour = own(0xF4F4F2)
	b.patch(0.003, -0.012, -0.062, 0.062, -0.3, -0.004, 0.004)
	b.colour = tinted(0.74)
	for _, s := range sides {
		b.patch(0.006, -0.03, s*0.056, s*0.088, -0.11, s*0.042, s*0.102)
		b.patch(0.006, -0.11, s*0.042, s*0.09, -0.31, 0, s*0.006)
	}
	b.wings()
	b.buttons(0xD8C8A0, 0, -0.335, -0.4)
}

func buildJumper(b *builder) {
	b.cloth(0, -0.17, 0)
	b.cloth(-0.24, hem+0.04, 0)
	b.collar(0.046, 0.006, 0.02)
	b.colour = own(cream)
	b.cloth(-0.17, -0.24, 0)
	b.colour = tinted(0.84)
	b.cloth(hem+0.04, hem-0.01, -0.002)
}

func buildShirt(b *builder) {
	b.cloth(0, hem+0.03, 0)
	b.colour = tinted(0.88)
	b.patch(0.002, -0.03, -0.014, 0.014, hem+0.03, -0.014, 0.014)
	b.colour = own(0x5A3A28)
	b.cloth(hem+0.03, hem-0.005, 0)
	b.wings()
	b.buttons(0xFFFFFF, 0, -0.11, -0.2, -0.29, -0.38)
	b.buttons(0xD8C8A0, 0, hem+0.013)
}

func buildStripes(b *builder) {
	const yoke = -0.11
	b.cloth(0, yoke, 0)
	stripes := b.of(8, 8, 4)
	for i := range stripes {
		if b.colour = tinted(1); i%2 == 0 {
			b.colour = own(cream)
		}
		b.cloth(lerp(yoke, hem, float32(i)/float32(stripes)), lerp(yoke, hem, float32(i+1)/float32(stripes)), 0)
	}
	b.collar(0.052, -0.008, 0.008)
}

func buildDungarees(b *builder) {
	b.cloth(0, -0.33, 0)
	b.collar(0.052, -0.008, 0.009)
	b.colour = own(denim)
	b.cloth(-0.33, hem, 0.001)
	b.patch(0.005, -0.16, -0.088, 0.088, -0.335, -0.105, 0.105)
	for _, s := range sides {
		strap := tube{radii: []float32{0.018}, flat: 0.2, hub: vec{s * 0.06, -0.2, 0}, sides: 4, steps: b.of(15, 10, 5)}
		for i, y := range []float32{-0.17, -0.05, -0.014, -0.05, -0.18, -0.34} {
			p := onChest(s*[]float32{0.07, 0.08, 0.085, 0.078, 0.065, 0.05}[i], y, 0.01)
			p[2] *= []float32{1, 1, 0, -1, -1, -1}[i]
			strap.path = append(strap.path, p)
		}
		b.colour = own(denim)
		b.tube(strap)
		b.buttons(0xE8C060, s*0.068, -0.185)
	}
}

// A limb's origin is its upper joint, and it hangs down. It is scaled from this length and radius, and its far end is thinner by taper.
const limbLength, limbRadius, taper = 0.27, 0.05, 0.8

func buildLimb(b *builder) {
	b.tube(tube{path: []vec{{}, {0, -limbLength, 0}}, radii: []float32{limbRadius, taper * limbRadius}, up: vec{0, 0, 1}, sides: b.of(14, 8, 5), rings: b.of(3, 2, 1)})
}

// sleeve is a limb that ends in a hem, a share of the way down.
func sleeve(share float32) func(*builder) {
	end, y := limbRadius*lerp(1, taper, share*share)+0.001, -share*limbLength
	profiles := [levels][][2]float32{
		{{0, 0.05}, {0.025, 0.043}, {0.043, 0.025}, {limbRadius, 0}, {end + 0.001, y + 0.015}, {end, y + 0.003}, {end - 0.004, y}, {0, y}},
		{{0, 0.05}, {0.036, 0.035}, {limbRadius, 0}, {end, y + 0.01}, {end - 0.003, y}, {0, y}},
		{{0, 0.05}, {limbRadius, 0}, {end, y}, {0, y}},
	}
	return func(b *builder) {
		profile := profiles[b.level]
		b.surface(b.of(14, 8, 5), len(profile)-1, func(u, v float32) vec {
			ring := profile[int(v*float32(len(profile)-1)+0.5)]
			return vec{ring[0] * sin(turn*u), ring[1], ring[0] * cos(turn*u)}
		})
	}
}

// A shoe's origin is the ankle.
func buildShoe(b *builder) {
	b.tube(tube{path: []vec{{0, -0.034, 0.018}, {0, -0.05, -0.115}}, radii: []float32{0.056, 0.047}, flat: 0.82, up: up, sides: b.of(12, 8, 5), rings: b.of(3, 2, 1)})
	if b.colour = own(0xE4DED2); b.level < far {
		b.tube(tube{path: []vec{{0, -0.074, 0.02}, {0, -0.074, -0.118}}, radii: []float32{0.054, 0.056}, flat: 0.3, up: up, sides: b.of(8, 6, 0), rings: b.of(3, 2, 0)})
	}
}
