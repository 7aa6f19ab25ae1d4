package measure

import (
	"encoding/json"
	"math"
	"slices"
	"strconv"
	"time"
)

// z95 is the normal deviate of a 95% confidence interval.
const z95 = 1.96

// Figure is a number that may not have been measured. It is then NaN, and null in JSON.
type Figure float64

var unmeasured = Figure(math.NaN())

// Measured is false for a figure that is not there.
func (f Figure) Measured() bool { return !math.IsNaN(float64(f)) }

// MarshalJSON implements json.Marshaler.
func (f Figure) MarshalJSON() ([]byte, error) {
	if !f.Measured() {
		return []byte("null"), nil
	}
	return json.Marshal(rounded(float64(f)))
}

// text has so many decimal places, and the unit after them.
func (f Figure) text(places int, unit string) string {
	if !f.Measured() {
		return "not measured"
	}
	return strconv.FormatFloat(float64(f), 'f', places, 64) + unit
}

func share(count, of int) Figure {
	if of == 0 {
		return unmeasured
	}
	return Figure(rounded(float64(count) / float64(of)))
}

// Interval is a 95% confidence interval. It is not measured where there are too few values for one.
type Interval [2]Figure

var noInterval = Interval{unmeasured, unmeasured}

// Spread is the middle and the tail of some values.
type Spread struct {
	P50 Figure `json:"p50"`
	P99 Figure `json:"p99"`
	// N counts the acts, trials or instants that the values come from, and Interval is that of P50.
	N        int      `json:"n"`
	Interval Interval `json:"p50_ci95"`
}

// values are sorted before they are read.
type values []float64

func ms(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

func millis(times []time.Duration) (v values) {
	for _, d := range times {
		v = append(v, ms(d))
	}
	return v
}

func (v values) sorted() values {
	slices.Sort(v)
	return v
}

// at interpolates between ranks.
func (v values) at(share float64) float64 {
	if len(v) == 0 {
		return 0
	}
	whole, part := math.Modf(share * float64(len(v)-1))
	low := v[int(whole)]
	return rounded(low + part*(v[min(int(whole)+1, len(v)-1)]-low))
}

func (v values) spread() Spread { return v.spreadOf(len(v)) }

// spreadOf is for values that come from only n independent things, as one act gives a value at each receiver.
// Its interval lies between two ranks, so it assumes no distribution. Fewer than six values have none.
func (v values) spreadOf(n int) Spread {
	if len(v) == 0 {
		return Spread{unmeasured, unmeasured, 0, noInterval}
	}
	s := Spread{Figure(v.at(0.5)), Figure(v.at(0.99)), n, noInterval}
	if n >= 6 {
		outside := (max(math.Floor((float64(n)+1-z95*math.Sqrt(float64(n)))/2), 1) - 1) / float64(n-1)
		s.Interval = Interval{Figure(v.at(outside)), Figure(v.at(1 - outside))}
	}
	return s
}

// sample is one run's values, and how many independent things they come from.
type sample struct {
	values
	n int
}

// pooled sums up repeats. The values of one run have its clocks and paths in common, so the interval
// is widened to take in that of the runs' own medians.
func pooled(runs []sample) Spread {
	var all, medians values
	n := 0
	for _, run := range runs {
		if len(run.values) > 0 {
			all, medians, n = append(all, run.values...), append(medians, run.sorted().at(0.5)), n+run.n
		}
	}
	s := all.sorted().spreadOf(n)
	if _, between := meanOfMeans(medians); between[0].Measured() && s.Interval[0].Measured() {
		s.Interval = Interval{min(s.Interval[0], between[0]), max(s.Interval[1], between[1])}
	}
	return s
}

// meanOfMeans weighs each group alike, however many values it has. Its interval is by Student's t with
// Satterthwaite's degrees of freedom, and needs two values in each group. No value is negative.
func meanOfMeans(groups ...values) (mean Figure, interval Interval) {
	var sum, variance, spread float64
	count := float64(len(groups))
	for _, group := range groups {
		var own, squares float64
		n := float64(len(group))
		for _, x := range group {
			own += x
		}
		own /= n
		for _, x := range group {
			squares += (x - own) * (x - own)
		}
		part := squares / (n - 1) / n / (count * count)
		sum, variance, spread = sum+own, variance+part, spread+part*part/(n-1)
	}
	// An empty group makes the mean NaN, and a group of one the variance.
	mean, half := Figure(sum/count), Figure(math.Sqrt(variance))
	if variance > 0 {
		half *= Figure(student(variance * variance / spread))
	}
	return mean, Interval{max(mean-half, 0), mean + half}
}

// student is the t of a 95% interval. Beyond the table, its series is right to two places.
func student(freedom float64) float64 {
	table := [...]float64{12.71, 4.30, 3.18, 2.78, 2.57, 2.45, 2.36, 2.31, 2.26}
	if whole := max(int(freedom+1e-9), 1); whole <= len(table) {
		return table[whole-1]
	}
	return z95 + 2.37/freedom + 2.82/(freedom*freedom)
}

// wilson is the interval of a share.
func wilson(count, of int) Interval {
	if of == 0 {
		return noInterval
	}
	n, p := float64(of), float64(count)/float64(of)
	middle, half, scale := p+z95*z95/(2*n), z95*math.Sqrt(p*(1-p)/n+z95*z95/(4*n*n)), 1+z95*z95/n
	return Interval{Figure(max(middle-half, 0) / scale), Figure(min((middle+half)/scale, 1))}
}

func kbit(bytes float64) float64 { return math.Round(bytes*8/10) / 100 }

func rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }
