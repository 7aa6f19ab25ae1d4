package owned

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestAThirtySecondWalkCosts300UpdatesAt10HzAndOneAsADestination(t *testing.T) {
	for want, conditions := range map[int]*pb.Conditions{
		300: {Model: "eventual", RateHz: 10},
		1:   {Model: "predicted", Sending: pb.Sending_SENDING_DESTINATIONS, HeartbeatUs: 60 * second},
	} {
		r := newRoom(t, conditions, 2)
		walker, watcher, to := r.players[1], r.players[0], mgl32.Vec3{65, 0, 84}
		walker.do(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(to)}}})
		r.run(29 * second)
		if left := walker.where(walker.me).Sub(to).Len(); left < 1 {
			t.Fatalf("after 29 s only %v m is left", left)
		}
		if r.run(second); len(walker.sent) != want {
			t.Errorf("%v: %d updates, want %d", conditions, len(walker.sent), want)
		}
		r.run(second)
		if off := watcher.where(walker.me).Sub(to).Len(); off > 0.03 {
			t.Errorf("%v: the walker is seen %v m from the destination", conditions, off)
		}
	}
}

func TestADestinationLeadsRoundAWall(t *testing.T) {
	r := newRoom(t, &pb.Conditions{Model: "predicted", Sending: pb.Sending_SENDING_DESTINATIONS, HeartbeatUs: 60 * second}, 2)
	walker, worst := r.players[1], float32(0)
	walker.do(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: &pb.Millis{Z: 24000}}}})
	for range 1000 {
		r.run(tick)
		worst = max(worst, r.players[0].where(walker.me).Sub(walker.where(walker.me)).Len())
	}
	// Brushing the corner may slow the walker enough to need a correction.
	if r.wantAgreement(); len(walker.sent) > 3 || worst > 0.25 || walker.where(walker.me).Z() < 23.9 {
		t.Errorf("the walk took %d updates, and was seen up to %v m off", len(walker.sent), worst)
	}
}

// sendsOf runs a source on a motion, and returns the times at which it sent.
func sendsOf(c *pb.Conditions, lasts int64, motion func(t float32) mgl32.Vec3) (times []int64) {
	s := newSource(tick, 0)
	for now := int64(0); now <= lasts; now += tick {
		s.traces[0].add(now, view.Pose{Position: motion(seconds(now)), Rotation: mgl32.QuatIdent()})
		if now >= 3*tick && s.due(now, policyOf(c), false, false) != nil {
			times = append(times, now)
		}
	}
	return times
}

func TestUnderConstantAccelerationSecondOrderSendsOnlyHeartbeats(t *testing.T) {
	const gravity, threshold = 9.81, 0.1
	thrown := func(t float32) mgl32.Vec3 { return mgl32.Vec3{3 * t, 25*t - gravity*t*t/2, 0} }
	times := sendsOf(&pb.Conditions{Model: "predicted", SecondOrder: true}, 5*second, thrown)
	for i, at := range times {
		if at != 3*tick+int64(i)*second || len(times) != 5 {
			t.Fatalf("second order sent at %v", times)
		}
	}
	// First order is wrong by at²/2, and so sends every √(2·threshold/a).
	times = sendsOf(&pb.Conditions{Model: "predicted"}, 5*second, thrown)
	for i := 1; i < len(times); i++ {
		if gap := float64(seconds(times[i] - times[i-1])); math.Abs(gap-math.Sqrt(2*threshold/gravity)) > 0.01 {
			t.Fatalf("first order sent at %v", times)
		}
	}
}

func TestABallInFlightCostsSecondOrderAlmostNothing(t *testing.T) {
	cost := func(secondOrder bool) (updates int) {
		r := newRoom(t, &pb.Conditions{Model: "predicted", SecondOrder: secondOrder}, 2)
		p := r.players[0]
		p.grab(ball)
		p.hold(0, 1.5, -1)
		r.run(second)
		p.throw(0, 15, -5)
		r.run(second / 4)
		p.sent = nil
		r.run(2 * second)
		for _, u := range p.sent {
			for _, told := range u.GetThings() {
				if told.GetThing() == uint32(ball) {
					updates++
				}
			}
		}
		return updates
	}
	// Drag bends the flight a little from a parabola.
	if first, second := cost(false), cost(true); first < 12 || second > 3 {
		t.Errorf("first order sent %d updates, and second order %d", first, second)
	}
}

func waving(t float32) view.Rig {
	sin, cos := math.Sincos(float64(t) * 5)
	hand := view.Pose{Position: mgl32.Vec3{0.4 * float32(sin), 1.4 + 0.2*float32(cos), -0.3}, Rotation: mgl32.QuatRotate(float32(sin), up)}
	return view.Rig{
		Head:  view.Pose{Position: mgl32.Vec3{0, 1.6, 0}, Rotation: mgl32.QuatRotate(t, up)},
		Hands: [2]view.Hand{{Pose: view.Pose{Rotation: mgl32.QuatIdent()}}, {Pose: hand, Tracked: true, Shape: view.Wave}},
	}
}

