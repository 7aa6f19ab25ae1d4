//go:build full

package main

import (
	"flag"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/internal/lab/condition"
	"github.com/tandem-vr/tandem/internal/lab/experiment"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

var wholeStudy = flag.Bool("whole-study", false, "take two browsers through every trial of the worked study")

// handOver does the worked study's task with two mice and keyboards, by what the host sees of it.
func handOver(t *testing.T, host *client.Client, people []*chromium.Browser, ids []string, lag time.Duration, running func() bool) {
	look := func() *view.View { v := new(view.View); host.View(v); return v }
	cube := func() mgl32.Vec3 { return look().Things[0].Position }
	for i, b := range people {
		player := func() view.Player {
			players := look().Players
			return players[slices.IndexFunc(players, func(p view.Player) bool { return p.Name == ids[i] })]
		}
		b.Until(`!document.querySelector("#menu[open]")`)
		drag := lockMouse(b)
		approach := func(at func() mgl32.Vec3) {
			face(t, player, at, lag, drag)
			if to := at().Sub(player().Position); math.Hypot(float64(to[0]), float64(to[2])) > 2 {
				b.Drive("await page.keyboard.press('w', {delay: 400})")
				time.Sleep(lag)
			}
		}
		await.Until(t, ids[i]+" to hold the cube", func() bool {
			approach(cube)
			face(t, player, cube, lag, drag)
			click(b)
			time.Sleep(lag)
			if player().Holds[view.Right] != 0 {
				return true
			}
			b.Drive("await page.keyboard.press('q')")
			return false
		})
		if i == 1 {
			b.Screenshot("study-trial")
			target := look().Board.Goals[0].Position
			await.Until(t, "the cube to fit", func() bool {
				if !look().Board.Done {
					approach(func() mgl32.Vec3 { return target })
				}
				return !running()
			})
		}
	}
}

func TestFullTwoBrowsersDoTheWorkedStudy(t *testing.T) {
	plan := must(experiment.Load("../../../docs/study/handover.toml"))
	if !*wholeStudy {
		// With a world of its own, the condition has the browsers follow to another room.
		plan.Practice, plan.Conditions = nil, plan.Conditions[2:3]
		plan.Conditions[0].World = plan.World
	}
	r, folder := openRoom(t, relay.Config{World: plan.World}), t.TempDir()
	session := must(experiment.Start(r.Client, plan, "G1", folder))
	defer session.Close()
	result := make(chan error, 1)
	go func() { result <- session.Run(t.Context(), func(experiment.State) {}) }()

	people := []*chromium.Browser{chromium.Start(t, chromium.Desk), chromium.Start(t, chromium.Desk)}
	for i, b := range people {
		b.Open(must(client.Link(client.WithName(r.link, session.Participants()[i]))))
		b.Press("Enter")
	}
	all := func(page string, buttons ...string) {
		t.Helper()
		for i, b := range people {
			b.Sees(page)
			for _, button := range buttons[:len(buttons)-1] {
				b.Press(button)
			}
			b.Screenshot("study-" + strings.Fields(page)[0] + session.Participants()[i])
			b.Press(buttons[len(buttons)-1])
		}
	}
	all("Your movements and answers", "I agree", "Next")
	all("Be as quick as you can", "Continue")
	host := r.Client
	for i, trial := range plan.Trials(1) {
		all("It starts when everyone is ready", "I am ready")
		await.Until(t, "the trial", func() bool { return session.State().Running })
		if trial.World != "" {
			host = must(client.Join(t.Context(), must(client.Rooms(t.Context(), r.Invite()))[1].HostInvite, client.Options{Observer: true}))
			defer host.Close()
		}
		lag := 400*time.Millisecond + condition.Longest(trial.Settings)/2
		handOver(t, host, people, session.Participants(), lag, func() bool { return session.State().Running })
		if state := session.State(); state.Outcome != "completed" {
			t.Errorf("trial %d has %s", i+1, state.Outcome)
		} else {
			t.Log(trial.Name, "took", state.Elapsed)
		}
		if trial.Block > 0 {
			all("How much delay", "6", "Next")
		}
	}
	all("What did you use?", "A touch screen", "Next")
	for _, b := range people {
		b.Sees("cope with the delay")
		b.Fill(".question input", guestName)
		b.Press("Next")
	}
	all("That was all", "Close")
	r.check(<-result)
	r.check(session.Close())
	answers := string(must(os.ReadFile(filepath.Join(folder, experiment.AnswersFile))))
	for _, want := range []string{"G1-1,1,consent,I agree", "G1-2,2,noticed,6", "G1-2,2,remarks," + guestName} {
		if !strings.Contains(answers, want) {
			t.Errorf("there is no %s in\n%s", want, answers)
		}
	}
}
