package client

import (
	"context"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

var (
	following = Options{Simulation: pb.Simulation_SIMULATION_FOLLOW}
	blind     = Options{Simulation: pb.Simulation_SIMULATION_NONE}
)

func TestEveryoneFeelsARumbleOneDelayAfterItWasMade(t *testing.T) {
	inRoom(t, relay.Config{Pinned: true}, func(r *testRoom) {
		players := []*testPlayer{r.join(ms, Options{}), r.join(20*ms, Options{}), r.join(9*ms, following), r.join(3*ms, blind), r.join(ms, Options{Observer: true})}
		wait(3 * time.Second)
		for round, sender := range players[:4] {
			made := sender.do(rumble())
			wait(503 * ms)
			for i, p := range players {
				if felt := p.heard(view.Rumbled); len(felt) != round+1 || felt[round].Player != sender.Me() || !near(felt[round].at.Sub(made), 65*ms, ms/5) {
					r.Fatalf("round %d: player %d felt %d, the last after %v", round, i, len(felt), felt[len(felt)-1].at.Sub(made))
				}
			}
		}
	})
}

func TestRelayHeldAddsBothLastHops(t *testing.T) {
	inRoom(t, relay.Config{Model: relay.RelayHeld, Pinned: true}, func(r *testRoom) {
		a, b := r.join(ms, Options{}), r.join(5*ms, Options{})
		wait(time.Second)
		made := b.do(rumble())
		wait(time.Second)
		if fa, fb := a.heard(view.Rumbled), b.heard(view.Rumbled); len(fa) != 1 || len(fb) != 1 || !near(fa[0].at.Sub(made), 71*ms, ms/5) || !near(fb[0].at.Sub(made), 75*ms, ms/5) {
			r.Errorf("made at %v, felt %v and %v", made, fa, fb)
		}
	})
}

func TestBodiesAndPosesAreSeenSmoothlyOneDelayLate(t *testing.T) {
	inRoom(t, relay.Config{Pinned: true}, func(r *testRoom) {
		a, b, c := r.join(ms, Options{}), r.join(20*ms, Options{}), r.join(2*ms, following)
		wait(2 * time.Second)
		from, began := a.sees(a).Position, a.do(walk(500))
		for step := range 300 {
			if step%4 == 0 {
				a.SendPose(headAt(float32(time.Since(began).Seconds())))
			}
			wait(4 * ms)
			if step < 150 {
				continue
			}
			want := float32((time.Since(began) - 65*ms).Seconds())
			for i, p := range []*testPlayer{a, b, c} {
				seen := p.sees(a)
				walked := seen.Position.Sub(from).X()
				if mgl32.Abs(seen.Rig.Head.Position.X()-want) > 0.002 || mgl32.Abs(walked-want/2) > 0.03 || seen.Position.Sub(a.sees(a).Position).Len() > []float32{0, 0.001, 0.02}[i] {
					r.Fatalf("player %d sees the head at %v and the body %v along, %v in", i, seen.Rig.Head.Position, walked, want)
				}
			}
		}
		if s := b.Status(); !near(s.Players[0].Handle, 65*ms, ms) || s.Players[0].Receive < 21*ms || s.Players[0].Receive > 32*ms || !near(s.Ping, 40*ms, ms) || s.ClockError < 20*ms || s.Late != 0 {
			r.Errorf("%+v", s)
		}
	})
}

func TestADroppedPlayerComesBackAsThemselvesAndLosesNoInput(t *testing.T) {
	inRoom(t, relay.Config{}, func(r *testRoom) {
		a, b := r.join(ms, Options{}), r.join(10*ms, Options{})
		me, place := b.Me(), b.sees(b).Position
		for i := range 100 {
			switch i {
			case 10, 50:
				b.path.SetDown(true)
				b.do(rumble())
			case 30:
				if s := b.Status(); s.Connected || s.Problem == "" || !a.sees(b).Away {
					r.Errorf("while cut off: %+v, away %v", s, a.sees(b).Away)
				}
				b.path.SetDown(false)
			case 70:
				b.path.SetDown(false)
			}
			b.do(chat(strconv.Itoa(i)))
			wait(93 * ms)
		}
		// That was more chat than a room takes at once. The rest is late, and not lost.
		wait(40 * time.Second)
		wantSameWorld(a, b)
		said := a.heard(view.Said)
		for i, h := range said {
			if h.Text != strconv.Itoa(i) {
				r.Fatalf("line %d is %q", i, h.Text)
			}
		}
		if s := b.Status(); len(said) != 100 || b.Me() != me || a.sees(b).Position != place || a.sees(b).Away || !s.Connected || s.Reconnections != 2 || len(b.resyncs) != 2 {
			r.Errorf("%d lines, player %d was %d, resyncs %q, %+v", len(said), b.Me(), me, b.resyncs, s)
		}
		if felt := a.heard(view.Rumbled); len(felt) > 0 {
			r.Errorf("a stale rumble was felt: %v", felt)
		}
	})
}

func TestAStallMakesAPlayerLateAndNeverDifferent(t *testing.T) {
	inRoom(t, relay.Config{Pinned: true}, func(r *testRoom) {
		a, b := r.join(ms, Options{}), r.join(5*ms, Options{})
		wait(time.Second)
		b.path.Stall(300 * ms)
		a.do(walk(900))
		a.do(rumble())
		wait(time.Second)
		b.path.Stall(1200 * ms)
		a.do(rumble())
		wantSameWorld(a, b)
		if s := b.Status(); s.Late == 0 || s.Reconnections+s.Divergences != 0 || len(b.heard(view.Rumbled)) != 1 || len(a.heard(view.Rumbled)) != 2 || a.Status().Late != 0 {
			r.Errorf("felt %d and %d, %+v", len(a.heard(view.Rumbled)), len(b.heard(view.Rumbled)), s)
		}
	})
}

func TestAWorldThatDiffersIsCountedAndReloaded(t *testing.T) {
	inRoom(t, relay.Config{}, func(r *testRoom) {
		a, b := r.join(ms, Options{}), r.join(ms, Options{})
		spoil := true
		b.Listen(Listener{Frame: func(f *pb.Frame, _ []byte) {
			if spoil {
				f.Inputs, spoil = append(f.Inputs, &pb.OrderedInput{Player: uint32(a.Me()), Sequence: 1, Input: walk(700)}), false
			}
		}})
		wait(2 * time.Second)
		wantSameWorld(a, b)
		if b.Status().Divergences != 1 || a.Status().Divergences != 0 || r.relay.Stats().Divergences != 1 || len(b.resyncs) != 1 || !strings.Contains(b.resyncs[0], "differed") {
			r.Errorf("%d divergences, resyncs %q", b.Status().Divergences, b.resyncs)
		}
	})
}

func TestAMachineThatCannotKeepUpSaysSoAndThenFollows(t *testing.T) {
	inRoom(t, relay.Config{}, func(r *testRoom) {
		a, slow := r.join(ms, Options{}), r.join(ms, Options{})
		slow.Listen(Listener{Frame: func(*pb.Frame, []byte) { time.Sleep(40 * ms) }})
		wait(2 * time.Second)
		if s := slow.Status(); !s.Behind || a.Status().Behind {
			r.Errorf("after 2 s: %+v", s)
		}
		wait(10 * time.Second)
		a.do(walk(500))
		a.do(chat("hello"))
		wait(time.Second)
		if s := slow.Status(); s.Behind || !s.Following || slow.sees(a).Position.Sub(a.sees(a).Position).Len() > 0.05 || len(slow.heard(view.Said)) != 1 {
			r.Errorf("after 13 s: %+v, said %v", s, slow.heard(view.Said))
		}
		if s := slow.Status(); s.Problem != "" || len(slow.resyncs) != 1 || !strings.Contains(slow.resyncs[0], "the relay now simulates") {
			r.Errorf("the problem is %q, and the resyncs %q", s.Problem, slow.resyncs)
		}
		a.set(&pb.Conditions{Model: "eventual"})
		if s := slow.Status(); !strings.Contains(s.Problem, "each player simulates") {
			r.Errorf("under eventual the problem is %q", s.Problem)
		}
	})
}

// rewriting changes what is read, as if it came from another release.
type rewriting struct {
	net.Conn
	from, to string
}

func (c rewriting) Read(p []byte) (int, error) {
	n, err := c.Conn.Read(p)
	copy(p, strings.ReplaceAll(string(p[:n]), c.from, c.to))
	return n, err
}

func TestAWorldThatCannotBeReadIsFollowed(t *testing.T) {
	for _, options := range []Options{{Name: "b"}, {Name: "b", Simulation: pb.Simulation_SIMULATION_FOLLOW}} {
		inRoom(t, relay.Config{}, func(r *testRoom) {
			a, path := r.join(ms, Options{}), r.network.Path(func() time.Duration { return ms })
			options.Machine.Dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
				conn, err := path.Dial(ctx, network, address)
				return rewriting{conn, "title =", "novel ="}, err
			}
			joined, err := Join(r.Context(), r.relay.Invite(), options)
			if err != nil {
				r.Fatal(err)
			}
			defer joined.Close()
			b := &testPlayer{Client: joined, t: t}
			b.do(walk(500))
			wait(2 * time.Second)
			if b.World() != nil || !b.Status().Following || len(b.Stage().Meshes) != len(a.Stage().Meshes) || b.sees(b).Position.Sub(a.sees(b).Position).Len() > 0.05 {
				r.Errorf("%+v; seen at %v and %v", b.Status(), b.sees(b).Position, a.sees(b).Position)
			}
		})
	}
}

