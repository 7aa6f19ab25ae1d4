//go:build full

package e2e

import (
	"bytes"
	"flag"
	"fmt"
	"image"
	"image/png"
	"math/rand/v2"
	"os"
	"os/exec"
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
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

func noise(seed byte, size int) []byte {
	data := make([]byte, size)
	_, _ = rand.NewChaCha8([32]byte{seed}).Read(data)
	return data
}

// ownFiles are a picture of 1 MB, and a model with its material. They are by name.
func ownFiles(t *testing.T) (files map[string]string, paths []string) {
	var picture bytes.Buffer
	check(t, png.Encode(&picture, &image.Gray{Pix: noise(1, 1<<20), Stride: 1024, Rect: image.Rect(0, 0, 1024, 1024)}))
	files = map[string]string{
		"photo.png": picture.String(), "wedge.mtl": "newmtl red\nKd 1 0 0\n",
		"wedge.obj": "mtllib wedge.mtl\nusemtl red\nv 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n",
	}
	folder := t.TempDir()
	for name, text := range files {
		paths = append(paths, writeFile(t, filepath.Join(folder, name), text))
	}
	return files, paths
}

// command runs the program, and returns what it printed on standard error.
func command(t *testing.T, status int, args ...string) string {
	t.Helper()
	var log bytes.Buffer
	cmd := exec.Command(binary, args...)
	cmd.Stderr, cmd.Env = &log, append(os.Environ(), "XDG_CONFIG_HOME="+t.TempDir())
	if _ = cmd.Run(); cmd.ProcessState.ExitCode() != status {
		t.Fatalf("tandem %s ended with %v, and not %d: %s", args[0], cmd.ProcessState, status, &log)
	}
	return log.String()
}

func wantExport(t *testing.T, invite string, files map[string]string) (folder string) {
	t.Helper()
	folder = filepath.Join(t.TempDir(), "new")
	// The room may still be choosing its arbiter.
	enter(t, invite)
	command(t, 0, "export", invite, "--out", folder)
	for name, want := range files {
		if read(filepath.Join(folder, name)) != want && read(filepath.Join(folder, "wedge", name)) != want {
			t.Errorf("%s was not exported as it was added", name)
		}
	}
	return folder
}

func TestFullWhatIsPutOutlivesAKillAndIsExportedUnchanged(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 1)
	files, paths := ownFiles(t)
	bad := writeFile(t, filepath.Join(t.TempDir(), "bracket.step"), "ISO-10303-21;")
	if log := command(t, 2, slices.Concat([]string{"put", c[0].invite}, paths, []string{bad})...); !strings.Contains(log, "STEP") {
		t.Error(log)
	}
	command(t, 0, append([]string{"put", c[0].invite}, paths...)...)
	c[0].end(syscall.SIGKILL)
	c.start()
	if _, v := enter(t, c[0].invite); len(slices.DeleteFunc(v.Items, func(item view.Item) bool { return item.Kind.Fixture() })) != 2 {
		t.Errorf("the items are %+v", v.Items)
	}
	folder := wantExport(t, c[0].invite, files)
	command(t, 0, "export", c[0].invite, "--out", folder)

	// Neither an edit nor a link out of the folder is written through.
	outside := t.TempDir()
	writeFile(t, filepath.Join(folder, "photo.png"), "edited")
	if log := command(t, 1, "export", c[0].invite, "--out", folder); !strings.Contains(log, "differs") || read(filepath.Join(folder, "photo.png")) != "edited" {
		t.Error(log)
	}
	check(t, os.RemoveAll(filepath.Join(folder, "wedge")))
	check(t, os.Symlink(outside, filepath.Join(folder, "wedge")))
	command(t, 1, "export", c[0].invite, "--out", folder)
	if written, _ := os.ReadDir(outside); len(written) > 0 {
		t.Error("it wrote outside its folder:", written)
	}
}

func TestFullWhatIsPutOutlivesTheRelayThatTookIt(t *testing.T) {
	t.Parallel()
	c := startCluster(t, 3)
	files, paths := ownFiles(t)
	witness, _ := enter(t, c[0].invite)
	await.Until(t, "the arbiter to be at the players' site", func() bool { return witness.Status().Arbiter == c[0].site })
	command(t, 0, append([]string{"put", c[0].invite}, paths...)...)
	c[0].end(syscall.SIGKILL)
	if _, err := witness.Fetch(t.Context(), view.DigestOf([]byte(files["photo.png"])), nil); err != nil {
		t.Error("through the failover:", err)
	}
	wantExport(t, c[1].invite, files)
}

// blob is an item with one file, of which only the size matters.
func blob(seed byte, size int) *asset.Asset {
	data := noise(seed, size)
	digest := view.DigestOf(data)
	return &asset.Asset{Add: &pb.Add{Kind: pb.ItemKind_ITEM_KIND_PICTURE, File: digest[:], Half: &pb.Point{X: 50000, Y: 50000}, Pages: 1}, Blobs: [][]byte{data}}
}

func addBlob(t testing.TB, c *client.Client, a *asset.Asset) {
	check(t, c.Add(t.Context(), a, mgl32.QuatIdent(), nil))
}

