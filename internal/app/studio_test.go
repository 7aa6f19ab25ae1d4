package app

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/hajimehoshi/ebiten/v2"

	"github.com/tandem-vr/tandem/internal/app/ui"
	"github.com/tandem-vr/tandem/internal/player/desk"
	"github.com/tandem-vr/tandem/internal/player/panel"
	"github.com/tandem-vr/tandem/internal/player/voice"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

// tile is an OBJ whose colour is in a file beside it.
func tile(t *testing.T) string {
	dir := t.TempDir()
	write(t, filepath.Join(dir, "tile.mtl"), "newmtl blue\nKd 0 0 1\nmap_Kd lost.png\n")
	write(t, filepath.Join(dir, "tile.obj"), "mtllib tile.mtl\nusemtl blue\nv 0 0 0\nv 400 0 0\nv 400 300 0\nv 0 300 10\nf 1 2 3 4\n")
	return filepath.Join(dir, "tile.obj")
}

// first is the oldest item of a kind, or has no ID.
func first(v *view.View, kind view.ItemKind) view.Item {
	if i := slices.IndexFunc(v.Items, func(it view.Item) bool { return it.Kind == kind }); i >= 0 {
		return v.Items[i]
	}
	return view.Item{}
}

func TestADroppedFileIsAddedIfTheHostAllowsAndIsSavedWithTheChat(t *testing.T) {
	home := t.TempDir()
	t.Setenv("HOME", home)
	t.Setenv("USERPROFILE", home)
	if err := os.Mkdir(filepath.Join(home, "Downloads"), 0o777); err != nil {
		t.Fatal(err)
	}
	r := startRelay(t, relay.Config{World: "studio"})
	ana := player(t, r.HostInvite(), "ana")
	ana.tap(desk.Chat)
	ana.step(ui.Input{Runes: []rune("before you came")}, desk.Intent{})
	ana.key(ebiten.KeyEnter)
	ana.until("the chat is kept", func() bool { return len(ana.room.view.Chat) == 1 && !ana.ui.Typing() })
	ana.tap(desk.Menu)
	ana.click("Only those whom I allow may add and delete")

	ben, drop := player(t, r.Invite(), "ben"), ui.Input{Dropped: []string{tile(t)}}
	ben.sees("before you came")
	ben.until("the host's rule", func() bool { return !ben.room.status.MayAdd })
	ben.step(drop, desk.Intent{})
	ben.sees("Not done")
	ana.click("adding/2")
	ben.until("the host's leave", func() bool { return ben.room.status.MayAdd })
	ben.step(drop, desk.Intent{})
	ben.sees("lost.png")
	ben.sees("400 × 300 × 10 mm")
	ben.until("its warning on one card only", func() bool {
		return strings.Count(ben.screen(), "lost.png") == 1 && ben.room.files.transfers.Rows() == nil
	})
	ben.click("unit/cm")
	ben.sees("4 × 3 × 0.1 m")

	ana.click("Items")
	ana.click("Save everything")
	ana.sees("Saved in")
	ana.sees("ben added tile")
	var saved []string
	_ = filepath.WalkDir(home, func(path string, _ os.DirEntry, _ error) error {
		saved = append(saved, filepath.Base(path))
		return nil
	})
	if all := strings.Join(saved, " "); !strings.Contains(all, "tile.obj") || !strings.Contains(all, "tile.mtl") || !strings.Contains(all, "chat") {
		t.Errorf("it saved %s", all)
	}
}

func TestOneKeyBringsTheBoardFlatWhereTheMouseWritesAndPoints(t *testing.T) {
	invite := startRelay(t, relay.Config{World: "studio"}).Invite()
	u, ben := player(t, invite, "ana"), newWitness(t, invite)
	p := u.room.play
	board, _ := u.room.view.Frame(first(&u.room.view, view.BoardItem).ID)
	over := func(x, y float32) { u.pointer, _ = p.project(board.World(mgl32.Vec3{x, y})) }
	u.tap(desk.Face)
	if over(-0.5, 0); u.pointer.X < 0 || u.pointer.X > 20 || p.captures() {
		t.Fatalf("the board's left edge is at %v", u.pointer)
	}

	if u.room.pace(0.5); u.room.renderer.Scale != 1 {
		t.Errorf("a slow window draws the board at a scale of %v", u.room.renderer.Scale)
	}

	over(0.25, 0.1)
	u.holding.Buttons[desk.RightHand].Down = true
	u.until("Ben to see the spot", func() bool {
		ben.find("ana")
		spots := p.Tools.Pointers(&ben.view)
		return len(spots) > 0 && spots[0].Position.Sub(board.World(mgl32.Vec3{0.25, 0.1})).Len() < 0.03
	})
	u.holding = desk.Intent{}

	u.click("bar/Pen")
	u.click("Red")
	over(-0.25, 0.1)
	u.tap(desk.RightHand)
	u.until("Ben to see the dot", func() bool { ben.find(""); return len(ben.view.Strokes) == 1 })
	if s := ben.view.Strokes[0]; s.Points[0].Sub(mgl32.Vec3{-0.25, 0.1}).Len() > 0.002 || s.Colour.R < 200 {
		t.Errorf("the dot is %+v", s)
	}

	u.tap(desk.UseNote)
	u.tap(desk.RightHand)
	u.step(ui.Input{Runes: []rune("Why?")}, desk.Intent{})
	u.key(ebiten.KeyEnter)
	u.until("Ben to see the note", func() bool { ben.find(""); return first(&ben.view, view.NoteItem).Text == "Why?" })
	u.tap(desk.Menu)
	if u.idle(); !p.captures() {
		t.Error("Esc did not go back to the room")
	}
}

