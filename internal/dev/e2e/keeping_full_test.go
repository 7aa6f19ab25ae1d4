//go:build full

package e2e

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const workshop = `version = 1
title = "Workshop"

[[spawn]]
ring = { count = 8, radius = 1.5 }

[[body]]
name = "moved"
radius = 0.2
at = [0, 0.2, 0]

[[body]]
name = "untouched"
radius = 0.2
at = [-6, 0.2, 0]
`

func writeFile(t *testing.T, path, text string) string {
	check(t, os.WriteFile(path, []byte(text), 0o600))
	return path
}

func enter(t *testing.T, invite string) (player *client.Client, v *view.View) {
	t.Helper()
	var last error
	defer func() {
		if player == nil {
			t.Log("the last refusal:", last)
		}
	}()
	await.Until(t, "the room to open", func() bool {
		player, last = client.Join(t.Context(), invite, client.Options{Name: "ana"})
		return last == nil
	})
	t.Cleanup(func() { _ = player.Close() })
	v = new(view.View)
	await.Until(t, "a first view", func() bool { player.View(v); return v.Player(player.Me()) != nil })
	return player, v
}

// places says where each named thing of a room rests.
type places map[string]mgl32.Vec3

// rearrange carries the nearest ball a metre to the side, and leaves.
func rearrange(t *testing.T, invite string) places {
	t.Helper()
	player, v := enter(t, invite)
	defer player.Close()
	feet := v.Player(player.Me()).Position
	balls := slices.DeleteFunc(slices.Clone(v.Things), func(thing view.Thing) bool { return thing.Reach < 5 })
	ball := slices.MinFunc(balls, func(a, b view.Thing) int {
		return int(1000 * (a.Position.Sub(feet).Len() - b.Position.Sub(feet).Len()))
	})
	offset := func(to mgl32.Vec3) *pb.Millis {
		mm := to.Sub(feet).Mul(1000)
		return &pb.Millis{X: int32(mm[0]), Y: int32(mm[1]), Z: int32(mm[2])}
	}
	now := func() view.Thing {
		player.View(v)
		return v.Things[slices.IndexFunc(v.Things, func(thing view.Thing) bool { return thing.ID == ball.ID })]
	}
	settle := func(what string, done func(view.Thing) bool) {
		await.Until(t, what, func() bool {
			before := now()
			time.Sleep(500 * time.Millisecond)
			return done(now()) && now().Position.Sub(before.Position).Len() < 0.001
		})
	}
	hand, to := pb.Hand_HAND_RIGHT, ball.Position.Add(mgl32.Vec3{0.7, 0, 0.7})
	check(t, player.Send(&pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{Hand: hand, Thing: uint32(ball.ID), SeenTick: v.Tick, Position: offset(ball.Position)}}}))
	check(t, player.Send(&pb.Input{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: hand, Position: offset(to)}}}))
	settle("the ball to be carried", func(thing view.Thing) bool { return thing.Position.Sub(ball.Position).Len() > 0.5 })
	check(t, player.Send(&pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: hand}}}))
	settle("the ball to rest", func(thing view.Thing) bool { return len(thing.Holders) == 0 })
	left := places{}
	for _, thing := range v.Things {
		// The park's tour car drives by itself.
		if !strings.HasPrefix(thing.Name, "tour") {
			left[thing.Name] = thing.Position
		}
	}
	return left
}

func (left places) are(t *testing.T, invite string) {
	t.Helper()
	player, v := enter(t, invite)
	defer player.Close()
	for name, want := range left {
		if at := slices.IndexFunc(v.Things, func(thing view.Thing) bool { return thing.Name == name }); at < 0 {
			t.Errorf("%s is gone", name)
		} else if got := v.Things[at].Position; got.Sub(want).Len() > 0.01 {
			t.Errorf("%s was left at %v, and is at %v", name, want, got)
		}
	}
}

// furnish moves things in "main", in a room of a built-in world and in one of a custom world. It returns them by invite.
func furnish(t *testing.T, relay *process) map[string]places {
	custom, err := scene.Load(writeFile(t, filepath.Join(t.TempDir(), "workshop.toml"), workshop))
	check(t, err)
	rooms := map[string]places{relay.invite: rearrange(t, relay.invite)}
	for _, options := range []client.RoomOptions{{Name: "green", World: "park"}, {Name: "workshop", Custom: custom}} {
		invite, err := client.CreateRoom(t.Context(), relay.invite, options)
		check(t, err)
		rooms[invite] = rearrange(t, invite)
	}
	return rooms
}

