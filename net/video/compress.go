package video

import (
	"bytes"
	"compress/zlib"
	"encoding/binary"
	"hash/crc32"
	"image"
	"image/jpeg"
)

// deflateLevel is the quickest that looks far enough back to find the same letter again.
const deflateLevel = 4

// pngWriter writes no filters, which hide the repeats that text is made of. image/png chooses them for all but a palette.
type pngWriter struct {
	deflater *zlib.Writer
	packed   bytes.Buffer
	rows     []byte
	palette  palette
}

// write drops alpha. It is exact, but for what a palette rounds.
func (w *pngWriter) write(img *image.RGBA) []byte {
	const trueColour, indexed = 2, 3
	var fits bool
	if w.rows, fits = w.palette.index(w.rows[:0], img, true); !fits {
		w.rows, fits = w.palette.index(w.rows[:0], img, false)
	}
	palette, form := w.palette.colours, byte(indexed)
	if !fits {
		palette, form, w.rows = nil, trueColour, w.rows[:0]
		for y := img.Rect.Min.Y; y < img.Rect.Max.Y; y++ {
			w.rows = append(w.rows, 0)
			for row := rowOf(img, img.Rect.Min.X, img.Rect.Max.X, y); len(row) >= 4; row = row[4:] {
				w.rows = append(w.rows, row[0], row[1], row[2])
			}
		}
	}
	if w.deflater == nil {
		w.deflater, _ = zlib.NewWriterLevel(nil, deflateLevel) // The level is valid.
	}
	w.packed.Reset()
	w.deflater.Reset(&w.packed)
	_, _ = w.deflater.Write(w.rows) // A buffer takes everything.
	_ = w.deflater.Close()

	be := binary.BigEndian
	data := append(make([]byte, 0, w.packed.Len()+len(palette)+70), pngStart[:8]...)
	chunk := func(name string, body []byte) {
		data = append(append(be.AppendUint32(data, uint32(len(body))), name...), body...)
		data = be.AppendUint32(data, crc32.ChecksumIEEE(data[len(data)-len(body)-len(name):]))
	}
	chunk("IHDR", append(be.AppendUint32(be.AppendUint32(nil, uint32(img.Rect.Dx())), uint32(img.Rect.Dy())), 8, form, 0, 0, 0))
	if palette != nil {
		chunk("PLTE", palette)
	}
	chunk("IDAT", w.packed.Bytes())
	chunk("IEND", nil)
	return data
}

func rowOf(img *image.RGBA, left, right, y int) []byte {
	return img.Pix[img.PixOffset(left, y):][:4*(right-left)]
}

func writeJPEG(img *image.RGBA, quality int) ([]byte, error) {
	var data bytes.Buffer
	err := jpeg.Encode(&data, img, &jpeg.Options{Quality: quality})
	return data.Bytes(), err
}
