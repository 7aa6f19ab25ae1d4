//go:build full

package e2e

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/scene/view"
)

func check(t testing.TB, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// den is a room that a user has made. Its clock only runs while someone is in it, so its tick shows whether it was kept.
type den struct {
	t    *testing.T
	tick uint64
}

// makeDen makes the room, plays in it for a while, and waits until that has been saved.
func makeDen(t *testing.T, c cluster) *den {
	_, err := client.CreateRoom(t.Context(), c[0].invite, client.RoomOptions{Name: "den", World: "tag", Open: true})
	check(t, err)
	d := &den{t: t}
	player := d.join(c[0])
	defer player.Close()
	await.Until(t, "a room worth saving", func() bool { d.tick = tickOf(player); return d.tick > 200 })
	c.awaitSave(t)
	return d
}

func tickOf(player *client.Client) uint64 {
	var v view.View
	player.View(&v)
	return v.Tick
}

func (d *den) join(relay *process) (player *client.Client) {
	d.t.Helper()
	await.Until(d.t, "the den to open at "+relay.site, func() bool {
		rooms, _ := client.Rooms(d.t.Context(), relay.invite)
		if at := slices.IndexFunc(rooms, func(r client.Room) bool { return r.Name == "den" }); at >= 0 {
			player, _ = client.Join(d.t.Context(), rooms[at].Invite, client.Options{Name: "ana"})
		}
		return player != nil
	})
	d.t.Cleanup(func() { _ = player.Close() })
	await.Until(d.t, "a first view", func() bool { return tickOf(player) > 0 })
	return player
}

// kept joins the room, and fails if that has started afresh.
func (d *den) kept(relay *process) {
	d.t.Helper()
	if tick := tickOf(d.join(relay)); tick < d.tick {
		d.t.Errorf("the den had reached tick %d, and is at %d", d.tick, tick)
	}
}

// awaitSave waits for a save that the running relays begin from now on.
func (c cluster) awaitSave(t *testing.T) {
	t.Helper()
	saves := func() (total float64) {
		for _, relay := range c {
			if relay.cmd != nil {
				total += relay.metrics()["tandem_saves_total"]
			}
		}
		return total
	}
	before := saves()
	await.Until(t, "a save", func() bool { return saves() > before })
}

func TestFullWipingEachRelayInTurnLosesNothing(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	d := makeDen(t, c)
	for _, relay := range c {
		relay.end(syscall.SIGKILL)
		check(t, os.RemoveAll(relay.data))
		relay.start()
		relay.ready()
	}
	d.kept(c[0])
}

func TestFullARelayReplacedUnderANewNameCountsInTheOldOnesPlace(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	d := makeDen(t, c)
	c[2].end(syscall.SIGKILL)
	c[2] = newProcess(t, "newcomer", c[2].address, c[2].args[slices.Index(c[2].args, "--cluster"):]...)
	c[2].start()
	c[2].ready()
	await.Until(t, "the old relay to be forgotten", func() bool { return c[0].metrics()["tandem_relays"]+c[1].metrics()["tandem_relays"] == 6 })
	c[0].end(syscall.SIGKILL)
	d.kept(c[2])
	c.awaitSave(t)
	c[2].reports("ok\n")
}

func TestFullTwoRelaysOfThreeStartANewCluster(t *testing.T) {
	t.Parallel()
	c := newCluster(t, 3)
	c[0].start()
	select {
	case <-c[0].invites:
		t.Fatal("one relay of three says that it is ready")
	case <-time.After(2 * time.Second):
	}
	c[1].start()
	c[0].ready()
	c[1].ready()
	d := makeDen(t, c)
	c[2].start()
	c[2].ready()
	c[0].end(syscall.SIGKILL)
	d.kept(c[2])
	c.awaitSave(t)
}

func TestFullTwoWipedRelaysDoNotOutvoteTheOneThatHasTheRooms(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	d := makeDen(t, c)
	for _, relay := range c[1:] {
		relay.end(syscall.SIGKILL)
		check(t, os.RemoveAll(relay.data))
	}
	c[1].start()
	time.Sleep(6 * time.Second) // Two answer, for as long as a new cluster would take to go ahead.
	c[2].start()
	c[1].ready()
	c[2].ready()
	c[0].end(syscall.SIGKILL)
	d.kept(c[2])
}

// The steps are those of docs/hosting.md.
func TestFullOneRelaysBackupRestoresTheCluster(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	d, backup := makeDen(t, c), filepath.Join(t.TempDir(), "backup.tar.gz")
	c[1].reports("ok\n")
	c[1].end(syscall.SIGTERM)
	thisHost(t).run("tar", "-czf", backup, "-C", c[1].data, ".")
	for _, relay := range c {
		relay.end(syscall.SIGKILL)
		check(t, errors.Join(os.RemoveAll(relay.data), os.Mkdir(relay.data, 0o700)))
		thisHost(t).run("tar", "-xzf", backup, "-C", relay.data)
	}
	c.start()
	d.kept(c[0])
}

// onSmallDisk gives a relay's folder a file system of its own. fill leaves no space there, until free is called.
func onSmallDisk(t *testing.T, relay *process) (fill, free func()) {
	check(t, os.Mkdir(relay.data, 0o700))
	relay.prefix = []string{"unshare", "--map-root-user", "--mount", "sh", "-c", `mount -t tmpfs -o size=16m small "$0" && exec "$@"`, relay.data}
	if err := exec.Command(relay.prefix[0], append(relay.prefix[1:], "true")...).Run(); err != nil {
		t.Skip("this system lets no test mount a file system:", err)
	}
	ballast := func() string { return fmt.Sprintf("/proc/%d/root%s/ballast", relay.cmd.Process.Pid, relay.data) }
	return func() {
			if err := os.WriteFile(ballast(), make([]byte, 16<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
				t.Fatal("the disk did not fill:", err)
			}
		}, func() {
			check(t, os.Remove(ballast()))
		}
}

func TestFullAFullDiskIsNamedAndSavingResumes(t *testing.T) {
	t.Parallel()
	for name, size := range map[string]int{"alone": 1, "cluster": 3} {
		t.Run(name, func(t *testing.T) {
			t.Parallel()
			c := newCluster(t, size)
			fill, free := onSmallDisk(t, c[0])
			c.start()
			d := makeDen(t, c)
			d.join(c[0])
			fill()
			c[0].reports("no space left on device")
			await.Until(t, "a write to fail", func() bool {
				log, _ := os.ReadFile(c[0].log)
				return strings.Contains(string(log), "no space left on device")
			})
			if sites, err := client.Sites(t.Context(), c[0].invite); len(c) == 1 && (err != nil || sites[0].Err != nil) {
				t.Errorf("the lobby turns players away: %+v, %v", sites, err)
			}
			free()
			c[0].reports("ok\n")
			// Without one of the others, no save succeeds unless this relay takes part.
			if len(c) > 1 {
				c[1].end(syscall.SIGKILL)
			}
			c.awaitSave(t)
		})
	}
}

func TestFullEachSaveOfAClusterIsSynced(t *testing.T) {
	t.Parallel()
	if err := exec.Command("strace", "true").Run(); err != nil {
		t.Skip("strace does not run here:", err)
	}
	c, trace := newCluster(t, 3), filepath.Join(t.TempDir(), "trace")
	// With -D the relay itself is the child, and so takes the signal that ends it.
	c[0].prefix = []string{"strace", "-D", "-f", "--seccomp-bpf", "-y", "-e", "trace=fsync,fdatasync", "-o", trace}
	c.start()
	makeDen(t, c).join(c[0])
	syncs := func() int {
		calls, _ := os.ReadFile(trace)
		return strings.Count(string(calls), ".blk>")
	}
	before := syncs()
	for range 3 {
		c.awaitSave(t)
	}
	if count := syncs() - before; count < 2 {
		t.Errorf("the store's files were synced %d times in three saves", count)
	}
}

func TestFullTheUnitRestartsARelayThatCrashes(t *testing.T) {
	t.Parallel()
	unit, err := os.ReadFile("../../../docs/tandem-relay.service")
	check(t, err)
	// %S is the only specifier that it needs. Ubuntu 22.04 has systemd 249, which lacks %d.
	if others := regexp.MustCompile(`%[^S]`).FindAllString(string(unit), -1); others != nil {
		t.Errorf("the unit uses %v", others)
	}
	relay := newProcess(t, "home", freeAddresses(t, 1)[0])
	relay.prefix = []string{"prlimit", "--core=0"}
	cluster{relay}.start()
	cmd := relay.cmd
	// Go's runtime ends on SIGQUIT as it does on a panic.
	relay.end(syscall.SIGQUIT)
	if final := fmt.Sprintf("\nRestartPreventExitStatus=%d\n", cmd.ProcessState.ExitCode()); strings.Contains(string(unit), final) || !strings.Contains(string(unit), "\nRestart=always\n") {
		t.Errorf("the unit does not restart a relay after %v", cmd.ProcessState)
	}
}
