package swarm

import (
	"maps"
	"slices"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// strip is how far beyond its sector a peer is sent others' balls, in metres:
	// a ball's width, plus how much nearer two balls can come between updates.
	strip = 0.9
	// fringe is how far beyond its player's region it is sent them, so that a ball is known before it is shown.
	fringe = 0.5
	// A ball that moves by less than stir metres is sent only once in repeatEvery.
	stir        = 0.003
	repeatEvery = 2 * time.Second
	// linger is how long a ball stays shown after its owner's last word, in case another has taken it.
	linger = 200 * time.Millisecond
	// Both owners may report the same collision. Reports of one pair of balls within sameHit count once.
	sameHit = 250 * time.Millisecond
	// crawl is the speed, in m/s, under which another's ball is taken to stand still.
	// Two heaps that lean on each other would otherwise pass their trembling to and fro.
	crawl = 0.15
)

// streamedBall is another peer's ball, known from its owner's updates. It is drawn moving from the last but one to the last.
type streamedBall struct {
	claim            claim
	from, to         view.Pose
	arrived, expires time.Duration
	blow             blow
}

// blow is a hit on another's ball that its owner may not have heard of yet.
type blow struct {
	until         time.Duration
	before, after mgl32.Vec3
}

// told is what a member was last sent of a ball.
type told struct {
	number   uint64
	position mgl32.Vec3
	moving   bool
	at       time.Duration
}

func (p *Peer) shown(s *streamedBall) view.Pose {
	return s.from.Blend(s.to, min(1, float32(p.now-s.arrived)/float32(p.interval())))
}

func (p *Peer) see(i int, c claim, motion ownership.Ball, expires time.Duration) {
	b, from := &p.balls[i], motion.Pose
	// A ball that was reset did not travel.
	if b.streamed != nil && b.streamed.to.Position.Sub(motion.Position).Len() < 1+2*motion.Velocity.Len()*float32(p.interval().Seconds()) {
		from = p.shown(b.streamed)
	}
	var hit blow
	if b.streamed != nil {
		hit = b.streamed.blow
	}
	b.streamed = &streamedBall{claim: c, from: from, to: motion.Pose, arrived: p.now, expires: expires}
	if p.now < hit.until && motion.Velocity.Sub(hit.before).Len() < motion.Velocity.Sub(hit.after).Len() {
		// The owner sent this before it heard of the hit. Applying it would make the two balls collide again.
		b.streamed.blow = hit
		return
	}
	if motion.Velocity.Len() < crawl {
		motion.Velocity, motion.Spin = mgl32.Vec3{}, mgl32.Vec3{}
	}
	p.share.Put(i, motion, false)
}

func (p *Peer) forgetStreamed() {
	for i := range slices.Backward(p.balls) {
		if b := &p.balls[i]; b.streamed != nil && p.now >= b.streamed.expires {
			b.streamed = nil
			p.share.Remove(i)
		}
	}
	maps.DeleteFunc(p.met, func(_ [2]int, at time.Duration) bool { return p.now-at > sameHit })
}

func within(r view.Region, p mgl32.Vec3, beyond float32) bool {
	x, z := p[0]-r.Centre[0], p[2]-r.Centre[2]
	return r.Radius > 0 && x*x+z*z < (r.Radius+beyond)*(r.Radius+beyond)
}

// nearRay reports whether a point is within a strip of the border that leads from the centre along a direction.
func nearRay(p, along mgl32.Vec3) bool {
	p[1] = 0
	return p.Sub(along.Mul(max(0, p.Dot(along)))).LenSqr() < strip*strip
}

