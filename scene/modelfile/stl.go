package modelfile

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"image/color"
	"math"
	"strings"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// A binary STL file is a header, a count, and then for each triangle a normal, three corners and two spare bytes.
const stlHeader, stlStart, stlTriangle = 80, 84, 50

func isSTL(data []byte) bool { return isExactBinarySTL(data) || isTextSTL(data) }

func isExactBinarySTL(data []byte) bool {
	return len(data) >= stlStart && uint64(len(data)) == stlStart+stlTriangle*uint64(binary.LittleEndian.Uint32(data[stlHeader:]))
}

// isTextSTL looks beyond the first word, since the header of many binary files begins with it too.
func isTextSTL(data []byte) bool {
	start := bytes.ToLower(bytes.TrimSpace(text(data[:min(len(data), 2048)])))
	return !isExactBinarySTL(data) && bytes.HasPrefix(start, []byte("solid")) && (bytes.Contains(start, []byte("facet")) || bytes.Contains(start, []byte("endsolid")))
}

// stlReader joins the corners that are at one place, since the file repeats them for each triangle. Its normals are ignored: they are often 0.
type stlReader struct {
	*reader
	joined map[vec.Vec]int32
}

func (r *reader) readSTL(data []byte) error {
	s := stlReader{r, map[vec.Vec]int32{}}
	if isTextSTL(data) {
		return s.readText(data)
	}
	return s.readBinary(data)
}

func (s stlReader) add(points []vec.Vec, material int32) error {
	var corners [3]Corner
	for i, point := range points {
		at, known := s.joined[point]
		if !known {
			if err := s.addPosition(point, white); err != nil {
				return err
			}
			at = int32(len(s.Positions) - 1)
			s.joined[point] = at
		}
		corners[i] = Corner{at, None, None}
	}
	return s.addTriangle(corners, material)
}

func (s stlReader) readText(data []byte) error {
	var points []vec.Vec
	ended := false
	for line, words := range statements(data) {
		var err error
		switch keyword := strings.ToLower(words[0]); keyword {
		case "solid", "endsolid":
			s.beginPart(strings.Join(words[1:], " "))
			ended = keyword == "endsolid"
		case "vertex":
			var point vec.Vec
			point, err = triple(words[1:], maxCoordinate)
			points = append(points[:min(len(points), 3)], point)
		case "endfacet":
			if err = errors.New("a facet needs three vertices"); len(points) == 3 {
				err = s.add(points, None)
			}
			points = points[:0]
		}
		if err != nil {
			return lineError{err, line}
		}
	}
	if !ended {
		s.warn(`The file has no "endsolid", so it may have been cut short.`)
	}
	return nil
}

func (s stlReader) readBinary(data []byte) error {
	if len(data) < stlStart {
		return errors.New("this is too short to be an STL file")
	}
	count, held := uint64(binary.LittleEndian.Uint32(data[stlHeader:])), uint64(len(data)-stlStart)/stlTriangle
	if count > held {
		return fmt.Errorf("it says that it has %d triangles, and holds %d; it is cut short, or not an STL file", count, held)
	}
	colours := stlColours{reader: s.reader, materials: map[color.NRGBA]int32{}}
	if _, after, found := bytes.Cut(data[:stlHeader], []byte("COLOR=")); found && len(after) >= 3 {
		colours.usual = color.NRGBA{R: after[0], G: after[1], B: after[2], A: 255}
	}
	for record := data[stlStart:][:count*stlTriangle]; len(record) > 0; record = record[stlTriangle:] {
		number := func(i int) float64 { return float64(math.Float32frombits(binary.LittleEndian.Uint32(record[4*i:]))) }
		points := [3]vec.Vec{vec.New(number(3), number(4), number(5)), vec.New(number(6), number(7), number(8)), vec.New(number(9), number(10), number(11))}
		if err := s.add(points[:], colours.of(binary.LittleEndian.Uint16(record[48:]))); err != nil {
			return err
		}
	}
	return nil
}

// stlColours reads the spare bytes as five bits a channel. Magics names a usual colour in the header, has red
// lowest, and clears the top bit for a triangle's own. VisCAM and SolidView have blue lowest, and set it.
type stlColours struct {
	*reader
	usual     color.NRGBA
	materials map[color.NRGBA]int32
}

func (c stlColours) of(spare uint16) int32 {
	channel := func(shift int) uint8 { return uint8(spare >> shift & 31 * 255 / 31) }
	colour, flagged := c.usual, spare&(1<<15) != 0
	switch magics := c.usual.A != 0; {
	case magics && !flagged && spare != 0:
		colour = color.NRGBA{R: channel(0), G: channel(5), B: channel(10), A: 255}
	case !magics && flagged:
		colour = color.NRGBA{R: channel(10), G: channel(5), B: channel(0), A: 255}
	case !magics:
		return None
	}
	if _, known := c.materials[colour]; !known {
		c.materials[colour] = c.addMaterial(Material{Colour: colour, Picture: None, TwoSided: true})
	}
	return c.materials[colour]
}
