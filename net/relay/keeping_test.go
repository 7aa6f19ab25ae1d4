package relay

import (
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/store"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// walkAway moves a player for long enough that the room is saved, and returns where they stop.
func walkAway(t *testing.T, c *client.Client) view.Player {
	for _, speed := range []int32{1000, 0} {
		if err := c.Send(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: speed}}}); err != nil {
			t.Fatal(err)
		}
		time.Sleep(2 * time.Second)
	}
	var v view.View
	c.View(&v)
	return *v.Player(c.Me())
}

func TestInvitesRoomsAndPlacesOutliveARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Data: t.TempDir(), TLS: true}
		l := startLone(t, config)
		den := must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "den", Custom: must(scene.Load("testdata/ball.toml"))}))
		before := walkAway(t, l.play(den, "ana"))
		if _, err := Start(t.Context(), Config{Site: "twin", Listen: "127.0.0.1:0", Data: config.Data}); err == nil || !strings.Contains(err.Error(), "another relay is using") {
			t.Errorf("a second relay on the same folder: %v", err)
		}
		if err := l.Close(); err != nil {
			t.Fatal(err)
		}

		again := startLone(t, config)
		var v view.View
		again.play(den, "ben").View(&v)
		if after := v.Player(before.ID); again.HostInvite() != l.HostInvite() || after == nil || after.Position != before.Position {
			t.Errorf("%+v became %+v, and %s became %s", before, after, l.HostInvite(), again.HostInvite())
		}
	})
}

func ballSeenBy(c *client.Client) mgl32.Vec3 {
	time.Sleep(time.Second)
	var v view.View
	c.View(&v)
	return v.Things[len(v.Things)-1].Position
}

// moveBall carries the world's last ball to a point, puts it down, and returns where it rests.
func moveBall(t *testing.T, c *client.Client, x, z int32) mgl32.Vec3 {
	t.Helper()
	from := ballSeenBy(c)
	var v view.View
	c.View(&v)
	feet, hand := v.Player(c.Me()).Position, pb.Hand_HAND_RIGHT
	offset := func(to mgl32.Vec3) *pb.Millis {
		mm := to.Sub(feet).Mul(1000)
		return &pb.Millis{X: int32(mm[0]), Y: int32(mm[1]), Z: int32(mm[2])}
	}
	for _, input := range []*pb.Input{
		{Action: &pb.Input_Grab{Grab: &pb.Grab{Hand: hand, Thing: uint32(v.Things[len(v.Things)-1].ID), SeenTick: v.Tick, Position: offset(from)}}},
		{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: hand, Position: offset(mgl32.Vec3{float32(x), from[1], float32(z)})}}},
		{Action: &pb.Input_Release{Release: &pb.Release{Hand: hand}}},
	} {
		if err := c.Send(input); err != nil {
			t.Fatal(err)
		}
		time.Sleep(700 * time.Millisecond)
	}
	to := ballSeenBy(c)
	if to.Sub(from).Len() < 0.5 {
		t.Fatalf("the ball went from %v to %v", from, to)
	}
	return to
}

func wantBall(t *testing.T, what string, c *client.Client, want mgl32.Vec3) {
	t.Helper()
	if got := ballSeenBy(c); got.Sub(want).Len() > 0.01 {
		t.Errorf("%s: the ball is at %v, want %v", what, got, want)
	}
}

func write(t *testing.T, path string, data []byte) {
	t.Helper()
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
}

func TestAnEditOfTheWorldChangesOnlyWhatItChanged(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		folder, data, text := t.TempDir(), t.TempDir(), string(must(os.ReadFile("testdata/ball.toml")))
		var l *lone
		restart := func(name, text string) *client.Client {
			if l != nil {
				_ = l.Close()
			}
			write(t, filepath.Join(folder, name), []byte(text))
			l = startLone(t, Config{Data: data, World: filepath.Join(folder, name)})
			return l.play(l.Invite(), "ana")
		}
		left := moveBall(t, restart("a.toml", text), 2, 1)
		commented := restart("a.toml", text+"# A comment\n")
		wantBall(t, "after a comment", commented, left)
		// The relay stops before its next save is due.
		left = moveBall(t, commented, -1, 2)
		more := strings.Replace(text, "[[body]]", "[[body]]\nname = \"new\"\nradius = 0.1\nat = [9, 0.1, 9]\n\n[[body]]", 1)
		wantBall(t, "after a body was added", restart("a.toml", more), left)
		wantBall(t, "after the file was renamed", restart("b.toml", more), left)

		other := restart("other.toml", strings.Replace(text, "[0, 0.2, 0]", "[0, 0.2, -1]", 1))
		wantBall(t, "in another world", other, mgl32.Vec3{0, 0.2, -1})
		moveBall(t, other, 1, 1)
		wantBall(t, "back in the first world", restart("b.toml", more), left)
	})
}

// A relay cannot be built with other rules here, so the stored checkpoints are made to say that they had them.
func TestRoomsOutliveAChangeOfTheRules(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Data: t.TempDir()}
		l := startLone(t, config)
		host := l.play(l.HostInvite(), "ana")
		left := moveBall(t, host, 2, 1)
		_ = l.Close()

		folder := must(store.OpenFolder(config.Data, nil))
		for _, kind := range []store.Kind{store.Saved, store.Shutdown} {
			c := must(store.New(folder).Checkpoints(t.Context(), kind, "main"))[0]
			c.RulesVersion, c.State = scene.RulesVersion+1, []byte("of other rules")
			if err := store.New(folder).Save(t.Context(), kind, "main", c); err != nil {
				t.Fatal(err)
			}
		}
		folder.Close()

		l = startLone(t, config)
		c := l.play(l.Invite(), "ben")
		if wantBall(t, "under new rules", c, left); c.Me() == host.Me() {
			t.Error("the roster was lost: a player's number was given out again")
		}
	})
}

