package owned

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
)

// forge has some players hear the third claim the ball, and put it beside the second.
func (r *room) forge(number uint32, at int64, hearers []*player) {
	place := r.players[1].where(2).Add(mgl32.Vec3{1, 0.2, 0})
	told := &pb.OwnedThing{Thing: uint32(ball), Number: number, ClaimedUs: at, Track: &pb.Track{Position: scene.Millis(place)}}
	for _, p := range hearers {
		p.Receive(&pb.Update{Player: 3, StampUs: r.now, Things: []*pb.OwnedThing{told}}, r.now)
	}
}

func TestEveryClaimCanBeBeaten(t *testing.T) {
	for _, number := range []uint32{topNumber - 1, topNumber, math.MaxUint32} {
		for _, ahead := range []int64{-1 << 62, 0, maxEarly, 1 << 62} {
			r := newRoom(t, models["eventual"], 3)
			at := r.now + ahead
			for i := range 20 {
				r.forge(number, at, r.players[:2])
				if r.run(second / 10); i == 10 {
					r.players[1].grab(ball)
				}
			}
			r.wantHolders(ball, 2)
			r.players[1].throw(0, 0, 0)
			r.run(5 * second)
			r.wantAgreement()
		}
	}
}

func TestAClaimThatOnlySomeHeardLapses(t *testing.T) {
	for hearer := range 2 {
		inEachModel(t, 3, func(_ *testing.T, r *room) {
			r.forge(topNumber, r.now, r.players[hearer:hearer+1])
			r.run(6 * second)
			r.wantAgreement()
		})
	}
}
