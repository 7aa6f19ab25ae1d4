package relay

import (
	"encoding/json"
	"errors"
	"io"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
	scenewire "github.com/tandem-vr/tandem/scene/wire"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func reason(err error) string {
	if refused, ok := errors.AsType[*client.Error](err); ok {
		return refused.Reason
	}
	return ""
}

func (l *lone) play(invitation, name string) *client.Client {
	l.t.Helper()
	c, err := l.seat(invitation, client.Options{Name: name})
	if err != nil {
		l.t.Fatal(err)
	}
	l.t.Cleanup(func() { _ = c.Close() })
	return c
}

func TestRoomsAreMadeListedJoinedAndClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{MaxPlayers: 8})
		custom := must(scene.Load("testdata/ball.toml"))
		locked := must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "Zoë's den", Custom: custom, Size: 2, Delay: 80 * time.Millisecond, Key: "correct horse"}))
		must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "open", World: "tag", Open: true, Delay: client.AutoDelay}))
		host := l.play(locked, "ana")
		if s := host.Status(); !s.Host || s.Delay != 80*time.Millisecond || host.World().Title() != custom.Title() {
			t.Errorf("the maker has the status %+v", s)
		}

		rooms := must(l.lobby.Rooms(t.Context(), l.Invite()))
		if len(rooms) != 3 || rooms[0].Name != "main" || rooms[2].Locked || rooms[2].World != "tag" {
			t.Fatalf("the rooms are %+v", rooms)
		}
		den := rooms[1]
		if !den.Locked || den.Taken != 1 || den.Size != 2 || len(den.Players) != 0 || strings.Contains(den.Invite, "horse") {
			t.Errorf("a locked room is listed as %+v", den)
		}
		if _, err := l.seat(den.Invite, client.Options{Name: "eve"}); reason(err) != "wrong-key" {
			t.Errorf("with no key: %v", err)
		}
		guest := client.WithKey(den.Invite, "correct horse")
		if guest != client.GuestInvite(locked) || l.play(guest, "ben").Status().Host {
			t.Errorf("%s is not a guest's invite to %s", guest, locked)
		}
		if sites := must(l.lobby.Sites(t.Context(), guest)); len(sites) != 1 || sites[0].Err != nil || len(sites[0].Players) != 2 || len(must(l.lobby.Rooms(t.Context(), guest))) != 1 {
			t.Errorf("a guest of one room sees the sites %+v, or other rooms", sites)
		}

		if err := l.lobby.CloseRoom(t.Context(), guest); reason(err) != "forbidden" {
			t.Errorf("a guest closing the room: %v", err)
		}
		if err := l.lobby.CloseRoom(t.Context(), locked); err != nil {
			t.Fatal(err)
		}
		if <-host.Done(); reason(host.Err()) != "no-room" || len(must(l.lobby.Rooms(t.Context(), l.Invite()))) != 2 {
			t.Errorf("after closing, its player has %v", host.Err())
		}
	})
}

func TestAListingNamesObserversAndFollowsANewInvite(t *testing.T) {
	data := t.TempDir()
	var old, fresh string
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{Data: data})
		host := l.play(must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "team", Open: true})), "ana")
		old = client.GuestInvite(host.Invite())
		defer must(l.seat(old, client.Options{Name: "eve", Observer: true})).Close()
		if seen := must(l.lobby.Rooms(t.Context(), old))[0].Observers; len(seen) != 1 || seen[0].Name != "eve" {
			t.Errorf("the observers are %v", seen)
		}
		if err := host.NewInvite(); err != nil {
			t.Fatal(err)
		}
		time.Sleep(5 * time.Second)
		fresh = client.GuestInvite(host.Invite())
	})
	// A relay that crashed, or was never in the room, has no copy of its own.
	for _, file := range must(filepath.Glob(filepath.Join(data, "parting-*"))) {
		_ = os.Remove(file)
	}
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{Data: data})
		if _, err := l.lobby.Rooms(t.Context(), old); reason(err) != "wrong-key" {
			t.Errorf("after a restart, the old invite gets %v", err)
		}
		if team := must(l.lobby.Rooms(t.Context(), l.Invite()))[1]; team.Invite != fresh || len(team.Observers) > 0 {
			t.Errorf("the open room is listed as %+v, and its invite is %s", team, fresh)
		}
	})
}