func TestOnAMacJoiningWaitsForTheAnswerAboutTheLocalNetwork(t *testing.T) {
	defer func(was bool) { systemPrompts = was }(systemPrompts)
	for _, test := range []struct {
		prompts        bool
		answered, took time.Duration
		want           string
	}{{true, 6 * time.Second, 6 * time.Second, ""}, {true, time.Hour, promptTime, "Local Network"}, {false, 6 * time.Second, 0, "nothing answers"}} {
		systemPrompts = test.prompts
		inRoom(t, relay.Config{}, func(r *testRoom) {
			var began time.Time
			var lobby Lobby
			lobby.Machine.Dialer = func(ctx context.Context, network, address string) (net.Conn, error) {
				if time.Since(began) < test.answered {
					return nil, &net.OpError{Op: "dial", Err: os.NewSyscallError("connect", syscall.EHOSTUNREACH)}
				}
				return r.network.Path(func() time.Duration { return ms }).Dial(ctx, network, address)
			}
			check := func(err error) {
				if !near(time.Since(began), test.took, time.Second) || (err == nil) != (test.want == "") || !strings.Contains(fmt.Sprint(err), test.want) {
					r.Errorf("%+v: got %v after %v", test, err, time.Since(began))
				}
			}
			began = time.Now()
			_, err := lobby.Rooms(r.Context(), r.relay.Invite())
			check(err)
			began = time.Now()
			c, err := Join(r.Context(), r.relay.Invite(), Options{Name: "ana", Machine: lobby.Machine})
			if check(err); err == nil {
				c.Close()
			}
		})
	}
}

