package app

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"time"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
)

func TestLabChangesTheRoomForEveryoneWithABanner(t *testing.T) {
	r := startRelay(t, relay.Config{})
	host, guest := player(t, r.HostInvite(), "ana"), player(t, r.Invite(), "ben")
	host.tap(desk.Menu)
	host.click("Lab")
	host.click("model/eventual")
	host.click("Loss")
	host.key(ebiten.KeyEscape)
	host.sees("Lab: model eventual · 5% loss")
	guest.sees("Lab: model eventual · 5% loss")

	host.tap(desk.Menu)
	host.click("Lab")
	host.click("Back to usual")
	host.until("the usual room", func() bool { guest.idle(); return !strings.Contains(guest.screen(), "Lab:") })
}

func TestExperimentRunsFromTheMenuAndHidesItsConditions(t *testing.T) {
	r, dir := startRelay(t, relay.Config{}), t.TempDir()
	write(t, filepath.Join(dir, "study.toml"), studyFile)
	host, guest := player(t, r.HostInvite(), "ana"), player(t, r.Invite(), "ben")
	guest.tap(desk.Plots)
	guest.sees("Input round trip")

	host.tap(desk.Menu)
	host.click("Lab")
	host.click("Experiment")
	host.fill("path", filepath.Join(dir, "study.toml"))
	host.key(ebiten.KeyEnter)
	host.fill("group", "g1")
	host.click("Begin with this group")
	host.click("Next trial")
	guest.until("the trial", func() bool { return guest.room.status.Conditions.GetTrial() != 0 })
	for _, secret := range []string{"Input round trip", " ms", "Lab:"} {
		if strings.Contains(guest.screen(), secret) {
			t.Errorf("a participant sees %q in: %s", secret, guest.screen())
		}
	}
	host.click("End this trial")
	host.click("Finish the group")
	host.sees("Begin with this group")
	if trials, err := os.ReadFile(filepath.Join(dir, "study-results", "trials.csv")); !strings.Contains(string(trials), "g1") {
		t.Errorf("trials.csv is %q, %v", trials, err)
	}
}

func TestRecordingIsSeenByAllAndPlaysFromTheLobby(t *testing.T) {
	invite := startRelay(t, relay.Config{}).Invite()
	u := newUser(t, t.TempDir(), Options{Invite: invite, Name: "ana"})
	u.until("the room", func() bool { return u.room != nil })
	guest := player(t, invite, "ben")
	u.tap(desk.Menu)
	u.click("Record")
	u.click("record")
	u.click("Recordings of this room may have my voice and video")
	guest.sees("Being recorded by ana")
	u.until("consent", func() bool { return u.room.me.Consents })
	u.sees("0:01")
	u.click("record")
	name := filepath.Base(u.room.recording.saved)
	u.click("Leave the room")

	u.click("Watch a recording…")
	u.click("file/" + name)
	u.sees("ana's eyes")
	u.click("timeline")
	u.tap(desk.Camera)
	u.sees("ben's eyes")
	if eyes := headOf(u.room.view.Player(guest.room.me.ID)); u.room.play.Camera.Pose != eyes {
		t.Errorf("the camera is at %v, and ben's head at %v", u.room.play.Camera.Pose, eyes)
	}
	u.tap(desk.Camera)
	u.sees("Free camera")
	u.idle()
	if head := headOf(u.room.view.Player(guest.room.me.ID)); u.room.play.Camera.Position.Sub(head.Position).Len() < 1 {
		t.Error("the free camera starts inside a head")
	}
}

func TestRecordFlagThatCannotBeHonouredEndsTheApp(t *testing.T) {
	u := newUser(t, "", Options{Invite: startRelay(t, relay.Config{}).Invite(), Record: filepath.Join(t.TempDir(), "no", "such.tandem")})
	u.until("the failure", func() bool { return u.fatal != nil })
}

func TestARumbleIsOnTimeOnlyIfItReachesEverySiteWithinTheDelay(t *testing.T) {
	p := pulse{delay: 65 * time.Millisecond}
	for _, last := range []time.Duration{60 * time.Millisecond, 66 * time.Millisecond, 0} {
		p.judge([]bots.Arrival{{Received: time.Millisecond}, {Received: last}})
	}
	if p.count != 3 || p.onTime != 1 {
		t.Errorf("%d of %d were on time", p.onTime, p.count)
	}
}

const studyFile = `version = 1
title = "Delay"
record = false
hide = ["metrics", "notices", "ghosts"]

[[condition]]
name = "slow"
delay = "200ms"
`

func TestAStudyAsksItsQuestionsInTheWindow(t *testing.T) {
	r, dir := startRelay(t, relay.Config{}), t.TempDir()
	write(t, filepath.Join(dir, "study.toml"), `version = 1
participants = 1
condition = [{name = "a"}]
question = [{name = "hand", text = "Which hand?", choices = ["Left", "Right"], after = "consent"}, {name = "job", text = "Your job?", after = "consent"}]`)
	host := player(t, r.HostInvite(), "ana")
	host.tap(desk.Menu)
	host.click("Lab")
	host.click("Experiment")
	host.fill("path", filepath.Join(dir, "study.toml"))
	host.key(ebiten.KeyEnter)
	host.fill("group", "g1")
	host.click("Begin with this group")
	host.sees("Waiting for g1-1 to join")

	guest := player(t, client.WithName(r.Invite(), "g1-1"), "ben")
	guest.sees("Which hand?")
	guest.tap(desk.Menu)
	guest.click("answer/Left")
	guest.click("Next")
	guest.fill("Your answer", "Fitter")
	guest.click("Next")
	guest.sees("Trial 1 of 1")
	guest.click("Next")
	guest.until("the trial", func() bool { return guest.room.status.Conditions.GetTrial() != 0 && guest.room.play.page == noPage })
	host.click("Finish the group")
	host.sees("Begin with this group")
	if answers, err := os.ReadFile(filepath.Join(dir, "study-results", "answers.csv")); !strings.Contains(string(answers), "g1-1,1,hand,Left") || !strings.Contains(string(answers), "job,Fitter") {
		t.Errorf("answers.csv is %q, %v", answers, err)
	}
}
