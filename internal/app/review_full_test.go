//go:build full

package app

import (
	"archive/zip"
	"bytes"
	"fmt"
	"image"
	"image/color"
	"image/png"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	webpage "github.com/tandem-vr/tandem/assets/page"
	"github.com/tandem-vr/tandem/internal/dev/chromium"
	"github.com/tandem-vr/tandem/internal/player/panel/palette"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/asset/assettest"
	"github.com/tandem-vr/tandem/scene/view"
)

// picture is what the display shows. It is also saved, if screenshots are wanted.
func (d *computer) picture(name string) image.Image {
	d.t.Helper()
	data, err := d.command("import", "-window", "root", "-quality", "10", "png:-").Output()
	if err == nil && chromium.Screenshots != "" {
		err = os.WriteFile(filepath.Join(chromium.Screenshots, name+".png"), data, 0o644)
	}
	if err != nil {
		d.t.Fatal(err)
	}
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		d.t.Fatal(err)
	}
	return picture
}

// shows says whether a pixel of the display has a colour.
func (d *computer) shows(x, y int, c color.NRGBA) bool {
	pixel, _ := d.command("import", "-window", "root", "-crop", fmt.Sprintf("1x1+%d+%d", x, y), "-depth", "8", "rgb:-").Output()
	return bytes.Equal(pixel, []byte{c.R, c.G, c.B})
}

// redInk counts the pixels of that colour in the middle third of a picture.
func redInk(picture image.Image) (pixels int) {
	size := picture.Bounds().Size()
	for y := size.Y / 3; y < 2*size.Y/3; y++ {
		for x := range size.X {
			if r, g, b, _ := picture.At(x, y).RGBA(); r>>8 > 200 && g>>8 < 160 && g < b+20<<8 {
				pixels++
			}
		}
	}
	return pixels
}

func TestFullTheWindowAndABrowserHoldAReview(t *testing.T) {
	if err := webpage.Prepare(); err != nil {
		t.Fatal(err)
	}
	d, r, dir := newComputer(t), startRelay(t, relay.Config{World: "studio"}), t.TempDir()
	write(t, filepath.Join(dir, "deck.pdf"), string(assettest.Deck(3)))
	witness := newWitness(t, r.Invite())
	item := func(kind view.ItemKind) view.Item { witness.find(""); return first(&witness.view, kind) }
	awaits := func(what string, done func() bool) { t.Helper(); d.until(what, done, func() {}) }

	guest := chromium.Start(t, chromium.Desk)
	guest.Open(client.Links(r.Invite())[0])
	// Closing a card captures the mouse, and a script's clicks then all land where it was.
	guest.Run(nil, "delete Element.prototype.requestPointerLock")
	guest.Enter("zoe")
	guest.Until("watched.calls > 0")
	// Software OpenGL would take every core from the guest and the relay.
	d.env = append(d.env, "LP_NUM_THREADS=0")
	d.start(d.command(d.program, "join", r.HostInvite(), "--name", "ana"))
	d.do("search --sync --onlyvisible --name Tandem windowmove 0 0 windowfocus --sync")
	choose := func(title string) {
		t.Helper()
		awaits(title, func() bool {
			item(0)
			return slices.ContainsFunc(witness.view.Items, func(it view.Item) bool { return strings.Contains(it.Title, title) })
		})
		guest.Press("Menu")
		guest.Press("Items")
		guest.Click(fmt.Sprintf("#menu .row:has-text(%q) button", title))
	}
	awaits("both players", func() bool { return witness.find("ana").Posed && witness.find("zoe").Posed })

	// The window adds a model by its path, and the guest finds it in the list and copies it.
	awaits("the toolbar to say that it is muted", func() bool { return d.shows(458, 700, palette.Alert) })
	d.do("key 6")
	awaits("the picker", func() bool { return d.shows(640, 115, palette.Surface) })
	d.do("type " + tile(t))
	d.do("key Return")
	choose("tile")
	guest.Sees("400 × 300 × 10 mm")
	guest.Sees("lost.png")
	guest.Press("Copy")
	guest.Sees("added by zoe")
	guest.Press("Delete")

	// The guest adds slides and shows them, and the window turns the page.
	guest.Drive(`const chooser = page.waitForEvent("filechooser"); await page.getByRole("button", {name: "Add", exact: true}).click(); await (await chooser).setFiles(%q)`, filepath.Join(dir, "deck.pdf"))
	choose("deck")
	guest.Press("Put on the screen")
	awaits("the slides on the screen", func() bool { return item(view.DocumentItem).On == item(view.ScreenItem).ID })
	guest.Press("Look closely")
	d.do("key Escape")
	d.until("the page to turn", func() bool { return item(view.DocumentItem).Page == 1 }, func() {
		d.do([...]string{"key k", "sleep 0", "key j"}[item(view.DocumentItem).Page])
	})
	guest.Sees("2 / 3")

	// The guest underlines something, and the window sees that and sticks a note on it.
	guest.Press("Pen")
	guest.Press("Red")
	guest.Drive(`const {width, height} = page.viewportSize(); await page.mouse.move(width * 0.3, height * 0.45); await page.mouse.down();
		await page.mouse.move(width * 0.7, height * 0.5, {steps: 12}); await page.mouse.up()`)
	awaits("the stroke", func() bool { item(0); return len(witness.view.Strokes) > 0 && witness.view.Strokes[0].Page == 1 })
	d.do("key l")
	awaits("the window to show the ink", func() bool { return redInk(d.picture("review-window")) > 300 })
	d.do("key 4 sleep 0.5 mousemove 900 150 sleep 0.5 click 1")
	awaits("the note's field", func() bool { return d.shows(170, 110, palette.Accent) })
	d.do("type Agreed")
	d.do("key Return")
	awaits("the note", func() bool {
		return item(view.NoteItem).Text == "Agreed" && item(view.NoteItem).On == item(view.DocumentItem).ID
	})
	if pixels := redInk(guest.Picture("review-guest")); pixels < 150 {
		t.Errorf("the guest sees %d pixels of ink", pixels)
	}

	guest.Press("Menu")
	guest.Press("Items")
	guest.Sees("Note: Agreed")
	guest.Drive(`const download = page.waitForEvent("download"); await page.getByRole("button", {name: "Save everything"}).click(); await (await download).saveAs(%q)`, filepath.Join(dir, "saved.zip"))
	saved, err := zip.OpenReader(filepath.Join(dir, "saved.zip"))
	if err != nil {
		t.Fatal(err)
	}
	defer saved.Close()
	for _, name := range []string{"tile.obj", "tile.mtl", "deck.pdf"} {
		if !slices.ContainsFunc(saved.File, func(f *zip.File) bool { return strings.HasSuffix(f.Name, name) }) {
			t.Errorf("the zip has no %s", name)
		}
	}
}