// romp has a player do something at random, now and then.
func (p *player) romp() {
	random := p.room.random
	some := func(size float32) float32 { return size * (2*random.Float32() - 1) }
	switch random.IntN(120) {
	case 0, 1:
		home := p.where(p.me).Mul(-0.5)
		p.walk(home.X()+some(4), home.Z()+some(4))
	case 2, 3:
		p.grab(view.ThingID(1 + random.IntN(4)))
	case 4, 5:
		p.hold(some(1), 1.2+some(0.5), some(1))
	case 6, 7:
		p.throw(some(3), some(5), some(3))
	case 8:
		p.do(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: scene.Millis(mgl32.Vec3{some(5), 0, some(5)})}}})
	}
}

// The ghost here is rebuilt from the messages alone, and compared with the sender's own view.
func TestTheSendersGhostNeverStraysPastItsThreshold(t *testing.T) {
	for _, name := range []string{"first order", "second order", "destinations"} {
		r := newRoom(t, models[name], 2)
		p, ghosts, worst := r.players[0], map[string]course{}, float32(0)
		for range 3000 {
			p.romp()
			p.Pose(waving(seconds(r.now % (100 * second))))
			r.run(tick)
			for _, u := range p.sent {
				if tracks := u.GetAvatar().GetTracks(); tracks != nil {
					ghosts["feet"] = courseOf(tracks[0], u.GetStampUs())
				}
				if tracks := u.GetRig().GetTracks(); tracks != nil && u.GetRig().GetLeftOut()&4 == 0 {
					ghosts["hand"] = courseOf(tracks[len(tracks)-1], u.GetStampUs())
				}
				for _, told := range u.GetThings() {
					if told.GetThing() == uint32(ball) {
						ghosts["ball"] = courseOf(told.GetTrack(), u.GetStampUs())
					}
				}
			}
			p.sent = nil
			truth := map[string]mgl32.Vec3{"feet": p.where(p.me), "hand": p.look().Players[0].Rig.Hands[view.Right].Position, "ball": p.whereIs(ball)}
			for what, ghost := range ghosts {
				worst = max(worst, ghost.at(p.clock).Position.Sub(truth[what]).Len())
			}
		}
		if worst > 0.1 || worst < 0.09 || len(ghosts) != 3 {
			t.Errorf("%s: %d ghosts strayed by at most %v m, and the threshold is 0.1", name, len(ghosts), worst)
		}
	}
}

func TestTwinesReplayAGestureWithinTheThresholdInFewMessages(t *testing.T) {
	r := newRoom(t, &pb.Conditions{Model: "predicted", Sending: pb.Sending_SENDING_TWINES, ThresholdMm: 30}, 2)
	p, began, worst := r.players[0], r.now, float32(0)
	for r.now < began+10*second {
		p.Pose(waving(seconds(r.now + tick - began)))
		if r.run(tick); r.now < began+2*second {
			continue
		}
		seen, off := r.players[1].look().Players[0].Rig.Hands[view.Right], float32(1)
		for _, lag := range []int64{0, tick} {
			then := waving(seconds(r.now - began - latency - longestTwine - lag))
			off = min(off, seen.Position.Sub(then.Hands[view.Right].Position).Len())
		}
		if worst = max(worst, off); !seen.Tracked || seen.Shape != view.Wave {
			t.Fatalf("the hand is %+v", seen)
		}
	}
	if worst > 0.03 || len(p.sent) > 80 {
		t.Errorf("1,000 poses took %d updates, and were replayed within %v m", len(p.sent), worst)
	}
}

func TestAReceiverSnapsOrConvergesStraightOrOnACurve(t *testing.T) {
	// Something going along x is found to be 1 m to the side.
	path := func(how pb.Convergence) (first, middle, last mgl32.Vec3) {
		var f interpolator
		p, going := policyOf(&pb.Conditions{Model: "predicted", Convergence: how}), &pb.Millis{X: 1000}
		f.receive(&pb.Track{Position: &pb.Millis{X: -1000}, Velocity: going}, 0, 0, p)
		f.receive(&pb.Track{Position: &pb.Millis{Z: 1000}, Velocity: going}, second, second, p)
		return f.at(second + convergeOver/10).Position, f.at(second + convergeOver/2).Position, f.at(second + convergeOver).Position
	}
	for how, want := range map[pb.Convergence][2]float32{
		pb.Convergence_CONVERGENCE_SNAP:        {1, 1},
		pb.Convergence_CONVERGENCE_UNSPECIFIED: {0.1, 0.5},
		// The curve is 3u² - 2u³, so it sets off along x.
		pb.Convergence_CONVERGENCE_CURVE: {0.028, 0.5},
	} {
		first, middle, last := path(how)
		if first.Sub(mgl32.Vec3{0.015, 0, want[0]}).Len() > 1e-3 || middle.Sub(mgl32.Vec3{0.075, 0, want[1]}).Len() > 1e-3 || last.Sub(mgl32.Vec3{0.15, 0, 1}).Len() > 1e-3 {
			t.Errorf("%v went through %v, %v and %v", how, first, middle, last)
		}
	}
}

func TestEventualLagsByTheLatencyAndAPeriodAndReckoningNotAtAll(t *testing.T) {
	for name, want := range map[string]float32{"eventual": 3 * seconds(latency+second/10), "first order": 0} {
		r := newRoom(t, models[name], 2)
		walker := r.players[1]
		walker.walk(3, 0)
		r.run(2 * second)
		if behind := walker.where(walker.me).X() - r.players[0].where(walker.me).X(); mgl32.Abs(behind-want) > 0.01 {
			t.Errorf("%s: a walker at 3 m/s is seen %v m behind, want %v", name, behind, want)
		}
	}
}
