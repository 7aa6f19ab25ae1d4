package sheet

import (
	"cmp"
	"image"
	"image/draw"

	"github.com/go-gl/mathgl/mgl32"
)

// lightSteps tell the darkest levels of sRGB apart.
const lightSteps = 1 << 14

// share says which reduced pixel a source pixel lies in, and how much it counts there and in the next.
type share struct {
	at          int
	here, after float32
}

func shareOf(i, from, to int) share {
	at := int(int64(i) * int64(to) / int64(from))
	here := min(int64(at+1)*int64(from)-int64(i)*int64(to), int64(to))
	return share{at, float32(here) / float32(from), float32(int64(to)-here) / float32(from)}
}

// sum is light, each times its alpha, and then that alpha.
type sum struct{ r, g, b, a float32 }

func (s *sum) add(o sum, weight float32) {
	*s = sum{s.r + o.r*weight, s.g + o.g*weight, s.b + o.b*weight, s.a + o.a*weight}
}

// reduce gives each pixel the mean of the light in its area. It takes the source a row at a time, and so needs no copy of it.
// Colours are taken as sRGB if they are nil.
func reduce(source image.Image, opaque bool, width, height int, colours *profile) *image.NRGBA {
	colours = cmp.Or(colours, sRGB())
	size, levels := source.Bounds().Size(), levelsOfLight()
	out, row := image.NewNRGBA(image.Rect(0, 0, width, height)), image.NewNRGBA(image.Rect(0, 0, size.X, 1))
	var into draw.Image = row
	if opaque {
		// The same bytes, and draw has fast ways to fill it.
		into = (*image.RGBA)(row)
	}
	columns := make([]share, size.X)
	for x := range columns {
		columns[x] = shareOf(x, size.X, width)
	}
	line, this, next := make([]sum, width+1), make([]sum, width), make([]sum, width)
	for y := range size.Y {
		if same, ok := source.(*image.NRGBA); ok {
			copy(row.Pix, same.Pix[y*same.Stride:])
		} else {
			draw.Draw(into, row.Rect, source, image.Pt(0, y), draw.Src)
		}
		clear(line)
		for x, column := range columns {
			// What is wholly clear keeps its colour, which a renderer blends into the edge of what is not.
			p := (*[4]byte)(row.Pix[4*x:])
			a := float32(p[3]) + 1.0/256
			light := sum{colours.light[p[0]] * a, colours.light[p[1]] * a, colours.light[p[2]] * a, a}
			if line[column.at].add(light, column.here); column.after > 0 {
				line[column.at+1].add(light, column.after)
			}
		}
		down := shareOf(y, size.Y, height)
		for x := range this {
			this[x].add(line[x], down.here)
			next[x].add(line[x], down.after)
		}
		if shareOf(y+1, size.Y, height).at > down.at {
			for x, s := range this {
				p := out.Pix[down.at*out.Stride+4*x:]
				for i, light := range colours.matrix.Mul3x1(mgl32.Vec3{s.r, s.g, s.b}.Mul(lightSteps / s.a)) {
					p[i] = levels[min(max(int(light), 0), lightSteps)]
				}
				p[3] = uint8(min(int(s.a+0.5), 255))
			}
			this, next = next, this
			clear(next)
		}
	}
	return out
}

// levelsOfLight has the nearest level of sRGB to each step of light.
func levelsOfLight() []uint8 {
	levels := make([]uint8, 0, lightSteps+1)
	for level := range 256 {
		for end := min(int(linear((float64(level)+0.5)/255)*lightSteps), lightSteps+1); len(levels) < end; {
			levels = append(levels, uint8(level))
		}
	}
	return levels
}

// orient turns and mirrors a picture as an EXIF orientation says.
func orient(stored *image.NRGBA, orientation int) *image.NRGBA {
	if orientation <= 1 {
		return stored
	}
	width, height := stored.Rect.Dx(), stored.Rect.Dy()
	// These are where the stored picture is read from, and the steps through it for each step right and down.
	start, right, down := 0, 4, stored.Stride
	if orientation == 2 || orientation == 3 || orientation == 7 || orientation == 8 {
		start, right = start+(width-1)*right, -right
	}
	if orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7 {
		start, down = start+(height-1)*down, -down
	}
	if orientation >= 5 {
		width, height, right, down = height, width, down, right
	}
	out := image.NewNRGBA(image.Rect(0, 0, width, height))
	for y := range height {
		for x := range width {
			*(*[4]byte)(out.Pix[y*out.Stride+4*x:]) = [4]byte(stored.Pix[start+x*right+y*down:])
		}
	}
	return out
}
