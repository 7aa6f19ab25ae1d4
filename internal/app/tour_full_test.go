//go:build full

package app

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/bots"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
)

func TestFullTryItLeadsThroughAThrowARaceAndTheRumble(t *testing.T) {
	u := newUser(t, "", Options{})
	u.click("Try it")
	u.sees("Pick up a ball")
	for _, site := range continent.Sites() {
		if invite := u.room.continent.Invite(site); !strings.HasPrefix(invite, "tandem://127.0.0.1:") {
			t.Errorf("%s is at %s", site, invite)
		}
	}
	u.aimAtBall()
	u.tap(desk.RightHand)
	u.sees("Now throw it")
	u.tap(desk.RightHand)
	u.sees("is in San Jose, 33 ms away")

	// The player grabs only once the bot has the ball, so they lose.
	u.until("the race to end", func() bool {
		switch tour := u.room.tour; {
		case tour.step == lineUp:
			u.aimAtBall()
		case tour.step == countDown && tour.winner != 0:
			u.tap(desk.RightHand)
		}
		return u.room.tour.step == rumble
	})
	u.sees("in San Jose got there first")

	// A client drops a haptic that a stalled machine has made stale, so the player tries until they feel one.
	var pressed time.Time
	u.until("the player's own rumble", func() bool {
		if u.room.tour.step == rumble && time.Since(pressed) > 2*time.Second {
			pressed = time.Now()
			u.tap(desk.Rumble)
		}
		return u.room.tour.step == finished
	})
	u.until("its arrival at all eight sites", func() bool {
		arrivals := u.room.crowd.Rumble().Arrivals
		return len(arrivals) == 8 && !slices.ContainsFunc(arrivals, func(a bots.Arrival) bool { return a.Received == 0 })
	})
	u.sees(fmt.Sprintf("%.1f", panel.Millis(u.room.crowd.Rumble().Arrivals[0].Received)))
	for _, site := range continent.Sites() {
		u.sees(city(site))
	}
	if !u.settings.Toured {
		t.Error("the tour is not remembered as done")
	}

	u.sites.choose("DEN")
	u.until("the move to Denver", func() bool { return u.room.status.Site == "DEN" && len(u.room.view.Players) == 9 })
}

func TestFullTheMapShowsTrafficGoingRoundACutLinkWhileRumblesArrive(t *testing.T) {
	u := newUser(t, "", Options{})
	u.click("Try it")
	u.until("the room", func() bool { return u.room != nil })
	u.tap(desk.Menu)
	u.click("Lab")
	u.click("Links")
	page := &u.room.lab.links
	u.until("the player's path", func() bool { return page.picked })
	link := continent.Links()[page.chosen]
	uses := func() bool { return slices.Contains(page.traffic.quickest(continent.Links()), page.chosen) }
	if !uses() {
		t.Fatalf("%v is chosen, and the paths are %v", link, page.traffic.up)
	}
	u.click("Loss")
	u.sees("25% of its packets")
	if now := u.room.continent.Current().Links()[page.chosen]; now.Loss != 0.25 || now.OneWay != link.OneWay {
		t.Errorf("%v became %v", link, now)
	}
	u.click("cut")
	u.until("a way round", func() bool { return len(page.traffic.down) > 0 && !uses() })
	u.click("pulse")
	u.until("a rumble at every site", func() bool {
		return len(page.pulse.last) == 8 && !slices.ContainsFunc(page.pulse.last, func(a bots.Arrival) bool { return a.Received == 0 })
	})
	u.sees("on time")
	u.click("site/ATL")
	u.until("the paths to Atlanta", func() bool {
		down := page.traffic.down
		return u.room.status.Arbiter == "ATL" || len(down) > 0 && down[0][len(down[0])-1] == "ATL"
	})
	u.click("Resume")
	u.sees("Links: " + link.A + "–" + link.B + " cut")

	u.tap(desk.Menu)
	u.click("Lab")
	u.click("Links")
	u.click("Mend all")
	if !slices.Equal(u.room.continent.Current().Links(), continent.Links()) {
		t.Error("a link was not mended")
	}
}
