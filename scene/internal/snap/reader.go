package snap

import (
	"encoding/binary"
	"fmt"
	"math"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

// largest bounds every float that is read, so that products of a few stay finite.
const largest = 1e12

// Reader takes a snapshot apart, and trusts none of it. After the first fault
// every read gives zero, so a caller checks once, with Err or Done.
type Reader struct {
	data []byte
	at   int
	err  error
}

func NewReader(data []byte) *Reader { return &Reader{data: data} }

// Err returns the first fault.
func (r *Reader) Err() error { return r.err }

// Done is Err for the end of a snapshot: bytes left over are a fault.
func (r *Reader) Done() error {
	r.Check(r.at == len(r.data), "bytes follow its end")
	return r.err
}

// Check records a fault unless ok. It reports whether all is still well.
func (r *Reader) Check(ok bool, fault string) bool {
	if !ok && r.err == nil {
		r.err = fmt.Errorf("the snapshot is damaged at byte %d: %s", r.at, fault)
	}
	return r.err == nil
}

func (r *Reader) take(n int) []byte {
	if !r.Check(n <= len(r.data)-r.at, "it ends too soon") {
		return make([]byte, n)
	}
	r.at += n
	return r.data[r.at-n : r.at]
}

func (r *Reader) Uint() uint64 {
	n, size := binary.Uvarint(r.data[r.at:])
	if !r.Check(size > 0, "a number is cut short or too long") {
		return 0
	}
	r.at += size
	return n
}

func (r *Reader) Int() int64 {
	n := r.Uint()
	return int64(n>>1) ^ -int64(n&1)
}

// UpTo reads a number that is at most limit, such as an index or a choice.
func (r *Reader) UpTo(limit int) int {
	n := r.Uint()
	if !r.Check(limit >= 0 && n <= uint64(limit), "a number is out of range") {
		return 0
	}
	return int(n)
}

func (r *Reader) Uint32() uint32 {
	n := r.Uint()
	if !r.Check(n <= math.MaxUint32, "a number is out of range") {
		return 0
	}
	return uint32(n)
}

// Len reads a count of at most limit items, each of which takes at least a byte.
func (r *Reader) Len(limit int) int { return r.UpTo(min(limit, len(r.data)-r.at)) }

func (r *Reader) Bool() bool { return r.UpTo(1) == 1 }

// Float reads a finite number.
func (r *Reader) Float() float64 {
	return r.finite(math.Float64frombits(binary.LittleEndian.Uint64(r.take(8))))
}

// Float32 reads a finite number.
func (r *Reader) Float32() float32 {
	return float32(r.finite(float64(math.Float32frombits(binary.LittleEndian.Uint32(r.take(4))))))
}

func (r *Reader) finite(f float64) float64 {
	if !r.Check(math.Abs(f) <= largest, "a number is huge or not a number") {
		return 0
	}
	return f
}

// Between reads a float from low to high. After a fault it gives low.
func (r *Reader) Between(low, high float64) float64 {
	f := r.Float()
	if !r.Check(f >= low && f <= high, "a number is out of range") {
		return low
	}
	return f
}

func (r *Reader) Vec() vec.Vec { return vec.New(r.Float(), r.Float(), r.Float()) }

// Quat reads a rotation, which must have length 1.
func (r *Reader) Quat() vec.Quat {
	q := vec.Quat{X: r.Float(), Y: r.Float(), Z: r.Float(), W: r.Float()}
	if !r.Check(math.Abs(q.Dot(q)-1) < 0.01, "a rotation's length is not 1") {
		return vec.Identity()
	}
	return q
}

// Text reads a string of at most limit bytes.
func (r *Reader) Text(limit int) string { return string(r.take(r.Len(limit))) }