func TestABadRoomIsRefusedWithItsLimits(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{MaxPlayers: 8})
		other := must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "den"}))
		for want, options := range map[string]client.RoomOptions{
			"1 to 32 characters":  {Name: " "},
			`named "den" already`: {Name: "den"},
			"1 to 8 players":      {Name: "a", Size: 9},
			"12 to 64":            {Name: "a", Key: "1234"},
			"20ms to 250ms":       {Name: "a", Delay: time.Hour},
			"no model":            {Name: "a", Model: "magic"},
			"no world":            {Name: "a", World: "testdata/ball.toml"},
		} {
			if _, err := l.lobby.CreateRoom(t.Context(), l.Invite(), options); err == nil || !strings.Contains(err.Error(), want) {
				t.Errorf("%+v: got %v, want %q", options, err, want)
			}
		}
		for invitation, want := range map[string]string{other: "forbidden", "127.0.0.1:7650": "wrong-key"} {
			if _, err := l.lobby.CreateRoom(t.Context(), invitation, client.RoomOptions{Name: "a"}); reason(err) != want {
				t.Errorf("with %s: got %v", invitation, err)
			}
		}
		var err error
		made := 1
		for ; err == nil; made++ {
			_, err = l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: time.Duration(made).String(), Custom: must(scene.Load("testdata/ball.toml"))})
		}
		if reason(err) != "full" || made != 129 {
			t.Errorf("room %d: %v", made, err)
		}
	})
}

func TestHealthAndMetrics(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		l.join().send(inputs(1, 0, rumble))
		time.Sleep(time.Second)
		web := http.Client{Transport: &http.Transport{DialContext: l.pipes.dial, DisableKeepAlives: true}}
		for path, wanted := range map[string][]string{
			"/healthz": {"ok"},
			"/metrics": {"tandem_players 1\n", "tandem_clamped_stamps_total 1\n", `tandem_drops_total{reason="pose_thinned"} 0`, "tandem_rooms_arbitrated 1\n"},
		} {
			response, err := web.Get("http://relay" + path)
			if err != nil {
				t.Fatal(err)
			}
			body := string(must(io.ReadAll(response.Body)))
			response.Body.Close()
			for _, want := range wanted {
				if response.StatusCode != http.StatusOK || !strings.Contains(body, want) {
					t.Errorf("%s: status %d, and no %q", path, response.StatusCode, want)
				}
			}
		}
	})
}

func TestAFollowerInAnotherLanguageGetsAStageAndViews(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		hello := l.hello(l.Invite())
		hello.Simulation = pb.Simulation_SIMULATION_UNSPECIFIED
		got, moment := l.enter(hello).messages(), new(pb.Moment)
		if got.GetWelcome().GetSimulation() != pb.Simulation_SIMULATION_FOLLOW || len(got.GetViews()) == 0 || proto.Unmarshal(got.GetViews()[0], moment) != nil {
			t.Fatalf("a client with other rules got %v and %d views", got.GetWelcome(), len(got.GetViews()))
		}
		request := must(http.NewRequest(http.MethodGet, "http://relay"+wire.StagePath, nil))
		request.Header.Set(wire.KeyHeader, hello.GetKey())
		response, err := (&http.Transport{DialContext: l.pipes.dial, DisableKeepAlives: true}).RoundTrip(request)
		if err != nil {
			t.Fatal(err)
		}
		defer response.Body.Close()
		stage, v := new(pb.Stage), new(view.View)
		if err := proto.Unmarshal(must(io.ReadAll(response.Body)), stage); err != nil {
			t.Fatal(err)
		}
		reader := scenewire.NewReader(must(scenewire.DecodeStage(stage)))
		err = reader.Read(moment.GetView(), 0)
		if reader.View(v, time.Second); err != nil || stage.GetTitle() != "One ball" || len(v.Players) != 1 || len(v.Things) != 1 {
			t.Errorf("%v: the view of %q is %+v", err, stage.GetTitle(), v)
		}
	})
}

func FuzzNewRoom(f *testing.F) {
	f.Add(`{"name":"den","world":"tag","delay_us":-1,"size":2,"key":"correct horse"}`)
	f.Add(`{"name":"den","world_data":"AAAA","delay_us":9223372036854775807}`)
	f.Fuzz(func(t *testing.T, body string) {
		var asked wire.NewRoom
		if json.Unmarshal([]byte(body), &asked) != nil {
			return
		}
		listing, world, err := newListing(asked, 8)
		if spec := listing.GetSpec(); err == nil && (world == nil || spec.GetSize() < 1 || spec.GetSize() > 8 || spec.GetDelayUs() > 250_000) {
			t.Fatalf("%s made %v", body, spec)
		}
	})
}
