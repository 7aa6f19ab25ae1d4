package relay

import (
	"fmt"
	"net"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"google.golang.org/protobuf/proto"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// repeat calls send 100 times a second, for 10 s.
func repeat(send func(turn uint64)) {
	for turn := range uint64(1000) {
		send(turn)
		time.Sleep(10 * time.Millisecond)
	}
}

func update(count int, input *pb.Input) *pb.ClientMessage {
	return &pb.ClientMessage{Body: &pb.ClientMessage_Update{Update: &pb.Update{Inputs: slices.Repeat([]*pb.OrderedInput{{Input: input}}, count)}}}
}

func TestUpdatesHaveABudgetThatFitsTheModel(t *testing.T) {
	for model, want := range map[string]int{Synchronous: 96 << 10, Eventual: 2688 << 10} {
		synctest.Test(t, func(t *testing.T) {
			l := startLone(t, Config{Model: model})
			sender, witness := l.join(), l.join()
			large := &pb.Update{Things: slices.Repeat([]*pb.OwnedThing{{Thing: 1}}, 2000)}
			repeat(func(uint64) { sender.send(&pb.ClientMessage{Body: &pb.ClientMessage_Update{Update: large}}) })
			if got := len(witness.messages().GetUpdates()) * proto.Size(large); got > want || got < want*9/10 || l.Stats().Drops["update_rate"] == 0 {
				t.Errorf("%s: %d bytes came in 10 s, and the drops are %v", model, got, l.Stats().Drops)
			}
		})
	}
}

func TestRumblesAreLimitedOnBothLanes(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{Model: Eventual})
		sender, witness := l.join(), l.join()
		// An input that skips ahead must not make the others pass for repeats.
		sender.send(inputs(1<<40, sender.now(), rumble))
		repeat(func(turn uint64) {
			sender.send(update(100, rumble))
			sender.send(inputs(turn+1, sender.now(), rumble))
		})
		got, streamed := witness.messages(), 0
		for _, u := range got.GetUpdates() {
			streamed += len(u.GetInputs())
		}
		all := ordered(got)
		felt := len(slices.DeleteFunc(slices.Clone(all), func(in *pb.OrderedInput) bool { return in.GetInput().GetRumble() == nil }))
		if min(felt, streamed) < 210 || max(felt, streamed) > 220 || len(all) != 1000 || int(l.Stats().Drops["rumble_rate"]) != 101_000-felt-streamed {
			t.Errorf("%d rumbles came in %d inputs, and %d in updates; the drops are %v", felt, len(all), streamed, l.Stats().Drops)
		}
	})
}

func TestInputsInALoopArePacedAndNoneIsLost(t *testing.T) {
	for name, test := range map[string]struct {
		input      *pb.Input
		sent, most int
	}{
		"chat":      {&pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: "hi"}}}, 50, 30},
		"command":   {&pb.Input{Action: &pb.Input_Command{Command: &pb.Command{Name: "reset"}}}, 50, 30},
		"recording": {&pb.Input{Action: &pb.Input_Recording{Recording: &pb.Recording{On: true}}}, 50, 30},
		"setting":   {&pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: "balls"}}}, 250, 120},
		"travel":    {&pb.Input{Action: &pb.Input_Travel{Travel: new(pb.Travel)}}, 700, 400},
	} {
		synctest.Test(t, func(t *testing.T) {
			l := startLone(t, Config{})
			sender, witness := l.play(l.Invite(), "bot"), l.join()
			for range test.sent {
				if err := sender.Send(test.input); err != nil {
					t.Fatal(err)
				}
			}
			time.Sleep(5 * time.Second)
			early := len(ordered(witness.messages()))
			time.Sleep(15 * time.Second)
			if all := early + len(ordered(witness.messages())); early > test.most || all != test.sent || l.Stats().Drops["input_rate"] == 0 {
				t.Errorf("%s: %d came in 5 s, and %d of %d in all", name, early, all, test.sent)
			}
		})
	}
}

func TestAFalseReportDoesNotRaiseTheDelay(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		liar := startLone(t, Config{}).join()
		repeat(func(uint64) {
			liar.send(&pb.ClientMessage{Body: &pb.ClientMessage_Report{Report: &pb.Report{FrameAgeUs: 2_000_000, Frames: 100, LateFrames: 100}}})
		})
		frames := liar.messages().GetFrames()
		if delay := frames[len(frames)-1].GetDelayUs(); delay != 65_000 {
			t.Errorf("the delay is %d µs", delay)
		}
	})
}