func fetchBlob(t testing.TB, a *asset.Asset, players ...*client.Client) {
	var fetches sync.WaitGroup
	for _, p := range players {
		fetches.Go(func() {
			if _, err := p.Fetch(t.Context(), view.AsDigest(a.Add.GetFile()), nil); err != nil {
				t.Error(err)
			}
		})
	}
	fetches.Wait()
}

// orderLane gathers the ages of the frames that its players get, and how many came after they were due.
type orderLane struct {
	testing.TB
	players []*client.Client
	mu      sync.Mutex
	ages    []time.Duration
	late    int
	// bystander, unless nil, has a player who is sent no file. What is late there is the busy machine's doing.
	bystander *orderLane
}

func (l *orderLane) join(invite string, computer machine.Machine) {
	c, err := client.Join(l.Context(), invite, client.Options{Name: "ana", Machine: computer, Simulation: pb.Simulation_SIMULATION_NONE, Arrived: func(a client.Arrival) {
		l.mu.Lock()
		defer l.mu.Unlock()
		for _, age := range a.Frames {
			if l.ages = append(l.ages, age); age > a.Delay {
				l.late++
			}
		}
	}})
	check(l, err)
	l.Cleanup(func() { _ = c.Close() })
	l.players = append(l.players, c)
}

func (l *orderLane) during(what string, work func()) {
	l.mu.Lock()
	l.ages, l.late = nil, 0
	l.mu.Unlock()
	began := time.Now()
	if l.bystander != nil {
		l.bystander.during("  a bystander", work)
	} else {
		work()
	}
	took := time.Since(began).Round(10 * time.Millisecond)
	time.Sleep(100 * time.Millisecond)
	l.mu.Lock()
	defer l.mu.Unlock()
	slices.Sort(l.ages)
	n := len(l.ages)
	l.Logf("%s: %v; %d of %d frames late, with ages of %v, %v at p99 and %v at worst", what, took, l.late, n, l.ages[n/2], l.ages[n*99/100], l.ages[n-1])
}

func (l *orderLane) share(size int, idle time.Duration, add func(*asset.Asset)) {
	a := blob(1, size)
	time.Sleep(2 * time.Second)
	l.during("no file", func() { time.Sleep(idle) })
	l.during(fmt.Sprintf("%d MB up", size/1e6), func() { add(a) })
	l.during(fmt.Sprintf("%d MB down to %d", size/1e6, len(l.players)), func() { fetchBlob(l, a, l.players...) })
}

var fileMB = flag.Int("file-mb", 50, "the size of BenchmarkFileOverLinks's file")

// BenchmarkFileOverLinks sends 50 MB to eight players, each on a link of 20 Mbit/s and 10 ms. Give -benchtime 1x.
func BenchmarkFileOverLinks(b *testing.B) {
	here := isolate(b)
	if here == nil {
		return
	}
	server, l := here.newHost("server"), &orderLane{TB: b, bystander: &orderLane{TB: b}}
	var links []*link
	for i := range 9 {
		links = append(links, newLink(here, fmt.Sprintf("10.0.%d.2/24", i), server, fmt.Sprintf("10.0.%d.1/24", i)))
		links[i].set(conditions{delay: 10 * time.Millisecond, rate: 20e6})
	}
	relay := server.newRelay("home", "0.0.0.0:7650", "--advertise", "10.0.0.1:7650", "--pin-delay")
	relay.address = "10.0.0.1:7650"
	cluster{relay}.start()
	for i := range links {
		lane := l
		if i == 8 {
			lane = l.bystander
		}
		lane.join(strings.Replace(relay.invite, "10.0.0.1", fmt.Sprintf("10.0.%d.1", i), 1), machine.Machine{NoDatagrams: i%2 == 1})
	}
	l.share(*fileMB*1e6, 4*time.Second, func(a *asset.Asset) { addBlob(b, l.players[0], a) })
	b.Logf("the relay's memory peaked at %.0f MB", relay.peakMemory()/1e6)
}

// BenchmarkFileNearby sends 5 MB to eight players on loopback, and to one at each site of the emulated continent. Give -benchtime 1x.
func BenchmarkFileNearby(b *testing.B) {
	b.Run("loopback", func(b *testing.B) {
		c, l := startCluster(b, 1), &orderLane{TB: b}
		for range 8 {
			l.join(c[0].invite, machine.Machine{})
		}
		l.share(5e6, 2*time.Second, func(a *asset.Asset) { addBlob(b, l.players[0], a) })
	})
	b.Run("continent", func(b *testing.B) {
		continent, err := emulate.Start(b.Context(), emulate.Config{})
		check(b, err)
		defer continent.Close()
		l := &orderLane{TB: b}
		for _, site := range continent.Topology().Sites() {
			await.Until(b, "the store", func() bool { return continent.Relay(site).Health() == nil })
			l.join(continent.Invite(site), continent.Nearby(machine.Machine{}))
		}
		l.share(5e6, 2*time.Second, func(a *asset.Asset) { addBlob(b, l.players[0], a) })
	})
}
