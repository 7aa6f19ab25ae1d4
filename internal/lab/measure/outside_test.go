package measure

import (
	"encoding/csv"
	"encoding/json"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/experiment"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const oneBall = `version = 1
[[spawn]]
places = [[-1, 1], [0, 1], [1, 1]]
[[body]]
name = "ball"
radius = 0.2
at = [0, 0.2, 0]
`

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// atRelay runs a test on virtual time, with a measurement of a lone relay to begin from.
func atRelay(t *testing.T, test func(*testing.T, Config, *relay.Relay)) {
	world := filepath.Join(t.TempDir(), "ball.toml")
	must(t, os.WriteFile(world, []byte(oneBall), 0o600))
	synctest.Test(t, func(t *testing.T) {
		config := Default()
		config.computer, config.Topology = emulate.InMemory(), nil
		r, err := relay.Start(t.Context(), relay.Config{Machine: config.computer, Site: "NYC", Listen: "127.0.0.1:7650", World: world, Pinned: true})
		must(t, err)
		defer time.Sleep(time.Minute)
		defer r.Close()
		config.Invites = []string{r.HostInvite()}
		test(t, config, r)
	})
}

// stopwatch times acts as an app would see them, by the test's own clock: from the call that makes one, to the event that it causes.
type stopwatch struct {
	mu    sync.Mutex
	doer  int
	kind  string
	made  time.Time
	times map[string]values
}

func (s *stopwatch) act(t *testing.T, doer int, player *client.Client, kind string, input *pb.Input) {
	s.mu.Lock()
	s.doer, s.kind, s.made = doer, kind, time.Now()
	s.mu.Unlock()
	must(t, player.Send(input))
	// This is no multiple of a tick, so acts fall on every part of one.
	time.Sleep(301_300 * time.Microsecond)
}

func (s *stopwatch) listener(who int) client.Listener {
	return client.Listener{Event: func(e view.Event) {
		s.mu.Lock()
		defer s.mu.Unlock()
		key := s.kind
		if who == s.doer {
			key = "own_" + key
		}
		if e.Kind == view.Rumbled || e.Kind == view.Possession {
			s.times[key] = append(s.times[key], ms(time.Since(s.made)))
		}
	}}
}

func TestTheReportAndTheTrialsAgreeWithAStopwatchInEveryModel(t *testing.T) {
	const rounds = 9
	for _, name := range model.Names() {
		atRelay(t, func(t *testing.T, config Config, _ *relay.Relay) {
			folder, hops := t.TempDir(), Range{3 * time.Millisecond, 19 * time.Millisecond}
			config.LastHop = Hops{hops, hops}
			r, watch := &run{model: name, recorder: newRecorder(3, time.Second, time.Now())}, &stopwatch{times: map[string]values{}}
			var players []*client.Client
			senders := map[uint32]bool{}
			for i, seat := range r.seats(config, slices.Repeat(config.Invites, 3)) {
				player, err := seat.Join(t.Context(), client.Options{Name: fmt.Sprint("p", i)})
				must(t, err)
				defer player.Close()
				players, senders[uint32(player.Me())] = append(players, player), true
			}
			// The second seat's way down is longer than its way up, which no clock can see.
			plan, err := experiment.Parse(fmt.Sprintf("version = 1\nrecord = false\n[[condition]]\nname = 'a'\nmodel = %q\n[[condition.player]]\nseat = 2\ndown = '12ms'", name))
			must(t, err)
			session, err := experiment.Start(players[0], plan, "G1", folder)
			must(t, err)
			must(t, session.Next())
			time.Sleep(2 * time.Second)
			for i, player := range players {
				player.Listen(watch.listener(i))
			}
			r.recorder.senders.Store(&senders)
			r.from = r.recorder.now()
			for round := range rounds {
				who := round % len(players)
				var v view.View
				players[who].View(&v)
				grab := &pb.Grab{Hand: pb.Hand_HAND_RIGHT, Thing: uint32(v.Things[0].ID), SeenTick: v.Tick, Position: scene.Millis(v.Things[0].Position.Sub(v.Player(players[who].Me()).Position))}
				watch.act(t, who, players[who], hapticKind, &pb.Input{Action: &pb.Input_Rumble{Rumble: &pb.Rumble{}}})
				watch.act(t, who, players[who], "grab", &pb.Input{Action: &pb.Input_Grab{Grab: grab}})
				watch.act(t, who, players[who], "release", &pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: pb.Hand_HAND_RIGHT}}})
			}
			r.to = r.recorder.now()
			r.events = assemble(r.players, nil, r.from, r.to)
			must(t, session.Close())
			must(t, (&Result{config: config, series: []*series{{runs: []*run{r}}}}).Save(folder))

			watch.mu.Lock()
			defer watch.mu.Unlock()
			agree := func(where, kind, got string, want float64) {
				if number, err := strconv.ParseFloat(got, 64); err != nil || math.Abs(number-want) > 2 {
					t.Errorf("%s, %s: %s has %q, and the stopwatch %.2f ms", name, kind, where, got, want)
				}
			}
			var summary struct{ Models []Summary }
			must(t, json.Unmarshal([]byte(readFile(t, folder, SummaryFile)), &summary))
			for kind, title := range map[string]string{hapticKind: "rumble", "grab": "grab"} {
				act, own, others := summary.Models[0].Act(kind), watch.times["own_"+kind].sorted(), watch.times[kind].sorted()
				if len(own) != rounds || len(others) != 2*rounds || act.Others.N != rounds {
					t.Fatalf("%s: of %d of kind %s, the stopwatch has %d and %d, and the summary %d", name, rounds, kind, len(own), len(others), act.Others.N)
				}
				_, table, _ := strings.Cut(readFile(t, folder, ReportFile), "<h3>"+title+"</h3>")
				cells := regexp.MustCompile(`<td>([^ <]*)`).FindAllStringSubmatch(table, 4)
				agree("the report", "own "+kind, cells[1][1], own.at(0.5))
				agree("the report", kind, cells[3][1], others.at(0.5))
				agree("the summary", "own "+kind, fmt.Sprint(act.Own.P50), own.at(0.5))
				agree("the summary", kind+" p99", fmt.Sprint(act.Others.P99), others.at(0.99))
				t.Logf("%s, %s: %.2f ms at the doer and %.2f at the others; the report has %s and %s", name, kind, own.at(0.5), others.at(0.5), cells[1][1], cells[3][1])
			}
			rows, err := csv.NewReader(strings.NewReader(readFile(t, folder, experiment.TrialsFile))).ReadAll()
			must(t, err)
			columns := map[string][]string{"haptic": {hapticKind}, "own_haptic": {"own_haptic"}, "input": {"grab"}, "own_input": {"own_grab"}}
			if !model.Named(name).Owned {
				// Only these send releases, and nothing but acts.
				columns["input"], columns["own_input"], columns["achieved"] = []string{"grab", "release"}, []string{"own_grab", "own_release"}, []string{hapticKind, "grab", "release"}
			}
			for column, kinds := range columns {
				var all values
				for _, kind := range kinds {
					all = append(all, watch.times[kind]...)
				}
				mean, _ := meanOfMeans(all)
				agree("trials.csv", column, rows[1][slices.Index(rows[0], column+"_delay_ms")], float64(mean))
			}
		})
	}
}

// Half the gap between the way up and the way down is an error in a player's clock that nothing can see.
func TestUnequalLastHopsAreSkew(t *testing.T) {
	atRelay(t, func(t *testing.T, config Config, _ *relay.Relay) {
		config.Models, config.Players, config.Duration = nil, 2, time.Second
		config.LastHop = Hops{Range{2 * time.Millisecond, 18 * time.Millisecond}, Range{2 * time.Millisecond, 2 * time.Millisecond}}
		result, err := Run(t.Context(), config)
		must(t, err)
		if skew := result.Summaries()[0].Skew; skew.P50 < 7 || skew.P50 > 9 {
			t.Errorf("the skew is %+v", skew)
		} else {
			t.Logf("the skew is %+v", skew)
		}
	})
}

func TestIntervalsAreTheTextbooks(t *testing.T) {
	var ranks values
	for i := range 100 {
		ranks = append(ranks, float64(i+1))
	}
	_, mean := meanOfMeans(values{9, 10, 11})
	for name, pair := range map[string][2]Interval{
		"the median of 100": {ranks.spread().Interval, {40, 61}},
		"the median of 6":   {ranks[:6].spread().Interval, {1, 6}},
		"a mean of 3":       {mean, {7.52, 12.48}},
		"8 of 10":           {wilson(8, 10), {0.49, 0.94}},
	} {
		if got, want := pair[0], pair[1]; !(math.Abs(float64(got[0]-want[0])) < 0.01 && math.Abs(float64(got[1]-want[1])) < 0.01) {
			t.Errorf("%s: got %v, want %v", name, got, want)
		}
	}
	if ranks[:5].spread().Interval[0].Measured() {
		t.Error("five values have an interval")
	}
}
