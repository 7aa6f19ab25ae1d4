//go:build full

package main

import (
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/internal/lab/experiment"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
)

func TestFullTwoBrowsersAnswerTheWorkedStudy(t *testing.T) {
	plan := must(experiment.Load("../../../docs/study/handover.toml"))
	plan.Practice, plan.Conditions = nil, plan.Conditions[:1]
	r, folder := openRoom(t, relay.Config{World: plan.World}), t.TempDir()
	session := must(experiment.Start(r.Client, plan, "G1", folder))
	defer session.Close()
	result := make(chan error, 1)
	go func() { result <- session.Run(t.Context(), func(experiment.State) {}) }()

	people := []*chromium.Browser{chromium.Start(t, chromium.Desk), chromium.Start(t, chromium.Phone)}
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
	all("Trial 1 of 1", "I am ready")
	await.Until(t, "the trial", func() bool { return session.State().Running })
	people[0].Until(`!document.querySelector("#menu[open]")`)
	people[0].Screenshot("study-trial")
	r.check(session.End())
	all("How much delay", "6", "Next")
	all("What did you use?", "A touch screen", "Next")
	for _, b := range people {
		b.Sees("cope with the delay")
		b.Fill(".question input", guestName)
		b.Press("Next")
	}
	all("That was all", "Close")
	r.check(<-result)
	answers := string(must(os.ReadFile(filepath.Join(folder, experiment.AnswersFile))))
	for _, want := range []string{"G1-1,1,consent,I agree", "G1-2,2,noticed,6", "G1-2,2,remarks," + guestName} {
		if !strings.Contains(answers, want) {
			t.Errorf("there is no %s in\n%s", want, answers)
		}
	}
}
