package drawlist

import (
	"image"
	"math"
	"math/rand/v2"
)

// size is the width and height of both textures, which tile. The shaders know it too.
const size = 512

// Noise computes a smooth texture: clouds in red, with their slope in blue and
// alpha, and patches of ground in green. The channels are independent.
func Noise() *image.NRGBA {
	random := rand.New(rand.NewPCG(3, 1))
	clouds, patches := fractal(random, 8, 6, 0.46), fractal(random, 16, 5, 0.6)
	return texture(func(x, y int) [4]float64 {
		const reach, gain = 2, 3.2
		return [4]float64{
			*clouds.at(x, y), *patches.at(x, y),
			0.5 + gain*(*clouds.at(x+reach, y)-*clouds.at(x-reach, y)),
			0.5 + gain*(*clouds.at(x, y+reach)-*clouds.at(x, y-reach)),
		}
	})
}

// Grain computes a fine texture: blades of grass in red, pebbles in green and tufts in blue.
func Grain() *image.NRGBA {
	random := rand.New(rand.NewPCG(5, 1))
	blades, pebbles, tufts := flat(0.25), flat(0.3), fractal(random, 32, 4, 0.85)
	for range 26000 {
		x, y, tone := random.Float64()*size, random.Float64()*size, 0.2+0.5*random.Float64()
		dy, dx := math.Sincos(random.Float64() * 2 * math.Pi)
		for along := range 8 + random.IntN(10) {
			t := float64(along)
			*blades.at(int(x+dx*t), int(y+dy*t)) = tone + 0.018*t
		}
	}
	for range 16000 {
		x, y, radius, tone := random.IntN(size), random.IntN(size), 1.5+3*math.Pow(random.Float64(), 3), 0.35+0.55*random.Float64()
		for dy := -5; dy <= 5; dy++ {
			for dx := -5; dx <= 5; dx++ {
				if out := float64(dx*dx+dy*dy) / (radius * radius); out < 1 {
					*pebbles.at(x+dx, y+dy) = tone - 0.25*out
				}
			}
		}
	}
	return texture(func(x, y int) [4]float64 { return [4]float64{*blades.at(x, y), *pebbles.at(x, y), *tufts.at(x, y), 1} })
}

// field is a square of values that wraps round.
type field []float64

func (f field) at(x, y int) *float64 { return &f[(y&(size-1))*size+x&(size-1)] }

func flat(value float64) field {
	f := make(field, size*size)
	for i := range f {
		f[i] = value
	}
	return f
}

// fractal sums octaves of gradient noise about 0.5. The first has cells across the field.
func fractal(random *rand.Rand, cells, octaves int, falloff float64) field {
	f, strength := flat(0.5), 0.55
	for range octaves {
		slopes := make([][2]float64, cells*cells)
		for i := range slopes {
			slopes[i][0], slopes[i][1] = math.Sincos(random.Float64() * 2 * math.Pi)
		}
		// Shifting each octave keeps their lattices from lining up.
		shiftX, shiftY, span := random.IntN(size), random.IntN(size), size/cells
		for y := range size {
			row, v := y/span, (float64(y%span)+0.5)/float64(span)
			t := v * v * (3 - 2*v)
			// Along one row of pixels, a column of the lattice adds a straight line.
			line := func(column int) (slope, level float64) {
				above, below := slopes[row*cells+column%cells], slopes[(row+1)%cells*cells+column%cells]
				return above[0]*(1-t) + below[0]*t, above[1]*v*(1-t) + below[1]*(v-1)*t
			}
			for column := range cells {
				leftSlope, left := line(column)
				rightSlope, right := line(column + 1)
				for x := range span {
					u := (float64(x) + 0.5) / float64(span)
					s := u * u * (3 - 2*u)
					*f.at(column*span+x+shiftX, y+shiftY) += strength * ((leftSlope*u+left)*(1-s) + (rightSlope*(u-1)+right)*s)
				}
			}
		}
		cells, strength = cells*2, strength*falloff
	}
	return f
}

func texture(texel func(x, y int) [4]float64) *image.NRGBA {
	img := image.NewNRGBA(image.Rect(0, 0, size, size))
	for i := range size * size {
		for channel, value := range texel(i%size, i/size) {
			img.Pix[4*i+channel] = uint8(min(max(int(value*255+0.5), 0), 255))
		}
	}
	return img
}
