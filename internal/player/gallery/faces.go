package gallery

import (
	"context"
	"image"
	"image/color"
	"image/draw"
	"math"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/internal/player/typeface"
	"github.com/tandem-vr/tandem/scene/view"
)

// Sizes in pixels.
const (
	noteSide, noteMargin  = 448, 28
	cardWidth, cardHeight = 640, 224
	cardMargin            = 28
	hintWidth, hintHeight = 1280, 96
	// Text is made smaller until it fits, but no smaller than this.
	smallestText = 12
)

const screenHint = "Let go of a picture or a PDF here to show it to everyone"

// cardBar is where a card shows progress.
var cardBar = image.Rect(cardMargin, 164, cardWidth-cardMargin, 184)

// face is a picture on a square from -1 to 1.
type face struct {
	picture *view.Picture
	model   *view.Model
}

func newFace(picture *view.Picture) *face {
	return &face{picture, rectangle(picture, false, mgl32.Vec2{-1, -1}, mgl32.Vec2{1, 1})}
}

// rectangle is an unlit picture between two corners, in z = 0.
func rectangle(picture *view.Picture, blend bool, low, high mgl32.Vec2) *view.Model {
	mesh := &view.Mesh{
		UVs: []mgl32.Vec2{{0, 1}, {1, 1}, {1, 0}, {0, 0}}, Indices: []uint16{0, 1, 2, 0, 2, 3},
		Material: &view.Material{Picture: picture, Wrap: [2]view.Wrap{view.Clamp, view.Clamp}, Opacity: 255, Blend: blend, Finish: view.Glowing},
	}
	for _, corner := range [...]mgl32.Vec3{low.Vec3(0), {high[0], low[1]}, high.Vec3(0), {low[0], high[1]}} {
		mesh.Vertices = append(mesh.Vertices, view.Vertex{Position: corner, Normal: mgl32.Vec3{0, 0, 1}, Colour: color.NRGBA{255, 255, 255, 0}})
		mesh.Radius = max(mesh.Radius, corner.Len())
	}
	return &view.Model{Meshes: []*view.Mesh{mesh}, Centre: low.Add(high).Mul(0.5).Vec3(0), Radius: high.Sub(low).Len() / 2}
}

// plainSquare takes the light just as a picture does, so that one of the same colour has no edge on it.
func plainSquare(colour color.NRGBA) *view.Model {
	model := newFace(nil).model
	mesh := model.Meshes[0]
	mesh.UVs, colour.A = nil, 0
	for i := range mesh.Vertices {
		mesh.Vertices[i].Colour = colour
	}
	return model
}

func opaque(c color.NRGBA) color.NRGBA { return color.NRGBA{c.R, c.G, c.B, 255} }

// painted returns the face of some text, or nil while it is being painted.
func (c *cache) painted(k key, distance float32, paint func(context.Context, key) *image.RGBA) *face {
	t := c.find(k, distance)
	if t == nil {
		what := k
		t = c.start(k, computing, distance, func(ctx context.Context) (result, error) {
			// It is opaque, so its alpha may be taken either way.
			pixels := (*image.NRGBA)(paint(ctx, what))
			return result{value: newFace(&view.Picture{Width: pixels.Rect.Dx(), Height: pixels.Rect.Dy(), Pixels: pixels}), size: int64(len(pixels.Pix))}, nil
		})
	}
	made, _ := t.value.(*face)
	return made
}

func (c *cache) note(item *view.Item, distance float32) *face {
	aspect := mgl32.Clamp(max(item.Half[0], 1e-3)/max(item.Half[1], 1e-3), 0.25, 4)
	return c.painted(key{kind: noteKind, text: item.Text, colour: opaque(item.Colour), aspect: aspect}, distance, paintNote)
}

func (c *cache) card(title, problem string, distance float32) *face {
	return c.painted(key{kind: cardKind, text: title, detail: problem}, distance, paintCard)
}

func (c *cache) hint(distance float32) *face {
	return c.painted(key{kind: hintKind}, distance, func(ctx context.Context, _ key) *image.RGBA {
		picture := blank(hintWidth, hintHeight, screenColour)
		write(ctx, picture, picture.Rect, screenHint, 44, palette.Faint, typeface.Middle)
		return picture
	})
}

