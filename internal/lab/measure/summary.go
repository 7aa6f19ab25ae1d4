package measure

import (
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"text/tabwriter"
	"time"
)

// Spread is the middle and the tail of some values. Both are 0 if there are none.
type Spread struct {
	P50 float64 `json:"p50"`
	P99 float64 `json:"p99"`
}

// Summary is one model's figures. Those of time can be computed again from the events.
type Summary struct {
	Model        string  `json:"model"`
	Delay        float64 `json:"delay_ms"`
	Latency      Spread  `json:"latency_ms"`
	Skew         Spread  `json:"skew_ms"`
	LateFraction float64 `json:"late_fraction"`
	// OrderLate is of the inputs' deliveries to other players, and counts those that never came.
	OrderLate    float64 `json:"order_late_fraction"`
	Transport    string  `json:"transport"`
	Loss         float64 `json:"loss_fraction"`
	Divergences  int     `json:"divergences"`
	Up           float64 `json:"up_kbit_per_player"`
	Down         float64 `json:"down_kbit_per_player"`
	Disagreement Spread  `json:"disagreement_m"`

	Arbiter string  `json:"arbiter"`
	Players int     `json:"players"`
	Seconds float64 `json:"duration_s"`
	Events  int     `json:"events"`
	// Deliveries counts rows. Undelivered counts events that another player's app was never handed.
	Deliveries     int    `json:"deliveries"`
	Undelivered    int    `json:"undelivered"`
	HashesCompared int    `json:"hashes_compared"`
	RelayPairs     []Pair `json:"relay_pairs,omitempty"`
	Tasks          []Task `json:"tasks,omitempty"`
	Light          *Light `json:"light_bots,omitempty"`
}

// Light is what the load bots of a large room saw, which no other figure includes.
type Light struct {
	Players int `json:"players"`
	// PoseRate is what each managed to send, in hertz.
	PoseRate   float64 `json:"pose_rate_hz"`
	Received   Spread  `json:"pose_received_ms"`
	LatePoses  float64 `json:"late_pose_fraction"`
	LateFrames float64 `json:"late_frame_fraction"`
	MostDown   float64 `json:"most_down_kbit"`
}

func (r *run) lightSummary() *Light {
	if len(r.lightInvites) == 0 {
		return nil
	}
	s, players := r.light, len(r.lightInvites)
	return &Light{
		Players: players, PoseRate: rounded(float64(s.Sent) / float64(players) / s.Elapsed.Seconds()), Received: Spread{ms(s.P50), ms(s.P99)},
		LatePoses: rounded(float64(s.LatePoses) / float64(max(s.Poses, 1))), LateFrames: rounded(float64(s.LateFrames) / float64(max(s.Frames, 1))),
		MostDown: math.Round(float64(s.MostBytes) * 8 / 1000 / s.Elapsed.Seconds()),
	}
}

// Pair is the median time that poses took from one relay to another.
type Pair struct {
	From     string  `json:"from"`
	To       string  `json:"to"`
	Shortest float64 `json:"shortest_path_ms"`
	Median   float64 `json:"pose_p50_ms"`
}

// values are sorted before they are read.
type values []float64

func ms(d time.Duration) float64 { return float64(d.Microseconds()) / 1000 }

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

func (v values) spread() Spread { return Spread{v.at(0.5), v.at(0.99)} }

func kbit(bytes float64) float64 { return math.Round(bytes*8/10) / 100 }

func rounded(x float64) float64 { return math.Round(x*1e6) / 1e6 }

// timings are sorted, in milliseconds.
type timings struct {
	received, applied, skew values
	late                    int
}

// timings gathers the deliveries that keep accepts. Skew is over all of an event's receivers.
func (r *run) timings(keep func(*event, delivery) bool) timings {
	var t timings
	for _, e := range r.events {
		before := len(t.applied)
		for _, d := range e.deliveries {
			if !keep(e, d) {
				continue
			}
			t.received, t.applied = append(t.received, ms(d.received-e.made)), append(t.applied, ms(d.applied-e.made))
			if d.late {
				t.late++
			}
		}
		if len(t.applied) > before && len(e.deliveries) > 1 {
			t.skew = append(t.skew, ms(e.skew()))
		}
	}
	return timings{t.received.sorted(), t.applied.sorted(), t.skew.sorted(), t.late}
}

