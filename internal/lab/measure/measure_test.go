package measure

import (
	"context"
	"encoding/csv"
	"encoding/json"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/machine"
)

// hostile is a site's name that a page or a spreadsheet would run.
const hostile = "=<script>Zürich 2"

func readFile(t *testing.T, folder, name string) string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	return string(data)
}

func TestARunIsSavedEvenIfInterruptedAndItsSummaryFollowsFromItsEvents(t *testing.T) {
	topology, err := emulate.NewTopology([]emulate.Link{{A: "west", B: hostile, OneWay: 6e6}, {A: hostile, B: "east", OneWay: 9e6}})
	if err != nil {
		t.Fatal(err)
	}
	ctx, interrupt := context.WithCancel(t.Context())
	defer interrupt()
	config := Default()
	config.Topology, config.Players, config.Duration = topology, 3, time.Minute
	config.Progress = func(_ string, elapsed, _ time.Duration) {
		if elapsed > 2*time.Second {
			interrupt()
		}
	}
	result, err := Run(ctx, config)
	if result == nil || err == nil {
		t.Fatal(result, err)
	}
	folder := t.TempDir()
	if err := result.Save(folder); err != nil {
		t.Fatal(err)
	}

	var summary struct{ Models []Summary }
	if err := json.Unmarshal([]byte(readFile(t, folder, SummaryFile)), &summary); err != nil || len(summary.Models) != 1 {
		t.Fatal(summary, err)
	}
	got := summary.Models[0]
	if got.Model != "synchronous" || got.Delay != 65 || got.Divergences != 0 || got.Up == 0 || got.Down == 0 || len(got.RelayPairs) != 6 || got.Transport == "websocket" {
		t.Errorf("the summary is %+v", got)
	}
	events := readFile(t, folder, EventsFile)
	rows, err := csv.NewReader(strings.NewReader(events)).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	if header := strings.Join(rows[0], ","); header != "model,event,kind,sender,sender_site,receiver,receiver_site,made_us,ingested_us,relayed_us,received_us,applied_us,late" {
		t.Fatal(header)
	}
	var latencies values
	for _, row := range rows[1:] {
		var times values
		for _, cell := range row[7:12] {
			at, err := strconv.ParseFloat(cell, 64)
			if err != nil || len(times) > 0 && at < times[len(times)-1] {
				t.Fatalf("the times are not all there and in order: %v", row)
			}
			times = append(times, at)
		}
		latencies = append(latencies, (times[4]-times[0])/1000)
	}
	if want := latencies.sorted().spread(); math.Abs(float64(got.Latency.P50-want.P50)) > 0.002 || math.Abs(float64(got.Latency.P99-want.P99)) > 0.002 {
		t.Errorf("the summary gives %v, and the events %v", got.Latency, want)
	}
	report := readFile(t, folder, ReportFile)
	if strings.Contains(events, ","+hostile) || !strings.Contains(events, "'"+hostile) || strings.Contains(report, "<script") || !strings.Contains(report, "&lt;script&gt;Zürich") {
		t.Error("a site's name did not stay text")
	}
	if plots := strings.Count(report, "<svg"); plots != 6 {
		t.Errorf("the report has %d plots", plots)
	}
}

func TestNotesAreMatchedAcrossWrappedSequencesAndResends(t *testing.T) {
	ana, ben, relay := &player{name: "ana", site: "A"}, &player{name: "ben", site: "A"}, new(tape)
	add := func(to *tape, at int, stage machine.Stage, late bool) {
		to.pages = append(to.pages, []note{{at: time.Duration(at) * time.Millisecond, sender: 1, stage: stage, kind: to.kindIndex(poseKind), late: late}})
	}
	for _, start := range []int{1000, 5000, 9000} {
		add(&ana.tape, start, machine.Made, false)
		add(relay, start+2, machine.Ingested, false)
		add(relay, start+30, machine.Ingested, false)
		add(relay, start+3, machine.Relayed, false)
		add(&ana.tape, start+5, machine.Received, false)
		add(&ana.tape, start+65, machine.Applied, false)
		if start != 5000 {
			add(&ben.tape, start+70, machine.Received, true)
			add(&ben.tape, start+71, machine.Applied, true)
		}
	}
	r := &run{players: []*player{ana, ben}, to: 6 * time.Second}
	r.events = assemble(r.players, map[string]*tape{"A": relay}, r.from, r.to)
	got := (&Result{series: []*series{{runs: []*run{r}}}}).Summaries()[0]
	if got.Events != 2 || got.Deliveries != 3 || got.Undelivered != 1 || got.Skew.P50 != 6 || got.Latency.P50 != 65 || got.LateFraction != 0.333333 {
		t.Errorf("the summary is %+v", got)
	}
	if second := r.events[1]; second.ingested != 5002*time.Millisecond || second.deliveries[0].relayed != 5003*time.Millisecond {
		t.Errorf("the second event is %+v", second)
	}
}

func TestAnInputThatNeverArrivesCountsAsLate(t *testing.T) {
	ana, ben, cy := new(player), new(player), new(player)
	r := &run{players: []*player{ana, ben, cy}, events: []*event{
		{kind: "grab", sender: ana, deliveries: []delivery{{receiver: ana}, {receiver: ben}}},
		{kind: "grab", sender: ana, deliveries: []delivery{{receiver: ben}, {receiver: cy, late: true}}},
		{kind: poseKind, sender: ana},
	}}
	if late := r.orderLate(); late != 0.5 {
		t.Errorf("%g of them were late", late)
	}
}

func TestAHashThatDiffersIsCounted(t *testing.T) {
	var h hashes
	for _, report := range [][2]uint64{{100, 7}, {200, 8}, {100, 7}, {200, 9}} {
		h.add(report[0], report[1])
	}
	if h.compared != 2 || h.differed != 1 {
		t.Errorf("%d of %d differed", h.differed, h.compared)
	}
}

func TestARangeOfLastHopsIsSpreadEvenly(t *testing.T) {
	hops := Range{time.Millisecond, 5 * time.Millisecond}
	if first, middle, last := hops.of(0, 5), hops.of(2, 5), hops.of(4, 5); first != 1e6 || middle != 3e6 || last != 5e6 || hops.of(0, 1) != 1e6 {
		t.Error(first, middle, last)
	}
}
