package experiment

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
	"strconv"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	workedStudy = "../../../docs/study/handover.toml"
	shortStudy  = `version = 1
participants = 2
time_limit = "15s"
record = false
consent = ["First page", "Second page"]
[[condition]]
name = "only"
[[question]]
name = "mood"
text = "How was it?"
scale = [-1, 1]
[[question]]
name = "remarks"
text = "Anything else?"
`
)

// lab is a room on virtual time, which people join by their links.
type lab struct {
	*testing.T
	relay  *relay.Relay
	join   func(invite string) *client.Client
	seat   func(id string) bots.Seat
	plan   *Plan
	folder string
}

func inLab(t *testing.T, plan *Plan, test func(l lab)) {
	folder := t.TempDir()
	synctest.Test(t, func(t *testing.T) {
		computer, hop := emulate.InMemory(), emulate.LastHop{Delay: time.Millisecond}
		r, err := relay.Start(t.Context(), relay.Config{Machine: computer, Site: "NYC", Listen: "127.0.0.1:7650", World: "../../../docs/study/table.toml"})
		must(t, err)
		defer time.Sleep(time.Minute)
		defer r.Close()
		var joined []*client.Client
		defer func() {
			for _, c := range joined {
				c.Close()
			}
		}()
		test(lab{t, r, func(invite string) *client.Client {
			c, err := client.Join(emulate.WithLastHop(t.Context(), hop), invite, client.Options{Machine: computer, Name: "A real name"})
			must(t, err)
			joined = append(joined, c)
			return c
		}, func(id string) bots.Seat {
			return bots.Seat{Invite: client.WithName(r.Invite(), id), Machine: computer, LastHop: hop}
		}, plan, folder})
	})
}

// host runs the group G1, and returns a function that ends the host as a crash does and gives Run's result.
func (l lab) host() (session *Session, stop func() error) {
	host := l.join(l.relay.HostInvite())
	session, err := Start(host, l.plan, "G1", l.folder)
	must(l.T, err)
	ctx, cancel := context.WithCancel(l.Context())
	result := make(chan error, 1)
	go func() { result <- session.Run(ctx, func(State) {}) }()
	return session, func() error {
		cancel()
		host.Close()
		err := <-result
		for _, room := range session.venue.(*tour).rooms {
			room.Close()
		}
		return err
	}
}

func (l lab) until(what string, done func() bool) {
	l.Helper()
	for start := time.Now(); !done(); time.Sleep(pollEvery) {
		if time.Since(start) > time.Minute {
			l.Fatal("gave up waiting for", what)
		}
	}
}

func (l lab) answer(id, text string, people ...*client.Client) {
	l.Helper()
	for _, c := range people {
		l.until("the page "+id, func() bool { return c.Status().Question.GetId() == id })
		c.Answer(id, text)
	}
}

func column(rows []map[string]string, name string) (cells []string) {
	for _, row := range rows {
		cells = append(cells, row[name])
	}
	return cells
}

func TestBotsGoThroughTheWorkedStudy(t *testing.T) {
	plan, err := Load(workedStudy)
	must(t, err)
	must(t, plan.CheckRehearsal(plan.Participants))
	// The practice and the two extremes are enough here.
	plan.Conditions, plan.Record = []Condition{plan.Conditions[1], plan.Conditions[8]}, false
	inLab(t, plan, func(l lab) {
		seats := []bots.Seat{l.seat("G1-1"), l.seat("G1-2")}
		seats[0].Invite = client.WithName(l.relay.HostInvite(), "G1-1")
		crowd, err := bots.Start(l.Context(), bots.Config{Seats: seats, AllSimulate: true})
		must(l.T, err)
		defer crowd.Close()
		for _, bot := range crowd.Bots() {
			go answerAtRandom(l.Context(), bot.Client, rand.New(rand.NewPCG(1, 1)))
		}
		session, err := Start(crowd.Bots()[0].Client, plan, "G1", l.folder)
		must(l.T, err)
		must(l.T, errors.Join(session.Run(l.Context(), func(State) {}), session.Close()))

		trials := readSheet(l.T, l.folder, TrialsFile)
		if !slices.Equal(column(trials, "block"), []string{"0", "1", "1"}) || slices.ContainsFunc(trials, func(row map[string]string) bool { return row["outcome"] != completed }) {
			l.Fatal("the trials are", trials)
		}
		if got, _ := strconv.ParseFloat(trials[2]["input_delay_ms"], 64); got < 800 || got > 850 {
			l.Errorf("800 ms were %v", got)
		}
		// Both hand over, and one fits. Each consents, reads, gets ready three times, rates two trials and answers twice more.
		if steps, answers := readSheet(l.T, l.folder, StepsFile), readSheet(l.T, l.folder, AnswersFile); len(steps) != 3*3 || len(answers) != 2*9 {
			l.Errorf("the steps are %v, and the answers %v", steps, answers)
		}
	})
}

