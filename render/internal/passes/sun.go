package passes

import (
	"encoding/binary"
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/render/internal/ortho"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// A sun map's cells are at least finestCell metres wide, and at most mostCells across.
	finestCell = 0.025
	mostCells  = 2048
)

// sunMap is how far towards the sun the scenery reaches. Whatever is less far is in shadow.
type sunMap struct {
	heights *image.NRGBA
	// matrix takes a point to its column, row and 16-bit height.
	matrix mgl32.Mat4
	cell   float32
}

func newSunMap(stage *view.Stage, look *drawlist.Look) (s sunMap) {
	radius := look.SunRadius
	size := int(min(2*radius/finestCell, mostCells))
	s.cell = 2 * radius / float32(size)
	// Heights span twice as far, for tall things that cast their shadows in from outside.
	s.matrix = mgl32.Translate3D(float32(size)/2, float32(size)/2, 1<<15).
		Mul4(mgl32.Scale3D(1/s.cell, 1/s.cell, (1<<14)/radius)).Mul4(look.SunView)

	top := ortho.Raster(stage, s.matrix, size, nil).Top
	s.heights = image.NewNRGBA(image.Rect(0, 0, size, size))
	// The border stays empty, because all that lies outside reads it.
	for y := 2; y < size-2; y++ {
		for cell := y*size + 2; cell < (y+1)*size-2; cell++ {
			if top[cell] > 0 {
				height := uint16(min(top[cell], 1<<16-1))
				binary.BigEndian.PutUint16(s.heights.Pix[4*cell:], height)
				binary.BigEndian.PutUint16(s.heights.Pix[4*cell-2:], height)
			}
		}
	}
	return s
}
