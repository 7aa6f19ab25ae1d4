//go:build full

package app

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/internal/dev/xvfb"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/scene/view"
)

// computer is a display with the real program on it.
type computer struct {
	t       *testing.T
	program string
	display string
	env     []string
}

func newComputer(t *testing.T) *computer {
	d := &computer{t: t, program: filepath.Join(t.TempDir(), "tandem")}
	if out, err := exec.Command("go", "build", "-o", d.program, "../..").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	d.display = xvfb.Start(t, 1280, 720)
	d.env = append(os.Environ(), "DISPLAY="+d.display, "TANDEM_HOME="+t.TempDir())
	return d
}

func (d *computer) command(name string, arguments ...string) *exec.Cmd {
	cmd := exec.CommandContext(d.t.Context(), name, arguments...)
	cmd.Env = d.env
	return cmd
}

func (d *computer) start(cmd *exec.Cmd) *exec.Cmd {
	d.t.Helper()
	if err := cmd.Start(); err != nil {
		d.t.Fatal(err)
	}
	d.t.Cleanup(func() { _ = cmd.Wait() })
	return cmd
}

// place returns the commands that press a widget. An app with no window, on the same screen, says where that is.
func (d *computer) place(plan *user, id string) string {
	plan.size = image.Pt(1280, 720)
	plan.idle()
	at := plan.where(id).Centre()
	return fmt.Sprintf("mousemove %.0f %.0f click 1", at.X, at.Y)
}

func (d *computer) click(plan *user, id string) { d.do(d.place(plan, id)) }

// do runs xdotool, and then leaves time for a slow frame.
func (d *computer) do(commands string) {
	d.t.Helper()
	if out, err := d.command("xdotool", strings.Fields(commands)...).CombinedOutput(); err != nil {
		d.t.Fatalf("xdotool %s: %v: %s", commands, err, out)
	}
	time.Sleep(300 * time.Millisecond)
}

// until repeats an attempt, as a person does when a slow window has missed it.
func (d *computer) until(what string, done func() bool, attempt func()) {
	d.t.Helper()
	var tried time.Time
	await.Until(d.t, what, func() bool {
		if done() {
			return true
		}
		if time.Since(tried) > 2*time.Second {
			attempt()
			tried = time.Now()
		}
		return false
	})
}

func TestFullWindowGoesFromTheLobbyToAThrownBallThatAnotherPlayerSees(t *testing.T) {
	d, invite := newComputer(t), startRelay(t, relay.Config{}).Invite()
	ben := newWitness(t, invite)
	var rumbler atomic.Uint32
	ben.Listen(client.Listener{Event: func(e view.Event) {
		if e.Kind == view.Rumbled {
			rumbler.Store(uint32(e.Player))
		}
	}})
	xclip := d.command("xclip", "-selection", "clipboard", "-quiet")
	xclip.Stdin = strings.NewReader(invite)
	var log bytes.Buffer
	window := d.command(d.program)
	window.Stderr = &log
	d.start(xclip)
	d.start(window)
	d.do("search --sync --onlyvisible --name Tandem windowmove 0 0 windowfocus --sync")

	plan := newUser(t, "", Options{})
	click := func(id string) { d.click(plan, id) }
	var ana view.Player
	d.until("the player to join", func() bool { ana = ben.find("ana"); return ana.Posed }, func() {
		if ana.ID == 0 {
			click("name")
			d.do("key ctrl+a")
			d.do("type ana")
			click("invite")
			d.do("key ctrl+a ctrl+v")
			plan.lobby.invite.SetText(invite)
			click("Join")
		}
	})

	var ball view.Thing
	for _, thing := range ben.view.Things {
		if isBall(&thing) && (ball.ID == 0 || thing.Position.Sub(ana.Position).Len() < ball.Position.Sub(ana.Position).Len()) {
			ball = thing
		}
	}
	aim := func(at mgl32.Vec3) {
		var turn mgl32.Vec2
		d.until("the head to turn", func() bool {
			ana = ben.find("ana")
			turn = turnTo(view.Pose{Position: ana.Position.Add(ana.Rig.Head.Position), Rotation: ana.Rig.Head.Rotation}, at)
			return turn.Len() < 0.03
		}, func() { d.do(fmt.Sprintf("mousemove_relative -- %.0f %.0f", turn[0]*350, -turn[1]*350)) })
	}
	aim(ball.Position)
	holds := func() bool { return ben.find("ana").Holds[view.Right] == ball.ID }
	d.until("the grab", holds, func() { d.do("click 1") })
	aim(ball.Position.Add(up.Mul(2.5)))
	d.until("the release", func() bool { return !holds() }, func() { d.do("mousedown 1 sleep 0.5 mouseup 1") })
	d.until("the ball to fly", func() bool {
		return !holds() && ben.view.Thing(ball.ID).Position.Sub(ball.Position).Len() > 6
	}, func() {})
	d.until("the rumble", func() bool { return rumbler.Load() == uint32(ana.ID) }, func() { d.do("key r") })

	if err := window.Process.Signal(os.Interrupt); err != nil {
		t.Fatal(err)
	}
	if err := window.Wait(); err != nil {
		t.Errorf("the window did not end cleanly: %v\n%s", err, &log)
	}
}