func TestAStudyGoesOnThroughCrashesAndKeepsItsAnswersFromOtherParticipants(t *testing.T) {
	plan, err := Parse(shortStudy)
	must(t, err)
	inLab(t, plan, func(l lab) {
		link := func(id string) string { return client.Links(l.seat(id).Invite)[0] }
		_, crash := l.host()
		one, two := l.join(link("G1-1")), l.join(link("G1-2"))
		one.Listen(client.Listener{Answer: func(view.PlayerID, *pb.Answer) { l.Error("a participant was told an answer") }})
		l.answer("0/consent-1", goOn, one, two)
		l.answer("0/consent", "Perhaps", one)
		l.answer("0/consent", agree, two)
		time.Sleep(time.Second)
		_ = crash()
		// This is given while there is no host.
		l.answer("0/consent", agree, one)
		session, crash := l.host()
		l.answer("0/ready", "I am ready", one, two)
		l.until("the trial", func() bool { return session.State().Running })
		two.Close()
		l.until("its interruption", func() bool { return strings.Contains(session.State().Awaited, "G1-2 to join") })
		two = l.join(link("G1-2"))
		l.answer("0/ready", "I am ready", one, two)
		l.answer("1/mood", "-1", one, two)
		l.answer("1/remarks", "=SUM(A1)", one)
		time.Sleep(time.Second)
		_ = crash()
		_, crash = l.host()
		l.answer("1/remarks", "", two)
		l.answer("-1/end", "Close", one, two)
		time.Sleep(time.Second)
		must(l.T, crash())

		answers := slices.DeleteFunc(readSheet(l.T, l.folder, AnswersFile), func(row map[string]string) bool { return row["participant"] != "G1-1" || row["question"] == "ready" })
		if got := column(answers, "answer"); !slices.Equal(got, []string{goOn, agree, "-1", "'=SUM(A1)"}) {
			l.Error("the first participant's answers are", got)
		}
		if got := column(readSheet(l.T, l.folder, TrialsFile), "outcome"); !slices.Equal(got, []string{interrupted, timedOut}) {
			l.Error("the trials ended", got)
		}
		if got := column(readSheet(l.T, l.folder, PlayersFile), "player"); !slices.Equal(got, []string{"G1-1", "G1-2", "G1-1", "G1-2"}) {
			l.Error("the players are", got)
		}
		if _, err := Start(l.join(l.relay.HostInvite()), plan, "G1", l.folder); err == nil {
			l.Error("a group that had finished began again")
		}
	})
}

func TestNoTrialRunsWithoutEveryonesConsent(t *testing.T) {
	plan, err := Parse(shortStudy)
	must(t, err)
	inLab(t, plan, func(l lab) {
		_, stop := l.host()
		one, two := l.join(l.seat("G1-1").Invite), l.join(l.seat("G1-2").Invite)
		l.answer("0/consent-1", goOn, one, two)
		l.answer("0/consent", agree, one)
		l.answer("0/consent", refuse, two)
		l.answer("-1/end", "Close", one, two)
		if err := stop(); !errors.Is(err, errRefused) || len(readSheet(l.T, l.folder, TrialsFile)) > 0 {
			l.Error("it ended with", err)
		}
		_, stop = l.host()
		l.answer("0/consent", agree, two)
		_ = stop()
	})
}

