package released

import (
	"bytes"
	"context"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tandem-vr/tandem/internal/format/recording"
	"github.com/tandem-vr/tandem/internal/format/settings"
	"github.com/tandem-vr/tandem/internal/lab/experiment"
	"github.com/tandem-vr/tandem/internal/player/gallery"
	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/relay"
	"github.com/tandem-vr/tandem/net/video"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/asset"
	"github.com/tandem-vr/tandem/scene/view"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

// stored returns a copy of the files, since opening them may change them.
func stored(t *testing.T) string {
	folder := t.TempDir()
	if err := os.CopyFS(folder, os.DirFS("testdata/0.2")); err != nil {
		t.Fatal(err)
	}
	return folder
}

// inRoom runs the stored relay on virtual time, and joins it as its host.
func inRoom(t *testing.T, folder string, test func(t *testing.T, host *client.Client)) {
	synctest.Test(t, func(t *testing.T) {
		computer := emulate.InMemory()
		r := must(relay.Start(t.Context(), relay.Config{Machine: computer, Site: "home", Listen: "127.0.0.1:7650", Data: filepath.Join(folder, "relay"), World: filepath.Join(folder, "room.toml")}))
		defer time.Sleep(time.Minute)
		defer r.Close()
		host := must(client.Join(emulate.WithLastHop(t.Context(), emulate.LastHop{Delay: time.Millisecond}), r.HostInvite(), client.Options{Machine: computer, Name: "Ben"}))
		defer host.Close()
		test(t, host)
	})
}

// wantTheMeeting wants a model, a picture, a note, the chat, and ink that is partly in an archive.
func wantTheMeeting(t *testing.T, source asset.Source, v *view.View) {
	saved := map[string][]byte{}
	if err := gallery.Export(t.Context(), source, v, func(name string, data []byte) error { saved[name] = data; return nil }); err != nil {
		t.Fatal(err)
	}
	all := bytes.Join(slices.Collect(maps.Values(saved)), nil)
	for _, want := range []string{"solid wedge", "Check the ø 8 hole", "你好"} {
		if !bytes.Contains(all, []byte(want)) {
			t.Errorf("%q is in none of %v", want, slices.Sorted(maps.Keys(saved)))
		}
	}
	strokes := len(v.Strokes)
	for _, archive := range v.Archives {
		strokes += int(archive.Strokes.Last - archive.Strokes.First + 1)
	}
	if !slices.ContainsFunc(v.Items, func(item view.Item) bool { return item.Title == "slide.png" }) || len(v.Archives) != 1 || strokes != 230 {
		t.Errorf("there are %d strokes, the archives %v and the items %+v", strokes, v.Archives, v.Items)
	}
}

func TestARoomOpensAsItWasLeft(t *testing.T) {
	// After an edit of its world a room starts from its arrangement, as it does under later rules.
	for _, edit := range []string{"", "[[sign]]\ntext = 'New'\nat = [0, 3, 0]\n"} {
		folder := stored(t)
		world := filepath.Join(folder, "room.toml")
		if err := os.WriteFile(world, append(must(os.ReadFile(world)), edit...), 0o600); err != nil {
			t.Fatal(err)
		}
		inRoom(t, folder, func(t *testing.T, host *client.Client) {
			var v view.View
			host.View(&v)
			if wantTheMeeting(t, host, &v); !host.Status().AddingRestricted {
				t.Error("the host's restriction is gone")
			}
		})
	}
}

func TestARecordingPlaysWithItsFilesAndItsScreen(t *testing.T) {
	f := must(recording.Open("testdata/0.2/meeting.tandem"))
	defer f.Close()
	p := must(recording.Play(f))
	defer p.Close()
	p.SetPaused(true)
	screen := video.Feed{Player: 1, Kind: video.Screen}
	p.Watch("test", []video.Want{{Feed: screen, Height: 48}})
	p.Seek(f.Length() - 100*time.Millisecond)
	var v view.View
	p.View(&v)
	if problem := p.Playback().Problem; problem != "" {
		t.Fatal(problem)
	}
	if wantTheMeeting(t, p, &v); p.Picture(screen) == nil || v.Players[0].Appearance.Skin != 3 {
		t.Errorf("the screen is %v, and the player %+v", p.Picture(screen), v.Players[0])
	}
	folder := t.TempDir()
	must(f.Export(t.Context(), folder, func(err error) { t.Error(err) }))
	if acts := string(must(os.ReadFile(filepath.Join(folder, "acts.csv")))); strings.Count(acts, ",draw,") != 230 {
		t.Errorf("the acts are %.500s", acts)
	}
	// So a change to the rules' results fails here until it raises their version.
	if _, err := f.Verify(t.Context()); (err == nil) != (scene.RulesVersion == 3) {
		t.Errorf("under rules %d: %v", scene.RulesVersion, err)
	}
}

func TestAStudyGoesOnFromItsResults(t *testing.T) {
	folder := stored(t)
	plan := must(experiment.Load(filepath.Join(folder, "study.toml")))
	inRoom(t, folder, func(t *testing.T, host *client.Client) {
		session := must(experiment.Start(host, plan, "bots-1", filepath.Join(folder, "results")))
		defer session.Close()
		ctx, cancel := context.WithTimeout(t.Context(), 5*time.Second)
		defer cancel()
		person := must(client.Join(ctx, client.GuestInvite(host.Invite()), client.Options{Machine: host.Lobby().Machine, Name: "bots-1-2"}))
		defer person.Close()
		_ = session.Run(ctx, func(experiment.State) {})
		if state, page := session.State(), person.Status().Question.GetId(); state.Trial != 1 || state.Trials != 2 || page != "1/break" {
			t.Errorf("it is at %+v, on the page %q", state, page)
		}
	})
}

func TestSettingsAndRecentRoomsOpen(t *testing.T) {
	home := filepath.Join(stored(t), "home")
	if s := must(settings.Load(home)); s.Name != "Zoë" || s.Appearance != "3 1 0 0 0 0" || s.HostWorld != "studio" || s.DelayMs != 80 || !s.KeepEcho {
		t.Errorf("the settings are %+v", s)
	}
	if rooms := must(settings.Rooms(home)); len(rooms) != 1 || !rooms[0].Host || client.Key(rooms[0].Invite) != "fixture-room-key" {
		t.Errorf("the recent rooms are %+v", rooms)
	}
}
