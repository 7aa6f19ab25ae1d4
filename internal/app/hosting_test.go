package app

import (
	"fmt"
	"image"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

// hosting is a user who hosts on loopback, and their guests' invite.
func hosting(t *testing.T, dir string) (host *user, invite string) {
	host = newUser(t, dir, Options{Name: "ana"})
	host.hostLocally("0")
	return host, host.copyInvite()
}

func (u *user) copyInvite() string {
	u.click("Copy the invite")
	return u.clipboard.text
}

func TestHostKeepsItsInviteAndOptionsAndASecondWindowIsToldWhyItCannotHost(t *testing.T) {
	dir := t.TempDir()
	host, invite := hosting(t, dir)
	host.save()
	second := newUser(t, dir, Options{})
	second.click("Host")
	second.sees("Another Tandem window on this computer is already hosting your room.")

	host.click("Stop hosting")
	<-host.leaving
	second.click("Host")
	if again := second.copyInvite(); again != invite {
		t.Errorf("the invite was %s, and is %s", invite, again)
	}

	second.click("Stop hosting")
	<-second.leaving
	taken, err := net.Listen("tcp", "127.0.0.1:"+strconv.Itoa(second.settings.LastPort))
	if err != nil {
		t.Fatal(err)
	}
	defer taken.Close()
	second.click("Host")
	newWitness(t, second.copyInvite())
}

func TestAHostedRoomIsAsItWasLeftAndItsGuestsComeBack(t *testing.T) {
	dir := t.TempDir()
	host, invite := hosting(t, dir)
	guest := player(t, invite, "ben")
	host.click("Players")
	host.click("host/1")
	guest.sees("The world is paused.")
	seat := guest.room.me.ID
	host.close()
	guest.sees("The host has left. You will rejoin when they are back.")

	again := newUser(t, dir, Options{})
	again.click("Host")
	again.until("the same guest in a world that is still paused", func() bool {
		return again.room != nil && again.room.view.Paused && again.room.view.Player(seat) != nil && !again.room.pages.Player(seat).Away
	})
	guest.until("the notice to go", func() bool { return !strings.Contains(guest.screen(), "The host has left") })
}

func TestTheHostSaysWhoComesIn(t *testing.T) {
	host, invite := hosting(t, "")
	eve := newUser(t, "", Options{Name: "eve"})
	eve.lobby.observe = true
	eve.join(invite, "")
	host.click("Players")
	host.sees("1 observer, who can hear the room")
	for range 2 {
		host.click(fmt.Sprint("kick/", host.room.status.Observers[0].ID))
	}
	eve.sees("The host has removed you from this room.")

	dir := t.TempDir()
	ben := newUser(t, dir, Options{Invite: invite, Name: "ben"})
	ben.sees("Waiting for the host to let you in…")
	host.click("Resume")
	host.sees("ben is waiting to be let in.")
	host.tap(desk.Menu)
	host.click(fmt.Sprint("admit/", host.room.status.Waiting[0].ID))
	ben.until("the room", func() bool { return ben.room != nil })

	host.click("Lock the room")
	ben.until("the lock", func() bool { return ben.room.status.Locked })
	newUser(t, "", Options{Invite: invite}).sees("The host has locked this room.")

	host.click("Invite")
	host.click("renew")
	host.click("renew")
	host.until("a new invite", func() bool { return host.copyInvite() != invite })
	ben.until("the new invite", func() bool { return ben.room.invite == host.clipboard.text })
	if rooms, err := settings.Rooms(dir); len(rooms) != 1 || rooms[0].Invite != host.clipboard.text || !slices.Equal(rooms[0].With, []string{"ana"}) {
		t.Errorf("the guest's recent rooms are %v, %v", rooms, err)
	}
	newUser(t, "", Options{Invite: invite}).sees("The host has replaced this invite.")
}

func TestAHostIsAskedBeforeStoppingTheRoomForOthers(t *testing.T) {
	host, invite := hosting(t, "")
	ben := newWitness(t, invite)
	host.until("ben", func() bool { return len(host.room.view.Players) == 2 })
	for _, leave := range []func(){
		func() { host.click("Stop hosting") }, func() { host.click("Quit Tandem") },
		func() { host.exit(toDesktop) },
	} {
		leave()
		host.sees("1 other person is here.")
		if host.click("Stay"); host.room == nil || host.quit {
			t.Fatal("the room stopped unasked")
		}
	}
	host.click("Stop hosting")
	host.click("stop")
	host.sees("Try it")
	quietly(ben.Close)()

	alone, _ := hosting(t, "")
	if alone.click("Quit Tandem"); !alone.quit {
		t.Error("a host who is alone was asked")
	}
}

func TestAHostIsToldWhoCanOpenTheLinkAndALinkJoins(t *testing.T) {
	host, _ := hosting(t, "")
	host.sees("This link works only on this computer")
	host.click("internet")
	host.sees("cannot be opened to the internet: it was started for this computer alone")
	host.click("Copy the link")
	if link := host.clipboard.text; !strings.HasPrefix(link, "http://127.0.0.1:") || strings.Contains(link, "host=") || strings.Contains(host.screen(), "will warn") {
		t.Errorf("the link is %s, on a page that says: %s", link, host.screen())
	}
	guest := newUser(t, "", Options{})
	guest.clipboard.text = host.clipboard.text
	guest.click("Join")
	guest.until("the room", func() bool { return guest.room != nil })

	pinned := player(t, startRelay(t, relay.Config{TLS: true}).Invite(), "cy")
	pinned.tap(desk.Menu)
	pinned.click("Invite")
	pinned.sees("A browser will warn")
}

func TestARoomMovesToARelayWithItsGuestsAndThings(t *testing.T) {
	host := newUser(t, "", Options{Name: "ana"})
	host.settings.HostWorld = "park"
	host.hostLocally("0")
	invite, dir := host.copyInvite(), t.TempDir()
	guest := newUser(t, dir, Options{Invite: invite, Name: "ben"})
	guest.until("the room", func() bool { return guest.room != nil && guest.room.me.ID != 0 })
	ball := guest.aimAtBall()
	home := guest.room.view.Thing(ball).Position
	guest.tap(desk.RightHand)
	guest.until("the grab", func() bool { return guest.room.me.Holds[view.Right] == ball })
	guest.aim(home.Add(up.Mul(2.5)))
	host.until("the ball to be lifted", func() bool { guest.idle(); return host.room.view.Thing(ball).Position.Sub(home).Len() > 1 })
	host.click("Players")
	host.click("host/1")
	guest.sees("The world is paused.")
	host.until("the pause", func() bool { return host.room.view.Paused })
	left := host.room.view.Thing(ball).Position
	host.step(ui.Input{Dropped: []string{tile(t)}}, desk.Intent{})
	host.until("the model", host.showsModel)
	host.until("the menu", func() bool { host.tap(desk.Menu); return host.room.play.page != noPage })

	server := startRelay(t, relay.Config{MaxPlayers: 4})
	host.click("Invite")
	host.click("Move to a relay…")
	for to, want := range map[string]string{"": "empty", invite: "own link", client.WithKey(server.Invite(), "wrong"): "key is not this room's"} {
		host.room.menu.inviting.move.invite.SetText(to)
		host.click("Move the room")
		host.sees(want)
	}
	host.fill("relay", client.Links(server.Invite())[0])
	host.click("Move the room")
	latecomer := newUser(t, "", Options{Invite: invite, Name: "cy"})
	for _, u := range []*user{host, guest, latecomer} {
		u.until("the relay's room", func() bool { return u.room != nil && u.room.status.Site == "NYC" })
		u.until("the model from the relay", u.showsModel)
		if now := u.room.view.Thing(ball).Position; now.Sub(left).Len() > 0.3 || !u.room.view.Paused || u.room.status.Host != (u == host) {
			t.Errorf("the ball was at %v and is at %v; paused: %v; host: %v", left, now, u.room.view.Paused, u.room.status.Host)
		}
	}
	if rooms, err := settings.Rooms(dir); len(rooms) != 1 || rooms[0].Name != "ana's room" {
		t.Errorf("the guest's recent rooms are %v, %v", rooms, err)
	}
	host.click("Leave the room")
	<-host.leaving
	guest.until("the host to have gone", func() bool { return len(guest.room.view.Players) == 2 && guest.room.status.Connected })
}

func TestRecentRoomsAreRejoinedWithAClickAndForgotten(t *testing.T) {
	dir, r := t.TempDir(), startRelay(t, relay.Config{})
	for _, invite := range []string{r.HostInvite(), r.Invite()} {
		u := newUser(t, dir, Options{Invite: invite})
		u.until("the room", func() bool { return u.room != nil })
		u.close()
	}
	u := newUser(t, dir, Options{})
	u.sees("The room at New York")
	if kept, _ := os.ReadFile(filepath.Join(dir, "settings.json")); len(u.lobby.recent.rooms) != 1 || strings.Contains(u.screen()+string(kept), "key=") {
		t.Errorf("of %d rooms, an invite may show in: %s %s", len(u.lobby.recent.rooms), u.screen(), kept)
	}
	u.click("recent/0")
	u.until("the host's rights", func() bool { return u.room != nil && u.room.status.Host })
	u.tap(desk.Menu)
	u.click("Leave the room")

	quietly(r.Close)()
	u.click("recent/0")
	u.sees("Try again when its host is back")
	u.click("forget/0")
	u.sees("Sure?")
	u.click("forget/0")
	if again := newUser(t, dir, Options{}); strings.Contains(again.screen(), "Recent rooms") {
		t.Errorf("the lobby says: %s", again.screen())
	}
}

func TestAWindowFitsItsScreen(t *testing.T) {
	screen := image.Pt(1280, 720)
	for saved, want := range map[image.Point]image.Point{{3000, 2000}: {1152, 612}, {800, 900}: {800, 612}, screen: screen} {
		if got := fit(saved, screen); got != want {
			t.Errorf("%v became %v", saved, got)
		}
	}
}

func TestHostBeginsInTheStudioAndThenKeepsItsWorld(t *testing.T) {
	for older, want := range map[bool]string{false: "The studio", true: "Tag"} {
		dir := t.TempDir()
		write(t, filepath.Join(dir, "settings.json"), `{"world": "tag"}`)
		if older {
			if err := os.Mkdir(filepath.Join(dir, hostedFolder), 0o700); err != nil {
				t.Fatal(err)
			}
		}
		host, _ := hosting(t, dir)
		host.close()
		again := newUser(t, dir, Options{})
		again.click("Host")
		if title := newWitness(t, again.copyInvite()).Stage().Title; title != want || again.lobby.world() != "tag" {
			t.Errorf("with an older room %v, Host runs %q and Try it %q", older, title, again.lobby.world())
		}
	}
}
