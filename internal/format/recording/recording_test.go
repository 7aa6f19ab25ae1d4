package recording

import (
	"bytes"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tandem-vr/tandem/internal/format/motion"
	"github.com/tandem-vr/tandem/internal/format/table"
	"github.com/tandem-vr/tandem/net/client"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func lasting(length time.Duration) func(*room) { return func(r *room) { r.play(length) } }

func say(text string) *pb.Input { return &pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: text}}} }

// wantMoment checks that a view is what the room was like at a time.
func wantMoment(t *testing.T, r *room, v *view.View, at time.Duration) {
	t.Helper()
	tick, p := uint64(at/scene.Tick)+1, v.Player(1)
	if p == nil {
		t.Fatalf("at %v there is no player", at)
	}
	hand, want := p.Rig.Hands[view.Right], rigAt(tick).Hands[view.Right]
	if p.Position.Sub(r.positions[tick]).Len() > 0.05 || hand.Position.Sub(want.Position).Len() > 0.015 || hand.Shape != view.Wave || p.Rig.Hands[view.Left].Tracked {
		t.Fatalf("at %v the player is at %v, not %v, with a hand at %v, not %v", at, p.Position, r.positions[tick], hand.Position, want.Position)
	}
}

func TestPlayingAndSeekingShowWhatWasThere(t *testing.T) {
	r, data := record(t, lasting(23*time.Second))
	f := open(t, data)
	if f.Length() != 23*time.Second || f.Warning != "" {
		t.Fatalf("%v long, %q", f.Length(), f.Warning)
	}
	played, sought := cursor{file: f}, cursor{file: f}
	played.seek(0)
	var v view.View
	for at := 30 * time.Millisecond; at < f.Length(); at += 70 * time.Millisecond {
		played.advance(at.Microseconds(), nil)
		played.view(&v)
		wantMoment(t, r, &v, at)
	}
	for _, ms := range []int{22500, 50, 9990, 10000, 10010, 20000, 3000} {
		at := time.Duration(ms) * time.Millisecond
		sought.seek(at.Microseconds())
		sought.view(&v)
		wantMoment(t, r, &v, at)
	}
	if !v.Player(1).Recording || v.Player(2).Recording {
		t.Error("the room did not show who records")
	}
}

func TestAPlayerPausesChangesSpeedAndTellsEventsOnce(t *testing.T) {
	_, data := record(t, func(r *room) {
		r.play(2 * time.Second)
		r.input(2, say("hello"))
		r.play(2 * time.Second)
	})
	f := open(t, data)
	synctest.Test(t, func(t *testing.T) {
		p, err := Play(f)
		if err != nil {
			t.Fatal(err)
		}
		defer p.Close()
		said := make(chan string, 9)
		p.Listen(client.Listener{Event: func(e view.Event) {
			if e.Kind == view.Said {
				said <- e.Text
			}
		}})
		after := func(wait, want time.Duration, paused bool, heard int) {
			t.Helper()
			time.Sleep(wait)
			synctest.Wait()
			if got := p.Playback(); got.At != want || got.Paused != paused || len(said) != heard {
				t.Fatalf("got %+v with %d said, want %v", got, len(said), want)
			}
		}
		after(time.Second, time.Second, false, 0)
		p.SetPaused(true)
		after(time.Minute, time.Second, true, 0)
		p.SetSpeed(4)
		p.SetPaused(false)
		after(500*time.Millisecond, 3*time.Second, false, 1)
		p.Seek(2500 * time.Millisecond)
		after(time.Second, 4*time.Second, true, 1)
	})
}

func TestVoiceIsRecordedOnlyWhileItsSpeakerAgrees(t *testing.T) {
	_, data := record(t, func(r *room) {
		for _, agree := range []bool{false, true, false} {
			r.input(2, &pb.Input{Action: &pb.Input_Consent{Consent: &pb.Consent{Agree: agree}}})
			r.play(2230 * time.Millisecond)
		}
	})
	packets := 0
	for entry, err := range open(t, data).entries() {
		if err != nil {
			t.Fatal(err)
		}
		if voice, at := entry.GetVoice(), micros(entry.GetAtUs()); voice != nil {
			if packets++; voice.GetPlayer() != 2 || at < 2230*time.Millisecond || at > 4460*time.Millisecond {
				t.Fatalf("player %d was recorded at %v", voice.GetPlayer(), at)
			}
		}
	}
	if packets < 80 {
		t.Errorf("only %d packets were kept", packets)
	}
}

func TestVerifyRecomputesEveryHash(t *testing.T) {
	_, data := record(t, lasting(3*time.Second))
	if done, err := open(t, data).Verify(t.Context()); err != nil || done != (Verified{Ticks: 300, Hashes: 3}) {
		t.Errorf("got %+v, %v", done, err)
	}
	other := open(t, data)
	other.header.RulesVersion++
	if _, err := other.Verify(t.Context()); err == nil || !strings.Contains(err.Error(), "rules version differs") {
		t.Errorf("other rules: %v", err)
	}
	_, data = record(t, func(r *room) {
		r.play(1500 * time.Millisecond)
		frame := r.listener.Frame
		r.listener.Frame = func(f *pb.Frame, snapshot []byte) { frame(&pb.Frame{Tick: f.GetTick()}, snapshot) }
		r.play(2 * time.Second)
	})
	if _, err := open(t, data).Verify(t.Context()); err == nil || !strings.Contains(err.Error(), "tick 300") {
		t.Errorf("with an input left out: %v", err)
	}
}

