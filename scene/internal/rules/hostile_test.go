package rules

import (
	"math/rand/v2"
	"slices"
	"testing"

	pb "github.com/tandem-vr/tandem/proto/tandem/v1"
	"github.com/tandem-vr/tandem/scene/internal/snap"
	"github.com/tandem-vr/tandem/scene/internal/vec"
	"github.com/tandem-vr/tandem/scene/view"
)

var testWorlds = []string{"yard", "workshop", "range", "track"}

// mischief queues one input of any kind, from anyone, often aimed well enough to act.
func (g *table) mischief(random *rand.Rand) {
	id, hand := view.PlayerID(random.IntN(6)), pb.Hand(1+random.IntN(2))
	size := []float64{0, 1, 1, 3, 10, 200}[random.IntN(6)]
	point := vec.New(random.Float64()*2-1, random.Float64()*2-1, random.Float64()*2-1).Scale(size)
	turn := &pb.Turn{X: random.Int32N(3) * 2048, Y: random.Int32N(3) - 1, W: -random.Int32N(2) * TurnScale}
	seen := []uint64{g.tick, g.tick - 5, 0, 1<<64 - 1}[random.IntN(4)]
	target, near := view.ThingID(random.IntN(len(g.holds.all)+2)), point
	if t := g.holds.thing(target); t != nil {
		near = t.position
	}
	grip := near
	if p := g.player(id); p != nil {
		grip = near.Sub(p.position)
	}
	common := []*pb.Input{
		joining("Bot", 0),
		{Action: &pb.Input_Walk{Walk: &pb.Walk{XMmS: millis(point).X, ZMmS: millis(point).Z}}},
		{Action: &pb.Input_Grab{Grab: &pb.Grab{Hand: hand, Thing: uint32(target), SeenTick: seen, Position: millis(grip), Rotation: turn}}},
		{Action: &pb.Input_Hold{Hold: &pb.Hold{Hand: hand, Position: millis(point), Rotation: turn}}},
		{Action: &pb.Input_Shoot{Shoot: &pb.Shoot{Hand: hand, SeenTick: seen, Origin: millis(up(1)), Direction: millis(point)}}},
	}
	rare := []*pb.Input{
		nil,
		{Action: &pb.Input_Leave{Leave: &pb.Leave{}}},
		{Action: &pb.Input_Presence{Presence: &pb.Presence{Away: size > 1}}},
		{Action: &pb.Input_Host{Host: &pb.Host{Action: pb.HostAction([]int{1, 2, 3, 3, 3, 4}[random.IntN(6)])}}},
		{Action: &pb.Input_Release{Release: &pb.Release{Hand: hand, Velocity: millis(point)}}},
		{Action: &pb.Input_Teleport{Teleport: &pb.Teleport{To: millis(near.Add(point))}}},
		{Action: &pb.Input_Travel{Travel: &pb.Travel{To: millis(near.Add(point))}}},
		{Action: &pb.Input_Influence{Influence: &pb.Influence{Centre: millis(point), RadiusMm: uint32(size * 1000), Strength: 1000}}},
		{Action: &pb.Input_Setting{Setting: &pb.Setting{Name: "gravity", Thousandths: int64(size * 1000)}}},
		{Action: &pb.Input_Command{Command: &pb.Command{Name: "step"}}},
	}
	if random.IntN(6) == 0 {
		common = rare
	}
	g.relay(id, common[random.IntN(len(common))])
}

func TestAnyInputsKeepHoldersStraightAndSnapshotsWhole(t *testing.T) {
	for _, world := range testWorlds {
		for seed := range uint64(3) {
			g, random := play(t, world, 3), rand.New(rand.NewPCG(seed, 0))
			for range 1500 {
				g.mischief(random)
				g.run(1)
				v := g.look()
				for _, thing := range g.holds.all {
					var holders []view.PlayerID
					for _, p := range v.Players {
						if slices.Contains(p.Holds[:], thing.id) || p.Rides == thing.id {
							holders = append(holders, p.ID)
						}
					}
					if len(holders) > thing.capacity || !slices.Equal(holders, thing.holders) {
						t.Fatalf("%s, seed %d, tick %d: %s is held by %v, and says %v", world, seed, g.tick, thing.name, holders, thing.holders)
					}
				}
			}
		}
	}
}

// survive reads a snapshot and, if it is accepted, plays on from it.
func survive(t *testing.T, s *Layout, data []byte) {
	r := snap.NewReader(data)
	game := Read(r, s)
	if r.Done() != nil {
		return
	}
	g, random := &table{Game: game, t: t}, rand.New(rand.NewPCG(1, 1))
	for range 8 {
		g.Step(g.inputs)
		g.View(&view.View{})
		g.inputs = nil
		g.mischief(random)
	}
	snapshot(game)
}

func busy(t testing.TB, world string) *table {
	g, random := play(t, world, 3), rand.New(rand.NewPCG(2, 2))
	for range 150 {
		g.mischief(random)
		g.run(1)
	}
	return g
}

func TestADamagedSnapshotIsRefusedOrSafe(t *testing.T) {
	for _, world := range testWorlds {
		g := busy(t, world)
		whole := snapshot(g.Game)
		for i := range whole {
			r := snap.NewReader(whole[:i])
			if Read(r, g.Layout); r.Done() == nil {
				t.Fatalf("%s: a snapshot cut to %d bytes was accepted", world, i)
			}
			damaged := slices.Clone(whole)
			if damaged[i] ^= 1 << (i % 3); i%5 == 0 {
				survive(t, g.Layout, damaged)
			}
		}
	}
}

func FuzzRead(f *testing.F) {
	var settings []*Layout
	for i, world := range testWorlds {
		g := busy(f, world)
		settings = append(settings, g.Layout)
		f.Add(uint8(i), snapshot(g.Game))
	}
	f.Fuzz(func(t *testing.T, world uint8, data []byte) { survive(t, settings[int(world)%len(settings)], data) })
}
