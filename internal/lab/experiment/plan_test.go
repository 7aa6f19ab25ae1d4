package experiment

import (
	"fmt"
	"strings"
	"testing"

	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

const everySetting = `version = 1
title = "Every setting"
hide = ["metrics", "ghosts"]

[[condition]]
name = "all"
model = "predicted"
latency = "20ms"
jitter = "5ms"
loss_percent = 2
second_order = true
threshold_mm = 50
heartbeat = "2s"
convergence = "curve"
sending = "destinations"

[[condition]]
name = "held"
delay = "100 ms"
loss_percent = 0.04

[[condition]]
name = "turns"
model = "total"
acknowledged = true
time_to_act = "50ms"

[[condition]]
name = "rate"
model = "eventual"
rate_hz = 20
`

func TestEverySettingReachesTheRoom(t *testing.T) {
	plan, err := Parse(everySetting)
	if err != nil {
		t.Fatal(err)
	}
	for i, want := range []*pb.Conditions{{
		Model: "predicted", LatencyUs: 20_000, JitterUs: 5000, LossPermille: 20,
		SecondOrder: true, ThresholdMm: 50, HeartbeatUs: 2_000_000, Convergence: pb.Convergence_CONVERGENCE_CURVE, Sending: pb.Sending_SENDING_DESTINATIONS,
	}, {DelayUs: 100_000, LossPpm: 400}, {Model: "total", Acknowledged: true, ActUs: 50_000}, {Model: "eventual", RateHz: 20}} {
		want.HideMetrics, want.HideGhosts = true, true
		if got := plan.Conditions[i].Settings; !proto.Equal(got, want) || !plan.Record || plan.TimeLimit != defaultTimeLimit {
			t.Errorf("got %v in %+v", got, plan)
		}
	}
}

func TestMistakesAreNamed(t *testing.T) {
	for _, c := range []struct{ old, new, want string }{
		{"jitter", "jiter", `line 9: this "condition" has no key "jiter"`},
		{`"20ms"`, "20", "is not a length of time"},
		{`"20ms"`, `"soon"`, `line 8: "soon" is not a length of time`},
		{`"20ms"`, `"2s"`, `condition 1, "all": the added latency is 2000 ms, and must be from 0 to 1000`},
		{`"predicted"`, `"psychic"`, `there is no model "psychic"`},
		{`"curve"`, `"bend"`, "one of linear, snap, curve"},
		{`"ghosts"`, `"hands"`, "one of metrics, notices, ghosts"},
		{"= 2\n", "= nan\n", "must be from 0 to 100, not nan"},
		{`name = "all"`, "", "a name of its own"},
		{"version = 1", "version = 2", "update Tandem"},
		{"version = 1", "", "version = 1"},
		{"[[condition]]", "[[condition]", "line 5"},
		{`"100 ms"`, `"0ms"`, "the delay is 0 ms"},
		{`"100 ms"`, `"1ns"`, "finer than a microsecond"},
		{"rate_hz = 20", "rate_hz = 0", "cannot be 0"},
		{"= 50\n", "= 0\n", "cannot be 0"},
		{`"2s"`, `"0s"`, "cannot be 0"},
		{"acknowledged = true", `delay = "200ms"`, "delay would have no effect under total"},
		{"acknowledged = true", "", "time_to_act would have no effect"},
		{`"total"`, `"relay-held"`, "acknowledged would have no effect"},
		{`"eventual"`, `"predicted"`, "rate_hz would have no effect"},
		{`"predicted"`, `"eventual"`, "threshold_mm would have no effect"},
		{"rate_hz = 20", `heartbeat = "1s"`, "heartbeat would have no effect"},
		{"rate_hz = 20", `sending = "twines"`, "sending would have no effect"},
		{"rate_hz = 20", `convergence = "snap"`, "convergence would have no effect"},
		{`"destinations"`, `"twines"`, "second_order would have no effect"},
		{"rate_hz = 20", `pose_delay = "1ms"`, "send poses with the rest of an avatar"},
		{"rate_hz = 20", `up = "1001ms"`, "the latency up is 1001 ms"},
		{"rate_hz = 20", "[[condition.player]]\nup = \"1ms\"", "seat"},
		{"rate_hz = 20", "player = [{seat = 2}, {seat = 2}]", "seat 2 is given twice"},
		{"rate_hz = 20", `player = [{seat = 2, delay = "90ms"}]`, "needs the model synchronous"},
		{"loss_percent = 0.04", "model = 'synchronous'\nplayer = [{seat = 2, delay = '90ms'}]", "cannot be ahead of the room"},
		{"loss_percent = 0.04", "model = 'synchronous'\nhaptic_delay = '90ms'", "haptics come with the inputs"},
		{"loss_percent = 0.04", "model = 'relay-held'\npose_delay = '90ms'", "the relay holds poses"},
		{`"100 ms"`, "'800ms'\nlag_compensation = true", "rewinds at most 600 ms"},
		{"title", strings.Repeat("\n", maxBytes) + "title", "at most 512 KiB"},
	} {
		if _, err := Parse(strings.Replace(everySetting, c.old, c.new, 1)); err == nil || !strings.Contains(err.Error(), c.want) {
			t.Errorf("with %q: got %v, want %q", c.new, err, c.want)
		}
	}
}

func TestAWorldThatCannotRunThePlanIsRefused(t *testing.T) {
	for world, want := range map[string]string{"nowhere.toml": "there is no world", "arena": "cannot run the model predicted", "park": ""} {
		plan, err := Parse(fmt.Sprintf("world = %q\n%s", world, everySetting))
		must(t, err)
		if err := plan.CheckWorld(); (err == nil) != (want == "") || !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%s: got %v, want %q", world, err, want)
		}
	}
}

func TestOrdersBalancePlacesAndCarryOver(t *testing.T) {
	for n := 2; n <= 7; n++ {
		plan := new(Plan)
		for i := range n {
			plan.Conditions = append(plan.Conditions, Condition{Name: fmt.Sprint(i)})
		}
		counts := map[string]int{}
		for row := 1; row <= plan.Orders(); row++ {
			order := plan.Order(row)
			for place, condition := range order {
				if counts[fmt.Sprint(condition.Name, " at ", place)]++; place > 0 {
					counts[condition.Name+" after "+order[place-1].Name]++
				}
			}
		}
		for what, count := range counts {
			if count != plan.Orders()/n || len(counts) != n*n+n*(n-1) {
				t.Errorf("of %d conditions, %s comes %d times", n, what, count)
			}
		}
	}
}

func FuzzPlan(f *testing.F) {
	f.Add(everySetting)
	f.Fuzz(func(t *testing.T, text string) {
		if plan, err := Parse(text); err == nil && len(plan.Order(1)) != len(plan.Conditions) {
			t.Error("an order leaves out a condition")
		}
	})
}