func TestADesignOrdersItsTrialsAndPages(t *testing.T) {
	plan, err := Parse(`version = 1
participants = 1
blocks = 2
repetitions = 2
break = "30s"
practice = "B"
condition = [{name = "a"}, {name = "b"}]
question = [{name = "c", text = "?", after = "condition"}, {name = "k", text = "?", after = "block"}, {name = "s", text = "?", after = "study"}]`)
	must(t, err)
	var got []string
	trials, seeds := plan.Trials(1), map[uint64]bool{}
	for i, trial := range trials {
		got, seeds[trial.Seed] = append(got, strings.ToUpper(trial.Name)), true
		for _, p := range plan.pages(trials, i+1) {
			got = append(got, strings.TrimPrefix(p.GetId(), "ready"))
		}
	}
	if got := strings.Join(strings.Fields(strings.Join(got, " ")), " "); got != "B A A c B B c k break B B c A A c k s" || len(seeds) != len(trials) {
		t.Errorf("%s, with %d seeds", got, len(seeds))
	}
	if plan.Trials(2)[3].Seed != trials[1].Seed {
		t.Error("another group has another target for the same trial")
	}
}

func TestAMistakeInAStudyIsNamed(t *testing.T) {
	const question = "participants = 2\n[[question]]\nname = 'q'\ntext = 'Why?'\n"
	for text, cause := range map[string]string{
		"consent = 'Yes?'":                                                "participants = 2",
		"[[condition]]\nname = 'b'\nworld = 'tag'":                        "participants = 2",
		"practice = 'b'":                                                  `no condition "b"`,
		"participants = 2\nbreak = '1m'":                                  "only one",
		question + "scale = 7":                                            "[1, 7]",
		question + "choices = ['a', 'a']":                                 "all different",
		question + "labels = ['low', 'high']":                             "ends of a scale",
		question + "scale = [1, 3]\nchoices=['a']":                        "not both",
		"participants = 2\nconsent = '" + strings.Repeat("x", 2000) + "'": "list of pages",
	} {
		if _, err := Parse("version = 1\n" + text + "\n[[condition]]\nname = 'a'"); err == nil || !strings.Contains(err.Error(), cause) {
			t.Errorf("%.60q gave %v", text, err)
		}
	}
}

// follower is a participant who goes wherever the host sends them, as the window and the page do.
type follower struct {
	lab
	*client.Client
}

func (f *follower) answerIn(world, id, text string) {
	f.Helper()
	f.until("the page "+id+" in "+world, func() bool {
		if to := f.Status().MovedTo; to != "" {
			next := f.join(to)
			f.Close()
			f.Client = next
		}
		return f.Status().Question.GetId() == id && f.Stage().Title == world
	})
	f.Answer(id, text)
}

func TestParticipantsFollowAStudyFromWorldToWorldThroughCrashes(t *testing.T) {
	plan, err := Parse(`version = 1
participants = 1
time_limit = "2s"
record = false
consent = "Yes?"
condition = [{name = "a", world = "park"}, {name = "b"}, {name = "c", world = "tag"}]
question = [{name = "q", text = "?"}]`)
	must(t, err)
	titles := map[string]string{"a": "The park", "b": "Handover", "c": "Tag"}
	inLab(t, plan, func(l lab) {
		_, crash := l.host()
		link := l.seat("G1-1").Invite
		person := &follower{l, l.join(link)}
		person.answerIn("Handover", "0/consent", agree)
		var session *Session
		var want []string
		for i, trial := range plan.Trials(1) {
			world := titles[trial.Name]
			person.answerIn(world, fmt.Sprint(i, "/ready"), "I am ready")
			person.answerIn(world, fmt.Sprint(i+1, "/q"), "")
			if want = append(want, world); i == 0 {
				// Both start again from their links, which lead to the first room.
				time.Sleep(time.Second)
				_ = crash()
				person.Close()
				session, crash = l.host()
				person.Client = l.join(link)
			}
		}
		person.answerIn(want[2], "-1/end", "Close")
		closed := make(chan error, 1)
		time.Sleep(time.Second)
		go func() { closed <- session.Close() }()
		l.until("the way back", func() bool { return client.RoomName(person.Status().MovedTo) == "main" })
		person.Close()
		must(l.T, errors.Join(<-closed, crash()))

		if got := column(readSheet(l.T, l.folder, TrialsFile), "world"); !slices.Equal(got, want) {
			l.Errorf("the trials were in %v, and not in %v", got, want)
		}
		if rooms, err := l.join(link).Lobby().Rooms(l.Context(), l.relay.HostInvite()); err != nil || len(rooms) != 1 {
			l.Error("the rooms that are left are", rooms, err)
		}
	})
}
