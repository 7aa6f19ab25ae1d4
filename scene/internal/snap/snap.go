// Package snap writes and reads the bytes of a snapshot, and hashes them.
//
// Integers are varints and floats their little-endian bits. Nothing is tagged:
// a reader asks for what the writer wrote, in the same order.
package snap

import (
	"encoding/binary"
	"hash/crc64"
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// Writer gathers a snapshot. Its zero value is ready.
type Writer struct{ data []byte }

// Reset empties the writer and keeps its memory.
func (w *Writer) Reset() { w.data = w.data[:0] }

// Bytes returns what was written. It is valid until Reset.
func (w *Writer) Bytes() []byte { return w.data }

// Hash sums up what was written. It finds accidents, not forgeries.
func (w *Writer) Hash() uint64 { return crc64.Checksum(w.data, crc64.MakeTable(crc64.ECMA)) }

func (w *Writer) Uint(n uint64) { w.data = binary.AppendUvarint(w.data, n) }
func (w *Writer) Int(n int64)   { w.data = binary.AppendVarint(w.data, n) }

// Len writes a count or an index.
func (w *Writer) Len(n int) { w.Uint(uint64(n)) }

func (w *Writer) Bool(b bool) {
	if b {
		w.Uint(1)
	} else {
		w.Uint(0)
	}
}

func (w *Writer) Float(f float64) {
	w.data = binary.LittleEndian.AppendUint64(w.data, math.Float64bits(f))
}

func (w *Writer) Float32(f float32) {
	w.data = binary.LittleEndian.AppendUint32(w.data, math.Float32bits(f))
}

func (w *Writer) Vec(v vec.Vec) {
	w.Float(v.X)
	w.Float(v.Y)
	w.Float(v.Z)
}

func (w *Writer) Quat(q vec.Quat) {
	w.Vec(vec.New(q.X, q.Y, q.Z))
	w.Float(q.W)
}

// Raw adds what a writer wrote before.
func (w *Writer) Raw(data []byte) { w.data = append(w.data, data...) }

func (w *Writer) Text(s string) {
	w.Len(len(s))
	w.data = append(w.data, s...)
}
