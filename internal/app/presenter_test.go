package app

import (
	"fmt"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestAPresenterInvitesEveryoneToLookAndOnlyThoseWhoAcceptAreTurned(t *testing.T) {
	r := startRelay(t, relay.Config{World: "studio"})
	host, ben := player(t, r.HostInvite(), "ana"), player(t, r.Invite(), "ben")
	ben.tap(desk.ShowEveryone)
	ben.sees("Only the host and the presenter")

	present := fmt.Sprint("present/", ben.room.me.ID)
	host.tap(desk.Pointer)
	host.click("bar/People")
	host.click(present)
	host.sees("ben · presenter")
	ben.sees("You are the presenter")
	host.click("bar/People")

	// First a spot on the floor behind the host, and then the board.
	p := host.room.play
	spot := ben.room.me.Position.Add(mgl32.Vec3{0.3, 0, 0.6})
	ben.aim(spot)
	before := p.Body.Yaw
	ben.tap(desk.ShowEveryone)
	host.sees("Take a look")
	if p.Body.Yaw != before {
		t.Error("the view turned unasked")
	}
	host.tap(desk.Face)
	host.until("the turn", func() bool { return turnTo(p.Camera.Pose, spot).Len() < 0.1 })
	if p.Facing() || strings.Contains(host.screen(), "Take a look") {
		t.Errorf("after accepting, facing is %v, under: %s", p.Facing(), host.screen())
	}

	ben.room.play.Tools.Choose(first(&ben.room.view, view.BoardItem).ID)
	ben.click("Show everyone")
	host.click("spotlight/accept")
	if host.idle(); !p.Facing() {
		t.Error("the board is not flat before the host")
	}
	host.click("bar/People")
	host.click(present)
	ben.sees("You are no longer the presenter")
}
