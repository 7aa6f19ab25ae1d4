package snap

import (
	"math"
	"testing"

	"github.com/tandem-vr/tandem/scene/internal/vec"
)

type sample struct {
	count  uint64
	signed int64
	flag   bool
	text   string
	short  float32
	point  vec.Vec
	turn   vec.Quat
}

var example = sample{math.MaxUint64, math.MinInt64, true, "né", 0.1, vec.New(0.1, -2, 3e9), vec.Yaw(1)}

func (s sample) bytes() []byte {
	var w Writer
	w.Uint(s.count)
	w.Int(s.signed)
	w.Bool(s.flag)
	w.Text(s.text)
	w.Float32(s.short)
	w.Vec(s.point)
	w.Quat(s.turn)
	return w.Bytes()
}

func read(data []byte) (sample, error) {
	r := NewReader(data)
	s := sample{r.Uint(), r.Int(), r.Bool(), r.Text(8), r.Float32(), r.Vec(), r.Quat()}
	return s, r.Done()
}

func TestWhatIsWrittenIsReadAndNothingShorterOrLonger(t *testing.T) {
	data := example.bytes()
	if got, err := read(data); got != example || err != nil {
		t.Fatalf("got %v, %v", got, err)
	}
	for n := range data {
		if _, err := read(data[:n]); err == nil {
			t.Errorf("%d of %d bytes were accepted", n, len(data))
		}
	}
	if _, err := read(append(data, 0)); err == nil {
		t.Error("an extra byte was accepted")
	}
}

func TestValuesOutOfRangeAreFaults(t *testing.T) {
	for name, spoil := range map[string]func(*sample){
		"NaN":       func(s *sample) { s.point.X = math.NaN() },
		"huge":      func(s *sample) { s.short = 1e30 },
		"long text": func(s *sample) { s.text = "123456789" },
		"no turn":   func(s *sample) { s.turn = vec.Quat{} },
	} {
		s := example
		spoil(&s)
		if _, err := read(s.bytes()); err == nil {
			t.Errorf("%s was accepted", name)
		}
	}
}

func FuzzReader(f *testing.F) {
	f.Add(example.bytes())
	f.Fuzz(func(t *testing.T, data []byte) {
		if s, err := read(data); err == nil {
			if again, err := read(s.bytes()); again != s || err != nil {
				t.Errorf("%v came back as %v, %v", s, again, err)
			}
		}
	})
}