func paintNote(ctx context.Context, k key) *image.RGBA {
	picture, ink := blank(int(noteSide*min(k.aspect, 1)), int(noteSide/max(k.aspect, 1)), k.colour), palette.RGB(0x20232A)
	if 3*int(k.colour.R)+6*int(k.colour.G)+int(k.colour.B) < 1100 {
		ink = palette.White
	}
	align := typeface.Middle
	if strings.Contains(k.text, "\n") || utf8.RuneCountInString(k.text) > 100 {
		align = typeface.Left
	}
	write(ctx, picture, picture.Rect.Inset(noteMargin), k.text, 84, ink, align)
	return picture
}

func paintCard(ctx context.Context, k key) *image.RGBA {
	picture := blank(cardWidth, cardHeight, palette.Surface)
	write(ctx, picture, image.Rect(cardMargin, 16, cardWidth-cardMargin, 92), k.text, 46, palette.Ink, typeface.Middle)
	if k.detail != "" {
		write(ctx, picture, image.Rect(cardMargin, 96, cardWidth-cardMargin, cardHeight-16), k.detail, 30, palette.Warn, typeface.Middle)
	} else {
		write(ctx, picture, image.Rect(cardMargin, 100, cardWidth-cardMargin, 148), "Loading…", 30, palette.Muted, typeface.Middle)
		draw.Draw(picture, cardBar, image.NewUniform(palette.Raised), image.Point{}, draw.Src)
	}
	return picture
}

func blank(width, height int, colour color.NRGBA) *image.RGBA {
	picture := image.NewRGBA(image.Rect(0, 0, width, height))
	draw.Draw(picture, picture.Rect, image.NewUniform(colour), image.Point{}, draw.Src)
	return picture
}

// write draws text halfway down a rectangle, as large as fits, up to a size.
func write(ctx context.Context, picture *image.RGBA, r image.Rectangle, text string, largest int, colour color.NRGBA, align typeface.Alignment) {
	face, lines, leading := layOut(ctx, text, r.Size(), largest)
	top := r.Min.Y + (r.Dy()-len(lines)*leading)/2
	for i, line := range lines {
		if pause(ctx) {
			face.Draw(picture, image.Rect(r.Min.X, top+i*leading, r.Max.X, top+(i+1)*leading), line, colour, align.Of(line))
		}
	}
}

// layOut keeps the text's own line breaks. It breaks a word only once the text is down to half its largest size.
func layOut(ctx context.Context, text string, room image.Point, largest int) (face *typeface.Face, lines []string, leading int) {
	text = strings.TrimSpace(text)
	// The system's fonts have no medium weight, so beside their letters the others have none either.
	plain := strings.ContainsFunc(text, func(r rune) bool { return r > 0x4FF && unicode.IsLetter(r) })
	// A letter takes at least a third of the square of its size, so anything larger need not be tried.
	size := int(math.Sqrt(3 * float64(room.X*room.Y) / float64(len([]rune(text))+1)))
	for size = max(min(size, largest), smallestText); ; size = max(size*9/10, smallestText) {
		face, lines, leading = typeface.New(size, false), nil, size*5/4
		if plain {
			face.Weight = typeface.Regular
		}
		broken := false
		for paragraph := range strings.SplitSeq(text, "\n") {
			wrapped := face.Wrap(typeface.Isolate(strings.TrimSpace(paragraph)), room.X, math.MaxInt)
			if len(wrapped) == 0 {
				lines = append(lines, "")
			}
			for _, line := range wrapped {
				pieces := face.Split(line, room.X)
				lines, broken = append(lines, pieces...), broken || len(pieces) > 1
			}
		}
		most := max(room.Y/leading, 1)
		if len(lines) <= most && (!broken || size <= largest/2) {
			return face, lines, leading
		}
		if size == smallestText || !pause(ctx) {
			if len(lines) > most {
				lines = append(lines[:most-1], lines[most-1]+"…")
			}
			return face, lines, leading
		}
	}
}