// disk notes how much it holds at each moment, and fills up.
type disk struct {
	bytes.Buffer
	capacity int
	fullAt   time.Time
}

func (d *disk) Write(data []byte) (int, error) {
	n, _ := d.Buffer.Write(data[:min(len(data), d.capacity-d.Len())])
	if n < len(data) {
		d.fullAt = time.Now()
		return n, syscall.ENOSPC
	}
	return n, nil
}

func TestAFullDiskOrAKillLosesLessThanASecond(t *testing.T) {
	_, whole := record(t, lasting(4*time.Second))
	chunks := open(t, whole).chunks
	for _, capacity := range []int64{chunks[3].offset, chunks[4].offset + 7, chunks[5].offset + chunkHeadSize, chunks[5].end() - 9} {
		d := &disk{capacity: int(capacity)}
		var began time.Time
		r, err := recordTo(t, d, 2, func(r *room) {
			began = time.Now()
			r.play(4 * time.Second)
		})
		var v view.View
		if r.View(&v); !errors.Is(err, syscall.ENOSPC) || !strings.Contains(err.Error(), "a.tandem") || v.Player(1).Recording {
			t.Errorf("got %v, and the room shows recording %v", err, v.Player(1).Recording)
		}
		f := open(t, d.Bytes())
		if lost := d.fullAt.Sub(began) - f.Length(); lost > 700*time.Millisecond {
			t.Errorf("%v was lost", lost)
		}
		if _, err := f.Verify(t.Context()); err != nil {
			t.Error(err)
		}
	}
}

func TestDamageCostsOnlyUntilTheNextKey(t *testing.T) {
	r, whole := record(t, lasting(12*time.Second))
	hit := open(t, whole).chunks[6]
	for _, offset := range []int64{hit.offset + 2, hit.offset + chunkHeadSize + 9} {
		data := slices.Clone(whole)
		data[offset] ^= 0x40
		f := open(t, data)
		c := cursor{file: f}
		c.seek(0)
		c.advance(11e6, nil)
		var v view.View
		c.view(&v)
		wantMoment(t, r, &v, 11*time.Second)
		if _, err := f.Verify(t.Context()); err == nil || !strings.Contains(err.Error(), "damaged from 3s to 3.5s") || f.Warning == "" && c.damage == nil {
			t.Errorf("got %v, %q, %v", err, f.Warning, c.damage)
		}
	}
}

func TestOtherFilesAreNamedAndNeverReplaced(t *testing.T) {
	for data, want := range map[string]string{
		"":                                "not a Tandem recording",
		"t_s,head_px,head_py":             "not a Tandem recording",
		signature + "\x02\x00\x00\x00abc": "format 2",
		string(preamble()) + "abc":        "at its start",
	} {
		path := filepath.Join(t.TempDir(), "a")
		if err := os.WriteFile(path, []byte(data), 0o600); err != nil {
			t.Fatal(err)
		}
		if _, err := Open(path); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: %v", data, err)
		}
		_, err := Start(&room{}, path)
		if kept, _ := os.ReadFile(path); err == nil || string(kept) != data {
			t.Errorf("recording over a file: %v", err)
		}
	}
}

func TestExportedPosesLoadAsMotionAndNamesStayText(t *testing.T) {
	_, data := record(t, func(r *room) {
		r.play(time.Second)
		r.input(1, say("@all, \"go\""))
		r.play(time.Second)
	})
	dir := filepath.Join(t.TempDir(), "new")
	names, err := open(t, data).Export(t.Context(), dir, func(err error) { t.Error(err) })
	if err != nil || !slices.Equal(names, []string{actsFile, eventsFile, holdsFile, placementsFile, playersFile, "poses-1.csv", "poses-2.csv", recordingFile, thingsFile}) {
		t.Fatal(names, err)
	}
	poses, err := table.Load(filepath.Join(dir, "poses-2.csv"), func(text string) (*motion.Recording, error) { return motion.Parse(text, motion.Layout{}) })
	if err != nil || len(poses.Rigs) != 100 {
		t.Fatal(err)
	}
	for i, got := range poses.Rigs {
		want := rigAt(uint64(2 + 2*i))
		if got.Hands[1].Position.Sub(want.Hands[1].Position).Len() > 0.001 || got.Head.Rotation.Sub(want.Head.Rotation).Len() > 0.001 ||
			got.Hands[0].Tracked || poses.Times[i] != time.Duration(i)*20*time.Millisecond {
			t.Fatalf("row %d at %v is %v", i, poses.Times[i], got)
		}
	}
	for name, want := range map[string]string{"events.csv": `,102,said,1,'=ana,0,0,,"'@all, ""go""",`, "players.csv": "2,Zoë,NYC,#000000"} {
		if text, _ := os.ReadFile(filepath.Join(dir, name)); !strings.Contains(string(text), want) {
			t.Errorf("%s lacks %s:\n%s", name, want, text)
		}
	}
}
