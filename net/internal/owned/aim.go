package owned

import (
	"github.com/go-gl/mathgl/mgl32"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene"
	"github.com/tandem-vr/tandem/scene/view"
)

// A shot counts as aimed at a player if it passes within aimedWithin metres of their chest.
const aimedWithin, chestHeight = 3, 1.2

// aim says how the player's own shot passes whoever it is nearest to, or is nil.
func (r *Replica) aim(shot *pb.Shoot) (aim *pb.Aim) {
	me, way := r.seen.Player(r.me), scene.Metres(shot.GetDirection())
	if me == nil || way.Len() == 0 || !r.policy.compensates {
		return nil
	}
	from, way, least := me.Position.Add(scene.Metres(shot.GetOrigin())), way.Normalize(), float32(aimedWithin)
	for i := range r.seen.Players {
		p := &r.seen.Players[i]
		chest := p.Position.Add(mgl32.Vec3{0, chestHeight, 0})
		along := chest.Sub(from).Dot(way)
		if nearest := from.Add(way.Mul(along)); p != me && !p.Away && along > 0 && nearest.Sub(chest).Len() < least {
			aim, least = &pb.Aim{Player: uint32(p.ID), Offset: scene.Millis(nearest.Sub(p.Position))}, nearest.Sub(chest).Len()
		}
	}
	return aim
}

// shotHere returns another's shot as it is to be judged here. Their ticks are not ours, so nothing can be
// rewound. Lag compensation instead turns it to pass its target as it did for them.
func (r *Replica) shotHere(by view.PlayerID, shot *pb.Shoot, aim *pb.Aim) *pb.Input {
	here := &pb.Shoot{Hand: shot.GetHand(), SeenTick: r.seen.Tick, Origin: shot.GetOrigin(), Direction: shot.GetDirection()}
	if shooter, target := r.seen.Player(by), r.seen.Player(view.PlayerID(aim.GetPlayer())); r.policy.compensates && shooter != nil && target != nil {
		here.Direction = scene.Millis(target.Position.Add(scene.Metres(aim.GetOffset())).Sub(shooter.Position).Sub(scene.Metres(shot.GetOrigin())))
	}
	return &pb.Input{Action: &pb.Input_Shoot{Shoot: here}}
}
