package relay

import (
	"bytes"
	"context"
	"encoding/hex"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"net"
	"net/http"
	"path/filepath"
	"slices"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/internal/dev/await"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/files"
	"github.com/tandem-vr/tandem/net/internal/wire"
	"github.com/tandem-vr/tandem/net/machine"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
	scenewire "github.com/tandem-vr/tandem/scene/wire"
)

// document has pages of noise, of these sizes.
func document(seed byte, sizes ...int) *asset.Asset {
	a, random := &asset.Asset{File: new(pb.File)}, rand.NewChaCha8([32]byte{seed})
	for _, size := range sizes {
		page := make([]byte, size)
		_, _ = random.Read(page)
		digest := view.DigestOf(page)
		a.Blobs, a.File.Pages = append(a.Blobs, page), append(a.File.Pages, &pb.Sheet{Blob: &pb.Blob{Digest: digest[:], Size: uint64(size)}})
	}
	a.Blobs = append(a.Blobs, wire.Encode(a.File))
	digest := view.DigestOf(wire.Encode(a.File))
	a.Add = &pb.Add{Kind: pb.ItemKind_ITEM_KIND_DOCUMENT, Title: "doc", File: digest[:], Half: &pb.Point{X: 50000, Y: 50000}, Pages: uint32(len(sizes))}
	return a
}

func put(ctx context.Context, c *client.Client, a *asset.Asset) error {
	if err := c.Add(ctx, a, mgl32.QuatIdent(), nil); err != nil {
		return err
	}
	return c.Saved(ctx)
}

func ok(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func wantFiles(t *testing.T, c *client.Client, a *asset.Asset) {
	t.Helper()
	for _, blob := range a.Blobs {
		if got, err := c.Fetch(t.Context(), view.DigestOf(blob), nil); err != nil || !bytes.Equal(got, blob) {
			t.Fatalf("got %d bytes of %d: %v", len(got), len(blob), err)
		}
	}
}

func seen(c *client.Client) *view.View {
	v := new(view.View)
	c.View(v)
	return v
}

func storedFiles(data string) []string {
	return must(filepath.Glob(filepath.Join(data, "files", "*", "*")))
}

func note(text string) *pb.Input {
	return &pb.Input{Action: &pb.Input_Add{Add: &pb.Add{Kind: pb.ItemKind_ITEM_KIND_NOTE, Text: text}}}
}

func remove(item view.Item) *pb.Input {
	return &pb.Input{Action: &pb.Input_Edit{Edit: &pb.Edit{Thing: uint32(item.ID), Change: &pb.Edit_Delete{Delete: true}}}}
}

func TestFilesOutliveANewInviteAndARestartAndGoWithTheirRoom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Data: t.TempDir(), TLS: true}
		l := startLone(t, config)
		den := must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "den", Custom: must(scene.Load("testdata/ball.toml"))}))
		ana, ben := l.play(den, "ana"), l.play(client.GuestInvite(den), "ben")
		ok(t, ana.NewInvite())
		time.Sleep(time.Second)
		// One page is empty, one ends where a piece does, and one takes several.
		a := document(1, 0, 256<<10, 3<<20+1)
		var shares []float64
		ok(t, ben.Add(t.Context(), a, mgl32.QuatIdent(), func(done, total int64) { shares = append(shares, float64(done)/float64(total)) }))
		if !slices.IsSorted(shares) || shares[0] != 0 || shares[len(shares)-1] != 1 {
			t.Error("the progress was", shares)
		}
		began := time.Now()
		if ok(t, ben.Saved(t.Context())); time.Since(began) > 1500*time.Millisecond {
			t.Error("saving took", time.Since(began))
		}
		wantFiles(t, ben, a)
		if _, err := l.play(l.HostInvite(), "cy").Fetch(t.Context(), view.DigestOf(a.Blobs[1]), nil); reason(err) != client.ReasonNoFile {
			t.Errorf("from another room: %v", err)
		}
		ok(t, l.Close())

		l = startLone(t, config)
		dee := l.play(ana.Invite(), "dee")
		if wantFiles(t, dee, a); len(seen(dee).Items) != 1 {
			t.Error("the item is gone")
		}
		if ok(t, l.lobby.CloseRoom(t.Context(), den)); len(storedFiles(config.Data)) > 0 {
			t.Error("a closed room left", storedFiles(config.Data))
		}
	})
}

