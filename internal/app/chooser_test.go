package app

import (
	"testing"

	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/net/model"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestALookIsChosenKeptAndChangedAndOthersSeeItWithReactions(t *testing.T) {
	dir := t.TempDir()
	first := newUser(t, dir, Options{})
	first.click("Your look")
	first.sees("Until you choose")
	first.click("look/Skin/7")
	first.click("look/Hair colour/9")
	first.click("Done")
	first.save()

	// An owned model, since these inputs must take the order lane there too.
	invite := startRelay(t, relay.Config{World: "park", Model: model.Eventual}).Invite()
	ben, u := newWitness(t, invite), newUser(t, dir, Options{Name: "ana", Invite: invite})
	u.until("Ben sees the kept look", func() bool { a := ben.find("ana").Appearance; return u.room != nil && a.Skin == 7 && a.HairColour == 9 })

	u.until("Ben sees both arms at rest", func() bool {
		p := ben.find("ana")
		return p.Posed && !p.Rig.Hands[view.Left].Tracked && !p.Rig.Hands[view.Right].Tracked
	})

	u.tap(desk.RaiseHand)
	u.sees("Hand up")
	u.tap(desk.Heart)
	u.until("Ben sees a hand and a heart", func() bool { p := ben.find("ana"); return p.HandRaised && p.Reaction == view.Heart })
	u.tap(desk.Pointer)
	u.click("bar/People")
	u.click("hand")
	u.click("react/Clap")
	u.until("Ben sees a clap alone", func() bool { p := ben.find("ana"); return !p.HandRaised && p.Reaction == view.Clap })

	u.room.play.open(lookPage)
	u.click("look/Skin/2")
	u.until("Ben sees the change", func() bool { return ben.find("ana").Appearance.Skin == 2 })
}
