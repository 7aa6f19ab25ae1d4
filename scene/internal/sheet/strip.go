package sheet

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"io"
)

const (
	pngMark, jpegMark = "\x89PNG\r\n\x1a\n", "\xff\xd8\xff"
	// maxProfile is in bytes.
	maxProfile = 1 << 20
)

// notes are what a file says beside its pixels, which a browser heeds and Go does not.
type notes struct {
	// orientation is EXIF's, from 1 to 8, or 0.
	orientation int
	profile     []byte
	animated    bool
}

// cutter drops pieces of a file, in order. It copies nothing unless it has to.
type cutter struct {
	data, kept []byte
	from       int
}

func (c *cutter) drop(from, to int) { c.kept, c.from = append(c.kept, c.data[c.from:from]...), to }

func (c *cutter) rest() []byte {
	if c.from == 0 {
		return c.data
	}
	return append(c.kept, c.data[c.from:]...)
}

func stripPNG(data []byte) (bare []byte, said notes) {
	// A chunk is its length, its kind, its body and a checksum.
	const frame = 12
	c := cutter{data: data}
	var packed []byte
	for at := len(pngMark); len(data)-at >= frame && int64(binary.BigEndian.Uint32(data[at:])) <= int64(len(data)-at-frame); {
		end := at + frame + int(binary.BigEndian.Uint32(data[at:]))
		switch kind, body := string(data[at+4:at+8]), data[at+8:end-4]; kind {
		case "eXIf", "iCCP", "gAMA", "cHRM", "cICP", "mDCV", "cLLI", "acTL", "fcTL", "fdAT":
			if c.drop(at, end); kind == "eXIf" {
				said.orientation = orientation(body)
			} else if kind == "iCCP" {
				_, packed, _ = bytes.Cut(body, []byte{0, 0})
			}
			said.animated = said.animated || kind == "acTL"
		}
		at = end
	}
	if profile, err := zlib.NewReader(bytes.NewReader(packed)); err == nil {
		said.profile, _ = io.ReadAll(io.LimitReader(profile, maxProfile)) // A damaged one is ignored later.
	}
	return c.rest(), said
}

func stripJPEG(data []byte) (bare []byte, said notes) {
	const startOfScan, exif, profile = 0xda, 0xe1, 0xe2
	c := cutter{data: data}
	for at := 2; len(data)-at >= 4; {
		kind := data[at+1]
		// Decoders step over padding, and over the markers that have no body.
		if data[at] != 0xff || kind == 0xff || kind == 0 || kind >= 0xd0 && kind <= 0xd9 {
			at++
			continue
		}
		end := at + 2 + int(binary.BigEndian.Uint16(data[at+2:]))
		if kind == startOfScan || end < at+4 || end > len(data) {
			break
		}
		if body, found := bytes.CutPrefix(data[at+4:end], []byte("Exif\x00\x00")); found && kind == exif && said.orientation == 0 {
			said.orientation = orientation(body)
		} else if body, found := bytes.CutPrefix(body, []byte("ICC_PROFILE\x00")); found && kind == profile && len(body) > 2 && len(said.profile) < maxProfile {
			said.profile = append(said.profile, body[2:]...)
		}
		if kind == exif || kind == profile {
			c.drop(at, end)
		}
		at = end
	}
	return c.rest(), said
}

// orientation finds that tag in the first directory of EXIF, which is laid out as a TIFF file.
func orientation(tiff []byte) int {
	const tag, entry = 0x112, 12
	if len(tiff) < 8 {
		return 0
	}
	var order binary.ByteOrder = binary.BigEndian
	if tiff[0] == 'I' {
		order = binary.LittleEndian
	}
	start := int64(order.Uint32(tiff[4:]))
	if start+2 > int64(len(tiff)) {
		return 0
	}
	for n, rest := order.Uint16(tiff[start:]), tiff[start+2:]; n > 0 && len(rest) >= entry; n, rest = n-1, rest[entry:] {
		if value := order.Uint16(rest[8:]); order.Uint16(rest) == tag && value <= 8 {
			return int(value)
		}
	}
	return 0
}