func TestFileRoutesNeedTheKeyAndASeatAndServeNoPage(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{Data: t.TempDir(), PublicURL: "https://a.test/play", TrustedProxies: proxies})
		// The proxy would have ended TLS.
		l.invite.TLS = false
		hello, watching := l.hello(l.Invite()), l.hello(l.Invite())
		watching.Observer = true
		l.enter(hello)
		l.enter(watching)
		web := &http.Transport{DialContext: l.pipes.dial, DisableKeepAlives: true}
		ask := func(method, path, key string, secret []byte, body string) (int, http.Header, string) {
			request := must(http.NewRequest(method, "http://relay.test/play"+path, strings.NewReader(body)))
			request.Header = http.Header{wire.KeyHeader: {key}, wire.SecretHeader: {hex.EncodeToString(secret)}}
			response, err := web.RoundTrip(request)
			if err != nil {
				t.Fatal(err)
			}
			defer response.Body.Close()
			return response.StatusCode, response.Header, string(must(io.ReadAll(response.Body)))
		}
		const page = "<html><script>alert(1)</script>"
		path, key, secret := "/files/"+view.DigestOf([]byte(page)).String(), hello.GetKey(), hello.GetSecret()
		piece := func(from int) string { return fmt.Sprintf("%s?size=%d&from=%d", path, len(page), from) }
		for i, step := range []struct {
			method, path, key string
			secret            []byte
			body              string
			want              int
		}{
			{"PUT", piece(0), "wrong", secret, page, 403},
			{"PUT", piece(0), key, nil, page, 503},
			{"PUT", piece(0), key, watching.GetSecret(), page, 403},
			{"PUT", piece(0), key, secret, strings.ToUpper(page), 400},
			{"PUT", piece(1), key, secret, page, 400},
			{"PUT", piece(-1), key, secret, "", 400},
			{"PUT", path + "?size=999999999999", key, secret, "", 413},
			{"PUT", "/files/..%2Fidentity?size=1", key, secret, "x", 400},
			{"GET", "/files/..%2F..%2Fidentity", key, secret, "", 404},
			{"PUT", piece(6), key, secret, page[6:], 202},
			{"GET", path, key, secret, "", 404},
			{"PUT", piece(0), key, secret, page[:6], 201},
			{"GET", path, "wrong", secret, "", 403},
			{"GET", path, key, nil, "", 503},
			{"POST", "/files", key, secret, "[", 400},
		} {
			if status, _, body := ask(step.method, step.path, step.key, step.secret, step.body); status != step.want {
				t.Errorf("step %d got %d: %s", i, status, body)
			}
		}
		_, header, body := ask("GET", path, key, watching.GetSecret(), "")
		if body != page || header.Get("Content-Type") != "application/octet-stream" || header.Get("X-Content-Type-Options") != "nosniff" ||
			!strings.HasPrefix(header.Get("Content-Security-Policy"), "sandbox") {
			t.Errorf("got %q with %v", body, header)
		}
	})
}

func TestTransfersGoOnThroughARestart(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Data: t.TempDir()}
		var current atomic.Pointer[lone]
		current.Store(startLone(t, config))
		ana := must(client.Join(t.Context(), current.Load().Invite(), client.Options{Name: "ana", Machine: machine.Machine{
			NoDatagrams: true, Dialer: func(ctx context.Context, _, _ string) (net.Conn, error) {
				return current.Load().pipes.dial(ctx, "", "")
			},
		}}))
		defer ana.Close()
		a, restarts := document(1, 6<<20), 0
		restart := func(done int64, after int) {
			if done > 0 && restarts == after {
				restarts++
				_ = current.Load().Close()
				current.Store(startLone(t, config))
			}
		}
		halfway := make(chan int64, 100)
		added := make(chan error)
		go func() { added <- ana.Add(t.Context(), a, mgl32.QuatIdent(), func(done, _ int64) { halfway <- done }) }()
		for restarts == 0 {
			restart(<-halfway, 0)
		}
		ok(t, <-added)
		if got, err := ana.Fetch(t.Context(), view.DigestOf(a.Blobs[0]), func(done int64) { restart(done, 1) }); !bytes.Equal(got, a.Blobs[0]) || restarts != 2 {
			t.Errorf("after %d restarts: %v", restarts, err)
		}
	})
}

