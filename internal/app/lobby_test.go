package app

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/relay"
)

func write(t *testing.T, path, text string) {
	t.Helper()
	if err := os.WriteFile(path, []byte(text), 0o600); err != nil {
		t.Fatal(err)
	}
}

// hostLocally hosts on loopback, by way of the options.
func (u *user) hostLocally(port string) {
	u.click("Options…")
	u.fill("port", port)
	if !u.settings.Local {
		u.click("Let in only this computer")
	}
	u.click("Start hosting")
}

func TestLobbyRemembersItsChoices(t *testing.T) {
	dir := t.TempDir()
	u := newUser(t, dir, Options{})
	u.fill("name", "  Zoë ")
	u.click("colour/3")
	u.click("site/SJC")
	u.click("world/arena")
	u.sees("From San Jose, the farthest site is New York, 33 ms away.")
	u.save()

	again := newUser(t, dir, Options{})
	if p := again.player(); p.Name != "Zoë" || p.Colour != palette.RGB(settings.Colours[3]) || again.lobby.trySite() != "SJC" || again.lobby.world() != "arena" {
		t.Errorf("it remembered %+v", again.settings)
	}
	named := newUser(t, dir, Options{Name: "guest"})
	if named.save(); named.player().Name != "guest" || named.settings.Name != "Zoë" {
		t.Errorf("--name gave %q, and left %q to be remembered", named.player().Name, named.settings.Name)
	}
}

func TestLobbyOpensWhateverTheSettingsSay(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "settings.json"), `{"site": "Mars", "world": "moon", "width": []}`)
	u := newUser(t, dir, Options{})
	u.sees("The settings file was damaged")
	if u.lobby.trySite() != "NYC" || u.lobby.world() != "park" {
		t.Errorf("it offers %s at %s", u.lobby.world(), u.lobby.trySite())
	}
}

func TestEachWayOfFailingToGetInHasItsSentence(t *testing.T) {
	taken, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	port := fmt.Sprint(taken.Addr().(*net.TCPAddr).Port)
	u := newUser(t, "", Options{})
	u.hostLocally("70000")
	u.sees("The port must be a number from 0 to 65535.")
	u.key(ebiten.KeyEscape)
	u.hostLocally(port)
	u.sees("in use")

	u.click("Join")
	u.sees("Paste an invite first.")
	u.fill("invite", "what is this")
	u.key(ebiten.KeyEnter)
	u.until("a refusal", func() bool { return u.entering == nil })
	if !strings.Contains(u.lobby.problem, "invite") {
		t.Errorf("nonsense got %q", u.lobby.problem)
	}

	stopped := startRelay(t, relay.Config{})
	invite := stopped.Invite()
	quietly(stopped.Close)()
	quietly(taken.Close)()
	u.fill("invite", invite)
	u.click("Join")
	u.sees("Cannot reach the relay")
	u.sees("forward TCP port")

	full := startRelay(t, relay.Config{MaxPlayers: 1})
	newWitness(t, full.Invite())
	u.fill("invite", full.Invite())
	u.click("Join")
	u.sees("full")
	u.click("Only watch, and take no seat")
	u.click("Join")
	u.sees("Watching")
	u.sees("ben")
}

func TestGamepadAloneJoinsWithTheInviteOnTheClipboard(t *testing.T) {
	u := newUser(t, "", Options{})
	u.clipboard.text = startRelay(t, relay.Config{}).Invite() + "\n"
	for _, key := range []ebiten.Key{ebiten.KeyArrowUp, ebiten.KeyArrowRight, ebiten.KeyEnter} {
		u.step(ui.Input{Keys: []ebiten.Key{key}, Gamepad: true}, u.holding)
	}
	u.until("the room", func() bool { return u.room != nil })
}