func TestPosesAndVoiceCannotBeStampedFarAhead(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		sender, witness := l.join(), l.join()
		ahead := sender.now() + 60e6
		sender.send(&pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: pose.Encode(view.Rig{}, ahead, 1)}})
		sender.send(&pb.ClientMessage{Body: &pb.ClientMessage_Voice{Voice: &pb.Voice{StampUs: ahead, Opus: []byte{1}}}})
		time.Sleep(time.Second)
		got, now := witness.messages(), witness.now()
		if posed, spoken := pose.Stamp(got.GetPoses()[0][2:], now), got.GetVoices()[0].GetStampUs(); posed > now || spoken > now {
			t.Errorf("at %d, the pose is stamped %d and the voice %d", now, posed, spoken)
		}
	})
}

func TestFramesAndSnapshotsAskedForInALoopComeSeldom(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		fetcher, reloader := l.join(), l.join()
		time.Sleep(time.Second)
		frames := fetcher.messages().GetFrames()
		reloader.messages()
		repeat(func(turn uint64) {
			fetcher.send(&pb.ClientMessage{Body: &pb.ClientMessage_Fetch{Fetch: &pb.Fetch{FromTick: frames[len(frames)-1].GetTick() + turn - 50}}})
			reloader.send(&pb.ClientMessage{Body: &pb.ClientMessage_Reload{Reload: new(pb.Reload)}})
		})
		if frames, snapshots := len(fetcher.messages().GetFrames()), len(reloader.messages().GetParts()); frames < 2000 || frames > 1000+111*52 || snapshots < 3 || snapshots > 8 {
			t.Errorf("%d frames and %d snapshots came in 10 s", frames, snapshots)
		}
	})
}

func TestALargeRoomWaitsForMemoryThatAnEmptyOneGivesBackAndNeitherLosesAnything(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		// With its solids and its long comment, it holds about 3 MB.
		path, text := filepath.Join(t.TempDir(), "large.toml"), "version = 1\nbounds = { min = [-2000, -1, -2000], max = [2000, 200, 2000] }\n"+strings.Repeat(
			"[[scenery]]\nshape = 'box'\nsize = [1900, 1, 1]\nturn = [0, 45, 0]\nsolid = true\nat = [0, 9, -500]\nrow = { count = 2000, step = [0, 0, 0.5] }\n", 2)
		if err := os.WriteFile(path, []byte(text+strings.Repeat("#", 500<<10)), 0o600); err != nil {
			t.Fatal(err)
		}
		l, options := startLone(t, Config{Data: t.TempDir()}), client.Options{Name: "ana", Simulation: pb.Simulation_SIMULATION_NONE}
		var invites []string
		var inside []*client.Client
		var err error
		for err == nil && len(invites) < 64 {
			invite := must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: fmt.Sprint(len(invites)), Custom: must(scene.Load(path))}))
			var c *client.Client
			if c, err = l.seat(invite, options); err == nil {
				defer c.Close()
				inside = append(inside, c)
			}
			invites = append(invites, invite)
		}
		if !strings.Contains(fmt.Sprint(err), "no memory") || len(inside) < 2 || l.Stats().Drops["room_memory"] != 1 {
			t.Fatalf("entering room %d gave %v", len(invites), err)
		}
		l.play(must(l.lobby.CreateRoom(t.Context(), l.Invite(), client.RoomOptions{Name: "small"})), "ben")
		_ = inside[0].SetConditions(&pb.Conditions{DelayUs: 99_000})
		time.Sleep(time.Second)
		_, _ = inside[0].Close(), inside[1].Close()
		time.Sleep(5 * time.Second)
		defer must(l.seat(invites[len(inside)], options)).Close()
		a := must(l.seat(invites[0], options))
		defer a.Close()
		if a.Status().SetDelay != 99*time.Millisecond {
			t.Errorf("the first room came back as %+v", a.Status())
		}
	})
}

func TestOneAddressCannotJoinInALoopAndAnotherStillCan(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{TLS: true})
		l.pipes.from = net.IPv4(192, 0, 2, 1)
		from := must(l.pipes.dial(t.Context(), "", ""))
		defer from.Close()
		go func() {
			for range 700 {
				_, _ = from.Write([]byte("GET " + wire.RoomPath + " HTTP/1.1\r\nHost: relay\r\n\r\n"))
			}
		}()
		for buffer := make([]byte, 4096); ; {
			if _, err := from.Read(buffer); err != nil {
				break
			}
		}
		options := client.Options{Name: "ana"}
		if _, err := l.seat(l.Invite(), options); err == nil || l.Stats().Drops["request_rate"] == 0 {
			t.Errorf("after 700 tries, joining gave %v, and the drops are %v", err, l.Stats().Drops)
		}
		l.pipes.from = net.IPv4(192, 0, 2, 2)
		l.play(l.Invite(), "ben")
	})
}