func TestADamagedFileIsNotServedAndCanBeAddedAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, a := Config{Data: t.TempDir()}, document(1, 1000)
		l := startLone(t, config)
		ok(t, put(t.Context(), l.play(l.Invite(), "ana"), a))
		ok(t, l.Close())
		flipBit(t, filepath.Join(config.Data, "files", "main", view.DigestOf(a.Blobs[0]).String()))
		l = startLone(t, config)
		ben := l.play(l.Invite(), "ben")
		if _, err := ben.Fetch(t.Context(), view.DigestOf(a.Blobs[0]), nil); reason(err) != client.ReasonNoFile {
			t.Error(err)
		}
		ok(t, put(t.Context(), ben, a))
		wantFiles(t, ben, a)
	})
}

func TestQuotasRefuseAtOnceAndWhatIsDeletedFreesThemAfterTheGrace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Data: t.TempDir(), RoomQuota: 3 << 20, RelayQuota: 4 << 20}
		l := startLone(t, config)
		ana, kept, deleted, next := l.play(l.Invite(), "ana"), document(1, 1<<20), document(2, 1<<20), document(3, 1<<20, 1<<19)
		ok(t, errors.Join(put(t.Context(), ana, kept), put(t.Context(), ana, deleted)))
		// This names a file that nobody stored.
		ok(t, ana.Send(&pb.Input{Action: &pb.Input_Add{Add: document(4, 1).Add}}))
		if err := put(t.Context(), ana, next); reason(err) != "full" || !strings.Contains(err.Error(), "left of its 3.0 MB") || len(storedFiles(config.Data)) != 4 {
			t.Errorf("beyond the room's quota: %v", err)
		}
		den := must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "den", Custom: must(scene.Load("testdata/ball.toml"))}))
		ben := l.play(den, "ben")
		if err := put(t.Context(), ben, document(5, 2<<20)); reason(err) != "full" || !strings.Contains(err.Error(), "--relay-quota") {
			t.Errorf("beyond the relay's quota: %v", err)
		}
		ok(t, ana.Send(remove(seen(ana).Items[1])))
		ok(t, errors.Join(ana.Saved(t.Context()), ana.Close(), ben.Close()))

		// The grace runs on through a restart.
		time.Sleep(scene.UndoWindow)
		if ok(t, l.Close()); len(storedFiles(config.Data)) != 4 {
			t.Error("files went within the time of an undo")
		}
		l = startLone(t, config)
		time.Sleep(files.Grace - 10*time.Minute)
		cy := l.play(l.Invite(), "cy")
		wantFiles(t, cy, kept)
		if _, err := cy.Fetch(t.Context(), view.DigestOf(deleted.Blobs[0]), nil); reason(err) != client.ReasonNoFile {
			t.Errorf("after the grace: %v", err)
		}
		ok(t, put(t.Context(), cy, next))
	})
}

func TestAnUndoFindsItsFilesAfterTheRelayWasDownForADay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config, a := Config{Data: t.TempDir()}, document(1, 1000)
		l := startLone(t, config)
		ana := l.play(l.Invite(), "ana")
		ok(t, put(t.Context(), ana, a))
		ok(t, ana.Send(remove(seen(ana).Items[0])))
		ok(t, ana.Saved(t.Context()))
		ok(t, l.Close())
		for range 2 {
			l = startLone(t, config)
			time.Sleep(time.Minute)
			ok(t, l.Close())
			time.Sleep(24 * time.Hour)
		}
		if len(storedFiles(config.Data)) != 2 {
			t.Error("the files went while their player still had a seat, and could undo")
		}
	})
}

