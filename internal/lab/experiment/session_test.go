package experiment

import (
	"encoding/csv"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	twoConditions = `version = 1
time_limit = "20s"
hide = ["metrics"]
[[condition]]
name = "near"
delay = "40ms"
[[condition]]
name = "=far"
delay = "120ms"
latency = "15ms"
`
	muster = `version = 1
[[spawn]]
places = [[0, 0], [1.5, 0]]
[[zone]]
name = "gate"
at = [0, -6]
radius = 2
[[step]]
name = "muster"
text = "Go to the gate"
reach = "gate"
everyone = true
`
)

// withBots runs a test on virtual time, in a room of two bots of which the first is the host.
func withBots(t *testing.T, test func(t *testing.T, plan *Plan, host *client.Client, join func() *client.Client, folder string)) {
	withBotsIn(t, muster, twoConditions, test)
}

func withBotsIn(t *testing.T, worldText, planText string, test func(t *testing.T, plan *Plan, host *client.Client, join func() *client.Client, folder string)) {
	folder := t.TempDir()
	world := filepath.Join(folder, "muster.toml")
	if err := os.WriteFile(world, []byte(worldText), 0o600); err != nil {
		t.Fatal(err)
	}
	plan, err := Parse(planText)
	if err != nil {
		t.Fatal(err)
	}
	synctest.Test(t, func(t *testing.T) {
		ctx, computer := t.Context(), emulate.InMemory()
		r, err := relay.Start(ctx, relay.Config{Machine: computer, Site: "NYC", Listen: "127.0.0.1:7650", World: world})
		if err != nil {
			t.Fatal(err)
		}
		defer time.Sleep(time.Minute)
		defer r.Close()
		hop := emulate.LastHop{Delay: time.Millisecond}
		crowd, err := bots.Start(ctx, bots.Config{Seats: []bots.Seat{{Invite: r.HostInvite(), Machine: computer, LastHop: hop}, {Invite: r.Invite(), Machine: computer, LastHop: hop}}, AllSimulate: true, InOrder: true})
		if err != nil {
			t.Fatal(err)
		}
		defer crowd.Close()
		test(t, plan, crowd.Bots()[0].Client, func() *client.Client {
			guest, err := client.Join(ctx, r.Invite(), client.Options{Machine: computer, Name: "guest"})
			must(t, err)
			return guest
		}, folder)
	})
}

func readSheet(t *testing.T, folder, name string) []map[string]string {
	t.Helper()
	data, err := os.ReadFile(filepath.Join(folder, name))
	if err != nil {
		t.Fatal(err)
	}
	rows, err := csv.NewReader(strings.NewReader(string(data))).ReadAll()
	if err != nil {
		t.Fatal(err)
	}
	var records []map[string]string
	for _, row := range rows[1:] {
		record := map[string]string{}
		for i, column := range rows[0] {
			record[column] = row[i]
		}
		records = append(records, record)
	}
	return records
}

