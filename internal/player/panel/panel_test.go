package panel

import (
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestNoticesWaitOutABlip(t *testing.T) {
	var n Notices
	start := time.Unix(1, 0)
	said := func(after time.Duration, s client.Status) (all string) {
		for _, one := range append(n.Warnings(start.Add(after), Room{Status: &s}), n.Recent(start.Add(after))...) {
			all += one.Text
		}
		return all
	}
	slow := client.Status{Connected: true, Delay: 65 * time.Millisecond, NeededDelay: 90 * time.Millisecond, Behind: true}
	if got := said(0, slow) + said(time.Second, slow); got != "" {
		t.Errorf("a blip got %q", got)
	}
	if got := said(lasting, slow); !strings.Contains(got, "needs 90 ms, but the room's delay is 65 ms") || !strings.Contains(got, "cannot keep up") {
		t.Errorf("a lasting fault got %q", got)
	}
	if got := said(lasting, client.Status{}); !strings.Contains(got, "connection is lost") {
		t.Errorf("a lost connection got %q", got)
	}
	raised := client.Status{Connected: true, SetDelay: 65 * time.Millisecond, Delay: 120 * time.Millisecond}
	if got := said(time.Minute, raised); !strings.Contains(got, "raised its delay") || said(2*time.Minute, raised) != "" {
		t.Errorf("a raised delay got %q, or got it twice", got)
	}
}

func TestOnlyAModelWithADelayCanMakeAPlayerLate(t *testing.T) {
	for model, late := range map[string]bool{"synchronous": true, "relay-held": true, "total": false, "eventual": false, "predicted": false} {
		var n Notices
		r := Room{Status: &client.Status{Connected: true, Model: model, NeededDelay: time.Second}}
		n.Warnings(time.Unix(1, 0), r)
		if got := n.Warnings(time.Unix(9, 0), r); (len(got) > 0) != late {
			t.Errorf("under %s the player is told %v", model, got)
		}
	}
}

func TestEachPlayerIsToldTheirOwnSideOfAnEvent(t *testing.T) {
	v := &view.View{Players: []view.Player{{ID: 1, Name: "ana", Site: "NYC"}, {ID: 2, Name: "ben", Site: "SJC"}}}
	for _, test := range []struct {
		event view.Event
		// want is for ana, ben and someone else.
		want [3]string
	}{
		{view.Event{Kind: view.Lost, Player: 1, Other: 2, Duration: time.Millisecond}, [3]string{"ben in SJC got there first, by 1 ms.", "You beat ana in NYC to it, by 1 ms."}},
		{view.Event{Kind: view.Tagged, Player: 1, Other: 2}, [3]string{"You tagged ben", "ana tagged you"}},
		{view.Event{Kind: view.Joined, Player: 2, Text: "ben"}, [3]string{"ben joined", "", "ben joined"}},
		{view.Event{Kind: view.Departed, Text: "محمد"}, [3]string{"\u2067محمد\u2069 left", "\u2067محمد\u2069 left", "\u2067محمد\u2069 left"}},
		{view.Event{Kind: view.Said, Player: 2, Text: "\u202eup"}, [3]string{"up", "up", "up"}},
		{view.Event{Kind: view.Told, Player: 2, Text: "Too far."}, [3]string{"", "Too far."}},
	} {
		for i, want := range test.want {
			if got, _ := (Room{View: v, Me: view.PlayerID(i + 1)}).Describe(test.event); got.Text != want {
				t.Errorf("player %d is told %q, not %q", i+1, got.Text, want)
			}
		}
	}
}

func TestAKickTakesTwoPressesOnTheSamePerson(t *testing.T) {
	var kicked []view.PlayerID
	pages := Pages{
		Room:     Room{View: &view.View{Players: []view.Player{{ID: 1}, {ID: 2}, {ID: 3}}}, Me: 1, Status: &client.Status{Host: true}},
		Moderate: func(who view.PlayerID, _ pb.Moderation) { kicked = append(kicked, who) }, Confirming: new(Confirmation),
	}
	// The heading is row 0, so each player's row is their ID.
	kick := func(who int) Button { return pages.People()[who].(Person).Buttons[1] }
	kick(2).Press()
	kick(3).Press()
	if len(kicked) > 0 || kick(2).Label != "Kick" || kick(3).Label != "Sure?" {
		t.Fatalf("one press on each kicked %v, and left %q and %q", kicked, kick(2).Label, kick(3).Label)
	}
	if kick(3).Press(); !slices.Equal(kicked, []view.PlayerID{3}) || kick(3).Label != "Kick" {
		t.Errorf("a second press kicked %v, and left %q", kicked, kick(3).Label)
	}
}

func TestMetricsKeepABoundedHistoryAndForgetWhoHasLeft(t *testing.T) {
	var m Metrics
	r := Room{View: &view.View{Players: []view.Player{{ID: 1}}}, Status: &client.Status{Players: []client.PlayerStatus{{ID: 1}}}}
	for i := range 4 * SeriesLength {
		r.Status.Ping = time.Duration(i/2) * time.Millisecond
		m.Sample(time.Unix(1, 0).Add(time.Duration(i)*samplePeriod/2), r)
	}
	if ping := m.Connection(r)[1].(Figure).History; len(ping) != SeriesLength || ping[0] != SeriesLength || len(m.Delays(r)) != 1 {
		t.Errorf("the pings are %v, and the delays %v", ping, m.Delays(r))
	}
	r.Status.Players, r.Status.Transport, r.Status.Loss = nil, client.Datagram, 0.02
	if m.Sample(time.Unix(99, 0), r); len(m.Delays(r)) != 0 {
		t.Errorf("the delays are still %v", m.Delays(r))
	}
	transport, loss := m.Connection(r)[2].(Figure), m.Connection(r)[3].(Figure)
	if transport.Text != "datagrams" || transport.History[0] != 0 || transport.History.Last() != 1 || loss.Text != "2.0%" || loss.History.Last() != 2 {
		t.Errorf("the transport is %+v, and the loss %+v", transport, loss)
	}
}

func TestChatHasWhatTheRoomKeptAndEachNewLineOnce(t *testing.T) {
	var c Chat
	now := time.Unix(1e9, 0)
	v := &view.View{Chat: []view.Line{{ID: 1, Name: "Ana", Text: "last week", UnixSeconds: now.Add(-7 * 24 * time.Hour).Unix()}}}
	keep := func(text string) {
		v.Chat = append(v.Chat, view.Line{ID: uint32(len(v.Chat) + 1), Name: "Ben", Text: text})
		c.Follow(now, v)
	}
	c.Follow(now, v)
	c.Add(now, Line{Name: "Ben", Text: "yes"})
	keep("yes")
	keep("yes")
	c.Add(now, Line{Name: "Ben", Text: "yes"})
	keep("while you were cut off")
	c.Add(now, Line{Name: "Ben", Text: "among peers"})
	var texts []string
	for _, line := range c.Lines {
		texts = append(texts, line.Text)
	}
	if want := []string{"last week", "yes", "yes", "while you were cut off", "among peers"}; !slices.Equal(texts, want) || !strings.Contains(c.Lines[0].Name, " Sep ") {
		t.Errorf("the log is %v", c.Lines)
	}
}

func TestTheToolbarHasItsEightButtonsInOrderAndSaysWhenYouAreMuted(t *testing.T) {
	nothing := func() {}
	bar := Toolbar{Mute: nothing, Chat: nothing, Invite: nothing, Leave: nothing, Share: func() []Row { return []Row{Line{}} }}
	pages, tools := Pages{Room: Room{View: &view.View{}, Me: 1, Status: new(client.Status)}}, slices.Clone(Bar[:])
	for i := range tools {
		tools[i].Press, tools[i].On = nothing, Tool(i) == Hand
	}
	labels := func(m Microphone) (all string) {
		buttons, underPen := bar.Buttons(pages, m, tools)
		for _, b := range append(buttons, underPen...) {
			if all += b.Label; b.Look == Danger {
				all += "!"
			}
			all += " "
		}
		return all
	}
	if got := labels(Microphone{}); got != "Muted! Share Add Pen Chat People Invite Leave " {
		t.Errorf("at first it has %s", got)
	}
	tools[Hand].On = false
	if got := labels(Microphone{Mode: open}); got != "Mic on Share Add Pen Chat People Invite Leave Ink Eraser Note Measure Undo " {
		t.Errorf("with a tool in the hand it has %s", got)
	}
	pages.Status.Players, tools, bar.Chat = []client.PlayerStatus{{ID: 1, Muted: true}}, nil, nil
	if got := labels(Microphone{Mode: open}); got != "Muted! Share People Invite Leave " {
		t.Errorf("muted by the host, with no tools or chat, it has %s", got)
	}
}

func TestAMeetingShowsOnlyWhatItNeeds(t *testing.T) {
	r := Room{Me: 1, View: &view.View{Players: []view.Player{{ID: 1, Speaking: true}, {ID: 2}, {ID: 3, Speaking: true}, {ID: 4, HandRaised: true}}}}
	if p := r.Panels(time.Hour, false); !p.Link || !p.Map || !p.Board || len(p.Roster) != 4 {
		t.Errorf("a game has %+v", p)
	}
	r.View.Items = []view.Item{{Kind: view.ScreenItem}}
	if p := r.Panels(time.Hour, false); p.Link || p.Map || p.Board || len(p.Roster) != 2 || p.Roster[0].ID != 3 || p.Roster[1].ID != 4 {
		t.Errorf("a meeting has %+v", p)
	}
	var n Notices
	r.Status = &client.Status{Connected: true, SetDelay: 65 * time.Millisecond, Delay: 250 * time.Millisecond, NeededDelay: time.Second}
	n.All(time.Unix(1, 0), r)
	if said := n.All(time.Unix(4, 0), r); len(said) != 1 || strings.Contains(said[0].Text, "ms") {
		t.Errorf("on a slow path, a meeting says %v", said)
	}
	r.View.Board.Rows = make([]view.Row, 1)
	if p := r.Panels(time.Hour, true); !p.Link || !p.Board {
		t.Errorf("with plots and a checklist it has %+v", p)
	}
}
