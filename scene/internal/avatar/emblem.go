package avatar

import "math"

// emblems are painted on a bubble of radius 1 that faces -z: the raised hand, and then each reaction.
var emblems = [...]func(*painter){paintRaisedHand, paintThumbsUp, paintClap, paintLaugh, paintHeart, paintPuzzled}

const gold, amber, ink = 0xFFC93C, 0xC9821A, 0x4A2A12

// painter puts each shape a little before the last. Its x is to the right of whoever looks.
type painter struct {
	*builder
	lift float32
}

func emblem(paint func(*painter)) func(*builder) {
	return func(b *builder) {
		p := &painter{builder: b}
		p.disc(0x39404E, 0, 0, 1.05, 1.05)
		p.disc(0xFFFFFF, 0, 0, 1, 1)
		paint(p)
	}
}

func (p *painter) next(colour uint32) { p.colour, p.lift = own(colour), p.lift+0.014 }

func onBubble(x, y, lift float32) vec { return vec{-x, y, -lift} }

func (p *painter) disc(colour uint32, x, y, width, height float32) {
	p.next(colour)
	p.surface(p.of(32, 24, 20), 1, func(u, v float32) vec { return onBubble(x+width*v*sin(turn*u), y+height*v*cos(turn*u), p.lift) })
}

// stroke paints a curve through pairs of x and y, in the present colour.
func (p *painter) stroke(radius float32, points ...float32) {
	t := tube{radii: []float32{radius}, flat: 0.01, up: vec{0, 0, 1}, sides: 4, steps: 1 + p.of(2, 2, 1)*(len(points)/2-2)*2, rings: p.of(3, 2, 2)}
	for ; len(points) > 0; points = points[2:] {
		t.path = append(t.path, onBubble(points[0], points[1], p.lift))
	}
	p.tube(t)
}

// outlined paints bars, each a radius and two ends, as one golden shape.
func (p *painter) outlined(bars ...[5]float32) {
	for layer, colour := range [...]uint32{amber, gold} {
		p.next(colour)
		for _, bar := range bars {
			p.stroke(bar[0]+0.04*float32(1-layer), bar[1:]...)
		}
	}
}

// palm paints an open hand about a point, leaning by some radians.
func (p *painter) palm(x, y, size, lean float32) {
	bars := [][5]float32{
		{0.34, 0.06, -0.2, 0.06, -0.36}, {0.1, -0.15, -0.4, -0.55, -0.02},
		{0.085, -0.19, -0.1, -0.23, 0.52}, {0.085, -0.01, -0.1, -0.01, 0.65}, {0.085, 0.16, -0.1, 0.21, 0.56}, {0.08, 0.32, -0.15, 0.42, 0.34},
	}
	for i := range bars {
		bar := &bars[i]
		bar[0] *= size
		for j := 1; j < len(bar); j += 2 {
			bar[j], bar[j+1] = x+size*(bar[j]*cos(lean)+bar[j+1]*sin(lean)), y+size*(bar[j+1]*cos(lean)-bar[j]*sin(lean))
		}
	}
	p.outlined(bars...)
}

func paintRaisedHand(p *painter) { p.palm(0.03, -0.03, 1.08, 0) }

func paintThumbsUp(p *painter) {
	p.outlined([5]float32{0.34, -0.16, -0.14, -0.14, -0.28}, [5]float32{0.14, -0.24, 0.05, -0.04, 0.58})
	p.outlined([5]float32{0.085, 0.08, 0.11, 0.48, 0.11}, [5]float32{0.085, 0.08, -0.1, 0.52, -0.1}, [5]float32{0.085, 0.08, -0.31, 0.46, -0.31}, [5]float32{0.08, 0.08, -0.52, 0.36, -0.52})
}

func paintClap(p *painter) {
	p.palm(0.17, -0.06, 0.8, 0.55)
	p.palm(-0.1, -0.18, 0.8, 0.3)
	p.next(0xE8604C)
	p.stroke(0.045, -0.48, 0.22, -0.72, 0.32)
	p.stroke(0.045, -0.34, 0.42, -0.5, 0.62)
	p.stroke(0.045, -0.12, 0.54, -0.16, 0.78)
}

func paintLaugh(p *painter) {
	p.disc(gold, 0, 0, 0.84, 0.84)
	p.next(ink)
	for _, s := range sides {
		p.stroke(0.06, s*0.16, 0.2, s*0.32, 0.36, s*0.48, 0.2)
	}
	mouth := func(width, top, depth float32) {
		p.surface(p.of(12, 8, 4), 1, func(u, v float32) vec { return onBubble(width*cos(math.Pi*u), top-v*depth*sin(math.Pi*u), p.lift) })
	}
	mouth(0.54, -0.06, 0.54)
	p.next(0xFFFFFF)
	mouth(0.44, -0.11, 0.14)
}

func paintHeart(p *painter) {
	p.next(0xEE3B5B)
	p.surface(p.of(40, 32, 24), 1, func(u, v float32) vec {
		t := turn * u
		return onBubble(v*0.68*sin(t)*sin(t)*sin(t), v*(13*cos(t)-5*cos(2*t)-2*cos(3*t)-cos(4*t))*0.043+0.05, p.lift)
	})
}

func paintPuzzled(p *painter) {
	p.next(0x3B7BEE)
	p.stroke(0.115, -0.32, 0.32, -0.18, 0.56, 0.14, 0.58, 0.32, 0.34, 0.18, 0.1, 0.02, -0.04, 0, -0.18)
	p.disc(0x3B7BEE, 0, -0.56, 0.14, 0.14)
}