func must(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func runTrial(t *testing.T, s *Session) {
	t.Helper()
	must(t, s.Next())
	for s.State().Running {
		time.Sleep(pollEvery)
	}
}

func TestAGroupsTrialsAreTimedRecordedAndSaved(t *testing.T) {
	withBots(t, func(t *testing.T, plan *Plan, host *client.Client, join func() *client.Client, folder string) {
		guest := join()
		if _, err := Start(guest, plan, "G2", folder); err == nil {
			t.Error("a guest started an experiment")
		}
		must(t, guest.Close())
		time.Sleep(time.Second)
		s, err := Start(host, plan, "G2", folder)
		must(t, err)
		runTrial(t, s)
		if !host.Status().Conditions.GetHideMetrics() {
			t.Error("between trials, the metrics are shown")
		}
		runTrial(t, s)
		if s.Next() == nil {
			t.Error("there was a third trial")
		}
		must(t, s.Close())
		if time.Sleep(time.Second); host.Status().Conditions.GetHideMetrics() {
			t.Error("after the session, the metrics are hidden")
		}

		trials := readSheet(t, folder, TrialsFile)
		if len(trials) != 2 || trials[0]["condition"] != "'=far" || trials[1]["set_delay_ms"] != "40" {
			t.Fatal(trials)
		}
		for _, row := range trials {
			number := func(column string) float64 {
				value, err := strconv.ParseFloat(row[column], 64)
				must(t, err)
				return value
			}
			if off := number("achieved_delay_ms") - number("set_delay_ms"); off < -3 || off > 5 || number("late_share") > 0.02 || number("disconnects") != 0 ||
				row["outcome"] != completed || number("completion_s") < 1 || number("completion_s") > number("duration_s") {
				t.Error(row)
			}
			file, err := recording.Open(filepath.Join(folder, row["recording"]))
			must(t, err)
			if file.Length().Seconds() < number("completion_s") {
				t.Errorf("the recording lasts %v", file.Length())
			}
			must(t, file.Close())
		}
		steps, players := readSheet(t, folder, StepsFile), readSheet(t, folder, PlayersFile)
		if len(steps) != 4 || steps[0]["step"] != "Go to the gate" || steps[0]["player"] == steps[1]["player"] || steps[3]["at_s"] != trials[1]["completion_s"] {
			t.Error(steps)
		}
		if len(players) != 4 || players[0]["achieved_delay_ms"] == "" || players[1]["achieved_delay_ms"] == "" {
			t.Error(players)
		}
	})
}

func TestStartingAgainDoesNotShortenATrial(t *testing.T) {
	withBots(t, func(t *testing.T, plan *Plan, host *client.Client, _ func() *client.Client, folder string) {
		s, err := Start(host, plan, "G1", folder)
		must(t, err)
		must(t, s.Next())
		time.Sleep(800 * time.Millisecond)
		must(t, host.Send(&pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: "restart"}}}))
		for s.State().Running {
			time.Sleep(pollEvery)
		}
		must(t, s.Close())
		row := readSheet(t, folder, TrialsFile)[0]
		completion, _ := time.ParseDuration(row["completion_s"] + "s")
		if length := s.State().Elapsed; row["outcome"] != completed || length-completion > 3*pollEvery {
			t.Errorf("a trial of %v was %s in %v", length, row["outcome"], completion)
		}
	})
}

func TestASettingThatTheRoomsOwnModelWouldIgnoreIsRefused(t *testing.T) {
	withBotsIn(t, muster, twoConditions+"rate_hz = 5\n", func(t *testing.T, plan *Plan, host *client.Client, _ func() *client.Client, folder string) {
		if _, err := Start(host, plan, "G1", folder); err == nil || !strings.Contains(err.Error(), "rate_hz would have no effect under synchronous") {
			t.Errorf("got %v", err)
		}
	})
}

func TestInEveryModelATrialHasOneRowForEachStepAndItsPlayer(t *testing.T) {
	world, err := os.ReadFile("testdata/stack.toml")
	must(t, err)
	const plan = `version = 1
time_limit = "15s"
record = false
condition = [
	{ name = "sync" },
	{ name = "near", model = "predicted" },
	{ name = "far", model = "predicted", latency = "100ms" },
	{ name = "furthest", model = "eventual", latency = "300ms" },
]`
	for _, group := range []string{"G1", "G2", "G3", "G4"} {
		withBotsIn(t, string(world), plan, func(t *testing.T, plan *Plan, host *client.Client, _ func() *client.Client, folder string) {
			s, err := Start(host, plan, group, folder)
			must(t, err)
			for range plan.Conditions {
				runTrial(t, s)
			}
			must(t, s.Close())
			steps := readSheet(t, folder, StepsFile)
			if len(steps) != 3*len(plan.Conditions) {
				t.Fatal(group, steps)
			}
			for i, row := range steps {
				// Nobody carries a cube across in less than this, so it would be left from the trial before.
				at, _ := strconv.ParseFloat(row["at_s"], 64)
				if row["step"] != []string{"Wide", "Medium", "Narrow"}[i%3]+" target" || row["player"] == "" || at < 0.4 {
					t.Error(group, row)
				}
			}
		})
	}
}