func (c cluster) stop() {
	var stopping sync.WaitGroup
	for _, relay := range c {
		stopping.Go(func() { relay.end(syscall.SIGTERM) })
	}
	stopping.Wait()
}

func TestFullRoomsOfTheFirstReleaseOpenAsTheyWereLeft(t *testing.T) {
	t.Parallel()
	for name, size := range map[string]int{"alone": 1, "cluster": 3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, size)
			for _, relay := range c {
				relay.args[0] = firstRelease(t)
			}
			c.start()
			rooms := furnish(t, c[0])
			c.stop()
			for _, relay := range c {
				relay.args[0] = binary
			}
			// The second start reads what the first one saved.
			for range 2 {
				c.start()
				for invite, left := range rooms {
					left.are(t, invite)
				}
				c.stop()
			}
		})
	}
}

func TestFullAnEditOfTheWorldChangesOnlyWhatItChanged(t *testing.T) {
	t.Parallel()
	file := writeFile(t, filepath.Join(t.TempDir(), "workshop.toml"), workshop)
	c := newCluster(t, 1, "--world", file)
	c.start()
	left := rearrange(t, c[0].invite)
	c.stop()
	writeFile(t, file, "# A comment\n"+strings.Replace(workshop, "[-6, 0.2, 0]", "[-7, 0.2, 0]", 1))
	left["untouched"] = mgl32.Vec3{-7, 0.2, 0}
	c.start()
	left.are(t, c[0].invite)
}

// The steps are those of docs/hosting.md.
func TestFullALoneRelaysRoomsAndInvitesCarryOverToACluster(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3)
	together := c[0].args
	c[0].args = together[:slices.Index(together, "--cluster")]
	c[:1].start()
	rooms := furnish(t, c[0])
	files, paths := ownFiles(t)
	command(t, 0, append([]string{"put", c[0].invite}, paths...)...)
	c.stop()
	secret, err := os.ReadFile(filepath.Join(c[0].data, "secret"))
	check(t, err)
	c[0].args = together
	for _, relay := range c {
		relay.args = append(relay.args, "--secret-file", writeFile(t, filepath.Join(t.TempDir(), "secret"), string(secret)))
	}
	c.start()
	// From here on the rooms can come only from the others.
	c[0].end(syscall.SIGKILL)
	check(t, os.RemoveAll(c[0].data))
	c[:1].start()
	for invite, left := range rooms {
		left.are(t, invite)
	}
	wantExport(t, c[0].invite, files)
}

func TestFullAFlippedBitCostsNoRoomAndIsLogged(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1)
	c.start()
	rooms := furnish(t, c[0])
	c.stop()
	files, _ := filepath.Glob(filepath.Join(c[0].data, "world-*"))
	for _, file := range append(files, filepath.Join(c[0].data, "directory")) {
		data, err := os.ReadFile(file)
		check(t, err)
		data[len(data)/2] ^= 1
		check(t, os.WriteFile(file, data, 0o600))
	}
	c.start()
	for invite, left := range rooms {
		left.are(t, invite)
	}
	if log, _ := os.ReadFile(c[0].log); strings.Count(string(log), "was damaged") < 3 {
		t.Error("the log does not name each damaged file")
	}
}

func TestFullPlayWithoutAStoreOutlastsACrash(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 2)
	// Somebody stays, so that the room does not rest.
	witness, _ := enter(t, c[0].invite)
	await.Until(t, "the arbiter to be at the players' site", func() bool { return witness.Status().Arbiter == c[0].site })
	c[1].end(syscall.SIGKILL)
	left := rearrange(t, c[0].invite)
	for range 3 {
		since := time.Now()
		await.Until(t, "a save to the relay's own folder", func() bool {
			files, _ := filepath.Glob(filepath.Join(c[0].data, "spare", "parting-main-????????????????"))
			return slices.ContainsFunc(files, func(file string) bool {
				info, err := os.Stat(file)
				return err == nil && info.ModTime().After(since)
			})
		})
	}
	c[0].end(syscall.SIGKILL)
	c.start()
	left.are(t, c[0].invite)
}

func TestFullARelayPrintsTheNewInviteAfterACrash(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 1, "--host-invite")
	c.start()
	host, _ := enter(t, c[0].invite)
	check(t, host.NewInvite())
	await.Until(t, "the new invite", func() bool { return host.Invite() != c[0].invite })
	c.awaitSave(t)
	c.awaitSave(t)
	c[0].end(syscall.SIGKILL)
	if c.start(); c[0].invite != host.Invite() {
		t.Errorf("it printed %s, and the invite is %s", c[0].invite, host.Invite())
	}
}