func TestFullAClickedInviteOpensTheRoomAndItsCodeScansAsTheLink(t *testing.T) {
	d, r := newComputer(t), startRelay(t, relay.Config{TLS: true})
	ben := newWitness(t, r.Invite())
	// This is how the packages' entries start it.
	d.start(d.command(d.program, "--", r.HostInvite()))
	d.do("search --sync --onlyvisible --name Tandem windowmove 0 0 windowfocus --sync")
	d.until("the player", func() bool { ben.find(""); return len(ben.view.Players) == 2 && ben.view.Players[1].Posed }, func() {})
	plan, _ := hosting(t, "")
	var scanned []byte
	d.until("the code", func() bool { return len(scanned) > 0 }, func() {
		d.do("key Escape sleep 1")
		d.click(plan, "Invite")
		d.do("sleep 1")
		scanned, _ = d.command("sh", "-c", "import -window root png:- | zbarimg --quiet --raw --nodbus -").Output()
	})
	if want := client.Links(r.Invite())[0]; strings.TrimSpace(string(scanned)) != want {
		t.Errorf("the code reads %s, and the link is %s", scanned, want)
	}
}

func TestFullKoreanIsTypedThroughARealInputMethod(t *testing.T) {
	d, invite, config := newComputer(t), startRelay(t, relay.Config{}).Invite(), filepath.Join(t.TempDir(), "uim.scm")
	ben := newWitness(t, invite)
	// A whole word is composed at once, and Enter accepts it.
	write(t, config, `(require-module "byeoru") (define default-widget_byeoru_input_mode 'action_byeoru_hangulword)`)
	// The input method serves only a Korean locale, for which any of UTF-8 can stand in.
	if err := os.Symlink("/usr/lib/locale/C.utf8", filepath.Join(filepath.Dir(config), "ko_KR.UTF-8")); err != nil {
		t.Fatal(err)
	}
	d.env = append(d.env, "LOCPATH="+filepath.Dir(config), "LC_ALL=ko_KR.UTF-8", "XMODIFIERS=@im=uim", "LIBUIM_USER_SCM_FILE="+config)
	d.start(d.command("uim-xim", "--engine=byeoru"))
	await.Until(t, "the input method", func() bool {
		servers, _ := d.command("xprop", "-root", "XIM_SERVERS").Output()
		return bytes.Contains(servers, []byte("uim"))
	})
	d.start(d.command(d.program, "join", invite, "--name", "ana"))
	d.do("search --sync --onlyvisible --name Tandem windowmove 0 0 windowfocus --sync")
	d.until("the player", func() bool { return ben.find("ana").Posed }, func() {})
	// Enter opens the chat, accepts the word or sends it. Attempts press it once and twice in turn, so they get there from any state.
	attempts := 0
	d.until("the word", func() bool {
		ben.find("")
		return slices.ContainsFunc(ben.view.Chat, func(line view.Line) bool { return strings.Contains(line.Text, "민준") })
	}, func() {
		d.do("key --delay 100 a l s w n s" + strings.Repeat(" sleep 0.5 key Return", 1+attempts%2))
		attempts++
	})
}

