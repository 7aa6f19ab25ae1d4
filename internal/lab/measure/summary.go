package measure

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"maps"
	"math"
	"slices"
	"text/tabwriter"

	"github.com/tandem-vr/tandem/net/model"
)

// Summary is the figures of one model, with one value of the varied setting, over all its repeats.
// Those of time can be computed again from the events.
type Summary struct {
	Model string `json:"model"`
	// Label names the model and the value.
	Label    string            `json:"label"`
	Value    string            `json:"value,omitempty"`
	Settings map[string]string `json:"settings"`
	Repeats  int               `json:"repeats"`
	Delay    float64           `json:"delay_ms"`
	// Acts are what models are compared by. Latency, Skew and LateFraction are over all kinds, whose mix differs between models.
	Acts         []Act  `json:"acts"`
	Latency      Spread `json:"latency_ms"`
	Skew         Spread `json:"skew_ms"`
	LateFraction Figure `json:"late_fraction"`
	// OrderLate is of the inputs' deliveries to other players, and counts those that never came.
	OrderLate    Figure   `json:"order_late_fraction"`
	Transport    string   `json:"transport"`
	Loss         Figure   `json:"loss_fraction"`
	Divergences  Figure   `json:"divergences"`
	Up           Figure   `json:"up_kbit_per_player"`
	UpInterval   Interval `json:"up_kbit_ci95"`
	Down         Figure   `json:"down_kbit_per_player"`
	Disagreement Spread   `json:"disagreement_m"`
	Error        Spread   `json:"error_m"`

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

// Act is the latency of one kind of act, at the player who did it and at the others.
type Act struct {
	Kind   string `json:"kind"`
	Own    Spread `json:"own_ms"`
	Others Spread `json:"others_ms"`
	Skew   Spread `json:"skew_ms"`
	Late   Figure `json:"late_fraction"`
}

// mainKinds are listed first, and are those that a terminal is shown.
var mainKinds = []string{hapticKind, "grab", "walk", poseKind}

// Act returns that of a kind, with nothing measured if there was none.
func (s Summary) Act(kind string) Act {
	if i := slices.IndexFunc(s.Acts, func(a Act) bool { return a.Kind == kind }); i >= 0 {
		return s.Acts[i]
	}
	none := values{}.spread()
	return Act{kind, none, none, none, unmeasured}
}

// kindsOf lists those that any of the summaries has.
func kindsOf(summaries []Summary) (kinds []string) {
	for _, s := range summaries {
		for _, act := range s.Acts {
			kinds = append(kinds, act.Kind)
		}
	}
	rank := func(kind string) uint { return uint(slices.Index(mainKinds, kind)) }
	slices.SortFunc(kinds, func(a, b string) int { return cmp.Or(cmp.Compare(rank(a), rank(b)), cmp.Compare(a, b)) })
	return slices.Compact(kinds)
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
		Players: players, PoseRate: rounded(float64(s.Sent) / float64(players) / s.Elapsed.Seconds()), Received: Spread{Figure(ms(s.P50)), Figure(ms(s.P99)), int(s.Poses), noInterval},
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

// timings are sorted, in milliseconds. They come from so many events.
type timings struct {
	received, applied, skew values
	events                  int
	// Of the deliveries that could be late, so many were.
	late, due int
}

// canBeLate is false where nothing is due: in a model with no delay, and for a pose that a relay holds.
func (r *run) canBeLate(kind string) bool {
	m := model.Named(r.model)
	return m.Holds == model.Client || m.Holds == model.Relay && kind != poseKind
}

// timings gathers the deliveries that keep accepts. Skew is over all of an event's receivers.
func (r *run) timings(keep func(*event, delivery) bool) timings {
	var t timings
	for _, e := range r.events {
		before, timed := len(t.applied), r.canBeLate(e.kind)
		for _, d := range e.deliveries {
			if !keep(e, d) {
				continue
			}
			t.received, t.applied = append(t.received, ms(d.received-e.made)), append(t.applied, ms(d.applied-e.made))
			if timed {
				t.due++
			}
			if timed && d.late {
				t.late++
			}
		}
		if len(t.applied) == before {
			continue
		}
		if t.events++; len(e.deliveries) > 1 {
			t.skew = append(t.skew, ms(e.skew()))
		}
	}
	return timings{t.received.sorted(), t.applied.sorted(), t.skew.sorted(), t.events, t.late, t.due}
}

func everything(*event, delivery) bool { return true }

func ofKind(kind string) func(*event, delivery) bool {
	return func(e *event, _ delivery) bool { return e.kind == kind }
}

func (s *series) latency(keep func(*event, delivery) bool) Spread {
	return s.spread(func(r *run) sample {
		t := r.timings(keep)
		return sample{t.applied, t.events}
	})
}

func (s *series) skew(keep func(*event, delivery) bool) Spread {
	return s.spread(func(r *run) sample {
		t := r.timings(keep)
		return sample{t.skew, len(t.skew)}
	})
}

func (s *series) acts(all *run) (acts []Act) {
	kinds := map[string]bool{}
	for _, e := range all.events {
		kinds[e.kind] = true
	}
	for _, kind := range slices.Sorted(maps.Keys(kinds)) {
		at := func(own bool) Spread {
			return s.latency(func(e *event, d delivery) bool { return e.kind == kind && (d.receiver == e.sender) == own })
		}
		t := all.timings(ofKind(kind))
		acts = append(acts, Act{kind, at(true), at(false), s.skew(ofKind(kind)), share(t.late, t.due)})
	}
	return acts
}

// Summaries returns the figures of each model and value.
func (r *Result) Summaries() (summaries []Summary) {
	for _, s := range r.series {
		summaries = append(summaries, r.summary(s))
	}
	return summaries
}

func (r *Result) summary(s *series) Summary {
	all := s.pool()
	t := all.timings(everything)
	sum := Summary{
		Model: all.model, Label: s.label(r.config), Value: s.value, Settings: s.named, Repeats: len(s.runs), Delay: ms(all.delay),
		Acts: s.acts(all), Latency: s.latency(everything), Skew: s.skew(everything), LateFraction: share(t.late, t.due), OrderLate: all.orderLate(),
		Divergences:  Figure(all.divergences),
		Disagreement: s.spread(func(r *run) sample { return r.disagreement.sampled(r.disagreement.metres) }),
		Error:        s.spread(func(r *run) sample { return r.disagreement.sampled(r.disagreement.errors) }),
		Arbiter:      all.arbiter, Players: len(all.players), Seconds: math.Round(all.to.Seconds()*100) / 100,
		Events: len(all.events), Deliveries: len(t.applied), Undelivered: all.undelivered(),
		HashesCompared: all.hashes.compared, RelayPairs: r.pairs(all), Light: all.lightSummary(),
	}
	if model.Named(all.model).Owned {
		// Its hashes cover only who is in the room, and not the worlds that the players see.
		sum.Divergences, sum.HashesCompared = unmeasured, 0
	}
	var up, down values
	for _, run := range s.runs {
		playerSeconds := (run.to - run.from).Seconds() * float64(len(run.players))
		up, down = append(up, kbit(float64(run.upBytes)/playerSeconds)), append(down, kbit(float64(run.downBytes)/playerSeconds))
	}
	sum.Up, sum.UpInterval = meanOfMeans(up)
	sum.Down, _ = meanOfMeans(down)
	sum.Transport, sum.Loss = all.transport()
	for _, trials := range s.tasks {
		sum.Tasks = append(sum.Tasks, trials.task())
	}
	if len(sum.Tasks) > 0 {
		sum.Tasks = append(sum.Tasks, all.crowdTask(sum))
	}
	return sum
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

func (r *run) orderLate() Figure {
	due, onTime := 0, 0
	for _, e := range r.events {
		if e.kind == poseKind || !r.canBeLate(e.kind) {
			continue
		}
		due += len(r.players) - 1
		for _, d := range e.deliveries {
			if d.receiver != e.sender && !d.late {
				onTime++
			}
		}
	}
	return share(due-onTime, due)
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
		// Zero is the moment from which the events' times count.
		Zero   string    `json:"zero_utc"`
		Varied string    `json:"swept,omitempty"`
		Models []Summary `json:"models"`
	}{r.zero.UTC().Format("2006-01-02T15:04:05.000000Z"), r.config.Varied.Name, r.Summaries()})
}

// text gives a median with its interval, in a unit that is scale times smaller.
func (s Spread) text(scale Figure, places int) string {
	e := s.median(scale)
	if !e.interval[0].Measured() {
		return e.text(places, "")
	}
	return fmt.Sprintf("%s (%s to %s)", e.text(places, ""), e.interval[0].text(places, ""), e.interval[1].text(places, ""))
}

// Print writes the main figures as tables for a terminal.
func (r *Result) Print(w io.Writer) error {
	out, summaries := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0), r.Summaries()
	fmt.Fprintln(out, "Latency and skew are in ms. In brackets is the 95% interval of the median.\n\nact\tmodel\tn\tat the doer\tat the others\tp99\tskew p50\tp99\tlate")
	for _, kind := range kindsOf(summaries) {
		for _, s := range summaries {
			switch a := s.Act(kind); {
			case !slices.Contains(mainKinds, kind):
			case a.Own.N+a.Others.N == 0:
				fmt.Fprintf(out, "%s\t%s\t0\tnot measured\t\t\t\t\t\n", kind, s.Label)
			default:
				fmt.Fprintf(out, "%s\t%s\t%d\t%s\t%s\t%s\t%s\t%s\t%s\n", kind, s.Label, max(a.Own.N, a.Others.N), a.Own.text(1, 1), a.Others.text(1, 1),
					a.Others.P99.text(1, ""), a.Skew.P50.text(2, ""), a.Skew.P99.text(2, ""), (100*a.Late).text(2, "%"))
			}
		}
	}
	fmt.Fprintln(out, "\nmodel\tdelay\terror, cm\tkbit/s up\tdivergences\ttransport\tloss")
	for _, s := range summaries {
		fmt.Fprintf(out, "%s\t%.4g ms\t%s\t%s\t%s\t%s\t%s\n", s.Label, s.Delay, s.Error.text(100, 1), s.Up.text(1, ""), s.Divergences.text(0, ""), s.Transport, (100*s.Loss).text(1, "%"))
	}
	if light := summaries[0].Light; light != nil {
		fmt.Fprintf(out, "%d of the bots were light ones, sending at %.1f Hz: %.2f%% of their poses and %.2f%% of their frames came late, at up to %.0f kbit/s each.\n",
			light.Players, light.PoseRate, 100*light.LatePoses, 100*light.LateFrames, light.MostDown)
	}
	return out.Flush()
}