func TestASessionGoesOnWhereItStoppedAndKeepsWhatItCouldNotSave(t *testing.T) {
	withBots(t, func(t *testing.T, plan *Plan, host *client.Client, join func() *client.Client, folder string) {
		s, err := Start(host, plan, "owls", folder)
		must(t, err)
		// A folder in the file's place stands in for a spreadsheet's lock.
		path := filepath.Join(folder, TrialsFile)
		must(t, os.Remove(path))
		must(t, os.Mkdir(path, 0o700))
		if runTrial(t, s); !strings.Contains(s.State().Problem, TrialsFile) {
			t.Errorf("the problem is %q", s.State().Problem)
		}
		must(t, os.Remove(path))
		must(t, s.Next())
		must(t, s.Close())

		s, err = Start(host, plan, "owls", folder)
		must(t, err)
		if state := s.State(); state.Trial != 1 || state.Upcoming != "=far" {
			t.Errorf("the session goes on from %+v", state)
		}
		leaver := join()
		must(t, s.Next())
		must(t, leaver.Close())
		time.Sleep(time.Second / 2)
		must(t, s.End())
		if _, err := Start(host, plan, "owls", folder); err == nil {
			t.Error("a group that was done started again")
		}
		trials := readSheet(t, folder, TrialsFile)
		if len(trials) != 3 || trials[1]["outcome"] != interrupted || trials[1]["recording"] == trials[2]["recording"] || trials[2]["disconnects"] != "1" {
			t.Error(trials)
		}
		if next, err := Start(host, plan, "hawks", folder); err != nil || next.State().Upcoming != "=far" {
			t.Error("the next group did not get the next order:", err)
		}
	})
}

