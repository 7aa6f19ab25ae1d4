package owned

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

func TestOwnActionsShowAtOnceAndOthersFollow(t *testing.T) {
	inEachModel(t, 3, func(t *testing.T, r *room) {
		p := r.players[1]
		p.grab(ball)
		p.hold(0, 1.5, -0.5)
		if r.run(tick); p.look().Players[1].Holds[view.Right] != ball || len(r.players[0].seen.Thing(ball).Holders) != 0 {
			t.Fatal("the grab must show here after one tick, and not yet elsewhere")
		}
		r.run(second)
		r.wantHolders(ball, p.me)
		p.throw(3, 3, 3)
		r.run(15 * second)
		r.wantHolders(ball)
		r.wantAgreement()
		if at := r.players[0].whereIs(ball); at.Z() < 3 {
			t.Errorf("the ball was thrown only to %v", at)
		}
	})
}

func TestBothWinARaceUntilTheLaterHearsOfTheEarlier(t *testing.T) {
	inEachModel(t, 3, func(t *testing.T, r *room) {
		early, late := r.players[2], r.players[1]
		early.grab(ball)
		r.run(2 * tick)
		late.grab(ball)
		r.run(tick)
		if early.look().Players[2].Holds[view.Right] != ball || late.look().Players[1].Holds[view.Right] != ball {
			t.Fatal("they do not both think that they have it")
		}
		r.run(second)
		r.wantHolders(ball, early.me)
		r.wantAgreement()
		if lost := late.saw(view.Lost); len(lost) != 1 || lost[0].Other != early.me || lost[0].Duration != 20*time.Millisecond || len(early.saw(view.Lost)) > 0 {
			t.Errorf("the loser was told %+v", lost)
		}
	})
}

func TestABallIsHandedOver(t *testing.T) {
	inEachModel(t, 3, func(_ *testing.T, r *room) {
		r.players[0].grab(ball)
		r.players[0].hold(1, 1.2, 0)
		r.run(2 * second)
		r.players[1].grab(ball)
		r.run(2 * second)
		r.wantHolders(ball, 2)
		r.wantAgreement()
	})
}

func TestAKickTakesABallAndThatBallTakesAnother(t *testing.T) {
	inEachModel(t, 2, func(t *testing.T, r *room) {
		p := r.players[1]
		p.walk(-2, 0)
		r.run(second / 2)
		p.walk(0, -4)
		r.run(second / 2)
		p.walk(0, 0)
		r.run(15 * second)
		r.wantAgreement()
		if p.things[0].owner != p.me || p.things[1].owner != p.me || p.whereIs(farBall).Z() > -7 {
			t.Errorf("the balls are players %d's and %d's, and the far one is at %v", p.things[0].owner, p.things[1].owner, p.whereIs(farBall))
		}
	})
}

func TestTwoCarryACrateHomeThatOneCannotLift(t *testing.T) {
	inEachModel(t, 3, func(t *testing.T, r *room) {
		left, right := r.players[1], r.players[2]
		left.grab(crate)
		left.hold(1, 1, -1)
		if r.run(second); r.players[0].whereIs(crate).Y() > 0.3 {
			t.Fatal("one player lifted it")
		}
		right.grab(crate)
		r.run(second)
		right.hold(-1, 1, -1)
		r.run(2 * second)
		r.wantHolders(crate, left.me, right.me)
		left.walk(0, -1)
		right.walk(0, -1)
		r.run(7 * second)
		for _, p := range r.players {
			if p.seen.Thing(crate) != nil || p.whereIs(crate) != (mgl32.Vec3{3, 1, -6}) {
				t.Errorf("player %d sees it loose at %v", p.me, p.whereIs(crate))
			}
		}
	})
}

func TestARiderAndTheirBicycleStayTogether(t *testing.T) {
	inEachModel(t, 2, func(t *testing.T, r *room) {
		p, watcher := r.players[1], r.players[0]
		p.grab(bicycle)
		p.walk(-4, -4)
		r.run(4 * second)
		r.wantHolders(bicycle, p.me)
		rider := watcher.seen.Player(p.me)
		if rider.Position.Len() < 8 || watcher.whereIs(bicycle).Sub(rider.Position).Len() > 0.71 || mgl32.Abs(rider.Heading-0.785) > 0.05 {
			t.Errorf("the bicycle is seen at %v, and its rider as %+v", watcher.whereIs(bicycle), rider)
		}
	})
}

func TestATargetCanDodgeOnlyWithNoLagCompensation(t *testing.T) {
	shootTwice(t, &pb.Conditions{Model: "eventual", NoLagCompensation: true}, 1)
	shootTwice(t, models["eventual"], 2)
}

func TestOnlyWhatStraysOfARigIsSent(t *testing.T) {
	r := newRoom(t, models["first order"], 2)
	waver, still := r.players[0], view.Pose{Position: mgl32.Vec3{0, 1.6, 0}, Rotation: mgl32.QuatIdent()}
	rig := view.Rig{Head: still, Hands: [2]view.Hand{{Pose: still, Tracked: true}, {Pose: still, Tracked: true}}}
	for step := range 500 {
		rig.Hands[view.Right].Position[0] = float32(math.Sin(float64(min(step, 400))/10)) / 2
		waver.Pose(rig)
		r.run(tick)
	}
	rigs, tracks := 0, 0
	for _, u := range waver.sent {
		if u.GetRig() != nil {
			rigs, tracks = rigs+1, tracks+len(u.GetRig().GetTracks())
		}
	}
	seen := r.players[1].look().Player(waver.me).Rig
	if rigs < 20 || 2*tracks > 3*rigs || seen.Head.Position != still.Position || seen.Hands[view.Right].Position.Sub(rig.Hands[view.Right].Position).Len() > 0.1 {
		t.Errorf("%d rigs had %d tracks, and the other sees %+v", rigs, tracks, seen)
	}
}