func TestFiveThousandStrokesLeaveTheStateAndANewcomerGetsThemAll(t *testing.T) {
	const pens, each = 20, 250
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		var players []*client.Client
		for range pens {
			players = append(players, must(l.seat(l.Invite(), client.Options{Name: "ana", Simulation: pb.Simulation_SIMULATION_NONE})))
		}
		for i := range int32(each) {
			for _, p := range players {
				ok(t, p.Send(&pb.Input{Action: &pb.Input_Draw{Draw: &pb.Draw{Width: 500, Points: append([]int32{100 * i, 100000, 0}, slices.Repeat([]int32{300, -200, 100}, 9)...)}}}))
			}
			time.Sleep(time.Second / 50)
		}
		time.Sleep(2 * time.Second)
		for _, p := range players {
			ok(t, p.Close())
		}
		began, ben := time.Now(), l.play(l.Invite(), "ben")
		v, ids := seen(ben), map[uint32]bool{}
		strokes := slices.Clone(v.Strokes)
		for _, archive := range v.Archives {
			more, _, err := scenewire.DecodeArchive(must(ben.Fetch(t.Context(), archive.File, nil)))
			ok(t, err)
			strokes = append(strokes, more...)
		}
		for _, stroke := range strokes {
			ids[stroke.ID] = true
		}
		t.Logf("%d strokes are in the state and the rest in %d archives; a newcomer had all in %v", len(v.Strokes), len(v.Archives), time.Since(began))
		if len(ids) != pens*each || len(strokes) != len(ids) || len(v.Strokes) > 200 || time.Since(began) > 2*time.Second {
			t.Errorf("the newcomer has %d strokes, of which %d differ", len(strokes), len(ids))
		}
		forged := &pb.Input{Action: &pb.Input_Archived{Archived: &pb.Archived{File: make([]byte, 32), Strokes: &pb.Span{First: 1, Last: 2}}}}
		forger := l.join()
		forger.send(inputs(1, 0, forged))
		if synctest.Wait(); ben.Send(forged) == nil || forger.closedFor() != wire.Forbidden {
			t.Error("a client may say that ink is archived")
		}
	})
}

func TestTheHostSaysWhoMayAddAndThatIsKept(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		config := Config{Data: t.TempDir()}
		l := startLone(t, config)
		guest := func(name string) *client.Client {
			c := must(l.seat(l.Invite(), client.Options{Name: name, Installation: []byte(name + "'s own computer")}))
			t.Cleanup(func() { _ = c.Close() })
			return c
		}
		host, ana, ben, rogue := l.play(l.HostInvite(), "host"), guest("ana"), guest("ben"), l.join()
		ok(t, ben.Send(note("by default everyone may")))
		time.Sleep(time.Second)
		ok(t, errors.Join(host.SetAddingRestricted(true), host.Moderate(ana.Me(), pb.Moderation_MODERATION_ALLOW_ADDING)))
		time.Sleep(500 * time.Millisecond)
		rogue.send(inputs(1, 0, note("past the client's own check")))
		rogue.send(inputs(2, 0, remove(seen(host).Items[0])))
		if s := ben.Status(); s.MayAdd || !strings.Contains(s.CannotAdd, "only the host") || ben.Send(note("no")) == nil || put(t.Context(), ben, document(1, 1)) == nil {
			t.Errorf("a guest who was not allowed has %+v", s)
		}
		ok(t, errors.Join(put(t.Context(), ana, document(2, 1)), put(t.Context(), host, document(3, 1))))
		ok(t, host.Moderate(ana.Me(), pb.Moderation_MODERATION_MUTE))
		time.Sleep(500 * time.Millisecond)
		if items := seen(host).Items; len(items) != 3 || items[0].By != "ben" || ana.Send(note("muted")) == nil {
			t.Errorf("the items are %+v", items)
		}
		ok(t, errors.Join(ana.Close(), ben.Close(), l.Close()))

		l = startLone(t, config)
		if !guest("ana").Status().MayAdd || guest("ben").Status().MayAdd {
			t.Error("a restart changed who may add")
		}
	})
}

