package app

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/render/drawlist"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestGhostsMarkWhatTheOtherViewIsRightAbout(t *testing.T) {
	// world has player 1 and a ball at some x, and player 2 where both agree.
	world := func(first, ball float32, holders ...view.PlayerID) *view.View {
		return &view.View{
			Players: []view.Player{{ID: 1, Position: mgl32.Vec3{first, 0, -5}}, {ID: 2, Position: mgl32.Vec3{-9, 0, -5}}},
			Things:  []view.Thing{{ID: 7, Position: mgl32.Vec3{ball, 0, 0}, Radius: 0.2, Holders: holders}},
		}
	}
	var comparison comparison
	addGhosts := func(mine, theirs *view.View) (_, _ []view.Instance) {
		comparison.addGhosts(scene.WithAvatars(new(view.Stage)), [2]*view.View{mine, theirs}, [2]view.PlayerID{1, 2}, [2]drawlist.Camera{})
		return mine.Instances, theirs.Instances
	}
	mine, theirs := addGhosts(world(3, 0), world(1, 0))
	if len(mine) > 0 || len(theirs) == 0 || theirs[0].Position[0] < 2.5 || theirs[0].Colour.A == 255 || comparison.off != [2]float32{0, 2} {
		t.Errorf("a lagging player: %d and %d parts, %v m off", len(mine), len(theirs), comparison.off)
	}
	addGhosts(world(0, 0), world(0, 0, 2))
	if mine, theirs = addGhosts(world(0, 1, 2), world(0, 4)); len(mine) != 1 || mine[0].Position[0] != 4 || len(theirs) > 0 {
		t.Errorf("a ball that the second player threw: %v and %v", mine, theirs)
	}
	if mine, theirs = addGhosts(world(0, 1, 3), world(0, 4, 3)); len(mine)+len(theirs) > 0 {
		t.Errorf("a ball that a third player took: %v and %v", mine, theirs)
	}
}

func TestTheSplitScreenSeatsASecondPlayerForAsLongAsItIsOn(t *testing.T) {
	u := player(t, startRelay(t, relay.Config{}).Invite(), "ana")
	u.tap(desk.Menu)
	u.click("Lab")
	u.click("Split screen")
	u.click("Show both views")
	u.click("Resume")
	u.sees("What Echo sees")
	u.until("the two views to agree about a player who stands still", func() bool {
		return u.room.split.twinView.Player(u.room.me.ID) != nil && u.room.split.comparison.off[1] == 0 && len(u.room.view.Players) == 2
	})
	u.sees("You are shown in the true place")

	u.tap(desk.Menu)
	u.click("Lab")
	u.click("Split screen")
	u.click("Show both views")
	u.until("the second player to leave", func() bool { return len(u.room.view.Players) == 1 })
}
