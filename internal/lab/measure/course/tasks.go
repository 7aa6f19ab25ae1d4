package course

import (
	"math"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// noticed is the least movement that counts as having been seen, in metres.
const noticed = 0.005

func (p *pair) walk(who int, velocity mgl32.Vec3) {
	mm := scene.Millis(velocity)
	p.send(who, &pb.Input{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: mm.GetX(), ZMmS: mm.GetZ()}}})
}

// grab takes a thing by an offset from where the player sees it.
func (p *pair) grab(who int, name string, offset mgl32.Vec3) {
	v := &p.views[who]
	thing := thingIn(v, name)
	p.send(who, &pb.Input{Action: &pb.Input_Grab{Grab: &pb.Grab{
		Hand: pb.Hand_HAND_RIGHT, Thing: uint32(thing.ID), SeenTick: v.Tick, Position: scene.Millis(thing.Position.Add(offset).Sub(p.body(who, who))),
	}}})
}

// hold moves a hand to a point of the world.
func (p *pair) hold(who int, point mgl32.Vec3) {
	p.send(who, &pb.Input{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: pb.Hand_HAND_RIGHT, Position: scene.Millis(point.Sub(p.body(who, who)))}}})
}

func (p *pair) release(name string) {
	for who := range p.players {
		p.send(who, &pb.Input{Action: &pb.Input_Release{Release: &pb.Release{Hand: pb.Hand_HAND_RIGHT}}})
	}
	p.await(patience, func(who int) bool { return len(thingIn(&p.views[who], name).Holders) == 0 })
}

// homewards is +1 or -1, so that to-and-fro along z stays near 0.
func homewards(z float32) float32 { return -float32(math.Copysign(1, float64(z))) }

// walking starts and stops a walk.
func walking(p *pair) {
	p.subject = func(v *view.View) mgl32.Vec3 { return p.playerIn(v, 0).Position }
	from, acted := [2]mgl32.Vec3{p.body(0, 0), p.body(1, 0)}, time.Now()
	way := mgl32.Vec3{0, 0, homewards(from[0].Z())}
	p.walk(0, way.Mul(3))
	p.timed(0, acted, p.await(patience, func(who int) bool { return p.body(who, 0).Sub(from[who]).Dot(way) > noticed }))
	p.pause(time.Until(acted.Add(p.between(350, 550))))
	p.walk(0, mgl32.Vec3{})
	p.rest()
	p.judge(p.seen[0].Sub(p.seen[1]).Len() < 0.1 && p.seen[0].Sub(from[0]).Len() > 0.5)
}

// gesture raises a hand and lowers it in half a second. It is timed from passing half way up.
func gesture(p *pair) {
	const low, height, lasts = 1, 0.7, 500 * time.Millisecond
	p.subject = func(v *view.View) mgl32.Vec3 { return p.playerIn(v, 0).Rig.Hands[view.Right].Position }
	if p.raise == nil {
		p.raise = func() float32 { return low }
		p.await(patience, func(who int) bool { return mgl32.Abs(p.seen[who].Y()-low) < 0.12 })
		p.rest()
	}
	start, highest := time.Now(), float32(0)
	p.raise = func() float32 {
		return low + height*float32(math.Pow(math.Sin(math.Pi*min(float64(time.Since(start))/float64(lasts), 1)), 2))
	}
	p.timed(0, start.Add(lasts/4), p.await(patience, func(who int) bool { return p.seen[who].Y() > low+height/2 }))
	p.await(patience, func(int) bool {
		highest = max(highest, p.seen[1].Y())
		return time.Since(start) > lasts+p.lag && p.seen[1].Y() < low+height/4
	})
	p.judge(highest >= low+0.9*height)
}

// shooting fires at the middle of a target who has just changed direction.
func shooting(p *pair) {
	p.subject = func(v *view.View) mgl32.Vec3 { return p.playerIn(v, 1).Position }
	p.walk(1, mgl32.Vec3{4 * homewards(p.body(1, 1).X()), 0, 0})
	p.pause(p.between(100, 400))
	chest, acted := mgl32.Vec3{0, 1.2, 0}, time.Now()
	p.send(0, &pb.Input{Action: &pb.Input_Shoot{Shoot: &pb.Shoot{
		Hand: pb.Hand_HAND_RIGHT, SeenTick: p.views[0].Tick, Origin: scene.Millis(chest), Direction: scene.Millis(p.body(0, 1).Sub(p.body(0, 0))),
	}}})
	p.await(patience, func(who int) bool { return !p.since(acted, &p.shot)[who].IsZero() })
	p.timed(0, acted, p.since(acted, &p.shot))
	p.pause(20 * time.Millisecond)
	verdicts := p.since(acted, &p.tagged)
	p.conflicted = verdicts[0].IsZero() != verdicts[1].IsZero()
	p.judge(!verdicts[0].IsZero() && !verdicts[1].IsZero())
}

