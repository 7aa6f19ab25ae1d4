package gallery

import (
	"bytes"
	"cmp"
	"context"
	"fmt"
	"image"
	"image/color"
	_ "image/jpeg" // Pages are PNG or JPEG.
	"image/png"
	"io"
	"runtime"
	"strconv"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

func (x *exporter) board(item *view.Item) {
	strokes, b, name := x.strokes(surface{on: item.ID}), newBrush(paperOf(item).half, inkPixels), cmp.Or(item.Title, "Whiteboard")
	var raster, vector []byte
	inSlices(func() { raster, vector = paintPNG(x.ctx, b, nil, strokes), drawSVG(x.ctx, b, strokes) })
	x.save(x.root.file(name+".png"), raster)
	x.save(x.root.file(name+".svg"), vector)
}

// pages saves those that have ink.
func (x *exporter) pages(item *view.Item) {
	for page, sheet := range x.files[item.File].GetPages() {
		strokes, name := x.strokes(surface{item.ID, page}), stem(item.Title)+" with ink.png"
		if len(strokes) == 0 {
			continue
		}
		if item.Kind == view.DocumentItem {
			name = fmt.Sprintf("%s page %d with ink.png", stem(item.Title), page+1)
		}
		data, err := x.fetch(view.AsDigest(sheet.GetBlob().GetDigest()))
		if err == nil {
			// This checks its size, before memory is given to it.
			_, err = asset.ReadSheet(sheet, data)
		}
		if err == nil {
			inSlices(func() { data, err = inkOver(x.ctx, data, paperOf(item).half, strokes) })
		}
		if !x.lacks(fmt.Sprintf("%q", name), err) {
			x.save(x.root.file(name), data)
		}
	}
}

// inkOver keeps a page's own pixels. Those of a small picture are repeated, so that its ink can stay fine.
func inkOver(ctx context.Context, file []byte, half mgl32.Vec2, strokes []view.Stroke) ([]byte, error) {
	page, _, err := image.Decode(pausingReader{ctx, bytes.NewReader(file)})
	if err != nil {
		return nil, err
	}
	size := page.Bounds().Size()
	scale := float32(size.X) / (2 * fit(size.X, size.Y, half)[0])
	if scale *= max(float32(int(1.01*inkPixels/scale)), 1); scale > 1.01*inkPixels {
		scale = inkPixels
	}
	return paintPNG(ctx, newBrush(half, scale), page, strokes), nil
}

// paintPNG paints strokes on white, and over a page unless that is nil.
func paintPNG(ctx context.Context, b *brush, page image.Image, strokes []view.Stroke) []byte {
	picture := image.NewNRGBA(b.bounds)
	fill(picture, palette.White)
	if page != nil {
		from := page.Bounds()
		half := fit(from.Dx(), from.Dy(), b.half).Mul(b.scale)
		size := image.Pt(min(int(2*half[0]+0.5), b.bounds.Dx()), min(int(2*half[1]+0.5), b.bounds.Dy()))
		corner := b.bounds.Max.Sub(size).Div(2)
		for y := 0; y < size.Y && pause(ctx); y++ {
			for x := range size.X {
				r, g, b, a := page.At(from.Min.X+x*from.Dx()/size.X, from.Min.Y+y*from.Dy()/size.Y).RGBA()
				picture.SetNRGBA(corner.X+x, corner.Y+y, color.NRGBA{uint8((r + 0xFFFF - a) >> 8), uint8((g + 0xFFFF - a) >> 8), uint8((b + 0xFFFF - a) >> 8), 255})
			}
		}
	}
	b.paint(ctx, picture, strokes)
	var rows image.Image = picture
	if runtime.GOOS == "js" {
		rows = pausingImage{ctx, picture}
	}
	var file bytes.Buffer
	_ = png.Encode(&file, rows) // A buffer takes everything, and the picture is not empty.
	return file.Bytes()
}

// pausingReader and pausingImage let a decoder and an encoder work in slices.
type pausingReader struct {
	ctx context.Context
	io.Reader
}

func (r pausingReader) Read(p []byte) (int, error) {
	if !pause(r.ctx) {
		return 0, r.ctx.Err()
	}
	return r.Reader.Read(p[:min(len(p), 512)])
}

type pausingImage struct {
	ctx context.Context
	*image.NRGBA
}

func (pausingImage) Opaque() bool { return true }

func (p pausingImage) At(x, y int) color.Color {
	if x == 0 {
		pause(p.ctx)
	}
	return p.NRGBA.At(x, y)
}

// numbers appends each after a space.
func numbers(text []byte, decimals int, all ...float32) []byte {
	for _, x := range all {
		text = strconv.AppendFloat(append(text, ' '), float64(x), 'f', decimals, 32)
	}
	return text
}

func hex(c color.NRGBA) string { return fmt.Sprintf("%02x%02x%02x", c.R, c.G, c.B) }

func drawSVG(ctx context.Context, b *brush, strokes []view.Stroke) []byte {
	svg := fmt.Appendf(nil, `<svg xmlns="http://www.w3.org/2000/svg" viewBox="0 0 %d %d" fill="none" stroke-linecap="round" stroke-linejoin="round">
<rect width="100%%" height="100%%" fill="#fff"/>
`, b.bounds.Dx(), b.bounds.Dy())
	for i, s := range strokes {
		if b.curve = smooth(b.curve[:0], s.Points, s.Width); !pause(ctx) || len(b.curve) == 0 {
			continue
		}
		svg = fmt.Appendf(svg, `<path stroke="#%s" stroke-width="%.1f" d="M`, hex(s.Colour), 2*b.radius(&strokes[i]))
		for j := range b.curve {
			x, y := b.pixel(&b.curve[j])
			svg = numbers(svg, 1, x, y)
		}
		if len(b.curve) == 1 {
			// A closed path of no length is a dot.
			svg = append(svg, 'z')
		}
		svg = append(svg, "\"/>\n"...)
	}
	return append(svg, "</svg>\n"...)
}

// airInk saves an OBJ in the world's metres, and its colours.
func (x *exporter) airInk() {
	strokes := x.strokes(surface{})
	if len(strokes) == 0 {
		return
	}
	library, seen, before := x.root.file("air-ink.mtl"), map[color.NRGBA]bool{}, 1
	obj, mtl := fmt.Appendf(nil, "# Ink in the air, in metres, with y up.\nmtllib %s\no ink\n", library), []byte(nil)
	inSlices(func() {
		for _, s := range strokes {
			if !pause(x.ctx) {
				return
			}
			if c := s.Colour; !seen[c] {
				seen[c], mtl = true, fmt.Appendf(mtl, "newmtl ink-%s\nKd %.4f %.4f %.4f\n", hex(c), float32(c.R)/255, float32(c.G)/255, float32(c.B)/255)
			}
			obj = fmt.Appendf(obj, "usemtl ink-%s\n", hex(s.Colour))
			for _, mesh := range freshModel(s, true).Meshes {
				for _, v := range mesh.Vertices {
					obj = append(numbers(append(obj, 'v'), 5, v.Position[:]...), '\n')
				}
				for c := mesh.Indices; len(c) > 0; c = c[3:] {
					obj = fmt.Appendf(obj, "f %d %d %d\n", before+int(c[0]), before+int(c[1]), before+int(c[2]))
				}
				before += len(mesh.Vertices)
			}
		}
	})
	x.save(x.root.file("air-ink.obj"), obj)
	x.save(library, mtl)
}