func TestPlayersOutlastARestartOfTheirRelay(t *testing.T) {
	for _, data := range []string{t.TempDir(), ""} {
		inRoom(t, relay.Config{Data: data, Secret: []byte("0123456789abcdef")}, func(r *testRoom) {
			a, b := r.join(ms, Options{}), r.join(4*ms, Options{})
			a.do(chat("before"))
			wait(5 * time.Second)
			r.relay.Close()
			wait(3 * time.Second)
			r.start()
			wait(3 * time.Second)
			clear(a.hashes)
			made := a.do(rumble())
			a.do(chat("after"))
			wantSameWorld(a, b)
			if said, felt := b.heard(view.Said), b.heard(view.Rumbled); len(said) < 2 || said[len(said)-1].Text != "after" || data != "" && len(said) > 2 || len(felt) != 1 || !near(felt[0].at.Sub(made), 65*ms, ms) {
				r.Errorf("data %q: said %v, felt %v", data, said, felt)
			}
		})
	}
}

func TestARefusalIsASentenceWithAReason(t *testing.T) {
	inRoom(t, relay.Config{MaxPlayers: 2}, func(r *testRoom) {
		host, guest := r.join(ms, Options{}), r.join(ms, Options{})
		computer := machine.Machine{Dialer: r.network.Path(func() time.Duration { return ms }).Dial}
		for invite, want := range map[string]string{
			r.relay.Invite():            "full",
			r.relay.Invite() + "x":      "wrong-key",
			"tandem://127.0.0.1:9/main": "unreachable cannot reach the relay at 127.0.0.1:9",
			"hello":                     "invite",
		} {
			_, err := Join(r.Context(), invite, Options{Machine: computer, Name: "c"})
			if refused, ok := errors.AsType[*Error](err); !ok || !strings.HasPrefix(refused.Reason+" "+refused.Sentence, want) || len(strings.Fields(err.Error())) < 4 {
				r.Errorf("%s: got %#v", invite, err)
			}
		}
		for i, err := range []error{
			guest.Moderate(host.Me(), pb.Moderation_MODERATION_KICK), guest.SetConditions(nil), guest.Send(walk(1 << 30)),
			guest.Send(&pb.Input{Action: &pb.Input_Leave{Leave: &pb.Leave{}}}), host.SetConditions(&pb.Conditions{LossPermille: 999}),
		} {
			if err == nil {
				r.Errorf("call %d was not refused", i)
			}
		}
		if err := host.Moderate(guest.Me(), pb.Moderation_MODERATION_KICK); err != nil || guest.Err() != nil {
			r.Fatal(err, guest.Err())
		}
		<-guest.Done()
		host.Close()
		if refused, _ := errors.AsType[*Error](guest.Err()); refused == nil || refused.Reason != "kicked" || !errors.Is(host.Send(rumble()), ErrClosed) {
			r.Error(fmt.Sprint(guest.Err()), host.Err())
		}
	})
}
