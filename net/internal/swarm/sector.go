package swarm

import (
	"math"
	"slices"
	"sort"
	"time"

	"github.com/go-gl/mathgl/mgl32"
	"google.golang.org/protobuf/proto"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/view"
)

const (
	// turn is a whole circle of angles.
	turn = 1 << 16
	// marks is the most angles that describe a share.
	marks = 33
	// tenure is the least time for which a ball is kept, so that one on a border is not passed to and fro.
	tenure = 150 * time.Millisecond
	// The sectors stay as they are while every share is within this part of even, or one ball.
	evenEnough = 0.02
	// Balls in the middle of a handover are in no share, or in two. The sectors wait
	// until the shares add up to within addsUp of all, but no longer than patience.
	addsUp   = 0.04
	patience = 700 * time.Millisecond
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

// handOver gives away the balls that are in another's sector.
func (p *Peer) handOver() {
	if p.sectors == nil {
		return
	}
	for i := range p.balls {
		if b := &p.balls[i]; !b.owned || p.now-b.since < tenure {
			continue
		}
		at, _ := slices.BinarySearch(p.sectors.GetEnds(), angleOf(p.share.Ball(i).Position)+1)
		if m := p.member(view.PlayerID(p.sectors.GetOwners()[at])); m != nil && m != p.self {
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
	share := &pb.PeerShare{Owned: uint32(len(angles)), Angles: angles}
	if len(angles) > marks {
		share.Angles = make([]uint32, marks)
		for i := range share.Angles {
			share.Angles[i] = angles[(i*(len(angles)-1)+marks/2)/(marks-1)]
		}
	}
	if p.every(&p.due.share, time.Second) || !proto.Equal(share, p.toldShare) {
		p.self.share, p.toldShare, p.members[0].to().Share = share, share, share
	}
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
	if p.members[0] != p.self {
		return
	}
	var owners []uint32
	total, all, even := 0.0, float64(len(p.balls)), true
	each := all / float64(len(p.members))
	for _, m := range p.members {
		owners, total = append(owners, uint32(m.ID)), total+float64(m.share.GetOwned())
		even = even && math.Abs(float64(m.share.GetOwned())-each) < max(1, evenEnough*each)
	}
	due := p.every(&p.due.sectors, time.Second)
	switch {
	case even && slices.Equal(owners, p.sectors.GetOwners()):
		p.balanced = p.now
	case total > 0 && (math.Abs(total-all) <= addsUp*all || p.now-max(p.balanced, p.changed) > patience):
		sectors := &pb.PeerSectors{Owners: owners}
		for i := range len(owners) - 1 {
			sectors.Ends = append(sectors.Ends, p.angleWith(total*float64(i+1)/float64(len(owners))))
		}
		sectors.Ends = append(sectors.Ends, turn)
		due = due || !proto.Equal(sectors, p.sectors)
		p.sectors, p.balanced = sectors, p.now
	}
	if due && p.sectors != nil {
		for _, m := range p.members {
			m.to().Sectors = p.sectors
		}
	}
}

// angleWith returns the angle that has so many balls below it.
func (p *Peer) angleWith(balls float64) uint32 {
	return uint32(sort.Search(turn, func(angle int) bool {
		sum := 0.0
		for _, m := range p.members {
			sum += below(m.share, uint32(angle))
		}
		return sum >= balls
	}))
}
