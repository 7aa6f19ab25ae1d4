package relay

import (
	"bytes"
	"net"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/gorilla/websocket"

	"github.com/tandem-vr/tandem/net/internal/pose"
	"github.com/tandem-vr/tandem/net/internal/wire"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
)

var (
	aPose  = &pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: make([]byte, pose.Size)}}
	aVoice = &pb.ClientMessage{Body: &pb.ClientMessage_Voice{Voice: &pb.Voice{Opus: []byte{1}, Player: 99}}}
)

func TestABadMessageClosesThatConnectionAloneAndSaysWhy(t *testing.T) {
	encoded := func(input *pb.Input) []byte { return wire.Encode(inputs(1, 0, input)) }
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		witness := l.join()
		for name, test := range map[string]struct {
			data []byte
			want wire.Reason
		}{
			"not protobuf":     {[]byte{0xff, 0xff}, wire.Malformed},
			"empty":            {nil, wire.Malformed},
			"text":             {[]byte("hello"), wire.Malformed},
			"too large":        {make([]byte, 1<<20), wire.Oversized},
			"a short pose":     {wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: []byte{1}}}), wire.Malformed},
			"a second hello":   {wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Hello{Hello: l.hello(l.Invite())}}), wire.Malformed},
			"a long voice":     {wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Voice{Voice: &pb.Voice{Opus: make([]byte, 600)}}}), wire.OutOfRange},
			"too fast a walk":  {encoded(&pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: 1 << 30}}}), wire.OutOfRange},
			"sequence 0":       {wire.Encode(inputs(0, 0, rumble)), wire.OutOfRange},
			"a join":           {encoded(&pb.Input{Action: &pb.Input_Join{Join: &pb.Join{Name: "eve"}}}), wire.Forbidden},
			"a guest's reset":  {encoded(&pb.Input{Action: &pb.Input_Host{Host: &pb.Host{Action: pb.HostAction_HOST_ACTION_RESET}}}), wire.Forbidden},
			"a guest's kick":   {wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Moderate{Moderate: &pb.Moderate{Player: 1, Action: 1}}}), wire.Forbidden},
			"a guest's model":  {wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Conditions{Conditions: &pb.Conditions{Model: Total}}}), wire.Forbidden},
			"an unknown model": {wire.Encode(&pb.ClientMessage{Body: &pb.ClientMessage_Conditions{Conditions: &pb.Conditions{Model: "x"}}}), wire.OutOfRange},
		} {
			c, kind := l.join(), websocket.BinaryMessage
			if name == "text" {
				kind = websocket.TextMessage
			}
			c.write(kind, test.data)
			time.Sleep(1500 * time.Millisecond)
			if got := c.closedFor(); got != test.want {
				t.Errorf("%s: closed for %q, want %q", name, got, test.want)
			}
		}
		if got := witness.messages(); witness.closedFor() != "open" || len(ordered(got)) != 0 {
			t.Errorf("another connection is %s, and saw %v", witness.closedFor(), ordered(got))
		}
	})
}

func TestABadHelloIsRefusedAndSaysWhy(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{MaxPlayers: 1})
		l.join()
		for name, test := range map[string]struct {
			edit func(*pb.Hello)
			want wire.Reason
		}{
			"another protocol":     {func(h *pb.Hello) { h.Protocol++ }, wire.Version},
			"no key":               {func(h *pb.Hello) { h.Key = "" }, wire.WrongKey},
			"another room":         {func(h *pb.Hello) { h.Room = "attic" }, wire.NoRoom},
			"a long name":          {func(h *pb.Hello) { h.Name = strings.Repeat("é", 33) }, wire.OutOfRange},
			"a line break":         {func(h *pb.Hello) { h.Name = "a\nb" }, wire.OutOfRange},
			"a direction override": {func(h *pb.Hello) { h.Name = "a\u202eb" }, wire.OutOfRange},
			"no secret":            {func(h *pb.Hello) { h.Secret = nil }, wire.OutOfRange},
			"a full room":          {func(*pb.Hello) {}, wire.Full},
			"an observer":          {func(h *pb.Hello) { h.Observer = true }, "open"},
		} {
			hello := l.hello(l.Invite())
			test.edit(hello)
			if got := l.enter(hello).closedFor(); got != test.want {
				t.Errorf("%s: closed for %q, want %q", name, got, test.want)
			}
		}
		mute := l.connect()
		time.Sleep(6 * time.Second)
		if got := mute.closedFor(); got != wire.Silent {
			t.Errorf("with no hello: closed for %q", got)
		}
	})
}

func TestAnotherMachineMustUseTLS(t *testing.T) {
	for secure, want := range map[bool]wire.Reason{false: wire.Forbidden, true: "open"} {
		synctest.Test(t, func(t *testing.T) {
			l := startLone(t, Config{TLS: secure})
			l.pipes.from = net.IPv4(192, 0, 2, 1)
			if got := l.join().closedFor(); got != want {
				t.Errorf("with TLS %v: closed for %q", secure, got)
			}
		})
	}
}

