package video

import (
	"bytes"
	"encoding/binary"
	"errors"
	"image"
	"image/draw"
	"image/jpeg"
	"image/png"
)

const pngStart = "\x89PNG\r\n\x1a\n\x00\x00\x00\x0dIHDR"

var errPatch = errors.New("a patch is neither a baseline JPEG nor a plain PNG of up to 8 bits")

// Patch is a compressed image that never changes. Pictures share patches, so a pointer to one serves as its name.
type Patch struct {
	// Data is a PNG or a JPEG, whose header has been checked to give this Size.
	Data []byte
	Size image.Point
}

// IsJPEG is false for a PNG.
func (p *Patch) IsJPEG() bool { return p.Data[0] == 0xff }

// readPatch looks only at the header. It refuses the forms that can take long to decode for their size.
func readPatch(data []byte) (*Patch, error) {
	var width, height uint32
	be := binary.BigEndian
	if header, isPNG := bytes.CutPrefix(data, []byte(pngStart)); isPNG && len(header) > 12 && header[8] <= 8 && header[12] == 0 {
		width, height = be.Uint32(header), be.Uint32(header[4:])
	}
	// Only tables, comments and applications' segments may come before a JPEG's frame.
	for rest, more := bytes.CutPrefix(data, []byte{0xff, 0xd8}); more && len(rest) >= 9 && rest[0] == 0xff; {
		marker, length := rest[1], int(be.Uint16(rest[2:]))
		if marker == 0xc0 {
			width, height = uint32(be.Uint16(rest[7:])), uint32(be.Uint16(rest[5:]))
		}
		more = length >= 2 && (marker == 0xc4 || marker == 0xdb || marker == 0xdd || marker == 0xfe || marker&0xf0 == 0xe0)
		rest = rest[min(2+length, len(rest)):]
	}
	if min(width, height) == 0 || max(width, height) > maxSide {
		return nil, errPatch
	}
	return &Patch{Data: data, Size: image.Pt(int(width), int(height))}, nil
}

// decode returns opaque pixels.
func (p *Patch) decode() (*image.RGBA, error) {
	read := png.Decode
	if p.IsJPEG() {
		read = jpeg.Decode
	}
	decoded, err := read(bytes.NewReader(p.Data))
	if err != nil {
		return nil, err
	}
	// A PNG is decoded to this type only if it has no transparency.
	if pixels, ok := decoded.(*image.RGBA); ok {
		return pixels, nil
	}
	pixels := image.NewRGBA(image.Rectangle{Max: p.Size})
	if indexed, ok := decoded.(*image.Paletted); ok {
		// The package draw has no quick way for these.
		var colours [256]uint32
		for i, c := range indexed.Palette {
			r, g, b, _ := c.RGBA()
			colours[i] = r>>8 | g>>8<<8 | b>>8<<16 | 0xff<<24
		}
		for i, index := range indexed.Pix {
			binary.LittleEndian.PutUint32(pixels.Pix[4*i:], colours[index])
		}
		return pixels, nil
	}
	if draw.Draw(pixels, pixels.Rect, decoded, image.Point{}, draw.Src); !p.IsJPEG() {
		for i := 3; i < len(pixels.Pix); i += 4 {
			pixels.Pix[i] = 0xff
		}
	}
	return pixels, nil
}