func TestRoomIsMadeListedAndEnteredWithItsKey(t *testing.T) {
	invite := startRelay(t, relay.Config{}).Invite()
	host := newUser(t, "", Options{Name: "ana"})
	host.fill("invite", invite)
	host.sees("Nobody is here yet.")
	host.click("New room…")
	host.fill("room name", "study")
	host.fill("room key", "short")
	host.click("size")
	host.click("Make the room")
	host.until("a refusal of the key", func() bool { return strings.Contains(host.lobby.problem, "12") })
	host.fill("room key", "a-long-enough-key")
	host.click("Make the room")
	host.sees("This one has the host's rights.")

	guest := newUser(t, "", Options{})
	guest.fill("invite", invite)
	guest.sees("1 of 64 seats")
	guest.click("room/study")
	guest.sees("1 player here now")
	guest.click("Join")
	guest.fill("key", "a-long-enough-key")
	guest.key(ebiten.KeyEnter)
	guest.until("both players", func() bool { return guest.room != nil && len(guest.room.view.Players) == 2 })

	host.click("close")
	host.click("close")
	guest.until("the lobby", func() bool { return guest.room == nil })
}

func TestPeersFindEachOtherThroughTheLobby(t *testing.T) {
	first, second := newUser(t, "", Options{Name: "ana"}), newUser(t, "", Options{Name: "ben"})
	first.settings.Local = true
	first.click("Play without a server")
	first.click("Copy the invite")
	second.fill("invite", first.clipboard.text)
	second.click("Join")
	second.sees("No server")
	second.sees("ana")
}

func TestOwnWorldIsCheckedAndThenHosted(t *testing.T) {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "bad.toml"), "version = 1\ntitle = \n")
	write(t, filepath.Join(dir, "yard.toml"), ownWorldFile)
	u := newUser(t, "", Options{})
	u.step(ui.Input{Dropped: []string{filepath.Join(dir, "deck.pdf")}}, u.holding)
	u.sees("deck.pdf is added from inside a room.")
	u.click("world/file")
	u.fill("path", filepath.Join(dir, "engine.glb"))
	u.key(ebiten.KeyEnter)
	u.sees("engine.glb is added from inside a room.")
	u.fill("path", dir)
	u.click("file/bad.toml")
	if !strings.Contains(u.lobby.browser.problem, "bad.toml:2") {
		t.Errorf("a mistake was reported as %q", u.lobby.browser.problem)
	}
	u.click("file/yard.toml")
	u.hostLocally("0")
	u.click("Copy the invite")
	if title := newWitness(t, u.clipboard.text).Stage().Title; title != "My yard" {
		t.Errorf("a guest is in %q", title)
	}
}

func TestWithAnInvitePastedJoinIsTheBiggestButton(t *testing.T) {
	u := newUser(t, "", Options{})
	size := func(id string) float32 { r := u.where(id); return r.W * r.H }
	if size("Join") > size("Try it") {
		t.Error("with no invite, Join is bigger")
	}
	if u.fill("invite", startRelay(t, relay.Config{}).Invite()); size("Join") <= size("Try it") {
		t.Error("with an invite, Try it is bigger")
	}
	u.sees("Only watch")
	if watch, below := u.where("Only watch, and take no seat"), u.where("Play without a server"); watch.Bottom() > below.Y {
		t.Errorf("in the smallest window, %v lies over %v", watch, below)
	}
}

func TestTheLobbyLeadsWithTheLastRoomAndHostOpensTheWorldThatItNames(t *testing.T) {
	dir := t.TempDir()
	lobby := func(lead string) *user {
		t.Helper()
		u := newUser(t, dir, Options{})
		for _, other := range []string{"Try it", "Host", "Join"} {
			if other != lead && u.where(other).H >= u.where(lead).H || u.ui.Focused() != lead {
				t.Errorf("%s does not lead %s; the keys are with %s", lead, other, u.ui.Focused())
			}
		}
		return u
	}
	u := lobby("Try it")
	for _, words := range []string{"Host the studio", "in the park", "TRY IT The park", "HOST The studio"} {
		u.sees(words)
	}
	u.click("world/tag")
	u.sees("HOST · TRY IT Tag")
	u.hostLocally("0")
	u.sees("Tag Resume")
	u.close()

	u = lobby("Host")
	u.sees("Host Tag")
	u.join(startRelay(t, relay.Config{}).Invite(), "")
	u.until("the room", func() bool { return u.room != nil })
	u.close()

	u = lobby("recent")
	u.sees("Back to the room at New York")
	u.key(ebiten.KeyEnter)
	u.until("the room again", func() bool { return u.room != nil })
}

const ownWorldFile = `version = 1
title = "My yard"
`
