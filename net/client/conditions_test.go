package client

import (
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestAcknowledgedTotalGivesEachPlayerAMoveEvery300ms(t *testing.T) {
	inRoom(t, relay.Config{}, func(r *testRoom) {
		players := []*testPlayer{r.join(50*ms, Options{}), r.join(50*ms, Options{})}
		players[0].set(&pb.Conditions{Model: "total", Acknowledged: true, ActUs: 50_000})
		var said []heard
		stop := players[0].Listen(Listener{Frame: func(f *pb.Frame, _ []byte) {
			players[0].noted.Lock()
			defer players[0].noted.Unlock()
			for _, in := range f.GetInputs() {
				said = append(said, heard{view.Event{Player: view.PlayerID(in.GetPlayer())}, time.Now()})
			}
		}})
		for range 1000 {
			for _, p := range players {
				p.do(walk(1))
			}
			wait(11 * ms)
		}
		wait(time.Second)
		stop()
		for _, p := range players {
			var moves []time.Time
			for _, h := range said {
				if h.Player == p.Me() && (len(moves) == 0 || h.at.Sub(moves[len(moves)-1]) > 2*scene.Tick) {
					moves = append(moves, h.at)
				}
			}
			for i := 1; i < len(moves); i++ {
				if apart := moves[i].Sub(moves[i-1]); !near(apart, 300*ms, 3*scene.Tick) {
					r.Fatalf("moves %d and %d of player %d are %v apart", i-1, i, p.Me(), apart)
				}
			}
			if len(moves) < 33 || len(said) != 2000 {
				r.Errorf("%d moves of %d inputs", len(moves), len(said))
			}
		}
	})
}

func TestEachModelHasItsOwnTimingAndTheRoomChangesWithNoRejoining(t *testing.T) {
	inRoom(t, relay.Config{Pinned: true}, func(r *testRoom) {
		a, b := r.join(5*ms, Options{}), r.join(15*ms, Options{})
		for round, c := range []struct {
			conditions         *pb.Conditions
			own, other, within time.Duration
		}{
			{&pb.Conditions{Model: "total"}, 15 * ms, 25 * ms, 6 * ms},
			{&pb.Conditions{Model: "eventual"}, 0, 20 * ms, ms},
			{&pb.Conditions{Model: "predicted", LatencyUs: 40_000}, 0, 100 * ms, ms},
			{&pb.Conditions{Model: "relay-held"}, 75 * ms, 85 * ms, ms},
			{&pb.Conditions{DelayUs: 200_000, LatencyUs: 40_000}, 200 * ms, 200 * ms, ms},
			{nil, 65 * ms, 65 * ms, ms},
		} {
			before := a.sees(a).Position
			a.set(c.conditions)
			wait(15 * time.Second)
			if moved := b.sees(a).Position.Sub(before).Len(); moved > 0.11 {
				r.Errorf("%v: the change moved the player by %v m", c.conditions, moved)
			}
			made := a.do(rumble())
			a.do(walk(400))
			a.SendPose(headAt(float32(round) / 4))
			wait(time.Second)
			a.do(walk(0))
			wait(2 * time.Second)
			own, other := a.heard(view.Rumbled), b.heard(view.Rumbled)
			if len(own) != round+1 || len(other) != round+1 {
				r.Fatalf("%v: felt %d and %d", c.conditions, len(own), len(other))
			}
			if own, other := own[round].at.Sub(made), other[round].at.Sub(made); !near(own, c.own, c.within) || !near(other, c.other, c.within) {
				r.Errorf("%v: felt after %v and %v", c.conditions, own, other)
			}
			if seen := b.sees(a); mgl32.Abs(seen.Position.Sub(before).X()-0.4) > 0.11 || mgl32.Abs(seen.Rig.Head.Position.X()-float32(round)/4) > 0.11 {
				r.Errorf("%v: walked %v, head at %v", c.conditions, seen.Position.Sub(before), seen.Rig.Head.Position)
			}
		}
		wantSameWorld(a, b)
		if s := b.Status(); s.Reconnections+s.Divergences != 0 {
			r.Errorf("%+v", s)
		}
	})
}

func TestAClientWithNoWorldGetsOneWhenItMustOwnItsBody(t *testing.T) {
	inRoom(t, relay.Config{}, func(r *testRoom) {
		a, bot := r.join(ms, Options{}), r.join(ms, blind)
		a.set(&pb.Conditions{Model: "eventual"})
		before := a.sees(bot).Position
		bot.do(walk(500))
		wait(time.Second)
		if walked := a.sees(bot).Position.Sub(before).X(); walked < 0.3 || walked > 0.55 {
			r.Errorf("walked %v m", walked)
		}
	})
}

func TestTimingsRunFromTheActInEveryModel(t *testing.T) {
	acts := map[string]func(*testPlayer){
		"pose":  func(p *testPlayer) { p.SendPose(headAt(0)) },
		"input": func(p *testPlayer) { p.do(chat("hello")) },
	}
	inRoom(t, relay.Config{Pinned: true}, func(r *testRoom) {
		host, far := r.join(ms, Options{}), r.join(ms, Options{})
		trial := uint32(0)
		for model, want := range map[string]time.Duration{"total": 402 * ms, "relay-held": 467 * ms} {
			for name, act := range acts {
				trial++
				host.set(&pb.Conditions{Model: model, LatencyUs: 200_000, Trial: trial})
				act(far)
				wait(3 * time.Second)
				got := host.timings[host.Me()]
				if delay := time.Duration(got.GetTotalDelayUs()) * time.Microsecond; got.GetHandled() != 1 || !near(delay, want, scene.Tick+ms) {
					r.Errorf("%s, %s: got %v, want %v", model, name, got, want)
				}
			}
		}
		// An input that misses its frame is stamped afresh by the arbiter.
		host.set(&pb.Conditions{LatencyUs: 200_000, Trial: trial + 1})
		acts["input"](far)
		wait(3 * time.Second)
		if got := host.timings[host.Me()]; got.GetLate() != 1 || got.GetTotalDelayUs() < 402_000 {
			r.Errorf("synchronous: got %v", got)
		}
	})
}

func TestEachPlayersTimingsReachTheHost(t *testing.T) {
	inRoom(t, relay.Config{Pinned: true}, func(r *testRoom) {
		host, far := r.join(ms, Options{}), r.join(70*ms, Options{})
		host.set(&pb.Conditions{Trial: 7})
		for range 10 {
			host.SendPose(headAt(0))
			wait(20 * ms)
		}
		wait(time.Second)
		far.path.SetDown(true)
		far.path.SetDown(false)
		wait(4 * time.Second)
		got := host.timings[far.Me()]
		mean := time.Duration(got.GetTotalDelayUs()/max(got.GetHandled(), 1)) * time.Microsecond
		if got.GetTrial() != 7 || got.GetHandled() != 10 || got.GetLate() != 10 || got.GetDisconnects() != 1 || !near(mean, 76*ms, 6*ms) || host.timings[host.Me()].GetTrial() != 7 {
			r.Errorf("got %v", host.timings)
		}
	})
}