func TestAnOwnedModelTakesNothingNewAndLosesNothing(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		host, a := l.play(l.HostInvite(), "host"), document(1, 1000)
		ok(t, errors.Join(put(t.Context(), host, a), host.Send(&pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: "hello"}}})))
		said := time.Now().Unix()
		ok(t, host.SetConditions(&pb.Conditions{Model: Eventual}))
		time.Sleep(time.Second)
		if err := put(t.Context(), host, document(2, 1)); err == nil || !strings.Contains(err.Error(), "model") || host.Send(note("no")) == nil {
			t.Error(err)
		}
		ok(t, host.SetConditions(nil))
		time.Sleep(time.Second)
		if v := seen(host); len(v.Items) != 1 || len(v.Chat) != 1 || v.Chat[0].UnixSeconds != said || !host.Status().MayAdd {
			t.Errorf("there are %+v and %+v", v.Items, v.Chat)
		}
	})
}

func TestARoomOfAThousandItemsFitsAndMovesWithItsFiles(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, a := startLone(t, Config{}), document(1, 1000, 2000)
		host := l.play(l.Invite(), "host")
		ok(t, put(t.Context(), host, a))
		// One burst of the longest notes is more than a message holds.
		for range 64 {
			ok(t, host.Send(note(strings.Repeat("𝄞", scene.MaxNote))))
		}
		ok(t, host.Saved(t.Context()))
		arrangement := must(l.Arrangement())
		added := arrangement.GetAdditions()
		for len(added.GetItems()) < 1000 {
			item := proto.CloneOf(added.GetItems()[1])
			item.Id = added.GetItems()[len(added.GetItems())-1].GetId() + 1
			added.LastItem, added.Items = added.GetLastItem()+1, append(added.Items, item)
		}
		config := Config{Data: t.TempDir()}
		other := startLone(t, config)
		moved := must(other.lobby.CreateRoom(t.Context(), other.Invite(), client.RoomOptions{Name: "moved", Custom: host.World(), Arrangement: arrangement, Files: host}))
		ok(t, other.Close())
		other = startLone(t, config)
		ben := other.play(moved, "ben")
		ok(t, ben.Send(&pb.Input{Action: &pb.Input_Walk{Walk: new(pb.Walk)}}))
		ok(t, ben.Saved(t.Context()))
		if wantFiles(t, ben, a); len(seen(ben).Items) != 1000 || host.Status().Reconnections+ben.Status().Reconnections > 0 {
			t.Errorf("%d items came, with %+v", len(seen(ben).Items), ben.Status())
		}
	})
}

// shareFiles adds at one of a cluster's relays, fetches at the others, and closes the room.
func shareFiles(t *testing.T, relays []*Relay) {
	var den string
	await.Until(t, "a room is made", func() bool {
		var err error
		den, err = client.CreateRoom(t.Context(), relays[0].Invite(), client.RoomOptions{Name: fmt.Sprint("files ", time.Now().UnixMicro()), Custom: must(scene.Load("testdata/ball.toml"))})
		return err == nil
	})
	var sites []client.Site
	await.Until(t, "every site is listed", func() bool {
		sites = must(client.Sites(t.Context(), den))
		return len(sites) == len(relays)
	})
	h, a := &hashes{t: t, byTick: map[uint64][]uint64{}}, document(1, 0, 1000, 1<<20+1)
	for i, site := range sites {
		c := h.join(site.Invite, client.Options{Name: site.Name})
		if i == 0 {
			ok(t, c.Add(t.Context(), a, mgl32.QuatIdent(), nil))
		} else if _, err := c.Fetch(t.Context(), view.Digest{1}, nil); reason(err) != client.ReasonNoFile {
			t.Error(err)
		}
		wantFiles(t, c, a)
	}
	ok(t, client.CloseRoom(t.Context(), den))
}