func TestNobodyActsAsAnotherOrAtAnotherTime(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		witness, c := l.join(), l.join()
		me, now := c.messages().GetWelcome().GetPlayer(), c.now()
		for i, stamp := range []int64{now - 500_000, now - 5000, now + 500_000, now - 5_000_000} {
			message := inputs(uint64(i+1), stamp, rumble)
			message.GetInputs().GetInputs()[0].Player = me - 1
			c.send(message)
		}
		c.send(aVoice)
		time.Sleep(100 * time.Millisecond)
		got := witness.messages()
		all := ordered(got)
		if len(all) != 4 || len(got.GetVoices()) != 1 || got.GetVoices()[0].GetPlayer() != me {
			t.Fatalf("got %v and %v", all, got.GetVoices())
		}
		for i, age := range []int64{8000, 5000, 0, 0} {
			if all[i].GetPlayer() != me || now-all[i].GetStampUs() != age {
				t.Errorf("input %d is player %d's, and %d µs old; want %d", i+1, all[i].GetPlayer(), now-all[i].GetStampUs(), age)
			}
		}
		if stats := l.Stats(); all[3].GetInput().GetRumble() != nil || stats.Inputs != 4 || stats.Clamped != 3 {
			t.Errorf("a stale rumble became %v, and the counts are %+v", all[3].GetInput(), stats)
		}
	})
}

// steady sends a pose each tick, and requires them all back, on time and in one write a tick.
func steady(t *testing.T, c *raw, ticks int) {
	t.Helper()
	me := c.messages().GetWelcome().GetPlayer()
	for range ticks {
		c.send(aPose)
		time.Sleep(10 * time.Millisecond)
	}
	got, worstAge, writes := c.take()
	own := bytes.Count(bytes.Join(got.GetPoses(), nil), append([]byte{0, byte(me)}, aPose.GetPose()...))
	const sealAge = 37_500
	if own != ticks || len(got.GetFrames()) != ticks || worstAge > sealAge || writes > ticks+2 {
		t.Errorf("in %d ticks came %d poses and %d frames, up to %d µs old, in %d writes", ticks, own, len(got.GetFrames()), worstAge, writes)
	}
}

func TestAFrozenReaderDelaysNobodyAndIsLetGo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		frozen, talker := l.join(), l.join()
		close(frozen.frozen)
		go func() {
			loud := &pb.ClientMessage{Body: &pb.ClientMessage_Voice{Voice: &pb.Voice{Opus: bytes.Repeat([]byte{7}, 500)}}}
			for range 500 {
				talker.send(loud)
				time.Sleep(20 * time.Millisecond)
			}
		}()
		steady(t, l.join(), 1200)
		if drops := l.Stats().Drops["stream_backlog"]; drops == 0 || l.node.Guests() != 2 {
			t.Errorf("%d backlogs were dropped, and %d players are left", drops, l.node.Guests())
		}
	})
}

func TestAFloodDelaysNobodyAndIsClosed(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		flooder, c := l.join(), l.join()
		go func() {
			other := &pb.ClientMessage{Body: &pb.ClientMessage_Pose{Pose: bytes.Repeat([]byte{7}, pose.Size)}}
			for i := uint64(1); flooder.send(other) && flooder.send(inputs(i, 0, new(pb.Input))); {
				i++
			}
		}()
		steady(t, c, 500)
		if got := flooder.closedFor(); got != wire.Flood || l.Stats().Drops["pose_rate"] == 0 {
			t.Errorf("the flooder's connection is %q, and the drops are %v", got, l.Stats().Drops)
		}
	})
}

func TestWhatPilesUpInAStallIsNoFlood(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		c := startLone(t, Config{}).join()
		for i := range uint64(900) {
			c.send(aPose)
			c.send(inputs(i+1, c.now(), new(pb.Input)))
		}
		time.Sleep(5 * time.Second)
		if got := c.closedFor(); got != "open" {
			t.Errorf("closed for %q", got)
		}
	})
}

func TestAMutedPlayerIsNotHeard(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{})
		host, c := l.enter(l.hello(l.HostInvite())), l.join()
		player := c.messages().GetWelcome().GetPlayer()
		for _, step := range []struct {
			action pb.Moderation
			heard  int
		}{{pb.Moderation_MODERATION_MUTE, 0}, {pb.Moderation_MODERATION_UNMUTE, 1}} {
			host.send(&pb.ClientMessage{Body: &pb.ClientMessage_Moderate{Moderate: &pb.Moderate{Player: player, Action: step.action}}})
			time.Sleep(100 * time.Millisecond)
			c.send(aVoice)
			c.send(inputs(uint64(1+step.heard), c.now(), &pb.Input{Action: &pb.Input_Chat{Chat: &pb.Chat{Text: "hello"}}}))
			time.Sleep(100 * time.Millisecond)
			got := host.messages()
			if heard := len(got.GetVoices()); heard != step.heard || len(c.messages().GetVoices()) != 0 {
				t.Errorf("after %v, the host heard %d packets, or the speaker heard their own", step.action, heard)
			}
			if read := slices.ContainsFunc(ordered(got), func(in *pb.OrderedInput) bool { return in.GetInput().GetChat() != nil }); read != (step.heard > 0) {
				t.Errorf("after %v, the host was sent chat: %v", step.action, read)
			}
		}
	})
}

func TestAnUpdateReachesAllButItsSenderAtOnce(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := startLone(t, Config{Model: Eventual})
		sender, other := l.join(), l.join()
		me := sender.messages().GetWelcome().GetPlayer()
		sender.send(&pb.ClientMessage{Body: &pb.ClientMessage_Update{Update: &pb.Update{Player: 99}}})
		synctest.Wait()
		if got := other.messages().GetUpdates(); len(got) != 1 || got[0].GetPlayer() != me || len(sender.messages().GetUpdates()) != 0 {
			t.Errorf("got %v", got)
		}
	})
}
