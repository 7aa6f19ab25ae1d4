package usmap

import (
	"image"
	"image/color"
	"image/draw"
	"math"

	"golang.org/x/image/vector"
)

// Aspect is the map's width over its height.
const Aspect = 1.58

// project is the Albers projection that maps of the country usually have,
// scaled so that it fills a square from 0 to 1.
func (d degrees) project() (x, y float32) {
	const (
		radians     = math.Pi / 180
		first, last = 29.5 * radians, 45.5 * radians
		left, top   = -0.378, 1.048
		width       = 0.740
	)
	n := (math.Sin(first) + math.Sin(last)) / 2
	radius := math.Sqrt(math.Pow(math.Cos(first), 2)+2*n*(math.Sin(first)-math.Sin(d.north*radians))) / n
	sin, cos := math.Sincos(n * (96 - d.west) * radians)
	return float32((radius*sin - left) / width), float32((radius*cos - top) / width * Aspect)
}

// Place is where the city is, from 0 to 1 across and down the picture.
func (c City) Place() (x, y float32) { return c.at.project() }

// Picture draws the country, width pixels wide, as land with a coast and a grid of dots.
func Picture(width int, land, coast, dots color.Color) *image.RGBA {
	w, h := float32(width), float32(width)/Aspect
	picture := image.NewRGBA(image.Rect(0, 0, width, int(h)))
	raster := vector.NewRasterizer(width, int(h))
	paint := func(colour color.Color) {
		raster.Draw(picture, picture.Rect, image.NewUniform(colour), image.Point{})
		raster.Reset(width, int(h))
		raster.DrawOp = draw.Over
	}
	corner := func(i int) (x, y float32) {
		x, y = outline[i%len(outline)].project()
		return x * w, y * h
	}

	raster.MoveTo(corner(0))
	for i := range outline {
		raster.LineTo(corner(i + 1))
	}
	paint(land)

	gap := max(w/84, 4)
	for row := range int(h / gap) {
		for x, y := gap*(0.5+float32(row%2)/2), gap*(float32(row)+0.5); x < w; x += gap {
			if r := gap / 8; picture.RGBAAt(int(x), int(y)).A == 255 {
				raster.MoveTo(x+r, y)
				raster.CubeTo(x+r, y+1.33*r, x-r, y+1.33*r, x-r, y)
				raster.CubeTo(x-r, y-1.33*r, x+r, y-1.33*r, x+r, y)
			}
		}
	}
	paint(dots)

	for i := range outline {
		x0, y0 := corner(i)
		x1, y1 := corner(i + 1)
		k := max(w/1300, 0.5) / float32(math.Hypot(float64(x1-x0), float64(y1-y0)))
		nx, ny := (y1-y0)*k, (x0-x1)*k
		raster.MoveTo(x0+nx, y0+ny)
		raster.LineTo(x1+nx, y1+ny)
		raster.LineTo(x1-nx, y1-ny)
		raster.LineTo(x0-nx, y0-ny)
		raster.ClosePath()
	}
	paint(coast)
	return picture
}