// shootTwice shoots at a target who stands, and then at one who runs. The shooter keeps the score.
func shootTwice(t *testing.T, conditions *pb.Conditions, wantFelt int) {
	r := newRoom(t, conditions, 2)
	shooter, target := r.players[0], r.players[1]
	shoot := func() {
		shooter.do(&pb.Input{Action: &pb.Input_Shoot{Shoot: &pb.Shoot{
			Hand: pb.Hand_HAND_RIGHT, SeenTick: shooter.seen.Tick, Origin: &pb.Millis{Y: 1200}, Direction: scene.Millis(shooter.where(target.me)),
		}}})
		r.run(second)
	}
	shoot()
	target.walk(0, 5)
	r.run(second / 2)
	shoot()
	if hit, felt := len(shooter.saw(view.Tagged)), len(target.saw(view.Tagged)); hit != 2 || felt != wantFelt {
		t.Errorf("the shooter saw %d hits and the target %d, want %d", hit, felt, wantFelt)
	}
	if board := target.look().Board; !board.Done || board.Rows[0].Value != "2 of 2" {
		t.Errorf("the target's board is %+v", board)
	}
}

func TestASilentPlayerTimesOutAndComesBack(t *testing.T) {
	inEachModel(t, 3, func(t *testing.T, r *room) {
		p, watcher := r.players[0], r.players[2]
		p.grab(ball)
		p.hold(0, 1.5, -1)
		r.run(2 * second)
		p.cutOff = true
		if r.run(second); watcher.seen.Players[0].Away {
			t.Fatal("they timed out within a second")
		}
		r.run(8 * second)
		r.wantHolders(ball)
		r.wantAgreement()
		if !watcher.seen.Players[0].Away || watcher.whereIs(ball).Y() > 0.21 {
			t.Fatalf("they are not away, or their ball hangs at %v", watcher.whereIs(ball))
		}
		p.cutOff = false
		r.run(4 * second)
		if r.wantAgreement(); watcher.seen.Players[0].Away || p.seen.Players[2].Away {
			t.Error("someone is still away")
		}
	})
}

func TestAJoinerLearnsTheWorldAndALeaversThingsAreAdopted(t *testing.T) {
	r := newRoom(t, &pb.Conditions{Model: "predicted", HeartbeatUs: 60 * second}, 2)
	first := r.players[0]
	first.grab(ball)
	first.hold(-3, 1, -1)
	r.run(second)
	r.join()
	r.run(second / 2)
	r.wantHolders(ball, first.me)
	r.run(4 * second)
	r.wantAgreement()
	first.cutOff = true
	r.order(first.me, &pb.Input{Action: &pb.Input_Leave{Leave: &pb.Leave{}}})
	r.run(5 * second)
	r.wantHolders(ball)
	r.wantAgreement()
}

func TestAfterAnyPlayLossAndChangeOfModelAllAgree(t *testing.T) {
	names := []string{"eventual", "first order", "second order", "destinations", "twines"}
	for seed := range uint64(5) {
		t.Log("seed", seed)
		r := newRoom(t, models[names[seed]], 3)
		r.random, r.loss = rand.New(rand.NewPCG(seed, 0)), 0.1
		for i := range 1200 {
			for _, p := range r.players {
				if p.romp(); i == 600 {
					p.Configure(models[names[(seed+2)%5]])
				}
			}
			r.run(tick)
		}
		r.loss = 0
		for _, p := range r.players {
			p.walk(0, 0)
			p.throw(0, 0, 0)
		}
		r.run(25 * second)
		r.wantAgreement()
	}
}

func TestAnArenaStepsWithItsFrames(t *testing.T) {
	world, err := scene.Load("arena")
	if err != nil {
		t.Fatal(err)
	}
	ordered, own := scene.NewState(world), scene.NewState(world)
	r := New(own, 1, models["eventual"])
	for i := range int64(5) {
		ordered.Step(nil)
		r.Ordered(nil)
		r.Step(i * 3 * tick)
	}
	if r.Handles(&pb.Input{Action: &pb.Input_Walk{}}) || own.Hash() != ordered.Hash() {
		t.Error("the replica went its own way")
	}
}

func FuzzReceive(f *testing.F) {
	for _, conditions := range models {
		r := newRoom(f, conditions, 2)
		p := r.players[1]
		p.Pose(waving(1))
		p.grab(ball)
		p.do(&pb.Input{Action: &pb.Input_Travel{Travel: &pb.Travel{To: &pb.Millis{Z: 25000}}}})
		r.run(second / 4)
		for _, u := range p.sent[:min(len(p.sent), 3)] {
			data, err := proto.Marshal(u)
			if err != nil {
				f.Fatal(err)
			}
			f.Add(data)
		}
	}
	f.Fuzz(func(t *testing.T, data []byte) {
		u := &pb.Update{}
		if proto.Unmarshal(data, u) != nil {
			return
		}
		r := newRoom(t, models["second order"], 2)
		p := r.players[0]
		u.Player = 2
		p.Receive(u, r.now)
		r.run(second / 4)
		v := p.look()
		sum := v.Players[1].Position.Len() + v.Players[1].Rig.Head.Position.Len() + v.Players[1].Rig.Head.Rotation.Len()
		for _, instance := range v.Instances {
			sum += instance.Position.Len() + instance.Rotation.Len()
		}
		if !(sum < 1e9) {
			t.Errorf("the view holds %v", sum)
		}
	})
}
