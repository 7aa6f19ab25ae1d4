package swarm

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

// Balls change hands in rounds. The member with the lowest ID sends out sectors.
// Each member at once hands over the balls that are in another's, and describes
// its share, again whenever it gains a ball. When the descriptions add up to all
// the balls, none is under way, and the next sectors are drawn from exact counts.
const (
	// turn is a whole circle of angles.
	turn = 1 << 16
	// marks is the most angles that describe a share.
	marks = 33
	// A round lasts at least roundEvery, or restingRound if the last one changed no
	// sector. One whose shares do not add up, as after a crash, ends after patience.
	roundEvery   = 120 * time.Millisecond
	restingRound = 300 * time.Millisecond
	patience     = 600 * time.Millisecond
	// The sectors stay as they are while every share is within this part of even, or one ball.
	evenEnough = 0.02
)

func angleOf(p mgl32.Vec3) uint32 {
	return uint32(int32(math.Floor(math.Atan2(float64(p[2]), float64(p[0]))/(2*math.Pi)*turn))) % turn
}

// direction is the inverse of angleOf.
func direction(angle uint32) mgl32.Vec3 {
	sin, cos := math.Sincos(float64(angle) / turn * 2 * math.Pi)
	return mgl32.Vec3{float32(cos), 0, float32(sin)}
}

// sector returns a member's angles, from start up to end.
func (p *Peer) sector(id view.PlayerID) (start, end uint32) {
	i := slices.Index(p.sectors.GetOwners(), uint32(id))
	if i < 0 {
		return 0, 0
	}
	if i > 0 {
		start = p.sectors.GetEnds()[i-1]
	}
	return start, p.sectors.GetEnds()[i]
}

// handOver starts a round: it gives away the balls that are in another's sector.
func (p *Peer) handOver(sectors *pb.PeerSectors) {
	p.sectors, p.roundAt, p.shareChanged = sectors, p.now, true
	for i := range p.balls {
		if !p.balls[i].owned {
			continue
		}
		at, _ := slices.BinarySearch(p.sectors.GetEnds(), angleOf(p.share.Ball(i).Position)+1)
		if m := p.members.member(view.PlayerID(p.sectors.GetOwners()[at])); m != nil && m != p.self {
			p.give(i, m)
		}
	}
}

// tellShare describes this peer's balls to whoever draws the sectors.
func (p *Peer) tellShare() {
	var angles []uint32
	for i := range p.balls {
		if p.balls[i].owned {
			angles = append(angles, angleOf(p.share.Ball(i).Position))
		}
	}
	slices.Sort(angles)
	share := &pb.PeerShare{Owned: uint32(len(angles)), Angles: angles, Round: p.sectors.GetRound()}
	if len(angles) > marks {
		share.Angles = make([]uint32, marks)
		for i := range share.Angles {
			share.Angles[i] = angles[(i*(len(angles)-1)+marks/2)/(marks-1)]
		}
	}
	p.self.share, p.members[0].to().Share, p.shareChanged = share, share, false
}

// below estimates how many of a share's balls are at an angle less than this.
func below(share *pb.PeerShare, angle uint32) float64 {
	angles, owned := share.GetAngles(), float64(share.GetOwned())
	i, _ := slices.BinarySearch(angles, angle)
	switch i {
	case 0:
		return 0
	case len(angles):
		return owned
	}
	between := float64(angle-angles[i-1]) / float64(angles[i]-angles[i-1])
	return 0.5 + (float64(i-1)+between)*(owned-1)/float64(len(angles)-1)
}

// drawSectors is the work of the member with the lowest ID. It gives each member an equal part of the balls.
func (p *Peer) drawSectors() {
	if p.members[0] != p.self || p.now < p.due.sectors {
		return
	}
	sectors := &pb.PeerSectors{Round: p.sectors.GetRound() + 1}
	total, answered, settled := 0, true, true
	even := float64(len(p.balls)) / float64(len(p.members))
	for _, m := range p.members {
		start, end := p.sector(m.ID)
		angles, owned := m.share.GetAngles(), int(m.share.GetOwned())
		sectors.Owners, total = append(sectors.Owners, uint32(m.ID)), total+owned
		answered = answered && (start == end || m.share.GetRound() == p.sectors.GetRound())
		settled = settled && math.Abs(float64(owned)-even) < max(1, evenEnough*even) &&
			(len(angles) == 0 || angles[0] >= start && angles[len(angles)-1] < end)
	}
	if (!answered || total != len(p.balls)) && p.now-p.roundAt < patience {
		return
	}
	if settled && slices.Equal(sectors.GetOwners(), p.sectors.GetOwners()) {
		sectors.Ends, p.due.sectors = p.sectors.GetEnds(), p.now+restingRound
	} else {
		for i := range len(p.members) - 1 {
			sectors.Ends = append(sectors.Ends, p.members.angleWith(float64(total*(i+1))/float64(len(p.members))))
		}
		sectors.Ends, p.due.sectors = append(sectors.Ends, turn), p.now+roundEvery
	}
	for _, m := range p.members {
		m.to().Sectors = sectors
	}
	p.handOver(sectors)
}

// angleWith returns the angle that has so many balls below it.
func (r roster) angleWith(balls float64) uint32 {
	return uint32(sort.Search(turn, func(angle int) bool {
		sum := 0.0
		for _, m := range r {
			sum += below(m.share, uint32(angle))
		}
		return sum >= balls
	}))
}