// twoRooms leaves a folder in which the ball was moved in each of two made rooms.
func twoRooms(t *testing.T) (config Config, left map[string]mgl32.Vec3) {
	config, left = Config{Data: t.TempDir(), TLS: true}, map[string]mgl32.Vec3{}
	l := startLone(t, config)
	for i, name := range []string{"den", "lab"} {
		room := must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: name, Custom: must(scene.Load("testdata/ball.toml"))}))
		left[room] = moveBall(t, l.play(room, "ana"), 2, int32(i))
	}
	_ = l.Close()
	return config, left
}

func flipBit(t *testing.T, path string) {
	file := must(os.ReadFile(path))
	file[len(file)/2] ^= 4
	write(t, path, file)
}

func TestDamageToAnyOneFileCostsNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, left := twoRooms(t)
		for _, entry := range must(os.ReadDir(config.Data)) {
			if entry.IsDir() || entry.Name() == "lock" {
				continue
			}
			data := t.TempDir()
			if err := os.CopyFS(data, os.DirFS(config.Data)); err != nil {
				t.Fatal(err)
			}
			flipBit(t, filepath.Join(data, entry.Name()))
			l := startLone(t, Config{Data: data, TLS: true})
			for room, want := range left {
				c := l.play(room, "ben")
				wantBall(t, "after damage to "+entry.Name(), c, want)
				_ = c.Close()
			}
			_ = l.Close()
		}
	})
}

func TestDamageToAWorldAndItsSpareCostsOneRoomAndSaysSo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, left := twoRooms(t)
		world := must(filepath.Glob(filepath.Join(config.Data, "world-*")))[0]
		flipBit(t, world)
		flipBit(t, filepath.Join(config.Data, "spare", filepath.Base(world)))
		l, refused := startLone(t, config), 0
		for room, want := range left {
			if c, err := l.seat(room, client.Options{Name: "ben"}); err == nil {
				wantBall(t, "in the other room", c, want)
				_ = c.Close()
			} else if refused++; !strings.Contains(err.Error(), "damaged") {
				t.Errorf("the refusal is %v", err)
			}
		}
		if _, err := os.Stat(world + ".damaged"); refused != 1 || err != nil || l.node.Unsaved() != nil {
			t.Errorf("%d rooms were refused; the file moved aside: %v; saving: %v", refused, err, l.node.Unsaved())
		}
	})
}

func TestARoomSaysWhenItWasLastUsedAndLeavesNothingWhenClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Data: t.TempDir()}
		l := startLone(t, config)
		made := time.Now()
		den := must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "den"}))
		must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "idle"}))
		_ = l.Close()
		time.Sleep(48 * time.Hour)
		l = startLone(t, config)
		_ = l.play(den, "ana").Close()
		time.Sleep(5 * time.Second)
		_ = l.Close()

		l = startLone(t, config)
		rooms := must(l.lobby.Rooms(t.Context(), l.HostInvite()))
		if time.Since(rooms[1].Used) > time.Minute || rooms[2].Used.Sub(made).Abs() > time.Minute || rooms[1].HostInvite != den {
			t.Errorf("the rooms are %+v", rooms)
		}
		for _, room := range must(l.lobby.Rooms(t.Context(), l.Invite())) {
			if room.HostInvite != "" {
				t.Errorf("a guest is given %s", room.HostInvite)
			}
		}
		for _, room := range rooms[1:] {
			if err := l.lobby.CloseRoom(t.Context(), room.HostInvite); err != nil {
				t.Fatal(err)
			}
		}
		for _, file := range append(must(filepath.Glob(config.Data+"/*-*")), must(filepath.Glob(config.Data+"/spare/*-*"))...) {
			if name := filepath.Base(file); !strings.Contains(name, "-main") && name != HostInviteFile {
				t.Errorf("%s is left", file)
			}
		}
	})
}

func TestEpochsGoOnRisingWhenOnlyACheckpointIsLeft(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Data: t.TempDir()}
		for run := range uint64(3) {
			l := startLone(t, config)
			c := l.join()
			time.Sleep(4 * time.Second)
			if epoch := c.messages().GetFrames()[0].GetEpoch(); epoch != run+1 {
				t.Errorf("run %d has epoch %d", run+1, epoch)
			}
			_ = l.Close()
			for _, file := range must(filepath.Glob(filepath.Join(config.Data, "[pt]*-main*"))) {
				_ = os.Remove(file)
			}
		}
	})
}

// The folder testdata/data-1 is what the first release wrote. Every later one must open it.
func TestTheFirstReleasesDataOpens(t *testing.T) {
	const den = "tandem://127.0.0.1:7650/den/key=fixture-room-key"
	synctest.Test(t, func(t *testing.T) {
		data := t.TempDir()
		if err := os.CopyFS(data, os.DirFS("testdata/data-1")); err != nil {
			t.Fatal(err)
		}
		l := startLone(t, Config{Data: data})
		var v view.View
		l.play(den, "ben").View(&v)
		if rooms := must(l.lobby.Rooms(t.Context(), "tandem://127.0.0.1:7650/main/key=4MCOVPVFDRBKXUUSVSQ7AXMJUA")); len(rooms) != 2 || rooms[1].Size != 3 {
			t.Errorf("the rooms are %+v", rooms)
		}
		if len(v.Things) != 1 || v.Player(2) == nil {
			t.Errorf("the things are %+v, and the second ever to join is among %+v", v.Things, v.Players)
		}
	})
}
