package virtual

import (
	"context"
	"fmt"
	"math/rand/v2"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tandem-vr/tandem/net/client"
	"github.com/tandem-vr/tandem/net/emulate"
	"github.com/tandem-vr/tandem/net/internal/memnet"
	"github.com/tandem-vr/tandem/net/machine"
	"github.com/tandem-vr/tandem/net/relay"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const ms = time.Millisecond

type room struct {
	*testing.T
	network memnet.Network
	relay   *relay.Relay
}

func inRoom(t *testing.T, config relay.Config, test func(*room)) {
	synctest.Test(t, func(t *testing.T) {
		r := &room{T: t}
		config.Site, config.Listen, config.Machine.Listener, config.Machine.Accepter = "NYC", "127.0.0.1:7650", r.network.Listen, r.network.Accept
		var err error
		if r.relay, err = relay.Start(context.Background(), config); err != nil {
			t.Fatal(err)
		}
		t.Cleanup(func() {
			_ = r.relay.Close()
			// Timers that were left running must end inside the bubble.
			time.Sleep(time.Minute)
		})
		test(r)
	})
}

type player struct {
	*client.Client
	path          *memnet.Path
	meter         emulate.Meter
	applied, late atomic.Int64
}

// join seats a player each of whose writes takes oneWay, and up to jitter more. It returns nil if that fails.
func (r *room) join(seed uint64, oneWay, jitter time.Duration, simulation pb.Simulation) *player {
	random := rand.New(rand.NewPCG(seed, 0))
	p := new(player)
	computer := emulate.Skewed(random)
	p.path = r.network.Path(func() time.Duration { return oneWay + time.Duration(random.Int64N(int64(jitter)+1)) })
	computer.Dialer, computer.Answerer = p.path.Dial, p.path.Answer
	computer = emulate.Metered(computer, &p.meter)
	if simulation != pb.Simulation_SIMULATION_NONE {
		computer.Probe = func(m machine.Mark) {
			if m.Stage == machine.Applied {
				if p.applied.Add(1); m.Late {
					p.late.Add(1)
				}
			}
		}
	}
	var err error
	if p.Client, err = client.Join(r.Context(), r.relay.Invite(), client.Options{Machine: computer, Name: fmt.Sprint("player ", seed), Simulation: simulation}); err != nil {
		r.Error(err)
		return nil
	}
	r.Cleanup(func() { _ = p.Close() })
	return p
}

// play has each player send poses at 60 Hz and move a region at 30 Hz.
func play(d time.Duration, players ...*player) {
	for beat := range int32(d / (time.Second / 60)) {
		for _, p := range players {
			p.SendPose(view.Rig{})
			if beat%2 == 0 {
				_ = p.Send(&pb.Input{Action: &pb.Input_Influence{Influence: &pb.Influence{Centre: &pb.Millis{X: 20 * beat}, RadiusMm: 3000, Strength: 500}}})
			}
		}
		time.Sleep(time.Second / 60)
	}
}

func lateShare(d time.Duration, players ...*player) float64 {
	var applied, late int64
	for _, p := range players {
		applied, late = applied-p.applied.Load(), late-p.late.Load()
	}
	play(d, players...)
	for _, p := range players {
		applied, late = applied+p.applied.Load(), late+p.late.Load()
	}
	return float64(late) / float64(applied)
}

func TestAutoGivesOneSiteAtMost25ms(t *testing.T) {
	inRoom(t, relay.Config{Delay: relay.AutoDelay}, func(r *room) {
		ana, ben := r.join(1, ms, 0, 0), r.join(2, ms, 0, 0)
		play(8*time.Second, ana, ben)
		late, delay := lateShare(3*time.Second, ana, ben), ana.Status().Delay
		if r.Logf("the delay is %v, with %.2f%% late", delay, 100*late); delay > 25*ms || !(late < 0.01) {
			r.Fail()
		}
	})
}

func TestTwoPlayersFarApartWithJitterRunUnderOnePercentLate(t *testing.T) {
	// 80 ms of round trip between them: with the relay half way, and at the home of one.
	for _, legs := range [][2]time.Duration{{20 * ms, 20 * ms}, {0, 40 * ms}} {
		inRoom(t, relay.Config{}, func(r *room) {
			ana, ben := r.join(1, legs[0], min(legs[0], 20*ms), 0), r.join(2, legs[1], 20*ms, 0)
			play(2*time.Second, ana, ben)
			late := lateShare(15*time.Second, ana, ben)
			if r.Logf("legs of %v: the delay is %v, with %.2f%% late", legs, ana.Status().Delay, 100*late); !(late < 0.01) {
				r.Fail()
			}
		})
	}
}

func TestAClassJoinsFromOneAddressAndStallsDropNobody(t *testing.T) {
	inRoom(t, relay.Config{}, func(r *room) {
		start, class := time.Now(), make([]*player, 30)
		var joining sync.WaitGroup
		for i := range class {
			joining.Go(func() { class[i] = r.join(uint64(i), 10*ms, 5*ms, pb.Simulation_SIMULATION_NONE) })
		}
		if joining.Wait(); r.Failed() || time.Since(start) > 10*time.Second {
			r.Fatal("joining took", time.Since(start))
		}
		r.Log("30 joined in", time.Since(start))
		for range 3 {
			for _, p := range class {
				p.path.Stall(300 * ms)
			}
			play(700*ms, class...)
		}
		for i, p := range class {
			if status := p.Status(); !status.Connected || status.Reconnections > 0 {
				r.Errorf("player %d was dropped: %+v", i, status)
			}
		}
	})
}

func TestTrafficDoesNotGrowWithTheBalls(t *testing.T) {
	if testing.Short() {
		t.Skip("5,000 balls are slow under the race detector")
	}
	traffic := func(balls int) (up, down int64) {
		inRoom(t, relay.Config{World: "arena"}, func(r *room) {
			ana, ben := r.join(1, ms, 0, 0), r.join(2, ms, 0, pb.Simulation_SIMULATION_NONE)
			if err := ana.Send(&pb.Input{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: "balls", Thousandths: 1000 * int64(balls)}}}); err != nil {
				r.Fatal(err)
			}
			play(300*ms, ana, ben)
			upBefore, downBefore := ana.meter.Bytes()
			play(2*time.Second, ana, ben)
			up, down = ana.meter.Bytes()
			up, down = up-upBefore, down-downBefore
			var v view.View
			if ana.View(&v); len(v.Instances) < balls || len(v.Instances) > balls+50 || ana.Status().Following {
				r.Errorf("%d instances are seen for %d balls", len(v.Instances), balls)
			}
		})
		t.Logf("%d balls: %d bytes up and %d down in 2 s", balls, up, down)
		return up, down
	}
	fewUp, fewDown := traffic(50)
	manyUp, manyDown := traffic(5000)
	if fewUp == 0 || fewDown == 0 || 10*max(manyUp-fewUp, fewUp-manyUp) > fewUp || 10*max(manyDown-fewDown, fewDown-manyDown) > fewDown {
		t.Error("the traffic differs by more than 10%")
	}
}