func TestATrialCanBeAnalysedFromItsFiles(t *testing.T) {
	world, err := os.ReadFile("testdata/stack.toml")
	must(t, err)
	const plan = `version = 1
time_limit = "30s"
[[condition]]
name = "one is slow"
model = "total"
[[condition.player]]
seat = 2
up = "20ms"
down = "150ms"`
	withBotsIn(t, string(world), plan, func(t *testing.T, plan *Plan, host *client.Client, _ func() *client.Client, folder string) {
		// The first release wrote these, and they must still be added to.
		must(t, os.WriteFile(filepath.Join(folder, StepsFile), []byte("group,trial,condition,step,player,site,at_s\nG0,1,old,Wait,ana,NYC,1.00\n"), 0o600))
		s, err := Start(host, plan, "G1", folder)
		must(t, err)
		must(t, s.Next())
		var live []byte
		for s.State().Running && !strings.Contains(string(live), `"step"`) {
			time.Sleep(pollEvery)
			live, _ = os.ReadFile(filepath.Join(folder, MarkersFile))
		}
		if !strings.HasPrefix(string(live), `{"marker":"trial_started"`) || strings.Contains(string(live), "trial_ended") {
			t.Errorf("during the trial, the markers are %s", live)
		}
		for s.State().Running {
			time.Sleep(pollEvery)
		}
		must(t, s.Close())
		number := func(row map[string]string, column string) float64 {
			value, err := strconv.ParseFloat(row[column], 64)
			must(t, err)
			return value
		}
		between := func(row map[string]string, column string, least, most float64) {
			if value := number(row, column); value < least || value > most {
				t.Errorf("%s should be from %g to %g in %v", column, least, most, row)
			}
		}
		players, steps := readSheet(t, folder, PlayersFile), readSheet(t, folder, StepsFile)
		between(players[0], "pose_delay_ms", 20, 25)
		between(players[1], "pose_delay_ms", 150, 155)
		if players[1]["seat"] != "2" || players[1]["added_down_ms"] != "150" || players[1]["voice_delay_ms"] != "" || players[1]["late_share"] != "" || len(steps) != 4 || steps[0]["step"] != "Wait" {
			t.Fatal(players, steps)
		}
		live, _ = os.ReadFile(filepath.Join(folder, MarkersFile))
		if lines := strings.Split(strings.TrimSpace(string(live)), "\n"); len(lines) != 5 || !strings.Contains(lines[1], steps[1]["utc"]) || !strings.Contains(lines[4], `"outcome":"completed"`) {
			t.Errorf("the markers are %s", live)
		}

		file, err := recording.Open(filepath.Join(folder, readSheet(t, folder, TrialsFile)[0]["recording"]))
		must(t, err)
		defer file.Close()
		export := filepath.Join(folder, "export")
		_, err = file.Export(t.Context(), export, func(err error) { t.Error(err) })
		must(t, err)
		for _, row := range readSheet(t, export, "holds.csv") {
			if row["action"] == "took" {
				between(row, "made_s", number(row, "t_s")-0.2, number(row, "t_s")-0.001)
				between(row, "received_s", number(row, "made_s"), number(row, "t_s"))
			}
		}
		fitted := slices.DeleteFunc(readSheet(t, export, "placements.csv"), func(row map[string]string) bool { return row["fitted"] != "1" || number(row, "t_s") < 0.2 })
		if holds := readSheet(t, export, "holds.csv"); len(fitted) != 3 || len(holds) < 6 || holds[0]["action"] != "took" {
			t.Fatal(fitted, holds)
		}
		for _, row := range fitted {
			between(row, "error_m", 0.01, 1)
			between(row, "target_x", 1.5, 1.5)
		}
		placed, _ := time.Parse(time.RFC3339, fitted[0]["utc"])
		if done, _ := time.Parse(time.RFC3339, steps[1]["utc"]); done.Sub(placed).Abs() > 20*time.Millisecond {
			t.Errorf("the cube was placed at %v, and its step done at %v", placed, done)
		}
		path := slices.DeleteFunc(readSheet(t, export, "things.csv"), func(row map[string]string) bool { return row["thing_name"] != "cube-1" })
		if last := path[len(path)-1]; !slices.ContainsFunc(path, func(row map[string]string) bool { return number(row, "x") < number(last, "x")-1 }) {
			t.Errorf("the cube did not cross the room: %v", path)
		}

		dictionary, err := os.ReadFile("../../../docs/data.md")
		must(t, err)
		for _, pattern := range []string{"*.csv", "export/*.csv"} {
			paths, _ := filepath.Glob(filepath.Join(folder, pattern))
			for _, path := range paths {
				data, _ := os.ReadFile(path)
				header, _, _ := strings.Cut(string(data), "\n")
				// A family of columns is described once, with a capital word for what differs.
				header = regexp.MustCompile(`\b(own_)?(input|haptic|pose|voice)_`).ReplaceAllString(header, "KIND_")
				for column := range strings.SplitSeq(regexp.MustCompile(`\b(head|left|right)_`).ReplaceAllString(header, "PART_"), ",") {
					if !strings.Contains(string(dictionary), "`"+column+"`") {
						t.Errorf("docs/data.md lacks the column %s of %s", column, filepath.Base(path))
					}
				}
			}
		}
	})
}

func TestASeatStaysWithItsPlayer(t *testing.T) {
	v := &view.View{Players: []view.Player{{ID: 3}, {ID: 7}, {ID: 8, Away: true}, {ID: 9}, {ID: 11}}}
	if got := reseat([]view.PlayerID{3, 5, 7}, v); !slices.Equal(got, []view.PlayerID{3, 9, 7, 11}) {
		t.Error(got)
	}
}
