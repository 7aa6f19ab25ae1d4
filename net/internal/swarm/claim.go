package swarm

import (
	"cmp"
	"time"

	"github.com/tandem-vr/tandem/internal/lab/ownership"
	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// No ball is lost, and none keeps two owners, because of three rules.
//
// Each ball has a keeper, which all peers can work out: the one that ranks
// highest for it. The owner backs the ball up there, or, if it is the keeper
// itself, at the next in rank. So two owners' claims meet at the keeper, which
// overrules the lower.
//
// Whoever stops owning a ball keeps a backup of it, and nobody forgets a backup
// before the keeper says that two others have the ball. So a crash, even in the
// middle of a handover, leaves a copy somewhere.
//
// A backup whose owner has gone, or does not renew it, is sent to the keeper as
// a doubt. If the keeper knows no better, it takes the ball, with a higher number.
const (
	backupEvery = time.Second
	// A backup is sound while it is younger than fresh, and in doubt once it is older than stale.
	fresh = 1500 * time.Millisecond
	stale = 2500 * time.Millisecond
	// grace lets a departed owner's last handovers be backed up before anyone takes its balls.
	grace      = 300 * time.Millisecond
	doubtEvery = 500 * time.Millisecond
	// lostAfter is how long a keeper may know nothing of a ball, among the same
	// peers, before it makes it afresh. That takes two crashes at once.
	lostAfter = 4 * time.Second
)

type claim struct {
	number uint64
	owner  view.PlayerID
}

func claimOf(c *pb.PeerClaim) claim { return claim{c.GetNumber(), view.PlayerID(c.GetOwner())} }

func (c claim) beats(other claim) bool {
	return other == claim{} && c != other || cmp.Or(compareCounts(c.number, other.number), cmp.Compare(c.owner, other.owner)) > 0
}

// compareCounts orders claims' numbers and settings' versions round a circle, as RFC 1982
// does. So there is no highest, which a peer could send and nobody could then beat.
func compareCounts(a, b uint64) int { return cmp.Compare(int64(a-b), 0) }

func (c claim) wire(ball int) *pb.PeerClaim {
	return &pb.PeerClaim{Ball: uint32(ball), Number: c.number, Owner: uint32(c.owner)}
}

// ball is what this peer knows of one. It is owned, or backed up, or neither.
type ball struct {
	owned bool
	// claim is this peer's own, or its backup's.
	claim claim
	// since is when this peer last came to own the ball or to know nothing of it.
	since    time.Duration
	backup   *backup
	streamed *streamedBall
}

type backup struct {
	motion ownership.Ball
	// renewed is true if the owner itself sent it.
	renewed bool
	// It is in doubt from expires on.
	stored, expires, doubted time.Duration
}

// ball returns nil for one beyond the count.
func (p *Peer) ball(i uint32) *ball {
	if i >= uint32(len(p.balls)) {
		return nil
	}
	return &p.balls[i]
}

// keeper returns the member that ranks highest for a ball, leaving out one. A
// member who comes or goes changes the keeper of only its own part of the balls.
func (r roster) keeper(ball int, but *member) (best *member) {
	var highest uint64
	for _, m := range r {
		rank := (uint64(m.ID)<<32 | uint64(ball)) * 0x9e3779b97f4a7c15
		rank = (rank ^ rank>>32) * 0xd6e8feb86659fd93
		if rank ^= rank >> 32; m != but && rank >= highest {
			best, highest = m, rank
		}
	}
	return best
}

// own takes a ball that is in the share, and backs it up at once.
func (p *Peer) own(i int, number uint64) {
	p.balls[i] = ball{owned: true, claim: claim{number, p.self.ID}, since: p.now}
	p.self.owned++
	p.shareChanged = true
	p.backUp(i)
}

// yield stops owning a ball, which has another's claim now.
func (p *Peer) yield(i int, to claim) {
	motion := p.share.Ball(i)
	p.balls[i] = ball{claim: to, backup: &backup{motion: motion, stored: p.now, expires: p.now + fresh}}
	p.self.owned--
	p.shareChanged = true
	// It stays shown until its new owner has had time to stream it.
	p.see(i, to, motion, p.now+p.interval()+linger)
}

func (p *Peer) give(i int, to *member) {
	next := claim{p.balls[i].claim.number + 1, to.ID}
	to.to().Handovers = append(to.to().Handovers, pack(i, next, p.share.Ball(i)))
	p.yield(i, next)
}

// Leave hands every ball to the peer that has its backup. After it the peer is only flushed.
func (p *Peer) Leave() {
	for i := range p.balls {
		if to := p.members.keeper(i, p.self); to != nil && p.balls[i].owned {
			p.give(i, to)
		}
	}
}

func (p *Peer) backUp(i int) {
	if m := p.members.keeper(i, p.self); m != nil {
		m.to().Backups = append(m.to().Backups, pack(i, p.balls[i].claim, p.share.Ball(i)))
	}
}

func (p *Peer) sendBackups() {
	for i := range p.balls {
		if p.balls[i].owned {
			p.backUp(i)
		}
	}
}

func (p *Peer) receiveClaims(from *member, message *pb.PeerMessage) {
	each := func(balls []*pb.PeerBall, take func(*member, int, claim, ownership.Ball)) {
		for _, b := range balls {
			if i := b.GetClaim().GetBall(); p.ball(i) != nil {
				take(from, int(i), claimOf(b.GetClaim()), unpack(b))
			}
		}
	}
	each(message.GetHandovers(), p.takeHandover)
	each(message.GetBackups(), p.takeBackup)
	each(message.GetDoubts(), p.takeDoubt)
	for _, c := range message.GetOverruled() {
		if b := p.ball(c.GetBall()); b != nil && b.owned && claimOf(c).beats(b.claim) {
			p.yield(int(c.GetBall()), claimOf(c))
		}
	}
	for _, c := range message.GetSafe() {
		if b := p.ball(c.GetBall()); b != nil && b.backup != nil && b.backup.doubted != 0 && !b.claim.beats(claimOf(c)) {
			b.backup, b.since = nil, p.now
		}
	}
}

func (b *ball) known() bool { return b.owned || b.backup != nil }

func (p *Peer) takeHandover(_ *member, i int, c claim, motion ownership.Ball) {
	switch b := &p.balls[i]; {
	case c.owner != p.self.ID || b.known() && b.claim.beats(c):
	case b.owned:
		b.claim = c
	default:
		p.share.Put(i, motion, true)
		p.own(i, c.number)
	}
}

func (p *Peer) takeBackup(from *member, i int, c claim, motion ownership.Ball) {
	b := &p.balls[i]
	if b.known() && b.claim.beats(c) {
		from.to().Overruled = append(from.to().Overruled, b.claim.wire(i))
		return
	}
	if b.owned {
		p.yield(i, c)
	}
	b.claim, b.backup = c, &backup{motion: motion, renewed: true, stored: p.now, expires: p.now + stale}
}

func (p *Peer) takeDoubt(from *member, i int, c claim, motion ownership.Ball) {
	switch b := &p.balls[i]; {
	case !b.known() || c.beats(b.claim):
		if b.owned {
			p.yield(i, c)
		}
		b.claim, b.backup = c, &backup{motion: motion, stored: p.now, expires: p.now + fresh}
	case b.owned && p.now-max(b.since, p.changed) > backupEvery,
		!b.owned && b.backup.renewed && p.now-b.backup.stored < fresh && p.members.member(b.claim.owner) != nil:
		from.to().Safe = append(from.to().Safe, b.claim.wire(i))
	}
}

func (p *Peer) reviewBackups() {
	for i := range p.balls {
		b := &p.balls[i]
		if b.backup == nil {
			continue
		}
		if p.members.member(b.claim.owner) == nil {
			b.backup.expires = min(b.backup.expires, p.now+grace)
		}
		if p.now < b.backup.expires {
			continue
		}
		switch keeper := p.members.keeper(i, nil); {
		case keeper == p.self:
			motion := b.backup.motion
			if b.streamed != nil && !b.claim.beats(b.streamed.claim) {
				motion = p.share.Ball(i)
			}
			p.share.Put(i, motion, true)
			p.own(i, b.claim.number+1)
		case p.now-b.backup.doubted >= doubtEvery:
			b.backup.doubted = p.now
			keeper.to().Doubts = append(keeper.to().Doubts, pack(i, b.claim, b.backup.motion))
		}
	}
}

// takeCensus makes afresh the balls that nobody has. Their number is the lowest, so any other copy wins.
func (p *Peer) takeCensus() {
	for i := range p.balls {
		if b := &p.balls[i]; !b.known() && p.now-max(b.since, p.changed) > lostAfter && p.members.keeper(i, nil) == p.self {
			p.share.Start(i)
			p.own(i, 0)
			p.Remade++
		}
	}
}
