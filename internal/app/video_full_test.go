//go:build full

package app

import (
	"fmt"
	"image"
	"image/color"
	"testing"

	webpage "github.com/tandem-vr/tandem/assets/page"
	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/internal/dev/sharing"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/net/video"
)

// fakeGreen is the background of Chromium's fake camera and screen.
var fakeGreen = color.RGBA{0, 137, 0, 255}

// covers is the share of a picture that has about a colour.
func covers(picture image.Image, c color.Color, within int) float64 {
	return float64(len(sharing.Find(picture, picture.Bounds(), c, within))) / float64(picture.Bounds().Dx()*picture.Bounds().Dy())
}

func TestFullTheWindowAndABrowserShareScreensAndACamera(t *testing.T) {
	if err := webpage.Prepare(); err != nil {
		t.Fatal(err)
	}
	d, r := newComputer(t), startRelay(t, relay.Config{World: "studio"})
	ben, guest := newWitness(t, r.Invite()), chromium.Start(t, chromium.Sharer)
	guest.Open(client.Links(r.Invite())[0])
	guest.Run(nil, "delete Element.prototype.requestPointerLock")
	guest.Enter("zoe")
	// Software OpenGL would take every core from the guest and the relay.
	d.env = append(d.env, "LP_NUM_THREADS=0")
	d.start(d.command(d.program, "join", r.HostInvite(), "--name", "ana"))
	d.do("search --sync --onlyvisible --name Tandem windowmove 0 0 windowfocus --sync")

	// A second app of the host's, with no window, says where the window's buttons are.
	t.Setenv("DISPLAY", d.display)
	plan := player(t, r.HostInvite(), "plan")
	plan.tap(desk.Pointer)
	presses := d.place(plan, "bar/Share")
	plan.click("bar/Share")
	plan.idle()
	presses += " sleep 1 " + d.place(plan, "share/screen")
	d.until("the toolbar", func() bool { return d.shows(458, 700, palette.Alert) }, func() {})
	d.until("the window to share", func() bool { return ben.find("ana").Shares != 0 }, func() { d.do("key Tab sleep 2 " + presses + " sleep 1") })
	guest.Press("Menu")
	guest.Press("Items")
	guest.Click(`#menu .row:has-text("ana") button`)
	guest.Press("Look closely")
	await.Until(t, "the page to show the window's display, by the badge at its top", func() bool {
		page := guest.Picture("video-guest")
		return len(sharing.Find(page, image.Rect(0, 0, page.Bounds().Dx(), page.Bounds().Dy()/5), palette.Alert, 12)) > 300
	})

	if !guest.Is("watched.videos.length === 0") {
		t.Error("the page captured something unasked")
	}
	share := func(buttons ...string) {
		for _, button := range append([]string{"Share"}, buttons...) {
			guest.Press(button)
		}
	}
	share("Show my camera")
	guest.Sees("Your camera is on")
	guest.Until(`document.querySelector("#self").videoWidth > 0 && document.querySelector("#self").checkVisibility()`)
	share("On the room's screen", "Share my screen")
	guest.Sees("You are sharing your screen")

	camera := video.Feed{Player: ben.find("zoe").ID, Kind: video.Camera}
	ben.Watch("test", []video.Want{{Feed: camera, Height: 240}})
	var decoder video.Decoder
	moved := 0
	await.Until(t, "a native player to see the camera move", func() bool {
		changed, err := decoder.Draw(ben.Picture(camera))
		if err != nil {
			t.Fatal(err)
		}
		moved += len(changed)
		return moved > 2 && covers(decoder.Pixels, fakeGreen, 30) > 0.5
	})
	// The clicks may have turned the head, so the key that brings a screen flat is pressed, and pressed again if that was another.
	d.until("the window to show the guest's screen", func() bool { return covers(d.picture("video-window"), fakeGreen, 30) > 0.004 }, func() { d.do("key l sleep 2") })
	guest.Screenshot("video-sharer")

	plan.click("bar/People")
	plan.click(fmt.Sprint("video/", camera.Player))
	guest.Sees("Your screen is no longer shown: the host stopped it.")
	guest.Until(`watched.videos.length === 2 && watched.videos.every((track) => track.readyState === "ended") && !document.querySelector("#self").checkVisibility()`)
}