// stream sends each member the balls in its region and near its sector, if they have moved.
func (p *Peer) stream() {
	type own struct {
		ball   int
		motion ownership.Ball
		angle  uint32
		packed *pb.PeerBall
	}
	balls := make([]own, 0, p.self.owned)
	for i := range p.balls {
		if p.balls[i].owned {
			motion := p.share.Ball(i)
			balls = append(balls, own{ball: i, motion: motion, angle: angleOf(motion.Position)})
		}
	}
	for _, m := range p.members {
		if m == p.self {
			continue
		}
		start, end := p.sector(m.ID)
		first, last := direction(start), direction(end)
		wanted := make(map[int]told, len(m.sent))
		for k := range balls {
			b := &balls[k]
			at, c := b.motion.Position, p.balls[b.ball].claim
			near := start < end && (b.angle >= start && b.angle < end || nearRay(at, first) || nearRay(at, last))
			if !near && !within(m.Region, at, fringe) {
				continue
			}
			was, sent := m.sent[b.ball]
			if moving := b.motion.Velocity.Len() >= crawl; !sent || was.number != c.number || was.moving != moving ||
				at.Sub(was.position).Len() > stir || p.now-was.at >= repeatEvery {
				if b.packed == nil {
					b.packed = pack(b.ball, c, b.motion)
				}
				m.to().Stream, was = append(m.to().Stream, b.packed), told{c.number, at, moving, p.now}
			}
			wanted[b.ball] = was
			delete(m.sent, b.ball)
		}
		for _, ball := range slices.Sorted(maps.Keys(m.sent)) {
			m.to().Gone = append(m.to().Gone, uint32(ball))
		}
		m.sent = wanted
	}
}

func (p *Peer) receiveStream(from *member, message *pb.PeerMessage) {
	for _, packed := range message.GetStream() {
		i, c := packed.GetClaim().GetBall(), claimOf(packed.GetClaim())
		if b := p.ball(i); b != nil && !b.owned && (b.streamed == nil || !b.streamed.claim.beats(c)) {
			p.see(int(i), c, unpack(packed), p.now+repeatEvery+time.Second)
		}
	}
	for _, i := range message.GetGone() {
		if b := p.ball(i); b != nil && b.streamed != nil && b.streamed.claim.owner == from.ID {
			b.streamed.expires = min(b.streamed.expires, p.now+p.interval()+linger)
		}
	}
	if forces := message.GetForces(); forces != nil {
		from.forces, from.forcesAt = forces, p.now
	}
	for _, hit := range message.GetHits() {
		pair := [2]int{int(hit.GetBall()), int(hit.GetBy())}
		if _, seen := p.met[pair]; !seen && p.ball(hit.GetBall()) != nil && p.balls[pair[0]].owned {
			p.met[pair] = p.now
			p.share.Push(pair[0], scene.Metres(hit.GetChange()))
		}
	}
}

// sendHits tells the owners of balls that were hit. Each of two owners sees the
// other's ball late, so often only one of them sees that they met.
func (p *Peer) sendHits(hits []ownership.Hit) {
	for _, hit := range hits {
		pair := [2]int{hit.By, hit.Ball}
		_, seen := p.met[pair]
		p.met[pair] = p.now
		s, after := p.balls[hit.Ball].streamed, p.share.Ball(hit.Ball).Velocity
		if m := p.members.member(s.claim.owner); m != nil && !seen {
			s.blow = blow{p.now + sameHit, after.Sub(hit.Change), after}
			m.to().Stream = append(m.to().Stream, pack(hit.By, p.balls[hit.By].claim, p.share.Ball(hit.By)))
			m.to().Hits = append(m.to().Hits, &pb.PeerHit{By: uint32(hit.By), Ball: uint32(hit.Ball), Change: scene.Millis(hit.Change)})
		}
	}
}

// sendForces tells each owner what this peer's region does to its balls.
func (p *Peer) sendForces() {
	for _, m := range p.members {
		if m.pulled {
			m.to().Forces, m.pulled = &pb.PeerForces{}, false
		}
	}
	for i := range p.balls {
		s := p.balls[i].streamed
		if s == nil || p.self.Region.Strength == 0 {
			continue
		}
		pull := scene.Millis(p.share.Pull(p.self.Region, i))
		if m := p.members.member(s.claim.owner); m != nil && (pull.X != 0 || pull.Z != 0) {
			if !m.pulled {
				m.to().Forces, m.pulled = &pb.PeerForces{}, true
			}
			f := m.out.Forces
			f.Balls, f.Accelerations = append(f.Balls, uint32(i)), append(f.Accelerations, pull.X, pull.Z)
		}
	}
}

func (p *Peer) applyForces() {
	for _, m := range p.members {
		if p.now-m.forcesAt > 2*p.interval()+linger {
			continue
		}
		for k, i := range m.forces.GetBalls() {
			if b := p.ball(i); b != nil && b.owned {
				a := m.forces.GetAccelerations()[2*k:]
				p.share.Push(int(i), scene.Metres(&pb.Millis{X: a[0], Z: a[1]}).Mul(float32(scene.Tick.Seconds())))
			}
		}
	}
}