func everything(*event, delivery) bool { return true }

func (t timings) lateFraction() float64 {
	return rounded(float64(t.late) / float64(max(len(t.applied), 1)))
}

// Summaries returns each model's figures.
func (r *Result) Summaries() []Summary {
	var summaries []Summary
	for _, run := range r.runs {
		t, seconds := run.timings(everything), (run.to - run.from).Seconds()
		each := func(bytes int64) float64 { return kbit(float64(bytes) / seconds / float64(len(run.players))) }
		summaries = append(summaries, Summary{
			Model: run.model, Delay: ms(run.delay), Latency: t.applied.spread(), Skew: t.skew.spread(),
			LateFraction: t.lateFraction(), Divergences: run.divergences, Up: each(run.upBytes), Down: each(run.downBytes),
			Disagreement: values(run.disagreement.metres).sorted().spread(),
			Arbiter:      run.arbiter, Players: len(run.players), Seconds: math.Round(seconds*100) / 100,
			Events: len(run.events), Deliveries: len(t.applied), Undelivered: run.undelivered(),
			HashesCompared: run.hashes.compared, RelayPairs: r.pairs(run), Light: run.lightSummary(),
		})
		s := &summaries[len(summaries)-1]
		s.Transport, s.Loss = run.transport()
		if s.OrderLate = run.orderLate(); len(run.tasks) > 0 {
			s.Tasks = append(slices.Clone(run.tasks), run.crowdTask(*s))
		}
	}
	return summaries
}

func (r *run) undelivered() int {
	missing := 0
	for _, e := range r.events {
		missing += len(r.players) - 1
		for _, d := range e.deliveries {
			if d.receiver != e.sender {
				missing--
			}
		}
	}
	return missing
}

func (r *run) orderLate() float64 {
	due, onTime := 0, 0
	for _, e := range r.events {
		if e.kind == poseKind {
			continue
		}
		due += len(r.players) - 1
		for _, d := range e.deliveries {
			if d.receiver != e.sender && !d.late {
				onTime++
			}
		}
	}
	return rounded(float64(due-onTime) / float64(max(due, 1)))
}

func (r *Result) pairs(run *run) []Pair {
	if r.config.Topology == nil {
		return nil
	}
	times := map[[2]string]values{}
	for _, e := range run.events {
		for _, d := range e.deliveries {
			if key := [2]string{e.sender.site, d.receiver.site}; e.kind == poseKind && e.ingested != 0 && d.relayed != 0 && key[0] != key[1] {
				times[key] = append(times[key], ms(d.relayed-e.ingested))
			}
		}
	}
	var pairs []Pair
	for _, key := range slices.SortedFunc(maps.Keys(times), func(a, b [2]string) int { return slices.Compare(a[:], b[:]) }) {
		pairs = append(pairs, Pair{key[0], key[1], ms(r.config.Topology.OneWay(key[0], key[1])), times[key].sorted().at(0.5)})
	}
	return pairs
}

func (r *Result) writeSummary(w io.Writer) error {
	encoder := json.NewEncoder(w)
	encoder.SetIndent("", "  ")
	return encoder.Encode(struct {
		Models []Summary `json:"models"`
	}{r.Summaries()})
}

// Print writes the main figures as a table for a terminal.
func (r *Result) Print(w io.Writer) error {
	out := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintln(out, "model\tdelay\tlatency p50\tp99\tskew p50\tp99\tlate\tdivergences\ttransport\tloss")
	for _, s := range r.Summaries() {
		fmt.Fprintf(out, "%s\t%.4g ms\t%.1f ms\t%.1f ms\t%.2f ms\t%.2f ms\t%.2f%%\t%d\t%s\t%.1f%%\n",
			s.Model, s.Delay, s.Latency.P50, s.Latency.P99, s.Skew.P50, s.Skew.P99, 100*s.LateFraction, s.Divergences, s.Transport, 100*s.Loss)
	}
	if light := r.runs[0].lightSummary(); light != nil {
		fmt.Fprintf(out, "%d of the bots were light ones, sending at %.1f Hz: %.2f%% of their poses and %.2f%% of their frames came late, at up to %.0f kbit/s each.\n",
			light.Players, light.PoseRate, 100*light.LatePoses, 100*light.LateFrames, light.MostDown)
	}
	return out.Flush()
}