func TestAMeetingsScreenIsCalmAndItsToolbarDoesEverything(t *testing.T) {
	invite := startRelay(t, relay.Config{World: "studio"}).Invite()
	u, ben := player(t, invite, "ana"), newWitness(t, invite)
	u.sees("Add a file")
	u.sees("Walk")
	u.sees("ben joined")
	// The frames of half a minute leave only the toolbar, the way to it, and the menu.
	later := time.Now()
	for range 120 {
		later = later.Add(time.Second / 4)
		u.frame(ui.Input{Now: later, Size: u.size}, new(desk.Intent))
	}
	for _, clutter := range []string{"Add a file", "Walk", "ping", "(you)", "joined", "Eraser"} {
		if strings.Contains(u.screen(), clutter) {
			t.Errorf("%q is still in: %s", clutter, u.screen())
		}
	}

	u.tap(desk.Pointer)
	if !u.ui.OnWidget(u.where("bar/Leave").Centre()) || u.ui.OnWidget(u.ui.Bounds.Centre()) {
		t.Error("a click that comes in the same frame as the pointer would go to the wrong one of toolbar and world")
	}
	u.click("bar/Microphone")
	u.until("the microphone", func() bool { return u.voice.State().Mode == voice.Open && !strings.Contains(u.screen(), "Muted") })
	u.click("bar/People")
	u.sees("2 players ana (you) ben")
	u.click("bar/Pen")
	if u.click("bar/Measure"); u.room.play.Tools.Tool() != panel.Measure || u.room.play.toolbar.Open() {
		t.Errorf("the tool is %v, under: %s", u.room.play.Tools.Tool(), u.screen())
	}
	if u.click("bar/Pen"); u.room.play.Tools.Armed() {
		t.Error("a second press did not put the tool down")
	}
	u.click("bar/Chat")
	u.idle()
	u.step(ui.Input{Runes: []rune("hello"), Keys: []ebiten.Key{ebiten.KeyEnter}}, desk.Intent{})
	u.until("the line", func() bool { ben.find(""); return len(ben.view.Chat) == 1 })
	u.click("bar/Invite")
	u.sees("Copy the link")
	if strings.Contains(u.screen(), "Split screen") {
		t.Errorf("the lab's pages are at the top of the menu: %s", u.screen())
	}
	u.click("Lab")
	u.sees("Input round trip")
	u.click("Back")
	u.click("Resume")
	u.tap(desk.Pointer)
	u.click("bar/Leave")
	u.sees("Try it")
}

// showsModel says whether the picture has a model in the place of its box.
func (u *user) showsModel() bool {
	box := u.room.view.Box(first(&u.room.view, view.ModelItem).ID)
	return box != nil && box.Model != nil && u.room.gallery.File(first(&u.room.view, view.ModelItem).File) != nil
}

func TestASitterStaysThroughAClickAndAReplayHasTheirModelAndInk(t *testing.T) {
	path := filepath.Join(t.TempDir(), "review.tandem")
	u := newUser(t, "", Options{Invite: startRelay(t, relay.Config{World: "studio"}).Invite(), Name: "ana", Record: path})
	u.until("the room", func() bool { return u.room != nil && u.room.me.ID != 0 })
	p, v := u.room.play, &u.room.view
	chair := v.Things[slices.IndexFunc(v.Things, func(t view.Thing) bool { return strings.HasPrefix(t.Name, "chair") })]
	p.Pilot.Teleport(mgl32.Vec3{chair.Position[0], 0, chair.Position[2] + 1})
	u.until("the chair under the crosshair", func() bool { u.aim(chair.Position); return p.State.Hands[view.Right].Target == chair.ID })
	u.tap(desk.RightHand)
	u.until("the seat", func() bool { return u.room.me.Seated && !p.Holding() })
	u.step(ui.Input{}, desk.Intent{Look: mgl32.Vec2{0, 1.2}})
	u.tap(desk.RightHand)
	u.tap(desk.UsePen)
	u.tap(desk.RightHand)
	// Inputs keep their order, so the click has had its effect by the time of the dot.
	if u.until("the dot", func() bool { return len(v.Strokes) == 1 }); !u.room.me.Seated {
		t.Error("a click on the ceiling stood her up")
	}
	u.step(ui.Input{Dropped: []string{tile(t)}}, desk.Intent{})
	u.until("the model", u.showsModel)
	later := v.Tick + 20
	u.until("the recording to have it", func() bool { return v.Tick > later })
	u.close()

	u = newUser(t, "", Options{})
	u.watch(path)
	u.until("the replay", func() bool { return u.room != nil })
	u.room.replay.Seek(u.room.replay.Playback().Length)
	u.until("the replay's model and ink", func() bool { return u.showsModel() && len(u.room.gallery.Strokes(&u.room.view, 0, 0)) == 1 })
}