// race has both grab one ball, a moment apart, and pull it to their own side. It is timed to
// when each sees the earlier one hold it.
func race(p *pair) {
	const ball = "ball"
	home := p.places[0].Add(p.places[1]).Mul(0.5).Add(mgl32.Vec3{0, 0.21, 0})
	p.subject = func(v *view.View) mgl32.Vec3 { return drawnAt(v, ball) }
	holders := func(who int) []view.PlayerID { return thingIn(&p.views[who], ball).Holders }
	first, gap, acted := p.random.IntN(2), p.between(8, 30), time.Now()
	take := func(who int) {
		p.grab(who, ball, mgl32.Vec3{})
		p.hold(who, home.Add(p.places[who].Sub(home).Mul(0.5)).Add(mgl32.Vec3{0, 0.8, 0}))
	}
	take(first)
	second, dispute := false, p.disputes()
	winner := []view.PlayerID{p.players[first].Me()}
	watch := func(who int) bool {
		if !second && time.Since(acted) >= gap {
			second = true
			take(1 - first)
		}
		dispute(len(holders(0)) > 0 && len(holders(1)) > 0 && !slices.Equal(holders(0), holders(1)))
		return slices.Equal(holders(who), winner)
	}
	p.timed(first, acted, p.await(time.Second+p.players[0].Status().Delay, watch))
	// Whoever is to give way needs time to hear of the other's grab.
	for end := time.Now().Add(2*p.lag + 200*time.Millisecond); time.Now().Before(end) && p.glance(); {
		watch(0)
	}
	p.conflicted = !slices.Equal(holders(0), holders(1))
	p.judge(slices.Equal(holders(0), winner) && slices.Equal(holders(1), winner))
	p.hold(0, home)
	p.hold(1, home)
	p.rest()
	p.release(ball)
}

// carry lifts a beam together. Player 0 then walks off, and player 1 keeps level with what they see.
func carry(p *pair) {
	const beam, floor, pace = "beam", 0.26, 1.5
	ends := [2]mgl32.Vec3{{-0.4, 0, 0}, {0.4, 0, 0}}
	p.subject = func(v *view.View) mgl32.Vec3 { return drawnAt(v, beam) }
	lifted := func(who int) bool { return len(thingIn(&p.views[who], beam).Holders) == 2 }
	raiseTo := func(height float32) {
		for who, end := range ends {
			at := thingIn(&p.views[who], beam).Position
			p.hold(who, mgl32.Vec3{at.X(), height, at.Z()}.Add(end))
		}
	}
	for who, end := range ends {
		p.grab(who, beam, end)
	}
	p.await(patience, lifted)
	from, acted := p.seen, time.Now()
	raiseTo(1)
	p.timed(0, acted, p.await(patience, func(who int) bool { return p.seen[who].Y() > from[who].Y()+0.05 }))

	way := mgl32.Vec3{0, 0, homewards(p.body(0, 0).Z())}
	lead, start := p.body(1, 0), time.Now()
	p.walk(0, way.Mul(pace))
	leading, following, leaderMoved, dispute := true, false, start, p.disputes()
	p.await(patience, func(int) bool {
		if leading && time.Since(start) > 800*time.Millisecond {
			leading = false
			p.walk(0, mgl32.Vec3{})
		}
		if now := p.body(1, 0); now.Sub(lead).Dot(way) > noticed {
			lead, leaderMoved = now, time.Now()
			if !following {
				following = true
				p.walk(1, way.Mul(pace))
			}
		}
		dispute(lifted(0) != lifted(1))
		return !leading && following && time.Since(leaderMoved) > 60*time.Millisecond
	})
	p.walk(1, mgl32.Vec3{})
	p.rest()
	arrived := func(who int) bool {
		return lifted(who) && mgl32.Abs(p.seen[who].Sub(from[who]).Dot(way)-0.8*pace) < 0.3
	}
	p.conflicted = lifted(0) != lifted(1)
	p.judge(arrived(0) && arrived(1))
	raiseTo(floor)
	p.rest()
	p.release(beam)
}
