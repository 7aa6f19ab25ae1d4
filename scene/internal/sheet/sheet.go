// Package sheet makes a PNG or JPEG file into one that every decoder shows alike: upright, in sRGB, and no larger than asked.
package sheet

import (
	"bytes"
	"errors"
	"fmt"
	"image"
	"image/color"
	"image/jpeg"
	"image/png"

	"github.com/tandem-vr/tandem/scene/modelfile"
)

// quality is that of the JPEG files that are written, at which small text is still clean.
const quality = 90

// Sheet is a PNG or JPEG file.
type Sheet struct {
	Data          []byte
	Width, Height int
	// Opaque is known only to Fit. So is Animated, which says that only the first frame was kept.
	Opaque, Animated bool
}

// Is says whether a file begins as a PNG or JPEG file does.
func Is(data []byte) bool { return isPNG(data) || bytes.HasPrefix(data, []byte(jpegMark)) }

func isPNG(data []byte) bool { return bytes.HasPrefix(data, []byte(pngMark)) }

// Bare reads a file's size, and removes what only some decoders heed. It decodes no pixels.
func Bare(data []byte) (Sheet, error) {
	s, _, err := open(data)
	return s, err
}

func open(data []byte) (s Sheet, said notes, err error) {
	var header image.Config
	switch {
	case isPNG(data):
		s.Data, said = stripPNG(data)
		header, err = png.DecodeConfig(bytes.NewReader(s.Data))
	case Is(data):
		s.Data, said = stripJPEG(data)
		header, err = jpeg.DecodeConfig(bytes.NewReader(s.Data))
	default:
		return s, said, errors.New("it is not a PNG or JPEG file")
	}
	if s.Width, s.Height, s.Animated = header.Width, header.Height, said.animated; err != nil {
		return s, said, unreadable(err)
	} else if s.Width < 1 || s.Height < 1 || s.Width > modelfile.MaxPixels/s.Height {
		return s, said, fmt.Errorf("it is %d by %d pixels, and the limit is %d megapixels; save it smaller", s.Width, s.Height, modelfile.MaxPixels/1_000_000)
	}
	return s, said, nil
}

func unreadable(err error) error {
	if _, rare := errors.AsType[jpeg.UnsupportedError](err); rare {
		return fmt.Errorf("it is a rare kind of JPEG (%w); save it again, or as PNG", err)
	}
	return fmt.Errorf("it is damaged or cut short (%w)", err)
}

// Fit returns a picture as its camera meant it, with no side longer than one given. One that needs no change keeps its bytes.
// A texture's orientation and colour profile are ignored, as glTF asks and as 3D programs do.
func Fit(data []byte, side int, texture bool) (Sheet, error) {
	s, said, err := open(data)
	if err != nil {
		return s, err
	} else if texture {
		said = notes{}
	}
	decode := jpeg.Decode
	if isPNG(data) {
		decode = png.Decode
	}
	source, err := decode(bytes.NewReader(s.Data))
	if err != nil {
		return s, unreadable(err)
	}
	s.Opaque = source.(interface{ Opaque() bool }).Opaque()
	width, height := Within(s.Width, s.Height, side)
	colours := readProfile(said.profile)
	switch source.(type) {
	case *image.CMYK, *image.Gray16, *image.RGBA64, *image.NRGBA64:
		// Decoders disagree about inks, and sixteen bits are twice what is shown.
	default:
		if width == s.Width && height == s.Height && said.orientation <= 1 && colours == nil {
			return s, nil
		}
	}
	fitted := orient(reduce(source, s.Opaque, width, height, colours), said.orientation)
	s.Width, s.Height = fitted.Rect.Dx(), fitted.Rect.Dy()
	if !s.Opaque {
		s.Data = encodePNG(fitted)
	} else if opaque := (*image.RGBA)(fitted); isPNG(data) {
		s.Data = Encode(opaque)
	} else {
		s.Data = encodeJPEG(opaque)
	}
	return s, nil
}

// Within returns a size of the same shape with no side longer than one given.
func Within(width, height, side int) (int, int) {
	longest := max(width, height, side)
	return max(1, (width*side+longest/2)/longest), max(1, (height*side+longest/2)/longest)
}

// Encode writes an opaque picture as a JPEG if it is much like a photograph, and otherwise as a PNG, which keeps text sharp.
func Encode(picture *image.RGBA) []byte {
	changes, pixels := 0, 0
	for y := 0; y < picture.Rect.Dy(); y += 4 {
		row := picture.Pix[y*picture.Stride:][:4*picture.Rect.Dx()]
		for pixels += len(row) / 4; len(row) >= 8; row = row[4:] {
			if [4]byte(row) != [4]byte(row[4:]) {
				changes++
			}
		}
	}
	// A page that is full of small print changes at about one pixel in six.
	if changes > pixels/4 && pixels > 4096 {
		return encodeJPEG(picture)
	} else if grey := asGrey(picture); grey != nil {
		return encodePNG(grey)
	}
	return encodePNG(picture)
}

// asGrey returns nil if a picture has any colour. With a palette the encoder tries no filters, which are slow and do not help text.
func asGrey(picture *image.RGBA) *image.Paletted {
	grey := image.NewPaletted(picture.Rect, nil)
	for y := range picture.Rect.Dy() {
		for x, row := 0, picture.Pix[y*picture.Stride:]; x < grey.Stride; x, row = x+1, row[4:] {
			if grey.Pix[y*grey.Stride+x] = row[0]; row[0] != row[1] || row[0] != row[2] {
				return nil
			}
		}
	}
	for level := range 256 {
		grey.Palette = append(grey.Palette, color.Gray{Y: uint8(level)})
	}
	return grey
}

// Neither encoder can fail, with a buffer and a picture of this size.

func encodeJPEG(picture *image.RGBA) []byte {
	var out bytes.Buffer
	_ = jpeg.Encode(&out, picture, &jpeg.Options{Quality: quality})
	return out.Bytes()
}

func encodePNG(picture image.Image) []byte {
	var out bytes.Buffer
	_ = (&png.Encoder{CompressionLevel: png.BestSpeed}).Encode(&out, picture)
	return out.Bytes()
}
