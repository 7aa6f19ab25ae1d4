//go:build full

package app

import (
	"strings"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/desk"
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
		switch tour := &u.room.tour; {
		case tour.step == lineUp:
			u.aimAtBall()
		case tour.step == countDown && tour.winner != 0:
			u.tap(desk.RightHand)
		}
		return u.room.tour.step == rumble
	})
	u.sees("in San Jose got there first")

	// Clients drop a haptic that a stalled machine has made stale, so the player tries until all feel one.
	var pressed time.Time
	u.until("a rumble that is felt at every site", func() bool {
		felt := strings.Contains(u.screen(), "was felt everywhere within")
		if !felt && time.Since(pressed) > 2*time.Second {
			pressed = time.Now()
			u.tap(desk.Rumble)
		}
		return felt
	})
	for _, site := range continent.Sites() {
		u.sees(city(site))
	}
	if !u.settings.Toured {
		t.Error("the tour is not remembered as done")
	}

	u.sites.choose("DEN")
	u.until("the move to Denver", func() bool { return u.room.status.Site == "DEN" && len(u.room.view.Players) == 9 })
}