func TestFullScreenshotHoldsSkyAndGrass(t *testing.T) {
	d, path := newComputer(t), filepath.Join(t.TempDir(), "park.png")
	invite := startRelay(t, relay.Config{}).Invite()
	if out, err := d.command(d.program, "join", invite, "--screenshot", path, "--after", "200ms").CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, out)
	}
	data, _ := os.ReadFile(path)
	picture, err := png.Decode(bytes.NewReader(data))
	if err != nil {
		t.Fatal(err)
	}
	var sky, grass int
	for x := range 1280 {
		if r, g, b, _ := picture.At(x, 4).RGBA(); b > g && g > r {
			sky++
		}
		if r, g, b, _ := picture.At(x, 640).RGBA(); g > r && g > b {
			grass++
		}
	}
	if sky < 300 || grass < 300 {
		t.Errorf("of 1280 pixels across, %d are sky at the top and %d are grass at the bottom", sky, grass)
	}

	out, err := d.command(d.program, "join", invite, "--screenshot", filepath.Join(path, "no", "folder.png"), "--after", "0s").CombinedOutput()
	if err == nil || !bytes.Contains(out, []byte("the screenshot could not be saved")) {
		t.Errorf("a bad path gave %v: %s", err, out)
	}
}

func TestFullAHostedRoomOutlastsItsAppAndAGuestOutlastsACrash(t *testing.T) {
	d, home := newComputer(t), t.TempDir()
	write(t, filepath.Join(home, "settings.json"), `{"version": 1, "name": "ana", "local": true, "port": 0, "width": 1280, "height": 720}`)
	lobby := newUser(t, "", Options{})
	var invite string
	host := func(arrived func() bool) *exec.Cmd {
		window := d.command(d.program)
		window.Env = append(window.Env, "TANDEM_HOME="+home)
		d.start(window)
		d.do("search --sync --onlyvisible --name Tandem windowmove 0 0 windowfocus --sync")
		d.until("the room", arrived, func() { d.click(lobby, "Host") })
		return window
	}
	window := host(func() bool {
		line, _ := os.ReadFile(filepath.Join(home, "hosted", relay.HostInviteFile))
		invite = client.GuestInvite(strings.TrimSpace(string(line)))
		return invite != ""
	})
	ben := newWitness(t, invite)
	guest := d.start(d.command(d.program, "join", invite, "--headless", "--name", "cat"))
	d.until("everyone", func() bool { return ben.find("cat").ID != 0 && ben.find("ana").Posed }, func() {})
	cat := ben.find("cat").ID
	_ = guest.Process.Kill()
	d.until("the crash to show", func() bool { return ben.find("cat").Away }, func() {})
	d.start(d.command(d.program, "join", invite, "--headless", "--name", "cat"))
	d.until("the same player", func() bool { p := ben.find("cat"); return p.ID == cat && !p.Away }, func() {})

	plan, planInvite := hosting(t, "")
	newWitness(t, planInvite)
	plan.until("a guest", func() bool { return len(plan.room.view.Players) == 2 })
	quit := d.place(plan, "Quit Tandem")
	plan.click("Quit Tandem")
	stop := d.place(plan, "stop")
	// A slow window may have missed a click, or closed its menu for one that was meant for the lobby. Escape changes that.
	again := ""
	d.until("the host to leave", func() bool { return !ben.Status().Connected }, func() {
		if d.do(again + quit + " sleep 1"); !ben.Status().Connected && again == "" {
			t.Fatal("the room stopped unasked")
		}
		d.do(stop + " sleep 2")
		again = "key Escape sleep 1 "
	})
	d.until("the guest to be told why", func() bool { return ben.Status().HostLeft }, func() {})
	if err := window.Wait(); err != nil {
		t.Fatal(err)
	}
	me := ben.Me()
	lobby.lobby.recent.hosted = time.Now()
	host(func() bool { return ben.Status().Connected })
	d.until("the same seats", func() bool {
		return ben.Me() == me && ben.find("cat").ID == cat && !ben.find("cat").Away && len(ben.view.Players) == 3
	}, func() {})
}
